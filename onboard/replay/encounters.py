"""Encounters: each spell for which a target was near, had an alert, or shaped the advice."""

import math
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from onboard.bridge.alerts import PRIORITIES, iso_time
from onboard.events import SLICE_S
from onboard.geo import NAUTICAL_MILE_M, Array, Frame, norm
from onboard.picture.geometry import cpa
from onboard.picture.geometry.outlines import outlines
from onboard.picture.geometry.passes import OwnTracks, Passes
from onboard.picture.scene import Own, mmsi_of, ship_label
from onboard.record import Slice

WATCHED_M = NAUTICAL_MILE_M / 2
OVER_AFTER_S = 60
_LEVELS = {None: 0} | {name: level for level, name in PRIORITIES.items()}
_GIVING_WAY = ("9", "10", "15", "16", "18")  # the rules under which own ship keeps clear


@dataclass
class Encounter:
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
    role: str | None = None  # "stand on" or "give way", as the advice said
    rule: str | None = None
    seen: bool = True  # False: she was still closing when last measured
    moored: bool = False
    notable: bool = False  # she came inside the policy radius, had an alert or shaped the advice

    @property
    def label(self) -> str:
        return ship_label(self.name, self.id)


class _Sample(NamedTuple):
    time_s: float
    own_east_m: float
    own_north_m: float
    own_heading_deg: float
    east_m: float  # the target's, from own ship
    north_m: float


class _Spell:
    """An encounter that is still going on."""

    def __init__(self, item: Slice, row: int) -> None:
        time, name = item.record["time"], item.scene.traffic.ids[row]
        self.encounter = Encounter(time, time, name, mmsi_of(name))
        self.samples: list[_Sample] = []
        self.range_m = self.least_m = math.inf
        self.mattered_s = item.time_s
        self.nearest = item, row
        self._named = False

    def measure(self, item: Slice, row: int, range_m: float, sample: _Sample) -> None:
        self.samples.append(sample)
        self.range_m = range_m
        self.encounter.name = item.scene.traffic.names[row] or self.encounter.name
        if range_m < self.least_m:
            self.least_m, self.nearest = range_m, (item, row)

    def lose(self, heard_s: float) -> None:
        """No report has borne out the positions since her last one."""
        while len(self.samples) > 1 and self.samples[-1].time_s > heard_s:
            self.samples.pop()

    def describe(self, target: dict[str, Any], advice: dict[str, Any] | None) -> None:
        encounter = self.encounter
        if encounter.pattern is None:  # the earliest call, since a late one is easy
            encounter.pattern = target["pattern"]
            encounter.bow_probability = target["bow_probability"]
        # The geometry of a ship far off may differ from the one that the advice went by.
        if not self._named and advice and advice.get("target_id") == encounter.id:
            self._named, encounter.encounter = True, target["encounter"] or encounter.encounter
        encounter.encounter = encounter.encounter or target["encounter"]

    def hear(self, advice: dict[str, Any]) -> None:
        encounter, rule = self.encounter, advice.get("rule")
        if "stand on" in advice["text"].lower():
            encounter.role, encounter.rule = "stand on", rule
        elif encounter.role is None and rule:
            encounter.role, encounter.rule = "give way" if rule in _GIVING_WAY else None, rule

    def close(self, frame: Frame, lost_from_view: bool) -> Encounter:
        (item, row), encounter, track = self.nearest, self.encounter, np.array(self.samples)
        own, traffic, route = item.scene.own, item.scene.traffic, item.record["route"]
        assert own is not None
        here = Frame(own.lat, own.lon)
        berths_m = np.array([here.to_metres(t["lat"], t["lon"]) for t in route["terminals"]])
        outline = outlines(traffic, berths_m, route["arrival_radius_m"])[row : row + 1]
        # Nothing is known of what happened in a gap, so each unbroken run is measured alone.
        runs = np.split(track, np.flatnonzero(np.diff(track[:, 0]) > SLICE_S) + 1)
        runs = [_round_the_closest(run) for run in runs]
        passed, run = min(
            ((Passes(outline, *_tracks(run, own)).one(0, 0), run) for run in runs),
            key=lambda found: found[0].distance_m,
        )
        time_s = run[0, 0] + passed.in_s
        place_m = np.array([np.interp(time_s, run[:, 0], run[:, k]) for k in (1, 2)])
        encounter.lat, encounter.lon = (round(float(x), 7) for x in frame.to_degrees(place_m))
        encounter.closest_m = round(passed.distance_m, 1)
        encounter.closest_time, encounter.end = iso_time(round(time_s)), iso_time(track[-1, 0])
        before_gap = time_s >= run[-1, 0] and (lost_from_view or run is not runs[-1])
        encounter.seen = not (before_gap or (time_s <= run[0, 0] and run is not runs[0]))
        if (encounter.role, encounter.rule, encounter.encounter) == (None, "13", "overtaking"):
            encounter.role = "give way"  # the rule is also named when own ship is overtaken
        encounter.passed = passed.side if encounter.seen else None
        length_m, domain_m = float(traffic.length_m[row]), float(traffic.domain_m[row])
        encounter.length_m = None if math.isnan(length_m) else round(length_m, 1)
        encounter.domain_m, encounter.moored = round(domain_m, 1), bool(outline.moored[0])
        limits_m = np.array([encounter.closest_m, domain_m, domain_m * _policy_domains(item)])
        encounter.grade = int(cpa.grade(*limits_m))
        encounter.notable |= encounter.grade < 3 and not encounter.moored
        return encounter


