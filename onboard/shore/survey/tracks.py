"""The usual track of one leg, as a few straight stretches."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import shapely
from scipy.interpolate import PchipInterpolator

from onboard.geo import Array, bearing_deg, norm, signed_deg
from onboard.picture.geometry.cpa import cross
from onboard.shore.survey.calls import Passage

POINTS = 61
MOST_PASSAGES = 120  # the latest; more add nothing to a median
# One more stretch is one more order. It is worth it if it saves this many seconds spent
# OFF_COURSE_DEG from the usual course, or one spread of the passages from the usual track.
STRETCH_WORTH_S = 45.0
OFF_COURSE_DEG = 12.0
ZONE_WEIGHT = 0.1  # in a zone the master steers by eye
ASHORE_S_PER_M = 20.0
WITHIN_LIMITS = 0.95
SAME_SPEED_SHARE = 0.12
FARTHEST_NUDGE_M = 80.0


class Stretch(NamedTuple):
    end_m: Array
    speed_mps: float
    port_m: float
    starboard_m: float


class UsualTrack(NamedTuple):
    stretches: list[Stretch]
    passages: list[Passage]  # those that went this way
    ashore_m: float  # outside the zones


class Room(NamedTuple):
    """The known water, and the part of it with room for her hull."""

    water: shapely.Geometry
    clear: shapely.Geometry


def _resampled(passage: Passage, ends_m: Array) -> tuple[Array, Array]:
    """Places and speeds at equal shares of the way. Straight lines between fixes cut corners."""
    time_s = np.linspace(passage.time_s[0], passage.time_s[-1], 3 * POINTS)
    curve = PchipInterpolator(passage.time_s, passage.place_m)
    place_m = np.vstack([ends_m[0], curve(time_s), ends_m[1]])
    speed_mps = np.pad(norm(curve(time_s, 1)), 1)
    run_m = np.append(0.0, np.cumsum(norm(np.diff(place_m, axis=0))))
    at_m = np.linspace(0.0, run_m[-1], POINTS)
    east, north, speed = (np.interp(at_m, run_m, each) for each in (*place_m.T, speed_mps))
    return np.stack([east, north], -1), speed


def _same_way(places_m: Array, length_m: float) -> Array:
    """Which passages keep near the most central. Ways either side of an island have no average."""
    apart_m = norm(places_m[:, None, ::4] - places_m[:, ::4]).max(axis=2)
    apart_m = apart_m[np.median(apart_m, axis=1).argmin()]
    return apart_m <= max(3 * np.median(apart_m), 4 * length_m)


def _nudged(track_m: Array, room: Room) -> Array:
    """Points that the median left on a bank move off it. Farther inland, the chart is in doubt."""
    off = ~shapely.contains_xy(room.clear, *track_m.T)
    off[[0, -1]] = False
    if not off.any() or room.clear.is_empty:
        return track_m
    ways = shapely.shortest_line(shapely.points(track_m[off]), room.clear)
    way_m = np.diff(shapely.get_coordinates(ways).reshape(-1, 2, 2), axis=1)[:, 0]
    far_m = norm(way_m)[:, None]
    track_m = track_m.copy()
    track_m[off] += np.where(far_m <= FARTHEST_NUDGE_M, way_m * (1 + 3 / np.maximum(far_m, 1)), 0)
    return track_m


def _corners(
    track_m: Array, weight_s: Array, spread_m: Array, room: Room | None, in_zone: Array
) -> list[int]:
    """The points to join by straight lines, by dynamic programming over every possible stretch."""
    first, last = np.triu_indices(POINTS, 1)
    chord_m = track_m[last] - track_m[first]
    steps = np.arange(POINTS - 1)
    covered = (steps >= first[:, None]) & (steps < last[:, None])
    off_deg = signed_deg(bearing_deg(np.diff(track_m, axis=0)) - bearing_deg(chord_m)[:, None])
    along = chord_m / np.maximum(norm(chord_m), 1e-6)[:, None]
    off_m = cross(along[:, None], track_m[:-1] - track_m[first, None])
    misfit = (off_deg / OFF_COURSE_DEG) ** 2 + (off_m / spread_m[:-1]) ** 2
    cost_s = np.full((POINTS, POINTS), np.inf)
    cost_s[first, last] = STRETCH_WORTH_S + (covered * misfit) @ weight_s[:-1]
    if room is not None:
        samples_m = track_m[first, None] + np.linspace(0, 1, 25)[:, None] * chord_m[:, None]
        lines = shapely.linestrings(samples_m[:, [0, -1]])
        # A berth may lie close to a bank, but the way to it may not cross one.
        for area, rows in (
            (room.clear, ~in_zone[first] & ~in_zone[last]),
            (room.water, first >= 0),
        ):
            touching = np.flatnonzero(rows & ~shapely.covers(area, lines))
            dry = ~shapely.contains_xy(area, *np.moveaxis(samples_m[touching], -1, 0))
            dry_m = (dry.mean(axis=1) + 0.02) * norm(chord_m[touching])
            cost_s[first[touching], last[touching]] += ASHORE_S_PER_M * dry_m
    least_s, before = np.zeros(POINTS), np.zeros(POINTS, int)
    for point in range(1, POINTS):
        before[point] = (least_s[:point] + cost_s[:point, point]).argmin()
        least_s[point] = least_s[before[point]] + cost_s[before[point], point]
    corners = [POINTS - 1]
    while corners[-1]:
        corners.append(int(before[corners[-1]]))
    return corners[::-1]


def _limits(corners_m: Array, fixes_m: Array, least_m: float) -> Array:
    """For each stretch, how far to port and to starboard of it nearly all the real fixes lie."""
    lines = shapely.linestrings(np.stack([corners_m[:-1], corners_m[1:]], 1))
    nearest = shapely.distance(lines[:, None], shapely.points(fixes_m)).argmin(axis=0)
    limits_m = np.full((len(lines), 2), least_m)
    for number, (start_m, end_m) in enumerate(pairwise(corners_m)):
        along = (end_m - start_m) / max(norm(end_m - start_m), 1e-6)
        to_port_m = cross(along, fixes_m[nearest == number] - start_m)
        if len(to_port_m):
            sides_m = np.quantile([to_port_m, -to_port_m], (1 + WITHIN_LIMITS) / 2, axis=1)
            limits_m[number] = np.maximum(sides_m, least_m)
    return limits_m


def _to_bank_m(line: shapely.Geometry, limit_m: float, side: int, room: Room) -> float:
    """A limit, brought in to the nearest bank on that side: 1 for port, -1 for starboard."""
    strip = line.buffer(side * limit_m, single_sided=True)
    if line.is_empty or room.water.covers(strip):
        return limit_m
    bank = strip.difference(room.water)
    return limit_m if bank.is_empty else min(limit_m, line.distance(bank))


def _speeds(corners: Sequence[int], speed_mps: Array, in_zone: Array) -> list[float]:
    """Each stretch's usual speed. Small differences would only be orders to no purpose."""
    cruise_mps = float(np.median(speed_mps[~in_zone] if (~in_zone).any() else speed_mps))
    speeds = []
    for first, last in pairwise(corners):
        open_mps = speed_mps[first : last + 1][~in_zone[first : last + 1]]
        usual_mps = float(np.median(open_mps)) if len(open_mps) > 2 else cruise_mps
        same = abs(usual_mps - cruise_mps) <= SAME_SPEED_SHARE * cruise_mps
        speeds.append(cruise_mps if same else usual_mps)
    return speeds


