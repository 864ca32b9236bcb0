"""Fit the trees that turn a route's analogues into tracks with errors."""

from typing import Any

import numpy as np
import xgboost

from onboard.advice.predict.pattern.habits import HABITS_LAYOUT, KNOTS_S, Proposal, curves, propose
from onboard.errors import UserError
from onboard.geo import Array, norm
from onboard.picture.geometry.cpa import dot
from onboard.shore.training.pattern import trees
from onboard.shore.training.pattern.analogues import Folds
from onboard.shore.training.pattern.samples import Sailings, take
from onboard.shore.training.pattern.scores import score_forecasts

_MOST_WEIGHT_MPS = 3.0


def _fit(proposal: Proposal, real_m: Array, used: Array, seed: int) -> list[xgboost.Booster]:
    heard = used[:, None] & np.isfinite(real_m[..., 0])
    inputs, off_m, real_m = proposal.inputs[heard], proposal.off_m[heard], real_m[heard]
    after_s = np.broadcast_to(KNOTS_S, heard.shape)[heard]
    best_share = (dot(real_m, off_m) / (dot(off_m, off_m) + 1)).clip(-0.5, 1.5)
    # The share matters only so far as the analogues leave the straight line.
    weights = np.minimum(norm(off_m) / after_s, _MOST_WEIGHT_MPS) + 1e-3
    share = trees.fit(inputs, best_share, trees.SHARE, seed, weights)
    miss_m = norm(real_m - share.inplace_predict(inputs).clip(0, 1)[:, None] * off_m)
    return [share, trees.fit(inputs, np.log((miss_m + 1) / after_s), trees.BOUND, seed)]


def fit_habits(
    sailings: Sailings, recorded: Array, folds: Folds, seed: int
) -> tuple[list[xgboost.Booster], dict[str, Any]]:
    """The boosters, and scores on the last fold's `recorded` rows by others that never saw it."""
    proposal, known = folds.ask(sailings, lambda library, of: propose(library, of.ships))
    if not np.isfinite(sailings.off_m[known]).any():
        raise UserError("a route model needs more history: no ship here repeats another's track")
    fold = folds.of(sailings.time_s)
    last, scores = fold == fold.max(), {"share": 0.0}
    if (known & ~last).any() and (rows := last & recorded).any():
        tried = Proposal(proposal.off_m[rows], proposal.inputs[rows])
        inputs = tried.inputs.reshape(-1, len(HABITS_LAYOUT))
        boosters = _fit(proposal, sailings.off_m, known & ~last, seed)
        answers = np.column_stack([booster.inplace_predict(inputs) for booster in boosters])
        scores = score_forecasts(take(sailings, rows), curves(tried, answers), known[rows])
    return _fit(proposal, sailings.off_m, known, seed), scores
