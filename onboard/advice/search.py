"""Choose a plan: hold the present one unless the policy or the search finds a clearly better."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from onboard.advice import proposals
from onboard.advice.doubts import DOUBTS
from onboard.advice.effort import ORDER_S
from onboard.advice.judge import Commitments, Verdicts, judge
from onboard.advice.orders import differs
from onboard.advice.plans import DIRECT, HELD, Plans
from onboard.advice.prediction import Ships
from onboard.advice.rollout import sail
from onboard.advice.scout import Scout
from onboard.advice.situation import Situation
from onboard.events import SLICE_S
from onboard.geo import Array

SEARCHED_SHIPS = 14  # the finalists are checked against every ship
FINALISTS = 5
HOPEFULS = 4
VARIED = 300
SLACK_S = 10.0
PRESSING_S = 25.0  # a gain or a loss this large is acted on in the same slice
ESCAPE_ROUNDS = 3
TIGHT_CROWDING = 0.6
STEADFAST = 0.15  # with no safe plan, a new order must lessen the danger by this share


def _best_of_each_kind(verdicts: Verdicts, cost_s: Array, count: int) -> Array:
    """The cheapest plans, but one for each way through the traffic, so that they stay varied."""
    sides = verdicts.meetings.leaves_to_port
    kinds = (sides << np.arange(len(sides))[:, None]).sum(0) * 8 + verdicts.plans.used
    ranked = np.argsort(cost_s, kind="stable")
    firsts = np.unique(kinds[ranked], return_index=True)[1]
    return ranked[np.sort(firsts)[:count]]


def _leaders(verdicts: Verdicts) -> Plans:
    return verdicts.plans[_best_of_each_kind(verdicts, verdicts.cost_s, 8)]


def _nothing_to_gain(verdicts: Verdicts) -> bool:
    ideal_s = verdicts.costs_s["time"][DIRECT] + verdicts.costs_s["orders"][DIRECT]
    least_s = min(ideal_s + 0.5, verdicts.cost_s[DIRECT] + 0.01)
    return bool(verdicts.safe[HELD] and verdicts.cost_s[HELD] < least_s)


def _new_order(verdicts: Verdicts, plan: int) -> bool:
    return differs(verdicts.first_order(plan), verdicts.first_order(HELD))


class Search:
    """It goes on from slice to slice, so each slice needs to do only a little of it."""

    def __init__(self) -> None:
        self.scout = Scout()
        self._kept, self._kept_s = proposals.direct(), 0.0  # the held plan, then its rivals
        self._gaps_m: dict[int, float] = {}
        self._quiet = True
        self._cost_s = np.inf  # of the held plan, when it was chosen
        self._doubtful = False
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
        self._kept = self._kept.after(elapsed_s, berthed=situation.berthed)
        self._cost_s -= elapsed_s
        opening = Plans.join([self._kept[:1], proposals.direct()])
        # Where things happen slowly, a safe plan needs no second thoughts in every slice.
        resting = now_s // SLICE_S % int(situation.pace) > 0 and not self._pending
        if (was_quiet := self._quiet) or resting:
            verdicts = judge(sail(situation, opening), ships, commitments, closely=True)
            self._note(verdicts)
            as_planned = verdicts.cost_s[HELD] < self._cost_s + PRESSING_S * situation.pace < np.inf
            if self._quiet or (resting and verdicts.safe[HELD] and as_planned):
                self._pending = False
                return verdicts, HELD

        gaps_m = [self._gaps_m.get(ship, 0) for ship in ships.ids.tolist()]
        near = ships[np.argsort(gaps_m, kind="stable")[:SEARCHED_SHIPS]]
        rng = np.random.default_rng(int(abs(now_s)))  # so that a replay makes the same choices
        wait_s = commitments.duties.stand_on_for_s if commitments.duties else 0
        # Looking widely and refining take turns, so that no slice is slow.
        fresh = self.scout.report(situation, now_s)
        if was_quiet:
            fresh = proposals.fan(situation, rng, wait_s)
        varied = proposals.vary(situation, self._kept, rng, VARIED if fresh is None else 20)
        ideas = [self._kept[1:], varied] + ([] if fresh is None else [fresh])
        if situation.berthed and situation.speed_advice:
            ideas.append(proposals.waits(situation, rng))
        verdicts, chosen = self._best(situation, ships, near, commitments, opening, ideas, rng)
        if not self._quiet and (fresh is None or was_quiet):
            self.scout.send(situation, near, now_s, wait_s, rng, ask_policy)
        return verdicts, chosen

    def _best(
        self,
        situation: Situation,
        ships: Ships,
        near: Ships,
        commitments: Commitments,
        opening: Plans,
        ideas: list[Plans],
        rng: np.random.Generator,
    ) -> tuple[Verdicts, int]:
        # Doubts about the helm seldom matter, and only then need the whole search share them.
        searched = situation if self._doubtful else replace(situation, other_starts=[])

        def tried(parts: list[Plans], best_s: float) -> Verdicts:
            """All of the first part, and those of the rest that are quick enough to be the best."""
            passages = sail(searched, Plans.join([opening, *parts]))
            least_s = passages.arrival_s + ORDER_S * situation.pace * passages.plans.used
            least_s[: len(opening) + len(parts[0])] = 0
            hopeful = np.flatnonzero(least_s < best_s + SLACK_S * situation.pace)
            return judge(passages[hopeful], near, commitments)

        found, refined, self._pending = tried(ideas, self._cost_s), self._pending, False
        best = int(found.cost_s.argmin())
        gain_s = found.cost_s[HELD] - found.cost_s[best]
        pressing = not found.safe[HELD] or gain_s > PRESSING_S or commitments.order_age_s is None
        if not found.safe[best] or (pressing and _new_order(found, best)):
            # A new order will be held for a while: make it a good one.
            leaders = _leaders(found)
            ideas = [leaders, proposals.vary(situation, leaders, rng, 60)]
            if not found.safe[HELD]:
                ideas.append(proposals.fan(situation, rng))
            found = tried(ideas, found.cost_s[best])
        for attempt in range(ESCAPE_ROUNDS):
            if not self._cornered(found):
                break
            leaders = _leaders(found)
            if attempt == 0:
                ways_out = proposals.escapes(situation, rng)
            else:
                ways_out = proposals.vary(situation, leaders, rng, VARIED)
            found = tried([leaders, ways_out], found.cost_s.min())

        finalists = np.append([HELD, DIRECT], _best_of_each_kind(found, found.cost_s, FINALISTS))
        passages = replace(found.passages[finalists], situation=situation)
        verdicts = judge(passages, ships, commitments, closely=True)
        self._note(verdicts)
        cost_s = verdicts.cost_s.copy()
        cost_s[HELD] -= STEADFAST * verdicts.costs_s["domain"][HELD]
        ranked: Array = np.lexsort((cost_s, ~verdicts.safe))
        if verdicts.safe[HELD] and not (pressing or refined) and _new_order(verdicts, ranked[0]):
            ranked, self._pending = np.append(HELD, ranked[ranked != HELD]), True
        hopefuls = found.plans[_best_of_each_kind(found, found.promise_s, HOPEFULS)]
        self._kept = Plans.join([verdicts.plans[ranked[:2]], hopefuls, verdicts.plans[ranked[2:]]])
        self._cost_s = float(verdicts.cost_s[ranked[0]]) if verdicts.safe[ranked[0]] else np.inf
        return verdicts, int(ranked[0])

    def _cornered(self, found: Verdicts) -> bool:
        """Whether the best so far is unsafe, or has just turned tight."""
        best, situation = int(found.cost_s.argmin()), found.passages.situation
        if situation.no_way:  # no search can make that safe
            return bool(found.entered[:, best].any())
        tight = (found.meetings.crowding[:, best] > TIGHT_CROWDING).any()
        worsened = found.cost_s[best] > self._cost_s + PRESSING_S * situation.pace
        return bool(not found.safe[best] or (tight and worsened))

    def _note(self, verdicts: Verdicts) -> None:
        gaps_m = verdicts.meetings.distance_m.min(0).min(1) - verdicts.ships.domain_m
        self._gaps_m = dict(zip(verdicts.ships.ids.tolist(), gaps_m.tolist(), strict=True))
        self._doubtful = any(
            verdicts.costs_s[name][HELD] for name in verdicts.costs_s.keys() & DOUBTS
        )
        self._quiet = _nothing_to_gain(verdicts)
        if self._quiet:
            self.scout, self._cost_s = Scout(), np.inf
