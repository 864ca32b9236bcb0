"""A situation as it was recorded: the ships' own fixes, which are finer than its minutes."""

from dataclasses import dataclass

import numpy as np

from onboard.geo import Array, Frame, norm, signed_deg
from onboard.shore.simulation.model import WARM_UP_S
from onboard.shore.testbed.situations import LONGEST_GAP_S

STEP_S = 3
LEAD_S = WARM_UP_S + 30
OVERTIME = 1.5  # targets sail on for this many windows, since the adviser may take longer
FINEST_S = 10
STILL_M = 10.0


@dataclass(frozen=True)
class Observed:
    """Tracks are rows of seconds from the window's start, and metres east and north."""

    frame: Frame
    mmsi: int
    own: Array
    target_mmsi: Array
    targets: list[Array]
    times_s: Array  # through the window; the arrays below have a column for each
    own_m: Array
    targets_m: Array  # NaN while she is unheard
    ranges_m: Array  # infinite while she is unheard


class Fixes:
    """The vessels' tracks laid end to end on one clock, so that one search serves them all."""

    def __init__(self, fixes: dict[str, Array]) -> None:
        self._mmsi, vessel = np.unique(fixes["mmsi"], return_inverse=True)
        time_s = fixes["time_s"]
        apart_s = np.ceil(np.ptp(time_s)) + 2 * LONGEST_GAP_S
        self._shift_s = np.arange(len(self._mmsi)) * apart_s - np.floor(time_s.min())
        clock_s = time_s + self._shift_s[vessel]
        begins = np.diff(clock_s, prepend=-np.inf) > LONGEST_GAP_S
        ends = np.roll(begins, -1)
        kept = begins | ends | (np.diff(time_s // FINEST_S, prepend=0) > 0)
        piece = np.cumsum(begins)[kept] - 1
        self._begins_s, self._ends_s = clock_s[begins][piece], clock_s[ends][piece]
        self._clock_s, self._lat = clock_s[kept], fixes["lat"][kept]
        self._lon = np.unwrap(fixes["lon"][kept], period=360)

    def observed(self, mmsi: Array, heard_s: Array, start_s: int, window_s: int) -> Observed:
        """Own ship comes first. Each track runs either side of `heard_s` as far as a long gap."""
        zero_s = start_s + self._shift_s[np.searchsorted(self._mmsi, mmsi)]
        heard = np.searchsorted(self._clock_s, zero_s + heard_s - 1e-3)
        first_s = np.maximum(self._begins_s[heard], zero_s - LEAD_S)
        last_s = np.minimum(self._ends_s[heard], zero_s + OVERTIME * window_s)
        first_s[0], last_s[0] = zero_s[0], zero_s[0] + window_s
        frame = Frame(*(round(float(value), 5) for value in self._degrees(zero_s[0])))
        times_s = np.arange(0, window_s + 1, STEP_S)
        clock_s = zero_s[:, None] + times_s
        places_m = frame.to_metres(*self._degrees(clock_s))
        places_m[(clock_s < first_s[:, None] - 1e-3) | (clock_s > last_s[:, None] + 1e-3)] = np.nan
        own, *targets = self._tracks(frame, zero_s, first_s, last_s)
        own_m, targets_m = places_m[0], places_m[1:]
        ranges_m = np.fmin(norm(targets_m - own_m), np.inf)
        return Observed(
            frame, int(mmsi[0]), own, mmsi[1:], targets, times_s, own_m, targets_m, ranges_m
        )

    def _tracks(self, frame: Frame, zero_s: Array, first_s: Array, last_s: Array) -> list[Array]:
        low = np.searchsorted(self._clock_s, first_s + 1) - 1
        counts = np.maximum(np.searchsorted(self._clock_s, last_s - 1) + 1 - low, 2)
        ends = np.cumsum(counts)
        starts = ends - counts
        clock_s = self._clock_s.take(
            np.arange(ends[-1]) + (low - starts).repeat(counts), mode="clip"
        )
        clock_s[starts], clock_s[ends - 1] = first_s, last_s
        points_m = frame.to_metres(*self._degrees(clock_s))
        time_s = (clock_s - zero_s.repeat(counts)).round(1)
        time_s[ends - 1] = np.maximum(time_s[ends - 1], time_s[starts] + 1)
        # Most ships in a port are moored, and need only their first and last points.
        wander_m = np.maximum.reduceat(norm(points_m - points_m[starts].repeat(counts, 0)), starts)
        kept = (wander_m > STILL_M).repeat(counts) & (np.diff(time_s, prepend=0) > 0)
        kept[starts] = kept[ends - 1] = True
        rows, bounds = np.column_stack([time_s, points_m])[kept], np.cumsum(kept)[ends - 1].tolist()
        return [rows[start:end] for start, end in zip([0, *bounds], bounds, strict=False)]

    def _degrees(self, clock_s: Array) -> tuple[Array, Array]:
        lat, lon = (np.interp(clock_s, self._clock_s, it) for it in (self._lat, self._lon))
        return lat, signed_deg(lon)
