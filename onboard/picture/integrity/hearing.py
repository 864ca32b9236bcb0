"""Whether AIS shows every ship that sends it, and shows her promptly.

An empty river is not a dead receiver. Ships that all fall silent together are.
"""

import math
from dataclasses import dataclass
from statistics import median

from onboard.geo import NAUTICAL_MILE_M, norm
from onboard.nmea.reports import Alarm
from onboard.picture.dating import Late
from onboard.picture.geometry.cpa import STOPPED_MPS
from onboard.picture.integrity.assessment import Assessment
from onboard.picture.integrity.sight import lost_within
from onboard.picture.scene import FILLING, Traffic
from onboard.picture.sources import SILENT_S, Sources
from onboard.picture.targets import Target
from onboard.picture.track import Track

FILLS_S = 185.0  # a ship at rest reports every three minutes
REFILLS_S = 30.0  # after a short outage those at rest are still known, and the others report by now
NEAR_M = 2 * NAUTICAL_MILE_M  # any working receiver hears this far
_OVERDUE = 0.6  # of the time after which a ship is lost: three of her reports
_LATE_REPORTS_S = 60.0
_DEAFENING = (2, 3, 4, 6)  # IEC 61993-2: the antenna, either channel's receiver, general failure
_UNSEEN = (1, 26)  # the transmitter, no position to send
_ALARM_KEPT_S = 600.0
_ALARM_REPEATS_S = 30.0


@dataclass(slots=True)
class _Alarm:
    text: str
    until_s: float


class Hearing:
    def __init__(self, started_s: float) -> None:
        self.heard_s = -math.inf  # from any other station
        self.silent = False
        self._started_s = started_s
        self._full_s: float | None = None
        self._failed_s = math.inf
        self._deaf_s: float | None = None  # `heard_s` when the receiver was found to be deaf
        self._alarms: dict[int, _Alarm] = {}

    def alarm(self, time_s: float, report: Alarm) -> None:
        if report.number is None:
            self._alarms.clear()
        elif not report.active:
            self._alarms.pop(report.number, None)
        elif report.number < 100:  # the rest are the maker's own
            # One that is repeated, as it should be, has ended when the repeats do.
            kept_s = 3 * _ALARM_REPEATS_S if report.number in self._alarms else _ALARM_KEPT_S
            self._alarms[report.number] = _Alarm(report.text or "no text", time_s + kept_s)

    def judge(
        self,
        now_s: float,
        sources: Sources,
        late: dict[int, Late],
        others: list[Target],
        traffic: Traffic,
        own: Track | None,
        found: Assessment,
    ) -> None:
        """`others` are the AIS targets without own ship."""
        any_s = sources.ais_heard_s()
        if dead := sources.dead_transponder(now_s):
            found.withhold_advice(f"AIS on {dead.name} has stopped", dead.ais_s)
        self.silent = now_s - max(any_s, self._started_s) >= SILENT_S
        faults, doubt = self._alarm_faults(now_s, found), None
        if self.silent:
            text = "AIS is silent: an empty picture is not clear water"
            faults.append(("ais_silent", text, sources.ais_heard_s(even_if_down=True)))
        elif now_s - self.heard_s >= SILENT_S:
            doubt = self._check_silence(now_s, others, own)
            if self._deaf_s == self.heard_s:
                text = "AIS hears no other ship: they all fell silent together"
                faults.append(("ais_deaf", text, self.heard_s))
        elif late_s := _lateness_s(now_s, late, others):
            faults.append(("ais_late", f"AIS arrives about {late_s:.0f} s late", math.nan))
        elif _most_near_ships_are_lost(traffic):
            faults.append(("ais_deaf", "AIS has lost most of the ships nearby", math.nan))
        for key, text, heard_s in faults:
            found.warn(key, text, heard_s)
        if doubt:
            found.withhold_clear(doubt)
        if self._filling(now_s, any_s, bool(faults)):
            found.withhold_clear(FILLING)
        if self.heard_s == -math.inf:
            doubt = "no other station has been heard"
        if faults:
            found.rate("ais", "AIS", "failed", faults[0][1], not self.silent)
        else:
            doubt = doubt or next((alarm.text for alarm in self._alarms.values()), None)
            found.rate("ais", "AIS", "doubtful" if doubt else "good", doubt or "", True)

    def _filling(self, now_s: float, any_s: float, failed: bool) -> bool:
        if self._full_s is None:
            if any_s == -math.inf:
                return True
            self._full_s = any_s + FILLS_S
        if failed:
            self._failed_s = min(self._failed_s, now_s - SILENT_S)
            refills_s = REFILLS_S if now_s - self._failed_s < FILLS_S else FILLS_S
            self._full_s = max(self._full_s, now_s + refills_s)
        else:
            self._failed_s = math.inf
        return now_s < self._full_s

    def _alarm_faults(self, now_s: float, found: Assessment) -> list[tuple[str, str, float]]:
        faults = []
        for number, alarm in list(self._alarms.items()):
            key, text = f"ais_alarm:{number}", f"The AIS transponder reports: {alarm.text}"
            if alarm.until_s < now_s:
                del self._alarms[number]
            elif number in _DEAFENING:
                faults.append((key, text, math.nan))
            elif number in _UNSEEN:
                found.warn(key, f"{text}. Other ships may not see own ship", blinds=False)
        return faults

    def _check_silence(self, now_s: float, others: list[Target], own: Track | None) -> str | None:
        """Find the receiver deaf, or give the doubt that one silent ship leaves."""
        missed = [ship for ship in others if self.heard_s < _due_s(ship) < now_s]
        near = sum(
            own is not None and own.miss_m(own.time_s, s.lat, s.lon) < NEAR_M for s in missed
        )
        if len(missed) >= (2 if near else 3):
            self._deaf_s = self.heard_s
        return "the only ship that AIS heard has fallen silent" if near else None


def _due_s(ship: Target) -> float:
    return ship.time_s + _OVERDUE * (ship.lost_s - ship.time_s)


def _most_near_ships_are_lost(traffic: Traffic) -> bool:
    """A broken antenna still hears a ship that is very close."""
    if len(lost_within(traffic, NEAR_M)) < 3:
        return False
    near = (norm(traffic.position_m) < NEAR_M) & (norm(traffic.velocity_mps) > STOPPED_MPS)
    near &= [kind == "A" for kind in traffic.classes]
    return bool((near & traffic.lost).sum() >= 3 * max((near & ~traffic.lost).sum(), 1))


def _lateness_s(now_s: float, runs: dict[int, Late], others: list[Target]) -> float | None:
    """One ship may have a wrong clock. Most of them do not."""
    if len(runs) < 2:
        return None
    late = {
        mmsi: one.late_s
        for mmsi, one in runs.items()
        if one.first_s + 1 < one.last_s > now_s - _LATE_REPORTS_S
    }
    prompt = sum(
        ship.speed_mps > STOPPED_MPS and now_s - ship.time_s < SILENT_S and ship.id not in runs
        for ship in others
    )
    return 5 * round(median(late.values()) / 5) if len(late) >= max(2, 2 * prompt) else None
