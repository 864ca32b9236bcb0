"""The distance to the water's edge, as a look-up that never says more than there is."""

from typing import Self

import numpy as np
import shapely

from onboard.chart.grid import Grid, edges
from onboard.geo import Array, norm


class Clearance:
    """Signed distance from the exact squared distances at a grid's nodes.

    A squared distance curves upward no faster than it does round a single point. Taking that much
    off the interpolation gives a lower bound, even for a rock that lies between the nodes.
    """

    def __init__(self, grid: Grid, squared: Array, inside: Array) -> None:
        self.grid = grid
        signed = np.where(inside, squared, -squared)
        self._corners = [signed[skip:] for skip in (0, 1, grid.columns, grid.columns + 1)]

    @classmethod
    def of(cls, water_m: shapely.Geometry, grid: Grid) -> Self:
        shore = edges(water_m)
        return cls(grid, grid.nearest(*shore)[0], grid.inside(*shore))

    def __call__(self, points_m: Array) -> Array:
        """Metres to the edge from (n, 2) points; negative outside the water."""
        node, east, north = self.grid.cell(points_m)
        low, low_east, high, high_east = [at.take(node, mode="clip") for at in self._corners]
        low += (low_east - low) * east
        high += (high_east - high) * east
        low += (high - low) * north
        low -= (east - east * east + north - north * north) * self.grid.step_m**2
        return np.copysign(np.sqrt(np.abs(low)), low)

    def passes(self, starts_m: Array, ends_m: Array, margin_m: Array) -> Array:
        """Whether each straight leg keeps a margin, or steadily gains it if it starts without."""
        length_m = norm(ends_m - starts_m)
        headings = ((ends_m - starts_m) / np.maximum(length_m, 1e-6)[:, None]).T
        slack_m = self.grid.step_m / 2
        at_start_m = self(starts_m) - slack_m
        passed = np.ones(len(starts_m), bool)
        leg, run_m = np.arange(len(starts_m)), np.zeros(len(starts_m))
        legs = np.vstack([starts_m.T, headings, length_m, margin_m, at_start_m])
        while len(leg):
            from_m, heading, (length_m, margin_m, at_start_m) = legs[:2], legs[2:4], legs[4:]
            room_m = self((from_m + heading * run_m).T)
            spare_m = room_m - np.minimum(margin_m, at_start_m + run_m / 8)
            passed[leg[spare_m < 0]] = False
            run_m = run_m + np.maximum(room_m - margin_m / 2, margin_m)
            going = np.flatnonzero((spare_m >= 0) & (run_m < length_m))
            leg, run_m, legs = leg.take(going), run_m.take(going), legs.take(going, 1)
        return passed
