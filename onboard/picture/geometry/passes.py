"""How own ship passes each target, along any number of tracks at once."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, NamedTuple

import numpy as np

from onboard.geo import Array, signed_deg
from onboard.picture.geometry.outlines import Outlines

Side = Literal["ahead", "astern", "port", "starboard"]
FAR_M = 1e5  # the distance in a step that own ship does not sail
# The sines of the angles between which two courses come to cross, rather than meet
_SHALLOW, _STEEP = 0.2, 0.42
_AT_CORNER = 0.99  # of a step


class OwnTracks(NamedTuple):
    """Own ship's possible tracks. The arrays are (times, tracks), but for the last two."""

    east_m: Array
    north_m: Array
    heading_deg: Array
    length_m: float
    beam_m: float
    times_s: Array  # (times,)
    ends_s: Array  # (tracks,): nothing after this counts


class Pass(NamedTuple):
    """One target, on one track."""

    distance_m: float  # between the centres, at the closest
    gap_m: float  # outside the water to keep out of; negative within it
    in_s: float  # until the closest
    side: Side  # where own ship crosses her, or else her `hand`
    hand: Side  # the side of own ship that she is plainly on at the closest, or else `side`


class BowCrossing(NamedTuple):
    """Where own ship cuts across nearest ahead of each target. Arrays are (ships, tracks)."""

    ahead_m: Array  # of her centre; infinite where own ship does not
    step: Array
    squareness: Array  # from 0 for a drift across her course, to 1 for a plain crossing


def nearest_share(x: Array, y: Array, run_x: Array, run_y: Array, most: Array | float) -> Array:
    """How much of a straight run from (x, y) brings it nearest to the origin, up to `most`."""
    share = (x * run_x + y * run_y) / (-1e-6 - run_x * run_x - run_y * run_y)
    return np.minimum(np.maximum(share, 0, out=share), most, out=share)


