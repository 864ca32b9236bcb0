"""The one predictor interface: traffic in, tracks with their errors out."""

from functools import cached_property

import numpy as np

from onboard.advice.predict import prior
from onboard.advice.predict.audit import AUDITED_S, Audit
from onboard.advice.predict.handled import Handled, handled
from onboard.advice.predict.pattern.outlook import FORECAST_S, Outlook
from onboard.geo import NAUTICAL_MILE_M, Array, norm
from onboard.picture.geometry.cpa import STOPPED_MPS
from onboard.picture.scene import Scene

_NEIGHBOURS = 16  # the nearest ships, whose handling says what kind of waters these are
_NEIGHBOURS_M = 2 * NAUTICAL_MILE_M
_RADAR_M = 25.0  # an echo's centre is less sure than a GPS antenna
# The tracker follows each report closely, and its noise would shake a plan made far ahead. So a
# steady target keeps its mean velocity after this long.
_MEAN_AFTER_S = 60.0
_MOST_KEPT = 2000

_Memo = dict[int, tuple[float, Handled]]  # by id: the time of the report that it is good for


class Forecast:
    """One slice's forecasts. Nothing is worked out until it is asked for.

    `rows` are rows of the traffic. `times_s` count from now, up to 20 minutes, and are either the
    same for every row or (rows, times).
    """

    def __init__(
        self,
        scene: Scene,
        outlook: Outlook | None = None,
        factors: Array | None = None,
        memo: _Memo | None = None,
    ) -> None:
        self.scene, self.outlook = scene, outlook
        self._factors = Audit().factors if factors is None else factors
        self._memo = {} if memo is None else memo

    @property
    def bow_probability(self) -> Array:
        """For each target, the chance that a master passes ahead of it; NaN where unknown."""
        unknown = np.full(len(self.scene.traffic), np.nan)
        return self.outlook.bow_probability if self.outlook else unknown

    def track_m(self, rows: Array, times_s: Array) -> Array:
        """(rows, times, 2): where those targets are expected, from own ship's present position."""
        traffic = self.scene.traffic
        velocity_mps = traffic.velocity_mps[rows]
        to_mean_mps = self._handled(rows)[:, -2:] - velocity_mps
        to_mean_mps[np.isnan(to_mean_mps)] = 0
        track_m = traffic.position_m[rows, None] + velocity_mps[:, None] * times_s[..., None]
        track_m += to_mean_mps[:, None] * np.maximum(times_s - _MEAN_AFTER_S, 0)[..., None]
        for n, row in enumerate(rows.tolist() if self.outlook else ()):
            if self.outlook and (path_m := self.outlook.forecasts.get(row)) is not None:
                off_m = path_m - velocity_mps[n] * FORECAST_S[:, None]
                at_s = times_s if times_s.ndim == 1 else times_s[n]
                share = np.minimum(at_s / 90, 1)
                for axis in (0, 1):
                    track_m[n, :, axis] += share * np.interp(at_s, FORECAST_S, off_m[:, axis])
        return track_m

    def error_m(self, rows: Array, times_s: Array) -> Array:
        """(rows, times): the distance from that track that each stays within nine times in ten."""
        traffic, seen = self.scene.traffic, self.seen(rows)
        rates_mps = prior.rates_mps(seen)
        error_m = prior.stray_m(rates_mps, seen.speed_mps, times_s + traffic.age_s[rows, None])
        stopped, under_way = (np.interp(times_s, AUDITED_S, each) for each in self._factors)
        error_m *= np.where(seen.speed_mps[:, None] > STOPPED_MPS, under_way, stopped)
        echoes = np.array([traffic.ids[row] < 0 for row in rows.tolist()], bool)
        error_m[echoes] += _RADAR_M
        return error_m

    def heard_every_s(self, rows: Array) -> Array:
        """The time between each target's reports."""
        return self._handled(rows)[:, Handled._fields.index("every_s")]

    def seen(self, rows: Array) -> prior.Seen:
        traffic = self.scene.traffic
        recent_mps, past_mps, watched_s, every_s, _, _ = self._handled(rows).T
        return prior.Seen(
            speed_mps=norm(traffic.velocity_mps[rows]),
            length_m=traffic.length_m[rows],
            motion_known=traffic.motion_known[rows],
            recent_mps=recent_mps,
            past_mps=past_mps,
            watched_s=watched_s,
            every_s=every_s,
            liveliness=np.full(len(rows), self._liveliness),
        )

    @cached_property
    def neighbours(self) -> Array:
        """Rows of the nearest targets, those under way first."""
        traffic = self.scene.traffic
        range_m = norm(traffic.position_m)
        rows = np.flatnonzero(range_m <= _NEIGHBOURS_M)
        stopped = norm(traffic.velocity_mps[rows]) <= STOPPED_MPS
        rank = np.argsort(range_m[rows] + stopped * _NEIGHBOURS_M / 2, kind="stable")
        return rows[rank[:_NEIGHBOURS]]

    @cached_property
    def _liveliness(self) -> float:
        rows = self.neighbours
        past_mps = self._handled(rows)[:, Handled._fields.index("past_mps")]
        return prior.liveliness(norm(self.scene.traffic.velocity_mps[rows]), past_mps)

    def _handled(self, rows: Array) -> Array:
        """(rows, fields of Handled). A trail is read once for each report."""
        traffic, found = self.scene.traffic, []
        heard_s = self.scene.time_s - traffic.age_s[rows]
        for row, report_s in zip(rows.tolist(), heard_s.tolist(), strict=True):
            kept = self._memo.get(traffic.ids[row])
            if kept is None or abs(kept[0] - report_s) > 1e-3:
                trail = traffic.trails[row]
                # Keyed by the trail's own end, in case this forecast has outlived its slice.
                kept = (trail[-1].time_s if trail else np.inf), handled(trail)
                self._memo[traffic.ids[row]] = kept
            found.append(kept[1])
        return np.array(found).reshape(-1, len(Handled._fields))


class Predictor:
    """One for each engine. It is asked once in every slice, and learns from its own misses."""

    def __init__(self) -> None:
        self._audit = Audit()
        self._memo: _Memo = {}

    def predict(self, scene: Scene, outlook: Outlook | None) -> Forecast:
        if len(self._memo) > _MOST_KEPT or scene.afresh or scene.stepped_s:
            self._memo = {}
        forecast = Forecast(scene, outlook, self._audit.factors, self._memo)
        self._audit.check(forecast)
        return forecast
