"""`ferrypilot evaluate headline` and `ferrypilot evaluate ablation`."""

import json
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from onboard.commands.evaluate_suite import CORES, Jobs
from onboard.commands.simulate import Changes, Config, Json, Real
from onboard.errors import UserError

app = typer.Typer()
HEADLINE_SUITES = ("river", "swerving", "harbour", "seamanship")
FRESH = 100_000  # no case from here on is used for tuning


class Part(StrEnum):
    POLICY = "policy"
    PATTERN = "pattern"


@app.command("headline")
def headline(
    cases: Annotated[int, typer.Option(min=1, max=10_000, help="In each row.")] = 100,
    changes: Changes = None,
    strict: Annotated[bool, typer.Option("--strict", help="Exit with 1 on a lost case.")] = False,
    known: Annotated[
        list[str] | None,
        typer.Option(metavar="CASE", help="Already lost; named as in the scorecard."),
    ] = None,
    jobs: Jobs = CORES,
    as_json: Json = False,
) -> None:
    """Score each generated suite, in ideal and in real conditions."""
    from onboard.shore.evaluation import scorecard
    from onboard.shore.evaluation.score import summarise
    from onboard.shore.evaluation.suite import sail_all
    from onboard.shore.simulation.choice import choose

    rows, faulty = {}, []
    for name in HEADLINE_SUITES:
        for real in (False, True):
            scenarios = choose(Path(name), [], None, changes or [], real=real, numbers=range(cases))
            scores, option = [score for _, score in sail_all(scenarios, jobs)], " --real" * real
            rows[name + option] = summarise(scores)
            faulty += [(score.name + option, score) for score in scores if score.faults]
    if as_json:
        print(json.dumps(rows))
    else:
        scorecard.show_rows(rows)
        faulty.sort(key=lambda named: named[1].badness, reverse=True)
        if faulty:
            scorecard.show_table(["Worst first", ""], [(n, s.verdict) for n, s in faulty[:30]])
    lost = [name for name, score in faulty if not score.safe and name not in (known or ())]
    if strict and lost:
        raise UserError(f"lost: {', '.join(lost)}")


@app.command("ablation")
def ablation(
    suites: Annotated[
        list[Path] | None, typer.Argument(help="By default river, swerving and harbour.")
    ] = None,
    cases: Annotated[int, typer.Option(min=1, max=10_000, help="Of each generated suite.")] = 200,
    first: Annotated[int, typer.Option(min=0, help="Its first case.")] = FRESH,
    without: Annotated[list[Part] | None, typer.Option(help="By default, each in turn.")] = None,
    instead: Annotated[
        list[str] | None,
        typer.Option(metavar="TABLE.KEY=VALUE", help="A change made only where a model is off."),
    ] = None,
    journal: Annotated[
        Path | None, typer.Option(help="Keep each result here, and resume from it.")
    ] = None,
    real: Real = False,
    config: Config = None,
    changes: Changes = None,
    jobs: Jobs = CORES,
    as_json: Json = False,
) -> None:
    """Sail the same cases with and without each model, and give the loss with 95% intervals."""
    from onboard.shore.evaluation.ablation import WHOLE, compare, sail_arms
    from onboard.shore.evaluation.scorecard import show_comparisons
    from onboard.shore.simulation.choice import choose

    numbers = range(first, first + cases)
    scenarios = [
        scenario
        for suite in suites or map(Path, HEADLINE_SUITES[:3])
        for scenario in choose(suite, [], config, changes or [], real=real, numbers=numbers)
    ]
    arms: dict[str, list[str]] = {WHOLE: []}
    for part in without or Part:
        arms[f"without {part}"] = [f"planner.{part}=false", *(instead or [])]
    figures = sail_arms(scenarios, arms, jobs, journal)
    rows = {name: compare(arm, figures[WHOLE]) for name, arm in figures.items()}
    if as_json:
        print(json.dumps(rows))
    else:
        show_comparisons(rows)
