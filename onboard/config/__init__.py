"""The settings file."""

import tomllib
from pathlib import Path
from typing import Any

from pydantic import Field, ValidationError

from onboard.config import faults
from onboard.config.alerts import Alerts
from onboard.config.display import Display
from onboard.config.route import Route
from onboard.config.sensors import Inputs, Tracking
from onboard.config.service import Mqtt, Recorder
from onboard.config.table import Table
from onboard.config.vessel import Models, Planner, Ship
from onboard.errors import UserError


class Settings(Table):
    ship: Ship = Field(default_factory=Ship)
    route: Route = Field(default_factory=Route)
    planner: Planner = Field(default_factory=Planner)
    models: Models = Field(default_factory=Models)
    inputs: Inputs = ()
    tracking: Tracking = Field(default_factory=Tracking)
    alerts: Alerts = Field(default_factory=Alerts)
    mqtt: Mqtt = Field(default_factory=Mqtt)
    recorder: Recorder = Field(default_factory=Recorder)
    display: Display = Field(default_factory=Display)


def checked[T: Table](table: type[T], values: Any, path: Path) -> T:
    """Values that came from `path`, or one line that names each key at fault."""
    try:
        return table.model_validate(values, context={"folder": path.absolute().parent})
    except ValidationError as error:
        raise UserError(f"{path}: {faults.of_values(error)}") from None


def read_toml(path: Path, *, quoting: bool = False) -> dict[str, Any]:
    """With `quoting`, a fault shows its line. That is not for a file that holds secrets."""
    try:
        text = path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError:
        raise UserError(f"{path}: not UTF-8 text: save it again with the encoding UTF-8") from None
    try:
        return tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        raise UserError(f"{path}: not TOML: {faults.of_syntax(error, text, quoting)}") from None


def load_settings(path: Path | None) -> Settings:
    if path is None:
        return Settings()
    settings = checked(Settings, read_toml(path, quoting=True), path)
    # Not a rule of the table, since a recording made with such a slip must still open.
    if fault := settings.route.misplaced():
        raise UserError(f"{path}: {fault}")
    return settings
