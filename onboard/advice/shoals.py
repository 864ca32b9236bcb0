"""Whether each plan keeps the whole hull in the water."""

import numpy as np

from onboard.advice.rollout import Passages
from onboard.advice.situation import Situation
from onboard.geo import Array, pair

_SPARE_M = 2.0  # for the corners of the hull, and the error of the fix
_SOUNDING_M = 6.0
_MOST_SOUNDINGS = 400
AGROUND_S = 1500.0
GRAZING_S = 60.0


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


def horizon_s(situation: Situation) -> float:
    """Further ahead than this, there is time to round a corner more widely than planned."""
    handling = situation.handling
    return 120 + 90 / handling.turn_rate_deg_s + handling.helm_delay_s


def cost_s(
    situation: Situation, times_s: Array, clearance_m: Array, speed_mps: Array, arrival_s: Array
) -> tuple[Array, Array]:
    """The cost of shoal water to each plan, and when it grounds."""
    times = times_s[:, None]
    under_way = times <= arrival_s
    short_m = shortfall_m(clearance_m) * under_way
    urgency = 1 / (1 + (times / horizon_s(situation)) ** 2)
    aground = ((short_m > 0) * urgency * (1 + np.minimum(short_m / 20, 3))).max(0)
    # A turn that is a second or two early or late moves a fast ship a long way.
    comfort_m, least_m = (
        10 + 0.25 * situation.length_m + 1.2 * speed_mps,
        situation.beam_m + speed_mps,
    )
    close = np.minimum(np.maximum(1 - clearance_m / comfort_m, 0), 3) ** 2
    grazing = (np.maximum(1 - clearance_m / least_m, 0) * under_way)[1:].max(0)
    close_s = np.gradient(times_s) @ (close * under_way)
    total_s = AGROUND_S * aground + GRAZING_S * np.minimum(grazing, 1) ** 2 + close_s / 2
    return total_s, np.where(short_m > 0, times, np.inf).min(0)
