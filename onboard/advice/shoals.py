"""Whether each plan keeps the whole hull in the water."""

import numpy as np

from onboard.advice.rollout import Passages
from onboard.advice.situation import Situation
from onboard.geo import Array, pair

_SPARE_M = 2.0  # for the corners of the hull, and the error of the fix
_SOUNDING_M = 6.0
_MOST_SOUNDINGS = 400


def hull_clearance_m(
    situation: Situation, heading_deg: Array, east: Array, north: Array, *, points: int
) -> Array:
    """The least water between the edge and the hull, taken at a few points from stem to stern."""
    angle, half_m = np.radians(heading_deg), (situation.length_m - situation.beam_m) / 2
    along_m = np.linspace(-half_m, half_m, points, dtype=np.float32)[:, None, None]
    places = pair(east + along_m * np.sin(angle), north + along_m * np.cos(angle))
    return situation.fairway.clearance_m(places).min(0) - situation.beam_m / 2 - _SPARE_M


def sounding_times_s(passages: Passages) -> Array:
    """Times close enough together that the hull, placed at each, misses no rock between them."""
    situation = passages.situation
    until_s = min(situation.times_s[-1], passages.arrival_s.max())
    run_m = until_s * max(situation.handling.service_speed_mps, situation.start.speed_mps)
    count = min(_MOST_SOUNDINGS, 2 + int(run_m / max(_SOUNDING_M, situation.length_m / 4)))
    return np.linspace(0, until_s, count, dtype=np.float32)


def shortfall_m(clearance_m: Array) -> Array:
    """How far aground at each time. A ship that starts too close must only not get closer."""
    allowed_m = np.minimum(np.maximum.accumulate(clearance_m, axis=0) - 4, 0)
    return np.maximum(allowed_m - clearance_m, 0)
