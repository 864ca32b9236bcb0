"""The surveyed settings as a commented TOML file."""

import textwrap
from pathlib import Path
from typing import Any

import tomlkit
from pydantic import BaseModel

from onboard.config import Settings
from onboard.shore.routes.settings_file import inline, leg_table
from onboard.shore.survey.findings import Survey

SIGNATURE = "# Surveyed settings for "


def _anchored(typed: Any, understood: Any) -> Any:
    """The known settings as they were typed, but with paths that hold from any folder."""
    if isinstance(understood, Path):
        return str(understood.resolve())
    if isinstance(understood, BaseModel) and isinstance(typed, dict):
        return {
            key: _anchored(value, getattr(understood, key, None)) for key, value in typed.items()
        }
    if isinstance(understood, tuple) and isinstance(typed, list):
        return [_anchored(*pair) for pair in zip(typed, understood, strict=True)]
    return typed


def settings_text(found: Survey, typed: dict[str, Any], known: Settings) -> str:
    rest = _anchored(typed, known)
    tables: dict[str, Any] = {}
    for dotted, finding in found.settings.items():
        name, key = dotted.split(".")
        table = tables.setdefault(name, tomlkit.table())
        rest.get(name, {}).pop(key, None)
        if finding.value is None:
            table.add(tomlkit.comment(f"{key}: {finding.comment}"))
        else:
            table.add(key, finding.value)
            table.value.item(key).comment(finding.comment)

    for key in ("terminals", "calls", "legs"):
        rest.get("route", {}).pop(key, None)
    for name, table in tables.items():
        table.update(rest.pop(name, {}))
    terminals, calls, legs = tomlkit.array(), tomlkit.array(), tomlkit.aot()
    for terminal in found.terminals:
        terminals.add_line(inline(terminal.value), comment=terminal.comment)
    for pattern in found.calls:
        calls.add_line(list(pattern.value), comment=pattern.comment)
    for array in (terminals, calls):
        array.add_line(indent="")
    for leg in found.legs:
        legs.append(leg_table(leg.value, leg.comment))
    route = tables["route"]
    route.add(tomlkit.comment("zone_speed_kn is a speed seldom exceeded there, not a legal limit."))
    route.add("terminals", terminals)
    route.add(tomlkit.comment("Each round repeats. The one that she most likely works is first."))
    route.add("calls", calls)
    route.add("legs", legs)

    tables["route"] = tables.pop("route")  # the longest goes last
    words = f"{found.basis} Check each line marked CONFIRM; report.html has a map."
    head = f"{SIGNATURE}{found.title}.\n# " + "\n# ".join(textwrap.wrap(words, 96))
    return f"{head}\n\n{tomlkit.dumps({'ship': tables.pop('ship'), **rest, **tables})}"
