"""What the adviser loses without a model: the same cases sailed both ways, compared in pairs."""

import json
from collections.abc import Mapping, Sequence
from contextlib import nullcontext, suppress
from pathlib import Path
from typing import Any

import numpy as np

from onboard.geo import Array
from onboard.shore.evaluation.score import Score
from onboard.shore.evaluation.suite import sail_each
from onboard.shore.simulation.changes import changed
from onboard.shore.simulation.model import Scenario

WHOLE = "whole"
RESAMPLES = 2000
_FIGURES = ("failed", "spells", "time_s", "orders", "slice_ms")


def _figures(score: Score) -> list[float]:
    slice_ms = round(float(np.mean(score.slice_ms or [0])), 2)
    return [int(not score.safe), score.no_safe_plan_spells, score.time_s, score.orders, slice_ms]


def _read(journal: Path | None) -> dict[str, list[float]]:
    done = {}
    for line in journal.read_text().splitlines() if journal and journal.exists() else ():
        with suppress(ValueError, KeyError, TypeError):  # cut short when a run was stopped
            entry = json.loads(line)
            done[entry["voyage"]] = [entry[name] for name in _FIGURES]
    return done


def sail_arms(
    scenarios: Sequence[Scenario],
    arms: Mapping[str, Sequence[str]],
    jobs: int,
    journal: Path | None = None,
) -> dict[str, Array]:
    """Each arm's figures, as (cases, figures). An arm is a list of changes, as for `--set`.

    A voyage that the journal holds, with the same case and settings, is not sailed again.
    """
    voyages = [changed(scenario, changes) for scenario in scenarios for changes in arms.values()]
    keys = [_key(scenario) for scenario in voyages]
    done = _read(journal)
    wanted = {key: scenario for key, scenario in zip(keys, voyages, strict=True) if key not in done}
    with journal.open("a") if journal else nullcontext() as file:
        for (_, score), key in zip(sail_each([*wanted.values()], jobs), wanted, strict=True):
            done[key] = _figures(score)
            if file:
                entry = {"voyage": key, **dict(zip(_FIGURES, done[key], strict=True))}
                print(f"\n{json.dumps(entry)}", end="", file=file, flush=True)
    table = np.array([done[key] for key in keys], float).reshape(len(scenarios), len(arms), -1)
    return {name: table[:, n] for n, name in enumerate(arms)}


def _key(scenario: Scenario) -> str:
    tables = scenario.ship, scenario.planner, scenario.conditions, scenario.models
    said = (table.model_dump_json(exclude_defaults=True) for table in tables)
    return " ".join([scenario.name, str(scenario.seed), *said])


def compare(arm: Array, whole: Array) -> dict[str, Any]:
    """An arm's totals, and how it differs from the whole, each as [estimate, low, high] at 95%.

    Trouble is failures and no-safe-plan spells together. Times are of the cases safe in both.
    """
    cases = len(arm)
    resampled = np.random.default_rng(0).multinomial(cases, [1 / cases] * cases, RESAMPLES)
    weights = np.vstack([np.ones(cases), resampled])

    def interval(values: Array) -> list[float | None]:
        drawn = values[1:][~np.isnan(values[1:])]
        ends = np.percentile(drawn, [2.5, 97.5], method="nearest") if len(drawn) else [np.nan] * 2
        return [round(float(v), 3) if np.isfinite(v) else None for v in (values[0], *ends)]

    def ratio(ours: Array, theirs: Array) -> list[float | None]:
        with np.errstate(divide="ignore", invalid="ignore"):
            return interval((weights @ ours) / (weights @ theirs))

    failed, spells, time_s, orders, slice_ms = arm.T
    trouble, usual_trouble = failed + spells, whole[:, 0] + whole[:, 1]
    both_safe = failed + whole[:, 0] == 0
    return {
        "cases": cases,
        "failed": int(failed.sum()),
        "no_safe_plan_spells": int(spells.sum()),
        "mean_slice_ms": round(float(slice_ms.mean()), 2),
        "more_trouble": interval(weights @ (trouble - usual_trouble)),
        "trouble_ratio": ratio(trouble, usual_trouble),
        "time_ratio": ratio(time_s * both_safe, whole[:, 2] * both_safe),
        "orders_ratio": ratio(orders, whole[:, 3]),
    }
