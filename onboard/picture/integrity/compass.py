"""Compasses, checked against the track and each other. One that is believed is used.

A ship in a stream points away from her track, and so does one in a turn. A compass is at fault
only when no stream or turn could explain what it shows.
"""

import math
from collections import deque
from typing import NamedTuple

from onboard.config.vessel import Ship
from onboard.geo import KNOT_MPS
from onboard.nmea.reports import Heading
from onboard.picture.integrity.assessment import (
    MAX_SENSORS,
    TRANSPONDER,
    Assessment,
    Sensor,
    name_of,
)
from onboard.picture.integrity.pulse import Pulse
from onboard.picture.track import Track

HEADING_AGE_S = 5.0
CONFIRM_S = 15.0
_RECOVER_S = 30.0
_SILENT_S, _SLOWEST_S = 15.0, 450.0
_FAIL_OVER_S = 2.5
_STEADY_DEG = 10.0  # of course, in two slices
_STEP_DEG, _STUCK_DEG, _APART_DEG = 12.0, 25.0, 10.0
_NOISE_DEG, _SLIDE_DEG = 8.0, 30.0
_COPY_DEG = 3.0
_ASTERN_S = 60.0
_LOOKS = 13  # a minute of slices
_BY_TRANSPONDER, _MAGNETIC, _GYRO = range(3)


def strongest_stream_mps(service_speed_kn: float, speed_mps: float = 0.0) -> float:
    """A ferry that holds her track across any stream is set by at most half of her speed."""
    return min(max(0.55 * service_speed_kn * KNOT_MPS, 0.55 * speed_mps, 1.0), 3.0)


def _off_axis_deg(angle_deg: float) -> float:
    """Either end may lead."""
    return abs(math.remainder(angle_deg, 180.0))


class _Look(NamedTuple):
    time_s: float
    heading_deg: float
    course_deg: float
    speed_mps: float
    drift_deg: float


class Compass:
    def __init__(self, sensor: Sensor, rank: int) -> None:
        self.name, self.rank = name_of(sensor), rank
        self.pulse, self.heading_deg = Pulse(), 0.0
        self.fault: str | None = None
        self.stepped: _Look | None = None  # the last look before a step that the track did not make
        self.off_track = False
        self._looks: deque[_Look] = deque(maxlen=_LOOKS)
        self._suspect_s = self._sound_s = self._ahead_s = math.inf  # since when
        self._failed_deg = self._allowed_deg = 0.0

    def check(self, now_s: float, track: Track, ship: Ship, accused: str | None) -> None:
        drift_deg = _off_axis_deg(track.course_deg - self.heading_deg)
        look = _Look(now_s, self.heading_deg, track.course_deg, track.speed_mps, drift_deg)
        suspicion, self.off_track = accused, False
        if drift_deg > _NOISE_DEG or ship.double_ended is False:
            suspicion = self._suspect(look, ship) or accused
        else:
            self.stepped = None
        self._looks.append(look)
        if suspicion:
            self._suspect_s, self._sound_s = min(self._suspect_s, now_s), math.inf
            if self.fault is None and now_s - self._suspect_s >= CONFIRM_S:
                self.fault, self._failed_deg = suspicion, self.heading_deg
                usual_deg = self.stepped.drift_deg if self.stepped else _STEP_DEG
                self._allowed_deg, self.stepped = usual_deg + _NOISE_DEG, None
            return
        self._suspect_s = math.inf
        if self.fault:
            stirred = self.heading_deg != self._failed_deg
            if stirred and track.speed_mps > 1 and drift_deg <= self._allowed_deg:
                self._sound_s = min(self._sound_s, now_s)
                self.fault = None if now_s - self._sound_s >= _RECOVER_S else self.fault
            else:
                self._sound_s = math.inf

    def _suspect(self, look: _Look, ship: Ship) -> str | None:
        stream_mps = strongest_stream_mps(ship.service_speed_kn, look.speed_mps)
        ahead = abs(math.remainder(look.course_deg - look.heading_deg, 360)) < 90
        if ahead or look.speed_mps <= stream_mps or self._ahead_s > look.time_s:
            self._ahead_s = look.time_s
        if look.speed_mps <= stream_mps or len(self._looks) < 2:  # she may only be drifting
            self.stepped = None
            return None
        if self._slipped(look, ship):
            return "has slipped"
        if ship.double_ended is False and look.time_s - self._ahead_s > _ASTERN_S:
            return "points astern"
        if any(_turned_without_it(earlier, look) for earlier in self._looks):
            return "is stuck"
        steady = _off_axis_deg(look.course_deg - self._looks[-2].course_deg) < _STEADY_DEG
        if steady and look.speed_mps * math.sin(math.radians(look.drift_deg)) > stream_mps:
            # A hard turn can begin so, but not with the heading steady as well.
            self.off_track = (
                _off_axis_deg(look.heading_deg - self._looks[-1].heading_deg) < _COPY_DEG
            )
            return f"is {look.drift_deg:.0f}° off the track"
        return None

    def _slipped(self, look: _Look, ship: Ship) -> bool:
        """The heading moved faster than she can turn, and the track has not followed it."""
        before = self.stepped or self._looks[-1]
        step_deg = _off_axis_deg(look.heading_deg - before.heading_deg)
        turned_deg = _off_axis_deg(look.course_deg - before.course_deg)
        least_deg = _STEP_DEG
        if self.stepped is None:
            least_deg = max(least_deg, 1.3 * ship.turn_rate_deg_s * (look.time_s - before.time_s))
        grown_deg = look.drift_deg - before.drift_deg
        # In a turn the track moves too, and only a drift that no slide could give will tell.
        unfollowed = grown_deg > (_NOISE_DEG if step_deg > 4 * turned_deg else _SLIDE_DEG)
        slipped = step_deg > least_deg and unfollowed and before.speed_mps > look.speed_mps / 2
        self.stepped = before if slipped and self.fault is None else None
        return slipped


