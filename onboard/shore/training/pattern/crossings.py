"""Ferry crossings in track history, and what could be known of each beforehand."""

import sys
from collections.abc import Iterable, Sequence
from typing import NamedTuple, Self

import numpy as np
import shapely

from onboard.advice.predict.pattern.inputs import LEAST_SINE, UNDER_WAY_MPS, WITHIN_M, WITHIN_S
from onboard.advice.predict.pattern.runs import Runs, Sightings, offset_m
from onboard.errors import UserError
from onboard.geo import KNOT_MPS, Array, norm, vector
from onboard.picture.geometry.cpa import cross
from onboard.shore.history import History, Track
from onboard.shore.history.load import progress_bars
from onboard.shore.history.store import DAY_S

LEADS_S = (60, 120, 180)
LATER_S = 120
# A straight line between fixes further apart than this says little of where she crossed.
LONGEST_STEP_S = 200.0
SHORTEST_STEP_S = 10.0
_WINDOW_S = 7200
_BEFORE_S, _AFTER_S = 1800, 3600  # room for the trails, and for the ferry to reach her berth


class Samples(NamedTuple):
    own: Sightings
    target: Sightings
    destination: Array  # (n, 2) latitude and longitude of her next stop; NaN if none was seen
    ahead: Array  # the ferry reached the crossing point first
    time_s: Array  # when the first of the two reached it
    lead_s: Array  # how long before that the sightings were
    # These two are hindsight, for scoring and never for an input.
    point: Array  # (n, 2) latitude and longitude of the crossing
    later_m: Array  # (n, 2) where the target was LATER_S on, from her reckoned position; or NaN

    @property
    def day_s(self) -> Array:
        return self.time_s // DAY_S * DAY_S

    def take(self, rows: Array) -> "Samples":
        own, target, *columns = self
        return Samples(own.take(rows), target.take(rows), *(each[rows] for each in columns))

    @classmethod
    def join(cls, parts: Sequence[Self]) -> Self:
        own, target, *columns = zip(*parts, strict=True)
        ships = [Sightings(*map(np.concatenate, zip(*ship, strict=True))) for ship in (own, target)]
        return cls._make([*ships, *map(np.concatenate, columns)])


def join_tracks(tracks: Iterable[Track], step_s: float) -> tuple[Runs, Array]:
    """The first fix in each `step_s`, and the velocity that each reported."""
    parts = []
    for mmsi, *columns in tracks:
        kept = np.unique(np.asarray(columns[0]) // step_s, return_index=True)[1]
        parts.append([np.full(len(kept), mmsi), *np.array(columns)[:, kept]])
    ids, time_s, lat, lon, sog_kn, cog_deg, _ = map(np.concatenate, zip(*parts, strict=True))
    return Runs(ids, time_s, lat, lon), vector(sog_kn * KNOT_MPS, cog_deg)


def _crossings(runs: Runs, ferries: Array) -> tuple[Array, Array, Array, Array]:
    """The ferry's fix and the other ship's before each crossing, and when each ship got there."""
    step_m, step_s = runs.steps()
    steps = np.flatnonzero(
        runs.joined & (step_s <= LONGEST_STEP_S) & (norm(step_m) >= UNDER_WAY_MPS * step_s)
    )
    boxes = shapely.box(runs.lon[steps], runs.lat[steps], runs.lon[steps + 1], runs.lat[steps + 1])
    by_ferry = np.isin(runs.ids[steps], ferries)
    ferry_box, other_box = shapely.STRtree(boxes).query(boxes[by_ferry])
    own, target = steps[by_ferry][ferry_box], steps[other_box]
    skew = cross(step_m[own], step_m[target])
    steep = np.abs(skew) >= LEAST_SINE * norm(step_m[own]) * norm(step_m[target])
    kept = steep & (runs.ids[own] != runs.ids[target])
    own, target, skew = own[kept], target[kept], skew[kept]
    apart_m = offset_m(runs.lat[own], runs.lon[own], runs.lat[target], runs.lon[target])
    own_part, target_part = (cross(apart_m, step_m[ship]) / skew for ship in (target, own))
    own_s = runs.time_s[own] + own_part * step_s[own]
    target_s = runs.time_s[target] + target_part * step_s[target]
    kept = (own_part >= 0) & (own_part < 1) & (target_part >= 0) & (target_part < 1)
    kept &= np.abs(own_s - target_s) <= WITHIN_S
    own, target, own_s, target_s = own[kept], target[kept], own_s[kept], target_s[kept]
    first_s = np.minimum(own_s, target_s)
    own_m, target_m = (
        runs.moved_m(ship, (first_s - runs.time_s[ship])[:, None])[0][:, 0]
        for ship in (own, target)
    )
    kept = norm(apart_m[kept] + target_m - own_m) <= WITHIN_M
    return own[kept], target[kept], own_s[kept], target_s[kept]


def _samples(runs: Runs, reported_mps: Array, ferries: Array) -> Samples:
    own, target, own_s, target_s = (
        np.repeat(column, len(LEADS_S)) for column in _crossings(runs, ferries)
    )
    lead_s = np.resize(np.array(LEADS_S, float), len(own))
    first_s = np.minimum(own_s, target_s)
    now_s = first_s - lead_s
    part = (own_s - runs.time_s[own]) / (runs.time_s[own + 1] - runs.time_s[own])
    point = np.stack([of[own] + part * (of[own + 1] - of[own]) for of in (runs.lat, runs.lon)], -1)
    own, target = runs.fix_before(own, now_s), runs.fix_before(target, now_s)
    seen = runs.sightings(target, now_s, reported_mps[target])
    moved_m, moved_s = runs.moved_m(target, seen.age_s[:, None] + LATER_S)
    ended = moved_s < seen.age_s[:, None] + LATER_S - 1
    return Samples(
        runs.sightings(own, now_s, reported_mps[own]),
        seen,
        runs.next_stops(UNDER_WAY_MPS)[own],
        own_s < target_s,
        first_s,
        lead_s,
        point,
        np.where(ended, np.nan, moved_m[:, 0] - seen.advance_m),
    ).take((own >= 0) & (target >= 0))


def find_samples(history: History) -> Samples:
    """Every crossing at each lead, a few hours at a time. Two ferries give one from each bridge."""
    ferries = [mmsi for mmsi, vessel in history.vessels.items() if vessel.ferry]
    if not ferries:
        ferries = list(history.vessels)
        print("No vessel is known to be a ferry (see --vessels), so all count.", file=sys.stderr)
    query = f"SELECT DISTINCT floor(time_s / {_WINDOW_S}) * {_WINDOW_S} FROM fixes ORDER BY 1"
    parts = []
    with progress_bars() as bars:
        windows = history.db.execute(query).fetchall()
        for (start_s,) in bars.track(windows, description="Finding crossings"):
            end_s = start_s + _WINDOW_S
            tracks = history.tracks(start_s - _BEFORE_S, end_s + _AFTER_S)
            found = _samples(*join_tracks(tracks, SHORTEST_STEP_S), np.array(ferries))
            parts.append(found.take((found.time_s >= start_s) & (found.time_s < end_s)))
    samples = Samples.join(parts)
    if not len(samples.ahead):
        raise UserError(
            "no ferry crossings in these tracks: a crossing is at 30-150°,"
            " both ships at 3 kn or more, within 10 minutes and 1 NM"
        )
    return samples
