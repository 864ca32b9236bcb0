"""Closest approach, bow crossing and encounter type, for arrays of any shape.

`position_m` is the target's, from own ship.
"""

from enum import IntEnum

import numpy as np

from onboard.geo import Array, bearing_deg, norm, signed_deg

STOPPED_MPS = 0.25  # any faster, and a ship is under way
ABAFT_THE_BEAM_DEG = 112.5
HEAD_ON_DEG = 12.0


class Encounter(IntEnum):
    NONE = 0
    HEAD_ON = 1
    CROSSING_GIVE_WAY = 2
    CROSSING_STAND_ON = 3
    OVERTAKING = 4
    OVERTAKEN = 5
    STOPPED = 6


def dot(a: Array, b: Array) -> Array:
    return a[..., 0] * b[..., 0] + a[..., 1] * b[..., 1]


def cross(a: Array, b: Array) -> Array:
    """Positive when b points to port of a."""
    return a[..., 0] * b[..., 1] - a[..., 1] * b[..., 0]


def closest_approach(position_m: Array, relative_mps: Array) -> tuple[Array, Array]:
    """DCPA in metres, unsigned, and TCPA in seconds: negative once past, 0 at equal velocities."""
    closing = dot(relative_mps, relative_mps)
    tcpa_s = -dot(position_m, relative_mps) / np.where(closing > 1e-12, closing, np.inf)
    return norm(position_m + relative_mps * tcpa_s[..., None]), tcpa_s


def closest_to_come(range_m: Array, dcpa_m: Array, tcpa_s: Array) -> Array:
    """The DCPA, or the present range once the closest approach is past."""
    return np.where(tcpa_s > 0, dcpa_m, range_m)


def closest_on_run(start_m: Array, end_m: Array) -> Array:
    """The least distance while the position goes in a straight line from start to end."""
    run = end_m - start_m
    share = (-dot(start_m, run) / (dot(run, run) + 1e-9)).clip(0, 1)
    return norm(start_m + run * share[..., None])


def bow_crossing(position_m: Array, own_mps: Array, target_mps: Array) -> tuple[Array, Array]:
    """How far ahead of own ship the target crosses her track (negative astern), and when.

    NaN where own ship is stopped or the two tracks never cross.
    """
    speed = norm(own_mps)
    ahead = own_mps / np.where(speed > STOPPED_MPS, speed, np.nan)[..., None]
    drift = cross(ahead, target_mps)
    time_s = -cross(ahead, position_m) / np.where(np.abs(drift) > 1e-3, drift, np.nan)
    return dot(ahead, position_m) + dot(ahead, target_mps - own_mps) * time_s, time_s


def grade(distance_m: Array, domain_m: Array | float, policy_radius_m: Array | float) -> Array:
    """1 inside the domain, 2 inside the policy radius, 3 beyond."""
    return 3 - (distance_m < np.maximum(policy_radius_m, domain_m)) - (distance_m < domain_m)


def aspect(position_m: Array, own_deg: Array | float, target_deg: Array) -> Array:
    """The meeting under COLREG Rules 13 to 15, from the two headings, as `Encounter` values."""
    line_deg = bearing_deg(position_m)
    off_own_bow, off_her_bow = (
        signed_deg(line_deg - own_deg),
        signed_deg(line_deg + 180 - target_deg),
    )
    own_side, her_side = np.abs(off_own_bow), np.abs(off_her_bow)
    # Plain values, since numpy takes far longer to convert a member than to do the rest.
    kind = np.where(
        off_own_bow > 0, Encounter.CROSSING_GIVE_WAY.value, Encounter.CROSSING_STAND_ON.value
    )
    kind = np.where(np.maximum(own_side, her_side) <= HEAD_ON_DEG, Encounter.HEAD_ON.value, kind)
    kind = np.where(own_side > ABAFT_THE_BEAM_DEG, Encounter.OVERTAKEN.value, kind)
    return np.where(her_side > ABAFT_THE_BEAM_DEG, Encounter.OVERTAKING.value, kind)


def encounter(
    position_m: Array,
    own_mps: Array,
    target_mps: Array,
    own_heading_deg: float | None = None,
    target_heading_deg: Array | float = np.nan,
) -> Array:
    """`aspect` for ships that close, and NONE for others. Courses stand in for unknown headings."""
    own_deg = bearing_deg(own_mps) if own_heading_deg is None else own_heading_deg
    course_deg = bearing_deg(target_mps)
    leads = np.abs(signed_deg(target_heading_deg - course_deg)) < 90
    kind = aspect(position_m, own_deg, np.where(leads, target_heading_deg, course_deg))
    kind = np.where(norm(target_mps) < STOPPED_MPS, Encounter.STOPPED.value, kind)
    return np.where(dot(position_m, target_mps - own_mps) < 0, kind, Encounter.NONE.value)


def time_to_enter(x: Array, y: Array, u: Array, v: Array, radius: Array | float) -> Array:
    """When a point at (x, y), moving at (u, v), comes within a radius of the origin.

    Zero if it is within and closing, and infinite if it never does.
    """
    closing = -(x * u + y * v)
    outside = np.maximum(x * x + y * y - radius * radius, 0)
    reach = closing * closing - (u * u + v * v) * outside
    time = outside / np.maximum(closing + np.sqrt(np.abs(reach)), 1e-9)
    return np.where((reach > 0) & (closing > 0), time, np.inf)
