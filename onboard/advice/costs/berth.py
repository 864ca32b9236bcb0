"""Reach the berth slowly, leave it once and outward, and keep to the way in its zone."""

import numpy as np

from onboard.advice.costs.term import Term, Voyages
from onboard.advice.rollout.plans import DIRECT, HELD
from onboard.geo import Array, pair, signed_deg

_OVERRUN = 8  # for each second of slowing that is still to do at the arrival radius


def _arriving_s(voyages: Voyages) -> Array | None:
    problem, handling = voyages.problem, voyages.problem.handling
    if not problem.slows_to_arrive:
        return None
    there = (voyages.off_m < problem.arrival_radius_m) & (
        voyages.times_s[:, None] <= voyages.ends_s
    )
    arrival_mps = np.maximum((voyages.speed_mps * there).max(0), voyages.rollouts.arrival_mps)
    enough_mps = problem.approach_mps + 0.1
    overrun_s = handling.changing_s(np.maximum(arrival_mps, enough_mps), enough_mps)
    # She does not swerve to lose way: a plan need only arrive no faster than the direct run.
    overrun_s = np.maximum(overrun_s - overrun_s[DIRECT], 0)
    slowing_s = handling.changing_s(problem.cruise_mps, problem.approach_mps)
    return _OVERRUN * overrun_s * voyages.urgency(np.maximum(voyages.arrival_s - slowing_s, 0))


def _leaving_s(voyages: Voyages) -> Array | None:
    problem, tuning, legs = voyages.problem, voyages.tuning, voyages.rollouts.legs
    if not problem.berthed:
        return None
    waits = legs.ordered_mps[0] == 0
    cost_s = tuning.brief_order_s * waits  # a moment's wait is not worth announcing
    cost_s[HELD] = 0
    leaving_deg = np.take_along_axis(legs.ordered_deg, (legs.ordered_mps > 0).argmax(0)[None], 0)[0]
    off_deg = np.abs(signed_deg(leaving_deg - problem.home_deg))
    cost_s = cost_s + np.maximum(off_deg - tuning.outward_deg, 0)
    if voyages.commitments.order_age_s is not None:  # the time of departure should not wander
        wait_s = waits * voyages.rollouts.plans.legs[:, 0, -1]
        cost_s += np.minimum(0.05 * np.abs(wait_s - wait_s[HELD]), 8)
        cost_s += tuning.cast_off_s * (waits != waits[HELD])
    return cost_s


def _aside_s(voyages: Voyages) -> Array | None:
    """No course is ordered in a zone, so it is better to go straight on there, or to wait."""
    problem, rollouts, legs = voyages.problem, voyages.rollouts, voyages.rollouts.legs
    inside = problem.crossing.by_eye(pair(legs.east_m, legs.north_m))
    if inside is None or problem.own_way:
        return None
    inside[:-1] |= inside[1:]
    aside = inside & rollouts.sailed & ~rollouts.homing & (legs.ordered_mps > 0)
    return np.where(aside.any(0), np.float32(voyages.tuning.aside_s), np.float32(0))


ASIDE = Term("zone", "leaves the way where the master manoeuvres by eye", _aside_s, "effort")
ARRIVING = Term("berth", "reaches the berth too fast", _arriving_s, "effort")
LEAVING = Term("leaving", "changes the departure", _leaving_s, "effort")
