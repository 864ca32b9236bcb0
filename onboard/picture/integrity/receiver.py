"""One position source, checked against its own time, course and speed."""

import math

from onboard.nmea.delay import Delay
from onboard.nmea.reports import Gnss
from onboard.picture.geometry.cpa import STOPPED_MPS
from onboard.picture.integrity.assessment import TRANSPONDER, Sensor, name_of
from onboard.picture.integrity.pulse import Pulse
from onboard.picture.track import Noise, Track

GPS = Noise(position_m=2.0, speed_mps=0.02, course_deg=0.5, wander_per_s=0.08, baseline_s=2.0)
FIX_AGE_S = 5.0
STRAY_M = 25.0  # a position this far from the reckoning, or from another source, is at fault
MAKING_WAY_MPS = 1.5
_SLOWEST_FIXES_S = 35.0
_MOTION_LAG_S = 1.5  # a receiver smooths its course and speed, and dates a fix to the second
_RECKONING_S = 60.0  # the reckoning forgets an error in this time, and cannot bridge a longer gap
_SETTLING_S = 10.0  # the first fixes are often poor, and prove nothing against later ones
_DOUBT_S = 300.0  # by then the reckoning is no better than a position that has behaved since
_WILD_M = 10.0
_RIVAL_S = 2.0  # how long wild fixes must agree with each other before they are followed
_LATE_S, _PROMPT_S = 4.0, 2.0
_NOISIEST_DEG = 4.0


