"""The part of the water that a way may run through."""

from dataclasses import dataclass

import numpy as np
import shapely

from onboard.chart.water import polygons
from onboard.geo import Array

_LAND_COST = 10  # a berth's approach goes this far by water to save a metre over land


@dataclass(frozen=True, slots=True)
class Room:
    """What a ship needs between her centre and the edge."""

    least_m: float  # lined up with a channel
    swinging_m: float  # on any heading
    offing_m: float  # for comfort
    berth_m: float  # the radius round a terminal within which the edge is not held against her


def _grown(area: shapely.Geometry, by_m: float) -> shapely.Geometry:
    # Mitres keep the full distance at a headland, and make one or two corners of it, not an arc.
    return area.buffer(by_m, join_style="mitre", mitre_limit=1.2)


def _approach(
    water: shapely.Geometry, afloat: shapely.Geometry, berth_m: Array, room: Room
) -> shapely.Geometry | None:
    """The line from a berth to water where the hull is clear, on its own side of any pier."""
    berth = shapely.Point(berth_m)
    if afloat.intersects(berth):
        return berth
    reach = berth.buffer(room.berth_m + 2 * room.least_m)
    near = polygons(afloat.intersection(reach))
    ends = shapely.get_coordinates(near.segmentize(room.least_m))
    if not len(ends):
        return None
    lines = shapely.linestrings(np.stack([np.broadcast_to(berth_m, ends.shape), ends], axis=1))
    over_land_m = shapely.length(shapely.intersection(lines, reach.difference(water)))
    return lines[np.argmin(shapely.length(lines) + _LAND_COST * over_land_m)]


def passable(
    water: shapely.Geometry, berths_m: Array, room: Room
) -> tuple[shapely.MultiPolygon, list[shapely.Geometry | None]]:
    """Where the ship's centre can be with her hull clear, and the approaches to the berths."""
    afloat = _grown(water.simplify(1.0), -room.least_m)
    # A puddle beside a berth must not be taken for the way out of it.
    afloat = polygons(
        [part for part in shapely.get_parts(afloat) if part.length > 8 * room.least_m]
    )
    approaches = [_approach(water, afloat, berth_m, room) for berth_m in berths_m]
    lanes = shapely.buffer(approaches, room.least_m / 3, cap_style="square")
    return polygons(afloat.union(shapely.union_all(lanes))), approaches


def without_needless_narrows(area: shapely.Polygon, places_m: Array, room: Room) -> shapely.Polygon:
    """Leave out each gap too tight to swing in, unless it is the only way to one of the places."""
    extra_m = room.swinging_m - room.least_m
    basins = polygons(area.intersection(_grown(_grown(area, -extra_m), extra_m + 2)))
    narrows = polygons(area.difference(basins.buffer(-0.1, join_style="mitre")))
    pieces = np.concatenate([shapely.get_parts(basins), shapely.get_parts(narrows)])
    tree = shapely.STRtree(pieces)
    one, other = tree.query(pieces, "intersects")
    first, *rest = tree.nearest(shapely.points(places_m))
    # Spread from the first place, piece by piece, so as to pass the fewest narrows.
    came_from, queue = {first: first}, [first]
    for piece in queue:
        for neighbour in other[one == piece]:
            if neighbour not in came_from:
                came_from[neighbour] = piece
                queue.append(neighbour)
    kept = {first}
    for piece in rest:
        while piece not in kept:
            kept.add(piece)
            piece = came_from[piece]
    joined = shapely.union_all(pieces[sorted(kept)]).simplify(0.2)
    return max(shapely.get_parts(joined), key=shapely.area)
