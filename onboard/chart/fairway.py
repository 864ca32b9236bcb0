"""The water of one passage, as quick look-ups: room, distance to go and the next corner."""

import numpy as np

from onboard.chart.banks import Banks
from onboard.chart.channel import SURROUND_M, Channel, survey
from onboard.chart.clearance import Clearance
from onboard.chart.grid import Grid
from onboard.chart.water import Water
from onboard.chart.ways import Ways
from onboard.geo import Array, Frame, norm

OPEN_WATER_M = 1e5  # the clearance where there is no chart
_HULL_MARGIN_M = 4.0
_ASHORE_M = 200.0  # how far the look-ups run on beyond the water


class Fairway:
    """Points are metres in the given frame, in arrays of any shape (..., 2).

    Only the water round the destination and `start_m` is taken in, and its limit counts as shore:
    build another when the ship is no longer where this one `covers`. Without `start_m` it takes in
    all the water that she could come from, which is slower and coarser.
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
        speed_mps: float = 0.0,
        start_m: Array | None = None,
    ) -> None:
        self.least_m = beam_m / 2 + _HULL_MARGIN_M  # the clearance that every way keeps
        self._destination_m = np.asarray(destination_m, np.float32)
        self._clearance: Clearance | None = None
        self._ways: Ways | None = None
        self._channel: Channel | None = None
        if water is None:
            return
        berths_m = np.vstack([destination_m, np.reshape(terminals_m, (-1, 2))], dtype=float)
        self._channel = channel = survey(
            water, frame, berths_m, start_m, self.least_m, length_m, speed_mps, berth_radius_m
        )
        if channel.water_m.is_empty:
            return
        shore = channel.water_with_berths()
        low_m, high_m = np.reshape(shore.bounds, (2, 2)) + np.array([[-_ASHORE_M], [_ASHORE_M]])
        self._clearance = Clearance.of(shore, Grid.over(low_m, high_m, channel.step_m))
        if channel.main is None:
            return
        grid = Grid.over(low_m, high_m, 2 * channel.step_m)
        places_m = berths_m if start_m is None else np.vstack([berths_m, start_m])
        banks = Banks(channel.without_needless_narrows(places_m), grid, berths_m, channel.room)
        self._ways = ways = Ways(berths_m[0], banks, grid, self._clearance, channel.room)
        self._x, self._y, self._rest_m = np.vstack([ways.place_m.T, ways.rest_m], dtype=np.float32)

    def covers(self, point_m: Array) -> bool:
        """Whether a ship here is well within the water that was taken in."""
        if self._channel is None:
            return True
        low_m, high_m = self._channel.window_m
        return bool(np.minimum(point_m - low_m, high_m - point_m).min() > SURROUND_M / 2)

    def no_way(self, point_m: Array) -> str | None:
        """Why the destination cannot be reached from here, or None when it can."""
        if self._channel is None or self._channel.joins(point_m):
            return None
        if self._channel.main is None:
            return "the destination is not in the charted water"
        return "no way through the charted water is wide enough"

    def clearance_m(self, points: Array) -> Array:
        """The distance to the water's edge, negative outside it, and never more than there is."""
        if self._clearance is None:
            everywhere_m = OPEN_WATER_M if self._channel is None else -_ASHORE_M
            return np.full(points.shape[:-1], everywhere_m, np.float32)
        return self._clearance(points.reshape(-1, 2)).reshape(points.shape[:-1])

    def to_go_m(self, points: Array) -> Array:
        """The length of the way to the destination; only a guess where there is `no_way`."""
        if self._ways is None:
            return norm(points - self._destination_m)
        flat = points.reshape(-1, 2)
        waypoint = self._ways.waypoint(flat)
        east, north = flat[:, 0] - self._x.take(waypoint), flat[:, 1] - self._y.take(waypoint)
        to_go_m = np.sqrt(east * east + north * north) + self._rest_m.take(waypoint)
        return to_go_m.reshape(points.shape[:-1])

    def aim(self, points: Array) -> Array:
        """The point to steer for next: the destination when in clear sight, else a corner."""
        if (ways := self._ways) is None:
            return np.broadcast_to(self._destination_m, points.shape)
        waypoint = ways.waypoint(points.reshape(-1, 2))
        return ways.place_m[waypoint].astype(np.float32).reshape(points.shape)

    def way_m(self, point_m: Array) -> Array:
        """The whole way from one point: the point, each corner, and the destination."""
        if (ways := self._ways) is None:
            return np.array([point_m, self._destination_m])
        waypoints = [ways.waypoint(np.array([point_m], float))[0]]
        while waypoints[-1]:
            waypoints.append(ways.then[waypoints[-1]])
        return np.vstack([point_m, ways.place_m[waypoints]])
