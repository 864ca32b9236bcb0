"""`ferrypilot train pattern`."""

from datetime import datetime
from pathlib import Path
from typing import Annotated

import typer

app = typer.Typer()

Tracks = Annotated[
    list[Path],
    typer.Argument(help="AIS tables (CSV or Parquet), NMEA logs, recordings, or folders of them."),
]
Vessels = Annotated[
    Path | None, typer.Option(help="A table of mmsi and category, to say which are the ferries.")
]


@app.command("pattern")
def train_pattern(
    tracks: Tracks,
    vessels: Vessels = None,
    route: Annotated[
        bool, typer.Option("--route", help="Learn these waters' own routes and timetable.")
    ] = False,
    out: Annotated[Path, typer.Option(help="Folder for the model and its card.")] = Path("pattern"),
    hold_out: Annotated[
        list[datetime] | None,
        typer.Option(formats=["%Y-%m-%d"], help="A UTC day to keep for scoring. Repeat for more."),
    ] = None,
    seed: Annotated[int, typer.Option(min=0, max=2**31)] = 0,
    force: Annotated[bool, typer.Option("--force", help="Replace a model that is there.")] = False,
) -> None:
    """Fit the crossing-pattern model to the ferry crossings in AIS history."""
    from onboard.errors import UserError
    from onboard.shore.history import open_history
    from onboard.shore.training.pattern import train

    if not force and any((out / name).exists() for name in train.FILES):
        raise UserError(f"{out} already holds a model: choose another --out, or add --force")
    if out.exists() and not out.is_dir():
        raise UserError(f"{out}: not a folder")
    days = [f"{day:%Y-%m-%d}" for day in hold_out or ()]
    # The card goes where the model goes, so it names no more of a path than says what the data is.
    words = ["ferrypilot train pattern", *("/".join(path.resolve().parts[-2:]) for path in tracks)]
    words += ["--vessels", vessels.name] if vessels else []
    words += ["--route"] * route + [f"--hold-out {day}" for day in days] + [f"--seed {seed}"]
    with open_history(tracks, vessels) as history:
        card = train.train_pattern(
            history, out, route=route, hold_out=days, seed=seed, command=" ".join(words)
        )
    data = card["data"]
    print(
        f"Fitted to {data['samples']:,} samples from {data['days'][0]} to {data['days'][-1]}.\n"
        f"Cross-validated {card['scores']['cross_validated']}: {card['summary']}\n"
        f'To use it, set pattern = "{out}" under [models].'
    )
