"""Vessels' fixes in one set of arrays, and what they tell of a vessel at one moment.

Trails aboard, history ashore and a route's own library all pass through here, so that the model
is shown the same thing in training as on the bridge.
"""

from typing import NamedTuple

import numpy as np

from onboard.geo import KNOT_MPS, Array, norm, pair, signed_deg

DEGREE_M = 111_200.0
GAP_S = 360.0
PASSAGE_MPS = 3 * KNOT_MPS  # any slower, and a ferry is berthing or lying off
# Public history has a fix about every 70 s. Motion taken over legs as long as this looks the same
# there as in a live trail with a fix every few seconds.
LEG_S = 65.0
LEGS = 3
_SHORTEST_LEG_S = 15.0
_LONG_STEP_S = 45.0


def offset_m(lat: Array, lon: Array, to_lat: Array, to_lon: Array) -> Array:
    """Metres east and north from each place to another close by."""
    east = signed_deg(to_lon - lon) * np.cos(np.radians(lat))
    return np.stack([east, to_lat - lat], axis=-1) * DEGREE_M


def on_globe_m(lat: Array, lon: Array) -> Array:
    """Places as points in space, whose distances hold in any waters."""
    lat, lon = np.radians(lat), np.radians(lon)
    place = np.stack([np.cos(lat) * np.cos(lon), np.cos(lat) * np.sin(lon), np.sin(lat)], axis=-1)
    return place * np.degrees(DEGREE_M)


class Sightings(NamedTuple):
    """Vessels as their latest reports show them, one row each."""

    ids: Array
    time_s: Array  # of the latest fix
    lat: Array
    lon: Array
    age_s: Array
    velocity_mps: Array  # (n, 2): as reported, or else over the last leg
    legs_mps: Array  # (n, LEGS, 2): mean velocity over each leg, latest first
    velocity_lags: Array  # it is only the mean since a fix long before

    def take(self, rows: Array | slice) -> Sightings:
        return Sightings(*(column[rows] for column in self))

    @property
    def advance_m(self) -> Array:
        """From the latest fix to where the ship is reckoned to be now."""
        return self.velocity_mps * self.age_s[:, None]


class Runs:
    """Fixes in order of vessel, then time. A run ends at a gap, and nothing is read across one."""

    def __init__(self, ids: Array, time_s: Array, lat: Array, lon: Array) -> None:
        self.ids, self.time_s, self.lat, self.lon = ids, time_s, lat, lon
        step_s = time_s[1:] - time_s[:-1]
        self.joined = (ids[1:] == ids[:-1]) & (step_s <= GAP_S)  # to the next fix
        # One rising clock for all the runs lets one call interpolate in any of them.
        self.clock_s, run = np.zeros(len(ids)), np.zeros(len(ids), int)
        np.cumsum(np.where(self.joined, step_s, 1.0), out=self.clock_s[1:])
        np.cumsum(~self.joined, out=run[1:])
        self.first = np.searchsorted(run, run).astype(np.int32)
        self.last = np.searchsorted(run, run, "right").astype(np.int32) - 1
        self._places = lon[self.first] + signed_deg(lon - lon[self.first]) + 1j * lat

    def __len__(self) -> int:
        return len(self.ids)

    def steps(self) -> tuple[Array, Array]:
        """The metres and seconds from each fix to the next. Only those `joined` mean anything."""
        step_m = offset_m(self.lat[:-1], self.lon[:-1], self.lat[1:], self.lon[1:])
        return step_m, np.diff(self.clock_s)

    def next_stops(self) -> Array:
        """For each fix, the latitude and longitude of the next stop after a passage."""
        step_m, step_s = self.steps()
        moving = norm(step_m) >= PASSAGE_MPS * step_s
        arrives = self.joined[:-1] & self.joined[1:] & moving[:-1] & ~moving[1:]
        stops = np.append(np.flatnonzero(arrives) + 2, len(self))
        following = stops[np.searchsorted(stops, np.arange(len(self)), "right")]
        # Tracks are often cut where the vessel lies still, so a run's end stands for a stop.
        following = np.minimum(following, self.last)
        return np.stack([self.lat[following], self.lon[following]], axis=-1)

    def moved_m(self, fixes: Array, after_s: Array) -> tuple[Array, Array]:
        """How far from each fix the vessel was at each of `after_s`, kept within the run.

        Also returns those times as they were kept.
        """
        then_s = self.clock_s[fixes, None]
        start_s, end_s = self.clock_s[self.first[fixes], None], self.clock_s[self.last[fixes], None]
        clock_s = np.minimum(np.maximum(then_s + after_s, start_s), end_s)
        moved = np.interp(clock_s, self.clock_s, self._places) - self._places[fixes, None]
        east = moved.real * np.cos(np.radians(self.lat[fixes, None]))
        return pair(east, moved.imag) * DEGREE_M, clock_s - then_s

    def fix_before(self, fixes: Array, time_s: Array) -> Array:
        """The latest fix by `time_s` in the run of each of `fixes`; -1 before it began."""
        clock_s = self.clock_s[fixes] + (time_s - self.time_s[fixes])
        found = np.searchsorted(self.clock_s, clock_s, "right") - 1
        return np.where(found < self.first[fixes], -1, np.minimum(found, self.last[fixes]))

    def sightings(self, fixes: Array, now_s: Array | float, reported_mps: Array) -> Sightings:
        """Nothing later than `fixes` is looked at. `reported_mps` is NaN where there was none."""
        back_m, back_s = self.moved_m(fixes, -LEG_S * np.arange(LEGS + 1))
        taken_s = (back_s[:, :-1] - back_s[:, 1:])[..., None]
        legs = (back_m[:, :-1] - back_m[:, 1:]) / np.maximum(taken_s, 1.0)
        later = velocity = np.where(np.isnan(reported_mps), legs[:, 0], reported_mps)
        for leg in range(LEGS):  # before its trail begins, take it to have been steady
            later = legs[:, leg] = np.where(taken_s[:, leg] < _SHORTEST_LEG_S, later, legs[:, leg])
        time_s, before = self.time_s[fixes], np.maximum(fixes - 1, self.first[fixes])
        step_s = time_s - self.time_s[before]
        step_m = offset_m(self.lat[before], self.lon[before], self.lat[fixes], self.lon[fixes])
        derived = norm(step_m - velocity * step_s[:, None]) < step_s * (
            0.05 + 0.02 * norm(velocity)
        )
        return Sightings(
            self.ids[fixes],
            time_s,
            self.lat[fixes],
            self.lon[fixes],
            now_s - time_s,
            velocity,
            legs,
            (step_s > _LONG_STEP_S) & (derived | np.isnan(reported_mps[:, 0])),
        )
