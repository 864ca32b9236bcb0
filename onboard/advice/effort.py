"""What a plan's orders cost the bridge and the ship, as seconds worth losing to avoid them."""

import numpy as np

from onboard.advice.helm import NEW_ORDER_DEG, NEW_ORDER_MPS
from onboard.advice.plans import HELD
from onboard.advice.rollout import Passages
from onboard.geo import Array, signed_deg

ORDER_S = 4.0
BRIEF_ORDER_S = 6.0  # more, for one that is replaced before the helm has settled on it
UNSEEN_TURN_S = 8.0
EASING_S = 4.0  # a change of course is preferred to one of speed
CHANGE_OF_MIND_S = 3.0
HASTY_CHANGE_S = 5.0  # more, just after the last order, and most of all for a reversal
FLICKER_S = 0.7  # the next order and its countdown are on the display too
CAST_OFF_S = 30.0  # between leaving and waiting, which sends the deck crew to and fro
OUTWARD_DEG = 45  # each degree more off the way out is worth a second's wait at the berth
FUEL = 0.02  # for each second at service speed: she should rather wait than steam in circles


def order_cost_s(
    passages: Passages, turns_deg: Array, seen_deg: float, order_age_s: float | None
) -> Array:
    """`seen_deg` is the least alteration that another ship would notice."""
    situation, speeds = passages.situation, passages.ordered_mps
    service_mps = situation.handling.service_speed_mps
    pushed = np.abs(np.diff(speeds, axis=0, prepend=np.float32(situation.order.speed_mps)))
    pushed = pushed > NEW_ORDER_MPS
    size, avoiding = np.abs(turns_deg), ~passages.homing
    slowed = (speeds < service_mps - 0.01) & (np.abs(speeds - situation.approach_mps) > 0.01)
    starts_s = np.minimum(passages.start_s, passages.arrival_s)
    lasting_s = np.diff(starts_s, axis=0, append=passages.arrival_s[None])

    ordered = (size >= NEW_ORDER_DEG - 1) | pushed
    costs = ordered * (ORDER_S + BRIEF_ORDER_S * (avoiding | slowed) * (lasting_s < 20))
    costs[:-1] += 2 * BRIEF_ORDER_S * (pushed[:-1] & pushed[1:] & (lasting_s[:-1] < 20))
    # Large turns cost more than their time, and turning about much more.
    costs += size * (0.02 + 0.0004 * size) + 0.6 * np.maximum(size - 105, 0)
    costs += UNSEEN_TURN_S * (avoiding & (size > 0.5) & (size < seen_deg))
    # Waiting at the berth is free, and far better than leaving only to wait outside.
    easing_s = EASING_S * (4 if situation.berthed else 1)
    costs += (pushed & slowed) * (easing_s + 0.15 * np.maximum(passages.start_mps - speeds, 0) ** 2)
    steamed_s = (lasting_s * speeds).sum(0) / service_mps
    cost_s = costs.sum(0) + FUEL * (steamed_s - steamed_s.min()) / situation.pace
    if situation.berthed:  # a moment's wait is not worth announcing
        cost_s += BRIEF_ORDER_S * (speeds[0] == 0) * (np.arange(len(cost_s)) != HELD)
        leaving_deg = np.take_along_axis(passages.ordered_deg, (speeds > 0).argmax(0)[None], 0)[0]
        off_deg = np.abs(signed_deg(leaving_deg - situation.homeward[0]))
        cost_s += np.maximum(off_deg - OUTWARD_DEG, 0)
    if order_age_s is None:
        return cost_s

    courses = passages.ordered_deg[0]
    apart_deg = np.abs(signed_deg(courses - courses[HELD]))
    other = apart_deg > NEW_ORDER_DEG / 2
    other |= np.abs(speeds[0] - speeds[0, HELD]) > NEW_ORDER_MPS
    putting_off = (size[0] < 0.5) & ~pushed[0]
    haste = max(0.0, 1 - order_age_s / (30 * situation.pace))
    hasty_s = haste * HASTY_CHANGE_S * (1 + (apart_deg / 60) ** 2)
    cost_s += (CHANGE_OF_MIND_S + hasty_s) * (other & ~putting_off) + FLICKER_S
    if situation.berthed:  # the time of departure should not wander
        cost_s += np.minimum(0.05 * np.abs(lasting_s[0] - lasting_s[0, HELD]), 8)
        cost_s += CAST_OFF_S * ((speeds[0] == 0) != (speeds[0, HELD] == 0))
    cost_s[HELD] -= FLICKER_S
    return cost_s
