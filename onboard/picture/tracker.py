"""Everything known since the last fresh start: reports in, a scene out."""

from functools import partial
from typing import Any

from onboard.config import Settings
from onboard.config.vessel import PAPER_LENGTH_M
from onboard.nmea.reports import (
    Echo,
    Gnss,
    Heading,
    Position,
    Report,
    Static,
    Turn,
    Velocity,
    WaterSpeed,
)
from onboard.picture.hull import Hull
from onboard.picture.own import ABOARD_M, TRANSPONDER, OwnShip, Sensor
from onboard.picture.radar import Radar
from onboard.picture.scene import TWIN, Own, Traffic
from onboard.picture.targets import AisTargets, Target
from onboard.picture.track import Track
from onboard.picture.traffic import advance, least_wanted

_SPARE_TARGETS = 2000  # beyond the limit, between slices
_DROPPED_S, _MAX_DROPPED = 180.0, 20_000
_WILD = "wild fix"


class Tracker:
    def __init__(self, settings: Settings) -> None:
        self.mmsi = settings.ship.mmsi
        self._settings = settings
        self._own = OwnShip(settings.ship)
        self._ais = AisTargets()
        self._radar = Radar()
        self._misnamed: int | None = None  # own transponder's MMSI, if the settings have another
        self._dropped: dict[int, float] = {}

    def take(self, time_s: float, gps_s: float, source: str, report: Report) -> str | None:
        """Why the report was not used, if it was at fault. `gps_s` is the same instant in UTC."""
        if type(report) is Position:
            return self._position(time_s, gps_s, source, report)
        if type(report) is Gnss:
            if report.valid is not None and not self._own.fix(time_s, source, report):
                return _WILD
        elif type(report) is Heading:
            self._own.heading(time_s, source, report)
        elif type(report) is Static:
            self._ais.static(report)
        elif type(report) is Velocity:
            self._own.velocity(time_s, source, report)
        elif type(report) is Turn:
            self._own.turn(time_s, report)
        elif type(report) is WaterSpeed:
            self._own.log = time_s, report.speed_mps
        elif type(report) is Echo:
            return self._radar.echo(time_s, source, report, *self._own_track(time_s)[:2])
        return None

    def _position(self, time_s: float, gps_s: float, source: str, report: Position) -> str | None:
        if report.static:
            self._ais.static(report.static)
        if report.own and self._is_own(time_s, report):
            if report.heading_deg is not None:
                self._own.heading(time_s, source, Heading(TRANSPONDER, report.heading_deg))
            # Seconds 61 to 63 mark a position typed in, reckoned or from a dead receiver.
            place = (report.lat, report.lon) if report.second <= 60 else (None, None)
            fix = Gnss(TRANSPONDER, True, None, None, *place, report.speed_mps, report.course_deg)
            return None if self._own.fix(time_s, source, fix) else _WILD
        if len(self._ais.ships) > self._settings.tracking.max_targets + _SPARE_TARGETS:
            self._traffic(time_s, 0.0, self._own_at(time_s, 0.0)[0])
        return None if self._ais.position(time_s, gps_s, report) else _WILD

    def _is_own(self, time_s: float, report: Position) -> bool:
        """A multiplexer or a shore feed can pass on another ship's VDO. GPS tells them apart."""
        ship, track, apart_m = self._settings.ship, self._own.track, None
        by_gps = self._own.gps is not None and self._own.gps[1] != TRANSPONDER
        if track and by_gps and time_s - track.time_s < 10 and report.lat is not None:
            apart_m = track.miss_m(time_s, report.lat, report.lon or 0.0)
        aboard = apart_m is not None and apart_m < max(ship.length_m or 0, PAPER_LENGTH_M)
        if ship.mmsi is None:
            if self.mmsi is None and (aboard or apart_m is None):
                self.mmsi = report.mmsi
            elif self.mmsi == report.mmsi and (apart_m or 0) > ABOARD_M:
                self.mmsi = None
        elif report.mmsi == self.mmsi or self._own.hears(TRANSPONDER):
            self._misnamed = None
        elif apart_m is not None and self._misnamed in (None, report.mmsi):
            self._misnamed = report.mmsi if aboard else None
        return report.mmsi == self.mmsi

    def _own_track(self, now_s: float) -> tuple[Track | None, float | None, str | None]:
        """Her track and heading, or why there are none."""
        if self._own.track is None and (seen := self._ais.ships.get(self.mmsi or -1)):
            # A shore log: she is seen as any other ship is.
            if seen.lost_s < now_s or seen.steered_s is None:
                return None, None, f"no recent position and motion from MMSI {self.mmsi}"
            return seen, seen.heading_deg, None
        if fault := self._own.why_no_fix(now_s):
            return None, None, fault
        return self._own.track, self._own.heading_deg(now_s), None

    def _hull(self) -> Hull:
        return Hull() if self.mmsi is None else self._ais.hull(self.mmsi)

    def _own_at(self, now_s: float, offset_s: float) -> tuple[Own | None, str | None]:
        track, bow_deg, fault = self._own_track(now_s)
        if track is None:
            return None, fault
        return self._own.at(now_s, offset_s, track, bow_deg, self._hull()), None

    def at(
        self, now_s: float, offset_s: float
    ) -> tuple[Own | None, str | None, Traffic, dict[str, Any]]:
        """Own ship or why there is none, the traffic, and this part of the health."""
        self._ais.forget(now_s)
        self._radar.forget(now_s)
        own, fault = self._own_at(now_s, offset_s)
        traffic = self._traffic(now_s, offset_s, own)
        from_gps = own is not None and self._own.track is not None
        has_compass = from_gps and self._own.heading_deg(now_s) is not None
        health = {
            "gps": _name(self._own.gps) if from_gps else own and f"AIS reports of {self.mmsi}",
            "compass": _name(self._own.compass) if has_compass else None,
            "own_mmsi": self.mmsi,
            "own_size_from": self._own.size(self._hull())[2],
            "targets_dropped": self._dropped_lately(now_s),
        }
        return own, fault, traffic, health

    def _traffic(self, now_s: float, offset_s: float, own: Own | None) -> Traffic:
        ships = self._ais.ships
        ours = [mmsi for mmsi in (self.mmsi, self._misnamed) if mmsi is not None]
        if any(self._ais.sending(mmsi) for mmsi in ours):
            ships = {key: ship for key, ship in ships.items() if key % TWIN not in ours}
        targets: list[Target] = list(ships.values())
        echoes: dict[int, Target] = {}
        if self._radar.echoes:
            echoes = self._radar.pair(now_s, ships, self._own_track(now_s)[0])
            paired = {echo.id for echo in echoes.values()}
            targets += [echo for echo in self._radar.echoes.values() if echo.id not in paired]
        length_m, beam_m, _ = self._own.size(self._hull())
        domain_m = partial(self._settings.planner.domain_m, length_m, beam_m)
        traffic = advance(targets, echoes, now_s, offset_s, own, domain_m)
        if len(targets) <= (limit := self._settings.tracking.max_targets):
            return traffic
        unwanted = set(least_wanted(traffic, own, limit))
        for target_id in unwanted:
            self._ais.ships.pop(target_id, None)
            self._dropped.pop(target_id, None)
            self._dropped[target_id] = now_s
        targets = [target for target in targets if target.id not in unwanted]
        return advance(targets, echoes, now_s, offset_s, own, domain_m)

    def _dropped_lately(self, now_s: float) -> int:
        """A dropped ship returns with each report, so count her until she would have sent one."""
        if self._dropped:
            recent = [item for item in self._dropped.items() if now_s - item[1] < _DROPPED_S]
            self._dropped = dict(recent[-_MAX_DROPPED:])
        return len(self._dropped)


def _name(sensor: Sensor | None) -> str | None:
    return sensor and f"{sensor[1]} on {sensor[0]}"
