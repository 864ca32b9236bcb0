"""What counts as a crossing, and the model's inputs that hold in any waters."""

import numpy as np

from onboard.advice.predict.nearby import NEAR_M
from onboard.advice.predict.pattern.runs import LEGS, Sightings, offset_m
from onboard.geo import KNOT_MPS, Array, norm, vector
from onboard.picture.geometry.cpa import closest_approach, cross, dot
from onboard.picture.scene import Scene

CROSSING_MPS = 1.5 * KNOT_MPS  # any slower, and a ship has no track to speak of
LEAST_SINE = 0.25  # tracks cross at about 15 to 165 degrees
WITHIN_S = 600.0
_ALTERED = 0.15  # about 10 degrees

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


def will_cross(position_m: Array, own_mps: Array, target_mps: Array) -> Array:
    """Whether the present tracks soon cross: the only case that the model is asked about."""
    crossing = norm(position_m) <= NEAR_M
    if crossing.any():
        crossing = crossing & across(own_mps, target_mps)
    if not crossing.any():
        return crossing
    own_s, target_s = times_to_crossing_s(position_m, own_mps, target_mps)
    return crossing & (np.minimum(own_s, target_s) > 0) & (np.maximum(own_s, target_s) <= WITHIN_S)


def across(own_mps: Array, target_mps: Array) -> Array:
    """Whether two ships that meet at these velocities make a crossing of it."""
    own, target = norm(own_mps), norm(target_mps)
    steep = np.abs(cross(own_mps, target_mps)) >= LEAST_SINE * own * target
    return steep & (np.minimum(own, target) >= CROSSING_MPS)


def in_prospect(scene: Scene) -> Array:
    """The rows of the traffic whose tracks will soon cross own ship's."""
    traffic, own = scene.traffic, scene.own
    if own is None or own.speed_mps < CROSSING_MPS:
        return np.empty(0, int)
    own_mps = vector(own.speed_mps, own.course_deg)
    return np.flatnonzero(will_cross(traffic.position_m, own_mps, traffic.velocity_mps))


def unsteadiness(velocity_mps: Array, legs_mps: Array) -> Array:
    """The most that a leg's velocity differs from the present one, as a share of the speed."""
    return norm(legs_mps - velocity_mps[..., None, :]).max(axis=-1) / (norm(velocity_mps) + 0.5)


def first_to_cross(own: Sightings, target: Sightings) -> Array:
    """The geometry's call: whether, at constant velocities, own ship passes ahead."""
    own_s, target_s = times_to_crossing_s(
        between_m(own, target), own.velocity_mps, target.velocity_mps
    )
    return own_s < target_s


def has_altered(ships: Sightings) -> Array:
    return unsteadiness(ships.velocity_mps, ships.legs_mps) >= _ALTERED


def adds_to_geometry(own: Sightings, target: Sightings, chance: Array) -> Array:
    """Where a general model has something to say. It knows nothing more of a steady target, and
    where it agrees with the geometry it is right no more often."""
    return has_altered(target) & ((chance > 0.5) != first_to_cross(own, target))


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
    unsteady = unsteadiness(velocity, legs)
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
            unsteady[..., None],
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
        unsteady.max(axis=0),
    ]
    return np.concatenate([np.array(pair).T, *each], axis=1, dtype=np.float32)
