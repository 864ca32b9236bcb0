"""What counts as a crossing, and the model's inputs that hold in any waters."""

import numpy as np

from onboard.advice.predict.pattern.runs import LEGS, Sightings, offset_m
from onboard.geo import KNOT_MPS, NAUTICAL_MILE_M, Array, norm, vector
from onboard.picture.geometry.cpa import closest_approach, cross, dot
from onboard.picture.scene import Scene

UNDER_WAY_MPS = 3 * KNOT_MPS
LEAST_SINE = 0.5  # tracks cross at 30 to 150 degrees
WITHIN_S = 600.0
WITHIN_M = NAUTICAL_MILE_M

_EACH_SHIP = (
    *("speed_mps", "age_s", "to_crossing_s", "closing_mps", "across_mps"),
    *(
        f"leg{leg}_{part}"
        for leg in range(2, LEGS + 1)
        for part in ("speed_mps", "turn", "gain_mps")
    ),
    "unsteadiness",
)
RELATIVE_LAYOUT = (
    *("range_m", "dcpa_m", "tcpa_s", "course_sine", "course_cosine", "lead_s", "lead_share"),
    *("speed_share", "most_unsteadiness"),
    *(f"{ship}_{name}" for ship in ("own", "target") for name in _EACH_SHIP),
)


def times_to_crossing_s(
    position_m: Array, own_mps: Array, target_mps: Array
) -> tuple[Array, Array]:
    """When own ship and the target reach the point where their present tracks cross."""
    skew = cross(own_mps, target_mps)
    skew = np.where(np.abs(skew) < 1e-6, 1e-6, skew)
    return cross(position_m, target_mps) / skew, cross(position_m, own_mps) / skew


def in_prospect(scene: Scene) -> Array:
    """The rows of the traffic whose tracks will soon cross own ship's.

    The limits are wider than a sample's, since either ship may yet alter a little.
    """
    traffic, own = scene.traffic, scene.own
    if own is None or own.speed_mps < UNDER_WAY_MPS / 2:
        return np.empty(0, int)
    rows = np.flatnonzero(norm(traffic.position_m) <= 2 * WITHIN_M)
    if not len(rows):
        return rows
    own_mps, target_mps = vector(own.speed_mps, own.course_deg), traffic.velocity_mps[rows]
    speed_mps = norm(target_mps)
    own_s, target_s = times_to_crossing_s(traffic.position_m[rows], own_mps, target_mps)
    return rows[
        (speed_mps >= UNDER_WAY_MPS / 2)
        & (np.abs(cross(own_mps, target_mps)) >= LEAST_SINE / 2 * own.speed_mps * speed_mps)
        & (np.minimum(own_s, target_s) > 0)
        & (np.maximum(own_s, target_s) <= WITHIN_S)
    ]


def between_m(own: Sightings, target: Sightings) -> Array:
    """From own ship to the target, both reckoned on to the present."""
    return offset_m(own.lat, own.lon, target.lat, target.lon) + target.advance_m - own.advance_m


def relative_inputs(own: Sightings, target: Sightings) -> Array:
    """One row of RELATIVE_LAYOUT for each pair. No place, compass course or identity is in it."""
    position_m = between_m(own, target)
    range_m = norm(position_m)
    line = position_m / np.maximum(range_m, 1.0)[:, None]
    # Both ships at once, each looking along the line to the other.
    towards = np.array([line, -line])
    velocity = np.array([own.velocity_mps, target.velocity_mps])
    legs = np.array([own.legs_mps, target.legs_mps])
    to_crossing_s = np.array(times_to_crossing_s(position_m, *velocity))
    speed, leg_speed, present = norm(velocity), norm(legs), velocity[:, :, None]
    turn = np.arctan2(cross(present, legs), dot(present, legs) + 1e-6)
    unsteadiness = norm(legs - present).max(axis=-1) / (speed + 0.5)
    # The latest leg is left out below: in history that reports no velocity it is the velocity,
    # and the trees would learn to tell such history from a live picture by it.
    by_leg = np.stack([leg_speed, turn, speed[..., None] - leg_speed], axis=-1)
    ages_s = np.array([own.age_s, target.age_s])
    each = np.concatenate(
        [
            np.stack(
                [speed, ages_s, to_crossing_s, dot(towards, velocity), cross(towards, velocity)], -1
            ),
            by_leg[:, :, 1:].reshape(2, len(line), -1),
            unsteadiness[..., None],
        ],
        axis=-1,
    )
    lead_s, speeds = to_crossing_s[1] - to_crossing_s[0], speed[0] * speed[1] + 1e-6
    pair = [
        range_m,
        *closest_approach(position_m, velocity[1] - velocity[0]),
        cross(*velocity) / speeds,
        dot(*velocity) / speeds,
        lead_s,
        lead_s / (np.abs(to_crossing_s).sum(axis=0) + 1.0),
        speed[0] / (speed.sum(axis=0) + 0.1),
        unsteadiness.max(axis=0),
    ]
    return np.concatenate([np.array(pair).T, *each], axis=1, dtype=np.float32)
