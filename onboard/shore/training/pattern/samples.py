"""The questions that the model would have been asked aboard, and what then happened."""

import sys
from collections.abc import Sequence
from typing import Any, NamedTuple, cast

import numpy as np
from scipy.spatial import KDTree

from onboard.advice.predict.nearby import NEAR_M
from onboard.advice.predict.pattern.habits import KNOTS_S
from onboard.advice.predict.pattern.inputs import CROSSING_MPS, across, between_m, will_cross
from onboard.advice.predict.pattern.runs import Runs, Sightings, offset_m, on_globe_m
from onboard.errors import UserError
from onboard.geo import Array, norm
from onboard.picture.geometry.cpa import STOPPED_MPS, cross
from onboard.shore.history import History
from onboard.shore.history.load import progress_bars
from onboard.shore.training.pattern.tracks import OLDEST_S, Reports, as_live, join_tracks

ASKED_EVERY_S = 30.0
_STEP_S = 40.0
_FUTURE_S = np.arange(0.0, 721.0, _STEP_S)
_WINDOW_S = 7200
_BEFORE_S, _AFTER_S = 600, 3600  # room for the trails, and for the ferry to reach its berth
_MOST_ASKED, _MOST_SAILINGS = 4000, 300  # in one window
_STOPPED_SHARE = 0.3  # a stopped ship is this likely to be picked, beside one under way


class Crossings(NamedTuple):
    """Pairs with a crossing in prospect."""

    time_s: Array
    own: Sightings
    target: Sightings
    destination: Array  # (n, 2) latitude and longitude of the ferry's next stop
    # The rest is hindsight, of the first place where the two tracks really crossed.
    lead_s: Array  # until the first ship got there; NaN if they never crossed
    ahead: Array  # that was the ferry
    point_m: Array  # (n, 2) from the ferry's latest fix


class Sailings(NamedTuple):
    """Ships at the moment of a report."""

    time_s: Array
    ships: Sightings
    off_m: Array  # (n, KNOTS_S, 2) hindsight: from the straight line to the ship; NaN once unheard


def take[T](table: T, rows: Array) -> T:
    """Some rows of an array, or of each column of a table."""
    whole: Any = table
    if isinstance(whole, np.ndarray):
        return cast(T, whole[rows])
    return cast(T, whole._make(take(column, rows) for column in whole))


def join(parts: Sequence[Any]) -> Any:
    """Tables of one kind, or arrays, end to end."""
    if isinstance(parts[0], np.ndarray):
        return np.concatenate(parts)
    return parts[0]._make(map(join, zip(*parts, strict=True)))


def _first_crossing(own_m: Array, target_m: Array) -> tuple[Array, Array, Array]:
    """When each ship reached it, NaN with none, and where it is. Tracks are at _FUTURE_S."""
    own_run, target_run = np.diff(own_m, axis=1)[:, :, None], np.diff(target_m, axis=1)[:, None]
    apart_m = target_m[:, None, :-1] - own_m[:, :-1, None]
    skew = cross(own_run, target_run) + 1e-9
    own_part, target_part = cross(apart_m, target_run) / skew, cross(apart_m, own_run) / skew
    met = (np.minimum(own_part, target_part) >= 0) & (np.maximum(own_part, target_part) < 1)
    met &= across(own_run / _STEP_S, target_run / _STEP_S)
    own_s = np.where(met, _FUTURE_S[:-1, None] + own_part * _STEP_S, np.inf)
    target_s = np.where(met, _FUTURE_S[:-1] + target_part * _STEP_S, np.inf)
    pair, steps = np.arange(len(met)), met.shape[1]
    own_step, step = divmod((own_s + target_s).reshape(-1, steps**2).argmin(axis=1), steps)
    first = pair, own_step, step
    point_m = own_m[pair, own_step] + own_run[pair, own_step, 0] * own_part[first][:, None]
    return np.where(met[first], own_s[first], np.nan), target_s[first], point_m


def _looks(runs: Runs, times_s: Array) -> tuple[Array, Array]:
    """Each time, once for every run that spans it, and that run's latest fix by then."""
    starts = np.unique(runs.first)
    spans = (runs.time_s[starts, None] <= times_s) & (
        times_s < runs.time_s[runs.last[starts], None]
    )
    run, look = np.nonzero(spans)
    return times_s[look], runs.fix_before(starts[run], times_s[look])


