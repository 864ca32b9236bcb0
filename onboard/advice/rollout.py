"""Sail many plans at once with the ship's own dynamics, each on to the destination."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from onboard.advice.helm import NEW_ORDER_DEG, NEW_ORDER_MPS
from onboard.advice.plans import DIRECT, HELD, LEGS, Plans
from onboard.advice.situation import Situation
from onboard.events import SLICE_S
from onboard.geo import Array, bearing_deg, norm, pair, signed_deg
from onboard.motion import make_way

MOST_HOMING_LEGS = 6
TRIM_DEG = 1.5  # a smaller correction towards the destination is not worth giving
_STRAGGLERS = 0.06
_BRAKING_RESERVE = 1.15
_MOST_TURN = 2.8  # radians; nearer a half circle, the helm might go the other way round


@dataclass(frozen=True, slots=True)
class Passages:
    """The legs as sailed, homing ones included. Arrays are (legs, plans) unless they say so."""

    situation: Situation
    plans: Plans
    # (7, legs, plans): each leg's start time, east, north, heading, speed, and then its order
    table: Array
    sailed: Array
    homing: Array
    arrival_s: Array  # (plans,); an estimate where it lies beyond the horizon
    arrival_mps: Array  # (plans,); zero in that case

    def __getitem__(self, plans: Array) -> Self:
        arrays = self.table, self.sailed, self.homing, self.arrival_s, self.arrival_mps
        return type(self)(self.situation, self.plans[plans], *(a.take(plans, -1) for a in arrays))

    @property
    def start_s(self) -> Array:
        return self.table[0]

    @property
    def start_mps(self) -> Array:
        return self.table[4]

    @property
    def turns_deg(self) -> Array:
        before_deg = np.float32(self.situation.order.heading_deg)
        return signed_deg(np.diff(self.ordered_deg, axis=0, prepend=before_deg))

    @property
    def ordered_deg(self) -> Array:
        return self.table[5]

    @property
    def ordered_mps(self) -> Array:
        return self.table[6]

    def at(self, times_s: Array) -> tuple[Array, Array, Array, Array]:
        """Heading, speed, east and north at times of shape (times, plans) or (times, 1)."""
        situation, plans = self.situation, len(self.arrival_s)
        delay_s = situation.handling.helm_delay_s
        leg = np.zeros((len(times_s), plans), np.intp)
        for start_s in self.start_s[1:]:
            leg += times_s > start_s
        legs = self.table.reshape(7, -1).take(leg * plans + np.arange(plans), axis=1)
        begun_s, east, north, heading, speed, ordered_deg, ordered_mps = legs
        way = heading, speed, ordered_deg, ordered_mps
        seconds = np.maximum(times_s - begun_s, 0)
        heading, speed, made_east, made_north = make_way(situation.handling, *way, seconds)
        # Until the helm delay is over, she is still on her way to where the first leg starts.
        early = np.maximum(1 - times_s / max(delay_s, 1e-3), 0)
        short_m, set_mps = situation.here_m - situation.start_m, situation.current_mps
        east = east + made_east + set_mps[0] * seconds + short_m[0] * early
        north = north + made_north + set_mps[1] * seconds + short_m[1] * early
        return heading, speed, east, north


def _waiting(situation: Situation, way: tuple[Array, ...]) -> tuple[Array, Array, Array, Array]:
    """In place of homing: stop until the horizon, or stem the current."""
    _, _, ordered_deg, ordered_mps = way
    stem_deg, stem_mps = bearing_deg(-situation.current_mps), norm(situation.current_mps)
    stem_mps *= stem_mps > NEW_ORDER_MPS
    keep = np.abs(signed_deg(ordered_deg - stem_deg)) < 2 * NEW_ORDER_DEG
    keep &= np.abs(ordered_mps - stem_mps) < min(NEW_ORDER_MPS, stem_mps / 2)
    course, wanted = np.where(keep, (ordered_deg, ordered_mps), [[np.rint(stem_deg)], [stem_mps]])
    return course, wanted, np.full_like(course, situation.times_s[-1]), np.ones_like(keep)


def _homing(
    situation: Situation, east: Array, north: Array, way: tuple[Array, ...]
) -> tuple[Array, Array, Array, Array]:
    """The next leg towards the destination: heading, speed, duration, and whether it arrives."""
    heading, speed, ordered_deg, ordered_mps = way
    handling, radius_m = situation.handling, situation.arrival_radius_m
    service, push, approach = (
        handling.service_speed_mps,
        handling.acceleration_mps2,
        situation.approach_mps,
    )
    rate = float(np.radians(handling.turn_rate_deg_s))
    angle = np.radians(heading)
    sin, cos = np.sin(angle), np.cos(angle)
    # She must start a turn before the corner, so the aim is taken from a little ahead of her.
    lead_m = speed * (0.3 / rate + SLICE_S / 2)
    aim = situation.fairway.aim(pair(east + lead_m * sin, north + lead_m * cos))
    last = norm(aim) < 1
    x, y = aim[:, 0] - east, aim[:, 1] - north
    range_m, off_m = np.hypot(x, y), np.hypot(east, north)

    wanted = np.full_like(speed, service)
    before_braking_m: Array | float = np.inf
    if situation.berthing:
        # The last corners lie within the arrival radius, and she must be slow before them.
        to_go_m = situation.fairway.to_go_m(pair(east, north))
        left_m = np.where(to_go_m < off_m + 2 * radius_m, off_m, to_go_m) - radius_m
        fastest = np.clip((speed**2 + approach**2) / 2 + push * left_m, speed**2, service**2)
        braking_m = _BRAKING_RESERVE * (fastest - approach**2) / (2 * push) + SLICE_S * speed
        before_braking_m = left_m - braking_m
        # Once slowed for the berth she stays slow, though she then has room in hand.
        slowed = np.abs(ordered_mps - approach) < 0.01
        slow = before_braking_m < SLICE_S * speed + slowed * (0.35 * braking_m + 30 * approach)
        wanted[slow], before_braking_m[slow] = approach, np.inf

    set_east, set_north = situation.current_mps
    if set_east or set_north:
        helps = x * set_east + y * set_north
        spare = np.maximum(wanted**2 - set_east**2 - set_north**2, 0.1)
        drifting_s = (np.sqrt(helps**2 + spare * range_m**2) - helps) / spare
        x, y = x - set_east * drifting_s, y - set_north * drifting_s

    # The tangent from her turning circle to the aim.
    across, ahead = x * cos - y * sin, x * sin + y * cos
    gain = push * np.abs(np.arctan2(across, ahead)) / (2 * rate)
    circle_m = (speed + np.minimum(np.maximum(wanted - speed, -gain), gain)) / rate
    aside_m = np.abs(across) - circle_m
    centre_m = np.hypot(aside_m, ahead)
    turn = np.arctan2(aside_m, ahead) + np.arcsin(np.minimum(circle_m / (centre_m + 1e-3), 1))
    turn = np.where(turn < -0.02, _MOST_TURN, np.minimum(turn, _MOST_TURN))
    reaches = (centre_m > circle_m - 0.6 * radius_m) & (turn < _MOST_TURN)
    course = heading + np.degrees(np.copysign(turn, across))
    through_m = np.sqrt(np.maximum(centre_m**2 - circle_m**2, 0)) + circle_m * turn
    near_enough = np.minimum(np.maximum(20 * radius_m * last / (range_m + 1), TRIM_DEG), 12)
    keep = np.abs(signed_deg(course - ordered_deg)) < near_enough

    through_share = through_m / (range_m + 1e-3)
    run_m = np.maximum(range_m - np.where(last, radius_m, lead_m), 0)
    arrives = last & (reaches | (range_m < radius_m)) & (run_m <= before_braking_m)
    run_m = np.minimum(run_m, before_braking_m) * through_share
    change = np.copysign(push, wanted - speed)
    reached = np.sqrt(np.maximum(speed**2 + 2 * change * run_m, 0))
    reached = np.minimum(np.maximum(reached, np.minimum(speed, wanted)), np.maximum(speed, wanted))
    seconds = (reached - speed) / change + (run_m - (reached**2 - speed**2) / (2 * change)) / wanted
    seconds = np.where(reaches | arrives, seconds, np.minimum(seconds, turn / rate))
    seconds = np.where(arrives, seconds, SLICE_S * np.maximum(np.ceil(seconds / SLICE_S), 1))
    there = off_m < 0.9 * radius_m
    course = np.where(keep | there, ordered_deg, np.rint(course))
    return course, wanted, seconds * ~there, arrives | there


def sail(situation: Situation, plans: Plans) -> Passages:
    """A rare plan that will not come home is left at sea, and counted very late."""
    handling, count, horizon_s = situation.handling, len(plans), situation.times_s[-1]
    state = (handling.helm_delay_s, *situation.start_m, *situation.start, *situation.order)
    time_s, east, north, heading, speed, ordered_deg, ordered_mps = np.repeat(
        np.array(state, np.float32)[:, None], count, axis=1
    )
    arrived = np.zeros(count, bool)
    own_legs = int(plans.used.max())
    table, sailed, homing = [], [], []
    for n in range(own_legs + MOST_HOMING_LEGS):
        going = ~arrived & (time_s < horizon_s)
        # A few plans that go round in circles would double the cost of the whole batch.
        abandoned = (
            n > own_legs and going.sum() < _STRAGGLERS * count and not going[[HELD, DIRECT]].any()
        )
        if abandoned or not going.any():
            time_s = time_s + going * horizon_s
            break
        course, wanted, seconds = plans.legs[:, min(n, LEGS - 1)].T
        free = (seconds > 0) & (n < own_legs)
        home = ~free | np.isnan(course)
        arrives = np.zeros(count, bool)
        if (home & going).any():
            way = (heading, speed, ordered_deg, ordered_mps)
            home_deg, home_mps, home_s, arrives = (
                _homing(situation, east, north, way)
                if situation.waits_for is None
                else _waiting(situation, way)
            )
            course = np.where(home, home_deg, course)
            eased = free & (wanted < home_mps - 0.01)
            wanted = np.where(home & ~eased, home_mps, wanted)
            limited = ~home | eased | (free & (seconds < home_s))
            seconds, arrives = np.where(limited, seconds, home_s), arrives & ~limited
        course = np.where(wanted == 0, ordered_deg, course)  # stopped, she cannot be steered
        ordered_deg = np.where(going, course, ordered_deg)
        ordered_mps = np.where(going, wanted, ordered_mps)
        table.append((time_s, east, north, heading, speed, ordered_deg, ordered_mps))
        sailed.append(going)
        homing.append(home)
        seconds = seconds * going
        heading, speed, made_east, made_north = make_way(
            handling, heading, speed, ordered_deg, ordered_mps, seconds
        )
        east = east + made_east + situation.current_mps[0] * seconds
        north = north + made_north + situation.current_mps[1] * seconds
        time_s, arrived = time_s + seconds, arrived | (arrives & going)
    if not arrived.all():
        service = handling.service_speed_mps
        gathering_s = (service - speed) ** 2 / (2 * handling.acceleration_mps2 * service)
        left_m = situation.fairway.to_go_m(pair(east, north)) - situation.arrival_radius_m
        time_s = np.where(arrived, time_s, time_s + np.abs(left_m) / service + gathering_s)
    legs = np.ascontiguousarray(np.array(table, np.float32).transpose(1, 0, 2))
    flags = np.array(sailed), np.array(homing)
    return Passages(situation, plans, legs, *flags, time_s, speed * arrived)
