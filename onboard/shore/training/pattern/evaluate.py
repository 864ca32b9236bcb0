"""Score a trained pattern model on track history, through the code that the daemon runs."""

import json
from pathlib import Path
from typing import Any

import numpy as np

from onboard.advice.predict.pattern import FORECAST_S, PatternModel
from onboard.advice.predict.pattern.library import Library
from onboard.advice.predict.pattern.route import forecast
from onboard.errors import UserError
from onboard.geo import Array
from onboard.shore.history import History
from onboard.shore.training.export import CARD_FILE
from onboard.shore.training.pattern import learned
from onboard.shore.training.pattern.analogues import analogues_of
from onboard.shore.training.pattern.crossings import LATER_S, Samples, find_samples
from onboard.shore.training.pattern.scores import score, score_forecasts


def _on_route(model: PatternModel, library: Library, samples: Samples) -> tuple[Array, Array]:
    """The route model's chances and its forecasts at LATER_S, each NaN where it gives none."""
    chance, later_m = np.empty(len(samples.ahead)), np.empty((len(samples.ahead), 2))
    days = [np.flatnonzero(samples.day_s == day_s) for day_s in np.unique(samples.day_s)]
    for rows, batch, ours, hers in analogues_of(samples, days, library):
        chance[rows] = model.on_route(batch.own, batch.target, ours, hers)
        paths_m, wanted = forecast(batch.target, hers)
        later_m[rows] = np.where(
            wanted[:, None], paths_m[:, FORECAST_S.tolist().index(LATER_S)], np.nan
        )
    return chance, later_m


def _learned(samples: Samples, folder: Path) -> Array:
    path = folder / CARD_FILE
    try:
        return learned.was_learned(samples, json.loads(path.read_bytes())["data"])
    except (ValueError, KeyError, TypeError):
        raise UserError(f"{path}: damaged, so the days that it trained on are unknown") from None


def evaluate_pattern(history: History, model: PatternModel) -> dict[str, Any]:
    """Days that the model trained on are left out, unless there are no others."""
    samples = find_samples(history)
    seen = _learned(samples, model.folder)
    trained_days = learned.day_names(samples.take(seen))
    if not seen.all():
        samples = samples.take(~seen)
    chance, extras = model.general(samples.own, samples.target), {}
    if model.library is not None:
        on_route, later_m = _on_route(model, model.library, samples)
        chance = np.where(np.isnan(on_route), chance, on_route)
        extras = {
            "outside_route_samples": int(np.isnan(on_route).sum()),
            "forecasts": score_forecasts(samples, later_m),
        }
    return {
        **score(samples, chance),
        **extras,
        "model": "general" if model.library is None else "route",
        "version": model.version,
        "days": learned.day_names(samples),
        "unseen": not seen.all(),
        "trained_days": trained_days,
    }
