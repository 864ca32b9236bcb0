"""Everything known since the last fresh start: reports in, a judged scene out."""

from typing import Any, NamedTuple

from onboard.config import Settings
from onboard.feeds.wrappers import input_of
from onboard.nmea.ais import is_vessel
from onboard.nmea.reports import (
    Alarm,
    Echo,
    Gnss,
    Heading,
    OtherAis,
    Position,
    Report,
    Static,
    Sweep,
    Turn,
    Velocity,
    WaterSpeed,
)
from onboard.picture.beacons import Beacons
from onboard.picture.hull import Hull
from onboard.picture.identity import Identity
from onboard.picture.integrity.assessment import TRANSPONDER, Assessment
from onboard.picture.integrity.hearing import Hearing
from onboard.picture.integrity.inputs import judge_inputs
from onboard.picture.integrity.installation import judge_settings
from onboard.picture.integrity.sight import judge_radars, judge_threats, lost_threats
from onboard.picture.own import OwnShip
from onboard.picture.radar import Radar
from onboard.picture.scene import TWIN, Own, Scene, Traffic
from onboard.picture.sources import Sources
from onboard.picture.targets import AisTargets, Target
from onboard.picture.track import Track
from onboard.picture.traffic import advance, least_wanted

THREAT_KEPT_S = 1200.0  # at most, after her last report
_SPARE_TARGETS = 2000  # beyond the limit, between slices
_DROPPED_S, _MAX_DROPPED = 180.0, 20_000
_PAST_S = 30.0
_WILD = "wild fix"


class _View(NamedTuple):
    traffic: Traffic
    rows: list[Target]
    by_ais: list[Target]


