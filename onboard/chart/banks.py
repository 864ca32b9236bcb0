"""The usable water's banks, drawn back to a comfortable offing wherever there is room for one."""

import numpy as np
import shapely

from onboard.chart.clearance import Clearance
from onboard.chart.grid import Grid, edges, off_leg_m
from onboard.chart.sight import cross
from onboard.chart.usable import Room
from onboard.geo import Array, norm

_MIDDLE_SHARE = 0.7  # of the way from a bank to mid-channel, so that the two sides never meet
_FUNNEL_SLOPE = 0.4  # how fast the offing grows with distance from a berth
_STRAIGHTEN_SHARE = 0.3  # of the offing, given up for the sake of fewer corners
_HAIR_M = 0.05
_MOST_RETREATS = 12


def _left(vectors: Array) -> Array:
    return vectors[:, ::-1] * (-1, 1) / np.maximum(norm(vectors), 1e-9)[:, None]


def _bisector(before: Array, after: Array) -> Array:
    both = _left(before) + _left(after)
    return both / np.maximum(norm(both), 1e-9)[:, None]


def _previous(ring: Array) -> Array:
    """For corners listed ring by ring, the index of the corner before each."""
    first = np.flatnonzero(np.diff(ring, prepend=-1))
    previous = np.arange(len(ring)) - 1
    previous[first] = np.append(first[1:], len(ring)) - 1
    return previous


def _straightened(points_m: Array, ring: Array, tolerance_m: Array) -> Array:
    """Which corners to keep: Douglas and Peucker's method, with a tolerance for each."""
    index = np.arange(len(ring))
    keep = (np.diff(ring, prepend=-1) != 0) | (np.diff(ring, append=-1) != 0)
    while True:
        kept = np.flatnonzero(keep)
        span = np.cumsum(keep) - 1
        leg_m = (points_m.take(kept.take(end, mode="clip"), 0) for end in (span, span + 1))
        strain = off_leg_m(points_m, *leg_m) / tolerance_m
        worst = (strain > 1) & (strain == np.maximum.reduceat(strain, kept)[span])
        if not worst.any():
            return kept
        keep[index[worst][np.unique(span[worst], return_index=True)[1]]] = True


def _near_crossings(starts_m: Array, ends_m: Array, points_m: Array, within_m: float) -> Array:
    """The indices of the points that are near a place where two walls cross."""
    walls = shapely.linestrings(np.stack([starts_m, ends_m], axis=1))
    if shapely.multilinestrings(walls).is_simple:
        return np.empty(0, int)
    one, other = shapely.STRtree(walls).query(walls, "crosses")
    crossings = shapely.STRtree(shapely.intersection(walls[one], walls[other]))
    return np.unique(crossings.query(shapely.points(points_m), "dwithin", within_m)[0])


class Banks:
    """Walls that a way does not cross, with the water on their left, and the corners it rounds.

    `landings_m` lie close together just off the walls, and `landing` says which of them is abreast
    of each node of the grid. `beside_m` holds the ends of the two walls that meet at each corner.
    """

    def __init__(self, usable: shapely.Polygon, grid: Grid, berths_m: Array, room: Room) -> None:
        spacing_m = max(room.offing_m / 3, grid.step_m)
        points_m, ends_m = edges(usable.segmentize(spacing_m))
        ring = np.cumsum(np.append(False, (points_m[1:] != ends_m[:-1]).any(axis=1)))
        squared, self.landing = grid.nearest(points_m, ends_m)
        inside = grid.inside(points_m, ends_m)
        self.off_usable_m = np.sqrt(squared) * ~inside
        width = Clearance(grid, squared, inside)
        inward = _bisector(points_m - points_m[_previous(ring)], ends_m - points_m)

        probes_m = np.linspace(0, (room.offing_m - room.least_m) / _MIDDLE_SHARE, 12)[:, None]
        found_m = width((points_m + probes_m[..., None] * inward).reshape(-1, 2))
        middle_m = (probes_m * (found_m.reshape(len(probes_m), -1) >= 0.9 * probes_m)).max(axis=0)
        from_berth_m = norm(points_m[:, None] - berths_m).min(axis=1) - spacing_m
        back_m = np.minimum(_MIDDLE_SHARE * middle_m, _FUNNEL_SLOPE * from_berth_m.clip(0))
        tolerance_m = _STRAIGHTEN_SHARE * back_m + 4 * _HAIR_M
        # Walls that cross would let a way through: near a crossing, keep closer to the banks.
        for _ in range(_MOST_RETREATS):
            drawn_back_m = points_m + back_m[:, None] * inward
            kept = _straightened(drawn_back_m, ring, tolerance_m)
            corners_m, previous = drawn_back_m[kept], _previous(ring[kept])
            at_fault = _near_crossings(corners_m[previous], corners_m, drawn_back_m, 2 * spacing_m)
            if not len(at_fault):
                break
            back_m[at_fault] /= 2
            tolerance_m[at_fault] /= 3
        self.landings_m = points_m + (back_m + tolerance_m + _HAIR_M)[:, None] * inward
        self.starts_m, self.ends_m = corners_m[previous], corners_m
        before = corners_m - corners_m[previous]
        after = before[np.argsort(previous)]
        juts = cross(before, after) < 0
        self.beside_m = np.stack([corners_m - before, corners_m + after], axis=1)[juts]
        self.corners_m = (corners_m + _HAIR_M * _bisector(before, after))[juts]
