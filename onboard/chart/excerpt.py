"""As much of the water round a passage as can be surveyed within one slice.

Where the chart holds more, only a corridor along the way is taken in. Where even that holds too
much, the shore is redrawn from a raster. Either way water is only ever lost, never gained.
"""

from dataclasses import dataclass

import numpy as np
import shapely

from onboard.chart.grid import Grid
from onboard.chart.raster import islands, outline, way_through, wet_cells
from onboard.chart.water import Shore, Water, polygons
from onboard.geo import Array, Frame, norm

# What a survey costs, in units of one edge's work, as `benchmarks/detail.py` measures it.
_MOST_WORK = 55_000
_ISLAND_WORK, _METRE_WORK, _RASTER_METRE_WORK = 110.0, 0.08, 0.2
_CROWD_M = 25.0  # edges this close all meet when the shore is drawn back by a hull's width
_MOST_CLIPPED_EDGES = 100_000
_LEAST_EXACT_REACH_M, LEAST_REACH_M = 600.0, 150.0
_COARSE_NODES, _COARSE_STEP_M = 300_000, 6.0
_FINE_NODES, _FINE_STEP_M = 4_000_000, 2.0
_MOST_STEPS = 2_000_000  # along all the edges together


@dataclass(frozen=True, slots=True)
class Excerpt:
    water_m: shapely.Geometry
    within_m: shapely.Geometry | None = None  # of a corridor, the part well clear of its sides


def excerpt(water: Water, frame: Frame, window_m: Array, ends_m: Array, hull_m: float) -> Excerpt:
    """The water in a window, or else along the way between the ends."""
    shore = water.shore(frame, *window_m)
    seen = shore.touching(window_m)
    work = _work(seen)
    if work.sum() <= _MOST_WORK:
        return Excerpt(water.in_metres(frame, *window_m))
    grid = _grid(shore, window_m, _COARSE_NODES, _COARSE_STEP_M)
    wet = wet_cells(shore, grid)
    way_m, off_way_m = way_through(wet, grid, ends_m, hull_m)
    way = shapely.LineString(way_m).simplify(2 * grid.step_m)

    def corridor(reach_m: float) -> tuple[shapely.Polygon, Array]:
        area = way.buffer(reach_m, quad_segs=3) & shapely.box(*window_m.ravel())
        return area, np.reshape(area.bounds, (2, 2))

    reach_m = _reach_m(off_way_m.ravel()[grid.node(seen.starts_m)], work)
    area, box_m = corridor(reach_m)
    if reach_m >= _LEAST_EXACT_REACH_M and len(seen.touching(box_m)) <= _MOST_CLIPPED_EDGES:
        water_m = water.in_metres(frame, *box_m)
    else:
        edge, island = islands(wet)
        off_m = np.concatenate([off_way_m[edge], off_way_m.ravel()[island]])
        work = np.repeat(
            [_RASTER_METRE_WORK * grid.step_m, _ISLAND_WORK], [edge.sum(), len(island)]
        )
        reach_m = max(_reach_m(off_m, work), LEAST_REACH_M)
        area, box_m = corridor(reach_m)
        fine = _grid(shore, box_m, _FINE_NODES, _FINE_STEP_M)
        east_m, north_m = fine.axes_m()
        rows = grid.node(np.column_stack([np.zeros_like(north_m), north_m])) // grid.columns
        columns = grid.node(np.column_stack([east_m, np.zeros_like(east_m)])) % grid.columns
        wanted = (off_way_m < reach_m + 6 * grid.step_m)[np.ix_(rows, columns)]
        water_m = outline(wet_cells(shore, fine) & wanted, fine, hull_m)
    return Excerpt(polygons(water_m & area), way.buffer(0.8 * reach_m))


def _work(shore: Shore) -> Array:
    length_m = norm(shore.ends_m - shore.starts_m)
    block = np.floor(shore.starts_m / _CROWD_M).astype(np.int64) @ (1, 1 << 32)
    # Neighbours follow each other round a ring, so sorting the changes of block is enough.
    changes = np.diff(block, prepend=np.nan) != 0
    crowd = np.unique(block[changes], return_inverse=True)[1][np.cumsum(changes) - 1]
    share = np.minimum(length_m / _CROWD_M, 1)
    meetings = share * np.bincount(crowd, share)[crowd]
    along = _METRE_WORK * np.minimum(length_m, 4 * _CROWD_M)  # a long edge hides no corners
    return 1 + along + meetings + _ISLAND_WORK * shore.opens


def _reach_m(off_way_m: Array, work: Array) -> float:
    """How far from the way the work can be afforded, to the nearest ten metres."""
    spent = np.cumsum(np.bincount((off_way_m / 10).astype(int), work, 1))
    return 10.0 * np.searchsorted(spent, _MOST_WORK) if spent[-1] > _MOST_WORK else 1e5


def _grid(shore: Shore, box_m: Array, most_nodes: int, finest_m: float) -> Grid:
    """Over the part of a box that the shore spans."""
    seen = shore.touching(box_m)
    low_m, high_m = np.clip(shore.bounds_m, *box_m)
    step_m = max(
        finest_m,
        float((high_m - low_m).prod() / most_nodes) ** 0.5,
        float(norm(seen.ends_m - seen.starts_m).sum()) / _MOST_STEPS,
    )
    return Grid.over(low_m, high_m, step_m)
