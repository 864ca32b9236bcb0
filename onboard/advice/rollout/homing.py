"""What she does once a plan's own legs are over: make for the destination, or wait off it."""

from typing import NamedTuple

import numpy as np

from onboard.advice.problem import Problem
from onboard.events import SLICE_S
from onboard.geo import Array, bearing_deg, norm, pair, signed_deg

_TRIM_DEG, _WIDEST_DEG = 2.0, 40.0  # between these, a heading that will do is left alone
_NEAR_ENOUGH = 0.7  # of the arrival radius, and all of it once she is nearly there
_WORTH_STEMMING_MPS = 0.5
_BOUND_DEG = 40.0  # no rule holds her further than this from the way home
_BRAKING_RESERVE = 1.15
_MOST_TURN = 2.8  # radians; nearer a half circle, the helm might go the other way round


class State(NamedTuple):
    """Each plan at the start of a leg, with the order that it was last given."""

    time_s: Array
    east_m: Array  # through the water: the current's drift is still to be added
    north_m: Array
    heading_deg: Array
    speed_mps: Array
    ordered_deg: Array
    ordered_mps: Array


class Leg(NamedTuple):
    heading_deg: Array
    speed_mps: Array
    lasts_s: Array
    arrives: Array


def _waiting(problem: Problem, state: State) -> Leg:
    """Stop until the horizon, or stem the current."""
    tuning = problem.tuning
    stem_deg, stem_mps = bearing_deg(-problem.current_mps), norm(problem.current_mps)
    stem_mps *= stem_mps > _WORTH_STEMMING_MPS
    keep = np.abs(signed_deg(state.ordered_deg - stem_deg)) < 2 * tuning.new_order_deg
    keep &= np.abs(state.ordered_mps - stem_mps) < min(tuning.new_order_mps, stem_mps / 2)
    course, wanted = np.where(keep, state[-2:], [[np.rint(stem_deg)], [stem_mps]])
    return Leg(course, wanted, np.full_like(course, problem.times_s[-1]), np.ones_like(keep))


def _speed(problem: Problem, state: State, place_m: Array, fair_mps: Array) -> tuple[Array, Array]:
    """The speed to order, and how far she may go before it must change."""
    handling, crossing, speed = problem.handling, problem.crossing, state.speed_mps
    wanted, holds_m = np.full_like(speed, problem.cruise_mps), np.full_like(speed, np.inf)
    if not (problem.slows_to_arrive or crossing.limits):
        return wanted, holds_m
    to_go_m = problem.guide.to_go_m(place_m)
    if crossing.limits:
        limit_mps, holds_m = crossing.limits.at(to_go_m)
        wanted = np.minimum(wanted, limit_mps)
    if not problem.slows_to_arrive:
        return wanted, holds_m
    # The last corners lie within the arrival radius, and she must be slow before them.
    approach, radius_m, off_m = problem.approach_mps, problem.arrival_radius_m, norm(place_m)
    left_m = np.where(to_go_m < off_m + 2 * radius_m, off_m, to_go_m) - radius_m
    left_m -= fair_mps * handling.changing_s(np.maximum(speed, approach), approach)
    left_m += handling.turn_lag_s * np.maximum(speed - approach, 0)  # the engines do not lag
    halfway_m = (left_m - handling.stopping_m(speed, approach)) / 2
    fastest = np.maximum(handling.speed_after_m(speed, wanted, np.maximum(halfway_m, 0)), speed)
    braking_m = _BRAKING_RESERVE * handling.stopping_m(fastest, approach) + SLICE_S * speed
    # Once slowed for the berth she stays slow, though she then has room in hand.
    slowed = np.abs(state.ordered_mps - approach) < 0.01
    slow = left_m - braking_m < SLICE_S * speed + slowed * (0.35 * braking_m + 30 * approach)
    holds_m = np.where(slow, np.inf, np.minimum(holds_m, left_m - braking_m))
    return np.where(slow, np.minimum(approach, wanted), wanted), holds_m


def _trimmed(problem: Problem, wanted_deg: Array, ordered_deg: Array, will_do_deg: Array) -> Array:
    """The heading to order. While a trim of the standing order will do, there is no new one."""
    most_deg = problem.tuning.new_order_deg - 1
    trimmed_deg = signed_deg(ordered_deg - np.float32(problem.standing_deg))
    trimmed_deg = np.where(np.abs(trimmed_deg) < most_deg + 0.5, trimmed_deg, 0)
    off_deg = signed_deg(wanted_deg - ordered_deg)
    trim_deg = np.minimum(np.maximum(off_deg, -most_deg - trimmed_deg), most_deg - trimmed_deg)
    trim_deg = np.rint(trim_deg) * (np.abs(off_deg) > np.maximum(_TRIM_DEG, will_do_deg / 4))
    return np.where(
        np.abs(off_deg - trim_deg) < will_do_deg, ordered_deg + trim_deg, np.rint(wanted_deg)
    )


