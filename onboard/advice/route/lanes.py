"""The lanes and narrow channels round one crossing, as a quick look-up."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import shapely

from onboard.chart.water import Lane
from onboard.geo import Array, Frame, vector

_CELLS = 400  # along the longer side


class InLane(NamedTuple):
    inside: Array
    direction_deg: Array
    across: Array  # from -1 at the port edge to 1 at the starboard, for one who goes that way


class Lanes:
    """Those of one kind, within a rectangle of the frame."""

    def __init__(self, lanes: Sequence[Lane], frame: Frame, low_m: Array, high_m: Array) -> None:
        def in_metres(points: Array) -> Array:
            return frame.to_metres(points[:, 1], points[:, 0])

        window = shapely.box(*low_m, *high_m)
        areas = [(shapely.transform(lane.area, in_metres), lane.direction_deg) for lane in lanes]
        areas = [(area, direction_deg) for area, direction_deg in areas if area.intersects(window)]
        self._low_m, self._cell_m = low_m, float((high_m - low_m).max()) / _CELLS
        self._which = np.zeros((_CELLS + 1, _CELLS + 1), np.intp)
        table: list[tuple[float, ...]] = [(0.0, 0.0, 0.0, 0.0)]  # for the water outside them all
        for area, direction_deg in sorted(areas, key=lambda lane: -lane[0].area):
            west, south, east, north = self._cell(np.reshape(area.bounds, (2, 2))).ravel()
            cells = np.mgrid[west : east + 1, south : north + 1]
            inside = shapely.contains_xy(area, *(cells.T * self._cell_m + low_m).T)
            self._which[cells[0][inside], cells[1][inside]] = len(table)
            starboard = vector(1.0, np.array(direction_deg + 90))
            across_m = shapely.get_coordinates(area) @ starboard
            half_m = np.ptp(across_m) / 2
            table.append((direction_deg, *(starboard / half_m), across_m.min() / half_m + 1))
        self._table = np.array(table, np.float32).T

    def __bool__(self) -> bool:
        return self._table.shape[1] > 1

    def _cell(self, points_m: Array) -> Array:
        return np.rint((points_m - self._low_m) / self._cell_m).clip(0, _CELLS).astype(np.intp)

    def at(self, points_m: Array) -> InLane:
        cell = self._cell(points_m)
        which = self._which[cell[..., 0], cell[..., 1]]
        direction_deg, per_east, per_north, middle = self._table[:, which]
        across = points_m[..., 0] * per_east + points_m[..., 1] * per_north - middle
        return InLane(which > 0, direction_deg, across)