def _turned_without_it(earlier: _Look, look: _Look) -> bool:
    """A change of speed in a stream also turns the track, so the speed must have held."""
    return (
        abs(look.heading_deg - earlier.heading_deg) < 0.3
        and _off_axis_deg(look.course_deg - earlier.course_deg) > _STUCK_DEG
        and look.drift_deg > earlier.drift_deg
        and abs(look.speed_mps - earlier.speed_mps) < 0.15 * look.speed_mps
    )


class Compasses:
    def __init__(self, ship: Ship) -> None:
        self._ship = ship
        self._all: dict[tuple[str, str, int], Compass] = {}
        self._believed: list[Compass] = []  # the best first

    def heading(self, time_s: float, source: str, report: Heading, true_deg: float) -> None:
        rank = _MAGNETIC if report.magnetic_compass else _GYRO
        key = source, report.talker, _BY_TRANSPONDER if report.talker == TRANSPONDER else rank
        compass = self._all.get(key)
        if compass is None:
            if len(self._all) >= MAX_SENSORS:
                del self._all[min(self._all, key=lambda old: self._all[old].pulse.heard_s)]
            compass = self._all[key] = Compass(key[:2], key[2])
            self._believe()
        compass.pulse.beat(time_s)
        compass.heading_deg = true_deg

    def forget_transponder(self) -> None:
        self._all = {key: one for key, one in self._all.items() if one.rank != _BY_TRANSPONDER}
        self._believe()

    def in_use(self, now_s: float) -> Compass | None:
        for age_s in (_FAIL_OVER_S, HEADING_AGE_S):
            for one in self._believed:
                if now_s - one.pulse.heard_s <= age_s:
                    return one
        return None

    def _believe(self) -> None:
        """The transponder's heading is a copy, and is no better than the compass that it copies."""
        doubted = [one for one in self._all.values() if one.fault or one.stepped or one.off_track]
        believed = [
            one
            for one in self._all.values()
            if one not in doubted
            if one.rank != _BY_TRANSPONDER
            or all(_apart_deg(one, bad) > _COPY_DEG for bad in doubted)
        ]
        self._believed = sorted(believed, key=lambda one: -one.rank)

    def judge(self, now_s: float, track: Track | None, found: Assessment) -> None:
        if not self._all:
            return
        if track is not None:
            fresh = [one for one in self._all.values() if now_s - one.pulse.heard_s <= _FAIL_OVER_S]
            for one in fresh:
                one.check(now_s, track, self._ship, _outvoted(one, fresh, track))
            self._believe()
        used = self.in_use(now_s)
        failed = []
        for one in self._all.values():
            silent = one.pulse.overdue(now_s, _SILENT_S, _SLOWEST_S)
            if fault := "gives no heading" if silent else one.fault:
                found.rate("compass", one.name, "failed", fault, False)
                if one.pulse.regular:
                    failed.append((one, fault, one.pulse.heard_s if silent else math.nan))
            elif one in self._believed:
                found.rate("compass", one.name, "good", "", one is used)
            else:
                found.rate("compass", one.name, "doubtful", "the track does not bear it out", False)
        if not (failed or self._believed):
            found.withhold_clear("checking the compass against the track")
        if not failed:
            return
        spare = used or next(
            (one for one in self._believed if not one.pulse.overdue(now_s, _SILENT_S, _SLOWEST_S)),
            None,
        )
        if spare is None:
            one, fault, heard_s = max(failed, key=lambda failure: failure[0].rank)
            found.warn(
                "compass", f"Compass {one.name} {fault}: going by course over ground", heard_s
            )
            return
        for one, fault, _ in failed:
            if one.rank != _BY_TRANSPONDER or one.fault:
                found.note(f"compass:{one.name}", f"Compass {one.name} {fault}. Using {spare.name}")


def _apart_deg(one: Compass, other: Compass) -> float:
    return _off_axis_deg(one.heading_deg - other.heading_deg)


def _outvoted(one: Compass, fresh: list[Compass], track: Track) -> str | None:
    """Of two compasses that differ, the track sides with the nearer."""
    if track.speed_mps < 1:
        return None
    for other in fresh:
        if other is one or other.fault:
            continue
        limit_deg = _APART_DEG * (2 if _MAGNETIC in (one.rank, other.rank) else 1)
        if _apart_deg(one, other) > limit_deg:
            drift_deg, others_deg = (
                _off_axis_deg(track.course_deg - each.heading_deg)
                + _APART_DEG * (each.rank == _MAGNETIC)
                for each in (one, other)
            )
            if drift_deg > others_deg:
                return f"disagrees with {other.name}"
    return None