def usual_track(
    passages: Sequence[Passage], ends_m: Array, zones_m: Array, length_m: float, room: Room | None
) -> UsualTrack:
    passages = sorted(passages, key=lambda passage: passage.time_s[0])[-MOST_PASSAGES:]
    places_m, speeds_mps = map(
        np.array, zip(*(_resampled(p, ends_m) for p in passages), strict=True)
    )
    kept = _same_way(places_m, length_m)
    passages = [passage for passage, same in zip(passages, kept, strict=True) if same]
    track_m, speed_mps = np.median(places_m[kept], axis=0), np.median(speeds_mps[kept], axis=0)
    spread_m = np.maximum(np.median(norm(places_m[kept] - track_m), axis=0), length_m)
    if room is not None:
        track_m = _nudged(track_m, room)
    in_zone = (norm(track_m[:, None] - ends_m) <= zones_m).any(axis=1)
    step_s = norm(np.diff(track_m, axis=0)).mean() / np.maximum(speed_mps, speed_mps.max() / 2)
    corners = _corners(track_m, step_s * np.where(in_zone, ZONE_WEIGHT, 1), spread_m, room, in_zone)

    fixes_m = np.concatenate([passage.place_m for passage in passages])
    limits_m = _limits(track_m[corners], fixes_m[:: 1 + len(fixes_m) // 5000], length_m)
    ashore_m = 0.0
    if room is not None:
        zones = shapely.union_all(shapely.buffer(shapely.points(ends_m), zones_m))
        for number, ends in enumerate(pairwise(track_m[corners])):
            line = shapely.LineString(ends).difference(zones)
            ashore_m += 0.0 if room.water.covers(line) else line.difference(room.water).length
            for column, side in enumerate((1, -1)):
                limits_m[number, column] = _to_bank_m(line, limits_m[number, column], side, room)
    stretches = [
        Stretch(track_m[corner], speed, *limits)
        for corner, speed, limits in zip(
            corners[1:], _speeds(corners, speed_mps, in_zone), limits_m.tolist(), strict=True
        )
    ]
    return UsualTrack(stretches, passages, ashore_m)
