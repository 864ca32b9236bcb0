"""Own ship, from one position source and one compass at a time."""

import math
from dataclasses import dataclass

from onboard.config.vessel import PAPER_BEAM_M, PAPER_LENGTH_M, Ship
from onboard.geo import signed_deg
from onboard.nmea.reports import Gnss, Heading, Turn, Velocity
from onboard.picture.geometry.cpa import STOPPED_MPS
from onboard.picture.hull import Hull, to_centre_m
from onboard.picture.scene import Own
from onboard.picture.track import Noise, Track, Trail

GPS = Noise(position_m=2.0, speed_mps=0.02, course_deg=0.5, wander_per_s=0.08, baseline_s=2.0)
FIX_AGE_S = 5.0
HEADING_AGE_S = 5.0
TRANSPONDER = "VDO"
ABOARD_M = 300.0  # antennas further apart than this are on different ships
_STEERAGE_MPS = 0.5
_NOISIEST_DEG = 4.0
_MAX_RECEIVERS = 32

Sensor = tuple[str, str]  # source and talker


@dataclass(slots=True)
class _Receiver:
    fixed_s: float = -math.inf
    intervals_s: tuple[float, float] = (1.0, math.inf)
    time_of_day_s: float | None = None
    steered_s: float = -math.inf  # when a fix last came with course and speed
    void: bool = False
    recovered_s: float = -math.inf

    def usable(self, now_s: float, patience_s: float) -> bool:
        # Two receivers behind one multiplexer can share a talker, and only one have a fix.
        if self.void and now_s - self.recovered_s > 2:
            return False
        return now_s - self.fixed_s <= max(patience_s, min(2.5 * min(self.intervals_s), 35.0))


