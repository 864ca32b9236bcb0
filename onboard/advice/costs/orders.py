"""What a plan's orders cost the bridge and the ship."""

import numpy as np

from onboard.advice.costs.term import Term, Voyages
from onboard.advice.rollout.plans import HELD
from onboard.geo import Array, signed_deg

_BRIEF_S = 20.0  # an order that is replaced sooner has hardly been settled on
_FLEETING_S = 8.0  # and one replaced sooner than this may still be standing long after
_SETTLING_S = 30.0  # how long after an order another is hasty
_REMEMBERED_S = 70.0  # how long after a turn the opposite one is a reversal


def _orders_s(voyages: Voyages) -> Array:
    problem, tuning, rollouts = voyages.problem, voyages.tuning, voyages.rollouts
    legs, avoiding, size = rollouts.legs, ~rollouts.homing, np.abs(rollouts.turns_deg)
    speeds, before_mps = legs.ordered_mps, np.empty_like(size)
    before_mps[0], before_mps[1:] = problem.order.speed_mps, speeds[:-1]
    pushed = np.abs(speeds - before_mps) > tuning.new_order_mps
    slowed = (speeds < problem.full_mps - 0.01) & (np.abs(speeds - problem.approach_mps) > 0.01)
    starts_s = np.minimum(legs.time_s, voyages.arrival_s)
    lasting_s = voyages.arrival_s - starts_s
    lasting_s[:-1] -= lasting_s[1:]
    brief = lasting_s < _BRIEF_S + problem.handling.turn_lag_s

    ordered = (size >= tuning.new_order_deg) | pushed
    costs = ordered * (
        tuning.order_s + np.float32(tuning.brief_order_s) * ((avoiding | slowed) & brief)
    )
    fleeting = lasting_s < _FLEETING_S + 2 * problem.timing_error_s
    costs += tuning.fleeting_order_s * (ordered & avoiding & fleeting)
    costs[:-1] += 2 * tuning.brief_order_s * (pushed[:-1] & pushed[1:] & brief[:-1])
    costs += size * (0.02 + 0.0004 * size) + 0.6 * np.maximum(size - 105, 0)
    costs += tuning.small_turn_s * (avoiding & (size > 0.5) & (size < tuning.seen_deg / 2))
    costs[1:] *= avoiding[1:] | avoiding[:-1] | slowed[:-1]  # the way home has its own corners
    # Waiting at the berth is free, and far better than leaving only to wait outside.
    easing_s = tuning.easing_s * (4 if problem.berthed else 1)
    costs += (pushed & slowed) * (easing_s + 0.15 * np.maximum(legs.speed_mps - speeds, 0) ** 2)
    steamed_s = (lasting_s * speeds).sum(0) / np.float32(problem.cruise_mps * problem.time_scale)
    return costs.sum(0) + tuning.fuel * (steamed_s - steamed_s[HELD])


def _change_of_mind_s(voyages: Voyages) -> Array | None:
    problem, tuning, bound = voyages.problem, voyages.tuning, voyages.commitments
    if bound.order_age_s is None:
        return None
    courses, speeds = voyages.rollouts.table[5:, 0]
    apart_deg = np.abs(signed_deg(courses - courses[HELD]))
    other = apart_deg > tuning.new_order_deg / 2 + 2 * voyages.rollouts.homing[0]
    other |= np.abs(speeds - speeds[HELD]) > tuning.new_order_mps
    turn_deg = voyages.rollouts.turns_deg[0]
    other &= (np.abs(turn_deg) > 0.5) | (speeds != np.float32(problem.order.speed_mps))
    age_s = bound.order_age_s / problem.time_scale
    hasty_s = max(0.0, 1 - age_s / _SETTLING_S) * tuning.hasty_s * (1 + (apart_deg / 60) ** 2)
    back_deg = np.minimum(-turn_deg * np.sign(bound.last_turn_deg), abs(bound.last_turn_deg))
    reversal_s = (
        max(0.0, 1 - age_s / _REMEMBERED_S) * tuning.reversal_s * (back_deg / 20).clip(0, 4)
    )
    cost_s = (tuning.change_of_mind_s + hasty_s + reversal_s) * other + tuning.flicker_s
    cost_s[HELD] = 0
    return cost_s


def _changed_side_s(voyages: Voyages) -> Array | None:
    if not (sides := voyages.commitments.anticlockwise):
        return None
    other = np.array([1 - sides.get(ship, -1) for ship in voyages.targets.ids.tolist()])
    return voyages.tuning.changed_side_s * (voyages.passes.anticlockwise == other[:, None]).sum(0)


def _about_s(voyages: Voyages) -> Array | None:
    """For a leg that turns her far from the way home, or right round from her present heading."""
    problem, rollouts = voyages.problem, voyages.rollouts
    if problem.berthed:
        return None
    already_deg = abs(signed_deg(problem.start.heading_deg - problem.home_deg))
    off_deg = np.abs(signed_deg(rollouts.legs.ordered_deg - np.float32(problem.home_deg)))
    beyond_deg = (off_deg * (rollouts.sailed & ~rollouts.homing)).max(0)
    beyond_deg -= max(voyages.tuning.about_deg, already_deg + 5)
    turn_deg = np.abs(
        signed_deg(rollouts.legs.ordered_deg[0] - np.float32(problem.start.heading_deg))
    )
    beyond_deg = np.maximum(
        beyond_deg, ~rollouts.homing[0] * turn_deg - voyages.tuning.about_deg - 30
    )
    return voyages.tuning.about_s * (beyond_deg / 25).clip(0, 1.5)


def _nagging_s(voyages: Voyages) -> Array | None:
    problem, tuning = voyages.problem, voyages.tuning
    if not problem.own_way:
        return None
    turn_deg = np.abs(voyages.rollouts.turns_deg[0])
    slowed = voyages.rollouts.table[6, 0] < problem.order.speed_mps - tuning.new_order_mps
    return tuning.nagging_s * ((turn_deg >= tuning.new_order_deg) | slowed)


ORDERS = Term("orders", "needs more or larger orders", _orders_s, "effort")
CHANGE_OF_MIND = Term("mind", "gives up the order in force", _change_of_mind_s, "effort")
CHANGED_SIDE = Term("side", "changes a passing side", _changed_side_s, "effort")
ABOUT = Term("about", "turns about", _about_s, "effort")
NAGGING = Term("master", "leaves the master's own safe way", _nagging_s, "effort")
