"""One vessel's filtered position and motion.

Every gain rises to 1 when a report differs from the forecast by more than noise can explain. So
a steady ship is smoothed, and a real change is followed at its first report.
"""

import math
from collections import deque
from typing import NamedTuple

from onboard.geo import metres_per_degree, signed_deg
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
    excess = surprise * surprise / (1 + variance) - 3
    if excess > 0:
        variance += excess * excess
    return variance / (variance + 1)


class Track:
    """The antenna's position at `time_s`."""

    def __init__(self, noise: Noise, time_s: float, lat: float, lon: float) -> None:
        self.noise, self.time_s, self.lat, self.lon = noise, time_s, lat, lon
        self.speed_mps = self.course_deg = self.east_mps = self.north_mps = 0.0
        self.steered_s: float | None = None  # when the motion was last measured, if ever
        self.trail: deque[Fix] = deque()
        self._scale_lat, self._scale_m = lat, metres_per_degree(lat)
        self._anchor = time_s, lat, lon
        self._reported_mps = 0.0, 0.0
        self._position_variance = self._speed_variance = self._course_variance = _UNKNOWN

    def offset_m(self, lat: float, lon: float) -> tuple[float, float]:
        east_m, north_m = self._scale_m
        return signed_deg(lon - self.lon) * east_m, (lat - self.lat) * north_m

    def moved(self, east_m: float, north_m: float) -> tuple[float, float]:
        lat = min(90.0, max(-90.0, self.lat + north_m / self._scale_m[1]))
        return lat, signed_deg(self.lon + east_m / self._scale_m[0])

    def miss_m(self, time_s: float, lat: float, lon: float) -> float:
        east_m, north_m = self.offset_m(lat, lon)
        run_s = time_s - self.time_s
        return math.hypot(east_m - self.east_mps * run_s, north_m - self.north_mps * run_s)

    def could_reach(self, time_s: float, lat: float, lon: float, speed_mps: float | None) -> bool:
        """Generous: she may have turned right round and gathered way since the last report."""
        run_s = abs(time_s - self.time_s)
        stray_mps = self.speed_mps + max(self.speed_mps, speed_mps or 0) + 3 + 0.3 * run_s
        if self.steered_s is None:
            stray_mps += _FASTEST_MPS
        # Reports are dated to a second or two, which matters at speed.
        slack_m = 20 * self.noise.position_m + 3 * self.speed_mps
        reach_m = slack_m + run_s * min(stray_mps, self.speed_mps + 1.5 * _FASTEST_MPS)
        return self.miss_m(time_s, lat, lon) <= reach_m

    def update(
        self,
        time_s: float,
        lat: float,
        lon: float,
        speed_mps: float | None,
        course_deg: float | None,
        *,
        derive: bool = True,
    ) -> None:
        """Take a fix. Motion that it lacks is derived from the fixes, if `derive`."""
        east_mps, north_mps = self.east_mps, self.north_mps
        if speed_mps is not None and (course_deg is not None or speed_mps < 0.25):
            self.steer(time_s, speed_mps, course_deg)
            self._anchor = time_s, lat, lon
        elif derive:
            self._derive(time_s, lat, lon, speed_mps)
        else:
            self._anchor = time_s, lat, lon
        run_s = max(0.0, time_s - self.time_s)
        run_east_m = (east_mps + self.east_mps) / 2 * run_s
        run_north_m = (north_mps + self.north_mps) / 2 * run_s
        east_m, north_m = self.offset_m(lat, lon)
        east_m, north_m = east_m - run_east_m, north_m - run_north_m
        # When in the interval she changed her motion is not known.
        doubt_m = math.hypot(self.east_mps - east_mps, self.north_mps - north_mps) * run_s / 3
        wander = 0.03 * max(run_s, 0.2) + (doubt_m / self.noise.position_m) ** 2
        gain = self._position_variance = _gain(
            self._position_variance + wander,
            math.hypot(east_m, north_m) / (1.3 * self.noise.position_m),
        )
        self.lat, self.lon = self.moved(run_east_m + gain * east_m, run_north_m + gain * north_m)
        self.time_s += run_s
        if abs(lat - self._scale_lat) > 0.005:
            self._scale_lat, self._scale_m = lat, metres_per_degree(lat)
        self._remember(Fix(self.time_s, lat, lon, *self._reported_mps))

    def steer(
        self, time_s: float, speed_mps: float, course_deg: float | None, noise_mps: float = 0.0
    ) -> None:
        """Take a measurement of her motion. `noise_mps` is any error beyond the usual."""
        noise = self.noise
        since_s = 0.0 if self.steered_s is None else max(0.1, time_s - self.steered_s)
        wander = noise.wander_per_s * since_s
        self.steered_s = time_s
        change_mps = speed_mps - self.speed_mps
        surprise = change_mps / (noise.speed_mps + noise_mps)
        self._speed_variance = _gain(self._speed_variance + wander, surprise)
        self.speed_mps += self._speed_variance * change_mps
        if course_deg is None:
            course_deg, self._course_variance = self.course_deg, _UNKNOWN
        else:
            turn_deg = signed_deg(course_deg - self.course_deg)
            noise_deg = noise.course_deg + math.degrees(noise_mps / max(speed_mps, 2.0))
            self._course_variance = _gain(self._course_variance + wander, turn_deg / noise_deg)
            self.course_deg = (self.course_deg + self._course_variance * turn_deg) % 360
        angle, reported = math.radians(self.course_deg), math.radians(course_deg)
        self.east_mps = self.speed_mps * math.sin(angle)
        self.north_mps = self.speed_mps * math.cos(angle)
        self._reported_mps = speed_mps * math.sin(reported), speed_mps * math.cos(reported)

    def _derive(self, time_s: float, lat: float, lon: float, speed_mps: float | None) -> None:
        since_s, from_lat, from_lon = self._anchor
        if (run_s := time_s - since_s) < self.noise.baseline_s:
            return
        east_m = signed_deg(lon - from_lon) * self._scale_m[0]
        north_m = (lat - from_lat) * self._scale_m[1]
        if speed_mps is None:
            speed_mps = math.hypot(east_m, north_m) / run_s
        course_deg = math.degrees(math.atan2(east_m, north_m)) if east_m or north_m else None
        self.steer(time_s, speed_mps, course_deg, self.noise.position_m / run_s)
        self._anchor = time_s, lat, lon

    def _remember(self, fix: Fix) -> None:
        """The trail always ends with the latest fix."""
        trail = self.trail
        if len(trail) > 1 and trail[-1].time_s - trail[-2].time_s < _TRAIL_STEP_S:
            trail.pop()
        trail.append(fix)
        while trail[0].time_s < fix.time_s - TRAIL_S:
            trail.popleft()

    def trail_in_utc(self, offset_s: float) -> list[Fix]:
        if not offset_s:
            return list(self.trail)
        return [Fix(fix[0] + offset_s, *fix[1:]) for fix in self.trail]
