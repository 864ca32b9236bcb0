"""The speed limits of one crossing, by the distance still to go."""

from collections.abc import Sequence

import numpy as np

from onboard.events import SLICE_S
from onboard.geo import Array
from onboard.motion import Handling


class Limits:
    def __init__(self, stretches: Sequence[tuple[float, float, float]], handling: Handling) -> None:
        """Each stretch is the distance to go where it ends and where it begins, and its speed.

        It is taken to begin early enough for her to slow down, and to end a slice late.
        """
        service_mps = handling.service_speed_mps
        late_m = service_mps * SLICE_S
        limited = [
            (ends_m - mps * SLICE_S, begins_m + handling.stopping_m(service_mps, mps) + late_m, mps)
            for ends_m, begins_m, mps in stretches
            if mps < service_mps
        ]
        edges_m = sorted({-np.inf, *(m for stretch in limited for m in stretch[:2])})
        speeds_mps = [
            min((mps for low_m, high_m, mps in limited if low_m <= m < high_m), default=np.inf)
            for m in edges_m
        ]
        changes = [n for n, mps in enumerate(speeds_mps) if not n or mps != speeds_mps[n - 1]]
        self._edges_m = np.array(edges_m, np.float32)[changes]
        self._mps = np.array(speeds_mps, np.float32)[changes]

    def __bool__(self) -> bool:
        return bool(np.isfinite(self._mps).any())

    def at(self, to_go_m: Array) -> tuple[Array, Array]:
        """The limit there, and how much further it holds."""
        stretch = np.searchsorted(self._edges_m, to_go_m, side="right") - 1
        return self._mps[stretch], to_go_m - self._edges_m[stretch]
