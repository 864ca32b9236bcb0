"""Choose a plan: hold the present one unless the policy or the samplers find a clearly better."""

from collections.abc import Callable
from enum import Enum, auto

import numpy as np

from onboard.advice.costs.orders import ABOUT
from onboard.advice.costs.term import Commitments, Detail
from onboard.advice.ownship.helm import Way, differs
from onboard.advice.problem import Problem
from onboard.advice.propose import samplers
from onboard.advice.rollout.plans import DIRECT, HELD, Plans
from onboard.advice.rollout.sailing import sail
from onboard.advice.search.judge import Verdicts, judge
from onboard.advice.targets import Targets
from onboard.geo import Array

SEARCHED_TARGETS = 12  # the finalists are checked against every target
FINALISTS, HOPEFULS, LEADERS = 4, 6, 8
_SLACK_S = 10.0  # a plan that is slower than the best by more than this is dropped unjudged
_TRIFLE_S = 1.5
_CALM_SLICES = 3


class Phase(Enum):
    """What the next slice does. The search goes on from slice to slice, so that none is slow."""

    QUIET = auto()  # nothing is in the way: only check that this still holds
    EXPLORING = auto()  # look roughly at very many new plans
    REFINING = auto()  # vary the best so far
    DECIDING = auto()  # a better order was found: refine it once more, and then give it


def _best_of_each_kind(verdicts: Verdicts, cost_s: Array, count: int) -> Array:
    """The cheapest plans, but one for each way through the traffic, so that they stay varied."""
    sides = verdicts.voyages.passes.anticlockwise[:50]
    kinds = (sides << np.arange(len(sides))[:, None]).sum(0) * 8 + verdicts.plans.used
    ranked = np.argsort(cost_s, kind="stable")
    firsts = np.unique(kinds[ranked], return_index=True)[1]
    return ranked[np.sort(firsts)[:count]]


def _merit_s(verdicts: Verdicts) -> Array:
    """The cost, with the least entry dear enough that it cannot crowd out a safe plan."""
    return verdicts.cost_s + verdicts.voyages.tuning.entry_s * ~verdicts.safe


def _ranked(verdicts: Verdicts) -> Array:
    """A safe plan beats any other, unless it turns her about: then only the costs decide."""
    cost_s = verdicts.cost_s.copy()
    problem = verdicts.voyages.problem
    # An order that she has yet to answer may be answered at any moment, so it is the last to undo.
    pending = differs(problem.order, Way(problem.present[0], problem.order[1]), problem.tuning)
    cost_s[HELD] -= problem.tuning.steadfast * (1 + pending) * verdicts.by_kind_s["gate"][HELD]
    seamanlike = verdicts.safe & (
        verdicts.costs_s.get(ABOUT, 0) < verdicts.voyages.tuning.about_s / 2
    )
    return np.lexsort((cost_s, ~seamanlike))


