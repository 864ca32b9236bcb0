"""The shortest way to one place from every node of a grid, as the next corner to steer for."""

import numpy as np

from onboard.chart.banks import Banks
from onboard.chart.clearance import Clearance
from onboard.chart.grid import Grid, off_leg_m, runs
from onboard.chart.sight import Sight, cross
from onboard.chart.usable import Room
from onboard.geo import Array, norm

_BLOCK = 8  # nodes along the side of a block
_SLANT_OFFINGS = 3  # how far ahead a ship that is too close in regains the way


class _Points:
    """Points, each with the best way yet found from it."""

    def __init__(self, points_m: Array) -> None:
        self.points_m = points_m
        self._x, self._y = np.ascontiguousarray(points_m.T)
        self.to_go_m = np.full(len(points_m), np.inf)
        self.next = np.full(len(points_m), -1, np.int32)

    def offer(self, corner: int, rest_m: float, sight: Sight, which: Array | None = None) -> None:
        """Send by way of a corner those that can see it and gain by it."""
        among = np.s_[:] if which is None else which
        east, north = self._x[among] - sight.eye_m[0], self._y[among] - sight.eye_m[1]
        found = np.flatnonzero(sight.in_wedge(east, north))
        east, north, found = east[found], north[found], found if which is None else which[found]
        to_go_m = np.sqrt(east * east + north * north) + rest_m
        better = np.flatnonzero(to_go_m < self.to_go_m[found] - 1e-6)
        better = better[sight.sees(east[better], north[better])]
        self.to_go_m[found[better]], self.next[found[better]] = to_go_m[better], corner


def _settle(found: _Points, banks: Banks) -> dict[int, Sight]:
    """Dijkstra's method from the goal, which is point 0, over the corners, which come next."""
    walls = banks.starts_m, banks.ends_m
    found.to_go_m[0], found.next[0] = 0, 0
    sights = {0: Sight(found.points_m[0], *walls, np.zeros(2), np.zeros(2))}
    found.offer(0, 0.0, sights[0])
    waiting = np.arange(len(banks.corners_m) + 1) > 0
    while (open_m := np.where(waiting, found.to_go_m[: len(waiting)], np.inf)).min() < np.inf:
        corner = int(open_m.argmin())
        waiting[corner] = False
        eye_m = found.points_m[corner]
        onward = eye_m - found.points_m[found.next[corner]]
        back, forth = banks.beside_m[corner - 1] - eye_m
        # A corner matters only to the water that it hides from the one before.
        if (side := cross(onward, back)) * cross(onward, forth) > 0:
            sights[corner] = Sight(
                eye_m, *walls, *((onward, back) if side > 0 else (forth, onward))
            )
            found.offer(corner, open_m[corner], sights[corner])
    return sights


class Ways:
    """`next` gives each node a waypoint. Each has a `place_m`, a `rest_m` and one to take `then`.

    Waypoint 0 is the goal; the others are corners, landings, and points a little way on from them.
    """

    def __init__(
        self, goal_m: Array, banks: Banks, grid: Grid, clearance: Clearance, room: Room
    ) -> None:
        self.grid = grid
        wet = np.flatnonzero(grid.inside(banks.starts_m, banks.ends_m))
        row, column = np.divmod(wet, grid.columns)
        nodes = _Points(grid.position_m(wet))
        self.place_m = np.vstack([goal_m, banks.corners_m, banks.landings_m])
        samples_m = nodes.points_m[(row % _BLOCK == 0) & (column % _BLOCK == 0)]
        found = _Points(np.vstack([self.place_m, samples_m]))
        sights = _settle(found, banks)
        self.rest_m, self.then = (a[: len(self.place_m)] for a in (found.to_go_m, found.next))

        # Each node need only choose among the corners that served the samples around it.
        wide, high = grid.columns // _BLOCK + 2, grid.rows // _BLOCK + 2
        block = row // _BLOCK * wide + column // _BLOCK
        order, counts = np.argsort(block, kind="stable"), np.bincount(block, minlength=wide * high)
        firsts = np.cumsum(counts) - counts
        nearest = Grid(grid.origin_m, grid.step_m * _BLOCK, high, wide).node(found.points_m)
        around = (nearest[:, None] - [0, 1, wide, wide + 1]).clip(0)
        for corner, sight in sights.items():
            if len(near := np.unique(around[found.next == corner])):
                which = order[runs(firsts[near], counts[near])[1]]
                nodes.offer(corner, float(self.rest_m[corner]), sight, which)
        self.next = np.full(grid.rows * grid.columns, -1, np.int32)
        self.next[wet] = nodes.next
        near = banks.off_usable_m < room.least_m + room.offing_m
        self._lead_in(banks, near, clearance, room)
        self._move_on(np.flatnonzero(near))

    def _lead_in(self, banks: Banks, near: Array, clearance: Clearance, room: Room) -> None:
        """Give a waypoint to the nodes that are too near the shore to have one, or ashore.

        Best is a corner on the way from the nearest landing, then a point short of that corner,
        so as to slant back in, and last the landing itself.
        """
        count, ahead_m = len(self.then), _SLANT_OFFINGS * room.offing_m
        # A landing that is hidden in a fold of the wall gives way to the one before it.
        usable = np.flatnonzero(self.then >= 0)
        landings = np.arange(count - len(banks.landings_m), count)
        nodes = np.flatnonzero(self.next < 0)
        self.next[nodes] = usable[usable.searchsorted(landings, "right") - 1][banks.landing[nodes]]

        run_m = self.place_m[self.then] - self.place_m
        slant_m = np.minimum(ahead_m, norm(run_m))
        slants_m = self.place_m + run_m * (slant_m / np.maximum(norm(run_m), 1e-9))[:, None]
        self.place_m = np.vstack([self.place_m, slants_m])
        self.rest_m = np.append(self.rest_m, self.rest_m - slant_m)
        self.then = np.tile(self.then, 2)

        nodes = nodes[near[nodes]]
        at_m, landing = self.grid.position_m(nodes), self.next[nodes]
        corner = self.then[landing]
        # She may be past that corner already, but must not give up her offing to cut it.
        passing = np.flatnonzero(norm(at_m - self.place_m[corner]) < 1.5 * room.offing_m)
        margin_m = np.maximum(0.9 * clearance(at_m[passing]), room.least_m)
        onward = self.then[corner[passing]]
        past = clearance.passes(at_m[passing], self.place_m[onward], margin_m)
        corner[passing[past]] = onward[past]
        for waypoints in (corner, landing + count):
            left = np.flatnonzero(self.next[nodes] == landing)
            margin_m = np.full(len(left), room.hull_m)
            clear = left[clearance.passes(at_m[left], self.place_m[waypoints[left]], margin_m)]
            self.next[nodes[clear]] = waypoints[clear]

    def _move_on(self, nodes: Array) -> None:
        """A cell that the leg from its waypoint runs through must not send her back along it."""
        while len(nodes := nodes[self.next[nodes] > 0]):
            waypoint = self.next[nodes]
            leg_m = self.place_m.take(waypoint, 0), self.place_m.take(self.then[waypoint], 0)
            on_leg = off_leg_m(self.grid.position_m(nodes), *leg_m) < 0.75 * self.grid.step_m
            nodes = nodes[on_leg]
            self.next[nodes] = self.then[waypoint[on_leg]]

    def waypoint(self, points_m: Array) -> Array:
        """The next waypoint from each of (n, 2) points."""
        return self.next.take(self.grid.node(points_m), mode="clip").astype(np.intp)
