"""`ferrypilot evaluate paper`."""

import json
from typing import Annotated

import typer

from onboard.commands.evaluate_suite import Plots
from onboard.commands.simulate import Json

app = typer.Typer()


@app.command("paper")
def paper(
    weights: Annotated[
        list[float] | None,
        typer.Option("--w", min=0, max=1, help="Only this w in the sweep; may be repeated."),
    ] = None,
    steps: Annotated[int, typer.Option(min=200, help="Training steps for each agent.")] = 15_000,
    seed: Annotated[int, typer.Option(min=0)] = 0,
    plots: Plots = None,
    as_json: Json = False,
) -> None:
    """Train the ferry paper's DQN as published, and compare it with the paper's figures."""
    from onboard.shore.evaluation.drawing import fresh_folder
    from onboard.shore.paper import results
    from onboard.shore.paper.study import SWEEP, experiments, run_experiment

    if plots:
        plots.mkdir(parents=True, exist_ok=True)  # any refusal comes before the wait
    runs, agents = experiments(sorted(set(weights or SWEEP))), []
    for number, (name, weight) in enumerate(runs, 1):
        typer.echo(f"Training {number} of {len(runs)}: {name}, w = {weight}", err=True)
        agents.append(run_experiment(name, weight, steps, seed))
    data = results.as_data(agents)
    if as_json:
        print(json.dumps(data))
    else:
        results.show(data["runs"])
    if plots or not as_json:
        for path in results.draw(agents, plots or fresh_folder()):
            typer.echo(f"Plots: {path}", err=as_json)
