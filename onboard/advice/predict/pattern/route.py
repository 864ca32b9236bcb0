"""A route model's inputs and forecasts, from the analogues of the two ships."""

import numpy as np

from onboard.advice.predict.pattern.inputs import (
    LEAST_SINE,
    RELATIVE_LAYOUT,
    UNDER_WAY_MPS,
    WITHIN_M,
    WITHIN_S,
    relative_inputs,
)
from onboard.advice.predict.pattern.library import PATH_S, PATH_STEP_S, Analogues
from onboard.advice.predict.pattern.outlook import FORECAST_S
from onboard.advice.predict.pattern.runs import Sightings, offset_m
from onboard.geo import Array, norm
from onboard.picture.geometry.cpa import cross

# Votes are counted twice: for crossings one to three minutes off, and for any within about seven.
_SPANS_S = {"soon": 35.0, "later": 130.0}
_TALLY = ("ahead", "astern", "log_odds", "lead_s", "own_s", "target_s", "first_s")
_RUN_STEPS = [0, 1, 3, 6]
_EACH_SHIP = (*(f"run_{PATH_S[step + 1]:.0f}s_m" for step in _RUN_STEPS), "unlikeness")
ROUTE_LAYOUT = (
    *(f"{span}_{name}" for span in _SPANS_S for name in _TALLY),
    *(f"{ship}_{name}" for ship in ("own", "target") for name in _EACH_SHIP),
    *RELATIVE_LAYOUT,
)

_STOPPED_MPS = 0.6
_MOST_UNLIKE = 2.5
_WORTH_M = 40.0
_BETTER_BY = 0.75


def _ramp(value: Array, zero: float, one: float) -> Array:
    """A limit made soft, since an analogue is only near to what the ship will do."""
    return np.clip((value - zero) / (one - zero), 0.02, 1.0)


def _meetings(own_m: Array, target_m: Array) -> tuple[Array, ...]:
    """Where any path of own ship's crosses any of the target's: pair, path, step, path, step."""
    points = [np.concatenate([m, np.ones_like(m[..., :1])], axis=-1) for m in (own_m, target_m)]
    # With points as (x, y, 1), a line's product with a point says which side of it the point is.
    lines = [np.cross(ship[:, :, :-1], ship[:, :, 1:]) for ship in points]
    for ship in lines:  # the wander of boats at their berths would make most of the meetings
        ship[norm(ship) < _STOPPED_MPS * PATH_STEP_S] = 0
    pairs, paths, steps = lines[0].shape[:3]
    found = []
    for pair in range(pairs):
        own_points, target_points, own_lines, target_lines = (
            each[pair].reshape(-1, 3) for each in (*points, *lines)
        )
        hers = (own_lines @ target_points.T > 0).reshape(paths, steps, paths, -1)
        ours = (own_points @ target_lines.T > 0).reshape(paths, -1, paths, steps)
        met = (hers[..., 1:] != hers[..., :-1]) & (ours[:, 1:] != ours[:, :-1])
        found.append(np.flatnonzero(met) + pair * met.size)
    return np.unravel_index(np.concatenate(found), (pairs, paths, steps, paths, steps))


def _votes(own: Analogues, target: Analogues, apart_m: Array) -> list[Array]:
    """Sail each analogue of one ship against each of the other, and see who crosses first."""
    own_m, target_m = own.paths_m, target.paths_m + apart_m[:, None, None].astype(np.float32)
    pair, own_path, own_step, path, step = _meetings(own_m, target_m)
    own_from, target_from = own_m[pair, own_path, own_step], target_m[pair, path, step]
    own_run = own_m[pair, own_path, own_step + 1] - own_from
    target_run = target_m[pair, path, step + 1] - target_from
    skew, between = cross(own_run, target_run) + 1e-3, target_from - own_from
    own_s = (own_step + np.clip(cross(between, target_run) / skew, 0, 1)) * PATH_STEP_S
    target_s = (step + np.clip(cross(between, own_run) / skew, 0, 1)) * PATH_STEP_S
    first_s, lead_s = np.minimum(own_s, target_s), target_s - own_s
    then = np.rint(first_s / PATH_STEP_S).astype(int)
    range_m = norm(own_m[pair, own_path, then] - target_m[pair, path, then])
    own_length, target_length = norm(own_run), norm(target_run)
    weight = (
        own.weights[pair, own_path]
        * target.weights[pair, path]
        * (np.abs(lead_s) <= WITHIN_S)
        * _ramp(np.abs(skew) / (own_length * target_length + 1e-3), LEAST_SINE / 2, LEAST_SINE)
        * _ramp(np.minimum(own_length, target_length) / PATH_STEP_S, _STOPPED_MPS, UNDER_WAY_MPS)
        * _ramp(range_m, WITHIN_M + 250, WITHIN_M - 250)
    )
    leads = 0.5 + 0.5 * np.tanh(lead_s / 30)
    tallies = []
    for span_s in _SPANS_S.values():
        vote = weight * np.exp(-((np.maximum(np.abs(first_s - 120) - 60, 0) / span_s) ** 2))
        ahead, astern, *sums = (
            np.bincount(pair, vote * value, len(apart_m))
            for value in (leads, 1 - leads, lead_s, own_s, target_s, first_s)
        )
        tallies += [ahead, astern, np.log((ahead + 1e-3) / (astern + 1e-3))]
        tallies += [total / (ahead + astern + 1e-9) for total in sums]
    return tallies


def route_inputs(own: Sightings, target: Sightings, ours: Analogues, hers: Analogues) -> Array:
    """One row of ROUTE_LAYOUT for each pair."""
    columns = _votes(ours, hers, offset_m(own.lat, own.lon, target.lat, target.lon))
    for ship in (ours, hers):
        run_m = np.cumsum(norm(np.diff(ship.paths_m, axis=2)), axis=2)[..., _RUN_STEPS]
        columns += [*np.einsum("nk,nkt->tn", ship.weights, run_m), ship.unlikeness]
    return np.hstack([np.array(columns).T, relative_inputs(own, target)], dtype=np.float32)


def forecast(ships: Sightings, analogues: Analogues) -> tuple[Array, Array]:
    """Each ship's likely path at FORECAST_S, from where she is reckoned to be now.

    Also says which to use: those whose analogues are like her, agree, and do not hold her course.
    """
    at_forecast = np.maximum(1 - np.abs(FORECAST_S[:, None] - PATH_S) / PATH_STEP_S, 0)
    paths_m = at_forecast @ analogues.paths_m - ships.advance_m[:, None, None]
    weights = pull = analogues.weights
    for _ in range(4):  # towards the median path: a mean of two routes might be over land
        likely_m = np.einsum("nk,nktx->ntx", pull / pull.sum(axis=1, keepdims=True), paths_m)
        misses_m = norm(paths_m - likely_m[:, None]).mean(axis=2)
        pull = weights / (misses_m + 20.0)
    steady_m = ships.velocity_mps[:, None] * FORECAST_S[:, None]
    steady_miss_m = (weights * norm(paths_m - steady_m[:, None]).mean(axis=2)).sum(axis=1)
    return likely_m, (
        (analogues.unlikeness <= _MOST_UNLIKE)
        & (norm(likely_m - steady_m).mean(axis=1) >= _WORTH_M)
        & ((weights * misses_m).sum(axis=1) <= _BETTER_BY * steady_miss_m)
    )
