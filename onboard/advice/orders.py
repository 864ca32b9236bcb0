"""Plans in the navigator's words."""

from collections.abc import Callable

import numpy as np

from onboard.advice import shoals
from onboard.advice.colreg import STANDING_ON, Duties
from onboard.advice.helm import NEW_ORDER_DEG, NEW_ORDER_MPS, Way
from onboard.advice.judge import Verdicts
from onboard.advice.plans import DIRECT
from onboard.advice.prediction import UNDER_WAY_MPS
from onboard.advice.propose.policy_inputs import CLEAR_ROOM_S
from onboard.advice.result import Order, Passing
from onboard.advice.situation import Situation
from onboard.geo import KNOT_MPS, bearing_deg, norm, signed_deg, vector

Namer = Callable[[int], str]
_STEADY_DEG = 3
_TROUBLING = 0.05
_PASSING = {
    "ahead": "pass ahead of {}",
    "astern": "pass astern of {}",
    "port": "leave {} to port",
    "starboard": "leave {} to starboard",
}


def differs(order: Way, other: Way) -> bool:
    turn_deg = abs(signed_deg(order.heading_deg - other.heading_deg))
    return turn_deg >= NEW_ORDER_DEG or abs(order.speed_mps - other.speed_mps) > NEW_ORDER_MPS


def over_ground(situation: Situation, way: Way) -> tuple[float, float]:
    """The course in degrees and the speed in knots that an order makes good."""
    if not (way.speed_mps and situation.current_mps.any()):
        return round(way.heading_deg % 360, 1), round(way.speed_mps / KNOT_MPS, 2)
    ground = vector(way.speed_mps, way.heading_deg) + situation.current_mps
    return round(float(bearing_deg(ground)), 1) % 360, round(float(norm(ground)) / KNOT_MPS, 2)


def action(situation: Situation, order: Way, present: Way, *, compass: bool) -> str:
    """What to do, for a ship that is now making `present`."""
    if order.speed_mps == 0:
        return "Stop"
    turn = round(signed_deg(order.heading_deg - present.heading_deg))
    steer = f"{'' if compass else 'COG '}{round(order.heading_deg) % 360:03d}°"
    text = f"{'Port' if turn < 0 else 'Starboard'} {abs(turn)}° to {steer}"
    if abs(turn) < _STEADY_DEG:
        text = f"Steady on {steer}"
    knots = f"{order.speed_mps / KNOT_MPS:.1f}".removesuffix(".0")
    if order.speed_mps < present.speed_mps - 2 * NEW_ORDER_MPS:
        return f"{text}, slow to {knots} kn"
    if order.speed_mps > present.speed_mps + 2 * NEW_ORDER_MPS:
        return f"{text}, up to {knots} kn"
    eased = order.speed_mps < situation.handling.service_speed_mps - NEW_ORDER_MPS
    return f"{text} at {knots} kn" if eased else text


def later_orders(verdicts: Verdicts, plan: int) -> list[tuple[float, Way, Way]]:
    """When each order after the first is to be given, the order, and the one before it."""
    passages = verdicts.passages
    start_s, *_, headings, speeds = passages.table[:, :, plan].tolist()
    orders, before = [], Way(headings[0], speeds[0])
    for at_s, heading, speed in zip(start_s, headings, speeds, strict=True):
        if at_s < passages.arrival_s[plan] and differs(order := Way(heading, speed), before):
            orders.append((round(at_s - start_s[0]), order, before))
            before = order
    return orders


def next_order(verdicts: Verdicts, plan: int, *, compass: bool) -> Order | None:
    if not (orders := later_orders(verdicts, plan)):
        return None
    situation, (in_s, order, before) = verdicts.passages.situation, orders[0]
    course_deg, speed_kn = over_ground(situation, order)
    return Order(
        in_s=in_s,
        course_deg=course_deg,
        change_deg=round(signed_deg(course_deg - over_ground(situation, before)[0]), 1),
        speed_kn=speed_kn,
        text=action(situation, order, before, compass=compass),
    )


def danger(verdicts: Verdicts, plan: int, name: Namer) -> str:
    """What makes an unsafe plan unsafe."""
    if not (entered := verdicts.entered[:, plan]).any():
        situation, aground_s = verdicts.passages.situation, verdicts.aground_s[plan]
        if situation.other_starts and aground_s > shoals.horizon_s(situation):
            return situation.no_way or "a close call if the helm takes up the last order"
        return situation.no_way or f"shoal water in {aground_s:.0f} s"
    closest_m = np.where(entered, verdicts.meetings.distance_m[:, :, plan].min(0), np.inf)
    return f"{name(verdicts.ships.ids[closest_m.argmin()])} at {closest_m.min():.0f} m"


def reason(
    verdicts: Verdicts,
    plan: int,
    present: Way,
    passings: list[Passing],
    duties: Duties | None,
    name: Namer,
    destination: str,
) -> str:
    passages, meetings = verdicts.passages, verdicts.meetings
    situation, speed_mps = passages.situation, passages.ordered_mps[0, plan]
    if situation.no_way:
        return f"no safe plan: {situation.no_way}"
    if not verdicts.safe[plan]:
        return f"no safe plan: the least dangerous has {danger(verdicts, plan, name)}"
    avoiding = verdicts.plans.used[plan] > 0
    turn_deg = signed_deg(passages.ordered_deg[0, plan] - present.heading_deg)
    holding = passages.homing[0, plan] and abs(turn_deg) < NEW_ORDER_DEG
    if duties and duties.stand_on_for_s and holding:
        ship = next(ship for ship, duty in duties.by_id.items() if duty.kind in STANDING_ON)
        return f"stand on for {name(ship)}"
    if situation.waits_for is not None and (passages.homing[0, plan] or not speed_mps):
        return f"wait for {name(situation.waits_for)} to clear"
    if not avoiding and speed_mps < situation.handling.service_speed_mps - 0.01:
        return f"approach to {destination}"
    blocking = verdicts.entered[:, DIRECT] & (norm(verdicts.ships.velocity_mps) < UNDER_WAY_MPS)
    if blocking.any() and (passages.ordered_mps[:, plan] == 0).any():
        return f"wait for {name(verdicts.ships.ids[blocking.argmax()])} to clear"
    # The ships that the direct run would trouble are the cause of a detour.
    trouble = (meetings.crowding + meetings.discomfort)[:, DIRECT]
    room_m = CLEAR_ROOM_S * norm(verdicts.ships.velocity_mps)
    trouble += 0.1 * (meetings.ahead_m[:, DIRECT] < 1.5 * room_m)
    causes = set(verdicts.ships.ids[trouble > 0.3 * trouble.max(initial=0)].tolist())
    ranked = sorted(passings, key=lambda passing: avoiding and passing["id"] not in causes)
    shoal = verdicts.costs_s["water"][DIRECT] > verdicts.costs_s["water"][plan] + 10
    if avoiding and shoal and trouble.max(initial=0) < 0.1:
        return "keep off shoal water"
    if ranked:
        return _PASSING[ranked[0]["side"]].format(name(ranked[0]["id"]))
    if avoiding and trouble.max(initial=0) > _TROUBLING:
        return f"keep clear of {name(verdicts.ships.ids[trouble.argmax()])}"
    return f"for {destination}"
