"""Distress beacons. They send position reports as ships do, and are told by MMSI and status."""

import math

from onboard.nmea.reports import Position
from onboard.picture.scene import Beacon

KEPT_S = 600.0  # it sends each minute, but a wave can hide an antenna that is so low
_KINDS = {970: "SART", 972: "man overboard", 974: "EPIRB"}
_ACTIVE, _TEST = 14, 15
_MAX_BEACONS = 256


class Beacons:
    def __init__(self) -> None:
        self._active: dict[int, tuple[str, float, float, float]] = {}  # kind, place and time

    def hear(self, time_s: float, report: Position) -> bool:
        """Whether there is something in the water to keep clear of: a test is on some deck."""
        mmsi, kind = report.mmsi, _KINDS.get(report.mmsi // 1_000_000)
        if kind is None or report.message_type > 3 or report.status not in (_ACTIVE, _TEST):
            return True
        _, lat, lon, _ = self._active.pop(mmsi, (kind, math.nan, math.nan, time_s))
        if report.status == _TEST:
            return False
        if report.lat is not None and report.lon is not None:
            lat, lon = report.lat, report.lon
        if len(self._active) < _MAX_BEACONS:
            self._active[mmsi] = kind, lat, lon, time_s
        return True

    def at(self, now_s: float) -> list[Beacon]:
        if not self._active:
            return []
        self._active = {mmsi: one for mmsi, one in self._active.items() if now_s - one[3] < KEPT_S}
        return [
            Beacon(mmsi, kind, lat, lon, max(now_s - heard_s, 0.0))
            for mmsi, (kind, lat, lon, heard_s) in sorted(self._active.items())
        ]
