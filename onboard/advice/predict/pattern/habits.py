"""A target's likely track and its error, from what ships in the same place have done before.

The analogues propose a path. Trees say how far to follow it from the straight line, and how wrong
the result may be.
"""

from typing import NamedTuple

import numpy as np

from onboard.advice.predict.pattern.library import PATH_S, Library
from onboard.advice.predict.pattern.runs import LEGS, Sightings
from onboard.advice.predict.prior import FIX_M
from onboard.geo import Array, norm
from onboard.picture.geometry.cpa import cross, dot

HABITS_FILE = "habits.onnx"
_STEPS = [1, 2, 3, 5, 7, 10]
KNOTS_S = PATH_S[_STEPS]  # after the latest report
# A curve runs on from the last knot, for the longest forecast and the oldest report together.
CURVE_S = np.array([0, KNOTS_S[0] / 2, *KNOTS_S, 2400])
HABITS_LAYOUT = (
    *("speed_mps", "velocity_lags", "unlikeness", "best_weight", "same_vessel", "most_change_mps"),
    *(f"leg{leg + 1}_{part}_mps" for part in ("gain", "change") for leg in range(LEGS)),
    *("after_s", "spread_mps", "straight_miss_mps", "spread_share"),
    *("off_mps", "off_along_mps", "off_across_mps", "usual_mps"),
)


class Proposal(NamedTuple):
    off_m: Array  # (ships, knots, 2): from the straight line to the analogues' median path
    inputs: Array  # (ships, knots, HABITS_LAYOUT)


def propose(library: Library, ships: Sightings) -> tuple[Proposal, Array]:
    """Also says which ships are in the library's waters. Times count from each report."""
    analogues = library.analogues(ships._replace(age_s=0 * ships.age_s))
    paths_m, weights = analogues.paths_m[:, :, _STEPS], analogues.weights
    pull = weights
    for _ in range(4):  # towards the median path: a mean of two routes might be over land
        usual_m = np.einsum("nk,nktx->ntx", pull / pull.sum(axis=1, keepdims=True), paths_m)
        misses_m = norm(paths_m - usual_m[:, None])
        pull = weights / (misses_m[..., :4].mean(axis=2) + 20.0)
    velocity = ships.velocity_mps[:, None]
    straight_m, speed = velocity * KNOTS_S[:, None], norm(velocity)
    off_m = usual_m - straight_m
    spread, straight_miss = (
        np.einsum("nk,nkt->nt", weights, each) / KNOTS_S
        for each in (misses_m, norm(paths_m - straight_m[:, None]))
    )
    ahead = velocity / (speed[..., None] + 1e-3) / KNOTS_S[:, None]
    each_ship = [speed[:, 0], ships.velocity_lags, analogues.unlikeness, weights.max(axis=1)]
    changes = norm(ships.legs_mps - velocity).T
    each_ship += [analogues.same_vessel, changes.max(axis=0)]
    each_ship += [*(speed - norm(ships.legs_mps)).T, *changes]
    columns = [
        *(column[:, None] for column in each_ship),
        *(KNOTS_S, spread, straight_miss, spread / (straight_miss + 0.01), norm(off_m) / KNOTS_S),
        *(dot(ahead, off_m), np.abs(cross(ahead, off_m)), norm(usual_m) / KNOTS_S),
    ]
    inputs = np.empty((*spread.shape, len(columns)), np.float32)
    for n, column in enumerate(columns):
        inputs[..., n] = column
    return Proposal(off_m, inputs), analogues.known


def curves(proposal: Proposal, answers: Array) -> Array:
    """(ships, CURVE_S, 3): metres east and north of the straight line, and the 90% bound.

    `answers` has, for each row of the inputs, the share to follow and the log of the bound's rate.
    """
    share, log_mps = answers.T.reshape(2, -1, len(KNOTS_S))
    bound_m = np.maximum.accumulate(np.maximum(np.exp(log_mps) * KNOTS_S, FIX_M), axis=1)
    knots = np.dstack([proposal.off_m * share.clip(0, 1)[..., None], bound_m])
    start = np.full_like(knots[:, :1], [0, 0, FIX_M])
    # A ship leaves a straight line by degrees, unless its velocity is already out of date.
    lags = proposal.inputs[:, :1, 1:2]
    halfway = start + (knots[:, :1] - start) * np.where(lags, 0.5, [0.3, 0.3, 0.4])
    onward = (knots[:, -1:] - knots[:, -2:-1]) / (KNOTS_S[-1] - KNOTS_S[-2])
    onward[..., 2] = bound_m[:, -1:] / KNOTS_S[-1]
    return np.hstack([start, halfway, knots, knots[:, -1:] + onward * (CURVE_S[-1] - KNOTS_S[-1])])
