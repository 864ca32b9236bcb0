"""The shortest way to one place from every node of a grid, as the next corner to steer for."""

import numpy as np

from onboard.chart.banks import Banks
from onboard.chart.clearance import Clearance
from onboard.chart.grid import Grid, runs
from onboard.geo import Array, norm

_BLOCK = 8  # nodes along the side of a block


class Sight:
    """What can be seen from one point: for each sector round it, the nearest wall."""

    def __init__(self, eye_m: Array, starts_m: Array, ends_m: Array) -> None:
        start, end = starts_m - eye_m, ends_m - eye_m
        facing = start[:, 0] * end[:, 1] - start[:, 1] * end[:, 0]
        start, end, facing = start[facing > 0], end[facing > 0], facing[facing > 0]
        opens, closes = (np.arctan2(side[:, 1], side[:, 0]) for side in (start, end))
        bounds = np.unique(np.concatenate([opens, closes, [-np.pi]]))
        first = np.searchsorted(bounds, opens)
        wall, sector = runs(first, (np.searchsorted(bounds, closes) - first) % len(bounds))
        sector %= len(bounds)
        middle = (bounds + np.append(bounds[1:], np.pi)) / 2
        # With these, a point p is on the near side of a wall when p · normal < 1.
        east, north = (end - start)[:, 1] / facing, (start - end)[:, 0] / facing
        nearness = east[wall] * np.cos(middle)[sector] + north[wall] * np.sin(middle)[sector]
        nearest = np.zeros(len(bounds))
        np.maximum.at(nearest, sector, nearness)
        front = np.zeros(len(bounds), int)
        wins = nearness == nearest[sector]
        front[sector[wins]] = wall[wins]
        changes = np.diff(front, prepend=-1) != 0
        self._bounds = bounds[changes][1:]
        self._east, self._north = east[front[changes]], north[front[changes]]

    def sees(self, east_m: Array, north_m: Array) -> Array:
        sector = np.searchsorted(self._bounds, np.arctan2(north_m, east_m))
        return east_m * self._east[sector] + north_m * self._north[sector] < 1


class _Points:
    """Points, each with the best way yet found from it."""

    def __init__(self, points_m: Array) -> None:
        self.x, self.y = np.ascontiguousarray(points_m.T)
        self.to_go_m = np.full(len(points_m), np.inf)
        self.next = np.full(len(points_m), -1, np.int32)

    def offer(self, which: Array, corner: int, at_m: Array, rest_m: float, sight: Sight) -> None:
        east, north = self.x[which] - at_m[0], self.y[which] - at_m[1]
        to_go_m = np.sqrt(east * east + north * north) + rest_m
        better = np.flatnonzero(to_go_m < self.to_go_m[which] - 1e-3)
        better = better[sight.sees(east[better], north[better])]
        self.to_go_m[which[better]], self.next[which[better]] = to_go_m[better], corner


class Ways:
    """`next` gives each node a waypoint; a waypoint has a place, a distance to go and a next one.

    Waypoint 0 is the goal.
    """

    def __init__(self, goal_m: Array, banks: Banks, grid: Grid, inside: Array) -> None:
        self._grid = grid
        corners_m = np.vstack([goal_m, banks.corners_m])
        blocks = Grid(
            grid.origin_m, grid.step_m * _BLOCK, grid.rows // _BLOCK + 2, grid.columns // _BLOCK + 2
        )
        sampled = inside.reshape(grid.rows, -1)[::_BLOCK, ::_BLOCK]
        samples_m = blocks.position_m(
            np.nonzero(sampled)[0] * blocks.columns + np.nonzero(sampled)[1]
        )
        points_m = np.vstack([corners_m, banks.landings_m, samples_m])

        # Dijkstra's method over the corners, which also settles a thin sample of the water.
        found, sights = _Points(points_m), {}
        found.to_go_m[0], found.next[0] = 0, 0
        waiting = np.ones(len(corners_m), bool)
        while (open_m := np.where(waiting, found.to_go_m[: len(waiting)], np.inf)).min() < np.inf:
            corner = int(open_m.argmin())
            waiting[corner] = False
            sights[corner] = Sight(corners_m[corner], banks.starts_m, banks.ends_m)
            farther = np.flatnonzero(found.to_go_m > open_m[corner])
            found.offer(farther, corner, corners_m[corner], open_m[corner], sights[corner])

        # Each node then need only choose among the corners that served the samples around it.
        wet = np.flatnonzero(inside)
        nodes = _Points(grid.position_m(wet))
        row, column = np.divmod(wet, grid.columns)
        block = row // _BLOCK * blocks.columns + column // _BLOCK
        order = np.argsort(block, kind="stable")
        counts = np.bincount(block, minlength=blocks.rows * blocks.columns)
        firsts = np.cumsum(counts) - counts
        around = blocks.cell(points_m, 0.5)[0][:, None] - [0, 1, blocks.columns, blocks.columns + 1]
        around = around.clip(0)
        for corner, sight in sights.items():
            if (served := found.next == corner).any():
                near = np.unique(around[served])
                which = order[runs(firsts[near], counts[near])[1]]
                nodes.offer(which, corner, corners_m[corner], found.to_go_m[corner], sight)

        self.next = np.full(len(inside), -1, np.int32)
        self.next[wet] = nodes.next
        count = len(corners_m) + len(banks.landings_m)
        self.place_m, self.rest_m = points_m[:count], found.to_go_m[:count]
        self.then = found.next[:count]
        # A landing that is hidden in a fold of the wall gives way to the one before it.
        usable = np.flatnonzero(self.then >= 0)
        landings = np.arange(len(corners_m), count)
        self._landing = usable[np.searchsorted(usable, landings, "right") - 1][banks.landing]

    def lead_in(self, clearance: Clearance, least_m: float, ahead_m: float) -> None:
        """Give a waypoint to the nodes that are too near the shore to have one, or ashore.

        Best is the corner that the nearest landing steers for, then a point on the way to it, so
        as to slant back in, and last the landing itself.
        """
        count = len(self.then)
        run_m = self.place_m[self.then] - self.place_m
        slant_m = np.minimum(ahead_m, norm(run_m))
        slants_m = self.place_m + run_m * (slant_m / np.maximum(norm(run_m), 1e-9))[:, None]
        self.place_m = np.vstack([self.place_m, slants_m])
        self.rest_m = np.append(self.rest_m, self.rest_m - slant_m)
        self.then = np.tile(self.then, 2)

        nodes = np.flatnonzero(self.next < 0)
        self.next[nodes] = self._landing[nodes]
        at_m = self._grid.position_m(nodes)
        near = clearance(at_m) > -ahead_m / 2
        nodes, at_m = nodes[near], at_m[near]
        for choice in (self.then, np.arange(count) + count):
            waypoint = choice[self._landing[nodes]]
            clear = clearance.passes(at_m, self.place_m[waypoint], least_m)
            self.next[nodes[clear]] = waypoint[clear]
            nodes, at_m = nodes[~clear], at_m[~clear]