@dataclass
class Passes:
    """Between two times both ships run straight. Such a step is the first axis of most arrays.

    Arrays are (steps, ships, tracks), or (ships, tracks) where they say so.
    """

    outlines: Outlines
    own: OwnTracks
    their_m: Array  # (ships, times, 2)

    def __post_init__(self) -> None:
        own = self.own
        steps_s = (own.times_s[1:] - own.times_s[:-1])[:, None]
        self.sailed = ((own.ends_s - own.times_s[:-1, None]) / steps_s).clip(0, 1)[:, None]
        # Own ship as seen from each target: along her hull, and to starboard of it.
        ahead_east, ahead_north = self.outlines.ahead.T[..., None]
        x = own.east_m[:, None] - self.their_m.T[0, ..., None]
        y = own.north_m[:, None] - self.their_m.T[1, ..., None]
        along, across = x * ahead_east + y * ahead_north, x * ahead_north - y * ahead_east
        self._from = along[:-1], across[:-1]
        self._run = along[1:] - along[:-1], across[1:] - across[:-1]
        self.share = nearest_share(*self._from, *self._run, self.sailed)  # of the step, at closest
        self.along_m = self._from[0] + self.share * self._run[0]
        self.across_m = self._from[1] + self.share * self._run[1]
        self._unsailed_m = np.where(self.sailed > 0, np.float32(0), np.float32(FAR_M))
        self.distance_m = np.sqrt(self.along_m**2 + self.across_m**2 + 1e-3) + self._unsailed_m

    @cached_property
    def gap_m(self) -> Array:
        """The least distance outside the water to keep out of, and negative within it."""
        outlines = self.outlines
        gap_m = self.distance_m - outlines.domain_m[:, None]
        rows = np.flatnonzero(outlines.hull_reach_m(self.own.length_m) > outlines.domain_m)
        if len(rows):
            gap_m[:, rows] = np.minimum(gap_m[:, rows], self._hull_gap_m(rows))
        return gap_m

    def _hull_gap_m(self, rows: Array) -> Array:
        """Own hull is taken as the box round it that lies square to hers, so it errs safe."""
        outlines, own = self.outlines[rows], self.own
        along, across, run_along, run_across = (a[:, rows] for a in (*self._from, *self._run))
        heading = np.radians(own.heading_deg)[:, None]
        bow = np.arctan2(*outlines.ahead.T)[:, None]
        cos, sin = np.abs(np.cos(heading - bow)), np.abs(np.sin(heading - bow))
        long_m = (own.length_m * cos + own.beam_m * sin) / 2
        wide_m = (own.length_m * sin + own.beam_m * cos) / 2
        along = along - ((outlines.stem_m - outlines.stern_m) / 2)[:, None]
        half_m = ((outlines.stem_m + outlines.stern_m) / 2)[:, None]
        long_m = np.maximum(long_m[:-1], long_m[1:]) + half_m
        wide_m = np.maximum(wide_m[:-1], wide_m[1:]) + outlines.half_beam_m[:, None]
        # The run comes nearest to the box at the corner that faces it, or else at one of its ends.
        turning = np.copysign(np.float32(1), along * run_across - across * run_along)
        corner_along = np.copysign(long_m, run_across * turning)
        corner_across = np.copysign(wide_m, -run_along * turning)
        at_corner = nearest_share(
            along - corner_along, across - corner_across, run_along, run_across, self.sailed
        )
        # A run through the box is deepest where it is nearest the middle, in the box's own scale.
        scaled = along / long_m, across / wide_m, run_along / long_m, run_across / wide_m
        gaps_m = []
        for share in (at_corner, nearest_share(*scaled, self.sailed), self.sailed):
            x = np.abs(along + share * run_along) - long_m
            y = np.abs(across + share * run_across) - wide_m
            outside_m = np.sqrt(np.maximum(x, 0) ** 2 + np.maximum(y, 0) ** 2)
            gaps_m.append(outside_m + np.minimum(np.maximum(x, y), 0))
        gap_m = np.minimum(np.minimum(gaps_m[0], gaps_m[1]), gaps_m[2])
        return gap_m - outlines.clearance_m[:, None] + self._unsailed_m

    @property
    def to_starboard(self) -> Array:
        """(ships,): whether own ship is now on each one's starboard side."""
        return self._from[1][0, :, 0] > 0

    @cached_property
    def closest_step(self) -> Array:
        """(ships, tracks)."""
        return self.distance_m.argmin(0)

    @cached_property
    def anticlockwise(self) -> Array:
        """(ships, tracks): whether her bearing draws left, as it does in passing port to port."""
        (along, across), (run_along, run_across) = self._from, self._run
        return ((along * run_across - across * run_along) / self.distance_m**2).sum(0) < 0

    @cached_property
    def crossings(self) -> tuple[tuple[Array, ...], Array, Array]:
        """Each crossing of a target's course: its (step, ship, track), how far ahead of her centre
        it is, and the sine of its angle."""
        (along, across), (run_along, run_across), own = self._from, self._run, self.own
        found = np.flatnonzero(across * (across + self.sailed * run_across) < 0)
        step, _, track = where = np.unravel_index(found, across.shape)
        run_m = np.hypot(*(m[step + 1, track] - m[step, track] for m in (own.east_m, own.north_m)))
        ahead_m = along[where] - across[where] / run_across[where] * run_along[where]
        return where, ahead_m, np.abs(run_across[where]) / (run_m + 1e-3)

    @cached_property
    def bow_crossing(self) -> BowCrossing:
        (step, ship, track), ahead_m, sine = self.crossings
        cuts = np.flatnonzero((sine > _SHALLOW) & (ahead_m > 0))
        cuts = cuts[np.argsort(-ahead_m[cuts])]  # the nearest is written last
        shape, at = self.share.shape[1:], (ship[cuts], track[cuts])
        nearest = BowCrossing(
            np.full(shape, np.inf, np.float32),
            np.zeros(shape, np.intp),
            np.zeros(shape, np.float32),
        )
        nearest.ahead_m[at], nearest.step[at] = ahead_m[cuts], step[cuts]
        nearest.squareness[at] = np.minimum((sine[cuts] - _SHALLOW) / (_STEEP - _SHALLOW), 1)
        return nearest

    def time_s(self, step: int, ship: int, track: int) -> float:
        start_s, end_s = self.own.times_s[step : step + 2]
        return float(start_s + self.share[step, ship, track] * (end_s - start_s))

    def one(self, ship: int, track: int) -> Pass:
        step = int(self.closest_step[ship, track])
        at = step, ship, track
        # At a corner of the track as it is drawn, the side is the one that the turn leaves her on.
        cornering = self.share[at] > _AT_CORNER
        drawn = min(step + int(cornering), len(self.own.times_s) - 2)
        before_deg, after_deg = self.own.heading_deg[drawn : drawn + 2, track]
        heading_deg = before_deg + signed_deg(after_deg - before_deg) / 2  # as the step is drawn
        off_bow = math.radians(heading_deg) - math.atan2(*self.outlines.ahead[ship])
        to_port_m = self.across_m[at] * math.cos(off_bow) - self.along_m[at] * math.sin(off_bow)
        hand: Side = "port" if to_port_m > 0 else "starboard"
        gap_m, distance_m = float(self.gap_m[:, ship, track].min()), float(self.distance_m[at])
        (_, ships, tracks), ahead_m, _ = self.crossings
        ahead_m, side = ahead_m[(ships == ship) & (tracks == track)], hand
        if len(ahead_m) and self.outlines.room_ahead_m[ship]:
            nearest_m = ahead_m[np.abs(ahead_m).argmin()]
            # To cross her course far off, and then run past her, is a meeting.
            if abs(math.sin(off_bow)) > _STEEP or abs(nearest_m) < 2 * distance_m:
                side = "ahead" if nearest_m > 0 else "astern"
        abeam = abs(to_port_m) > _SHALLOW * distance_m
        return Pass(distance_m, gap_m, self.time_s(*at), side, hand if abeam else side)
