"""Sail and score many scenarios."""

import multiprocessing
import signal
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from dataclasses import replace
from typing import Any

from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress

from onboard.shore.evaluation.score import Score, score, summarise
from onboard.shore.simulation.model import Scenario
from onboard.shore.simulation.voyage import Voyage, as_recorded, sail

# What each part of the adviser adds: the planner's switches, by the name of the row.
ABLATIONS = {
    "Policy alone": {"look_ahead": False, "policy": True, "pattern": False},
    "Policy, with patterns": {"look_ahead": False, "policy": True, "pattern": True},
    "Look-ahead alone": {"look_ahead": True, "policy": False, "pattern": False},
    "Look-ahead, with patterns": {"look_ahead": True, "policy": False, "pattern": True},
    "Both": {"look_ahead": True, "policy": True, "pattern": False},
    "Both, with patterns": {"look_ahead": True, "policy": True, "pattern": True},
}


def _sail_and_score(scenario: Scenario) -> tuple[Voyage, Score]:
    voyage = sail(scenario)
    return voyage, score(voyage)


def _leave_interrupts_to_the_parent() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)


def sail_all(scenarios: Sequence[Scenario], jobs: int = 1) -> list[tuple[Voyage, Score]]:
    return list(sail_each(scenarios, jobs))


def sail_each(scenarios: Sequence[Scenario], jobs: int = 1) -> Iterator[tuple[Voyage, Score]]:
    """In the order given, with progress on standard error. `jobs` does not change the result."""
    console, failed = Console(stderr=True), 0
    columns = *Progress.get_default_columns(), MofNCompleteColumn()
    with ExitStack() as stack:
        sailed: Iterator[tuple[Voyage, Score]] = map(_sail_and_score, scenarios)
        if (jobs := min(jobs, len(scenarios))) > 1:
            # Not forked: the caller may hold threads of JAX or DuckDB.
            pool = multiprocessing.get_context("spawn").Pool(jobs, _leave_interrupts_to_the_parent)
            sailed = stack.enter_context(pool).imap(_sail_and_score, scenarios)
        bar = Progress(*columns, console=console, transient=True, disable=not console.is_terminal)
        task = stack.enter_context(bar).add_task("Sailing", total=len(scenarios))
        for done, result in enumerate(sailed, 1):
            yield result
            failed += not result[1].safe
            bar.update(task, advance=1, description=f"Sailing, {failed} failed")
            if not console.is_terminal and done % max(10, len(scenarios) // 10) == 0:
                console.print(f"{done} of {len(scenarios)} sailed, {failed} failed")


def summarise_recorded(scenarios: Sequence[Scenario]) -> dict[str, Any] | None:
    """The real ships' scorecard, if every case has one. Nothing is known of their orders."""
    if any(scenario.recorded is None for scenario in scenarios):
        return None
    summary = summarise([score(as_recorded(scenario)) for scenario in scenarios])
    unknown = ["entered_unwarned", "slices_unadvised", "median_orders", "p90_orders"]
    unknown += ["no_safe_plan", "no_safe_plan_spells"]
    return summary | dict.fromkeys(unknown)


def ablate(scenarios: Sequence[Scenario], jobs: int = 1) -> dict[str, dict[str, Any]]:
    """The summary of the same cases under each of `ABLATIONS`."""
    varied = [
        replace(scenario, planner=scenario.planner.model_copy(update=switches))
        for scenario in scenarios
        for switches in ABLATIONS.values()
    ]
    scores = [result for _, result in sail_all(varied, jobs)]
    return {name: summarise(scores[row :: len(ABLATIONS)]) for row, name in enumerate(ABLATIONS)}
