"""The one predictor interface: traffic in, tracks with their errors out."""

from dataclasses import dataclass

import numpy as np

from onboard.advice.predict.pattern.outlook import FORECAST_S, Outlook
from onboard.geo import Array, norm
from onboard.picture.scene import Scene


@dataclass(frozen=True, slots=True)
class Forecast:
    scene: Scene
    outlook: Outlook | None

    @property
    def bow_probability(self) -> Array:
        """For each target, the chance that a master passes ahead of her; NaN where unknown."""
        unknown = np.full(len(self.scene.traffic), np.nan)
        return self.outlook.bow_probability if self.outlook else unknown

    def track_m(self, rows: Array, times_s: Array) -> Array:
        """(rows, times, 2): where those targets are expected, from own ship's present position."""
        traffic = self.scene.traffic
        velocity_mps = traffic.velocity_mps[rows]
        track_m = traffic.position_m[rows, None] + velocity_mps[:, None] * times_s[:, None]
        for n, row in enumerate(rows.tolist() if self.outlook else ()):
            if self.outlook and (path_m := self.outlook.forecasts.get(row)) is not None:
                off_m = path_m - velocity_mps[n] * FORECAST_S[:, None]
                share = np.minimum(times_s / 90, 1)
                for axis in (0, 1):
                    track_m[n, :, axis] += share * np.interp(times_s, FORECAST_S, off_m[:, axis])
        return track_m

    def error_m(self, rows: Array, times_s: Array) -> Array:
        """(rows, times): the distance from that track that each stays within nine times in ten."""
        traffic = self.scene.traffic
        ahead_s = times_s + traffic.age_s[rows, None]
        return 6 + (0.1 + 0.08 * norm(traffic.velocity_mps[rows]))[:, None] * ahead_s


class Predictor:
    """One for each engine. It is asked once in every slice, and may learn from what it sees."""

    def predict(self, scene: Scene, outlook: Outlook | None) -> Forecast:
        return Forecast(scene, outlook)