class Tracker:
    def __init__(self, settings: Settings, started_s: float = 0.0) -> None:
        self._settings, self._started_s = settings, started_s
        self._own = OwnShip(settings)
        self._positions = self._own.positions
        self._identity = Identity(settings.ship, self._own)
        self._ais, self._radar, self._beacons = AisTargets(), Radar(), Beacons()
        self._hearing = Hearing(started_s)
        self._most_ships = settings.tracking.max_targets + _SPARE_TARGETS
        self._dropped: dict[int, float] = {}
        self._sounding: set[str] = set()

    def take(self, time_s: float, utc_s: float, source: str, report: Report) -> str | None:
        """Why the report was not used, if it was at fault. `utc_s` is the same instant."""
        own, positions = self._own, self._positions
        if type(report) is Gnss:
            if report.variation_deg is not None:
                own.variation_deg = report.variation_deg
            return None if report.valid is None or positions.fix(time_s, source, report) else _WILD
        late_s = positions.late_s.get(input_of(source), 0.0) if positions.late_s else 0.0
        if type(report) is Position:
            return self._position(time_s, utc_s, source, report, late_s)
        if type(report) is Heading:
            own.heading(time_s - late_s, source, report)
        elif type(report) is Static or type(report) is OtherAis:
            if type(report) is Static:
                self._ais.static(report)
            if not report.own:
                self._hearing.heard_s = max(time_s, self._hearing.heard_s)
        elif type(report) is Velocity:
            positions.velocity(time_s, source, report)
        elif type(report) is Turn:
            own.turn.take(time_s - late_s, report.rate_deg_s)
        elif type(report) is WaterSpeed:
            own.log.take(time_s - late_s, report.speed_mps)
        elif type(report) is Echo or type(report) is Sweep:
            return self._radar.hear(time_s - late_s, source, report, *self._own_track(time_s))
        elif type(report) is Alarm:
            self._hearing.alarm(time_s, report)
        return None

    def _position(
        self, time_s: float, utc_s: float, source: str, report: Position, late_s: float
    ) -> str | None:
        identity, mmsi = self._identity, report.mmsi
        if report.static:
            self._ais.static(report.static)
        if (gps := self._positions.gps) and gps.delay.offset_s is not None:
            utc_s = time_s + gps.delay.offset_s  # a logger's stamps may be some way from GPS time
        if report.own and identity.is_own(time_s, report):
            return self._own_report(time_s, utc_s, source, report, late_s)
        if self._ais.repeats(report):
            return None
        ours = report.own or mmsi == identity.mmsi or mmsi == identity.alias
        if time_s > self._hearing.heard_s and not ours:
            self._hearing.heard_s = time_s
        if not 201_000_000 <= mmsi < 776_000_000:  # no country's ship
            if not (is_vessel(report) or mmsi in self._ais.ships):
                return None
            if not self._beacons.hear(time_s, report):
                self._ais.ships.pop(mmsi, None)
                return None
        if len(self._ais.ships) > self._most_ships:
            self._view(time_s, 0.0, self._own_at(time_s, 0.0))
        return (
            None if self._ais.position(time_s, utc_s - identity.skew_s, report, late_s) else _WILD
        )

    def _own_report(
        self, time_s: float, utc_s: float, source: str, report: Position, input_late_s: float
    ) -> str | None:
        if (late_s := self._identity.late_s(time_s, utc_s, report, input_late_s)) is None:
            return None
        if report.heading_deg is not None:
            self._own.heading(time_s - late_s, source, Heading(TRANSPONDER, report.heading_deg))
        # Seconds 61 to 63 mark a position typed in, reckoned or from a dead receiver.
        place = (report.lat, report.lon) if report.second <= 60 else (None, None)
        fix = Gnss(TRANSPONDER, True, None, None, *place, report.speed_mps, report.course_deg)
        return None if self._positions.fix(time_s, source, fix, late_s) else _WILD

    def _seen_from_ashore(self) -> Target | None:
        """In a shore log own ship is seen as any other ship is."""
        return None if self._positions.in_use else self._ais.ships.get(self._identity.mmsi or -1)

    def _own_track(self, now_s: float) -> tuple[Track | None, float | None]:
        """Her track, and what her compass shows."""
        if seen := self._seen_from_ashore():
            usable = now_s <= seen.lost_s and seen.steered_s is not None
            return (seen, seen.heading_deg) if usable else (None, None)
        return self._positions.track(now_s), self._own.bow_deg(now_s)

    def _hull(self) -> Hull:
        mmsi = self._identity.mmsi or self._identity.alias
        return Hull() if mmsi is None else self._ais.hull(mmsi)

    def _own_at(self, now_s: float, offset_s: float) -> Own | None:
        track, bow_deg = self._own_track(now_s)
        return self._own.at(now_s, offset_s, track, bow_deg, self._hull()) if track else None

    def scene(self, time_s: float, now_s: float, offset_s: float, sources: Sources) -> Scene:
        """The checks run in order, since each leans on what the earlier ones believe."""
        self._ais.forget(now_s)
        self._radar.forget(now_s)
        found = Assessment()
        track = self._judge_own_ship(now_s, found)
        own = self._own_at(now_s, offset_s)
        if own:
            judge_settings(self._settings, own, now_s - self._started_s, found)
        traffic, rows, by_ais = self._view(now_s, offset_s, own)
        health = sources.end_slice(now_s)
        judge_radars(now_s, self._radar, found)
        self._keep_threats(now_s, own, traffic, rows, found)
        self._hearing.judge(now_s, sources, self._ais.dating.late, by_ais, traffic, track, found)
        judge_inputs(now_s, sources, found)
        findings = found.findings(self._sounding)
        self._sounding = {finding.key for finding in findings if finding.sounds}
        health.update(self._health(now_s, own), sensors=found.sensors)
        return Scene(
            *(time_s, own, traffic, found.distrust, found.blind, findings),
            beacons=self._beacons.at(now_s),
            ais_silent=self._hearing.silent,
            health=health,
        )

    def _judge_own_ship(self, now_s: float, found: Assessment) -> Track | None:
        if self._seen_from_ashore():
            if (track := self._own_track(now_s)[0]) is None:
                mmsi = self._identity.mmsi
                found.withhold_advice(f"no recent position and motion from MMSI {mmsi}")
            return track
        own = self._own
        self._positions.judge(now_s, own.size(self._hull())[0], own.log.at(now_s), found)
        track = self._positions.track(now_s)
        own.compasses.judge(now_s, None if found.distrust else track, found)
        if track:
            self._identity.find_echo(now_s, track, self._ais.ships)
        self._identity.judge(found)
        return track

    def _keep_threats(
        self, now_s: float, own: Own | None, traffic: Traffic, rows: list[Target], found: Assessment
    ) -> None:
        """A lost ship that was closing stays until she is past, also while there is no own ship."""
        if own is None:
            threats = [target for target in rows if target.threatens and target.lost_s < now_s]
        else:
            lost = lost_threats(own, traffic)
            judge_threats(traffic, lost, found)
            threats = [rows[row] for row in lost]
        for target in threats:
            target.threatens = True
            kept_s = min(now_s + _PAST_S, target.time_s + THREAT_KEPT_S)
            target.dropped_s = max(target.dropped_s, kept_s)

    def _health(self, now_s: float, own: Own | None) -> dict[str, Any]:
        used, compass = self._positions.in_use, self._own.compasses.in_use(now_s)
        mmsi = self._identity.mmsi
        return {
            "gps": own and (used.name if used else f"AIS reports of {mmsi}"),
            "compass": compass.name if own and used and compass else None,
            "own_mmsi": mmsi,
            "own_size_from": own.size_from if own else self._own.size(self._hull())[2],
            "targets_dropped": self._dropped_lately(now_s),
        }

    def _view(self, now_s: float, offset_s: float, own: Own | None) -> _View:
        ships = self._ais.ships
        ours = [mmsi for mmsi in (self._identity.mmsi, self._identity.alias) if mmsi is not None]
        if any(self._ais.sending(mmsi) for mmsi in ours):
            ships = {key: ship for key, ship in ships.items() if key % TWIN not in ours}
        targets = by_ais = list(ships.values())
        echoes: dict[int, Target] = {}
        if self._radar.echoes:
            echoes = self._radar.pair(now_s, ships, self._own_track(now_s)[0])
            paired = {echo.id for echo in echoes.values()}
            targets = by_ais + [one for one in self._radar.echoes.values() if one.id not in paired]
        domain_m = self._settings.planner.domain_m(self._own.size(self._hull())[0])
        traffic = advance(targets, echoes, now_s, offset_s, own, domain_m)
        if len(targets) > (limit := self._settings.tracking.max_targets):
            unwanted = set(least_wanted(traffic, own, limit))
            for target_id in unwanted:
                self._ais.ships.pop(target_id, None)
                self._dropped.pop(target_id, None)
                self._dropped[target_id] = now_s
            targets = [target for target in targets if target.id not in unwanted]
            traffic = advance(targets, echoes, now_s, offset_s, own, domain_m)
        return _View(traffic, targets, by_ais)

    def _dropped_lately(self, now_s: float) -> int:
        """A dropped ship returns with each report, so count her until she would have sent one."""
        if self._dropped:
            recent = [item for item in self._dropped.items() if now_s - item[1] < _DROPPED_S]
            self._dropped = dict(recent[-_MAX_DROPPED:])
        return len(self._dropped)
