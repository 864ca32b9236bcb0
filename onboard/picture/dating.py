"""How old an AIS report is when it arrives.

A report gives the second of the minute in which it was made. That cannot tell 10 s from 70 s, or
a late report from a wrong clock, so a long delay is believed only if her track bears it out.
"""

import math
from typing import NamedTuple

from onboard.nmea.reports import Position
from onboard.picture.track import Track

LATE_S = 15.0
LONGEST_DELAY_S = 55.0  # that the second can show: any more is a clock a little fast
_SURE_DELAY_S = 30.0
_LONGEST_SLIP_S = 400.0
_SLIP_M = 60.0
_ALONE_S = 45.0  # one ship that stays late alone has a wrong clock, or did stop for a while
_FORGOTTEN_S = 120.0


class Late(NamedTuple):
    """An unbroken run of late reports from one ship."""

    first_s: float
    last_s: float
    late_s: float
    believed: bool


class Dating:
    def __init__(self) -> None:
        self.late: dict[int, Late] = {}  # by MMSI, of ships under way

    def age_s(
        self,
        now_s: float,
        shown_s: float | None,
        report: Position,
        ship: Track | None,
        input_s: float,
    ) -> float:
        """`shown_s` is the delay by the report's second, and `input_s` that of her whole input."""
        if shown_s is not None and not 1 <= shown_s <= LONGEST_DELAY_S:
            shown_s = 0.0
        run = self.late.get(report.mmsi)
        alone = run is not None and len(self.late) < 2 and now_s - run.first_s > _ALONE_S
        age_s = shown_s if shown_s is not None and shown_s <= _SURE_DELAY_S else 0.0
        if usual_s := input_s or (run.late_s if run and run.believed and not alone else 0.0):
            age_s = _near(usual_s, shown_s) or age_s
        if ship and not alone and (slip_s := _slip_s(ship, now_s - age_s, report)):
            if age_s + slip_s < LATE_S:
                age_s = min(shown_s or 0.0, LATE_S)
            else:
                age_s = _near(age_s + slip_s, shown_s) or age_s
        late_s = max(age_s, shown_s or 0.0)
        if late_s >= LATE_S and (report.speed_mps or 0) > 0.5:
            if age_s < late_s and self._others_are_as_late(late_s):
                age_s = late_s
            self.late[report.mmsi] = Late(
                run.first_s if run else now_s, now_s, late_s, age_s == late_s
            )
        elif run:
            del self.late[report.mmsi]
        return age_s

    def _others_are_as_late(self, late_s: float) -> bool:
        alike = sum(abs(other.late_s - late_s) < LATE_S / 2 for other in self.late.values())
        return alike >= max(2, len(self.late) / 2)

    def forget(self, now_s: float) -> None:
        if self.late:
            self.late = {
                k: run for k, run in self.late.items() if now_s - run.last_s < _FORGOTTEN_S
            }


def _near(guess_s: float, shown_s: float | None) -> float | None:
    """The age near a guess that the report's second allows."""
    if shown_s is None:
        return guess_s
    error_s = math.remainder(shown_s - guess_s, 60)
    return guess_s + error_s if abs(error_s) < LATE_S else None


def _slip_s(ship: Track, time_s: float, report: Position) -> float:
    """How long before `time_s` a steady ship was where she reports herself, if that is long."""
    _, _, _, lat, lon, said_mps, course_deg = report[:7]
    speed_mps = ship.speed_mps
    if speed_mps < 1.5 or lat is None or lon is None or ship.miss_m(time_s, lat, lon) < _SLIP_M:
        return 0.0
    east_m, north_m = ship.between(ship.lat, ship.lon, lat, lon)
    then_s = ship.time_s + (east_m * ship.east_mps + north_m * ship.north_mps) / speed_mps**2
    slip_s = time_s - then_s
    if slip_s > 0 and ship.change_mps(said_mps or 0, course_deg or 0) > speed_mps / 3:
        return 0.0
    on_her_track = ship.miss_m(then_s, lat, lon) < abs(slip_s) * speed_mps / 3
    return slip_s if on_her_track and LATE_S < abs(slip_s) < _LONGEST_SLIP_S else 0.0
