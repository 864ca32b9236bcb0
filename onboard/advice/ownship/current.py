"""The current along one crossing, from where own ship heads and where she goes."""

import math
from typing import Any, Self

import numpy as np

from onboard.advice.ownship.learning import weights
from onboard.geo import Array, bearing_deg, vector

_SHARES = np.linspace(0, 1, 13)  # the places, from one end of the crossing to the other
_KNOTS = len(_SHARES)
_TIDE_TURNS_S = 3000.0  # what was seen fades over this time
_SLACK_MPS = 0.04  # anything less is compass error, leeway or noise
_SPEED = 2 * _KNOTS  # in the state, after the current along the line and across it
_FIT_KEPT = 0.99


def _covariance(even_mps: float, stream_mps: float, banks: tuple[float, ...]) -> Array:
    """An even part, a stream that is strongest midway between two banks, and eddies.

    `banks` are the shares of the line, from each end, at which a bank may be.
    """
    humps = np.array([(_SHARES - near) * (1 - far - _SHARES) for near in banks for far in banks])
    humps = humps.clip(0) / humps.max(1, keepdims=True)
    streams = np.concatenate([slack + (1 - slack) * humps for slack in (0.1, 0.3)])
    eddies = np.exp(-(((_SHARES[:, None] - _SHARES) / 0.2) ** 2))
    eddy_mps = 0.03 + 0.04 * (even_mps + stream_mps)
    return even_mps**2 + stream_mps**2 * streams.T @ streams / len(streams) + eddy_mps**2 * eddies


def _prior(even_mps: float, stream_mps: float, banks: tuple[float, ...]) -> Array:
    """Water runs across a ferry's line more than along it."""
    prior = np.zeros((_SPEED + 1, _SPEED + 1))
    prior[:_KNOTS, :_KNOTS] = _covariance(0.1 + 0.4 * even_mps, 0.15 * stream_mps, banks)
    prior[_KNOTS:-1, _KNOTS:-1] = _covariance(even_mps, stream_mps, banks)
    return prior


# Three kinds of water: a river from bank to bank, a stream somewhere on the way, and an even tide.
_PRIORS = np.array(
    [
        _prior(0.05, 0.9, (-0.03, 0.04)),
        _prior(0.4, 0.9, (-0.1, 0.0, 0.12, 0.25)),
        _prior(1.0, 0.1, (0.0,)),
    ]
)


class Current:
    """A Kalman filter for each kind of water, on the current at places along a line and on her
    speed through the water. Each counts as far as it has foretold what was then seen.

    One heading shows only the part across it. The part along it follows from a speed log, from
    another heading, or weakly from the speed that was ordered. Places are shares of the line.
    """

    def __init__(self, line_deg: float, time_s: float, guess_mps: Array) -> None:
        self._axes = vector(1.0, line_deg + np.array([0, 90]))
        state = np.append(np.repeat(self._axes @ guess_mps, _KNOTS), 0.0)
        self._states, self._doubts = np.tile(state, (len(_PRIORS), 1)), _PRIORS.copy()
        self._fits, self._time_s = np.zeros(len(_PRIORS)), time_s
        self._strongest_mps = math.hypot(*guess_mps)
        self._conclude()

    def _conclude(self) -> None:
        parts_mps = (weights(self._fits) @ self._states[:, :-1]).reshape(2, -1)
        self._mps = (self._axes @ np.array([1, 1j])) @ parts_mps

    def raw_mps(self, shares: Any) -> Array:
        mps = np.interp(shares, _SHARES, self._mps)
        return np.array([mps.real, mps.imag]).T

    def at_mps(self, shares: Any) -> Array:
        """Nothing, until a current has really been seen."""
        return self.raw_mps(shares) * min(max(self._strongest_mps / _SLACK_MPS - 1, 0), 1)

    def elapse(self, now_s: float, speed_error_mps: float) -> None:
        """Let time pass, in which her speed through the water may have changed by so much."""
        kept = math.exp(-abs(now_s - self._time_s) / _TIDE_TURNS_S)
        self._time_s, self._strongest_mps = now_s, self._strongest_mps * kept**3
        self._states[:, :-1] *= kept
        self._doubts = self._doubts * kept**2 + _PRIORS * (1 - kept**2)
        self._doubts[:, _SPEED, _SPEED] = np.minimum(
            self._doubts[:, _SPEED, _SPEED] + speed_error_mps**2, 1e4
        )
        self._fits *= kept
        self._mps = self._mps * kept

    def _measure(self, seen: Array, mps: float, error_mps: float) -> None:
        shared, misses_mps = self._doubts @ seen, mps - self._states @ seen
        variances = shared @ seen + error_mps**2
        gains = shared / variances[:, None]
        self._states += gains * misses_mps[:, None]
        self._doubts -= gains[..., None] * shared[:, None]
        self._fits = _FIT_KEPT * self._fits - (misses_mps**2 / variances + np.log(variances)) / 2

    def measure_speed(self, mps: float, error_mps: float) -> None:
        self._measure(np.arange(_SPEED + 1) == _SPEED, mps, error_mps)

    def measure_ground(
        self, share: float, ground_mps: Array, track_deg: float, track_error_deg: float
    ) -> None:
        """Take her velocity over the ground, and the direction that she goes through the water."""
        near = np.maximum(1 - np.abs(_SHARES - min(max(share, 0), 1)) * (_KNOTS - 1), 0)
        speed_mps = math.hypot(*ground_mps)
        abeam_error_mps = 0.02 + speed_mps * math.radians(0.6 + track_error_deg)
        ahead, abeam = vector(1.0, track_deg + np.array([0, 90]))
        for way, own, error_mps in ((abeam, 0, abeam_error_mps), (ahead, 1, 0.06)):
            seen = np.append((self._axes @ way)[:, None] * near, own)
            self._measure(seen, ground_mps @ way, error_mps)
        self._conclude()
        seen_mps = abs(near @ self._mps) - 0.012 * speed_mps
        self._strongest_mps = max(self._strongest_mps, seen_mps)

    def learned(self) -> dict[str, Any]:
        state = (weights(self._fits) @ self._states).round(2).tolist()
        line_deg = round(float(bearing_deg(self._axes[0])), 1)
        return {"line_deg": line_deg, "time_s": self._time_s, "mps": state}

    @classmethod
    def restored(cls, learned: dict[str, Any]) -> Self:
        current = cls(learned["line_deg"], learned["time_s"], np.zeros(2))
        current._states[:] = learned["mps"]
        current._doubts *= 0.25
        current._conclude()
        current._strongest_mps = float(np.abs(current._mps).max())
        return current
