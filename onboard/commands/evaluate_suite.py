"""`ferrypilot evaluate SUITE`."""

import json
import os
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from onboard.commands.simulate import Changes, Config, Current, HelmDelay, Json, Real

if TYPE_CHECKING:
    from onboard.shore.simulation.scenario import Scenario

app = typer.Typer()

Jobs = Annotated[int, typer.Option(min=1, help="Cases at a time.")]
CORES = os.cpu_count() or 1
Plots = Annotated[
    Path | None, typer.Option(metavar="FOLDER", help="Where plots go; else a temporary folder.")
]


@app.command("suite")
def suite(
    suite: Annotated[
        Path,
        typer.Argument(help="A suite, a folder, examples, river, swerving, harbour or seamanship."),
    ],
    case: Annotated[list[str] | None, typer.Option(help="Only this case; may be repeated.")] = None,
    every: Annotated[int, typer.Option(min=1, help="Only every Nth case.")] = 1,
    cases: Annotated[int, typer.Option(min=1, max=10_000, help="Of a generated suite.")] = 40,
    first: Annotated[int, typer.Option(min=0, help="The first case of a generated suite.")] = 0,
    real: Real = False,
    jobs: Jobs = CORES,
    config: Config = None,
    changes: Changes = None,
    current_kn: Current = None,
    helm_delay_s: HelmDelay = None,
    ablation: Annotated[
        bool, typer.Option("--ablation", help="Score the policy, look-ahead and patterns apart.")
    ] = False,
    worst: Annotated[int, typer.Option(min=0, help="How many of the worst cases to draw.")] = 3,
    plots: Plots = None,
    as_json: Json = False,
) -> None:
    """Sail every case of a suite in closed loop, and print a scorecard."""
    from onboard.shore.simulation.choice import choose

    conditions = {"current_kn": current_kn, "helm_delay_s": helm_delay_s}
    numbers = range(first, first + cases)
    scenarios = choose(
        suite, case or [], config, changes or [], real=real, numbers=numbers, **conditions
    )[::every]
    if plots:
        plots.mkdir(parents=True, exist_ok=True)  # any refusal comes before the wait
    if ablation:
        _ablate(scenarios, jobs, as_json)
    else:
        _score(suite.name, scenarios, jobs, 0 if as_json and not plots else worst, plots, as_json)


def _score(
    title: str,
    scenarios: list[Scenario],
    jobs: int,
    worst: int,
    plots: Path | None,
    as_json: bool,
) -> None:
    from onboard.shore.evaluation import scorecard
    from onboard.shore.evaluation.score import summarise
    from onboard.shore.evaluation.suite import sail_all, summarise_recorded

    results = sail_all(scenarios, jobs)
    scores = [score for _, score in results]
    results.sort(key=lambda result: result[1].badness, reverse=True)
    summary, recorded = summarise(scores), summarise_recorded(scenarios)
    if as_json:
        cases = [*map(scorecard.as_json, scores)]
        print(json.dumps(summary | {"recorded": recorded, "results": cases}))
    else:
        scorecard.show_summary(title, summary, recorded)
        listed = results[: max(worst, min(20, sum(bool(score.faults) for score in scores)))]
        if listed:
            scorecard.show_table(["Worst first", ""], [(s.name, s.verdict) for _, s in listed])
    if worst:
        from onboard.shore.evaluation.drawing import draw_voyage, fresh_folder, save_figure

        plots = plots or fresh_folder()
        for voyage, score in results[:worst]:
            path = save_figure(draw_voyage(voyage, score), score.name, plots)
            typer.echo(f"Plots: {path}", err=as_json)


def _ablate(scenarios: list[Scenario], jobs: int, as_json: bool) -> None:
    from onboard.shore.evaluation.scorecard import show_rows
    from onboard.shore.evaluation.suite import ablate

    summaries = ablate(scenarios, jobs)
    if as_json:
        print(json.dumps(summaries))
    else:
        show_rows(summaries)
