"""The current along one crossing, from where own ship heads and where she goes."""

import math
from functools import cache
from typing import Any

import numpy as np

from onboard.geo import Array, bearing_deg, norm, vector

_SHARES = np.linspace(0, 1, 13)  # the places, from one end of the crossing to the other
_KNOTS = len(_SHARES)
_TIDE_TURNS_S = 3000.0  # what was seen fades over this time
_SLACK_MPS = 0.04  # anything less is compass error, leeway or noise
_SPEED = 2 * _KNOTS  # in the state, after the current along the line and across it


def _covariance(mps: tuple[float, float, float], banks: tuple[float, ...]) -> Array:
    """An even part, a stream that is strongest midway between two banks, and eddies.

    `banks` are the shares of the line, from each end, at which a bank may be.
    """
    humps = np.array([(_SHARES - near) * (1 - far - _SHARES) for near in banks for far in banks])
    humps = humps.clip(0) / humps.max(1, keepdims=True)
    streams = np.concatenate([slack + (1 - slack) * humps for slack in (0.1, 0.3)])
    eddies = np.exp(-(((_SHARES[:, None] - _SHARES) / 0.2) ** 2))
    return np.tensordot(
        np.square(mps), [1 + 0 * eddies, streams.T @ streams / len(streams), eddies], 1
    )


@cache
def _prior(bank_to_bank: bool) -> Array:
    banks = (-0.03, 0.05) if bank_to_bank else (-0.1, 0.0, 0.1, 0.25)
    prior = np.zeros((_SPEED + 1, _SPEED + 1))
    prior[:_KNOTS, :_KNOTS] = _covariance((0.15 if bank_to_bank else 0.35, 0.15, 0.04), banks)
    prior[_KNOTS:-1, _KNOTS:-1] = _covariance((0.15 if bank_to_bank else 0.5, 0.9, 0.06), banks)
    return prior


class Current:
    """A Kalman filter on the current at places along a line, and on her speed through the water.

    One heading shows only the part across it. The part along it follows from a speed log, from
    another heading, or weakly from the speed that was ordered. Positions are any frame's metres,
    given as `shares` of the line.
    """

    def __init__(
        self, line_deg: float, time_s: float, guess_mps: Array, bank_to_bank: bool
    ) -> None:
        self._axes = vector(1.0, line_deg + np.array([0, 90]))
        self._state = np.append(np.repeat(self._axes @ guess_mps, _KNOTS), 0.0)
        self._bank_to_bank, self._prior = bank_to_bank, _prior(bank_to_bank)
        self._doubt, self._time_s = self._prior.copy(), time_s
        self._strongest_mps = float(norm(guess_mps))

    @property
    def speed_mps(self) -> float:
        return float(self._state[_SPEED])

    def raw_mps(self, shares: Any) -> Array:
        parts = [np.interp(shares, _SHARES, part) for part in self._state[:-1].reshape(2, -1)]
        return np.array(parts).T @ self._axes

    def at_mps(self, shares: Any) -> Array:
        """Nothing, until a current has really been seen."""
        return self.raw_mps(shares) * min(max(self._strongest_mps / _SLACK_MPS - 1, 0), 1)

    def elapse(self, now_s: float, gained_mps: float, error_mps: float) -> None:
        """Let time pass, in which her speed through the water is thought to change so."""
        kept = math.exp(-abs(now_s - self._time_s) / _TIDE_TURNS_S)
        self._time_s, self._strongest_mps = now_s, self._strongest_mps * kept**10
        self._state[:-1] *= kept
        self._doubt = self._doubt * kept**2 + self._prior * (1 - kept**2)
        self._state[_SPEED] += gained_mps
        self._doubt[_SPEED, _SPEED] = min(self._doubt[_SPEED, _SPEED] + error_mps**2, 1e4)

    def _measure(self, seen: Array, mps: float, error_mps: float) -> None:
        shared = self._doubt @ seen
        gain = shared / (seen @ shared + error_mps**2)
        self._state += gain * (mps - seen @ self._state)
        self._doubt -= gain[:, None] * shared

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
        seen_mps = float(norm(self.raw_mps(share))) - 0.012 * speed_mps
        self._strongest_mps = max(self._strongest_mps, seen_mps)

    def learned(self) -> dict[str, Any]:
        line_deg = round(float(bearing_deg(self._axes[0])), 1)
        state = {"time_s": self._time_s, "mps": self._state.round(2).tolist()}
        return {"line_deg": line_deg, "bank_to_bank": self._bank_to_bank, **state}

    @classmethod
    def restored(cls, learned: dict[str, Any]) -> "Current":
        current = cls(learned["line_deg"], learned["time_s"], np.zeros(2), learned["bank_to_bank"])
        current._state = np.reshape(learned["mps"], current._state.shape).astype(float)
        current._doubt *= 0.25
        current._strongest_mps = float(np.abs(current._state[:-1]).max())
        return current
