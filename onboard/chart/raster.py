"""The water as cells of a grid, whose cost does not grow with the shore's detail.

SciPy is imported only where it is used, since few charts need it and it slows the start.
"""

import numpy as np
import shapely

from onboard.chart.grid import Grid, off_leg_m, runs
from onboard.chart.water import Shore, merged
from onboard.geo import Array, norm

_TIGHT_COST = 20.0  # of a step with no room to spare, against one in open water


def wet_cells(shore: Shore, grid: Grid) -> Array:
    """By row and column: the cells in the water that no edge runs a quarter step into."""
    wet = grid.inside(shore.starts_m, shore.ends_m)
    box_m = grid.position_m(np.array([0, len(wet) - 1])) + np.array([[-1], [1]]) * grid.step_m
    seen = shore.touching(box_m)
    along_m = seen.ends_m - seen.starts_m
    counts = np.ceil(2 * norm(along_m) / grid.step_m).astype(int) + 1
    edge, sample = runs(np.zeros_like(counts), counts)
    share = (sample / np.maximum(counts - 1, 1)[edge])[:, None]
    wet[grid.node(seen.starts_m.take(edge, 0) + share * along_m.take(edge, 0))] = False
    return wet.reshape(grid.rows, grid.columns)


def islands(wet: Array) -> tuple[Array, Array]:
    """Which cells lie on the water's edge, and one node of each separate piece of land."""
    from scipy import ndimage

    edge = ~wet & ndimage.binary_dilation(wet)
    nodes = np.flatnonzero(edge)
    pieces = ndimage.label(~wet, np.ones((3, 3)))[0].ravel()[nodes]
    return edge, nodes[np.unique(pieces, return_index=True)[1]]


def way_through(wet: Array, grid: Grid, ends_m: Array, hull_m: float) -> tuple[Array, Array]:
    """A rough way from the first end to the last, and how far each cell is from it.

    Where no water joins them, the rest is drawn straight.
    """
    from scipy import ndimage

    room_m = ndimage.distance_transform_edt(wet) * grid.step_m
    free, way_m = room_m > hull_m, ends_m[[0, -1]]
    if len(nodes := np.flatnonzero(free)):
        at_m, basin = grid.position_m(nodes), ndimage.label(free)[0].ravel()[nodes] - 1
        apart_m = [norm(at_m - end_m) for end_m in way_m]
        nearest_m = np.full((2, basin.max() + 1), np.inf)
        for least_m, from_end_m in zip(nearest_m, apart_m, strict=True):
            np.minimum.at(least_m, basin, from_end_m)
        best = np.flatnonzero(basin == nearest_m.sum(axis=0).argmin())
        first, last = (nodes[best[from_end_m[best].argmin()]] for from_end_m in apart_m)
        cost = np.where(room_m > hull_m + 2 * grid.step_m, 1.0, _TIGHT_COST).ravel()
        # Of the many equal ways over a grid, the one nearest to the direct line.
        cost[nodes] += 1e-5 * off_leg_m(at_m, way_m[:1], way_m[1:])
        way_m = np.vstack([way_m[0], grid.position_m(_cheapest(free, cost, first, last)), way_m[1]])
    off_way = np.ones(wet.size, bool)
    line = shapely.LineString(way_m).segmentize(grid.step_m)
    off_way[grid.node(shapely.get_coordinates(line))] = False
    return way_m, ndimage.distance_transform_edt(off_way.reshape(wet.shape)) * grid.step_m


def _cheapest(free: Array, cost: Array, first: int, last: int) -> Array:
    """The nodes from one to another. A diagonal step never slips between two dry cells."""
    from scipy.sparse import csr_array
    from scipy.sparse.csgraph import dijkstra

    node = np.arange(free.size, dtype=np.int32).reshape(free.shape)
    east, north = free[:, :-1] & free[:, 1:], free[:-1] & free[1:]
    square = east[:-1] & east[1:]
    steps = [
        (node[:, :-1][east], node[:, 1:][east], 1.0),
        (node[:-1][north], node[1:][north], 1.0),
        (node[:-1, :-1][square], node[1:, 1:][square], 2**0.5),
        (node[:-1, 1:][square], node[1:, :-1][square], 2**0.5),
    ]
    one, other = (np.concatenate([step[end] for step in steps]) for end in (0, 1))
    costs = np.concatenate([length * (cost[a] + cost[b]) for a, b, length in steps])
    graph = csr_array((costs, (one, other)), (free.size, free.size))
    _, onward = dijkstra(graph, directed=False, indices=last, return_predecessors=True)
    way = [first]
    while way[-1] != last:
        way.append(onward[way[-1]])
    return np.array(way)


def outline(wet: Array, grid: Grid, hull_m: float) -> shapely.MultiPolygon:
    """A plain polygon wholly within the wet cells' water, less the nooks that no hull fits."""
    from scipy import ndimage

    side = 2 * int(hull_m / 2**0.5 / grid.step_m / 2) + 1
    # One cell is given up all round, which pays for the sampling and for the straightening.
    core = ndimage.minimum_filter(wet, side + 2, mode="constant")
    kept = np.pad(ndimage.maximum_filter(core, side), 1)
    sides = []
    for cells, order in ((kept, [0, 1]), (kept.T, [1, 0])):
        line, along = np.nonzero(cells[1:] != cells[:-1])
        sides.append(
            np.array([[along, line + 1], [along + 1, line + 1]]).T[:, order].swapaxes(1, 2)
        )
    corners = np.concatenate(sides) - 1.5
    area = shapely.build_area(shapely.multilinestrings(grid.origin_m + corners * grid.step_m))
    return merged(area.simplify(0.74 * grid.step_m))
