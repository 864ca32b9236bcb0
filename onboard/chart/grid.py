"""A square grid over the water, and what is nearest to each of its nodes."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self

import numpy as np
import shapely

from onboard.geo import Array, pair

_SPLIT = 4  # each round of the search cuts a block into this many by this many
_CUTS = np.arange(_SPLIT, dtype=np.float32)[:, None]  # a block's parts along one side
_BATCH = 4096  # pairs of block and edge worked on at once, so that they stay in the cache


def edges(area: shapely.Geometry) -> tuple[Array, Array]:
    """The two ends of every edge of an area, which lies on the left of each."""
    rings = shapely.get_rings(shapely.get_parts(shapely.orient_polygons(area)))
    points, ring = shapely.get_coordinates(rings, return_index=True)
    real = (ring[1:] == ring[:-1]) & (points[1:] != points[:-1]).any(axis=1)
    return points[:-1][real], points[1:][real]


def off_leg_m(points_m: Array, starts_m: Array, ends_m: Array) -> Array:
    """The distance from each point to its own straight leg."""
    lines = *starts_m.T, *(ends_m - starts_m).T
    return np.hypot(*_offsets(points_m[:, 0], points_m[:, 1], lines))


def runs(first: Array, counts: Array) -> tuple[Array, Array]:
    """For runs of whole numbers: which run each number is in, and the number."""
    run = np.repeat(np.arange(len(counts)), counts)
    return run, np.arange(len(run)) + (first - np.cumsum(counts) + counts)[run]


@dataclass(frozen=True, slots=True)
class Grid:
    """Nodes are numbered row by row from `origin_m`, the south-west corner."""

    origin_m: Array
    step_m: float
    rows: int
    columns: int

    @classmethod
    def over(cls, low_m: Array, high_m: Array, step_m: float) -> Self:
        columns, rows = np.ceil((high_m - low_m) / step_m).astype(int) + 1
        return cls(low_m, step_m, int(rows), int(columns))

    def position_m(self, nodes: Array) -> Array:
        row, column = np.divmod(nodes, self.columns)
        return pair(self.origin_m[0] + self.step_m * column, self.origin_m[1] + self.step_m * row)

    def axes_m(self) -> tuple[Array, Array]:
        """The east of each column and the north of each row."""
        east_m, north_m = self.origin_m
        steps_m = self.step_m * np.arange(max(self.rows, self.columns))
        return east_m + steps_m[: self.columns], north_m + steps_m[: self.rows]

    def _steps(self, points_m: Array, axis: int, size: int, shift: float) -> Array:
        along = points_m[:, axis] - (self.origin_m.item(axis) - shift * self.step_m)
        along *= 1 / self.step_m
        return along.clip(0.0, size - 1.01 + shift, out=along)

    def node(self, points_m: Array) -> Array:
        """The node nearest to each of (n, 2) points. The border stands for all beyond it."""
        node = self._steps(points_m, 1, self.rows, 0.5).astype(np.intp)
        node *= self.columns
        node += self._steps(points_m, 0, self.columns, 0.5).astype(np.intp)
        return node

    def cell(self, points_m: Array) -> tuple[Array, Array, Array]:
        """The node south-west of each of (n, 2) points, and their steps east and north of it."""
        east, north = (
            self._steps(points_m, 0, self.columns, 0),
            self._steps(points_m, 1, self.rows, 0),
        )
        column, row = np.floor(east), np.floor(north)
        east -= column
        north -= row
        row *= self.columns
        row += column
        return row.astype(np.intp), east, north

    def inside(self, starts_m: Array, ends_m: Array) -> Array:
        """Which nodes the edges enclose, by counting crossings along each row from the west."""
        start, end = ((points - self.origin_m) / self.step_m for points in (starts_m, ends_m))
        from_row, to_row = (np.ceil(at[:, 1]).clip(0, self.rows).astype(int) for at in (start, end))
        edge, row = runs(np.minimum(from_row, to_row), np.abs(to_row - from_row))
        (x, y), along = start.take(edge, 0).T, (end - start).take(edge, 0)
        column = np.ceil(x + (row - y) * along[:, 0] / along[:, 1]).clip(0, self.columns)
        crossings = np.zeros((self.rows, self.columns + 1), np.uint8)
        np.add.at(crossings.ravel(), row * (self.columns + 1) + column.astype(int), np.uint8(1))
        return (crossings[:, :-1].cumsum(axis=1, dtype=np.uint8) & 1).view(bool).ravel()

    def nearest(self, starts_m: Array, ends_m: Array) -> tuple[Array, Array]:
        """For each node, the exact squared distance to the nearest edge, and which edge it is.

        Blocks of nodes are cut ever smaller, each keeping only the edges that could be nearest
        somewhere within it.
        """
        lines = np.vstack([(starts_m - self.origin_m).T, (ends_m - starts_m).T]) / self.step_m
        lines = lines.astype(np.float32)
        high, wide = self.rows // _SPLIT + 1, self.columns // _SPLIT + 1
        squared = np.empty((high, _SPLIT, wide, _SPLIT), np.float32)
        which = np.empty(squared.shape, np.int32)
        size = _SPLIT
        while size < max(self.rows, self.columns):
            size *= _SPLIT
        corner = np.zeros(len(starts_m), int)
        work = [(size, corner, corner, np.arange(len(starts_m)))]
        while work:
            size, x, y, edge = work.pop()
            opens = np.append(True, (x[1:] != x[:-1]) | (y[1:] != y[:-1]))
            first = opens.nonzero()[0]
            if len(edge) > _BATCH and len(first) > 1:
                cut = first[len(first) // 2]
                work += [(size, x[s], y[s], edge[s]) for s in (np.s_[:cut], np.s_[cut:])]
                continue
            size //= _SPLIT
            middle = (size - 1) / 2
            cuts = _CUTS * size + middle
            east, north = (
                part.reshape(_SPLIT**2, -1)
                for part in _offsets(
                    x.astype(np.float32) + cuts,
                    y.astype(np.float32) + cuts[:, None],
                    lines.take(edge, 1),
                )
            )
            apart, block = east * east + north * north, opens.cumsum() - 1
            least, best = _least(apart, block)
            if size == 1:
                nodes = np.s_[y[first] // _SPLIT, :, x[first] // _SPLIT]
                squared[nodes] = least.T.reshape(-1, _SPLIT, _SPLIT) * self.step_m**2
                which[nodes] = edge.take(best).T.reshape(-1, _SPLIT, _SPLIT)
                continue
            rivals = _rivals(east, north, np.sqrt(apart), best.take(block, 1), middle * 1.42)
            child, kept = np.divmod(np.flatnonzero(rivals), len(edge))
            x, y = x[kept] + child % _SPLIT * size, y[kept] + child // _SPLIT * size
            if (on_grid := (x < self.columns) & (y < self.rows)).any():
                work.append((size, x[on_grid], y[on_grid], edge[kept[on_grid]]))
        shape, used = (high * _SPLIT, -1), np.s_[: self.rows, : self.columns]
        return squared.reshape(shape)[used].ravel(), which.reshape(shape)[used].ravel()


def _least(apart: Array, block: Array) -> tuple[Array, Array]:
    """In each row, the least value among the columns of each block, and its column."""
    # Positive floats sort as their bits do, so one minimum finds both.
    ranked = apart.view(np.int32).astype(np.int64)
    ranked <<= 32
    ranked |= np.arange(len(block))
    least = np.full((len(apart), block[-1] + 1), np.iinfo(np.int64).max)
    for row, values in zip(least, ranked, strict=True):
        np.minimum.at(row, block, values)  # `reduceat` is slow on such short runs
    return (least >> 32).astype(np.int32).view(np.float32), least & 0xFFFFFFFF


def _offsets(x: Array, y: Array, lines: Iterable[Array]) -> tuple[Array, Array]:
    """From the nearest place on each edge to its point."""
    start_x, start_y, run_x, run_y = lines
    x, y = x - start_x, y - start_y
    share = ((x * run_x + y * run_y) / (run_x * run_x + run_y * run_y + 1e-12)).clip(0, 1)
    return x - share * run_x, y - share * run_y


def _rivals(east: Array, north: Array, distance: Array, best: Array, radius: float) -> Array:
    """Whether an edge could beat the best one anywhere within a radius of the point.

    An edge that lies the same way as the best gains little on it, however the point moves.
    """
    best = best + np.arange(len(best))[:, None] * best.shape[1]
    distance += 1e-6
    east, north, least = east / distance, north / distance, distance.take(best)
    spread = np.sqrt((east - east.take(best)) ** 2 + (north - north.take(best)) ** 2)
    gain = radius * np.minimum(spread + radius / (2 * least), 2)
    return distance - least <= gain
