"""The usual track of each leg: the company's, or else the one that own ship last sailed."""

from typing import NamedTuple

import numpy as np

from onboard.config.route import Leg, Route
from onboard.geo import KNOT_MPS, Array, Frame, bearing_deg
from onboard.picture.geometry.cpa import dot
from onboard.picture.scene import Own

MOST_POINTS = 64  # of a track that own ship sailed


class UsualTrack(NamedTuple):
    points_m: Array
    speeds_mps: Array  # of the stretch that ends at each point; NaN where unknown
    leg: Leg | None = None  # if it is the company's


class Legs:
    """Terminals are numbered as the settings list them. The arrays have a row for each leg."""

    def __init__(self, route: Route) -> None:
        self._frame = Frame(route.terminals[0].lat, route.terminals[0].lon)
        number = {terminal.name: n for n, terminal in enumerate(route.terminals)}
        self._tracks = {
            (number[leg.origin], number[leg.destination]): self._company_track(leg)
            for leg in route.legs
        }
        self._sailed: set[tuple[int, int]] = set()
        self._wake: list[tuple[float, float, float]] = []
        self._own_m = np.zeros(2)
        self._index()

    def _company_track(self, leg: Leg) -> UsualTrack:
        points = [(w.lat, w.lon, w.speed_kn or w.limit_kn or np.nan) for w in leg.waypoints]
        lat, lon, speed_kn = np.array(points).T
        return UsualTrack(self._frame.to_metres(lat, lon), speed_kn * KNOT_MPS, leg)

    def _index(self) -> None:
        self.tracks = list(self._tracks.values())
        self.origins, self.destinations = np.array(list(self._tracks), int).reshape(-1, 2).T
        # A short track repeats its last stretch, so that all are measured at once.
        most = max((len(track.points_m) for track in self.tracks), default=2)
        ends_m = np.empty((2, len(self.tracks), most - 1, 2))
        for row, (points_m, _, _) in enumerate(self.tracks):
            stretches = np.minimum(np.arange(most - 1), len(points_m) - 2)
            ends_m[:, row] = points_m[stretches], points_m[stretches + 1]
        self._start_m, self._run_m = ends_m[0], ends_m[1] - ends_m[0]
        self._squared_m2 = dot(self._run_m, self._run_m) + 1e-6
        self._measure()

    def locate(self, own: Own, under_way: bool) -> None:
        """Measure `off_m` and `course_deg` at each leg's nearest point."""
        self._own_m = self._frame.to_metres(own.lat, own.lon)
        if under_way:
            east_m, north_m = self._own_m.tolist()
            self._wake.append((east_m, north_m, own.speed_mps))
            if len(self._wake) > 100 * MOST_POINTS:
                del self._wake[1::2]
        if self.tracks:
            self._measure()

    def _measure(self) -> None:
        from_m = self._own_m - self._start_m
        share = (dot(from_m, self._run_m) / self._squared_m2).clip(0, 1)
        self._aside_m = from_m - share[..., None] * self._run_m
        squared_m2 = dot(self._aside_m, self._aside_m)
        self._stretch = squared_m2.argmin(1)
        at = np.arange(len(self.tracks)), self._stretch
        self.off_m, self.course_deg = np.sqrt(squared_m2[at]), bearing_deg(self._run_m[at])

    def ahead(self, row: int) -> UsualTrack:
        """The rest of a track from its nearest point, in metres from own ship."""
        (points_m, speeds_mps, leg), stretch = self.tracks[row], self._stretch[row]
        rest_m = points_m[stretch:] - self._own_m
        rest_m[0] = -self._aside_m[row, stretch]
        return UsualTrack(rest_m, speeds_mps[stretch:], leg)

    def call(self, origin: int | None, terminal: int) -> None:
        """Keep the wake since the last call. Until the way back is sailed, it serves for both."""
        wake, self._wake = np.array(self._wake), []
        if origin is None or origin == terminal or len(wake) < 2:
            return
        wake = wake[np.linspace(0, len(wake) - 1, min(len(wake), MOST_POINTS)).astype(int)]
        self._sailed.add((origin, terminal))
        for ends, rows in (((origin, terminal), wake), ((terminal, origin), wake[::-1])):
            known = self._tracks.get(ends)
            if not (known and known.leg) and (rows is wake or ends not in self._sailed):
                self._tracks[ends] = UsualTrack(rows[:, :2], rows[:, 2])
        self._index()
