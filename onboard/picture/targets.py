"""Targets: which report belongs to which ship, and when she is lost."""

import math
from struct import Struct

from onboard.geo import KNOT_MPS
from onboard.nmea.reports import Position, Static
from onboard.picture.dating import LATE_S, Dating
from onboard.picture.hull import Hull, to_centre_m
from onboard.picture.scene import TWIN
from onboard.picture.track import Noise, Track

AIS = Noise(position_m=3.0, speed_mps=0.06, course_deg=1.0, wander_per_s=0.02, baseline_s=4.0)
KEPT_LOST_S = 300.0
# A target's row of the picture: her motion, and then what she says of herself. It is packed, so
# that a slice's table is only the rows joined.
ROW, MOTION_BYTES = Struct("8d 6d"), Struct("8d").size
_SLOW_LOST_S = 540.0  # three missed reports from a ship at rest
_RIVAL_S = 400.0
_MAX_TWINS = 4
_MAX_HULLS = 2500  # a ship being tracked keeps hers regardless
_NO_STATUS = 15
_MOORED = (1, 5)  # at anchor, moored


class Target(Track):
    __slots__ = (
        "blue_sign",
        "dropped_s",
        "heading_deg",
        "hull",
        "id",
        "intervals_s",
        "kind",
        "lost_s",
        "row",
        "second",
        "status",
        "threatens",
    )

    def __init__(
        self, target_id: int, hull: Hull, noise: Noise, time_s: float, lat: float, lon: float
    ) -> None:
        super().__init__(noise, time_s, lat, lon)
        self.id, self.hull = target_id, hull
        self.kind = "radar"
        self.heading_deg: float | None = None
        self.lost_s = self.dropped_s = math.inf
        self.second, self.status, self.blue_sign = 0, _NO_STATUS, False
        self.intervals_s = 0.0, 0.0
        self.threatens = False  # she was lost while closing
        self.row = b""

    def refresh(self) -> None:
        """Keep her row of the picture ready, since most ships do not report in most slices."""
        hull, lat, lon, heading_deg = self.hull, self.lat, self.lon, self.heading_deg
        if (hull.ahead_m or hull.starboard_m) and (heading_deg is not None or self.speed_mps > 0.5):
            along_deg = self.course_deg if heading_deg is None else heading_deg
            lat, lon = self.moved(*to_centre_m(hull.ahead_m, hull.starboard_m, along_deg))
        self.row = ROW.pack(
            lat, lon, self.east_mps, self.north_mps, self.time_s, self.lost_s,
            math.nan if heading_deg is None else heading_deg, self.steered_s is not None,
            hull.length_m, hull.beam_m, hull.draught_m, hull.ship_type, self.status, self.blue_sign,
        )  # fmt: skip

    def hear(self, time_s: float, report: Position, lat: float, lon: float) -> None:
        _, _, message_type, _, _, speed_mps, course_deg, heading_deg, second, status = report[:10]
        interval_s, self.second = time_s - self.time_s, second
        if interval_s < -2:
            return  # overtaken by a newer report
        if interval_s >= 1:
            self.intervals_s = self.intervals_s[1], interval_s
        if course_deg is None and not self.trail:
            course_deg = heading_deg
        self.update(time_s, lat, lon, speed_mps, course_deg)
        self.heading_deg, self.status, self.blue_sign = heading_deg, status, report.blue_sign
        # She is lost after about five of the intervals at which ITU-R M.1371 has her report.
        speed_kn = self.speed_mps / KNOT_MPS
        if message_type == 18 or message_type == 19:
            self.kind, lost_s = "B", _SLOW_LOST_S if speed_kn <= 2 else 150.0
        elif message_type == 27 or speed_kn <= (3 if status in _MOORED else 0.5):
            self.kind, lost_s = "A", _SLOW_LOST_S
        else:
            self.kind, lost_s = "A", 60.0 if speed_kn <= 14 else 40.0
        if 2.5 * self.intervals_s[1] > lost_s:  # a shore feed may pass on one report a minute
            lost_s = max(lost_s, min(2.5 * min(self.intervals_s), _SLOW_LOST_S))
        self.lost_s = self.time_s + lost_s
        self.dropped_s = self.lost_s + KEPT_LOST_S
        self.refresh()


def _confirms(
    rival: Target, ships: list[Target], time_s: float, report: Position, lat: float, lon: float
) -> bool:
    """While the known ship is still heard, two wild fixes must not pass for a second one."""
    if rival.steered_s is None or all(ship.time_s < rival.time_s for ship in ships):
        return rival.could_reach(time_s, lat, lon, report.speed_mps)
    return rival.miss_m(time_s, lat, lon) < 60 + (time_s - rival.time_s) * (1 + rival.speed_mps / 2)


