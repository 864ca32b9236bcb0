"""The settings file."""

import tomllib
from pathlib import Path
from typing import Any, TypeVar

from pydantic import Field, ValidationError

from onboard.config.alerts import Alerts
from onboard.config.display import Display
from onboard.config.route import Route
from onboard.config.sensors import Inputs, Tracking
from onboard.config.service import Mqtt, Recorder
from onboard.config.table import Table
from onboard.config.vessel import Models, Planner, Ship
from onboard.errors import UserError

T = TypeVar("T", bound=Table)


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


def checked(table: type[T], values: Any, path: Path) -> T:
    """Values that came from `path`, or one line that names each key at fault."""
    try:
        return table.model_validate(values, context={"folder": path.absolute().parent})
    except ValidationError as error:
        faults = []
        for fault in error.errors():
            key = ".".join(str(part) for part in fault["loc"])
            text = "unknown key" if fault["type"] == "extra_forbidden" else fault["msg"]
            faults.append(f"{key}: {text.removeprefix('Value error, ')}".removeprefix(": "))
        raise UserError(f"{path}: {'; '.join(faults)}") from None


def read_toml(path: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except (tomllib.TOMLDecodeError, UnicodeDecodeError) as error:
        raise UserError(f"{path}: not TOML in UTF-8: {error}") from None


def load_settings(path: Path | None) -> Settings:
    return Settings() if path is None else checked(Settings, read_toml(path), path)
