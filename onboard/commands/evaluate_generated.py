"""`ferrypilot evaluate headline`."""

import json
from pathlib import Path
from typing import Annotated

import typer

from onboard.commands.evaluate_suite import CORES, Jobs
from onboard.commands.simulate import Changes, Json

app = typer.Typer()
HEADLINE_SUITES = ("river", "swerving", "harbour", "seamanship")


@app.command("headline")
def headline(
    cases: Annotated[int, typer.Option(min=1, max=10_000, help="In each row.")] = 100,
    changes: Changes = None,
    strict: Annotated[bool, typer.Option("--strict", help="Exit with 1 on a lost case.")] = False,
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
    if strict and any(row["failed"] for row in rows.values()):
        raise typer.Exit(1)