def _crossings(
    reports: Reports, ferries: Array, times_s: Array, rng: np.random.Generator
) -> Crossings:
    runs = reports.runs
    now_s, fixes = _looks(runs, times_s)
    ships = runs.sightings(fixes, now_s, reports.reported_mps[fixes])
    moving = np.flatnonzero((norm(ships.velocity_mps) >= CROSSING_MPS) & (ships.age_s <= OLDEST_S))
    ours = moving[np.isin(ships.ids[moving], ferries)]
    # Time is a further axis, so long that only ships at the same moment are near each other.
    places = np.column_stack([on_globe_m(ships.lat, ships.lon), now_s * NEAR_M])
    near = KDTree(places[ours]).sparse_distance_matrix(
        KDTree(places[moving]), 1.5 * NEAR_M, output_type="ndarray"
    )
    near.sort(order=["i", "j"])
    pairs = np.array([ours[near["i"]], moving[near["j"]]])
    own, target = map(ships.take, pairs)
    asked = will_cross(between_m(own, target), own.velocity_mps, target.velocity_mps)
    pairs = pairs[:, np.sort(rng.permutation(np.flatnonzero(asked))[:_MOST_ASKED])]
    own, target = map(ships.take, pairs)
    own_m, target_m = (
        runs.moved_m(fixes[rows], ships.age_s[rows, None] + _FUTURE_S)[0] for rows in pairs
    )
    target_m += offset_m(own.lat, own.lon, target.lat, target.lon)[:, None]
    own_s, target_s, point_m = _first_crossing(*np.array([own_m, target_m], np.float32))
    return Crossings(
        now_s[pairs[0]],
        own._replace(ids=0 * own.ids),  # as aboard
        target,
        runs.next_stops()[fixes[pairs[0]]],
        np.minimum(own_s, target_s),
        own_s < target_s,
        point_m,
    )


def _sailings(reports: Reports, start_s: float, rng: np.random.Generator) -> Sailings:
    runs = reports.runs
    fixes = np.flatnonzero(runs.joined) + 1
    fixes = fixes[(runs.time_s[fixes] >= start_s) & (runs.time_s[fixes] < start_s + _WINDOW_S)]
    fixes = rng.permutation(fixes)[: 4 * _MOST_SAILINGS]
    ships = runs.sightings(fixes, runs.time_s[fixes], reports.reported_mps[fixes])
    moved_m, after_s = runs.moved_m(fixes, KNOTS_S)
    moved_m[after_s < KNOTS_S - 1] = np.nan
    off_m = moved_m - ships.velocity_mps[:, None] * KNOTS_S[:, None]
    picked = (norm(ships.velocity_mps) > STOPPED_MPS) | (rng.random(len(fixes)) < _STOPPED_SHARE)
    return take(Sailings(ships.time_s, ships, off_m), np.flatnonzero(picked)[:_MOST_SAILINGS])


def find_samples(history: History, live: bool = False) -> tuple[Crossings, Sailings]:
    """From the reports as they were recorded, or `as_live`. Two ferries ask from each bridge."""
    ferries = [mmsi for mmsi, vessel in history.vessels.items() if vessel.ferry]
    if not ferries and not live:
        print("No vessel is known to be a ferry (see --vessels), so all count.", file=sys.stderr)
    query = f"SELECT DISTINCT floor(time_s / {_WINDOW_S}) * {_WINDOW_S} FROM fixes ORDER BY 1"
    crossings, sailings, rng = [], [], np.random.default_rng(0)
    with progress_bars() as bars:
        windows = history.db.execute(query).fetchall()
        for (start_s,) in bars.track(windows, description="Finding crossings"):
            end_s = start_s + _WINDOW_S
            reports = join_tracks(history.tracks(start_s - _BEFORE_S, end_s + _AFTER_S))
            if len(reports.runs) < 2:
                continue
            reports = as_live(reports) if live else reports
            times_s = np.arange(start_s, end_s, ASKED_EVERY_S * (1 + live))
            crossings.append(
                _crossings(reports, np.array(ferries or [*history.vessels]), times_s, rng)
            )
            sailings.append(_sailings(reports, start_s, rng))
    if not live and not any(np.isfinite(part.lead_s).any() for part in crossings):
        raise UserError(
            "no ferry crossings in these tracks: no ferry crossed the track of a moving ship"
            " that was near it at the time"
        )
    return join(crossings), join(sailings)
