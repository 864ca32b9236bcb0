"""Orders in the navigator's words, after the IMO Standard Marine Communication Phrases.

An order leads with the course to steer. "Starboard 20°" would mean that much rudder.
"""

from typing import NamedTuple

from onboard.advice.ownship.helm import Way, differs
from onboard.advice.problem import Problem
from onboard.advice.result import NextOrder, SpeedChange
from onboard.advice.rollout.sailing import Rollouts
from onboard.geo import KNOT_MPS, Array, bearing_deg, norm, signed_deg, vector

_STEADY_DEG = 3


class Action(NamedTuple):
    text: str
    turn_deg: int = 0
    speed_change: SpeedChange | None = None


def knots(speed_mps: float) -> str:
    return f"{speed_mps / KNOT_MPS:.1f}".removesuffix(".0") + " kn"


def true(heading_deg: float, *, compass: bool) -> str:
    return f"{'' if compass else 'COG '}{round(heading_deg) % 360:03d}° true"


def over_ground(way: Way, current_mps: Array) -> tuple[float, float]:
    """The course in degrees and the speed in knots that an order makes good."""
    if not (way.speed_mps and current_mps.any()):
        return round(way.heading_deg, 1) % 360, round(way.speed_mps / KNOT_MPS, 2)
    ground = vector(way.speed_mps, way.heading_deg) + current_mps
    return round(float(bearing_deg(ground)), 1) % 360, round(float(norm(ground)) / KNOT_MPS, 2)


def action(problem: Problem, order: Way, present: Way, *, compass: bool) -> Action:
    """What to do, for a ship that is now making `present`."""
    if order.speed_mps == 0:
        return Action("Stop engines", 0, "stop")
    course = true(order.heading_deg, compass=compass)
    turn = round(signed_deg(order.heading_deg - present.heading_deg))
    text = f"Steer {course} ({abs(turn)}° to {'port' if turn < 0 else 'starboard'})"
    if abs(turn) < _STEADY_DEG:
        text, turn = f"Steady on {course}", 0
    noticed_mps, speed = 2 * problem.tuning.new_order_mps, knots(order.speed_mps)
    if order.speed_mps < present.speed_mps - noticed_mps:
        return Action(f"{text}, reduce speed to {speed}", turn, "slow")
    if order.speed_mps > present.speed_mps + noticed_mps:
        return Action(f"{text}, increase speed to {speed}", turn, "up")
    eased = order.speed_mps < problem.full_mps - problem.tuning.new_order_mps
    return Action(f"{text} at {speed}" if eased else text, turn)


def later_orders(rollouts: Rollouts, plan: int) -> list[tuple[float, Way, Way]]:
    """When each order after the first is to be given, the order, and the one before it."""
    start_s, *_, headings, speeds = rollouts.table[:, :, plan].tolist()
    orders, before = [], Way(headings[0], speeds[0])
    for at_s, order in zip(start_s, map(Way, headings, speeds, strict=True), strict=True):
        if at_s < rollouts.arrival_s[plan] and differs(order, before, rollouts.problem.tuning):
            orders.append((float(round(at_s - start_s[0])), order, before))
            before = order
    return orders


def next_order(rollouts: Rollouts, plan: int, *, compass: bool) -> NextOrder | None:
    if not (orders := later_orders(rollouts, plan)):
        return None
    problem, (in_s, order, before) = rollouts.problem, orders[0]
    current_mps = problem.currents_mps[problem.times_s[:-1].searchsorted(in_s)]
    course_deg, speed_kn = over_ground(order, current_mps)
    return NextOrder(
        in_s=round(in_s),
        course_deg=course_deg,
        change_deg=round(signed_deg(course_deg - over_ground(before, current_mps)[0]), 1),
        speed_kn=speed_kn,
        text=action(problem, order, before, compass=compass).text,
    )
