"""The current, from the difference between where she heads and where she goes."""

import math

import numpy as np

from onboard.events import SLICE_S
from onboard.geo import Array, signed_deg, vector
from onboard.picture.scene import Own

_SLACK_MPS = 0.15  # anything less is compass error, leeway or noise
_STRONGEST_MPS = 3.0
_STEADY_DEG = 1.5
_LEAST_MPS = 0.7
_FIRST_DOUBT = 0.5
_REMEMBERED_S = 1800.0  # a tide changes little while she lies at a berth


class Current:
    """A Kalman filter on the water's velocity.

    One heading shows only the part across it. The part along it follows once she has steered
    another, and meanwhile, weakly, from the speed that she makes beyond the one ordered.
    """

    def __init__(self) -> None:
        self._mps, self._doubt = np.zeros(2), np.eye(2) * _FIRST_DOUBT
        self._last: Own | None = None
        self._time_s = 0.0

    def _measure(self, direction: Array, mps: float, error_mps: float) -> None:
        shared = self._doubt @ direction
        gain = shared / (direction @ shared + error_mps**2)
        self._mps += gain * (mps - direction @ self._mps)
        self._doubt -= np.outer(gain, shared)

    def update(self, now_s: float, own: Own, settled_order_mps: float | None) -> Array:
        """Take one slice. `settled_order_mps` is a speed that she has had time to reach."""
        last, self._last = self._last, own
        elapsed_s, self._time_s = abs(now_s - self._time_s), now_s
        if elapsed_s > SLICE_S or own.speed_mps <= _LEAST_MPS:  # nothing new has been seen of it
            kept = math.exp(-elapsed_s / _REMEMBERED_S)
            self._mps *= kept
            self._doubt = self._doubt * kept + np.eye(2) * _FIRST_DOUBT * (1 - kept)
            last = None if elapsed_s > SLICE_S else last
        if own.heading_deg is None:
            return np.zeros(2)
        self._doubt = self._doubt * 0.999 + np.eye(2) * 5e-4
        # In a turn she slides sideways, and the two sensors lag each other.
        if (
            last is not None
            and last.heading_deg is not None
            and abs(signed_deg(own.heading_deg - last.heading_deg)) < _STEADY_DEG
            and own.speed_mps > _LEAST_MPS
        ):
            ground = vector(own.speed_mps, own.course_deg)
            ahead, abeam = vector(1.0, own.heading_deg + np.array([0, 90]))
            if abs(across := ground @ abeam) < _STRONGEST_MPS:
                self._measure(abeam, across, 0.08 + 0.015 * own.speed_mps)
            if settled_order_mps is not None and abs(own.speed_mps - last.speed_mps) < 0.05:
                beyond = ground @ ahead - settled_order_mps
                if settled_order_mps == 0 and abs(beyond) < _STRONGEST_MPS:  # she drifts with it
                    self._measure(ahead, beyond, 0.3)
                elif abs(beyond) < min(_STRONGEST_MPS / 2, settled_order_mps / 2):
                    self._measure(ahead, beyond, 0.6)
        return self._mps * np.clip(np.hypot(*self._mps) / _SLACK_MPS - 1, 0, 1)
