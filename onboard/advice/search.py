"""Choose a plan: hold the present one unless the policy or the search finds a clearly better."""

from collections.abc import Callable

import numpy as np

from onboard.advice import proposals
from onboard.advice.judge import HELD, Commitments, Verdicts, judge
from onboard.advice.plans import Plans
from onboard.advice.prediction import Ships
from onboard.advice.situation import Situation
from onboard.advice.weights import W
from onboard.events import SLICE_S
from onboard.geo import Array

DIRECT = 1  # the direct run's place among the finalists, after the held plan
SEARCHED_SHIPS = 9  # the finalists are checked against every ship
FINALISTS = 5


def _best_of_each_kind(verdicts: Verdicts, count: int) -> Plans:
    """The cheapest plans, but one for each way through the traffic, so that they stay varied."""
    sides = verdicts.meetings.leaves_to_port
    kinds = (sides << np.arange(len(sides))[:, None]).sum(0) * 8 + verdicts.plans.used
    ranked = np.argsort(verdicts.cost_s, kind="stable")
    firsts = np.unique(kinds[ranked], return_index=True)[1]
    return verdicts.plans[ranked[np.sort(firsts)[:count]]]


def _nothing_to_gain(verdicts: Verdicts) -> bool:
    ideal_s = verdicts.costs_s["time"][DIRECT] + verdicts.costs_s["orders"][DIRECT]
    least_s = min(ideal_s + 0.5, verdicts.cost_s[DIRECT] + 0.01)
    return bool(verdicts.safe[HELD] and verdicts.cost_s[HELD] < least_s)


class Search:
    """It goes on from slice to slice, so each slice needs to do only a little of it."""

    def __init__(self) -> None:
        self._kept, self._kept_s = proposals.direct(), 0.0  # the held plan, then its rivals
        self._gaps_m: dict[int, float] = {}
        self._quiet, self._searches = True, 0

    def choose(
        self,
        situation: Situation,
        ships: Ships,
        commitments: Commitments,
        now_s: float,
        ask_policy: Callable[[], Plans] | None,
    ) -> tuple[Verdicts, int]:
        """The finalists, judged closely, and which of them to follow."""
        kept = self._kept.after(now_s - self._kept_s)
        opening = Plans.join([kept[:1], proposals.direct()])
        # Where things happen slowly, a safe plan needs no second thoughts in every slice.
        resting = now_s // SLICE_S % int(situation.pace) > 0
        if self._quiet or resting:
            verdicts = self._noted(judge(situation, ships, commitments, opening, closely=True))
            if self._quiet or (resting and verdicts.safe[HELD] and commitments.order_age_s):
                self._kept, self._kept_s = kept, now_s
                return verdicts, HELD
        gaps_m = [self._gaps_m.get(ship, 0) for ship in ships.ids.tolist()]
        near = ships[np.argsort(gaps_m, kind="stable")[:SEARCHED_SHIPS]]
        rng = np.random.default_rng(int(abs(now_s)))  # so that a replay makes the same choices
        found = self._improve(situation, near, commitments, kept, rng, ask_policy)
        finalists = Plans.join([opening, found])
        verdicts = self._noted(judge(situation, ships, commitments, finalists, closely=True))
        ranked: Array = np.lexsort((verdicts.cost_s, ~verdicts.safe))
        self._kept, self._kept_s = verdicts.plans[ranked], now_s
        return verdicts, int(ranked[0])

    def _noted(self, verdicts: Verdicts) -> Verdicts:
        gaps_m = verdicts.meetings.distance_m.min(0).min(1) - verdicts.ships.domain_m
        self._gaps_m = dict(zip(verdicts.ships.ids.tolist(), gaps_m.tolist(), strict=True))
        if quiet := _nothing_to_gain(verdicts):
            self._searches = 0
        self._quiet = quiet
        return verdicts

    def _improve(
        self,
        situation: Situation,
        ships: Ships,
        commitments: Commitments,
        kept: Plans,
        rng: np.random.Generator,
        ask_policy: Callable[[], Plans] | None,
    ) -> Plans:
        parts = [kept, proposals.direct()]
        if situation.berthed and situation.speed_advice:
            parts.append(proposals.waits(situation))
        # The ways of finding a new plan take turns. The fan is first, since it misses no simple one.
        turn, self._searches = self._searches % 3, self._searches + 1
        if turn == 0:
            parts += [proposals.fan(situation), proposals.vary(situation, kept, rng, 40)]
        elif turn == 1 and ask_policy:
            parts += [ask_policy(), proposals.vary(situation, kept, rng, 60)]
        else:
            parts += [
                proposals.scatter(situation, rng, 80),
                proposals.vary(situation, kept, rng, 80),
            ]
        verdicts = judge(situation, ships, commitments, Plans.join(parts))

        best = int(verdicts.cost_s.argmin())
        if verdicts.first_order(best) != verdicts.first_order(HELD) or not verdicts.safe[HELD]:
            # A new order is likely, and will then be held: make it a good one.
            leaders = _best_of_each_kind(verdicts, 8)
            parts = [kept[:1], leaders, proposals.vary(situation, leaders, rng, 100)]
            if turn and not verdicts.safe[HELD]:
                parts.append(proposals.fan(situation))
            verdicts = judge(situation, ships, commitments, Plans.join(parts))
        return _best_of_each_kind(verdicts, FINALISTS)
