"""Fit a general or a route model to the crossings in track history."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from scipy.special import expit

from onboard.advice.network import MODEL_FILE
from onboard.advice.predict.pattern.inputs import RELATIVE_LAYOUT, relative_inputs
from onboard.advice.predict.pattern.library import LIBRARY_FILE
from onboard.advice.predict.pattern.route import ROUTE_LAYOUT, route_inputs
from onboard.errors import UserError
from onboard.geo import Array
from onboard.shore.history import History
from onboard.shore.history.load import progress_bars
from onboard.shore.training.export import CARD_FILE, save_model
from onboard.shore.training.pattern import learned, trees
from onboard.shore.training.pattern.analogues import analogues_of, build_library
from onboard.shore.training.pattern.crossings import Samples, find_samples
from onboard.shore.training.pattern.scores import score
from onboard.shore.training.pattern.steady import steady_crossings

BOOSTER_FILE = "booster.ubj"
FILES = (MODEL_FILE, CARD_FILE, BOOSTER_FILE, LIBRARY_FILE)
FOLDS = 5
LEAST_SAMPLES = 60
MOST_SAMPLES = 100_000
STEADY_SHARE = 0.2


def _folds(samples: Samples) -> tuple[list[Array], str]:
    """Rows in up to FOLDS spans of whole days. One day's history has to be split by time."""
    by_day = len(np.unique(samples.day_s)) > 1
    spans = samples.day_s if by_day else samples.time_s
    parts = np.array_split(np.unique(spans), FOLDS)
    folds = [np.flatnonzero(np.isin(spans, part)) for part in parts if len(part)]
    return folds, "by day" if by_day else "by time of day"


def _chosen(samples: Samples, hold_out: Sequence[str], seed: int) -> Samples:
    if absent := set(hold_out) - set(learned.day_names(samples)):
        raise UserError(f"--hold-out {min(absent)}: the tracks have no crossing on that day")
    rows = np.flatnonzero(~learned.on_days(samples, list(hold_out)))
    if len(rows) < LEAST_SAMPLES:
        raise UserError(
            f"training needs {LEAST_SAMPLES} samples of crossings and found {len(rows)}:"
            " give it more history"
        )
    return samples.take(np.sort(np.random.default_rng(seed).permutation(rows)[:MOST_SAMPLES]))


def train_pattern(
    history: History,
    out: Path,
    *,
    route: bool = False,
    hold_out: Sequence[str] = (),
    seed: int = 0,
    command: str = "",
) -> dict[str, Any]:
    """Write the model, its booster, its card and a route's library. Returns the card."""
    samples = _chosen(find_samples(history), hold_out, seed)
    folds, split = _folds(samples)
    library = build_library(history, samples) if route else None
    if library is not None:
        ahead = samples.ahead
        inputs = np.empty((len(ahead), len(ROUTE_LAYOUT)), np.float32)
        for rows, batch, ours, hers in analogues_of(samples, folds, library):
            inputs[rows] = route_inputs(batch.own, batch.target, ours, hers)
    else:
        steady, steady_ahead = steady_crossings(round(STEADY_SHARE * len(samples.ahead)), seed)
        inputs = np.vstack([relative_inputs(samples.own, samples.target), steady])
        ahead = np.concatenate([samples.ahead, steady_ahead])

    shape, margins = trees.ROUTE if route else trees.GENERAL, np.zeros(len(samples.ahead))
    with progress_bars() as bars:
        for rows in bars.track(folds, description="Fitting"):
            booster = trees.fit(np.delete(inputs, rows, 0), np.delete(ahead, rows), shape, seed)
            margins[rows] = booster.inplace_predict(inputs[rows], predict_type="margin")
    factor = trees.calibration(margins, samples.ahead)
    booster = trees.fit(inputs, ahead, shape, seed)
    layout = ROUTE_LAYOUT if route else RELATIVE_LAYOUT
    booster.feature_names = list(layout)

    card = {
        "model": "route pattern" if route else "general pattern",
        "command": command,
        "seed": seed,
        "data": {
            **learned.describe(samples),
            "samples": len(samples.ahead),
            "generated_samples": len(ahead) - len(samples.ahead),
        },
        "trees": {"rounds": trees.ROUNDS, **shape, "calibration_factor": factor},
        "scores": {"cross_validated": split, **score(samples, expit(factor * margins))},
    }
    out.mkdir(parents=True, exist_ok=True)
    metadata = {}
    if library is not None:
        content, metadata["library"] = library.pack()
        (out / LIBRARY_FILE).write_bytes(content)
    else:
        (out / LIBRARY_FILE).unlink(missing_ok=True)  # the route model's that this replaces
    (out / BOOSTER_FILE).write_bytes(booster.save_raw("ubj"))
    save_model(trees.tree_graph(booster, factor), out, layout, card, metadata)
    return card
