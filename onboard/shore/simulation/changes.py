"""Changes to a scenario, as they are typed on the command line."""

import tomllib
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from pydantic import Field

from onboard.config import Settings, checked
from onboard.config.table import Table
from onboard.config.vessel import Models, Planner, Ship
from onboard.errors import UserError
from onboard.shore.simulation.model import Conditions, Scenario


class _Changeable(Table):
    ship: Ship
    planner: Planner
    conditions: Conditions
    models: Models
    seed: int = Field(ge=0)


def _value(text: str) -> Any:
    """A TOML value; anything else is a string whose quotes the shell took."""
    try:
        return tomllib.loads(f"value = {text}")["value"]
    except tomllib.TOMLDecodeError:
        return text.strip()


def aboard(scenario: Scenario, settings: Settings) -> Scenario:
    """The scenario with what a settings file says of the ship, the planner and the models."""
    tables = {}
    for name in ("ship", "planner", "models"):
        said = getattr(settings, name).model_dump(exclude_unset=True)
        tables[name] = getattr(scenario, name).model_copy(update=said)
    return replace(scenario, **tables)


def changed(scenario: Scenario, changes: Sequence[str]) -> Scenario:
    """Each change is `TABLE.KEY=VALUE`, or `seed=N`."""
    if not changes:
        return scenario
    tables = {
        name: dict(getattr(scenario, name)) for name in ("ship", "planner", "conditions", "models")
    }
    values: dict[str, Any] = {"seed": scenario.seed, **tables}
    for change in changes:
        name, equals, text = change.partition("=")
        table, _, key = name.strip().rpartition(".")
        if not equals or not (table in tables or name == "seed"):
            raise UserError(f"--set {change!r}: write TABLE.KEY=VALUE, for {', '.join(tables)}")
        tables.get(table, values)[key] = _value(text)
    return replace(scenario, **dict(checked(_Changeable, values, Path("--set"))))
