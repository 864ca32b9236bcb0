"""Radar targets, and which of them are ships that AIS already shows."""

import math
from bisect import bisect
from collections.abc import Callable
from dataclasses import dataclass
from itertools import count
from typing import NamedTuple

from onboard.nmea.reports import Echo, Sweep
from onboard.picture.hull import Hull, to_centre_m
from onboard.picture.integrity.assessment import MAX_SENSORS, Sensor
from onboard.picture.targets import Target
from onboard.picture.track import Noise, Track

RADAR = Noise(position_m=15.0, speed_mps=0.15, course_deg=2.0, wander_per_s=0.1, baseline_s=10.0)
LOST_AFTER_S = 20.0
KEPT_LOST_S = 120.0
_MAX_ECHOES = 1000
_SAME_PLACE_M, _SAME_PLACE_PER_M = 50.0, 0.03  # a bearing is good to a degree or two
_SAME_MOTION_MPS = 1.5
_STAY_PAIRED = 1.5
_STREAM_MPS, _STREAM_S = (
    0.5,
    300.0,
)  # the least that is allowed for, and over how long it is measured
_DEGREE_M = 111_200.0
_UNPLACED = "radar without own position or heading"


class _Vector(NamedTuple):
    time_s: float
    lat: float
    lon: float
    velocity_mps: complex


@dataclass(slots=True)
class RadarSet:
    heard_s: float = -math.inf
    talks_unasked: bool = False  # it is heard even when it has no targets
    holding: bool = False  # it had a target when it was last heard
    placed_s: float = -math.inf
    unplaced_s: float = -math.inf
    run_s: float = 0.0  # for which its targets were watched, lately
    set_m: complex = 0j  # east and north: how far they went beyond their vectors in that time

    def measure(self, run_s: float, set_m: complex) -> None:
        kept = _STREAM_S / (_STREAM_S + run_s)
        self.run_s, self.set_m = kept * self.run_s + run_s, kept * self.set_m + set_m

    def over_ground(self, vector_mps: complex) -> complex:
        """A sea-stabilised radar leaves the stream out of every vector. The positions show it."""
        if self.run_s < _STREAM_S / 3 or abs(self.set_m) < _STREAM_MPS * self.run_s:
            return vector_mps
        return vector_mps + self.set_m / self.run_s


