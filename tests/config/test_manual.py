"""docs/settings.md against the code."""

import re
from typing import get_args

import pytest

from onboard.assets import CONFIG
from onboard.config import Settings
from onboard.config.route import Leg, Terminal, Waypoint

TABLES = {
    **{
        name: (get_args(field.annotation) or [field.annotation])[0]
        for name, field in Settings.model_fields.items()
    },
    **{"Terminals": Terminal, "Legs": Leg, "Waypoints": Waypoint},
}


def rows_of(name):
    """Each key of a section's first table, with its row by heading."""
    manual = (CONFIG.parent / "docs/settings.md").read_text()
    table = re.search(rf"(?ms)^## \W*{name}\W*?$.*?^(\|.*?)(\n\n|\n\Z)", manual)[1]
    headings, _, *rows = ([cell.strip() for cell in line.split("|")] for line in table.split("\n"))
    rows = [dict(zip(headings, row, strict=True)) for row in rows]
    return {key: row for row in rows for key in re.findall(r"`(\w+)`", row["Key"])}


def range_of(field):
    bounds = {
        key: getattr(rule, key)
        for rule in field.metadata
        for key in ("ge", "gt", "le")
        if hasattr(rule, key)
    }
    if "ge" in bounds:
        return f"{bounds['ge']} to {bounds['le']}"
    if bounds:
        return f"Up to {bounds['le']}"
    return ", ".join(f"`{word}`" for word in get_args(field.annotation) if isinstance(word, str))


@pytest.mark.parametrize("name", TABLES)
def test_the_manual_has_every_key_with_its_default_and_range(name):
    rows, fields = rows_of(name), TABLES[name].model_fields
    assert rows.keys() == fields.keys()
    for key, field in fields.items():
        default, said = field.default, rows[key]["Default"]
        assert field.is_required() == (said == "Required"), key
        if type(default) in (int, float):
            assert float(said) == default, key
        elif type(default) in (bool, str) and default != "":
            assert said == f"`{default}`".lower(), key
        if "Range" in rows[key] and key not in ("mmsi", "lat", "lon"):
            assert rows[key]["Range"] == range_of(field), key
