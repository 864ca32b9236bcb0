"""Check past forecasts against the reports that followed, and widen or narrow the errors to suit.

It runs by the scene's clock alone, so the errors do not depend on who has asked for what.
"""

from typing import TYPE_CHECKING

import numpy as np

from onboard.geo import Array, Frame, norm
from onboard.picture.geometry.cpa import STOPPED_MPS

if TYPE_CHECKING:
    from onboard.advice.predict.forecast import Forecast

HOLDS = 0.9
AUDITED_S = np.array([30.0, 60.0, 120.0, 300.0, 600.0])
_EVERY_S = 30.0
_KEPT_S = np.arange(0.0, 721.0, 30.0)  # the times at which each forecast is kept
_CHECKS = np.gradient(AUDITED_S) / _EVERY_S  # far times are checked by more forecasts
_STEP = 0.02  # in the factor's logarithm, for each report outside its bound
_MOST_STEP = 0.1  # for one audit, whose reports are not independent
# Long calm must not talk the margins away, nor one wild ship close the river.
_LEAST, _MOST = 0.7, 2.5

_PAST = np.dtype(
    [
        ("id", np.int64),
        ("time_s", float),
        ("under_way", int),
        ("kept", float, (len(_KEPT_S), 3)),  # latitude, longitude and error in metres
    ]
)


class Audit:
    def __init__(self) -> None:
        # On the errors of stopped targets and of those under way, at each of AUDITED_S.
        self.factors = np.ones((2, len(AUDITED_S)))
        self._past = np.empty(0, _PAST)  # oldest first
        self._last_s = -np.inf

    def check(self, forecast: Forecast) -> None:
        scene = forecast.scene
        if scene.afresh or scene.stepped_s:
            self._past, self._last_s = self._past[:0], -np.inf
        if scene.time_s < self._last_s + _EVERY_S or scene.own is None or scene.distrust:
            return
        frame, rows = Frame(scene.own.lat, scene.own.lon), forecast.neighbours
        expired = self._past["time_s"].searchsorted(scene.time_s - _KEPT_S[-1], "right")
        self._past = self._past[expired:]
        if len(rows):
            self._learn(forecast, frame)
            made = np.empty(len(rows), _PAST)
            made["id"] = [scene.traffic.ids[row] for row in rows.tolist()]
            made["time_s"] = scene.time_s
            made["under_way"] = norm(scene.traffic.velocity_mps[rows]) > STOPPED_MPS
            lat, lon = frame.to_degrees(forecast.track_m(rows, _KEPT_S))
            made["kept"] = np.stack([lat, lon, forecast.error_m(rows, _KEPT_S)], axis=-1)
            self._past = np.concatenate([self._past, made], dtype=_PAST)
        self._last_s = scene.time_s

    def _learn(self, forecast: Forecast, frame: Frame) -> None:
        """Set each report since the last audit beside every forecast that was made for it."""
        now_s, traffic = forecast.scene.time_s, forecast.scene.traffic
        fresh = np.flatnonzero(now_s - traffic.age_s > self._last_s)
        made, heard = np.nonzero(self._past["id"][:, None] == np.array(traffic.ids)[fresh])
        if not len(made):
            return
        past, rows = self._past.take(made), fresh[heard]
        age_s = traffic.age_s[rows]
        lead_s = now_s - age_s - past["time_s"]
        real_m = traffic.position_m[rows] - traffic.velocity_mps[rows] * age_s[:, None]
        shares = shares_of(lead_s, _KEPT_S)
        kept_m = frame.to_metres(past["kept"][..., 0], past["kept"][..., 1])
        miss_m = norm(np.einsum("nt,ntx->nx", shares, kept_m) - real_m)
        outside = miss_m > (shares * past["kept"][..., 2]).sum(axis=1)
        weights = shares_of(lead_s, AUDITED_S) / _CHECKS
        steps = np.zeros_like(self.factors)
        np.add.at(steps, past["under_way"], _STEP * weights * (outside - (1 - HOLDS))[:, None])
        self.factors = np.clip(self.factors * np.exp(np.minimum(steps, _MOST_STEP)), _LEAST, _MOST)


def shares_of(times_s: Array, knots_s: Array) -> Array:
    """(..., knots): the weights that interpolate at each time, level beyond the ends."""
    at = np.interp(times_s, knots_s, np.arange(len(knots_s)))
    return np.maximum(1 - np.abs(at[..., None] - np.arange(len(knots_s))), 0)
