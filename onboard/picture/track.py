"""One vessel's filtered position and motion.

Every gain rises to 1 when a report differs from the forecast by more than noise can explain. So
a steady ship is smoothed, and a real change is followed at its first report.
"""

from collections import deque
from math import atan2, cos, degrees, hypot, radians, remainder, sin
from typing import NamedTuple

from onboard.geo import metres_per_degree
from onboard.picture.geometry.cpa import STOPPED_MPS
from onboard.picture.scene import Fix

TRAIL_S = 300.0
_TRAIL_STEP_S = 4.5
_FASTEST_MPS = 35.0
_UNKNOWN = 1e6  # a variance, in units of one report's


class Noise(NamedTuple):
    position_m: float
    speed_mps: float
    course_deg: float
    wander_per_s: float  # how fast an estimate goes stale, in report variances a second
    baseline_s: float  # the least time between two fixes from which to derive motion


def _gain(variance: float, surprise: float) -> float:
    """A Kalman gain, in units of one report's variance, where it is also the new variance."""
    excess = surprise * surprise / (1.0 + variance) - 3.0
    if excess > 0.0:
        variance += excess * excess
    return variance / (variance + 1.0)


class Track:
    """The antenna's position at `time_s`.

    Every report of every ship passes through here, so the arithmetic is written out in place:
    calls to small helpers doubled its cost.
    """

    __slots__ = (
        *("noise", "time_s", "lat", "lon", "speed_mps", "course_deg", "east_mps", "north_mps"),
        *("steered_s", "trail", "_scale_lat", "_degree_east_m", "_degree_north_m", "_anchor"),
        *("_position_variance", "_speed_variance", "_course_variance"),
    )

    def __init__(self, noise: Noise, time_s: float, lat: float, lon: float) -> None:
        self.noise, self.time_s, self.lat, self.lon = noise, time_s, lat, lon
        self.speed_mps = self.course_deg = self.east_mps = self.north_mps = 0.0
        self.steered_s: float | None = None  # when the motion was last measured, if ever
        self.trail: deque[Fix] = deque()
        self._scale_lat = lat
        self._degree_east_m, self._degree_north_m = metres_per_degree(lat)
        self._anchor = time_s, lat, lon  # motion is derived from this fix on
        self._position_variance = self._speed_variance = self._course_variance = _UNKNOWN

    def moved(self, east_m: float, north_m: float) -> tuple[float, float]:
        lon = self.lon + east_m / self._degree_east_m
        return self.lat + north_m / self._degree_north_m, (lon + 180.0) % 360.0 - 180.0

    def between(
        self, from_lat: float, from_lon: float, lat: float, lon: float
    ) -> tuple[float, float]:
        """East and north, from one place near her to another."""
        east_m = remainder(lon - from_lon, 360.0) * self._degree_east_m
        return east_m, (lat - from_lat) * self._degree_north_m

    def change_mps(self, speed_mps: float, course_deg: float) -> float:
        """How far a velocity is from hers."""
        angle = radians(course_deg)
        return hypot(
            speed_mps * sin(angle) - self.east_mps, speed_mps * cos(angle) - self.north_mps
        )

    def miss_m(self, time_s: float, lat: float, lon: float) -> float:
        """How far a position is from where she should be at that time."""
        run_s = time_s - self.time_s
        return hypot(
            remainder(lon - self.lon, 360.0) * self._degree_east_m - self.east_mps * run_s,
            (lat - self.lat) * self._degree_north_m - self.north_mps * run_s,
        )

    def could_reach(self, time_s: float, lat: float, lon: float, speed_mps: float | None) -> bool:
        """Generous: she may have turned right round and gathered way since the last report."""
        # Reports are dated to a second or two, which matters at speed.
        beyond_m = self.miss_m(time_s, lat, lon) - 20 * self.noise.position_m - 3 * self.speed_mps
        if beyond_m <= 0:
            return True
        run_s = abs(time_s - self.time_s)
        stray_mps = self.speed_mps + max(self.speed_mps, speed_mps or 0) + 3 + 0.3 * run_s
        if self.steered_s is None:
            stray_mps += _FASTEST_MPS
        return beyond_m <= run_s * min(stray_mps, self.speed_mps + 1.5 * _FASTEST_MPS)

    def update(
        self,
        time_s: float,
        lat: float,
        lon: float,
        speed_mps: float | None,
        course_deg: float | None,
        derive: bool = True,
    ) -> None:
        """Take a fix. Motion that it lacks is derived from the fixes, if `derive`."""
        was_east_mps, was_north_mps = self.east_mps, self.north_mps
        run_s = time_s - self.time_s
        if run_s < 0:
            time_s, run_s = self.time_s, 0.0
        if speed_mps is not None and (course_deg is not None or speed_mps < STOPPED_MPS):
            self.steer(time_s, speed_mps, course_deg)
            self._anchor = time_s, lat, lon
            angle = radians(course_deg or 0.0)
            fix = Fix(time_s, lat, lon, speed_mps * sin(angle), speed_mps * cos(angle))
        else:
            if not derive or self._derive(time_s, lat, lon, speed_mps):
                self._anchor = time_s, lat, lon
            fix = Fix(time_s, lat, lon, self.east_mps, self.north_mps)

        east_mps, north_mps, noise_m = self.east_mps, self.north_mps, self.noise.position_m
        degree_east_m, degree_north_m = self._degree_east_m, self._degree_north_m
        east_m = remainder(lon - self.lon, 360.0) * degree_east_m
        east_m -= (was_east_mps + east_mps) * 0.5 * run_s
        north_m = (lat - self.lat) * degree_north_m - (was_north_mps + north_mps) * 0.5 * run_s
        # When in the interval she changed her motion is not known.
        doubt = hypot(east_mps - was_east_mps, north_mps - was_north_mps) * run_s / (3 * noise_m)
        gain = self._position_variance = _gain(
            self._position_variance + 0.03 * run_s + 0.005 + doubt * doubt,
            hypot(east_m, north_m) / (1.3 * noise_m),
        )
        self.time_s = time_s
        self.lat = lat - (1.0 - gain) * north_m / degree_north_m
        self.lon = remainder(lon - (1.0 - gain) * east_m / degree_east_m, 360.0)
        if not -0.005 < lat - self._scale_lat < 0.005:
            self._scale_lat = lat
            self._degree_east_m, self._degree_north_m = metres_per_degree(lat)

        trail = self.trail  # it always ends with the latest fix
        if len(trail) > 1 and trail[-1][0] - trail[-2][0] < _TRAIL_STEP_S:
            trail.pop()
        trail.append(fix)
        while trail[0][0] < time_s - TRAIL_S:
            trail.popleft()

    def trail_in_utc(self, offset_s: float) -> tuple[Fix, ...]:
        """A copy, which later reports leave alone."""
        if not offset_s:
            return tuple(self.trail)
        return tuple(Fix(fix.time_s + offset_s, *fix[1:]) for fix in self.trail)

    def steer(
        self, time_s: float, speed_mps: float, course_deg: float | None, noise_mps: float = 0.0
    ) -> None:
        """Take a measurement of her motion. `noise_mps` is any error beyond the usual."""
        _, speed_noise_mps, noise_deg, wander_per_s, _ = self.noise
        since_s = time_s - (self.steered_s or time_s)
        wander = wander_per_s * (since_s if since_s > 0.1 else 0.1)
        self.steered_s = time_s
        change_mps = speed_mps - self.speed_mps
        surprise = change_mps / (speed_noise_mps + noise_mps)
        gain = self._speed_variance = _gain(self._speed_variance + wander, surprise)
        speed_mps = self.speed_mps = self.speed_mps + gain * change_mps
        if course_deg is None:
            self._course_variance = _UNKNOWN
        else:
            if noise_mps:
                noise_deg += degrees(noise_mps / max(speed_mps, 2.0))
            turn_deg = remainder(course_deg - self.course_deg, 360.0)
            gain = self._course_variance = _gain(
                self._course_variance + wander, turn_deg / noise_deg
            )
            self.course_deg = (self.course_deg + gain * turn_deg) % 360.0
        angle = radians(self.course_deg)
        self.east_mps, self.north_mps = speed_mps * sin(angle), speed_mps * cos(angle)

    def _derive(self, time_s: float, lat: float, lon: float, speed_mps: float | None) -> bool:
        since_s, from_lat, from_lon = self._anchor
        if (run_s := time_s - since_s) < self.noise.baseline_s:
            return False
        east_m, north_m = self.between(from_lat, from_lon, lat, lon)
        if speed_mps is None:
            speed_mps = hypot(east_m, north_m) / run_s
        course_deg = degrees(atan2(east_m, north_m)) if east_m or north_m else None
        self.steer(time_s, speed_mps, course_deg, self.noise.position_m / run_s)
        return True