class Radar:
    def __init__(self) -> None:
        self.echoes: dict[tuple[str, str, int], Target] = {}
        self.sets: dict[Sensor, RadarSet] = {}
        self._paired_s = -math.inf
        self._ids = count(-1, -1)
        self._vectors: dict[int, _Vector] = {}  # the last that the radar gave for each target
        self._rivals: dict[int, Target] = {}
        self._pairs: dict[int, int] = {}  # an echo's id to the id of her AIS target

    def hear(
        self,
        time_s: float,
        source: str,
        report: Echo | Sweep,
        own: Track | None,
        bow_deg: float | None,
    ) -> str | None:
        """Why the report could not be used, if so."""
        sensor = source, report.talker
        radar = self.sets.get(sensor) or RadarSet()
        if len(self.sets) < MAX_SENSORS:
            self.sets[sensor] = radar
        radar.heard_s, cause = max(radar.heard_s, time_s), None
        echoes = report.echoes if isinstance(report, Sweep) else (report,)
        radar.talks_unasked |= not echoes
        for echo in echoes:
            cause = self._echo(time_s, source, echo, own, bow_deg) or cause
            if cause == _UNPLACED:
                radar.unplaced_s = time_s
            else:
                radar.placed_s = time_s
        return cause

    def _echo(
        self, time_s: float, source: str, report: Echo, own: Track | None, bow_deg: float | None
    ) -> str | None:
        key = source, report.talker, report.number
        target = self.echoes.get(key)
        if report.lost:
            if target and target.lost_s > time_s:
                _lose_at(target, time_s - 1e-3)
            return None
        lat, lon = report.lat, report.lon
        if lat is None or lon is None:
            if report.range_m is None or report.bearing_deg is None:
                return None
            turn_deg = bow_deg if report.from_the_bow else 0.0
            if own is None or turn_deg is None:
                return _UNPLACED
            east_m, north_m = to_centre_m(report.range_m, 0, report.bearing_deg + turn_deg)
            run_s = time_s - own.time_s
            lat, lon = own.moved(east_m + own.east_mps * run_s, north_m + own.north_mps * run_s)
        if target is None and len(self.echoes) >= _MAX_ECHOES:
            return "too many radar targets"
        if target is None or not target.could_reach(time_s, lat, lon, report.speed_mps):
            fresh = Target(next(self._ids), Hull(), RADAR, time_s, lat, lon)
            if target is not None and target.lost_s > time_s:
                rival = self._rivals.get(target.id)
                if rival is None or not rival.could_reach(time_s, lat, lon, report.speed_mps):
                    self._rivals[target.id] = fresh
                    return "wild fix"
            elif target is not None and target.threatens:
                self.echoes[source, report.talker, target.id] = target
            target = self.echoes[key] = fresh  # the radar has given the number to another ship
        self._rivals.pop(target.id, None)
        speed_mps, course_deg, last = (
            report.speed_mps,
            report.course_deg,
            self._vectors.get(target.id),
        )
        derive = last is None or time_s - last.time_s > RADAR.baseline_s
        if speed_mps is not None and course_deg is not None and (radar := self.sets.get(key[:2])):
            given_mps = complex(*to_centre_m(speed_mps, 0, course_deg))
            self._vectors[target.id] = _Vector(time_s, lat, lon, given_mps)
            if last and not derive and (run_s := time_s - last.time_s) > 0:
                moved_m = complex(*target.between(last.lat, last.lon, lat, lon))
                radar.measure(run_s, moved_m - (last.velocity_mps + given_mps) / 2 * run_s)
            if (true_mps := radar.over_ground(given_mps)) != given_mps:
                speed_mps = abs(true_mps)
                course_deg = math.degrees(math.atan2(true_mps.real, true_mps.imag)) % 360
        target.update(time_s, lat, lon, speed_mps, course_deg, derive=derive)
        target.hull.name = report.name or target.hull.name
        _lose_at(target, time_s + LOST_AFTER_S)
        return None

    def forget(self, now_s: float) -> None:
        if not self.echoes:
            return
        self.echoes = {key: echo for key, echo in self.echoes.items() if echo.dropped_s >= now_s}
        self._drop_regained(now_s)
        for sensor, radar in self.sets.items():
            if now_s - radar.heard_s <= LOST_AFTER_S:
                held = (echo for key, echo in self.echoes.items() if key[:2] == sensor)
                radar.holding = any(echo.lost_s > radar.heard_s for echo in held)
        ids = {echo.id for echo in self.echoes.values()}
        self._vectors = {key: value for key, value in self._vectors.items() if key in ids}
        self._rivals = {key: value for key, value in self._rivals.items() if key in ids}
        self._pairs = {key: value for key, value in self._pairs.items() if key in ids}

    def _drop_regained(self, now_s: float) -> None:
        """A radar that finds a lost ship again gives her a new number."""
        if lost := {key: echo for key, echo in self.echoes.items() if echo.lost_s < now_s}:
            live = [echo for echo in self.echoes.values() if echo.lost_s >= now_s and echo.trail]
            for key, old in lost.items():
                reach_m = _SAME_PLACE_M + _SAME_MOTION_MPS * (now_s - old.time_s)
                if any(e.trail[0][0] > old.time_s and _misfit(e, old, reach_m) < 1 for e in live):
                    del self.echoes[key]

    def pair(self, now_s: float, ships: dict[int, Target], own: Track | None) -> dict[int, Target]:
        """The echo of each AIS target that has one.

        A ship takes one echo, the best, so that a boat close beside her stays in the picture.
        """
        by_lat = sorted(ships.values(), key=_latitude_at(now_s))
        fits = []
        for echo in self.echoes.values():
            range_m = own.miss_m(now_s, echo.lat, echo.lon) if own else 0.0
            reach_m = _SAME_PLACE_M + _SAME_PLACE_PER_M * range_m
            partner = ships.get(self._pairs.get(echo.id, -1))
            if partner and partner.lost_s < now_s <= echo.lost_s:
                fits.append((0.0, echo.id, partner.id, echo))  # AIS fell silent; radar holds her
                continue
            if partner and echo.time_s <= self._paired_s:
                fits.append((1.0, echo.id, partner.id, echo))  # nothing new says that they differ
                continue
            for ship in _near(by_lat, echo, now_s, _STAY_PAIRED * (reach_m + 250)):
                misfit = _misfit(echo, ship, reach_m) / (_STAY_PAIRED if ship is partner else 1)
                if misfit < 1:
                    fits.append((misfit, echo.id, ship.id, echo))
        self._pairs, paired = {}, {}
        for _, echo_id, ship_id, echo in sorted(fits):
            if echo_id not in self._pairs and ship_id not in paired:
                self._pairs[echo_id], paired[ship_id] = ship_id, echo
                ship = ships[ship_id]
                ship.dropped_s = max(ship.dropped_s, echo.dropped_s)
        self._paired_s = now_s
        # Many radars drop their echo of a ship that AIS shows. Carried on, it would be a ghost.
        spent = {e.id for key, e in paired.items() if e.lost_s < now_s <= ships[key].lost_s}
        if spent:
            self.echoes = {key: echo for key, echo in self.echoes.items() if echo.id not in spent}
        return {key: echo for key, echo in paired.items() if echo.id not in spent}


def _lose_at(target: Target, time_s: float) -> None:
    target.lost_s, target.dropped_s = time_s, time_s + KEPT_LOST_S
    target.refresh()


def _latitude_at(now_s: float) -> Callable[[Target], float]:
    return lambda ship: ship.lat + ship.north_mps * (now_s - ship.time_s) / _DEGREE_M


def _near(by_lat: list[Target], echo: Target, now_s: float, within_m: float) -> list[Target]:
    key = _latitude_at(now_s)
    south, north = key(echo) - within_m / _DEGREE_M, key(echo) + within_m / _DEGREE_M
    return by_lat[bisect(by_lat, south, key=key) : bisect(by_lat, north, key=key)]


def _misfit(echo: Target, ship: Target, reach_m: float) -> float:
    """Below 1 where they agree in both place and motion."""
    length_m = ship.hull.length_m if ship.hull.length_m > 0 else 0.0
    place = ship.miss_m(echo.time_s, echo.lat, echo.lon) / (reach_m + length_m / 2)
    if echo.steered_s is None or ship.steered_s is None:
        return place
    apart_mps = math.hypot(echo.east_mps - ship.east_mps, echo.north_mps - ship.north_mps)
    return max(place, apart_mps / (_SAME_MOTION_MPS + 0.2 * ship.speed_mps))
