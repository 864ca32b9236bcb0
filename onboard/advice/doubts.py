"""A helm that has ignored the advice may take it up at any moment. What would each plan meet?"""

from dataclasses import replace

import numpy as np

from onboard.advice import shoals
from onboard.advice.meetings import meet
from onboard.advice.plans import Plans
from onboard.advice.prediction import Ships
from onboard.advice.rollout import Passages, sail
from onboard.advice.situation import Situation
from onboard.events import SLICE_S
from onboard.geo import Array, norm

DOUBTS = TAKEN_UP, LATE = "taken up", "late"
_SOON_S = 30.0  # later slices can mend whatever lies further ahead than this
_TAKEN_UP_S = 1500.0
_FOLLOWED_LATE_S = 150.0


def _danger(situation: Situation, plans: Plans, ships: Ships) -> Array:
    """Nothing for a plan that stays clear, and from 1 up for one that does not."""
    passages, times_s = sail(situation, plans), situation.times_s[:, None]
    _, _, east, north = passages.at(times_s)
    under_way = (times_s[:-1] < passages.arrival_s).astype(np.float32)
    depth = meet(ships, east, north, under_way, 0 * under_way, np.zeros(1)).depth.sum(0)
    sounded_s = shoals.sounding_times_s(passages)[:, None]
    heading, _, east, north = passages.at(sounded_s)
    clearance_m = shoals.hull_clearance_m(situation, heading, east, north, points=3)
    depth += (shoals.shortfall_m(clearance_m) * (sounded_s <= passages.arrival_s)).max(0) / 20
    return (depth > 0) + depth


def costs_s(passages: Passages, ships: Ships) -> dict[str, Array]:
    """For a danger close at hand if the helm takes up the old order now, or the new one late."""
    situation, plans = passages.situation, passages.plans
    handling, times_s = situation.handling, situation.times_s
    times_s = times_s[: np.searchsorted(times_s, times_s[1] + _SOON_S) + 1]
    top_mps = max(handling.service_speed_mps, situation.start.speed_mps)
    reach_m = (top_mps + norm(situation.current_mps)) * times_s
    ships = ships.until(len(times_s))
    gaps_m = norm(ships.track_m - situation.here_m) - reach_m
    ships = ships[gaps_m.min(1) < ships.domain_m + top_mps * SLICE_S]
    room_m = situation.fairway.clearance_m(situation.here_m[None])[0] - situation.length_m
    if not len(ships) and room_m > reach_m[-1]:
        return {}

    costs = {name: np.zeros(len(plans)) for name in DOUBTS}
    for way, start_m, late_s in situation.other_starts:
        slow = replace(handling, helm_delay_s=handling.helm_delay_s + late_s)
        begun = replace(situation, handling=slow, times_s=times_s)
        begun = replace(begun, start=way, start_m=start_m.astype(np.float32))
        name, cost_s = (LATE, _FOLLOWED_LATE_S) if late_s else (TAKEN_UP, _TAKEN_UP_S)
        costs[name] = np.maximum(costs[name], cost_s * _danger(begun, plans, ships))
    return costs
