"""The water of one passage, as quick look-ups: room, distance to go and the next corner."""

from functools import lru_cache

import numpy as np

from onboard.chart.banks import Banks
from onboard.chart.clearance import Clearance
from onboard.chart.excerpt import LEAST_REACH_M
from onboard.chart.grid import Grid
from onboard.chart.usable import Usable, usable_water
from onboard.chart.water import Water
from onboard.chart.ways import Ways
from onboard.geo import Array, Frame, norm

OPEN_WATER_M = 1e5  # the clearance where there is no chart
_HULL_MARGIN_M = 4.0
_ASHORE_M = 200.0  # how far the look-ups run on beyond the water
_AT_BERTH_M = 0.6 * LEAST_REACH_M  # every start this near a berth shares one survey
_SURVEYS_KEPT = 6  # a ferry sails the same few passages all day

_Point = tuple[float, ...]
_Survey = tuple[Usable | None, Clearance | None, Ways | None]
_NOTHING: _Survey = None, None, None


@lru_cache(_SURVEYS_KEPT)
def _surveyed(
    water: Water,
    origin: _Point,
    berths: tuple[_Point, ...],
    start: _Point | None,
    ship: tuple[float, float, float, float],
) -> _Survey:
    berths_m, start_m = np.array(berths), None if start is None else np.array(start)
    usable = usable_water(water, Frame(*origin), berths_m, start_m, *ship)
    if usable.water_m.is_empty:
        return usable, None, None
    shore = usable.water_with_berths()
    low_m, high_m = np.reshape(shore.bounds, (2, 2)) + np.array([[-_ASHORE_M], [_ASHORE_M]])
    clearance = Clearance.of(shore, Grid.over(low_m, high_m, usable.step_m))
    if usable.main is None:
        return usable, clearance, None
    grid = Grid.over(low_m, high_m, 2 * usable.step_m)
    places_m = berths_m if start_m is None else np.vstack([berths_m, start_m])
    banks = Banks(usable.without_needless_narrows(places_m), grid, berths_m, usable.room)
    return usable, clearance, Ways(berths_m[0], banks, grid, clearance, usable.room)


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
        self._usable, self._clearance, self._ways = _NOTHING
        if water is None:
            return
        berths_m = np.vstack([destination_m, np.reshape(terminals_m, (-1, 2))], dtype=float)
        if start_m is not None and (apart_m := norm(berths_m - start_m)).min() < _AT_BERTH_M:
            start_m = berths_m[apart_m.argmin()]
        self._usable, self._clearance, self._ways = _surveyed(
            water,
            (frame.lat, frame.lon),
            tuple(map(tuple, berths_m.tolist())),
            None if start_m is None else tuple(map(float, start_m)),
            (self.least_m, length_m, speed_mps, berth_radius_m),
        )
        if ways := self._ways:
            self._places_m = ways.place_m.astype(np.float32)
            self._x, self._y, self._rest_m = np.vstack([ways.place_m.T, ways.rest_m], dtype="f4")

    def covers(self, point_m: Array) -> bool:
        """Whether a ship here is well within the water that was taken in."""
        return self._usable is None or self._usable.covers(point_m)

    def no_way(self, point_m: Array) -> str | None:
        """Why the destination cannot be reached from here, or None when it can."""
        if self._usable is None or self._usable.joins(point_m):
            return None
        if self._usable.main is None:
            return "the destination is not in the charted water"
        return "no way through the charted water is wide enough"

    def clearance_m(self, points: Array) -> Array:
        """The distance to the water's edge, negative outside it, and never more than there is."""
        if self._clearance is None:
            everywhere_m = OPEN_WATER_M if self._usable is None else -_ASHORE_M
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
        return self._places_m.take(waypoint, 0).reshape(points.shape)

    def way_m(self, point_m: Array) -> Array:
        """The whole way from one point: the point, each corner, and the destination."""
        if (ways := self._ways) is None:
            return np.array([point_m, self._destination_m])
        waypoints = [ways.waypoint(np.array([point_m], float))[0]]
        while waypoints[-1]:
            waypoints.append(ways.then[waypoints[-1]])
        return np.vstack([point_m, ways.place_m[waypoints]])
