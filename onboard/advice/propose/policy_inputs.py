"""What the policy sees: the one definition, for training and aboard.

Lengths are in own domains, speeds in service speeds and directions from own heading, so that one
network serves a slow river ferry and a fast catamaran.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from onboard.advice.propose.policy_actions import ORDERS, PAPER_ACTIONS
from onboard.geo import Array, bearing_deg, pair, signed_deg
from onboard.motion import Handling
from onboard.picture.geometry.cpa import time_to_enter
from onboard.picture.geometry.outlines import CLEAR_ROOM_S

SHIPS = 6
HULL_ROOM = 0.5  # in domains, from own centre to a hull
_SCAN_DEG = (0, 8, 16, 24, 33, 43, 54, 66, 80, 96, 115, 140)
_COURSES_DEG = np.array([-d for d in _SCAN_DEG[:0:-1]] + list(_SCAN_DEG), np.float32)
_COURSES = np.stack([np.sin(np.radians(_COURSES_DEG)), np.cos(np.radians(_COURSES_DEG))], -1)
_SOUNDINGS = [(d, r) for r in (0.7, 1.8) for d in (-90, -55, -25, 0, 25, 55, 90)]
_SOUNDING_DEG, _SOUNDING_RANGE = np.array(_SOUNDINGS, np.float32).T
_SHIP_INPUTS = (
    *("across", "ahead", "across_speed", "ahead_speed"),
    *("nearness", "domain", "pattern", "length"),
)

LAYOUT = (
    *("goal_across", "goal_ahead", "goal_angle", "goal_near", "goal_far", "arrival_radius"),
    *("speed", "step", "turn", "acceleration", "economy_weight"),
    *("order_lasts", "ordered_speed", "home_angle", "current_across", "current_ahead"),
    *(f"water_{bearing}_{reach}" for bearing, reach in _SOUNDINGS),
    *(f"{risk}_{order}" for risk in ("near", "soon", "cut") for order in ORDERS.names),
    *(f"ship{n}_{name}" for n in range(SHIPS) for name in _SHIP_INPUTS),
)
# Policies with the paper's three actions take these as well. They are worked out only for those.
SCAN = tuple(f"{zone}_{course:.0f}" for zone in ("domain", "bow") for course in _COURSES_DEG)


@dataclass(slots=True)
class State:
    """A batch of n situations with m ships each. A field that all n share may have length 1."""

    position_m: Array  # (n, 2)
    course_deg: Array
    speed_mps: Array
    aim_m: Array  # (n, 2), the point to steer for
    to_go_m: Array
    ship_m: Array  # (n, m, 2), with m at least SHIPS; pad with ships far away
    ship_mps: Array  # through own ship's water
    ship_domain_m: Array  # (n, m)
    pattern: Array  # (n, m): the chance of passing ahead, or -1 with no crossing
    ship_stem_m: Array  # (n, m, 2), from her centre
    current_mps: Array  # (n, 2)
    ordered_mps: Array  # the speed of the order in force
    lasts_s: Array  # how long the next order will stand

    def home_deg(self, service_mps: Array | float) -> Array:
        """The turn that heads her for the aim, allowing for the current."""
        to_aim_m = self.aim_m - self.position_m
        course_deg, (east, north) = bearing_deg(to_aim_m), self.current_mps.T
        angle = np.radians(course_deg)
        setting = (east * np.cos(angle) - north * np.sin(angle)) / service_mps
        crab_deg = np.degrees(np.arcsin(np.minimum(np.maximum(setting, -0.8), 0.8)))
        return signed_deg(course_deg - crab_deg - self.course_deg)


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
        """How long one of the paper's actions lasts."""
        return PAPER_ACTIONS.step_s(self.domain_s)

    @property
    def turn_deg(self) -> Array:
        """The paper's Δc."""
        return np.minimum(self.handling.turn_rate_deg_s * self.step_s, 18.0)


