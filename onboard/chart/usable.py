"""The part of the water that a ship's centre can use with her hull clear."""

from dataclasses import dataclass

import numpy as np
import shapely

from onboard.chart.excerpt import Excerpt, excerpt
from onboard.chart.water import Water, grown, polygons
from onboard.geo import Array, Frame

SURROUND_M = 2500.0  # the least water taken in round a passage
_FARTHEST_M = 30_000.0  # the most
_FINEST_STEP_M = 6.0
_MOST_NODES = 1_500_000
_OFFING_S = 4.0  # a fast ship keeps further off, since a second's error in a turn is many metres
_PIER_M = 1.0
_LAND_COST = 10  # a berth's approach goes this far by water to save a metre over land


@dataclass(frozen=True, slots=True)
class Room:
    """What a ship needs between her centre and the edge."""

    hull_m: float  # lined up with a channel
    least_m: float  # the same, and what the look-up may read short in mid-channel
    swinging_m: float  # on any heading
    offing_m: float  # for comfort
    berth_m: float  # the radius round a terminal within which the edge is not held against her


class Usable:
    """The water in a window, and `main`, the part that is joined to the first berth."""

    def __init__(
        self, taken: Excerpt, window_m: Array, step_m: float, berths_m: Array, room: Room
    ) -> None:
        self.water_m, self._within_m, self._window_m = taken.water_m, taken.within_m, window_m
        self.step_m, self.room = step_m, room
        self._reach_m = room.berth_m + 2 * room.least_m
        parts = shapely.get_parts(grown(self.water_m.simplify(1.0), -room.least_m))
        # A puddle beside a berth must not be taken for the way out of it.
        afloat = polygons(parts[shapely.length(parts) > 8 * room.least_m])
        self._approaches = [self._approach(afloat, berth_m) for berth_m in berths_m]
        slips = shapely.buffer(self._approaches, room.least_m / 3, cap_style="square")
        self._parts = shapely.get_parts(polygons(afloat.union(shapely.union_all(slips))))
        self.main = self._part_near(berths_m[0]) if self._approaches[0] else None

    def _approach(self, afloat: shapely.Geometry, berth_m: Array) -> shapely.Geometry | None:
        """The line from a berth to water where the hull is clear, on its own side of any pier."""
        berth = shapely.Point(berth_m)
        if afloat.intersects(berth):
            return berth
        reach = berth.buffer(self._reach_m)
        near = polygons(afloat.intersection(reach))
        ends_m = shapely.get_coordinates(near.segmentize(self.room.least_m))
        if not len(ends_m):
            return None
        lines = shapely.linestrings([(berth_m, end_m) for end_m in ends_m])
        over_land_m = shapely.length(shapely.intersection(lines, reach.difference(self.water_m)))
        return lines[np.argmin(shapely.length(lines) + _LAND_COST * over_land_m)]

    def _part_near(self, point_m: Array) -> shapely.Polygon:
        return self._parts[shapely.distance(self._parts, shapely.Point(point_m)).argmin()]

    def covers(self, point_m: Array) -> bool:
        """Whether a ship here is well within the water that was taken in."""
        low_m, high_m = self._window_m
        if np.minimum(point_m - low_m, high_m - point_m).min() <= SURROUND_M / 2:
            return False
        return self._within_m is None or bool(shapely.contains_xy(self._within_m, *point_m))

    def joins(self, point_m: Array) -> bool:
        """Whether she can get to the main part. From ashore, she is led to the nearest part."""
        if self.main is None:
            return False
        if self.main.contains(here := shapely.Point(point_m)):  # far quicker than any distance
            return True
        if self._part_near(point_m) is not self.main:
            return False
        in_a_creek = self.water_m.intersects(here) and self.main.distance(here) > self._reach_m
        return not in_a_creek

    def water_with_berths(self) -> shapely.Geometry:
        """The water, and room for the hull at each berth."""
        # However wide the arrival radius is set, it hides no danger further off than the offing.
        radius_m = min(self.room.berth_m, self.room.offing_m)
        pockets = []
        for approach in filter(None, self._approaches):
            berth = shapely.Point(approach.coords[0])
            pocket = berth.buffer(radius_m) | approach.buffer(1.4 * self.room.least_m)
            # The far side of a pier stays shut off, or she would be advised straight over it.
            pools = shapely.get_parts(polygons(self.water_m & pocket.buffer(_PIER_M)))
            beyond = pools[~shapely.intersects(pools, approach)]
            pockets.append(pocket - polygons(beyond).buffer(_PIER_M))
        return polygons(self.water_m.union(shapely.union_all(pockets)))

    def without_needless_narrows(self, places_m: Array) -> shapely.Polygon:
        """The main part, less each gap too tight to swing in that no place depends on."""
        extra_m = self.room.swinging_m - self.room.least_m
        roomy = grown(grown(self.main, -extra_m), extra_m + 2)
        basins = shapely.get_parts(polygons(roomy.intersection(self.main)))
        narrows = shapely.get_parts(polygons(shapely.difference(self.main, roomy)))
        pieces = np.concatenate([basins, shapely.buffer(narrows, 0.05, join_style="bevel")])
        pieces = pieces[~shapely.is_empty(pieces)]
        tree, places = shapely.STRtree(pieces), shapely.points(places_m)
        one, other = tree.query(pieces, "intersects")
        wanted = np.append(tree.nearest(places), tree.query(places, "dwithin", 2.0)[1])
        first = wanted[0]
        # Spread from the first place, piece by piece, so as to pass the fewest narrows.
        came_from, queue = {first: first}, [first]
        for piece in queue:
            for neighbour in other[one == piece]:
                if neighbour not in came_from:
                    came_from[neighbour] = piece
                    queue.append(neighbour)
        kept = {first}
        for piece in wanted:
            while piece not in kept:
                kept.add(piece)
                piece = came_from.get(piece, first)
        joined = shapely.get_parts(shapely.union_all(pieces[sorted(kept)]).simplify(0.2))
        return min(joined, key=places[0].distance)


def usable_water(
    water: Water,
    frame: Frame,
    berths_m: Array,
    start_m: Array | None,
    hull_m: float,
    length_m: float,
    speed_mps: float,
    berth_radius_m: float,
) -> Usable:
    """What leads to the first berth, in the least window that holds a way from the start."""
    ends_m = berths_m[:1] if start_m is None else np.array([berths_m[0], start_m])
    surround_m = _FARTHEST_M if start_m is None else SURROUND_M + np.ptp(ends_m, axis=0).max() / 10
    while True:
        window_m = np.array([ends_m.min(axis=0) - surround_m, ends_m.max(axis=0) + surround_m])
        taken = excerpt(water, frame, window_m, ends_m, hull_m)
        bounds_m = np.nan_to_num(taken.water_m.bounds).reshape(2, 2)
        step_m = max(_FINEST_STEP_M, float(np.ptp(bounds_m, axis=0).prod() / _MOST_NODES) ** 0.5)
        least_m = hull_m + step_m / 2
        offing_m = least_m + max(length_m, 30, _OFFING_S * speed_mps)
        room = Room(hull_m, least_m, least_m + length_m / 2, offing_m, berth_radius_m)
        usable = Usable(taken, window_m, step_m, berths_m, room)
        if usable.main is None or usable.joins(ends_m[-1]) or surround_m >= _FARTHEST_M:
            return usable
        if taken.within_m is not None or (np.abs(window_m - bounds_m) > 1).all():
            return usable  # there is time for no more water, or there is no more
        surround_m = min(3 * surround_m, _FARTHEST_M)