class _Slice:
    """One slice's givens, and the ways to try plans against them."""

    def __init__(
        self, problem: Problem, near: Targets, bound: Commitments, opening: Plans, now_s: float
    ) -> None:
        self.problem, self._near, self.bound, self._opening = problem, near, bound, opening
        self.rng = np.random.default_rng(int(abs(now_s)))  # so that a replay repeats its choices

    def tried(self, kept: Plans, new: list[Plans], best_s: float, detail: Detail) -> Verdicts:
        """All that are kept, and those of the new that are quick enough to be the best."""
        problem = self.problem
        rollouts = sail(problem, Plans.join([self._opening, kept, *new]))
        orders_s = problem.tuning.order_s * rollouts.plans.used - _SLACK_S
        hopeful = rollouts.arrival_s + orders_s * problem.time_scale < best_s
        hopeful[: len(self._opening) + len(kept)] = True
        return judge(rollouts[np.flatnonzero(hopeful)], self._near, self.bound, detail)

    def varied(self, parents: Plans, count: float, best_s: float, *more: Plans) -> Verdicts:
        children = samplers.vary(self.problem, parents, self.rng, int(count))
        return self.tried(parents, [children, *more], best_s, "usual")

    def refined(self, found: Verdicts, share: float, *more: Plans) -> Verdicts:
        """The best of each kind, with that share of the usual number of variations on them."""
        merit_s = _merit_s(found)
        best, hopeful = (
            _best_of_each_kind(found, s, LEADERS // 2) for s in (merit_s, found.promise_s)
        )
        leaders = found.plans[np.append(best, hopeful)]
        return self.varied(leaders, share * self.problem.tuning.varied, merit_s.min(), *more)

    def finalists(self, found: Verdicts, targets: Targets) -> Verdicts:
        best = _best_of_each_kind(found, _merit_s(found), FINALISTS)
        rows = np.append(np.arange(len(self._opening)), best)
        return judge(found.voyages.rollouts[rows], targets, self.bound, "close")


class Search:
    def __init__(self) -> None:
        self.phase = Phase.QUIET
        self._kept, self._kept_s = samplers.direct(), 0.0  # the held plan, then its rivals
        self._gaps_m: dict[int, float] = {}
        self._cost_s = np.inf  # of the held plan, when it was chosen
        self._explored = self._rested = self._rests = 0

    def choose(
        self,
        problem: Problem,
        targets: Targets,
        bound: Commitments,
        now_s: float,
        ask_policy: Callable[[Targets], Plans] | None,
    ) -> tuple[Verdicts, int]:
        """The finalists, judged closely, and which of them to follow."""
        elapsed_s, self._kept_s = now_s - self._kept_s, now_s
        self._kept = self._kept.after(elapsed_s, berthed=problem.berthed).within(problem.full_mps)
        self._cost_s -= elapsed_s
        opening = Plans.join([self._kept[:1], samplers.direct()])
        if problem.own_way:
            opening = Plans.join([opening, samplers.carry_on(problem)])
        self._rested += 1
        if self.phase == Phase.QUIET or self._rested < self._rests:
            verdicts = judge(sail(problem, opening), targets, bound, "close")
            best = int(_ranked(verdicts)[0])
            self._note_gaps(verdicts)
            if _untroubled(verdicts, best):
                self._kept, self._cost_s, self.phase = opening[[best]], np.inf, Phase.QUIET
                return verdicts, best
            best = best if problem.own_way else HELD
            worst_s = self._cost_s + problem.tuning.pressing_s * problem.time_scale
            if verdicts.safe[best] and verdicts.cost_s[best] < worst_s < np.inf:
                self._kept = Plans.join([opening[[best]], self._kept[1:]])
                return verdicts, best

        gaps_m = [self._gaps_m.get(ship, 0) for ship in targets.ids.tolist()]
        near = targets[np.argsort(gaps_m, kind="stable")[:SEARCHED_TARGETS]]
        work = _Slice(problem, near, bound, opening, now_s)
        found = self._look(work, (lambda: ask_policy(near)) if ask_policy else None)
        best = int(_ranked(found)[0])
        if found.safe[best] and self._has_turned_tight(found, best):
            found = work.refined(found, 1 / 4, samplers.escapes(problem, work.rng))
        elif found.safe[best] and self._pressing(found, best) and _new_order(found, best):
            found = work.refined(found, 1 / 4)  # it will be held for a while: make it a good one
        verdicts = work.finalists(found, targets)
        if not (verdicts.safe.any() or problem.no_way):
            found = work.refined(found, 1 / 4, samplers.escapes(problem, work.rng))
            if self._cost_s < np.inf:  # look once more before giving up a plan that was safe
                found = work.refined(found, 1)
            verdicts = work.finalists(found, targets)
        return verdicts, self._settle(verdicts, found)

    def _look(self, work: _Slice, ask_policy: Callable[[], Plans] | None) -> Verdicts:
        problem, tuning, rng, kept = work.problem, work.problem.tuning, work.rng, self._kept
        waits = [samplers.waits(problem, rng)] if problem.berthed else []
        if self.phase in (Phase.REFINING, Phase.DECIDING):
            return work.varied(kept, tuning.varied, self._cost_s, *waits)
        self._explored += 1
        if ask_policy and self.phase == Phase.EXPLORING and self._explored % 2 == 0:
            return work.varied(kept, tuning.varied / 4, self._cost_s, ask_policy())
        new = [samplers.fan(problem, rng, work.bound.stand_on_for_s), *waits]
        if self.phase == Phase.EXPLORING:
            new.append(samplers.scatter(problem, rng, int(tuning.scattered)))
        return work.tried(kept, new, self._cost_s, "rough")

    def _has_turned_tight(self, verdicts: Verdicts, best: int) -> bool:
        pressing_s = verdicts.voyages.tuning.pressing_s * verdicts.voyages.problem.time_scale
        worsened = verdicts.cost_s[best] > self._cost_s + 2 * pressing_s
        return bool(worsened and verdicts.by_kind_s["hazard"][best] > 4 * pressing_s)

    def _pressing(self, verdicts: Verdicts, best: int) -> bool:
        voyages, gain_s = verdicts.voyages, verdicts.cost_s[HELD] - verdicts.cost_s[best]
        first = voyages.commitments.order_age_s is None
        return bool(first or not verdicts.safe[HELD] or gain_s > voyages.tuning.pressing_s)

    def _settle(self, verdicts: Verdicts, found: Verdicts) -> int:
        """Pick a finalist, keep its rivals, and say what the next slice is to do."""
        ranked, was = _ranked(verdicts), self.phase
        self.phase = Phase.REFINING if was == Phase.EXPLORING else Phase.EXPLORING
        own_way = verdicts.voyages.problem.own_way
        ripe = was == Phase.DECIDING or own_way or self._pressing(verdicts, ranked[0])
        if _new_order(verdicts, ranked[0]) and not ripe:
            ranked, self.phase = np.append(HELD, ranked[ranked != HELD]), Phase.DECIDING
        chosen = int(ranked[0])
        hopefuls = found.plans[_best_of_each_kind(found, found.promise_s, HOPEFULS)]
        self._kept = Plans.join([verdicts.plans[ranked[:2]], hopefuls, verdicts.plans[ranked[2:4]]])
        self._cost_s = float(verdicts.cost_s[chosen]) if verdicts.safe[chosen] else np.inf
        self._note_gaps(verdicts)
        # A safe plan needs no second thoughts in every slice where things happen slowly, or where
        # only the shore is in the way.
        by_target_s = sum(
            s[:, [DIRECT, chosen]].sum() for s in verdicts.parts_s.values() if s.ndim == 2
        )
        rests = max(
            int(verdicts.voyages.problem.time_scale), _CALM_SLICES * (by_target_s < _TRIFLE_S)
        )
        self._rested, self._rests = 0, rests * (self.phase != Phase.DECIDING)
        if _untroubled(verdicts, chosen):
            self._kept, self._cost_s, self.phase = self._kept[:1], np.inf, Phase.QUIET
        return chosen

    def _note_gaps(self, verdicts: Verdicts) -> None:
        voyages = verdicts.voyages
        gaps_m = (voyages.passes.gap_m / np.maximum(voyages.trust, 0.05)).min(0).min(1)
        self._gaps_m = dict(zip(voyages.targets.ids.tolist(), gaps_m.tolist(), strict=True))


def _new_order(verdicts: Verdicts, plan: int) -> bool:
    rollouts = verdicts.voyages.rollouts
    return differs(rollouts.first_order(plan), rollouts.first_order(HELD), verdicts.voyages.tuning)


def _untroubled(verdicts: Verdicts, plan: int) -> bool:
    """Whether no search could do better: the plan is as cheap as a direct run in open water."""
    tuning = verdicts.voyages.tuning
    # No detour is worth its two orders for less than they cost.
    worth_s = _TRIFLE_S if verdicts.plans.used[plan] and plan == HELD else 2 * tuning.order_s
    ideal_s = verdicts.by_kind_s["effort"][DIRECT] + worth_s
    return bool(verdicts.safe[plan] and verdicts.cost_s[plan] < ideal_s)