def inputs(
    state: State, scale: Scale, clearance_m: Callable[[Array], Array], scan: bool = False
) -> Array:
    """The network's inputs, as (n, len(LAYOUT)), and with `scan` those of `SCAN` after them."""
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
    own = np.empty((16, n), np.float32)
    own[:5] = np.sin(goal), np.cos(goal), goal / 2, 2 / (1 + to_go), np.minimum(to_go / 10, 2)
    own[5] = np.minimum(scale.arrival_radius_m / scale.domain_m, 1.5)
    own[6] = state.speed_mps / handling.service_speed_mps
    own[7] = np.minimum(scale.step_s / scale.domain_s, 2)
    own[8] = scale.turn_deg / 18
    own[9] = np.minimum(handling.acceleration_mps2 * scale.domain_s / service[:, 0], 2)
    own[10] = 2 * scale.economy_weight - 1
    home_deg = state.home_deg(handling.service_speed_mps)
    own[11] = np.minimum(state.lasts_s / scale.domain_s, 6) / 2
    own[12] = state.ordered_mps / handling.service_speed_mps
    own[13] = np.tanh(home_deg / 20)
    set_across, set_ahead = from_the_bow(state.current_mps[:, None], service)
    own[14], own[15] = 3 * set_across[:, 0], 3 * set_ahead[:, 0]

    angle, reach = heading + np.radians(_SOUNDING_DEG), _SOUNDING_RANGE * domain
    clearance = clearance_m(here + pair(reach * np.sin(angle), reach * np.cos(angle)))
    water = 1 - np.minimum(np.maximum(clearance / domain, -1), 1)

    x, y = from_the_bow(state.ship_m - here, domain)
    u, v = from_the_bow(state.ship_mps, service)
    radius = state.ship_domain_m / domain
    stem_x, stem_y = from_the_bow(state.ship_stem_m, domain)
    half = np.hypot(stem_x, stem_y)
    # Ships go on the first axis, where numpy takes a maximum fastest.
    seen = np.empty((9, x.shape[1], n, 1), np.float32)
    for k, column in enumerate((x, y, u, v, radius, stem_x, stem_y, u + set_across, v + set_ahead)):
        seen[k, ..., 0] = column.T
    risks = _risks(seen, home_deg, own[6], to_go, scale)

    gap = np.minimum(np.hypot(x, y), np.hypot(x + 2 * u, y + 2 * v - 2) + 1) - radius
    ships = np.empty((n, gap.shape[1], len(_SHIP_INPUTS)), np.float32)
    nearness = 1 / (0.7 + np.maximum(gap, 0))
    columns = (x / 5, y / 5, u, v, nearness, radius - 1, state.pattern, half)
    for k, column in enumerate(columns):
        ships[..., k] = column
    ships *= (gap < 12)[..., None]
    nearest = ships[np.arange(n)[:, None], np.argsort(gap)[:, :SHIPS]].reshape(n, -1)
    parts = [own.T, water, *risks, nearest.clip(-4, 4)]
    if scan:
        parts += [*_scan(seen[:5, :, None, :, 0], to_go, scale)]
    return np.concatenate(parts, axis=1, dtype=np.float32)


def _scan(ships: Array, to_go: Array, scale: Scale) -> Array:
    """On each course, how soon she enters a domain, and how soon the water just ahead of a ship."""
    x, y, u, v, radius = ships
    lead = np.array([0, 0.6 * CLEAR_ROOM_S], np.float32)[:, None] / scale.domain_s
    size = np.array([1.12, 0.7], np.float32)[:, None]
    soonest = time_to_enter(
        (x + u * lead)[..., None],
        (y + v * lead)[..., None],
        u[..., None] - _COURSES[:, 0],
        v[..., None] - _COURSES[:, 1],
        (size * radius)[..., None],
    ).min(0)
    return (soonest < to_go[:, None] + 1) / (1 + soonest / 3)


def _risks(
    ships: Array, home_deg: Array, speed: Array, to_go: Array, scale: Scale
) -> tuple[Array, Array, Array]:
    """If each of `ORDERS` stood for good: how near a ship comes, how soon, and any bow cut."""
    x, y, u, v, radius, stem_x, stem_y, ground_u, ground_v = ships
    handling, domain_s = scale.handling, scale.domain_s[:, None]
    turn_deg = ORDERS.turned_deg(home_deg)
    angle = np.radians(turn_deg)
    own_u, own_v = ORDERS.shares * np.sin(angle), ORDERS.shares * np.cos(angle)
    # She keeps her old motion for about half of the time that the change takes.
    turning = np.abs(turn_deg) / (2 * handling.turn_rate_deg_s[:, None] * domain_s)
    change = speed[:, None] - ORDERS.shares
    changing = (handling.service_speed_mps / handling.acceleration_mps2)[:, None] / (2 * domain_s)
    carried = change * np.abs(change) * changing
    x = x - (carried - turning * speed[:, None]) * np.sin(angle)
    y = y - (carried - turning * speed[:, None]) * np.cos(angle) - turning * speed[:, None]
    u, v = u - own_u, v - own_v
    horizon = np.minimum(to_go[:, None] / np.maximum(ORDERS.shares, 0.4), 12)

    when = np.minimum(np.maximum(-(x * u + y * v) / (u * u + v * v + 1e-6), 0.3), horizon)
    miss_x, miss_y = x + u * when, y + v * when
    miss = np.sqrt(miss_x * miss_x + miss_y * miss_y) + 1e-6
    hull = np.abs(stem_x * miss_x + stem_y * miss_y) / miss + HULL_ROOM
    near = np.maximum(2 - miss / np.maximum(radius, hull), 0)
    soon = near * near / (1 + when)

    way = np.sqrt(ground_u * ground_u + ground_v * ground_v) + 1e-6
    along_x, along_y = ground_u / way, ground_v / way
    crosses = (along_y * x - along_x * y) / (along_x * v - along_y * u + 1e-6)
    ahead = -(along_x * (x + u * crosses) + along_y * (y + v * crosses))
    room = way * CLEAR_ROOM_S / domain_s + np.sqrt(stem_x * stem_x + stem_y * stem_y) + 1e-3
    cut = np.minimum(np.maximum(2.2 - 1.7 * ahead / room, 0), 1) / (1 + np.abs(crosses) / 5)
    cut *= (ahead > 0) & (crosses > 0) & (crosses < horizon)
    return (near / (1 + when / 8)).max(0), soon.max(0), cut.max(0)
