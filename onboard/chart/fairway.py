"""The water of one passage, as quick look-ups: room, distance to go and the next corner."""

from typing import Any

import numpy as np
import shapely

from onboard.chart.banks import Banks
from onboard.chart.channel import Room, passable, without_needless_narrows
from onboard.chart.clearance import Clearance
from onboard.chart.grid import Grid
from onboard.chart.water import Water, polygons
from onboard.chart.ways import Ways
from onboard.geo import Array, Frame, norm

OPEN_WATER_M = 1e5  # the clearance where there is no chart
_HULL_MARGIN_M = 4.0
_FINEST_STEP_M = 6.0
_MOST_NODES = 1_500_000
_SURROUND_M = 2500.0  # the least water taken in round the passage
_FARTHEST_M = 30_000.0  # the most
_ASHORE_M = 200.0  # how far the look-ups run on beyond the water


class Fairway:
    """Points are metres in the given frame, in arrays of any shape (..., 2).

    Only the water round the terminals and `start_m` is taken in, and its limit counts as shore:
    build another when the ship is no longer where this one `covers`. Without `start_m`, a lone
    terminal takes in all the water that she could come from, which is slower and coarser.
    """

    def __init__(
        self,
        water: Water | None,
        frame: Frame,
        terminals_m: Array,
        destination_m: Array,
        *,
        length_m: float,
        beam_m: float,
        berth_radius_m: float,
        start_m: Array | None = None,
    ) -> None:
        self._destination_m = np.asarray(destination_m, float)
        self._clearance: Clearance | None = None
        self._ways: Ways | None = None
        self._charted = water is not None
        self._window_m = np.array([[-np.inf] * 2, [np.inf] * 2])
        self.least_m = beam_m / 2 + _HULL_MARGIN_M  # the clearance that every way keeps
        if water is None:
            return
        berths_m = np.vstack([self._destination_m, np.reshape(terminals_m, (-1, 2))])
        ends_m = berths_m if start_m is None else np.vstack([berths_m[0], start_m])
        span_m = np.ptp(ends_m, axis=0).max()
        surround_m = _FARTHEST_M if start_m is None and span_m < 1 else _SURROUND_M + span_m / 10
        while True:
            self._window_m = np.array([ends_m.min(0) - surround_m, ends_m.max(0) + surround_m])
            water_m = water.in_metres(frame, *self._window_m)
            low_m, high_m = np.reshape((water_m or shapely.Point(berths_m[0])).bounds, (2, 2))
            step_m = max(_FINEST_STEP_M, float(np.prod(high_m - low_m) / _MOST_NODES) ** 0.5)
            # Mid-channel the look-up may read half a step short.
            least_m = self.least_m + step_m / 2
            room = Room(
                least_m, least_m + length_m / 2, least_m + max(length_m, 30), berth_radius_m
            )
            self._parts, approaches = passable(water_m, berths_m, room)
            self._channel = self._part_near(berths_m[0]) if approaches[0] else None
            cut_short = (np.abs(self._window_m - (low_m, high_m)) < 1).any()
            joined = self._channel is None or self.reaches(
                ends_m[-1] if start_m is not None else ends_m
            )
            if joined or not cut_short or surround_m >= _FARTHEST_M:
                break
            surround_m = min(3 * surround_m, _FARTHEST_M)  # the way round may lie further afield
        if water_m.is_empty:
            return
        grid = Grid.over(low_m - _ASHORE_M, high_m + _ASHORE_M, step_m)
        self._clearance = Clearance.of(_with_berths(water_m, approaches, room), grid)
        if self._channel is None:
            return
        channel = without_needless_narrows(self._channel, np.vstack([berths_m, ends_m]), room)
        self._grid = Grid.over(low_m - _ASHORE_M, high_m + _ASHORE_M, 2 * step_m)
        banks = Banks(channel, self._grid, berths_m, room)
        inside = self._grid.inside(banks.starts_m, banks.ends_m)
        self._ways = Ways(self._destination_m, banks, self._grid, inside)
        self._ways.lead_in(self._clearance, self.least_m, 3 * room.offing_m)
        self._x, self._y, self._rest_m = np.vstack(
            [self._ways.place_m.T, self._ways.rest_m], dtype=np.float32
        )

    def _part_near(self, point_m: Array) -> shapely.Polygon:
        return min(shapely.get_parts(self._parts), key=shapely.Point(point_m).distance)

    def covers(self, point_m: Array) -> bool:
        """Whether a ship here is well within the water that was taken in."""
        low_m, high_m = self._window_m
        return bool(np.minimum(point_m - low_m, high_m - point_m).min() > _SURROUND_M / 2)

    def reaches(self, points_m: Array) -> bool:
        """Whether a way through the water leads from these places to the destination."""
        if not self._charted:
            return True
        return self._channel is not None and all(
            self._part_near(point_m) == self._channel for point_m in np.reshape(points_m, (-1, 2))
        )

    def no_way(self, point_m: Array) -> str | None:
        """Why the destination cannot be reached from here, or None when it can."""
        if self.reaches(point_m):
            return None
        if self._channel is None:
            return "the destination is not in the charted water"
        return "no way through the charted water is wide enough"

    def clearance_m(self, points: Array) -> Array:
        """The distance to the water's edge, negative outside it, and never more than there is."""
        if self._clearance is None:
            everywhere_m = -OPEN_WATER_M if self._charted else OPEN_WATER_M
            return np.full(points.shape[:-1], everywhere_m, np.float32)
        return self._clearance(points.reshape(-1, 2)).reshape(points.shape[:-1])

    def to_go_m(self, points: Array) -> Array:
        """The length of the way to the destination. With no way, the straight distance."""
        if self._ways is None:
            return norm(points - self._destination_m.astype(np.float32))
        flat = points.reshape(-1, 2)
        waypoint = self._waypoint(self._ways, flat)
        east, north = flat[:, 0] - self._x.take(waypoint), flat[:, 1] - self._y.take(waypoint)
        to_go_m = np.sqrt(east * east + north * north) + self._rest_m.take(waypoint)
        return to_go_m.reshape(points.shape[:-1])

    def aim(self, points: Array) -> Array:
        """The point to steer for next: the destination when in clear sight, else a corner."""
        if self._ways is None:
            return np.broadcast_to(self._destination_m.astype(np.float32), points.shape)
        flat = points.reshape(-1, 2)
        waypoint = self._waypoint(self._ways, flat)
        # Within a step of a corner she may be past it already.
        reached = norm(flat - self._ways.place_m[waypoint]) < self._grid.step_m
        waypoint = np.where(reached, self._ways.then[waypoint], waypoint)
        return self._ways.place_m[waypoint].astype(np.float32).reshape(points.shape)

    def way_m(self, point_m: Array) -> Array:
        """The corners of the whole way from one point, the point first and the destination last."""
        if self._ways is None:
            return np.array([point_m, self._destination_m])
        waypoints = [self._waypoint(self._ways, np.array([point_m], float))[0]]
        while waypoints[-1]:
            waypoints.append(self._ways.then[waypoints[-1]])
        return np.vstack([point_m, self._ways.place_m[waypoints]])

    def _waypoint(self, ways: Ways, points: Array) -> Array:
        return ways.next.take(self._grid.cell(points, 0.5)[0], mode="clip").astype(np.intp)


def _with_berths(water_m: shapely.Geometry, approaches: list[Any], room: Room) -> shapely.Geometry:
    """The water, and room for the hull at each berth that lies too near the edge to have it."""
    # However wide the arrival radius is set, it hides no danger further off than the offing.
    radius_m = min(room.berth_m, room.offing_m)
    additions = []
    for approach in filter(None, approaches):
        berth = shapely.Point(approach.coords[0])
        additions += [berth.buffer(radius_m), approach.buffer(1.4 * room.least_m)]
    return polygons(water_m.union(shapely.union_all(additions)))
