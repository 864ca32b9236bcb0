"""Choose a plan: hold the present one unless the policy or the search finds a clearly better."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from onboard.advice import proposals
from onboard.advice.helm import Way
from onboard.advice.judge import Commitments, Verdicts, judge
from onboard.advice.plans import Plans
from onboard.advice.prediction import Ships
from onboard.advice.situation import Situation
from onboard.advice.weights import W
from onboard.geo import Array

SEARCHED_SHIPS = 9  # the finalists are checked against every ship
FINALISTS = 6


def _best_of_each_kind(verdicts: Verdicts, count: int) -> Array:
    """The cheapest plans, but one for each way through the traffic, so that they stay varied."""
    sides = verdicts.meetings.leaves_to_port[:16]
    kinds = (sides << np.arange(len(sides))[:, None]).sum(0) * 8 + verdicts.plans.used
    ranked = np.argsort(verdicts.cost_s, kind="stable")
    firsts = np.unique(kinds[ranked], return_index=True)[1]
    return ranked[np.sort(firsts)[:count]]


def first_order(verdicts: Verdicts, plan: int) -> Way:
    passages = verdicts.passages
    return Way(float(passages.ordered_deg[0, plan]) % 360, float(passages.ordered_mps[0, plan]))


def search(
    situation: Situation,
    ships: Ships,
    commitments: Commitments,
    kept: Plans,
    ask_policy: Callable[[], Plans | None],
    rng: np.random.Generator,
    beat: int,
) -> Verdicts:
    """Judge the finalists. The held plan comes first among them, and the direct run second.

    `kept` holds the held plan, then its rivals from the slice before: the search goes on from
    slice to slice, so each needs to do only a little of it.
    """
    opening = Plans.join([kept[:1], proposals.direct()])
    first = judge(situation, ships, commitments, opening, closely=True)
    if commitments.due is not None:
        commitments = replace(commitments, due=first_order(first, 0))
    ideal_s = first.costs_s["time"][1] + first.costs_s["orders"][1]
    if first.cost_s.min() < ideal_s + 1.5 and first.cost_s[0] <= first.cost_s[1] + 0.01:
        return first

    gap_m = first.meetings.distance_m.min(axis=(0, 2)) - ships.domain_m
    near = ships[np.argsort(gap_m, kind="stable")[:SEARCHED_SHIPS]]
    urgent = commitments.due is None or not first.safe[0]
    parts = [kept, proposals.vary(situation, kept, rng, 60)]
    if situation.berthed and situation.speed_advice:
        parts.append(proposals.waits(situation))
    proposed = ask_policy() if beat % 2 and not urgent or commitments.due is None else None
    if proposed is not None:
        parts.append(proposed)
    if proposed is None or urgent:
        parts += [proposals.fan(situation), proposals.scatter(situation, rng, 70)]
    verdicts = judge(situation, near, commitments, Plans.join(parts))
    for _ in range(W.stages - 1 + urgent):
        best = verdicts.plans[_best_of_each_kind(verdicts, 8)]
        varied = Plans.join([best, proposals.vary(situation, best, rng, 130)])
        verdicts = judge(situation, near, commitments, varied)
    finalists = Plans.join([opening, verdicts.plans[_best_of_each_kind(verdicts, FINALISTS)]])
    return judge(situation, ships, commitments, finalists, closely=True)
