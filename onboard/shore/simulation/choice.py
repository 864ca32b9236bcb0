"""The scenarios that a command line asks for."""

from collections.abc import Sequence
from pathlib import Path

from onboard.assets import REPLAY
from onboard.config import load_settings
from onboard.errors import UserError
from onboard.shore.simulation.changes import aboard, changed
from onboard.shore.simulation.generated import SUITES, named
from onboard.shore.simulation.scenario import Scenario, load_scenarios

SHIPPED = REPLAY / "scenarios"


def _found(path: Path, numbers: range | None) -> list[Scenario]:
    """A name that is no file may be shipped, or be that of a generated case or suite."""
    shipped = {file.stem: file for file in sorted(SHIPPED.glob("*.toml"))} | {"examples": SHIPPED}
    if path.exists() or path.suffix or len(path.parts) > 1:
        return load_scenarios(path)
    if path.name in shipped:
        return load_scenarios(shipped[path.name])
    if scenarios := named(path.name, numbers):
        return scenarios
    raise UserError(
        f"{path}: no such file; the shipped scenarios are {', '.join(shipped)}; "
        f"the generated suites are {', '.join(SUITES)}"
    )


def choose(
    path: Path,
    names: Sequence[str],
    config: Path | None,
    changes: Sequence[str],
    *,
    real: bool = False,
    numbers: range | None = None,
    **conditions: float | None,
) -> list[Scenario]:
    """The named cases, or all, with the settings, then the changes and the conditions applied.

    `numbers` picks the cases of a generated suite.
    """
    scenarios = _found(path, numbers)
    if unknown := sorted(set(names) - {scenario.name for scenario in scenarios}):
        raise UserError(
            f"{path}: no case is named {unknown[0]!r}; the first is {scenarios[0].name!r}"
        )
    scenarios = [scenario for scenario in scenarios if not names or scenario.name in names]
    if config:
        settings = load_settings(config)
        scenarios = [aboard(scenario, settings) for scenario in scenarios]
    given = [f"conditions.{key}={value}" for key, value in conditions.items() if value is not None]
    scenarios = [changed(scenario, [*changes, *given]) for scenario in scenarios]
    return [scenario.made_real() if real else scenario for scenario in scenarios]
