"""What she does once a plan's own legs are over: make for the destination, or wait off it."""

import numpy as np

from onboard.advice.helm import NEW_ORDER_DEG, NEW_ORDER_MPS
from onboard.advice.situation import Situation
from onboard.events import SLICE_S
from onboard.geo import Array, bearing_deg, norm, pair, signed_deg

TRIM_DEG = 1.5  # a smaller correction towards the destination is not worth giving
_BRAKING_RESERVE = 1.15
_MOST_TURN = 2.8  # radians; nearer a half circle, the helm might go the other way round

Leg = tuple[Array, Array, Array, Array]  # heading, speed, duration, and whether it is the last


def _waiting(situation: Situation, way: tuple[Array, ...]) -> Leg:
    """Stop until the horizon, or stem the current."""
    _, _, ordered_deg, ordered_mps = way
    stem_deg, stem_mps = bearing_deg(-situation.current_mps), norm(situation.current_mps)
    stem_mps *= stem_mps > NEW_ORDER_MPS
    keep = np.abs(signed_deg(ordered_deg - stem_deg)) < 2 * NEW_ORDER_DEG
    keep &= np.abs(ordered_mps - stem_mps) < min(NEW_ORDER_MPS, stem_mps / 2)
    course, wanted = np.where(keep, (ordered_deg, ordered_mps), [[np.rint(stem_deg)], [stem_mps]])
    return course, wanted, np.full_like(course, situation.times_s[-1]), np.ones_like(keep)


def homing_leg(situation: Situation, east: Array, north: Array, way: tuple[Array, ...]) -> Leg:
    """The next leg for each plan. `way` is her heading and speed, and then those last ordered."""
    if situation.waits_for is not None:
        return _waiting(situation, way)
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

    set_east, set_north = situation.current_mps
    wanted = np.full_like(speed, service)
    before_braking_m: Array | float = np.inf
    if situation.berthing:
        # The last corners lie within the arrival radius, and she must be slow before them.
        to_go_m = situation.fairway.to_go_m(pair(east, north))
        left_m = np.where(to_go_m < off_m + 2 * radius_m, off_m, to_go_m) - radius_m
        if set_east or set_north:  # a fair current carries her on while she slows
            fair_mps = (x * set_east + y * set_north) / (range_m + 1)
            left_m = left_m - fair_mps * np.maximum(speed - approach, 0) / push
        fastest = np.clip((speed**2 + approach**2) / 2 + push * left_m, speed**2, service**2)
        braking_m = _BRAKING_RESERVE * (fastest - approach**2) / (2 * push) + SLICE_S * speed
        before_braking_m = left_m - braking_m
        # Once slowed for the berth she stays slow, though she then has room in hand.
        slowed = np.abs(ordered_mps - approach) < 0.01
        slow = before_braking_m < SLICE_S * speed + slowed * (0.35 * braking_m + 30 * approach)
        wanted[slow], before_braking_m[slow] = approach, np.inf

    if set_east or set_north:
        # When her run through the water, with what a change of speed adds to it, reaches the aim.
        added_m = (speed - wanted) * np.abs(speed - wanted) / (2 * push)
        added_m = np.minimum(np.maximum(added_m, -0.5 * range_m), 0.8 * range_m)
        helps = x * set_east + y * set_north + wanted * added_m
        spare = np.maximum(wanted**2 - set_east**2 - set_north**2, 0.1)
        drifting_s = (np.sqrt(helps**2 + spare * (range_m**2 - added_m**2)) - helps) / spare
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
