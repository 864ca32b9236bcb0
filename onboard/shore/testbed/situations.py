"""From fixes to collision risk situations: an own ship and the ships near her, in one window."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy.spatial import KDTree

from onboard.geo import KNOT_MPS, NAUTICAL_MILE_M, Array, bearing_deg, norm, signed_deg

MINUTE_S = 60
LONGEST_GAP_S = 360
REACH_M = NAUTICAL_MILE_M
EARTH_RADIUS_M = 6_371_008.8
# A transponder with no compass may send 0 in place of 511. A ship truly heading north makes
# good a course near north.
NORTHERLY_DEG = 20.0
OWN_SHIPS_AT_ONCE = 4000


@dataclass(frozen=True, slots=True)
class Samples:
    """Vessels at whole minutes: a row a minute, or a row a window with its minutes as columns."""

    mmsi: Array
    minute: Array  # since 1970; of a window, its first
    lat: Array
    lon: Array
    sog_kn: Array
    cog_deg: Array
    heading_deg: Array

    def __getitem__(self, rows: Array | slice) -> Samples:
        return Samples(*(getattr(self, name)[rows] for name in self.__slots__))


@dataclass(frozen=True, slots=True)
class Situations:
    """Own ships, and a row of `targets` for each ship within reach of one, in the same order."""

    own: Samples
    targets: Samples
    situation: Array  # for each target, her row of `own`
    offset_m: Array  # from own ship, each minute; NaN while she is unheard or out of reach


def on_globe_m(lat: Array, lon: Array) -> Array:
    """Points in three dimensions, so that one search tree serves a coast of any length."""
    phi, lam = np.radians(lat), np.radians(lon)
    unit = [np.cos(phi) * np.cos(lam), np.cos(phi) * np.sin(lam), np.sin(phi)]
    return EARTH_RADIUS_M * np.stack(unit, axis=-1)


def offset_m(lat: Array, lon: Array, to_lat: Array, to_lon: Array) -> Array:
    east = signed_deg(to_lon - lon) * np.cos(np.radians(lat))
    return EARTH_RADIUS_M * np.radians(np.stack([east, to_lat - lat], axis=-1))


def resample(fixes: dict[str, Array]) -> Samples:
    """Each vessel at every whole minute, except across long gaps. Fixes go by vessel, then time."""
    mmsi, time_s, lat, lon = (fixes[name] for name in ("mmsi", "time_s", "lat", "lon"))
    joined = (np.diff(mmsi) == 0) & (np.diff(time_s) <= LONGEST_GAP_S)
    first = np.ceil(time_s / MINUTE_S).astype(np.int64)
    ends_on_a_minute = ~np.append(joined[1:], False) & (time_s[1:] % MINUTE_S == 0)
    minutes = np.where(joined, np.diff(first) + ends_on_a_minute, 0)
    a = np.repeat(np.arange(len(minutes)), minutes)
    b = a + 1
    minute = first[a] + np.arange(len(a)) - np.repeat(np.cumsum(minutes) - minutes, minutes)
    span_s = time_s[b] - time_s[a]
    part = (minute * MINUTE_S - time_s[a]) / span_s

    def between(values: Array) -> Array:
        return values[a] + part * (values[b] - values[a])

    def turning(values_deg: Array) -> Array:
        return values_deg[a] + part * signed_deg(values_deg[b] - values_deg[a])

    made_good_m = offset_m(lat[a], lon[a], lat[b], lon[b])
    sog_kn, cog_deg = between(fixes["sog_kn"]), turning(fixes["cog_deg"])
    sog_kn = np.where(np.isnan(sog_kn), norm(made_good_m) / span_s / KNOT_MPS, sog_kn)
    cog_deg = np.where(np.isnan(cog_deg), bearing_deg(made_good_m), cog_deg % 360)
    reported_deg = fixes["heading_deg"]
    false_north = (reported_deg == 0) & ~(np.abs(signed_deg(fixes["cog_deg"])) < NORTHERLY_DEG)
    heading_deg = turning(np.where(false_north | (reported_deg > 360), np.nan, reported_deg))
    heading_deg = np.where(np.isnan(heading_deg), cog_deg, heading_deg % 360)
    return Samples(
        mmsi[a], minute, between(lat), signed_deg(turning(lon)), sog_kn, cog_deg, heading_deg
    )


def windows(samples: Samples, window_min: int) -> Samples:
    """Every window that a vessel is heard in. They start on the clock, half a window apart."""
    step = window_min // 2
    latest = samples.minute // step * step
    on_step = np.flatnonzero(latest == samples.minute)
    every = np.arange(len(latest))
    rows = np.concatenate([every, every, on_step])
    start = np.concatenate([latest, latest - step, latest[on_step] - window_min])
    _, first, window = np.unique(
        start << 32 | samples.mmsi[rows].astype(np.int64), return_index=True, return_inverse=True
    )
    column = samples.minute[rows] - start

    def spread(values: Array) -> Array:
        table = np.full((len(first), window_min + 1), np.nan)
        table[window, column] = values[rows]
        return table

    moving = (samples.lat, samples.lon, samples.sog_kn, samples.cog_deg, samples.heading_deg)
    return Samples(samples.mmsi[rows[first]], start[first], *map(spread, moving))


def with_targets(everyone: Samples, own_rows: Array) -> Iterator[Situations]:
    """Those own ships that have a target within reach, in batches that bound the memory."""
    for at in range(0, len(own_rows), OWN_SHIPS_AT_ONCE):
        rows = own_rows[at : at + OWN_SHIPS_AT_ONCE]
        first, last = everyone.minute[rows[[0, -1]]]
        low, high = np.searchsorted(everyone.minute, [first, last + 1])
        yield _pair(everyone[low:high], rows - low)


def _pair(everyone: Samples, own_rows: Array) -> Situations:
    # With the window as a fourth axis, one search a minute covers every window at once.
    apart_m = (everyone.minute - everyone.minute[0]) * 2 * REACH_M
    found = []
    for lat, lon in zip(everyone.lat.T, everyone.lon.T, strict=True):
        points = np.column_stack([on_globe_m(lat, lon), apart_m])
        heard = np.flatnonzero(~np.isnan(lat))
        own_tree, tree = (KDTree(points[rows], balanced_tree=False) for rows in (own_rows, heard))
        near = own_tree.sparse_distance_matrix(tree, REACH_M, output_type="ndarray")
        found.append(own_rows[near["i"]] << 32 | heard[near["j"]])
    pairs = np.unique(np.concatenate(found))
    own, other = pairs >> 32, pairs & 0xFFFFFFFF
    lat, lon = everyone.lat, everyone.lon
    offset = offset_m(lat[own], lon[own], lat[other], lon[other])
    offset[norm(offset) > REACH_M] = np.nan
    kept = (own != other) & ~np.isnan(offset[..., 0]).all(axis=1)
    rows, situation = np.unique(own[kept], return_inverse=True)
    return Situations(everyone[rows], everyone[other[kept]], situation, offset[kept])
