"""The scenarios that a command line asks for."""

from collections.abc import Sequence
from pathlib import Path

from onboard.assets import REPLAY
from onboard.config import load_settings
from onboard.errors import UserError
from onboard.shore.simulation.changes import aboard, changed
from onboard.shore.simulation.scenario import Scenario, load_scenarios

SHIPPED = REPLAY / "scenarios"


def _located(path: Path) -> Path:
    """A name that is no file may be that of a shipped scenario, or "examples" for them all."""
    shipped = {file.stem: file for file in sorted(SHIPPED.glob("*.toml"))} | {"examples": SHIPPED}
    if path.exists() or path.suffix or len(path.parts) > 1:
        return path
    if path.name not in shipped:
        raise UserError(f"{path}: no such file; the shipped scenarios are {', '.join(shipped)}")
    return shipped[path.name]


def choose(
    path: Path,
    names: Sequence[str],
    config: Path | None,
    changes: Sequence[str],
    **conditions: float | None,
) -> list[Scenario]:
    """The named cases, or all, with the settings, then the changes and the conditions applied."""
    scenarios = load_scenarios(_located(path))
    if unknown := sorted(set(names) - {scenario.name for scenario in scenarios}):
        raise UserError(
            f"{path}: no case is named {unknown[0]!r}; the first is {scenarios[0].name!r}"
        )
    scenarios = [scenario for scenario in scenarios if not names or scenario.name in names]
    if config:
        settings = load_settings(config)
        scenarios = [aboard(scenario, settings) for scenario in scenarios]
    given = [f"conditions.{key}={value}" for key, value in conditions.items() if value is not None]
    return [changed(scenario, [*changes, *given]) for scenario in scenarios]
