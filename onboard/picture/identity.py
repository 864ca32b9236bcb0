"""Which AIS reports are own ship's, and how late they are."""

import math

from onboard.config.vessel import PAPER_LENGTH_M, Ship
from onboard.nmea.reports import Position
from onboard.picture.dating import LONGEST_DELAY_S
from onboard.picture.integrity.assessment import Assessment
from onboard.picture.own import OwnShip
from onboard.picture.targets import Target
from onboard.picture.track import Track

_ABOARD_M = 300.0  # antennas further apart than this are on different ships
_SAME_ANTENNA_M = 12.0
_IN_COMPANY_S = 30.0
_MAX_STRANGERS = 64
_JITTER_S = 3.0


class Identity:
    def __init__(self, ship: Ship, own: OwnShip) -> None:
        self.mmsi = ship.mmsi
        self.alias: int | None = None  # own ship's reports come with this MMSI, which is not set
        self.skew_s = 0.0  # how far the GPS's clock is ahead of the transponder's
        self._ship, self._own = ship, own
        self._reach_m = max(ship.length_m or 0, PAPER_LENGTH_M)
        self._proven = False  # her VDO has been seen to agree with the GPS
        self._strangers: set[int] = set()
        self._company: dict[int, float] = {}  # since when each target has moved as own ship does
        self._last: Position | None = None

    def is_own(self, time_s: float, report: Position) -> bool:
        """A multiplexer or a shore feed can pass on another ship's VDO. GPS tells them apart."""
        mmsi = report.mmsi
        if mmsi == self.mmsi and (self._proven or self._ship.mmsi):
            self.alias = None
            return True
        positions, apart_m = self._own.positions, None
        track = positions.gps.track if positions.gps else None
        if track and report.lat is not None and report.lon is not None:
            if time_s - track.time_s < 10:
                apart_m = track.miss_m(time_s, report.lat, report.lon)
            elif not track.could_reach(time_s, report.lat, report.lon, report.speed_mps):
                apart_m = math.inf
        aboard = apart_m is not None and apart_m < self._reach_m
        if aboard:
            self._strangers.discard(mmsi)
        elif apart_m is not None and len(self._strangers) < _MAX_STRANGERS:
            self._strangers.add(mmsi)
        if self._ship.mmsi is not None:
            if apart_m is not None and self.alias in (None, mmsi) and not positions.transponders():
                self.alias = mmsi if aboard else None
        elif self.mmsi is None:
            if aboard or (apart_m is None and mmsi not in self._strangers):
                self.mmsi, self._proven = mmsi, aboard
        elif self.mmsi == mmsi:
            self._proven = aboard
            if (apart_m or 0) > _ABOARD_M:
                self.mmsi = None
                self._own.forget_transponder()
        return mmsi == self.mmsi

    def late_s(self, time_s: float, gps_s: float, report: Position, input_s: float) -> float | None:
        """The age of a VDO, where its input is `input_s` late. None if it only repeats the last."""
        last, self._last = self._last, report
        second, gps = report.second, self._own.positions.gps
        if second >= 60 or last is None or report.lat is None or report.lon is None:
            return input_s
        if second == last.second:  # the field is stuck, or it tells of the last transmission
            return None if report[3:7] == last[3:7] and (report.speed_mps or 0) > 0.5 else input_s
        behind_s = (gps_s - second + _JITTER_S) % 60 - _JITTER_S
        if gps is None:  # the computer's clock is no standard, so the promptest report is
            if (behind_s - self.skew_s) % 60 > LONGEST_DELAY_S or not self.skew_s:
                self.skew_s = behind_s or 1e-9
        elif behind_s <= _JITTER_S:
            self.skew_s = 0.0
        elif gps.track and time_s - gps.track.time_s < _JITTER_S:
            # Under way, the position shows whether the report is late or one clock is wrong.
            now_m = gps.track.miss_m(time_s, report.lat, report.lon)
            then_m = gps.track.miss_m(time_s - behind_s, report.lat, report.lon)
            if abs(now_m - then_m) > _SAME_ANTENNA_M:
                self.skew_s = behind_s if now_m < then_m else 0.0
        late_s = (behind_s - self.skew_s + _JITTER_S) % 60 - _JITTER_S
        if abs(math.remainder(late_s - input_s, 60)) <= _JITTER_S:
            return input_s
        return late_s if late_s > _JITTER_S else 0.0

    def find_echo(self, now_s: float, own: Track, ships: dict[int, Target]) -> None:
        """A plain receiver hears own ship's transponder as it does any other."""
        if self.mmsi in ships or self._own.positions.transponders():
            return
        company, reach_deg = {}, 2 * _ABOARD_M / 111_000
        for ship in ships.values():
            if abs(ship.lat - own.lat) > reach_deg:
                continue
            apart_m = ship.miss_m(own.time_s, own.lat, own.lon)
            loose_m = own.speed_mps * 1.5 + own.change_mps(ship.speed_mps, ship.course_deg) * (
                now_s - ship.time_s
            )
            if ship.id == self.alias:
                if apart_m > self._reach_m + loose_m:
                    self.alias = None
            elif own.change_mps(ship.speed_mps, ship.course_deg) < 0.5 + own.speed_mps / 10:
                if own.speed_mps > 1 and apart_m < self._reach_m * 0.75 and self.mmsi is None:
                    company[ship.id] = self._company.get(ship.id, now_s)
                in_company = now_s - company.get(ship.id, now_s) >= _IN_COMPANY_S
                if self.alias is None and (in_company or apart_m < _SAME_ANTENNA_M + loose_m):
                    self.alias = ship.id
        self._company = company

    def judge(self, found: Assessment) -> None:
        if self.alias is not None and self._ship.mmsi is not None:
            text = f"Own ship's AIS sends MMSI {self.alias}, but ship.mmsi is {self._ship.mmsi}"
            found.note("own_mmsi", text)
        elif self._strangers and self.mmsi is None:
            text = (
                f"VDO from MMSI {min(self._strangers)} is far from the GPS: taken as another ship"
            )
            found.note("own_mmsi", text)
