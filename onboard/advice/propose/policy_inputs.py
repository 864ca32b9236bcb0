"""What the policy sees and what its actions mean: the one definition, for training and aboard.

Lengths are in own domains, speeds in service speeds and directions from own heading, so that one
network serves a slow river ferry and a fast catamaran.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from onboard.events import SLICE_S
from onboard.geo import Array, pair
from onboard.motion import Handling

ACTIONS = ("port", "hold", "starboard")
CLEAR_ROOM_S = 60.0  # the least of another ship's run to leave when passing ahead of her
SHIPS = 6
_SCAN_DEG = (0, 8, 16, 24, 33, 43, 54, 66, 80, 96, 115, 140)
_COURSES_DEG = np.array([-d for d in _SCAN_DEG[:0:-1]] + list(_SCAN_DEG), np.float32)
_COURSES = np.stack([np.sin(np.radians(_COURSES_DEG)), np.cos(np.radians(_COURSES_DEG))], -1)
_SOUNDINGS = [(d, r) for r in (0.7, 1.8) for d in (-90, -55, -25, 0, 25, 55, 90)]
_SOUNDING_DEG, _SOUNDING_RANGE = np.array(_SOUNDINGS, np.float32).T
_SHIP_INPUTS = ("across", "ahead", "across_speed", "ahead_speed", "nearness", "domain", "pattern")

LAYOUT = (
    *("goal_across", "goal_ahead", "goal_angle", "goal_near", "goal_far", "arrival_radius"),
    *("speed", "step", "turn", "acceleration", "economy_weight"),
    *(f"water_{bearing}_{reach}" for bearing, reach in _SOUNDINGS),
    *(f"{zone}_{course:.0f}" for zone in ("domain", "bow") for course in _COURSES_DEG),
    *(f"ship{n}_{name}" for n in range(SHIPS) for name in _SHIP_INPUTS),
)


@dataclass(slots=True)
class State:
    """A batch of n situations with m ships each. A field that all n share may have length 1."""

    position_m: Array  # (n, 2)
    course_deg: Array
    speed_mps: Array
    aim_m: Array  # (n, 2), the point to steer for
    to_go_m: Array
    ship_m: Array  # (n, m, 2), with m at least SHIPS; pad with ships far away
    ship_mps: Array
    ship_domain_m: Array  # (n, m)
    pattern: Array  # (n, m): the chance of passing ahead, or -1 with no crossing


@dataclass(frozen=True, slots=True)
class Scale:
    """What stays the same for a whole crossing. Each field is an array of length n or 1."""

    handling: Handling
    domain_m: Array
    arrival_radius_m: Array
    economy_weight: Array

    @property
    def domain_s(self) -> Array:
        return self.domain_m / self.handling.service_speed_mps

    @property
    def step_s(self) -> Array:
        """How long one action lasts."""
        return np.maximum(0.3 * self.domain_s, SLICE_S)

    @property
    def turn_deg(self) -> Array:
        """The paper's Δc."""
        return np.minimum(self.handling.turn_rate_deg_s * self.step_s, 18.0)


def time_to_enter(x: Array, y: Array, u: Array, v: Array, radius: Any) -> Array:
    """When a point at (x, y), moving at (u, v), comes within a radius of the origin.

    Zero if it is within and closing, and infinite if it never does.
    """
    closing = -(x * u + y * v)
    outside = np.maximum(x * x + y * y - radius * radius, 0)
    reach = closing * closing - (u * u + v * v) * outside
    time = outside / np.maximum(closing + np.sqrt(np.abs(reach)), 1e-9)
    return np.where((reach > 0) & (closing > 0), time, np.inf)


def inputs(state: State, scale: Scale, clearance_m: Callable[[Array], Array]) -> Array:
    """The network's inputs, as (n, len(LAYOUT))."""
    handling, n = scale.handling, len(state.course_deg)
    domain, service = scale.domain_m[:, None], handling.service_speed_mps[:, None]
    heading = np.radians(state.course_deg)[:, None]
    sin, cos = np.sin(heading), np.cos(heading)

    def from_the_bow(vectors: Array, unit: Array) -> tuple[Array, Array]:
        east, north = vectors[..., 0] / unit, vectors[..., 1] / unit
        return east * cos - north * sin, east * sin + north * cos

    here = state.position_m[:, None]
    goal = np.arctan2(*from_the_bow(state.aim_m[:, None] - here, domain))[:, 0]
    to_go = state.to_go_m / scale.domain_m
    own = np.empty((11, n), np.float32)
    own[:5] = np.sin(goal), np.cos(goal), goal / 2, 2 / (1 + to_go), np.minimum(to_go / 10, 2)
    own[5] = np.minimum(scale.arrival_radius_m / scale.domain_m, 1.5)
    own[6] = state.speed_mps / handling.service_speed_mps
    own[7] = np.minimum(scale.step_s / scale.domain_s, 2)
    own[8] = scale.turn_deg / 18
    own[9] = np.minimum(handling.acceleration_mps2 * scale.domain_s / service[:, 0], 2)
    own[10] = 2 * scale.economy_weight - 1

    angle, reach = heading + np.radians(_SOUNDING_DEG), _SOUNDING_RANGE * domain
    clearance = clearance_m(here + pair(reach * np.sin(angle), reach * np.cos(angle)))
    water = 1 - np.minimum(np.maximum(clearance / domain, -1), 1)

    x, y = from_the_bow(state.ship_m - here, domain)
    u, v = from_the_bow(state.ship_mps, service)
    radius = state.ship_domain_m / domain
    # Two discs for each ship: her domain, and the water just ahead of her. Ships go on the first
    # axis, where numpy takes a minimum fastest.
    lead = np.array([0, 0.6 * CLEAR_ROOM_S], np.float32)[:, None] / scale.domain_s
    size = np.array([1.12, 0.7], np.float32)[:, None]
    xs, ys, us, vs, radii = (np.ascontiguousarray(a.T)[:, None] for a in (x, y, u, v, radius))
    soonest = time_to_enter(
        (xs + us * lead)[..., None],
        (ys + vs * lead)[..., None],
        us[..., None] - _COURSES[:, 0],
        vs[..., None] - _COURSES[:, 1],
        (size * radii)[..., None],
    ).min(0)
    scan = (soonest < to_go[:, None] + 1) / (1 + soonest / 3)

    gap = np.minimum(np.hypot(x, y), np.hypot(x + 2 * u, y + 2 * v - 2) + 1) - radius
    ships = np.empty((n, gap.shape[1], len(_SHIP_INPUTS)), np.float32)
    columns = (x / 5, y / 5, u, v, 1 / (0.7 + np.maximum(gap, 0)), radius - 1, state.pattern)
    for k, column in enumerate(columns):
        ships[..., k] = column
    ships *= (gap < 12)[..., None]
    nearest = ships[np.arange(n)[:, None], np.argsort(gap)[:, :SHIPS]].reshape(n, -1)
    return np.concatenate([own.T, water, *scan, nearest.clip(-4, 4)], axis=1, dtype=np.float32)
