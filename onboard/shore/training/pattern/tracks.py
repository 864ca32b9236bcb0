"""Track history as runs of fixes: as it was recorded, and as a bridge would have heard it."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from scipy.interpolate import CubicHermiteSpline

from onboard.advice.predict.pattern.runs import DEGREE_M, Runs
from onboard.geo import KNOT_MPS, Array, norm, signed_deg, vector
from onboard.shore.history import Track

SHORTEST_STEP_S = 10.0
OLDEST_S = 200.0  # a ship at rest reports every three minutes
_LIVE_STEP_S = 13.0
_WILD_MPS = 35.0


class Reports(NamedTuple):
    runs: Runs
    reported_mps: Array  # the velocity at each fix; NaN where none was reported


def join_tracks(tracks: Iterable[Track], step_s: float = SHORTEST_STEP_S) -> Reports:
    """The first fix in each `step_s`."""
    parts = []
    for mmsi, *columns in tracks:
        kept = np.unique(np.asarray(columns[0]) // step_s, return_index=True)[1]
        parts.append([np.full(len(kept), mmsi), *np.array(columns)[:, kept]])
    ids, time_s, lat, lon, sog_kn, cog_deg, _ = map(np.concatenate, zip(*parts, strict=True))
    return Reports(Runs(ids, time_s, lat, lon), vector(sog_kn * KNOT_MPS, cog_deg))


def sailed_mps(runs: Runs) -> Array:
    """For each fix, the mean velocity since the one before; NaN at the start of a run."""
    step_m, step_s = runs.steps()
    velocity_mps = step_m / step_s[:, None]
    velocity_mps[~runs.joined | (norm(velocity_mps) > _WILD_MPS)] = np.nan
    return np.vstack([[np.nan, np.nan], velocity_mps])


def as_live(reports: Reports) -> Reports:
    """Frequent reports with fresh velocities, on curves through the fixes.

    Public history has a fix a minute, and trees fitted to that alone would distrust the velocities
    that they are shown aboard. A curve knows the next fix, so nothing is scored on these.
    """
    runs, before = reports.runs, sailed_mps(reports.runs)
    if not runs.joined.any():
        return reports
    after = np.roll(before, -1, axis=0)
    before, after = (np.where(np.isnan(a), b, a) for a, b in ((before, after), (after, before)))
    velocity_mps = (before + after) / 2
    most_mps = 2 * np.minimum(norm(before), norm(after))  # or a curve would overshoot a berth
    velocity_mps *= np.minimum(most_mps / (norm(velocity_mps) + 1e-6), 1)[:, None]
    velocity_mps = np.where(np.isnan(reports.reported_mps), velocity_mps, reports.reported_mps)
    degree_m = DEGREE_M * np.column_stack([np.cos(np.radians(runs.lat)), np.ones(len(runs))])
    places = np.column_stack([np.unwrap(runs.lon, period=360), runs.lat])
    curve = CubicHermiteSpline(runs.clock_s, places, np.nan_to_num(velocity_mps) / degree_m)
    clock_s = np.arange(0, runs.clock_s[-1], _LIVE_STEP_S)
    fixes = np.searchsorted(runs.clock_s, clock_s, "right") - 1
    clock_s, fixes = clock_s[runs.joined[fixes]], fixes[runs.joined[fixes]]
    time_s, (lon, lat) = runs.time_s[fixes] + clock_s - runs.clock_s[fixes], curve(clock_s).T
    live = Runs(runs.ids[fixes], time_s, lat, signed_deg(lon))
    return Reports(live, curve(clock_s, 1) * degree_m[fixes])
