"""What can be seen from one point among walls."""

import numpy as np

from onboard.chart.grid import runs
from onboard.geo import Array


def cross(one: Array, other: Array) -> Array:
    """Positive where the other vector points to the left of the one."""
    return one[..., 0] * other[..., 1] - one[..., 1] * other[..., 0]


class Sight:
    """The nearest wall in each sector round an eye. Walls have the water on their left.

    It looks only in the wedge that runs anticlockwise from `right` to `left`; with two zero
    vectors, all round.
    """

    def __init__(
        self, eye_m: Array, starts_m: Array, ends_m: Array, right: Array, left: Array
    ) -> None:
        self.eye_m, self._right, self._left = eye_m, right, left
        start, end = starts_m - eye_m, ends_m - eye_m
        facing = cross(start, end)
        past_right = cross(right, start) >= 0
        in_view = np.where(past_right, cross(left, start) <= 0, cross(right, end) >= 0)
        near = np.flatnonzero((facing > 0) & in_view)
        start, end, facing = start[near], end[near], facing[near]
        opens, closes = (np.arctan2(side[:, 1], side[:, 0]) for side in (start, end))
        bounds = np.unique(np.concatenate([opens, closes, [-np.pi]]))
        first = bounds.searchsorted(opens)
        wall, sector = runs(first, (bounds.searchsorted(closes) - first) % len(bounds))
        sector %= len(bounds)
        middle = (bounds + np.append(bounds[1:], np.pi)) / 2
        # With these, a point p is on the near side of a wall when p · (east, north) < 1.
        east, north = (end[:, 1] - start[:, 1]) / facing, (start[:, 0] - end[:, 0]) / facing
        nearness = east[wall] * np.cos(middle)[sector] + north[wall] * np.sin(middle)[sector]
        nearest = np.zeros(len(bounds))
        np.maximum.at(nearest, sector, nearness)
        wins = nearness == nearest[sector]
        self._bounds = bounds[1:]
        self._east, self._north = np.full((2, len(bounds)), np.nan)
        self._east[sector[wins]], self._north[sector[wins]] = east[wall[wins]], north[wall[wins]]

    def in_wedge(self, east_m: Array, north_m: Array) -> Array:
        """For points given from the eye, as in `sees`."""
        (right_x, right_y), (left_x, left_y) = self._right, self._left
        return (right_x * north_m >= right_y * east_m) & (left_x * north_m <= left_y * east_m)

    def sees(self, east_m: Array, north_m: Array) -> Array:
        sector = self._bounds.searchsorted(np.arctan2(north_m, east_m))
        return east_m * self._east[sector] + north_m * self._north[sector] < 1
