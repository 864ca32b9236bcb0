"""One vessel's fixes in metres, and the places where she lay still."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np

from onboard.geo import KNOT_MPS, Array, Frame, norm
from onboard.shore.history import Track

SHORTEST_STEP_S = 3.0  # over less, the wander of a GPS reads as speed
LONGEST_STEP_S = 420.0  # over more, nothing is known of where she went between
STILL_MPS = 0.35
SHORTEST_STAY_S = 20.0
UNDER_WAY_MPS = 1.5


class Stays(NamedTuple):
    """One row for each time that a vessel lay still."""

    place_m: Array
    lasted_s: Array

    @classmethod
    def join(cls, parts: list[Self]) -> Self:
        return cls._make(map(np.concatenate, zip(*parts, strict=True)))


def spells(holds: Array) -> Array:
    """Rows of (first, one past the last) for each unbroken spell in which something holds."""
    return np.flatnonzero(np.diff(holds, prepend=False, append=False)).reshape(-1, 2)


@dataclass(frozen=True, eq=False)
class Sailing:
    mmsi: int
    time_s: Array
    place_m: Array
    sog_mps: Array  # these three are as reported, and NaN where they were not
    cog_deg: Array
    heading_deg: Array

    @classmethod
    def of(cls, track: Track, frame: Frame) -> Self:
        kept = np.unique(track.time_s // SHORTEST_STEP_S, return_index=True)[1]
        kept = kept[np.diff(track.time_s[kept], prepend=-np.inf) >= SHORTEST_STEP_S / 2]
        return cls(
            track.mmsi,
            track.time_s[kept],
            frame.to_metres(track.lat[kept], track.lon[kept]),
            track.sog_kn[kept] * KNOT_MPS,
            track.cog_deg[kept],
            track.heading_deg[kept],
        )

    @cached_property
    def step_s(self) -> Array:
        return np.diff(self.time_s)

    @cached_property
    def step_m(self) -> Array:
        return norm(np.diff(self.place_m, axis=0))

    def place_at(self, time_s: Array) -> Array:
        return np.stack([np.interp(time_s, self.time_s, axis) for axis in self.place_m.T], -1)

    @cached_property
    def speed_mps(self) -> Array:
        """Over each step, or over the shortest stay about its middle if that is longer."""
        middle_s = self.time_s[:-1] + self.step_s / 2
        half_s = np.maximum(self.step_s, SHORTEST_STAY_S) / 2
        moved_m = self.place_at(middle_s + half_s) - self.place_at(middle_s - half_s)
        return norm(moved_m) / (2 * half_s)

    @cached_property
    def cruise_mps(self) -> float:
        """The speed at which she covers most of her miles; 0 if she never got under way."""
        moving = (self.speed_mps > UNDER_WAY_MPS) & (self.step_s <= LONGEST_STEP_S)
        if not moving.any():
            return 0.0
        speeds, weights = self.speed_mps[moving], self.step_m[moving]
        return float(np.quantile(speeds, 0.7, weights=weights, method="inverted_cdf"))

    @cached_property
    def stays(self) -> Stays:
        # A long silence divides any distance down to nothing, so the distance is bounded too.
        still = (self.speed_mps < STILL_MPS) & (self.step_m < STILL_MPS * LONGEST_STEP_S)
        first, last = spells(still).T
        places = [np.median(self.place_m[a : b + 1], 0) for a, b in zip(first, last, strict=True)]
        return Stays(np.reshape(places, (-1, 2)), self.time_s[last] - self.time_s[first])