def _round_the_closest(run: Array) -> Array:
    """To cross her old wake minutes later says nothing of how she was passed."""
    closest_s = run[norm(run[:, 4:6]).argmin(), 0]
    return run[np.abs(run[:, 0] - closest_s) <= OVER_AFTER_S]


def _tracks(run: Array, own: Own) -> tuple[OwnTracks, Array]:
    times_s = run[:, 0] - run[0, 0]
    ends_s = times_s[-1:] + 1e-6
    if len(run) == 1:  # a track needs two ends
        run, times_s = run.repeat(2, 0), np.array([0.0, SLICE_S])
    east_m, north_m, heading_deg = run.T[1:4, :, None]
    tracks = OwnTracks(east_m, north_m, heading_deg, own.length_m, own.beam_m, times_s, ends_s)
    return tracks, (run[:, 1:3] + run[:, 4:6])[None]


def _policy_domains(item: Slice) -> float:
    own = item.record["own"]
    return float(own["policy_radius_m"] / own["domain_m"])


class Encounters:
    """Those of one crossing. Only measured positions count, and never a lost ship's guessed one."""

    def __init__(self, frame: Frame) -> None:
        self._frame = frame
        self._open: dict[int, _Spell] = {}
        self._over: list[Encounter] = []
        self._now_s = 0.0

    def add(self, item: Slice) -> None:
        self._now_s, own = item.time_s, item.scene.own
        if own is not None and not item.scene.distrust and len(item.scene.traffic):
            self._watch(item, own)
        for name, spell in list(self._open.items()):
            if item.time_s - spell.mattered_s > OVER_AFTER_S:
                self._close(name)

    def finish(self, *, cut_short: bool) -> list[Encounter]:
        """In the order in which they came closest. `cut_short`: own ship had not arrived."""
        for name in list(self._open):
            self._close(name, cut_short)
        return sorted(self._over, key=lambda encounter: encounter.closest_time)

    def _close(self, name: int, cut_short: bool = False) -> None:
        spell = self._open.pop(name)
        lost_from_view = cut_short or spell.samples[-1].time_s < self._now_s
        self._over.append(spell.close(self._frame, lost_from_view))

    def _watch(self, item: Slice, own: Own) -> None:
        record, traffic, advice = item.record, item.scene.traffic, item.record["advice"]
        sides = {passing["id"]: passing["side"] for passing in advice["passings"]} if advice else {}
        alerts = {
            alert["target_id"]: alert["priority"]
            for alert in reversed(record["alerts"])
            if alert["state"] != "rectified"
        }
        named = advice.get("target_id") if advice else None
        ranges_m = norm(traffic.position_m)
        near = ranges_m < np.maximum(traffic.domain_m * _policy_domains(item), WATCHED_M)
        mattering = {traffic.ids[row] for row in near.nonzero()[0].tolist()}
        mattering.update(sides, alerts, [named] if named else ())
        if not (mattering or self._open):
            return
        rows = dict(zip(traffic.ids, range(len(traffic)), strict=True))
        heading_deg = own.course_deg if own.heading_deg is None else own.heading_deg
        own_state = item.time_s, *self._frame.to_metres(own.lat, own.lon).tolist(), heading_deg
        for name in sorted((mattering | self._open.keys()) & rows.keys()):
            row, spell = rows[name], self._open.get(name)
            if not traffic.lost[row]:
                spell = self._open[name] = spell or _Spell(item, row)
                range_m = float(ranges_m[row])
                if name in mattering or (spell.encounter.notable and range_m < spell.range_m - 1):
                    spell.mattered_s = item.time_s
                sample = _Sample(*own_state, *traffic.position_m[row].tolist())
                spell.measure(item, row, range_m, sample)
            elif spell is None:
                continue
            else:
                spell.lose(item.time_s - float(traffic.age_s[row]))
                spell.mattered_s = item.time_s if name in mattering else spell.mattered_s
            if name in sides or name in alerts or name == named:
                encounter = spell.encounter
                encounter.notable = True
                encounter.plan_side = sides.get(name, encounter.plan_side)
                encounter.alert = max(encounter.alert, alerts.get(name), key=_LEVELS.__getitem__)
                if name == named:
                    spell.hear(advice)
        for target in record["targets"]:
            if spell := self._open.get(target["id"]):
                spell.describe(target, advice)
