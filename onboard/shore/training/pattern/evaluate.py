"""Score a trained pattern model on track history, through the code that the daemon runs."""

from typing import Any

import numpy as np

from onboard.advice.predict.pattern import PatternModel
from onboard.shore.history import History
from onboard.shore.training.pattern import learned
from onboard.shore.training.pattern.analogues import Folds
from onboard.shore.training.pattern.samples import find_samples, take
from onboard.shore.training.pattern.scores import score, score_forecasts


def evaluate_pattern(history: History, model: PatternModel) -> dict[str, Any]:
    """Days that the model trained on are left out, unless there are no others."""
    asked, sailings = find_samples(history)
    crossed = np.isfinite(asked.lead_s)
    seen = learned.was_learned(model.folder, asked.time_s, asked.own.lat, asked.own.lon)
    unseen = bool((crossed & ~seen).any())
    scored = ~seen if unseen else seen
    crossings, days = take(asked, scored & crossed), learned.day_names(asked.time_s[scored])
    extras = {}
    if model.library is None:
        chance = model.general(crossings.own, crossings.target)
    else:
        sailings = take(sailings, learned.on_days(sailings.time_s, days))
        folds = Folds(model.library, crossings.time_s)
        chance, known = folds.ask(
            crossings,
            lambda library, of: model.on_route(library, of.own, of.target, of.destination),
        )
        curves = folds.ask(sailings, lambda library, of: model.curves(library, of.ships))
        extras = {
            "outside_route_samples": int((~known).sum()),
            "forecasts": score_forecasts(sailings, *curves),
        }
    return {
        **score(crossings, chance),
        **extras,
        "asked": int(scored.sum()),
        "model": "general" if model.library is None else "route",
        "version": model.version,
        "days": days,
        "unseen": unseen,
        "trained_days": learned.day_names(asked.time_s[seen]),
    }
