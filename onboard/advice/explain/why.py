"""Why one plan was chosen, and each of the others was not."""

from onboard.advice.costs.bow import BOW
from onboard.advice.costs.terms import TERMS
from onboard.advice.explain.passings import track
from onboard.advice.explain.reasons import Namer, Reason, danger
from onboard.advice.explain.words import action, later_orders
from onboard.advice.result import Candidate, TermWords, Why
from onboard.advice.rollout.plans import DIRECT, HELD, Source
from onboard.advice.search.judge import Verdicts

_TERMS = [TermWords(name=term.name, words=term.words, gate=term.kind == "gate") for term in TERMS]


def _label(verdicts: Verdicts, plan: int) -> str:
    rollouts, problem = verdicts.voyages.rollouts, verdicts.voyages.problem
    text = action(problem, rollouts.first_order(plan), problem.present, compass=True).text
    later = later_orders(rollouts, plan)
    if not later or not verdicts.plans.used[plan]:
        return f"{text}, direct"
    return f"{text} for {later[0][0]:.0f} s" + f", then {len(later)} more" * (len(later) > 1)


def _rejection(verdicts: Verdicts, plan: int, chosen: int, name: Namer) -> str:
    if not verdicts.safe[plan]:
        return f"unsafe: {danger(verdicts, plan, name)}"
    if verdicts.cost_s[plan] < verdicts.cost_s[chosen]:
        return "a little better: it is checked once more before it is ordered"
    costs_s = verdicts.costs_s
    term = max(costs_s, key=lambda term: costs_s[term][plan] - costs_s[term][chosen])
    part_s = verdicts.parts_s[term]
    if part_s.ndim == 1:
        return term.words
    ship = int(verdicts.voyages.targets.ids[(part_s[:, plan] - part_s[:, chosen]).argmax()])
    duty = verdicts.voyages.commitments.duties.get(ship)
    rule = (
        f", Rule {duty.rule}"
        if duty and duty.rule and duty.rule.isdigit() and term is not BOW
        else ""
    )
    return f"{term.words} ({name(ship)}{rule})"


def _summary(verdicts: Verdicts, chosen: int, reason: Reason, age_s: float, name: Namer) -> str:
    given = f"{age_s:.0f} s ago" if age_s else "just now"
    rule = f" (Rule {reason.rule})" if reason.rule else ""
    if not verdicts.safe[DIRECT]:
        direct = f"would be unsafe, with {danger(verdicts, DIRECT, name)}"
    elif chosen == DIRECT or not verdicts.plans.used[chosen]:
        direct = "is the one advised"
    else:
        direct = f"is worse: {_rejection(verdicts, DIRECT, chosen, name)}"
    return f"The order was given {given}: {reason.text}{rule}; the direct course {direct}."


def explain(
    verdicts: Verdicts,
    chosen: int,
    reason: Reason,
    age_s: float,
    q_values: dict[str, float],
    name: Namer,
) -> Why:
    """`age_s` is how long the order has stood."""
    candidates: dict[str, Candidate] = {}
    for plan in sorted(range(len(verdicts.plans)), key=lambda n: (n != chosen, verdicts.cost_s[n])):
        if (label := _label(verdicts, plan)) not in candidates:
            source = Source(verdicts.plans.source[plan]).name.lower()
            costs_s = {term.name: round(float(s[plan])) for term, s in verdicts.costs_s.items()}
            candidates[label] = Candidate(
                label=label,
                source="held" if age_s and plan == HELD else source,
                verdict="chosen" if plan == chosen else _rejection(verdicts, plan, chosen, name),
                cost_s=round(float(verdicts.cost_s[plan])),
                costs_s={term: cost_s for term, cost_s in costs_s.items() if cost_s},
                arrival_s=round(float(verdicts.voyages.arrival_s[plan])),
                track=track(verdicts.voyages, plan),
            )
    summary = _summary(verdicts, chosen, reason, age_s, name)
    return Why(summary=summary, terms=_TERMS, q_values=q_values, candidates=[*candidates.values()])