class AisTargets:
    def __init__(self) -> None:
        self.ships: dict[int, Target] = {}
        self._hulls: dict[int, Hull] = {}  # they outlive tracks: names come only every 6 minutes
        self.dating = Dating()
        self._shared: set[int] = set()  # MMSIs that more than one ship has sent
        self._rivals: dict[int, Target] = {}  # by MMSI: a fix that no known ship could have sent

    def hull(self, mmsi: int) -> Hull:
        ship = self.ships.get(mmsi)
        hull = self._hulls.pop(mmsi, None) or (ship.hull if ship else Hull())
        if len(self._hulls) >= _MAX_HULLS:
            del self._hulls[next(iter(self._hulls))]
        self._hulls[mmsi] = hull
        return hull

    def static(self, report: Static) -> None:
        self.hull(report.mmsi).learn(report)
        for ship in self.sending(report.mmsi):
            ship.refresh()

    def sending(self, mmsi: int) -> list[Target]:
        if mmsi not in self._shared:
            return [self.ships[mmsi]] if mmsi in self.ships else []
        ids = range(mmsi, _MAX_TWINS * TWIN, TWIN)
        return [self.ships[target_id] for target_id in ids if target_id in self.ships]

    def repeats(self, report: Position) -> bool:
        """A second receiver gives each report twice, and a stuck multiplexer gives it for ever."""
        ship = self.ships.get(report.mmsi)
        if ship is None or report.second != ship.second or report.second >= 60:
            return False
        return ship.speed_mps > 1 and (report.lat, report.lon) == ship.trail[-1][1:3]

    def position(self, now_s: float, utc_s: float, report: Position, input_s: float = 0.0) -> bool:
        """False for a wild fix. `input_s` is how late her input is known to be."""
        mmsi, lat, lon = report.mmsi, report.lat, report.lon
        if lat is None or lon is None:
            return True
        ships = self.sending(mmsi)
        known = ships[0] if ships else None
        if report.message_type == 27 and known and now_s < known.lost_s:
            return True  # good to 185 m, so no match for the reports in hand
        second, shown_s = report.second, None
        if second < 60 and second != (known.second if known else 0):  # the field may be stuck
            shown_s = (utc_s - second) % 60
        only = known if len(ships) == 1 else None
        age_s = self.dating.age_s(now_s, shown_s, report, only, input_s)
        time_s = now_s - age_s
        if only and age_s >= LATE_S and time_s < only.time_s:
            only.second = second
            return True  # she may have turned since, so this is no evidence of a second ship
        if len(ships) > 1:
            ships.sort(key=lambda ship: ship.miss_m(time_s, lat, lon))
        for ship in ships:
            if ship.could_reach(time_s, lat, lon, report.speed_mps):
                ship.hear(time_s, report, lat, lon)
                return True
        rival = self._rivals.pop(mmsi, None)
        if ships and rival and _confirms(rival, ships, time_s, report, lat, lon):
            if time_s - rival.time_s < 1 and rival.miss_m(rival.time_s, lat, lon) < 1:
                self._rivals[mmsi] = rival  # the same fix, through a second receiver
                return False
            self._admit(rival, ships, time_s)
            rival.hear(time_s, report, lat, lon)
            return True
        ship = Target(mmsi, self.hull(mmsi), AIS, time_s, lat, lon)
        ship.hear(time_s, report, lat, lon)
        (self._rivals if ships else self.ships)[mmsi] = ship
        return not ships

    def _admit(self, rival: Target, ships: list[Target], time_s: float) -> None:
        """Two fixes agree. Either the ship is really there, or a second ship has her MMSI."""
        quietest = min(ships, key=lambda ship: ship.time_s)
        overdue = time_s - quietest.time_s > 1.5 * min(quietest.intervals_s)
        if (overdue and quietest.time_s < rival.time_s) or len(ships) == _MAX_TWINS:
            # If she was a second ship after all, her next report brings her back.
            self._rivals[rival.id % TWIN] = quietest
            rival.id = quietest.id
        else:
            self._shared.add(rival.id % TWIN)
            ids = range(rival.id % TWIN, _MAX_TWINS * TWIN, TWIN)
            rival.id = next(target_id for target_id in ids if target_id not in self.ships)
        self.ships[rival.id] = rival

    def forget(self, now_s: float) -> None:
        for gone in [ship.id for ship in self.ships.values() if ship.dropped_s < now_s]:
            del self.ships[gone]
        if self._shared:
            self._shared = {target_id % TWIN for target_id in self.ships if target_id >= TWIN}
        self.dating.forget(now_s)
        self._rivals = {
            mmsi: rival for mmsi, rival in self._rivals.items() if now_s - rival.time_s < _RIVAL_S
        }
