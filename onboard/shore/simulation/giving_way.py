"""Targets that keep out of the ferry's way when the rules say so."""

import math
from dataclasses import replace

import numpy as np

from onboard.geo import Array, bearing_deg, norm, signed_deg, vector
from onboard.shore.simulation.model import Target, position_at, velocity_at

LOOKS_EVERY_S = 5
_TURN_DEG = 45.0
_TURNING_S = 30


def gave_way(
    target: Target, second: int, ferry_m: Array, ferry_mps: Array, room_m: float
) -> Target | None:
    """The target on a new track, if she must give way now: to starboard, then her old course."""
    now_s = np.array([float(second)])
    here_m, velocity_mps = position_at(target.track, now_s)[0], velocity_at(target.track, now_s)[0]
    offset_m, closing_mps = ferry_m - here_m, velocity_mps - ferry_mps
    if target.gives_way_s is None or not norm(velocity_mps) > 0.5 or not offset_m @ closing_mps > 0:
        return None
    meets_in_s = float(offset_m @ closing_mps / (closing_mps @ closing_mps))
    if meets_in_s > target.gives_way_s or norm(offset_m - closing_mps * meets_in_s) > room_m:
        return None
    course_deg, line_deg = bearing_deg(velocity_mps), bearing_deg(offset_m)
    overtaking = abs(signed_deg(line_deg - bearing_deg(ferry_mps))) < 67.5
    if not (overtaking or -6 < signed_deg(line_deg - course_deg) < 112.5):
        return None
    times_s = np.arange(0, math.ceil(meets_in_s) + 2 * _TURNING_S, LOOKS_EVERY_S)
    turned = np.minimum(times_s, times_s[-1] - times_s).clip(0, _TURNING_S) / _TURNING_S
    runs_m = vector(norm(velocity_mps) * LOOKS_EVERY_S, course_deg + _TURN_DEG * turned[1:])
    detour = np.column_stack([second + times_s, here_m + np.vstack([[0, 0], runs_m.cumsum(0)])])
    track, back_s = target.track, detour[-1, :1]
    later = track[track[:, 0] > back_s]
    later[:, 1:] += detour[-1, 1:] - position_at(track, back_s)
    track = np.vstack([track[track[:, 0] < second], detour, later])
    return replace(target, track=track, gives_way_s=None)
