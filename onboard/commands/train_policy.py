"""`ferrypilot train policy`."""

from pathlib import Path
from typing import Annotated

import typer

app = typer.Typer()
STEPS = 160_000


@app.command("policy")
def train_policy(
    out: Annotated[Path, typer.Option(help="Folder for the model and its card.")] = Path("policy"),
    steps: Annotated[int, typer.Option(min=200, help="Updates of the network.")] = STEPS,
    seed: Annotated[int, typer.Option(min=0)] = 0,
    scenarios: Annotated[
        Path | None, typer.Option(help="Scenarios to learn from too, such as a test bed's.")
    ] = None,
    force: Annotated[bool, typer.Option("--force", help="Replace a model that is there.")] = False,
) -> None:
    """Train the general DQN on generated traffic, and export it as ONNX."""
    from rich.console import Console
    from rich.progress import track

    from onboard.advice.network import MODEL_FILE
    from onboard.errors import UserError
    from onboard.shore.training import policy
    from onboard.shore.training.dqn import Recipe
    from onboard.shore.training.traffic import from_scenarios

    if (out / MODEL_FILE).exists() and not force:
        raise UserError(f"{out} already holds a model: choose another --out, or add --force")
    mined = from_scenarios(scenarios) if scenarios else []
    out.mkdir(parents=True, exist_ok=True)
    command = f"ferrypilot train policy --steps {steps} --seed {seed}"
    command += f" --scenarios {scenarios.name}" if scenarios else ""
    recipe, console = (
        Recipe(steps, seed=seed, rounds=1 + min(11, steps // 5000)),
        Console(stderr=True),
    )
    rounds = policy.train_policy(out, recipe, command, mined)
    for scores in track(rounds, "Training", total=recipe.rounds, console=console):
        safe, time = scores["safe_share"], scores["time_over_straight"]
        console.print(f"safe in {safe:.1%}, at {time:.2f} times the straight run")
    print(f'The best round is in {out}. To use it, set policy = "{out}" under [models].')
