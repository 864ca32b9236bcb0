"""In place of a chart: the water in which ships of about her size have been seen to sail."""

from collections.abc import Sequence

import numpy as np
import shapely

from onboard.chart.water import merged
from onboard.geo import Array
from onboard.shore.survey.sailing import UNDER_WAY_MPS, Sailing

LEAST_LENGTH_SHARE = 0.8
LEAST_PASSES = 2  # one pass may be a line that cuts a corner between two fixes, or a bad fix
LONGEST_STEP_S = 100.0
MOST_CELLS = 4_000_000


def _passes(ship: Sailing, cell_m: float) -> Array:
    """Rows of (column, row), once for each time that she went through a cell."""
    steps = np.flatnonzero((ship.step_s <= LONGEST_STEP_S) & (ship.speed_mps > UNDER_WAY_MPS / 3))
    counts = np.ceil(ship.step_m[steps] / cell_m).astype(int) + 1
    step = np.repeat(steps, counts)
    part = (np.arange(len(step)) - np.repeat(np.cumsum(counts) - counts, counts)) / np.repeat(
        counts, counts
    )
    place_m = ship.place_m[step] + part[:, None] * (ship.place_m[step + 1] - ship.place_m[step])
    cells = np.floor(place_m / cell_m).astype(int)
    return cells[np.diff(cells, axis=0, prepend=cells[:1] + 1).any(axis=1)]


def sailed_water(
    ships: Sequence[Sailing],
    legs_m: Sequence[Array],
    half_width_m: float,
    low_m: Array,
    high_m: Array,
) -> shapely.MultiPolygon:
    """The legs themselves, and all that joins them where ships passed more than once."""
    cell_m = max(half_width_m, float(np.sqrt(np.prod(high_m - low_m) / MOST_CELLS)))
    edges = [
        np.arange(low // cell_m, high // cell_m + 2)
        for low, high in zip(low_m, high_m, strict=True)
    ]
    cells = np.concatenate([_passes(ship, cell_m) for ship in ships])
    passed = np.histogram2d(cells[:, 0], cells[:, 1], edges)[0] >= LEAST_PASSES
    column, row = np.nonzero(np.diff(passed, axis=1, prepend=False, append=False))
    west, south, north = edges[0][column[::2]], edges[1][row[::2]], edges[1][row[1::2]]
    strips = shapely.box(*(cell_m * np.array([west, south, west + 1, north])))
    # Gaps no wider than a ship, between tracks that are sailed, are sailed too.
    area = shapely.union_all(strips).buffer(cell_m, quad_segs=2).buffer(-cell_m, quad_segs=2)
    lines = shapely.MultiLineString([*legs_m])
    parts = shapely.get_parts(
        area.simplify(cell_m / 2).union(lines.buffer(half_width_m, quad_segs=3))
    )
    return merged(parts[shapely.intersects(parts, lines)])
