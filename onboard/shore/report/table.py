"""Encounters as CSV."""

import csv
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import fields
from pathlib import Path

from onboard.record import Slice
from onboard.replay.encounters import Encounter
from onboard.replay.figures import Figures
from onboard.shore.report.files import replacing
from onboard.text import printable

COLUMNS = [field.name for field in fields(Encounter) if field.name != "notable"]
_KNOWN_BY = 9  # columns, which a table of any release begins with


def cell(value: object) -> object:
    """A spreadsheet would run a name that begins like a formula."""
    if not isinstance(value, str):
        return value
    text = printable(value)
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) else text


@contextmanager
def exporting(path: Path) -> Iterator[Callable[[Slice], object]]:
    figures = Figures()
    with replacing(path, ",".join(COLUMNS[:_KNOWN_BY]) + ",") as file:
        yield figures.add
        figures.finish()
        writer = csv.writer(file)
        writer.writerow(COLUMNS[_KNOWN_BY:])
        writer.writerows(
            [cell(getattr(encounter, column)) for column in COLUMNS]
            for crossing in figures.crossings
            for encounter in crossing.encounters
            if encounter.notable
        )
