"""A route model's inputs for the side, from the analogues of the two ships."""

import numpy as np

from onboard.advice.predict.pattern.inputs import (
    LEAST_SINE,
    RELATIVE_LAYOUT,
    WITHIN_S,
    relative_inputs,
)
from onboard.advice.predict.pattern.library import (
    ANALOGUES,
    PATH_S,
    PATH_STEP_S,
    Analogues,
    Library,
)
from onboard.advice.predict.pattern.runs import PASSAGE_MPS, Sightings, offset_m
from onboard.geo import NAUTICAL_MILE_M, Array, norm
from onboard.picture.geometry.cpa import cross

# Votes are counted for each pair of paths' first crossing, for crossings one to three minutes off,
# and for any within about seven.
_SPANS_S = {"soon": 35.0, "later": 130.0}
_TALLY = ("ahead", "astern", "log_odds", "lead_s", "own_s", "target_s", "first_s")
_RUN_STEPS = [0, 1, 3, 6]
_EACH_SHIP = (*(f"run_{PATH_S[step + 1]:.0f}s_m" for step in _RUN_STEPS), "unlikeness")
ROUTE_LAYOUT = (
    *(f"{span}_{name}" for span in ("first", *_SPANS_S) for name in _TALLY),
    *(f"{ship}_{name}" for ship in ("own", "target") for name in _EACH_SHIP),
    *RELATIVE_LAYOUT,
)

_WANDER_MPS = 0.6


def _ramp(value: Array, zero: float, one: float) -> Array:
    """A limit made soft, since an analogue is only near to what the ship will do."""
    return np.clip((value - zero) / (one - zero), 0.02, 1.0)


def _meetings(own_m: Array, target_m: Array) -> tuple[Array, ...]:
    """Where any path of own ship's crosses any of the target's: pair, path, step, path, step."""
    points = [np.concatenate([m, np.ones_like(m[..., :1])], axis=-1) for m in (own_m, target_m)]
    # With points as (x, y, 1), a line's product with a point says which side of it the point is.
    lines = [np.cross(ship[:, :, :-1], ship[:, :, 1:]) for ship in points]
    for ship in lines:  # the wander of boats at their berths would make most of the meetings
        ship[norm(ship) < _WANDER_MPS * PATH_STEP_S] = 0
    pairs, paths, steps = lines[0].shape[:3]
    found = []
    for pair in range(pairs):
        own_points, target_points, own_lines, target_lines = (
            each[pair].reshape(-1, 3) for each in (*points, *lines)
        )
        theirs = (own_lines @ target_points.T > 0).reshape(paths, steps, paths, -1)
        ours = (own_points @ target_lines.T > 0).reshape(paths, -1, paths, steps)
        met = (theirs[..., 1:] != theirs[..., :-1]) & (ours[:, 1:] != ours[:, :-1])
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
        * _ramp(np.abs(skew) / (own_length * target_length + 1e-3), LEAST_SINE, 2 * LEAST_SINE)
        * _ramp(np.minimum(own_length, target_length) / PATH_STEP_S, _WANDER_MPS, PASSAGE_MPS)
        * _ramp(range_m, NAUTICAL_MILE_M + 250, NAUTICAL_MILE_M - 250)
    )
    # What the trees are to call is the first crossing of the two tracks, whenever it comes.
    paths = np.ravel_multi_index((pair, own_path, path), (len(apart_m), ANALOGUES, ANALOGUES))
    order = np.lexsort((own_s + target_s, paths))
    first = order[np.diff(paths[order], prepend=-1) > 0]
    votes = [np.zeros(len(pair))]
    votes[0][first] = (own.weights[pair, own_path] * target.weights[pair, path])[first]
    for span_s in _SPANS_S.values():
        votes.append(weight * np.exp(-((np.maximum(np.abs(first_s - 120) - 60, 0) / span_s) ** 2)))
    leads = 0.5 + 0.5 * np.tanh(lead_s / 30)
    tallies = []
    for vote in votes:
        ahead, astern, *sums = (
            np.bincount(pair, vote * value, len(apart_m))
            for value in (leads, 1 - leads, lead_s, own_s, target_s, first_s)
        )
        tallies += [ahead, astern, np.log((ahead + 1e-3) / (astern + 1e-3))]
        tallies += [total / (ahead + astern + 1e-9) for total in sums]
    return tallies


def route_inputs(
    library: Library, own: Sightings, target: Sightings, destinations: Array
) -> tuple[Array, Array]:
    """One row of ROUTE_LAYOUT for each pair, and whether both ships are in the library's waters."""
    ours, theirs = library.analogues(own, destinations), library.analogues(target)
    columns = _votes(ours, theirs, offset_m(own.lat, own.lon, target.lat, target.lon))
    for ship in (ours, theirs):
        run_m = np.cumsum(norm(np.diff(ship.paths_m, axis=2)), axis=2)[..., _RUN_STEPS]
        columns += [*np.einsum("nk,nkt->tn", ship.weights, run_m), ship.unlikeness]
    inputs = np.hstack([np.array(columns).T, relative_inputs(own, target)], dtype=np.float32)
    return inputs, ours.known & theirs.known
