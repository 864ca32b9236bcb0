"""The Imazu problems: a table of steady ships, one row each, that all meet at its origin."""

import csv
import math
import re
from collections import defaultdict
from pathlib import Path

import numpy as np

from onboard.config.vessel import Planner, Ship
from onboard.errors import UserError
from onboard.geo import KNOT_MPS, NAUTICAL_MILE_M, norm, vector
from onboard.shore.simulation.dnv import OPEN_WATER_ARRIVAL_M, OPEN_WATER_HANDLING
from onboard.shore.simulation.model import FIRST_TARGET_MMSI, Scenario, Target, steady_track

NUMBERS = ("east_nm", "north_nm", "course_deg", "speed_kn")
COLUMNS = ("case", "ship", *NUMBERS)
DOMAIN_M = 0.5 * NAUTICAL_MILE_M
LENGTH_M, BEAM_M = 100.0, 16.0
Ships = dict[str, list[float]]


def _read_cases(path: Path) -> dict[str, Ships]:
    lines = path.read_text(encoding="utf-8-sig").splitlines()
    for start, line in enumerate(lines):  # noqa: B007
        delimiter = max(",;\t|", key=line.count)
        header = [re.sub(r"\W+", "_", name.lower()).strip("_") for name in line.split(delimiter)]
        if set(COLUMNS) <= set(header):
            break
    else:
        raise UserError(f"{path}: no header with the columns {', '.join(COLUMNS)}")
    if twice := [name for name in COLUMNS if header.count(name) > 1]:
        raise UserError(f"{path}: two columns are named {twice[0]}")
    cases: dict[str, Ships] = defaultdict(dict)
    rows = csv.reader(lines[start + 1 :], delimiter=delimiter, skipinitialspace=True)
    for number, cells in enumerate(rows, start + 2):
        row = dict(zip(header, map(str.strip, cells), strict=False))
        if not any(row.values()) or cells[0].startswith("#") or lines[number - 1] == line:
            continue
        where = f"{path}, line {number}"
        if any(cell.strip() for cell in cells[len(header) :]):
            raise UserError(f"{where}: more values than the header has columns")
        if empty := [name for name in COLUMNS if not row.get(name)]:
            raise UserError(f"{where}: no {empty[0]}")
        case, ship = row["case"].removesuffix(".0").lstrip("0") or "0", row["ship"].upper()
        if ship in cases[case]:
            raise UserError(f"{where}: case {case!r} already has a ship {ship!r}")
        cases[case][ship] = [_number(row[name], f"{where}: {name}") for name in NUMBERS]
    return cases


def _number(text: str, where: str) -> float:
    try:
        if math.isfinite(value := float(text.replace(",", ".").replace("−", "-"))):
            return value
    except ValueError:
        pass
    raise UserError(f"{where} is {text!r}, which is not a number")


def _scenario(name: str, ships: Ships) -> Scenario:
    """Own ship is bound as far beyond the origin as she starts short of it."""
    if "OWN" not in ships:
        raise ValueError(f"{name} has no ship named 'own'")
    *start_nm, course_deg, speed_kn = ships.pop("OWN")
    start_m = np.array(start_nm) * NAUTICAL_MILE_M
    targets = [
        Target(
            FIRST_TARGET_MMSI + number,
            steady_track(np.array([east, north]) * NAUTICAL_MILE_M, course, speed * KNOT_MPS),
            label,
            LENGTH_M,
            BEAM_M,
        )
        for number, (label, (east, north, course, speed)) in enumerate(ships.items())
    ]
    return Scenario(
        name=name,
        start_m=start_m,
        course_deg=course_deg,
        speed_mps=speed_kn * KNOT_MPS,
        destination_m=start_m + vector(2 * norm(start_m), course_deg),
        arrival_radius_m=OPEN_WATER_ARRIVAL_M,
        ship=Ship(
            length_m=LENGTH_M, beam_m=BEAM_M, service_speed_kn=speed_kn, **OPEN_WATER_HANDLING
        ),
        planner=Planner(domain_lengths=DOMAIN_M / LENGTH_M),
        targets=tuple(targets),
    )


def read_imazu(path: Path) -> list[Scenario]:
    return [_scenario(f"imazu-{case:0>2}", ships) for case, ships in _read_cases(path).items()]
