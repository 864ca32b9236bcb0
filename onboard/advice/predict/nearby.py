"""What keeps forecasting cheap: only the nearest ships, and each report only once."""

from collections.abc import Callable, Iterable

import numpy as np

from onboard.geo import NAUTICAL_MILE_M, Array, norm
from onboard.picture.geometry.cpa import STOPPED_MPS
from onboard.picture.scene import Scene, Traffic

NEAR_M = 2 * NAUTICAL_MILE_M
NEIGHBOURS = 16
_MOST_KEPT = 2000
_SAME_S = 1e-3


def neighbours(traffic: Traffic) -> Array:
    """Rows of the nearest targets. One under way counts as nearer than one that is stopped."""
    range_m = norm(traffic.position_m)
    rows = np.flatnonzero(range_m <= NEAR_M)
    stopped = norm(traffic.velocity_mps[rows]) <= STOPPED_MPS
    return rows[np.argsort(range_m[rows] + stopped * NEAR_M / 2, kind="stable")[:NEIGHBOURS]]


class PerReport[T]:
    """Keeps what was worked out from a target's trail until the target reports again."""

    def __init__(self) -> None:
        self._kept: dict[int, tuple[float, T]] = {}

    def get(self, scene: Scene, rows: Array, work: Callable[[Array], Iterable[T]]) -> list[T]:
        traffic, found = scene.traffic, {}
        heard_s = dict(
            zip(rows.tolist(), (scene.time_s - traffic.age_s[rows]).tolist(), strict=True)
        )
        for row, report_s in heard_s.items():
            kept = self._kept.get(traffic.ids[row])
            if kept and abs(kept[0] - report_s) < _SAME_S:
                found[row] = kept[1]
        if new := [row for row in heard_s if row not in found]:
            if len(self._kept) > _MOST_KEPT:
                self._kept.clear()
            for row, value in zip(new, work(np.array(new)), strict=True):
                found[row], trail = value, traffic.trails[row]
                # A forecast that has outlived its slice may have read a later trail.
                if trail and abs(trail[-1].time_s - heard_s[row]) < _SAME_S:
                    self._kept[traffic.ids[row]] = heard_s[row], value
        return [found[row] for row in rows.tolist()]
