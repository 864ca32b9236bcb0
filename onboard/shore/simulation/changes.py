"""Changes to a scenario, as they are typed on the command line."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from pydantic import Field

from onboard.config import Settings, checked
from onboard.config.changes import with_changes
from onboard.config.table import Table
from onboard.config.vessel import Models, Planner, Ship
from onboard.shore.simulation.conditions import Conditions
from onboard.shore.simulation.model import Scenario


class _Changeable(Table):
    ship: Ship
    planner: Planner
    conditions: Conditions
    models: Models
    seed: int = Field(ge=0)


def aboard(scenario: Scenario, settings: Settings) -> Scenario:
    """The scenario with what a settings file says of the ship, the planner and the models."""
    tables = {}
    for name in ("ship", "planner", "models"):
        table = getattr(settings, name)
        said = {key: getattr(table, key) for key in table.model_fields_set}
        tables[name] = getattr(scenario, name).model_copy(update=said)
    return replace(scenario, **tables)


def changed(scenario: Scenario, changes: Sequence[str]) -> Scenario:
    """Each change is `TABLE.KEY=VALUE`, or `seed=N`. A key may be nested, as `tuning.NAME` is."""
    if not changes:
        return scenario
    tables = {
        name: getattr(scenario, name).model_dump(exclude_unset=True)
        for name in ("ship", "planner", "conditions", "models")
    }
    values = with_changes({"seed": scenario.seed, **tables}, changes)
    return replace(scenario, **dict(checked(_Changeable, values, Path("--set"))))
