"""Choose a plan: hold the present one unless the policy or the search finds a clearly better."""

from collections.abc import Callable

import numpy as np

from onboard.advice import proposals
from onboard.advice.judge import HELD, Commitments, Verdicts, judge
from onboard.advice.orders import differs
from onboard.advice.plans import Plans
from onboard.advice.prediction import Ships
from onboard.advice.rollout import sail
from onboard.advice.sieve import rough_cost_s
from onboard.advice.situation import Situation
from onboard.advice.weights import W
from onboard.events import SLICE_S
from onboard.geo import Array

DIRECT = 1  # the direct run's place among the finalists, after the held plan
SEARCHED_SHIPS = 14  # the finalists are checked against every ship
FINALISTS = 5


def _best_of_each_kind(verdicts: Verdicts, cost_s: Array, count: int) -> Array:
    """The cheapest plans, but one for each way through the traffic, so that they stay varied."""
    sides = verdicts.meetings.leaves_to_port
    kinds = (sides << np.arange(len(sides))[:, None]).sum(0) * 8 + verdicts.plans.used
    ranked = np.argsort(cost_s, kind="stable")
    firsts = np.unique(kinds[ranked], return_index=True)[1]
    return ranked[np.sort(firsts)[:count]]


def _nothing_to_gain(verdicts: Verdicts) -> bool:
    ideal_s = verdicts.costs_s["time"][DIRECT] + verdicts.costs_s["orders"][DIRECT]
    least_s = min(ideal_s + 0.5, verdicts.cost_s[DIRECT] + 0.01)
    return bool(verdicts.safe[HELD] and verdicts.cost_s[HELD] < least_s)


def _new_order(verdicts: Verdicts, plan: int) -> bool:
    return differs(verdicts.first_order(plan), verdicts.first_order(HELD))


class Search:
    """It goes on from slice to slice, so each slice needs to do only a little of it."""

    def __init__(self) -> None:
        self._kept, self._kept_s = proposals.direct(), 0.0  # the held plan, then its rivals
        self._gaps_m: dict[int, float] = {}
        self._quiet, self._searches = True, 0
        self._pending = False  # a better order was found, and waits one slice to be refined

    def choose(
        self,
        situation: Situation,
        ships: Ships,
        commitments: Commitments,
        now_s: float,
        ask_policy: Callable[[], Plans] | None,
    ) -> tuple[Verdicts, int]:
        """The finalists, judged closely, and which of them to follow."""
        kept, self._kept_s = self._kept.after(now_s - self._kept_s), now_s
        opening = Plans.join([kept[:1], proposals.direct()])
        # Where things happen slowly, a safe plan needs no second thoughts in every slice.
        resting = now_s // SLICE_S % int(situation.pace) > 0 and not self._pending
        if self._quiet or resting:
            verdicts = judge(sail(situation, opening), ships, commitments, closely=True)
            self._note(verdicts)
            if self._quiet or (resting and verdicts.safe[HELD] and commitments.order_age_s):
                self._kept, self._pending = kept, False
                return verdicts, HELD

        gaps_m = [self._gaps_m.get(ship, 0) for ship in ships.ids.tolist()]
        near = ships[np.argsort(gaps_m, kind="stable")[:SEARCHED_SHIPS]]
        rng = np.random.default_rng(int(abs(now_s)))  # so that a replay makes the same choices

        def tried(*parts: Plans) -> Verdicts:
            passages = sail(situation, Plans.join([opening, *parts]))
            if len(parts[-1]) >= W.scatter:
                sure = len(passages.plans) - len(parts[-1])
                best = sure + np.argsort(rough_cost_s(passages, near)[sure:])[: W.sifted]
                passages = passages[np.append(np.arange(sure), best)]
            return judge(passages, near, commitments)

        refined, self._pending = self._pending, False
        if refined:
            found = tried(kept[1:], proposals.vary(situation, kept[1:], rng, 150 * W.more))
        else:
            found = tried(kept[1:], *self._proposals(situation, kept, rng, ask_policy))
        best = int(found.cost_s.argmin())
        gain_s = found.cost_s[HELD] - found.cost_s[best]
        urgent = not found.safe[HELD] or gain_s > W.defer or commitments.order_age_s is None
        if not found.safe[HELD] or (urgent and not refined and _new_order(found, best)):
            # A new order will be held for a while: make it a good one.
            leaders = found.plans[_best_of_each_kind(found, found.cost_s, 8)]
            parts = [leaders, proposals.vary(situation, leaders, rng, 70 * W.more)]
            if not found.safe[best]:
                parts.append(proposals.fan(situation, rng))
            found = tried(*parts)

        finalists = np.append([HELD, DIRECT], _best_of_each_kind(found, found.cost_s, FINALISTS))
        verdicts = judge(found.passages[finalists], ships, commitments, closely=True)
        self._note(verdicts)
        ranked: Array = np.lexsort((verdicts.cost_s, ~verdicts.safe))
        if verdicts.safe[HELD] and not (urgent or refined) and _new_order(verdicts, ranked[0]):
            ranked, self._pending = np.append(HELD, ranked[ranked != HELD]), True
        hopefuls = found.plans[_best_of_each_kind(found, found.promise_s, W.hopefuls)]
        self._kept = Plans.join([verdicts.plans[ranked[:2]], hopefuls, verdicts.plans[ranked[2:]]])
        return verdicts, int(ranked[0])

    def _note(self, verdicts: Verdicts) -> None:
        gaps_m = verdicts.meetings.distance_m.min(0).min(1) - verdicts.ships.domain_m
        self._gaps_m = dict(zip(verdicts.ships.ids.tolist(), gaps_m.tolist(), strict=True))
        self._quiet = _nothing_to_gain(verdicts)
        if self._quiet:
            self._searches = 0

    def _proposals(
        self,
        situation: Situation,
        kept: Plans,
        rng: np.random.Generator,
        ask_policy: Callable[[], Plans] | None,
    ) -> list[Plans]:
        """The ways of finding a plan take turns. The fan is first, as it misses no simple one."""
        turn, self._searches = self._searches % 3, self._searches + 1
        if turn == 0:
            fresh, varied = proposals.fan(situation, rng), 30
        elif turn == 1 and ask_policy:
            fresh, varied = ask_policy(), 40
        else:
            fresh, varied = proposals.scatter(situation, rng, W.scatter), 30
        parts = [proposals.vary(situation, kept, rng, varied * W.more)]
        if situation.berthed and situation.speed_advice:
            parts.append(proposals.waits(situation))
        return [*parts, fresh]
