"""Choose a plan: hold the present one unless the policy or the search finds a clearly better."""

from collections.abc import Callable
from enum import IntEnum

import numpy as np

from onboard.advice import proposals
from onboard.advice.judge import Commitments, Verdicts, judge
from onboard.advice.orders import differs
from onboard.advice.plans import DIRECT, HELD, Plans
from onboard.advice.prediction import Ships
from onboard.advice.rollout import sail
from onboard.advice.sieve import sift
from onboard.advice.situation import Situation
from onboard.events import SLICE_S
from onboard.geo import Array

SEARCHED_SHIPS = 14  # the finalists are checked against every ship
FINALISTS = 5
HOPEFULS = 4
SCATTERED = 600
PRESSING_S = 15.0  # a gain or a loss this large is acted on in the same slice


class Turn(IntEnum):
    """The ways of finding a plan take turns. The fan is first, since it misses no simple one."""

    FAN = 0
    POLICY = 1
    SCATTER = 2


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
        self._proposed: list[Plans] = []  # by the policy, and yet to be judged
        self._gaps_m: dict[int, float] = {}
        self._quiet, self._turns = True, 0
        self._cost_s = -np.inf  # of the held plan, when it was chosen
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
        elapsed_s, self._kept_s = now_s - self._kept_s, now_s
        self._kept, *self._proposed = (
            plans.after(elapsed_s, berthed=situation.berthed)
            for plans in (self._kept, *self._proposed)
        )
        self._cost_s -= elapsed_s
        opening = Plans.join([self._kept[:1], proposals.direct()])
        # Where things happen slowly, a safe plan needs no second thoughts in every slice.
        resting = now_s // SLICE_S % int(situation.pace) > 0
        asking = not resting and ask_policy and self._turns % len(Turn) == Turn.POLICY
        if self._quiet or ((resting or asking) and not self._pending):
            verdicts = judge(sail(situation, opening), ships, commitments, closely=True)
            self._note(verdicts)
            as_planned = verdicts.cost_s[HELD] < self._cost_s + PRESSING_S * situation.pace
            if self._quiet:
                self._pending, self._proposed = False, []
                return verdicts, HELD
            if verdicts.safe[HELD] and as_planned and (resting or asking):
                if asking and ask_policy:
                    self._proposed, self._turns = [ask_policy()], self._turns + 1
                return verdicts, HELD
        rng = np.random.default_rng(int(abs(now_s)))  # so that a replay makes the same choices
        return self._search(situation, ships, commitments, opening, rng)

    def _search(
        self,
        situation: Situation,
        ships: Ships,
        commitments: Commitments,
        opening: Plans,
        rng: np.random.Generator,
    ) -> tuple[Verdicts, int]:
        gaps_m = [self._gaps_m.get(ship, 0) for ship in ships.ids.tolist()]
        near = ships[np.argsort(gaps_m, kind="stable")[:SEARCHED_SHIPS]]

        def tried(parts: list[Plans], rough: int = 0) -> Verdicts:
            passages = sail(situation, Plans.join([opening, *parts]))
            return judge(sift(passages, near, rough) if rough else passages, near, commitments)

        refined, self._pending = self._pending, False
        found = tried(*self._proposals(situation, commitments, rng, refined))
        best = int(found.cost_s.argmin())
        gain_s = found.cost_s[HELD] - found.cost_s[best]
        pressing = not found.safe[HELD] or gain_s > PRESSING_S or commitments.order_age_s is None
        if not found.safe[best] or (pressing and not refined and _new_order(found, best)):
            # A new order will be held for a while: make it a good one.
            leaders = found.plans[_best_of_each_kind(found, found.cost_s, 8)]
            parts = [leaders, proposals.vary(situation, leaders, rng, 60)]
            found = tried(parts if found.safe[best] else [*parts, proposals.fan(situation, rng)])

        finalists = np.append([HELD, DIRECT], _best_of_each_kind(found, found.cost_s, FINALISTS))
        verdicts = judge(found.passages[finalists], ships, commitments, closely=True)
        self._note(verdicts)
        ranked: Array = np.lexsort((verdicts.cost_s, ~verdicts.safe))
        if verdicts.safe[HELD] and not (pressing or refined) and _new_order(verdicts, ranked[0]):
            ranked, self._pending = np.append(HELD, ranked[ranked != HELD]), True
        hopefuls = found.plans[_best_of_each_kind(found, found.promise_s, HOPEFULS)]
        self._kept = Plans.join([verdicts.plans[ranked[:2]], hopefuls, verdicts.plans[ranked[2:]]])
        self._cost_s = float(verdicts.cost_s[ranked[0]]) if verdicts.safe[ranked[0]] else -np.inf
        return verdicts, int(ranked[0])

    def _note(self, verdicts: Verdicts) -> None:
        gaps_m = verdicts.meetings.distance_m.min(0).min(1) - verdicts.ships.domain_m
        self._gaps_m = dict(zip(verdicts.ships.ids.tolist(), gaps_m.tolist(), strict=True))
        self._quiet = _nothing_to_gain(verdicts)
        if self._quiet:
            self._turns = 0

    def _proposals(
        self,
        situation: Situation,
        commitments: Commitments,
        rng: np.random.Generator,
        refining: bool,
    ) -> tuple[list[Plans], int]:
        """What to try in this slice, and how many of the last plans are only rough ideas."""
        rivals = self._kept[1:]
        if refining:
            return [rivals, proposals.vary(situation, rivals, rng, 130)], 0
        turn, self._turns = self._turns % len(Turn), self._turns + 1
        parts, self._proposed = [rivals, *self._proposed], []
        if situation.berthed and situation.speed_advice:
            parts.append(proposals.waits(situation))
        parts.append(proposals.vary(situation, self._kept, rng, 40 if turn else 50))
        if turn == Turn.SCATTER:
            return [*parts, proposals.scatter(situation, rng, SCATTERED)], SCATTERED
        fan = proposals.fan(situation, rng)
        if commitments.duties and (wait_s := commitments.duties.stand_on_for_s):
            fan = proposals.after_standing_on(situation, fan, wait_s)
        return [*parts, fan], 0
