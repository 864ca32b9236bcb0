"""Why one plan was chosen, and each of the others was not."""

from onboard.advice.helm import Way
from onboard.advice.judge import Verdicts
from onboard.advice.orders import Namer, action, danger, later_orders
from onboard.advice.passings import track
from onboard.advice.plans import HELD, Source
from onboard.advice.result import Candidate, Why
from onboard.geo import Frame

_FAULTS = {
    "domain": "enters a domain",
    "water": "too near shoal water",
    "late": "dangerous if followed late",
    "berth": "reaches the berth too fast",
    "rules": "against the steering rules",
    "close": "passes too close",
    "bow": "crosses a bow",
    "side": "changes a passing side",
    "orders": "needs more orders",
    "time": "takes longer",
}


def _label(verdicts: Verdicts, plan: int, present: Way) -> str:
    text = action(verdicts.passages.situation, verdicts.first_order(plan), present, compass=True)
    later = later_orders(verdicts, plan)
    if not later or not verdicts.plans.used[plan]:
        return f"{text}, direct"
    return f"{text} for {later[0][0]} s" + f", then {len(later)} more" * (len(later) > 1)


def _rejection(verdicts: Verdicts, plan: int, chosen: int, name: Namer) -> str:
    if not verdicts.safe[plan]:
        return f"unsafe: {danger(verdicts, plan, name)}"
    costs_s = verdicts.costs_s
    return _FAULTS[max(costs_s, key=lambda part: costs_s[part][plan] - costs_s[part][chosen])]


def explain(
    verdicts: Verdicts,
    chosen: int,
    present: Way,
    held: bool,
    q_values: dict[str, float],
    frame: Frame,
    name: Namer,
) -> Why:
    candidates: dict[str, Candidate] = {}
    for plan in sorted(range(len(verdicts.plans)), key=lambda n: (n != chosen, verdicts.cost_s[n])):
        if (label := _label(verdicts, plan, present)) not in candidates:
            source = Source(verdicts.plans.source[plan]).name.lower()
            candidates[label] = Candidate(
                label=label,
                source="held" if held and plan == HELD else source,
                verdict="chosen" if plan == chosen else _rejection(verdicts, plan, chosen, name),
                cost_s=round(float(verdicts.cost_s[plan])),
                track=track(verdicts, plan, frame),
            )
    return Why(q_values=q_values, candidates=list(candidates.values()))
