"""The folder that a survey leaves: settings, water, route model and report."""

import shutil
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from onboard.config import Settings, load_settings
from onboard.errors import UserError
from onboard.shore.history import History
from onboard.shore.survey.findings import Finding, Survey
from onboard.shore.survey.report import report_page
from onboard.shore.survey.settings_file import settings_text

SETTINGS_FILE = "ferry.toml"
WATER_FILE = "water.geojson"
REPORT_FILE = "report.html"
MODEL_FOLDER = "pattern"


def refuse_to_replace(out: Path) -> None:
    for name in (SETTINGS_FILE, WATER_FILE, REPORT_FILE, MODEL_FOLDER):
        if (out / name).exists():
            raise UserError(f"{out / name} is already there: choose another --out, or add --force")


def _water(found: Survey, known: Settings, folder: Path) -> Finding:
    assert found.water is not None
    if known.route.water:
        shutil.copyfile(known.route.water, folder / WATER_FILE)
    else:
        (folder / WATER_FILE).write_bytes(found.water.to_bytes())
    if found.water.charted:
        return Finding(WATER_FILE, "given", "a copy of the file given")
    basis = "not a chart, only where ships of her size have sailed; see `ferrypilot chart`"
    return Finding(WATER_FILE, "confirm", basis)


def _route_model(history: History, folder: Path) -> Finding:
    from onboard.shore.training.pattern.train import train_pattern

    try:
        card = train_pattern(
            history, folder / MODEL_FOLDER, route=True, command="ferrypilot survey"
        )
    except UserError as error:
        return Finding(None, "measured", f"the shipped model is used, as {error}")
    return Finding(MODEL_FOLDER, "measured", card["summary"])


def write_folder(
    found: Survey, history: History | None, typed: dict[str, Any], known: Settings, out: Path
) -> None:
    """With no `history`, no route model is trained. A survey that fails replaces nothing."""
    out.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(dir=out, prefix=".survey-") as scratch:
        folder = Path(scratch)
        found.settings["route.water"] = _water(found, known, folder)
        if history is not None and not known.models.pattern:
            found.settings["models.pattern"] = _route_model(history, folder)
        (folder / SETTINGS_FILE).write_text(settings_text(found, typed, known), encoding="utf-8")
        (folder / REPORT_FILE).write_text(report_page(found), encoding="utf-8")
        load_settings(folder / SETTINGS_FILE)
        for path in list(folder.iterdir()):
            if path.is_dir() and (out / path.name).exists():
                (out / path.name).rename(folder / "replaced")
            path.replace(out / path.name)
