"""Encounters: each spell for which a ship was near, had an alert, or shaped the advice."""

import math
from dataclasses import dataclass
from typing import Any

from onboard.bridge.alerts import PRIORITIES
from onboard.engine import Slice
from onboard.geo import signed_deg

OVER_AFTER_S = 60
CROSSING_DEG = (30, 150)
_LEVELS = {None: 0} | {name: level for level, name in PRIORITIES.items()}


@dataclass
class Encounter:
    """The fields are the columns of the CSV."""

    start: str
    end: str
    id: int
    mmsi: int | None = None
    name: str | None = None
    length_m: float | None = None
    encounter: str | None = None
    closest_m: float = math.inf
    closest_time: str = ""
    lat: float = 0.0
    lon: float = 0.0
    domain_m: float = 0.0
    grade: int = 3
    passed: str | None = None
    plan_side: str | None = None
    pattern: str | None = None
    bow_probability: float | None = None
    alert: str | None = None

    def see(self, target: dict[str, Any], record: dict[str, Any], range_m: float) -> None:
        self.end = record["time"]
        self.mmsi, self.name, self.length_m = target["mmsi"], target["name"], target["length_m"]
        self.alert = max(self.alert, target["alert"], key=_LEVELS.__getitem__)
        self.encounter = self.encounter or target["encounter"]
        if self.pattern is None:  # the earliest call, since a late one is easy
            self.pattern, self.bow_probability = target["pattern"], target["bow_probability"]
        if range_m < self.closest_m:
            self.closest_m, self.closest_time = range_m, record["time"]
            self.lat, self.lon = record["own"]["lat"], record["own"]["lon"]
            self.domain_m = target["domain_m"]
            self.grade = 1 if range_m < self.domain_m else target["grade"]
            self.passed = _side(target, record["own"])
            self.plan_side = target["plan_side"] or self.plan_side


def _side(target: dict[str, Any], own: dict[str, Any]) -> str:
    """Ahead or astern of a crossing ship; otherwise the hand on which own ship had her."""
    if min(target["sog_kn"] or 0, own["sog_kn"]) >= 1:
        angle_deg = signed_deg(target["cog_deg"] - own["cog_deg"])
        if CROSSING_DEG[0] <= abs(angle_deg) <= CROSSING_DEG[1]:
            # The ship that gets to the crossing point second sees the other's bearing draw ahead.
            to_starboard = signed_deg(target["bearing_deg"] - _closing_deg(target, own)) > 0
            return "astern" if to_starboard == (angle_deg > 0) else "ahead"
    return "starboard" if signed_deg(target["bearing_deg"] - own["cog_deg"]) > 0 else "port"


def _closing_deg(target: dict[str, Any], own: dict[str, Any]) -> float:
    """The direction of own ship's motion as the target sees it."""
    east, north = (
        own["sog_kn"] * part(math.radians(own["cog_deg"]))
        - target["sog_kn"] * part(math.radians(target["cog_deg"]))
        for part in (math.sin, math.cos)
    )
    return math.degrees(math.atan2(east, north))


class Encounters:
    def __init__(self) -> None:
        self._open: dict[int, tuple[Encounter, float]] = {}

    def add(self, item: Slice) -> list[Encounter]:
        """Take in one slice, and give the encounters that are over."""
        over = self.finish() if item.scene.afresh else []
        record = item.record
        passing_m = {}
        if item.risk and record["own"] and record["route"]["berth"] is None:
            passing_m = dict(zip(item.scene.traffic.ids, item.risk.passing_m.tolist(), strict=True))
        for target in record["targets"] if passing_m else ():
            if target["alert"] or target["plan_side"] or target["grade"] < 3:
                known, _ = self._open.get(target["id"], (None, None))
                encounter = known or Encounter(record["time"], record["time"], target["id"])
                encounter.see(target, record, round(passing_m[target["id"]], 1))
                self._open[target["id"]] = encounter, item.time_s
        ended = [
            key for key, (_, seen_s) in self._open.items() if item.time_s - seen_s > OVER_AFTER_S
        ]
        return over + [self._open.pop(key)[0] for key in ended]

    def finish(self) -> list[Encounter]:
        over, self._open = [encounter for encounter, _ in self._open.values()], {}
        return over
