"""The usual track of one leg, as a few straight stretches."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import shapely
from scipy.interpolate import PchipInterpolator

from onboard.geo import Array, bearing_deg, norm, signed_deg, vector
from onboard.picture.geometry.cpa import cross
from onboard.shore.survey.calls import Passage

POINTS = 61
# Closer together towards the ends, where the turns are.
SHARES = (np.linspace(0, 1, POINTS) + 1 - np.cos(np.linspace(0, np.pi, POINTS))) / 3
MOST_PASSAGES = 120  # the latest; more add nothing to a median
MOST_FIXES = 5000
# One more stretch is one more order. It is worth it if it saves this many seconds spent
# OFF_COURSE_DEG from the usual course, or one spread of the passages from the usual track.
STRETCH_WORTH_S = 45.0
OFF_COURSE_DEG = 12.0
CHARTED_SPREADS = 2.0  # a chart shows where a stretch may stray further from where ferries sail
ZONE_WEIGHT = 0.1  # in a zone the master steers by eye
ASHORE_S_PER_M = 20.0
INSHORE_S_PER_M = 1.0  # the adviser would leave such a track, with orders of its own
WITHIN_LIMITS = 0.98
SETTLED = 0.75  # the speeds below this quantile include all her gathering and losing of way
SAME_SPEED_SHARE = 0.12
LEAST_SPEED_SHARE = 0.15  # of the leg; over less she is only gathering or losing way
FARTHEST_NUDGE_M = 80.0
SHORTEST_STRETCH_M = 5.0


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
    """The known water, the part of it with room for her hull, and the part with room to spare."""

    water: shapely.Geometry
    clear: shapely.Geometry
    ample: shapely.Geometry


def _resampled(passage: Passage, ends_m: Array) -> tuple[Array, Array]:
    """Places and speeds at SHARES of the way. Straight lines between fixes cut corners."""
    time_s = np.linspace(passage.time_s[0], passage.time_s[-1], 3 * POINTS)
    curve = PchipInterpolator(passage.time_s, passage.place_m)
    place_m = np.vstack([ends_m[0], curve(time_s), ends_m[1]])
    speed_mps = np.pad(norm(curve(time_s, 1)), 1)
    run_m = np.append(0.0, np.cumsum(norm(np.diff(place_m, axis=0))))
    at_m = SHARES * run_m[-1]
    east, north, speed = (np.interp(at_m, run_m, each) for each in (*place_m.T, speed_mps))
    return np.stack([east, north], -1), speed


def _same_way(places_m: Array, length_m: float) -> Array:
    """Which passages keep near the most central. Ways either side of an island have no average."""
    apart_m = norm(places_m[:, None, ::4] - places_m[:, ::4]).max(axis=2)
    apart_m = apart_m[np.median(apart_m, axis=1).argmin()]
    return apart_m <= max(3 * np.median(apart_m), 4 * length_m)


def _in_zone(places_m: Array, track_m: Array, zones_m: Array) -> Array:
    return np.asarray((norm(places_m[..., None, :] - track_m[[0, -1]]) <= zones_m).any(axis=-1))


def _nudged(track_m: Array, area: shapely.Geometry, fixed: Array) -> Array:
    """Points that the median left on a bank move off it. Farther inland, the chart is in doubt."""
    off = ~shapely.contains_xy(area, *track_m.T)
    off[fixed] = False
    if not off.any() or area.is_empty:
        return track_m
    ways = shapely.shortest_line(shapely.points(track_m[off]), area)
    way_m = np.diff(shapely.get_coordinates(ways).reshape(-1, 2, 2), axis=1)[:, 0]
    far_m = norm(way_m)[:, None]
    track_m = track_m.copy()
    track_m[off] += np.where(far_m <= FARTHEST_NUDGE_M, way_m * (1 + 3 / np.maximum(far_m, 1)), 0)
    return track_m


def _corners(
    track_m: Array, weight_s: Array, spread_m: Array, room: Room | None, zones_m: Array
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
    # Two points may have been nudged to one place.
    cost_s[first, last] += np.where(norm(chord_m) < SHORTEST_STRETCH_M, np.inf, 0)
    if room is not None:
        step_m = norm(np.diff(track_m, axis=0))
        samples_m = track_m[first, None] + np.linspace(0, 1, 25)[:, None] * chord_m[:, None]
        lines = shapely.linestrings(samples_m[:, [0, -1]])
        # A berth may lie close to a bank, but the way to it may not cross one.
        for area, free_m, cost_s_per_m in (
            (room.ample, zones_m, INSHORE_S_PER_M),
            (room.clear, zones_m, ASHORE_S_PER_M),
            (room.water, 0 * zones_m, ASHORE_S_PER_M),
        ):
            touching = np.flatnonzero(~shapely.covers(area, lines))
            dry = ~shapely.contains_xy(area, *np.moveaxis(samples_m[touching], -1, 0))
            dry &= ~_in_zone(samples_m[touching], track_m, free_m)
            dry_m = (dry.mean(axis=1) + 0.02 * (not free_m.any())) * norm(chord_m[touching])
            # Where the ferries themselves sail beyond the chart, it cannot judge a stretch.
            beyond = ~shapely.contains_xy(area, *track_m.T) & ~_in_zone(track_m, track_m, free_m)
            dry_m -= covered[touching] @ (step_m * (beyond[:-1] | beyond[1:]))
            dry_m = np.maximum(dry_m, 0.0)
            cost_s[first[touching], last[touching]] += cost_s_per_m * dry_m
    least_s, before = np.zeros(POINTS), np.zeros(POINTS, int)
    for point in range(1, POINTS):
        before[point] = (least_s[:point] + cost_s[:point, point]).argmin()
        least_s[point] = least_s[before[point]] + cost_s[before[point], point]
    corners = [POINTS - 1]
    while corners[-1]:
        corners.append(int(before[corners[-1]]))
    return corners[::-1]


def _way_round(ends_m: Array, room: Room) -> list[Array]:
    """A corner that takes a stretch round a pier that lay between two points, if one is needed."""
    line = shapely.LineString(ends_m)
    if room.water.covers(line) or not shapely.contains_xy(room.water, *ends_m.T).all():
        return []
    dry_m = shapely.get_coordinates(line.difference(room.water)).mean(axis=0)
    aside_m = np.arange(10.0, 2 * FARTHEST_NUDGE_M, 10.0)[:, None]
    tries_m = dry_m + vector(aside_m, np.arange(0, 360, 30)).reshape(-1, 2)
    ways = shapely.linestrings(np.stack(np.broadcast_arrays(ends_m[0], tries_m, ends_m[1]), 1))
    for afloat in (
        shapely.covers(room.clear, ways),
        shapely.covers(room.water, shapely.buffer(ways, 3.0)),
    ):
        if afloat.any():
            return [tries_m[afloat.argmax()]]
    return []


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
    if line.is_empty or room.water.covers(strip) or not room.water.covers(line):
        return limit_m
    bank = strip.difference(room.water)
    return limit_m if bank.is_empty else min(limit_m, line.distance(bank))


def _speeds(corners: Sequence[int], speed_mps: Array, in_zone: Array) -> list[float]:
    """Each stretch's usual speed. Small differences would only be orders to no purpose."""
    weights = np.gradient(SHARES) * np.where(in_zone, 1e-3, 1)

    def usual_mps(part: slice) -> float:
        return float(
            np.quantile(speed_mps[part], SETTLED, weights=weights[part], method="inverted_cdf")
        )

    cruise_mps, speeds = usual_mps(slice(None)), []
    for first, last in pairwise(corners):
        part = slice(first, last + 1)
        differs = abs(usual_mps(part) - cruise_mps) > SAME_SPEED_SHARE * cruise_mps
        lasts = weights[part].sum() > LEAST_SPEED_SHARE
        speeds.append(usual_mps(part) if differs and lasts else cruise_mps)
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
    in_zone = _in_zone(track_m, track_m, zones_m)
    if room is not None:
        track_m = _nudged(_nudged(track_m, room.clear, np.array([0, -1])), room.ample, in_zone)
        spread_m *= CHARTED_SPREADS
    step_s = norm(np.gradient(track_m, axis=0)) / np.maximum(speed_mps, speed_mps.max() / 2)
    corners = _corners(track_m, step_s * np.where(in_zone, ZONE_WEIGHT, 1), spread_m, room, zones_m)

    ends, speeds = [track_m[0]], []
    for corner, speed in zip(corners[1:], _speeds(corners, speed_mps, in_zone), strict=True):
        added = _way_round(np.array([ends[-1], track_m[corner]]), room) if room else []
        ends += [*added, track_m[corner]]
        speeds += [speed] * (len(added) + 1)

    fixes_m = np.concatenate([passage.place_m for passage in passages])
    limits_m = _limits(np.array(ends), fixes_m[:: 1 + len(fixes_m) // MOST_FIXES], length_m)
    ashore_m = 0.0
    if room is not None:
        zones = shapely.union_all(shapely.buffer(shapely.points(ends_m), zones_m))
        for number, stretch_m in enumerate(pairwise(ends)):
            line = shapely.LineString(stretch_m).difference(zones)
            ashore_m += 0.0 if room.water.covers(line) else line.difference(room.water).length
            for column, side in enumerate((1, -1)):
                limits_m[number, column] = _to_bank_m(line, limits_m[number, column], side, room)
    return UsualTrack(
        list(map(Stretch, ends[1:], speeds, *limits_m.T, strict=True)), passages, ashore_m
    )