def homing_leg(problem: Problem, state: State, place_m: Array, last_aim_m: Array) -> Leg:
    """The next leg for each plan. `place_m` is where she is over the ground."""
    if problem.waits:
        return _waiting(problem, state)
    handling, radius_m, speed = problem.handling, problem.arrival_radius_m, state.speed_mps
    angle = np.radians(state.heading_deg)
    sin, cos = np.sin(angle), np.cos(angle)
    # She must start a turn before the corner, so the aim is taken from a little ahead of her.
    lead_m = 0.3 * handling.circle_m(speed) + speed * (SLICE_S / 2)
    aim = problem.guide.aim(place_m + pair(lead_m * sin, lead_m * cos))
    last = norm(aim) < 1
    x, y = (aim + last[:, None] * last_aim_m - place_m).T
    range_m = np.hypot(x, y)
    # How far short of the aim she enters the arrival radius.
    beyond_m = (x * last_aim_m[:, 0] + y * last_aim_m[:, 1]) / (range_m + 1e-3)
    abeam_m2 = np.maximum(last_aim_m[:, 0] ** 2 + last_aim_m[:, 1] ** 2 - beyond_m**2, 0)
    short_m = beyond_m + np.sqrt(radius_m**2 - abeam_m2)
    set_east, set_north = problem.currents_mps[-1]
    wanted, holds_m = _speed(
        problem, state, place_m, (x * set_east + y * set_north) / (range_m + 1)
    )

    if problem.flowing:  # steer for where the water is that will be at the aim when she is
        added_m = np.abs(handling.stopping_m(speed, wanted)) * (speed - wanted) / (speed + wanted)
        added_m += handling.turn_lag_s * (wanted - speed)
        added_m = np.minimum(np.maximum(added_m, -0.5 * range_m), 0.8 * range_m)
        run_s = (range_m - added_m) / wanted + 1
        drifts_m = problem.drift_m(np.array([state.time_s, state.time_s + run_s]))
        set_east, set_north = ((later - now) / run_s for now, later in drifts_m)
        helps = x * set_east + y * set_north + wanted * added_m
        spare = np.maximum(wanted**2 - set_east**2 - set_north**2, 0.1)
        run_s = (np.sqrt(helps**2 + spare * (range_m**2 - added_m**2)) - helps) / spare
        x, y = x - set_east * run_s, y - set_north * run_s

    # The tangent from her turning circle to the aim.
    across, ahead = x * cos - y * sin, x * sin + y * cos
    midway_s = handling.turning_s(np.abs(np.arctan2(across, ahead)) * (90 / np.pi))
    circle_m = handling.circle_m(handling.speed_after_s(speed, wanted, midway_s))
    aside_m = np.abs(across) - circle_m
    centre_m = np.hypot(aside_m, ahead)
    turn = np.arctan2(aside_m, ahead) + np.arcsin(np.minimum(circle_m / (centre_m + 1e-3), 1))
    turn = np.where(turn < -0.02, _MOST_TURN, np.minimum(turn, _MOST_TURN))
    reaches = (centre_m > circle_m - 0.6 * radius_m) & (turn < _MOST_TURN)
    turn_deg = np.degrees(turn)
    course = state.heading_deg + np.copysign(turn_deg, across)
    arc_m = circle_m * turn * (1 + handling.turn_loss)
    through_m = np.sqrt(np.maximum(centre_m**2 - circle_m**2, 0)) + arc_m
    near_enough = _NEAR_ENOUGH + (1 - _NEAR_ENOUGH) * radius_m / np.maximum(range_m, radius_m)
    will_do_deg = np.degrees(near_enough * (radius_m - np.sqrt(abeam_m2))) * last / (range_m + 1)
    will_do_deg = np.minimum(np.maximum(will_do_deg, _TRIM_DEG), _WIDEST_DEG)
    course = _trimmed(problem, course, state.ordered_deg, will_do_deg)

    run_m = np.maximum(range_m - np.where(last, short_m, lead_m), 0)
    arrives = last & (reaches | (range_m < short_m)) & (run_m <= holds_m)
    run_m = np.minimum(run_m, holds_m) * through_m / (range_m + 1e-3)
    run_m -= handling.turn_lag_s * (handling.speed_after_m(speed, wanted, run_m) - speed)
    seconds = handling.running_s(speed, wanted, np.maximum(run_m, 0))
    seconds = np.where(
        reaches | arrives, seconds, np.minimum(seconds, handling.turning_s(turn_deg))
    )
    seconds = np.where(arrives, seconds, SLICE_S * np.maximum(np.ceil(seconds / SLICE_S), 1))
    if bounds := problem.bounds:
        off_deg = signed_deg(course - np.float32(bounds.from_deg))
        back_deg = off_deg.clip(-bounds.to_port_deg, bounds.to_starboard_deg) - off_deg
        bound = (
            last
            & (state.time_s < bounds.until_s)
            & (back_deg != 0)
            & (np.abs(back_deg) < _BOUND_DEG)
        )
        bound_s = SLICE_S * np.ceil((np.float32(bounds.until_s) - state.time_s) / SLICE_S)
        course, arrives = np.where(bound, np.rint(course + back_deg), course), arrives & ~bound
        seconds = np.where(bound, np.minimum(seconds, bound_s), seconds)
    there = norm(place_m) < 0.9 * radius_m
    course = np.where(there, state.ordered_deg, course)
    return Leg(course, wanted, seconds * ~there, arrives | there)