class Receiver:
    def __init__(self, sensor: Sensor) -> None:
        self.sensor, self.name = sensor, name_of(sensor)
        self.is_transponder = sensor[1] == TRANSPONDER
        self.track: Track | None = None
        self.pulse, self.delay = Pulse(), Delay()
        self.late_s = 0.0
        self.arrived_s = self.since_s = self.doubted_s = self.twinned_s = -math.inf
        self.halted = False  # it stopped faster than a ship can, and has not stirred since
        self._late = self._void = self._still = False
        self._recovered_s = self._steered_s = self._fast_s = -math.inf
        self._said_s: float | None = None  # the time of day in the last fix
        self._fix = (0.0, 0.0, 0.0)  # the last one that was followed: time, latitude, longitude
        self._rival: Track | None = None
        self._rival_since_s, self._twin_m = 0.0, math.inf
        self._courses_deg, self._noise_deg = (0.0, 0.0), GPS.course_deg
        self._reckoning = _Reckoning()
        self._blame: str | None = None
        self._blamed_s = -math.inf

    def fix(self, now_s: float, report: Gnss, late_s: float = 0.0) -> bool:
        """False for a wild fix."""
        _, _, said_s, _, lat, lon, speed_mps, course_deg, _ = report
        self.arrived_s = now_s
        if lat is None or lon is None:
            self._void = True
            return True
        if self._void:
            self._void, self._recovered_s = False, now_s
        track = self.track
        if track and said_s is not None and said_s == self._said_s:
            self._repeat(track, now_s, report, lat, lon)
            return True
        self.late_s = late_s = late_s or self.delay.of(now_s, report)
        self._late = late_s > (_PROMPT_S if self._late else _LATE_S)
        time_s = now_s - late_s
        if track and time_s < track.time_s - _LATE_S:
            return True
        self.pulse.beat(time_s)
        steered = speed_mps is not None and (course_deg is not None or speed_mps < STOPPED_MPS)
        moves = lat != self._fix[1] or lon != self._fix[2]
        if track is None or time_s - track.time_s > _RECKONING_S or (moves and self.frozen):
            track = self._begin(time_s, lat, lon)
        elif self._is_wild(track, time_s, lat, lon, report):
            track = self._consider(track, time_s, lat, lon, report)
            if track is None:
                return False
        if steered:
            self._gauge(track, time_s, speed_mps or 0.0, course_deg or 0.0)
        before = self.track or track
        east_mps, north_mps = before.east_mps, before.north_mps
        derived = time_s - self._steered_s > 3
        track.update(time_s, lat, lon, speed_mps, course_deg, derived)
        if not derived or track is not before:
            self._reckon(track, time_s, east_mps, north_mps, lat, lon, track is not before)
        if moves:
            self.halted = False
            if track.speed_mps > MAKING_WAY_MPS:
                self._fast_s = time_s
        elif time_s - self._fast_s <= 3 and (derived or track.speed_mps < STOPPED_MPS):
            self.halted = True
        self.track, self._fix, self._said_s, self._still = (
            track,
            (time_s, lat, lon),
            said_s,
            not moves,
        )
        return True

    def _repeat(self, track: Track, now_s: float, report: Gnss, lat: float, lon: float) -> None:
        """RMC, GGA and GLL repeat one fix, and a multiplexer may repeat it after the GPS died."""
        if now_s - self.late_s - self._fix[0] > 1:
            return
        if (apart_m := math.hypot(*track.between(*self._fix[1:], lat, lon))) > _WILD_M:
            self.twinned_s, self._twin_m = now_s, apart_m
        elif report.speed_mps is not None:
            self.steer(now_s, report.speed_mps, report.course_deg)

    def _begin(self, time_s: float, lat: float, lon: float) -> Track:
        if self.frozen:
            self.acquit()
        self.since_s, self._fix = time_s, (time_s, lat, lon)
        self.track = Track(GPS, time_s, lat, lon)
        return self.track

    def _is_wild(self, track: Track, time_s: float, lat: float, lon: float, report: Gnss) -> bool:
        gate_m = _WILD_M + 3 * GPS.position_m + 1.2 * track.speed_mps
        if time_s - self.twinned_s < _SETTLING_S:
            gate_m = min(gate_m, self._twin_m / 2)
        miss_m = track.miss_m(time_s, lat, lon)
        if miss_m <= gate_m:
            return False
        speed_mps, course_deg = report.speed_mps, report.course_deg
        if track.steered_s is None:
            return not track.could_reach(time_s, lat, lon, speed_mps)
        change_mps = track.speed_mps / 2
        if speed_mps is not None and course_deg is not None:
            change_mps = track.change_mps(speed_mps, course_deg)
        run_s = abs(time_s - track.time_s)
        return miss_m > gate_m + 2 * _leeway_m(run_s, track.speed_mps, change_mps)

    def _consider(
        self, track: Track, time_s: float, lat: float, lon: float, report: Gnss
    ) -> Track | None:
        """The track that wild fixes make, once they have lasted and the old one has ended."""
        rival, speed_mps = self._rival, report.speed_mps
        stale = rival is None or time_s - rival.time_s > _SLOWEST_FIXES_S
        if rival is None or stale or not rival.could_reach(time_s, lat, lon, speed_mps):
            rival = self._rival = Track(GPS, time_s, lat, lon)
            self._rival_since_s = time_s
        elif time_s - rival.time_s <= 3 and track.time_s > self._rival_since_s + FIX_AGE_S:
            self.twinned_s, self._twin_m = time_s, track.miss_m(time_s, lat, lon)
        elif track.time_s > rival.time_s + 1:  # the last wild fix was alone
            self._rival_since_s = time_s
        if time_s - max(self._rival_since_s, track.time_s) < _RIVAL_S:
            rival.update(time_s, lat, lon, speed_mps, report.course_deg)
            return None
        self._rival = None
        other_antenna = time_s - self.twinned_s < _SETTLING_S and self._twin_m < 4 * STRAY_M
        if other_antenna or time_s - self.since_s < _SETTLING_S:
            self._fix = time_s, lat, lon
        return rival

    def _reckon(
        self,
        track: Track,
        time_s: float,
        east_mps: float,
        north_mps: float,
        lat: float,
        lon: float,
        jumped: bool,
    ) -> None:
        """The velocity given is the one before this fix."""
        since_s, from_lat, from_lon = self._fix
        run_s = time_s - since_s
        east_m, north_m = track.between(from_lat, from_lon, lat, lon)
        east_m -= (east_mps + track.east_mps) / 2 * run_s
        north_m -= (north_mps + track.north_mps) / 2 * run_s
        leeway_m = 0.0
        if run_s > 1.5 and (lat != from_lat or lon != from_lon or track.speed_mps < 1):
            change_mps = math.hypot(track.east_mps - east_mps, track.north_mps - north_mps)
            leeway_m = _leeway_m(run_s, track.speed_mps, change_mps)
        reckoning = self._reckoning
        off_m = reckoning.add(time_s, run_s, east_m, north_m, leeway_m)
        limit_m = STRAY_M + _MOTION_LAG_S * track.speed_mps
        if reckoning.fault is None:
            if off_m > limit_m:
                fault = f"jumped {off_m:.0f} m" if jumped else "is drifting"
                self.doubted_s = time_s
                reckoning.doubt(time_s, fault, min(time_s - self.since_s, _DOUBT_S))
        elif off_m < limit_m / 2:
            reckoning.fault = None

    def steer(self, now_s: float, speed_mps: float, course_deg: float | None) -> None:
        if self.track and (course_deg is not None or speed_mps < STOPPED_MPS):
            time_s = now_s - self.late_s
            if time_s - self._steered_s >= 0.5 or self.track.steered_s is None:
                self._gauge(self.track, time_s, speed_mps, course_deg or 0.0)
                self.track.steer(time_s, speed_mps, course_deg)

    def _gauge(self, track: Track, time_s: float, speed_mps: float, course_deg: float) -> None:
        """Smooth as much as this receiver needs: a masthead antenna in a sea swings by degrees.

        The second difference of the course shows its noise, and is zero in a steady turn.
        """
        self._steered_s = time_s
        before_deg, last_deg = self._courses_deg
        self._courses_deg = last_deg, course_deg
        if speed_mps > 1:
            shown_deg = abs(math.remainder(course_deg - 2 * last_deg + before_deg, 360)) / 2
            self._noise_deg += 0.02 * (min(shown_deg, 3 * self._noise_deg) - self._noise_deg)
            self._noise_deg = min(max(self._noise_deg, GPS.course_deg), _NOISIEST_DEG)
            if abs(self._noise_deg - track.noise.course_deg) > 0.2:
                track.noise = GPS._replace(course_deg=self._noise_deg)

    @property
    def frozen(self) -> bool:
        if self.halted:
            return True
        moving = self.track is not None and self.track.speed_mps > STOPPED_MPS
        return self._still and moving and self._reckoning.fault is not None

    @property
    def off_m(self) -> float:
        """How far the position has lately strayed from where its course and speed lead."""
        return self._reckoning.off_m

    def outage(self, now_s: float, patience_s: float = FIX_AGE_S) -> str | None:
        """Why it has no position to offer."""
        if self.track is None:
            return "no GPS fix"
        # Two receivers behind one multiplexer can share a talker, and only one have a fix.
        if self._void and now_s - self._recovered_s > 2:
            return "no GPS fix"
        if self._late and now_s - self.arrived_s <= FIX_AGE_S:
            return f"GPS arrives {self.late_s:.0f} s late"
        if self.pulse.overdue(now_s, patience_s, _SLOWEST_FIXES_S):
            return "no GPS fix" if self._void else "GPS lost"
        if self.pulse.heard_s - self.track.time_s > FIX_AGE_S:
            return "GPS position is jumping"
        return None if self.track.steered_s is not None else "waiting for a course and speed"

    def fault(self, now_s: float) -> str | None:
        """Why the position that it offers is not believed."""
        if fault := self._reckoning.fault:
            return "GPS position is frozen" if self.frozen else f"GPS position {fault}"
        return self._blame if now_s - self._blamed_s < _DOUBT_S else None

    def blame(self, now_s: float, reason: str) -> None:
        if self.fault(now_s) is None:
            self.doubted_s = now_s
        self._blame, self._blamed_s = self.fault(now_s) or reason, now_s

    def acquit(self) -> None:
        self._reckoning, self._blamed_s = _Reckoning(), -math.inf


