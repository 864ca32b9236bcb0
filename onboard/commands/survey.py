"""`ferrypilot survey`."""

from pathlib import Path
from typing import Annotated

import typer

from onboard.commands.train_pattern import Tracks, Vessels

app = typer.Typer()


@app.command()
def survey(
    tracks: Tracks,
    config: Annotated[
        Path,
        typer.Option(help="Settings with ship.mmsi and whatever else is known, which is kept."),
    ],
    out: Annotated[Path, typer.Option(help="Folder for ferry.toml and all that goes with it.")],
    vessels: Vessels = None,
    model: Annotated[bool, typer.Option(help="Train a model of these waters' traffic.")] = True,
    force: Annotated[bool, typer.Option("--force", help="Replace an earlier survey.")] = False,
) -> None:
    """Work out a ferry's terminals, calls, tracks and handling from her history."""
    from onboard.config import load_settings, read_toml
    from onboard.errors import UserError
    from onboard.shore.history import open_history
    from onboard.shore.survey import folder, steps
    from onboard.text import count

    known, typed = load_settings(config), read_toml(config)
    if known.ship.mmsi is None:
        raise UserError(f"{config}: give her MMSI, as mmsi = 123456789 under [ship]")
    if out.exists() and not out.is_dir():
        raise UserError(f"{out}: not a folder")
    if not force:
        folder.refuse_to_replace(out)
    with open_history(tracks, vessels) as history:
        found = steps.survey(history, known, known.ship.mmsi)
        folder.write_folder(found, history if model else None, typed, known, out)
    print(
        f"{found.title}: {count(len(found.terminals), 'terminal')},"
        f" {count(len(found.calls), 'calling pattern')} and {count(len(found.legs), 'leg')},"
        f" from {found.basis}\nSettings: {out / folder.SETTINGS_FILE}\n"
        f"Map, and {len(found.to_confirm())} to confirm: {out / folder.REPORT_FILE}"
    )
