"""The look-ahead: what each plan costs, in seconds, by every term in the list."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from onboard.advice.costs.term import Commitments, Detail, Term, Voyages
from onboard.advice.costs.terms import TERMS
from onboard.advice.rollout.plans import Plans
from onboard.advice.rollout.sailing import Rollouts
from onboard.advice.targets import Targets
from onboard.geo import Array

# Roughly the share of a term that is left once a plan has been mended, for want of a little room.
_UNMENDED = {"gate": 0.05, "hazard": 0.3, "effort": 1.0}


@dataclass(frozen=True)
class Verdicts:
    voyages: Voyages
    parts_s: dict[Term, Array]  # as each term gave it: by plan, or by target and plan
    costs_s: dict[Term, Array]  # by plan

    @property
    def plans(self) -> Plans:
        return self.voyages.rollouts.plans

    def _total_s(self, kind: str) -> Array:
        costs_s = (cost_s for term, cost_s in self.costs_s.items() if term.kind == kind)
        return sum(costs_s, np.zeros(len(self.plans), np.float32))

    @cached_property
    def by_kind_s(self) -> dict[str, Array]:
        return {kind: self._total_s(kind) for kind in _UNMENDED}

    @cached_property
    def cost_s(self) -> Array:
        return np.sum(list(self.by_kind_s.values()), axis=0)

    @property
    def promise_s(self) -> Array:
        """What each plan might cost once mended, since many a near miss is worth it."""
        return np.sum([share * self.by_kind_s[kind] for kind, share in _UNMENDED.items()], axis=0)

    @cached_property
    def safe(self) -> Array:
        return (self.by_kind_s["gate"] == 0) & (self.voyages.problem.no_way is None)


def judge(
    rollouts: Rollouts, targets: Targets, commitments: Commitments, detail: Detail = "usual"
) -> Verdicts:
    voyages, scale = Voyages(rollouts, targets, commitments, detail), rollouts.problem.time_scale
    parts_s = {term: cost_s for term in TERMS if (cost_s := term.cost_s(voyages)) is not None}
    costs_s = {term: (s if s.ndim == 1 else s.sum(0)) * scale for term, s in parts_s.items()}
    return Verdicts(voyages, parts_s, costs_s)