class _Reckoning:
    """The sum of the steps in position that the course and speed do not account for."""

    def __init__(self) -> None:
        self.fault: str | None = None
        self.off_m = self._east_m = self._north_m = 0.0
        self._leeway_m = self._leeway_s = self._until_s = self._doubt_s = 0.0
        self._mark = (0.0, 0.0, 0.0)  # when the sum was last looked at, and what it was

    def add(
        self, time_s: float, run_s: float, east_m: float, north_m: float, leeway_m: float
    ) -> float:
        kept = 1.0
        if self.fault is not None:
            kept = self._review(time_s)
        elif run_s > 0:
            kept = _RECKONING_S / (_RECKONING_S + run_s)
        # The leeway for a gap is spent a little later, when any backlog has come in.
        if self._leeway_m and time_s - self._leeway_s > 4:
            kept *= self.off_m / (self.off_m + self._leeway_m)
            self._leeway_m = 0.0
        if leeway_m > self._leeway_m:
            self._leeway_s = time_s
        self._leeway_m += leeway_m
        self._east_m, self._north_m = kept * self._east_m + east_m, kept * self._north_m + north_m
        self.off_m = max(math.hypot(self._east_m, self._north_m) - self._leeway_m, 0.0)
        return self.off_m

    def doubt(self, time_s: float, fault: str, for_s: float) -> None:
        self.fault, self._doubt_s = fault, for_s
        self._until_s, self._mark = time_s + for_s, (time_s, self._east_m, self._north_m)

    def _review(self, time_s: float) -> float:
        """The share of the sum to keep: all, until it has stopped growing for long enough."""
        marked_s, east_m, north_m = self._mark
        if time_s - marked_s >= _RECKONING_S:
            self._mark = time_s, self._east_m, self._north_m
            if math.hypot(self._east_m - east_m, self._north_m - north_m) > STRAY_M:
                self._until_s = time_s + self._doubt_s
            elif time_s >= self._until_s:
                self.fault = None
                return 0.0
        return 1.0


def _leeway_m(run_s: float, speed_mps: float, change_mps: float) -> float:
    """How far a ship may be from her reckoning, given only her motion at each end of a run."""
    unseen_s = max(run_s - _SETTLING_S, 0.0)
    return run_s * change_mps / 2 + unseen_s * (speed_mps * min(unseen_s / 20, 1) + 0.03 * run_s)
