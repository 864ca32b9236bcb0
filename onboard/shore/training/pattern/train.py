"""Fit a general or a route model to track history."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from scipy.special import expit

from onboard.advice.network import MODEL_FILE, version_of
from onboard.advice.predict.pattern.habits import HABITS_FILE, HABITS_LAYOUT
from onboard.advice.predict.pattern.inputs import RELATIVE_LAYOUT, adds_to_geometry, relative_inputs
from onboard.advice.predict.pattern.library import LIBRARY_FILE
from onboard.advice.predict.pattern.route import ROUTE_LAYOUT, route_inputs
from onboard.errors import UserError
from onboard.geo import Array
from onboard.shore.history import History
from onboard.shore.history.load import progress_bars
from onboard.shore.training.export import CARD_FILE, model_bytes, save_model
from onboard.shore.training.pattern import learned, scores, trees
from onboard.shore.training.pattern.analogues import Folds, build_library, fold_of, fold_starts_s
from onboard.shore.training.pattern.generated import river_crossings
from onboard.shore.training.pattern.habits import fit_habits
from onboard.shore.training.pattern.samples import Crossings, Sailings, find_samples, join, take

BOOSTER_FILE = "booster.ubj"
FILES = (MODEL_FILE, CARD_FILE, BOOSTER_FILE, LIBRARY_FILE, HABITS_FILE)
LEAST_SAMPLES = 60
# Of the recorded samples, and again of the live ones. Each of a route's costs a search.
MOST_SAMPLES, MOST_ROUTE_SAMPLES = 50_000, 6000
GENERATED_SHARE = 0.05
# A call is shown only where its cross-validated error is within such a share of constant
# velocity's. They are set below what is wanted, since days to come score a little worse.
_ROUTE_SHARES, _GENERAL_SHARES = (0.3, 2 / 3), (0.55, 2 / 3)


def _chosen[Table: (Crossings, Sailings)](
    tables: Sequence[Table], hold_out: list[str], most: int, seed: int
) -> tuple[Table, Array]:
    """Up to `most` rows of the recorded table, then of the live one; and which were recorded."""
    rng, parts = np.random.default_rng(seed), []
    for table in tables:
        rows = np.flatnonzero(~learned.on_days(table.time_s, hold_out))
        parts.append(take(table, np.sort(rng.permutation(rows)[:most])))
    joined: Table = join(parts)
    return joined, np.arange(len(joined.time_s)) < len(parts[0].time_s)


def _crossed(asked: Sequence[Crossings], hold_out: list[str]) -> list[Crossings]:
    crossed = [take(table, np.isfinite(table.lead_s)) for table in asked]
    if absent := set(hold_out) - set(learned.day_names(crossed[0].time_s)):
        raise UserError(f"--hold-out {min(absent)}: the tracks have no crossing on that day")
    if (count := (~learned.on_days(crossed[0].time_s, hold_out)).sum()) < LEAST_SAMPLES:
        raise UserError(
            f"training needs {LEAST_SAMPLES} samples of crossings and found {count}:"
            " give it more history"
        )
    return crossed


def _cross_validated(
    inputs: Array, ahead: Array, fold: Array, shape: dict[str, Any], seed: int
) -> Array:
    """Each row's margin from trees that never saw its fold. Rows of fold -1 are only fitted to."""
    margins = np.zeros(len(ahead))
    with progress_bars() as bars:
        for number in bars.track(np.unique(fold[fold >= 0]), description="Fitting"):
            held = fold == number
            booster = trees.fit(inputs[~held], ahead[~held], shape, seed)
            margins[held] = booster.inplace_predict(inputs[held], predict_type="margin")
    return margins[fold >= 0]


def train_pattern(
    history: History,
    out: Path,
    *,
    route: bool = False,
    hold_out: Sequence[str] = (),
    seed: int = 0,
    command: str = "",
) -> dict[str, Any]:
    """Write the model and its card, which is returned."""
    found = [find_samples(history, live) for live in (False, True)]
    asked, sailings = [each[0] for each in found], [each[1] for each in found]
    held, most = list(hold_out), MOST_ROUTE_SAMPLES if route else MOST_SAMPLES
    crossings, recorded = _chosen(_crossed(asked, held), held, most, seed)
    ahead, fold = crossings.ahead, fold_of(fold_starts_s(crossings.time_s), crossings.time_s)
    files, metadata = {}, {}
    if route:
        folds = Folds(build_library(history, crossings), crossings.time_s)
        inputs, known = folds.ask(
            crossings, lambda library, of: route_inputs(library, of.own, of.target, of.destination)
        )
        boosters, forecasts = fit_habits(*_chosen(sailings, held, most, seed), folds, seed)
        files[HABITS_FILE] = model_bytes(trees.tree_graph(boosters), HABITS_LAYOUT)
        files[LIBRARY_FILE], metadata["library"] = folds.library.pack()
        metadata["habits"] = version_of(files[HABITS_FILE])
    else:
        *made, made_ahead = river_crossings(round(GENERATED_SHARE * len(ahead)), seed)
        inputs = np.vstack(
            [relative_inputs(crossings.own, crossings.target), relative_inputs(*made)]
        )
        ahead, fold = np.append(ahead, made_ahead), np.append(fold, np.full(len(made_ahead), -1))

    shape, layout = (trees.ROUTE, ROUTE_LAYOUT) if route else (trees.GENERAL, RELATIVE_LAYOUT)
    margins = _cross_validated(inputs, ahead, fold, shape, seed)[recorded]
    real = take(crossings, recorded)
    factor = trees.calibration(margins, real.ahead)
    chance = expit(factor * margins)
    told = known[recorded] if route else adds_to_geometry(real.own, real.target, chance)
    chance[~told] = np.nan
    sure = scores.how_sure(real, chance, _ROUTE_SHARES if route else _GENERAL_SHARES)
    scored = scores.score(real, np.where(np.maximum(chance, 1 - chance) >= sure, chance, np.nan))
    if route:
        scored["forecasts"] = forecasts
        if sure == scores.NEVER and forecasts.get("closer_share", 0) <= 0.5:
            raise UserError(
                "a route model would be no better than constant velocity on these tracks:"
                " give it more days of history"
            )
    booster = trees.fit(inputs, ahead, shape, seed)
    booster.feature_names = list(layout)
    files[BOOSTER_FILE] = bytes(booster.save_raw("ubj"))
    data = learned.describe(crossings.time_s, crossings.own.lat, crossings.own.lon)
    card = {
        "model": "route pattern" if route else "general pattern",
        "summary": scores.summary(scored),
        "command": command,
        "seed": seed,
        "data": {
            **data,
            "samples": len(real.ahead),
            "rebuilt_samples": int((~recorded).sum()),
            "generated_samples": len(ahead) - len(recorded),
        },
        "trees": {**shape, "calibration_factor": factor, "sure": sure},
        "scores": {
            "cross_validated": "by day" if len(data["days"]) > 1 else "by time of day",
            **scored,
        },
    }
    graph = trees.tree_graph([booster], factor, "Sigmoid")
    save_model(graph, out, layout, card, metadata | {"sure": str(sure)}, files)
    for name in {LIBRARY_FILE, HABITS_FILE} - set(files):  # of a route model that this replaces
        (out / name).unlink(missing_ok=True)
    return card
