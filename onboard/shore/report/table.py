"""Encounters as CSV."""

import csv
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import astuple, fields
from pathlib import Path

from onboard.engine import Slice
from onboard.shore.report.encounters import Encounter, Encounters
from onboard.shore.report.files import replacing

HEADER = ",".join(field.name for field in fields(Encounter)) + "\r\n"


def _cell(value: object) -> object:
    """A spreadsheet would run a name that begins like a formula."""
    formula = isinstance(value, str) and value.lstrip().startswith(("=", "+", "-", "@"))
    return f"'{value}" if formula else value


@contextmanager
def exporting(path: Path) -> Iterator[Callable[[Slice], None]]:
    encounters = Encounters()
    with replacing(path, HEADER) as file:
        writer = csv.writer(file)

        def write(over: Iterable[Encounter]) -> None:
            writer.writerows(map(_cell, astuple(encounter)) for encounter in over)

        yield lambda item: write(encounters.add(item))
        write(encounters.finish())
