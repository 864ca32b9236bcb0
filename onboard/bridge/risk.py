"""The risk figures of every target at one slice, and their order of danger."""

from dataclasses import dataclass

import numpy as np

from onboard.events import SLICE_S
from onboard.geo import Array, norm, vector
from onboard.picture.geometry import cpa
from onboard.picture.scene import Scene

URGENCY_S = 900.0  # a closest approach this much later counts as one domain further off
RANK_SLACK = 1.08


@dataclass(frozen=True, slots=True)
class Risk:
    """One row for each target. Without a fix the figures are NaN."""

    own_mps: Array
    relative_mps: Array
    range_m: Array
    dcpa_m: Array
    tcpa_s: Array
    closest_m: Array  # the closest still to come

    @property
    def passing_m(self) -> Array:
        """The least range before the next slice: a fast ship is closest between two of them."""
        return np.where(self.tcpa_s < SLICE_S, self.closest_m, self.range_m)


def assess(scene: Scene) -> Risk:
    own, traffic = scene.own, scene.traffic
    own_mps = np.full(2, np.nan) if own is None else vector(own.speed_mps, own.course_deg)
    relative_mps = traffic.velocity_mps - own_mps
    range_m = norm(traffic.position_m)
    dcpa_m, tcpa_s = cpa.closest_approach(traffic.position_m, relative_mps)
    closest_m = cpa.closest_to_come(range_m, dcpa_m, tcpa_s)
    return Risk(own_mps, relative_mps, range_m, dcpa_m, tcpa_s, closest_m)


class Ranking:
    """Most dangerous first. Each score has some slack, so that noise does not shuffle the list."""

    def __init__(self) -> None:
        self._held: dict[int, float] = {}

    def order(self, scene: Scene, risk: Risk, alert_levels: dict[int, int]) -> Array:
        ids, domain_m = scene.traffic.ids, scene.traffic.domain_m
        now, miss = risk.range_m / domain_m, risk.closest_m / domain_m
        # Inside the domain, how soon matters more than how deep.
        coming = np.maximum(miss, 0.8 + 0.2 * miss) + risk.tcpa_s / URGENCY_S
        score = np.where(risk.tcpa_s > 0, np.minimum(coming, now + 1), now + 1)
        score = np.where(now < 1, 0.8 * now, score)
        held = np.array([self._held.get(name, np.nan) for name in ids])
        slack = np.minimum(np.maximum(held, score / RANK_SLACK), score * RANK_SLACK)
        score = np.where(np.isnan(held), score, slack)
        self._held = dict(zip(ids, score.tolist(), strict=True))
        return np.lexsort(np.array([ids, score, [-alert_levels.get(name, 0) for name in ids]]))
