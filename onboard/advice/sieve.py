"""A rough and quick look at very many plans, to find the few that are worth judging."""

import numpy as np

from onboard.advice.plans import Plans
from onboard.advice.prediction import Ships
from onboard.advice.propose.policy_inputs import CLEAR_ROOM_S
from onboard.advice.rollout import Passages, sail
from onboard.advice.situation import Situation
from onboard.geo import Array, pair

_SIFTED = 40
_EVERY = 3  # of the check times


def _rough_cost_s(passages: Passages, ships: Ships) -> Array:
    """Each plan's time, and about as much again as it would take to mend its close passings."""
    situation = passages.situation
    times_s = situation.times_s[::_EVERY, None]
    _, _, east, north = passages.at(times_s)
    # Each ship is a disc, moved a little forward to stand for the clear room ahead of her too.
    lead_m = np.minimum(0.2 * CLEAR_ROOM_S * np.hypot(*ships.velocity_mps.T), 0.5 * ships.domain_m)
    centre_m = (ships.track_m[:, ::_EVERY] + (ships.ahead * lead_m[:, None])[:, None]).T[..., None]
    x, y = east[:, None] - centre_m[0], north[:, None] - centre_m[1]
    u, v, x, y = x[1:] - x[:-1], y[1:] - y[:-1], x[:-1], y[:-1]
    share = ((x * u + y * v) / (-1e-6 - u * u - v * v)).clip(0, 1)
    arrived = np.float32(1e10) * (times_s[:-1] > passages.arrival_s)[:, None]
    closest_m = np.sqrt(((x + share * u) ** 2 + (y + share * v) ** 2 + arrived).min(0))
    short = np.maximum(1.1 + (lead_m[:, None] - closest_m) / ships.domain_m[:, None], 0).sum(0)
    shoal = (situation.fairway.clearance_m(pair(*passages.table[1:3])) < 0).any(0)
    return passages.arrival_s + situation.domain_s * (
        6 * short + 3 * shoal + 0.15 * passages.plans.used
    )


def sift(situation: Situation, ships: Ships, plans: Plans) -> Plans:
    return plans[np.argsort(_rough_cost_s(sail(situation, plans), ships), kind="stable")[:_SIFTED]]