class OwnShip:
    def __init__(self, ship: Ship) -> None:
        self.track: Track | None = None
        self.gps: Sensor | None = None
        self.compass: Sensor | None = None
        self._ship = ship
        self._receivers: dict[Sensor, _Receiver] = {}
        self._rival: Track | None = None
        self._steered_s = -math.inf
        self._heading = (-math.inf, 0, 0.0)  # time, rank of the compass, degrees true
        self._turn = self.log = (-math.inf, 0.0)
        self._variation_deg: float | None = None
        self._reversed = False
        self._courses_deg, self._noise_deg = (0.0, 0.0), GPS.course_deg

    def fix(self, time_s: float, source: str, report: Gnss) -> bool:
        """False for a wild fix."""
        sensor = source, report.talker
        receiver = self._receivers.get(sensor)
        if receiver is None:
            if len(self._receivers) >= _MAX_RECEIVERS:
                del self._receivers[next(key for key in self._receivers if key != self.gps)]
            receiver = self._receivers[sensor] = _Receiver()
        if report.lat is None or report.lon is None:
            receiver.void = True
            return True
        if receiver.void:
            receiver.void, receiver.recovered_s = False, time_s
        # RMC, GGA and GLL repeat one fix, and a multiplexer may repeat it after the GPS has died.
        repeated = (
            report.time_of_day_s is not None and report.time_of_day_s == receiver.time_of_day_s
        )
        if repeated and time_s - receiver.fixed_s > 1:
            return True
        if not repeated:
            if 0.5 < (interval_s := time_s - receiver.fixed_s) < math.inf:
                receiver.intervals_s = receiver.intervals_s[1], interval_s
            receiver.fixed_s, receiver.time_of_day_s = time_s, report.time_of_day_s
        if sensor != self.gps and not self._gives_way_to(sensor, time_s):
            return True
        if report.variation_deg is not None:
            self._variation_deg = report.variation_deg
        if report.speed_mps is not None and report.course_deg is not None:
            receiver.steered_s = time_s
        if not repeated:
            return self._follow(time_s, sensor, report, report.lat, report.lon)
        if report.speed_mps is not None and self._rival is None:
            self._steer(time_s, report.speed_mps, report.course_deg)
        return True

    def hears(self, talker: str) -> bool:
        return any(sensor[1] == talker for sensor in self._receivers)

    def _gives_way_to(self, sensor: Sensor, time_s: float) -> bool:
        if self.gps is None or not self._receivers[self.gps].usable(time_s, 2.5):
            return True
        return self.gps[1] == TRANSPONDER != sensor[1]

    def _follow(self, time_s: float, sensor: Sensor, report: Gnss, lat: float, lon: float) -> bool:
        speed_mps, course_deg = report.speed_mps, report.course_deg
        track = self.track
        if (
            track is None
            or time_s - track.time_s > 60
            or self._takes_over(sensor, time_s, lat, lon)
        ):
            track = Track(GPS, time_s, lat, lon)
            if self.track and self.track.steered_s is not None and time_s - self.track.time_s < 10:
                track.steer(time_s, self.track.speed_mps, self.track.course_deg)
        elif not track.could_reach(time_s, lat, lon, speed_mps):
            rival = self._rival
            if rival is None or not rival.could_reach(time_s, lat, lon, speed_mps):
                rival = self._rival = Track(GPS, time_s, lat, lon)
            if not rival.trail or time_s - rival.trail[0][0] < 2:
                rival.update(time_s, lat, lon, speed_mps, course_deg)
                return False
            track = rival  # the fixes have agreed with each other for long enough
        if speed_mps is not None and course_deg is not None:
            self._gauge(track, time_s, speed_mps, course_deg)
        track.update(time_s, lat, lon, speed_mps, course_deg, derive=time_s - self._steered_s > 3)
        self.track, self._rival, self.gps = track, None, sensor
        return True

    def _takes_over(self, sensor: Sensor, time_s: float, lat: float, lon: float) -> bool:
        """Another receiver has another antenna, so its first fix is neither smoothed nor wild."""
        if self.gps is None or self.track is None or sensor == self.gps:
            return False
        outranks = self.gps[1] == TRANSPONDER != sensor[1]
        return outranks or self.track.miss_m(time_s, lat, lon) < ABOARD_M

    def _steer(self, time_s: float, speed_mps: float, course_deg: float | None) -> None:
        if self.track and (course_deg is not None or speed_mps < STOPPED_MPS):
            self._gauge(self.track, time_s, speed_mps, course_deg or 0.0)
            self.track.steer(time_s, speed_mps, course_deg)

    def _gauge(self, track: Track, time_s: float, speed_mps: float, course_deg: float) -> None:
        """Smooth as much as this receiver needs: a masthead antenna in a sea swings by degrees.

        The second difference of the course shows its noise, and is zero in a steady turn.
        """
        self._steered_s = time_s
        before_deg, last_deg = self._courses_deg
        self._courses_deg = last_deg, course_deg
        if speed_mps > 2 * _STEERAGE_MPS:
            shown_deg = abs(signed_deg(course_deg - 2 * last_deg + before_deg)) / 2
            self._noise_deg += 0.02 * (min(shown_deg, 3 * self._noise_deg) - self._noise_deg)
            self._noise_deg = min(max(self._noise_deg, GPS.course_deg), _NOISIEST_DEG)
            if abs(self._noise_deg - track.noise.course_deg) > 0.2:
                track.noise = GPS._replace(course_deg=self._noise_deg)

    def velocity(self, time_s: float, source: str, report: Velocity) -> None:
        if self.gps and self.gps[0] == source and time_s - self._receivers[self.gps].steered_s > 3:
            self._steer(time_s, report.speed_mps, report.course_deg)

    def heading(self, time_s: float, source: str, report: Heading) -> None:
        heading_deg = report.heading_deg
        if not report.true:
            if self._variation_deg is None:
                return
            heading_deg = (heading_deg + self._variation_deg) % 360
        sensor = source, report.talker
        rank = 0 if report.talker == TRANSPONDER else 1 if report.magnetic_compass else 2
        heard_s, best, _ = self._heading
        if rank > best or time_s - heard_s > 2.5 or (sensor == self.compass and rank == best):
            self._heading, self.compass = (time_s, rank, heading_deg), sensor

    def turn(self, time_s: float, report: Turn) -> None:
        self._turn = time_s, report.rate_deg_s

    def heading_deg(self, now_s: float) -> float | None:
        """The way her bow points."""
        heard_s, _, heading_deg = self._heading
        if now_s - heard_s > HEADING_AGE_S:
            return None
        return (heading_deg + self._turned_deg(heard_s, now_s)) % 360

    def _turned_deg(self, since_s: float, now_s: float) -> float:
        heard_s, rate_deg_s = self._turn
        return rate_deg_s * min(now_s - since_s, 2.0) if now_s - heard_s <= 2 else 0.0

    def why_no_fix(self, now_s: float) -> str | None:
        if self.track is None or self.gps is None:
            return "no GPS fix" if self._receivers else "no GPS"
        receiver = self._receivers[self.gps]
        if not receiver.usable(now_s, FIX_AGE_S):
            return "no GPS fix" if receiver.void else "GPS lost"
        if receiver.fixed_s - self.track.time_s > FIX_AGE_S:
            return "GPS position is jumping"
        return None if self.track.steered_s is not None else "waiting for a course and speed"

    def at(
        self, now_s: float, offset_s: float, track: Track, bow_deg: float | None, hull: Hull
    ) -> Own:
        length_m, beam_m, size_from = self.size(hull)
        ahead_m, starboard_m = hull.ahead_m, hull.starboard_m
        if self._ship.gps_to_bow_m is not None:
            ahead_m = self._ship.gps_to_bow_m - length_m / 2
        if self._ship.gps_to_port_m is not None:
            starboard_m = beam_m / 2 - self._ship.gps_to_port_m
        under_way = track.speed_mps > _STEERAGE_MPS
        east_m = north_m = 0.0
        if bow_deg is not None or under_way:
            along_deg = track.course_deg if bow_deg is None else bow_deg
            east_m, north_m = to_centre_m(ahead_m, starboard_m, along_deg)
        run_s = now_s - track.time_s
        lat, lon = track.moved(east_m + track.east_mps * run_s, north_m + track.north_mps * run_s)
        course_deg = (track.course_deg + self._turned_deg(track.time_s, now_s)) % 360
        if bow_deg is not None:
            if under_way:
                off_deg = abs(signed_deg(course_deg - bow_deg))
                self._reversed = off_deg > (80 if self._reversed else 100)
            bow_deg = (bow_deg + 180 * self._reversed) % 360
        water_mps, turn_deg_s = (
            value if now_s - heard_s <= HEADING_AGE_S else None
            for heard_s, value in (self.log, self._turn)
        )
        trail = Trail(track, offset_s)
        return Own(
            lat,
            lon,
            track.speed_mps,
            course_deg,
            bow_deg,
            length_m,
            beam_m,
            trail,
            size_from,
            water_mps,
            turn_deg_s,
        )

    def size(self, hull: Hull) -> tuple[float, float, str]:
        """Length, beam, and where the length came from."""
        ship = self._ship
        if ship.length_m is not None:
            length_m, size_from = ship.length_m, "settings"
        elif hull.length_m > 0:
            length_m, size_from = hull.length_m, "ais"
        else:
            length_m, size_from = PAPER_LENGTH_M, "default"
        beam_m = ship.beam_m or (hull.beam_m if hull.beam_m > 0 else PAPER_BEAM_M)
        return length_m, beam_m, size_from
