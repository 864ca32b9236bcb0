"""In place of a chart: the water in which ships of about her size have been seen to sail."""

from collections.abc import Sequence

import numpy as np
import shapely

from onboard.chart.water import merged
from onboard.geo import Array, bearing_deg, signed_deg
from onboard.shore.history import Vessel
from onboard.shore.survey.sailing import STILL_MPS, Sailing

LEAST_LENGTH_SHARE = 0.8
SHORTEST_TRADER_M = 50.0  # a cargo ship or tanker that gives no length
LEAST_PASSES = 2  # one pass may be a bad fix
# A line between two fixes is where she sailed if it is short, or if she was holding her course.
SHORT_STEP_M, STEADY_STEP_S, STEADY_DEG = 150.0, 100.0, 25.0
MOST_CELLS = 4_000_000


def as_large(vessel: Vessel, length_m: float) -> bool:
    trader = vessel.category in ("cargo", "tanker")
    return (vessel.length_m or trader * SHORTEST_TRADER_M) >= LEAST_LENGTH_SHARE * length_m


def _passes(ship: Sailing, cell_m: float) -> Array:
    """Rows of (column, row), once for each time that she went through a cell."""
    step_m = np.diff(ship.place_m, axis=0)
    course_deg = bearing_deg(step_m)
    steady = ship.step_s <= STEADY_STEP_S
    for shift in (-1, 1):
        steady &= np.abs(signed_deg(course_deg - np.roll(course_deg, shift))) <= STEADY_DEG
    steps = np.flatnonzero((steady | (ship.step_m <= SHORT_STEP_M)) & (ship.speed_mps > STILL_MPS))
    counts = np.ceil(ship.step_m[steps] / cell_m).astype(int) + 1
    step = np.repeat(steps, counts)
    part = np.arange(len(step)) - np.repeat(np.cumsum(counts) - counts, counts)
    place_m = ship.place_m[step] + (part / np.repeat(counts, counts))[:, None] * step_m[step]
    cells = np.floor(place_m / cell_m).astype(int)
    return cells[np.diff(cells, axis=0, prepend=cells[:1] + 1).any(axis=1)]


def sailed_water(
    ships: Sequence[Sailing], legs_m: shapely.Geometry, cell_m: float, low_m: Array, high_m: Array
) -> shapely.MultiPolygon:
    """The area of the legs, and all that joins it where ships passed more than once."""
    cell_m = max(cell_m, float(np.sqrt(np.prod(high_m - low_m) / MOST_CELLS)))
    columns, rows = map(np.arange, low_m // cell_m, high_m // cell_m + 2, strict=True)
    cells = np.concatenate([_passes(ship, cell_m) for ship in ships])
    passed = np.histogram2d(cells[:, 0], cells[:, 1], (columns, rows))[0] >= LEAST_PASSES
    column, row = np.nonzero(np.diff(passed, axis=1, prepend=False, append=False))
    west, south, north = columns[column[::2]], rows[row[::2]], rows[row[1::2]]
    strips = shapely.box(*(cell_m * np.array([west, south, west + 1, north])))
    # Gaps of a ship's length or two, between tracks that are sailed, are taken as sailed too.
    area = shapely.union_all([*strips, legs_m]).buffer(cell_m, quad_segs=2)
    area = area.buffer(-cell_m, quad_segs=2).simplify(cell_m / 2).union(legs_m)
    parts = shapely.get_parts(area)
    return merged(parts[shapely.intersects(parts, legs_m)])
