"""The one predictor interface: traffic in, tracks with their errors out."""

from functools import cached_property

import numpy as np

from onboard.advice.predict import prior
from onboard.advice.predict.audit import AUDITED_S, Audit, shares_of
from onboard.advice.predict.handled import GOES_ON_S, Handled, handled
from onboard.advice.predict.nearby import PerReport, neighbours
from onboard.advice.predict.pattern import FORECAST_S, PatternModel
from onboard.advice.predict.pattern.habits import CURVE_S, KNOTS_S
from onboard.advice.predict.pattern.outlook import Outlook
from onboard.config.route import Terminal
from onboard.geo import Array, norm, pair
from onboard.picture.geometry.cpa import STOPPED_MPS
from onboard.picture.scene import Scene

_RADAR_M = 25.0  # an echo's centre is less sure than a GPS antenna
# The tracker follows each report closely, and its noise would shake a plan made far ahead. So a
# steady target keeps its mean velocity after this long.
_MEAN_AFTER_S = 60.0
_WORTH_DRAWING_M = 40.0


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
        memo: PerReport[Handled] | None = None,
    ) -> None:
        self.scene, self._outlook = scene, outlook
        self._factors = Audit().factors if factors is None else factors
        self._memo = memo or PerReport()
        self._looked_up: set[int] = set()  # the rows of `_table` that are filled

    @property
    def bow_probability(self) -> Array:
        """For each target, the chance that a master passes ahead of it.

        NaN with no crossing in prospect, and where the model knows no better than the geometry.
        """
        if self._outlook is None:
            return np.full(len(self.scene.traffic), np.nan)
        return self._outlook.bow_probability

    def track_m(self, rows: Array, times_s: Array, eager: bool = False) -> Array:
        """(rows, times, 2): where those targets are expected, from own ship's present position.

        `eager` believes an alteration at its first report: sooner right, and more often wrong.
        """
        traffic = self.scene.traffic
        velocity_mps, since_s = traffic.velocity_mps[rows], times_s + traffic.age_s[rows, None]
        *_, mean_mps, to_come_mps, hinted_mps = self._handled(rows)[..., None]
        to_come_mps = hinted_mps if eager else to_come_mps
        to_mean_mps = mean_mps - velocity_mps @ [[1], [1j]]
        to_mean_mps[np.isnan(to_mean_mps)] = 0
        off = to_mean_mps * np.maximum(times_s - _MEAN_AFTER_S, 0)
        off += to_come_mps * (since_s + GOES_ON_S * np.expm1(-since_s / GOES_ON_S))
        off_m = pair(off.real, off.imag)
        if habits := self._habits(rows, since_s):
            known, curves = habits
            # An alteration that is going on says more of the first minute than habit does.
            seen = (to_come_mps[known] != 0) * np.maximum(1 - since_s[known] / KNOTS_S[0], 0)
            off_m[known] += (1 - seen[..., None]) * (curves[..., :2] - off_m[known])
        return traffic.position_m[rows, None] + velocity_mps[:, None] * times_s[..., None] + off_m

    def error_m(self, rows: Array, times_s: Array) -> Array:
        """(rows, times): the distance from that track that each stays within nine times in ten."""
        traffic, seen = self.scene.traffic, self.seen(rows)
        since_s = times_s + traffic.age_s[rows, None]
        error_m = prior.stray_m(prior.rates_mps(seen), seen.speed_mps, since_s)
        if habits := self._habits(rows, since_s):
            error_m[habits[0]] = habits[1][..., 2]
        stopped, under_way = (np.interp(times_s, AUDITED_S, each) for each in self._factors)
        error_m *= np.where(seen.speed_mps[:, None] > STOPPED_MPS, under_way, stopped)
        echoes = np.array([traffic.ids[row] < 0 for row in rows.tolist()], bool)
        error_m[echoes] += _RADAR_M
        return error_m

    def heard_every_s(self, rows: Array) -> Array:
        """The time between each target's reports."""
        return self._handled(rows)[Handled._fields.index("every_s")].real

    def turning(self) -> dict[int, Array]:
        """For the rows expected to turn or stop: metres from where each is now, at FORECAST_S."""
        if self._outlook is None or not self._outlook.curves:
            return {}
        rows, traffic = self.neighbours, self.scene.traffic
        run_m = self.track_m(rows, FORECAST_S) - traffic.position_m[rows, None]
        off_m = norm(run_m - traffic.velocity_mps[rows, None] * FORECAST_S[:, None])
        worth = off_m.mean(axis=1) >= _WORTH_DRAWING_M
        return dict(zip(rows[worth].tolist(), run_m[worth], strict=True))

    def seen(self, rows: Array) -> prior.Seen:
        traffic = self.scene.traffic
        recent_mps, past_mps, watched_s, every_s, *_ = self._handled(rows).real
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
        return neighbours(self.scene.traffic)

    @cached_property
    def _liveliness(self) -> float:
        rows = self.neighbours
        past_mps = self._handled(rows)[Handled._fields.index("past_mps")].real
        return prior.liveliness(norm(self.scene.traffic.velocity_mps[rows]), past_mps)

    def _handled(self, rows: Array) -> Array:
        """(fields of Handled, rows), as complex numbers."""
        if wanted := [row for row in rows.tolist() if row not in self._looked_up]:
            trails = self.scene.traffic.trails
            self._table[wanted] = self._memo.get(
                self.scene, np.array(wanted), lambda new: [handled(trails[n]) for n in new.tolist()]
            )
            self._looked_up.update(wanted)
        return self._table.take(rows, 0).T

    @cached_property
    def _table(self) -> Array:
        return np.empty((len(self.scene.traffic), len(Handled._fields)), complex)

    def _habits(self, rows: Array, since_s: Array) -> tuple[list[int], Array] | None:
        """Which of the rows a route model forecasts, and their curves at those times."""
        curves = self._outlook.curves if self._outlook else {}
        known = {n: curves[row] for n, row in enumerate(rows.tolist()) if row in curves}
        if not known:
            return None
        places = list(known)
        return places, shares_of(since_s[places], CURVE_S) @ np.array(list(known.values()))


class Predictor:
    """One for each engine. It is asked once in every slice, and learns from its own misses."""

    def __init__(self) -> None:
        self._audit = Audit()
        self._memo: PerReport[Handled] = PerReport()
        self._curves: PerReport[Array | None] = PerReport()

    def predict(
        self, scene: Scene, pattern: PatternModel | None, destination: Terminal | None = None
    ) -> Forecast:
        """Without `pattern`, no XGBoost is used."""
        outlook = Outlook(pattern, scene, destination, self._curves) if pattern else None
        forecast = Forecast(scene, outlook, self._audit.factors, self._memo)
        self._audit.check(forecast)
        return forecast
