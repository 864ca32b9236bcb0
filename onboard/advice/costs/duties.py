"""Do what the steering rules, or an agreement, ask towards each target."""

import math
from collections.abc import Iterator

import numpy as np

from onboard.advice.costs.term import Term, Voyages
from onboard.advice.costs.water import near_shoal_m
from onboard.advice.rollout.plans import DIRECT, DURATION
from onboard.advice.rules.duty import Duty
from onboard.geo import Array, pair, signed_deg, vector

_LEAST_TRUST = {"colreg": 0.6, "inland": 0.2}  # a duty binds even where the forecast is weak
_LEAST_SIZE_M = 90.0
_MEETING_SIZES = 6  # further off than this, two ships do not really meet
_TURN_DEG = 2.5  # any less is no turn, and twice this is a whole one


def bound(voyages: Voyages) -> Iterator[tuple[int, Duty]]:
    """The row of each target that own ship has a duty to, and that duty."""
    if duties := voyages.commitments.duties:
        for row, ship in enumerate(voyages.targets.ids.tolist()):
            if ship in duties:
                yield row, duties[ship]


def _stemming_deg(voyages: Voyages, duty: Duty, hand: int, step: int) -> float:
    """How far she must head to the forbidden hand, where the stream would otherwise have set her
    close to the bank by that step."""
    problem, downstream = voyages.problem, vector(1.0, duty.heading_deg - 90 * hand)
    set_mps = (problem.currents_mps @ downstream).max()
    if set_mps <= 0 or not problem.crossing.charted:
        return 0.0
    then_m = pair(voyages.east_m[step, [DIRECT]], voyages.north_m[step, [DIRECT]])
    if problem.fairway.clearance_m(then_m + near_shoal_m(problem) * downstream)[0] > 0:
        return 0.0
    return math.degrees(math.asin(min(set_mps / problem.full_mps, 1)))


def _breaches_s(voyages: Voyages) -> Array | None:
    if not (owed := list(bound(voyages))):
        return None
    problem, tuning, targets = voyages.problem, voyages.tuning, voyages.targets
    passes, rollouts, legs = voyages.passes, voyages.rollouts, voyages.rollouts.legs
    cost_s = np.zeros((len(targets), len(rollouts.plans)), np.float32)
    # Where the way home bends, to follow it is no turn for her.
    straight = not problem.guide.aim(problem.start_m[None]).any()
    turning = rollouts.sailed & (~rollouts.homing | straight)
    off_home_deg = signed_deg(legs.ordered_deg - np.float32(problem.home_deg))
    holds_on = (np.abs(off_home_deg[0]) < 3 * _TURN_DEG) & (
        legs.ordered_mps[0] >= problem.full_mps - 0.01
    )
    waits_s = holds_on * rollouts.plans.legs[:, 0, DURATION] / np.float32(problem.time_scale)
    for row, duty in owed:
        step, closest_m = passes.closest_step[row], passes.distance_m[:, row].min(0)
        # To put a meeting off does not make it any less sure.
        believed = np.maximum(
            targets.trust[row, step[DIRECT]], _LEAST_TRUST[problem.crossing.planner.rules]
        )
        meeting = (_MEETING_SIZES - closest_m / max(targets.size_m[row], _LEAST_SIZE_M)).clip(
            0, 2
        ) / 2
        meeting = np.maximum(meeting * believed, duty.agreed)
        if weight := duty.port_turn or duty.starboard_turn:
            hand = -1 if duty.port_turn else 1
            off_deg = hand * signed_deg(legs.ordered_deg - np.float32(duty.heading_deg))
            off_deg = off_deg if straight else np.minimum(off_deg, hand * off_home_deg)
            beyond_deg = off_deg - _stemming_deg(voyages, duty, hand, step[DIRECT])
            seen, made = ((deg / _TURN_DEG - 1).clip(0, 1) for deg in (off_deg, beyond_deg))
            turned = np.maximum(tuning.stemming * seen, made) * turning
            before = legs.time_s < voyages.times_s[step] - problem.handling.turn_lag_s
            turned = turned * voyages.urgency(legs.time_s) if duty.pending else turned
            cost_s[row] += believed * weight * tuning.wrong_turn_s * (turned * before).max(0)
        if not (
            duty.stands_on or duty.pending or voyages.commitments.stand_on_for_s
        ):  # Rule 16: in good time
            cost_s[row] += meeting * tuning.putting_off * waits_s
        if duty.anticlockwise is not None:
            wrong = passes.anticlockwise[row] != duty.anticlockwise
            cost_s[row] += meeting * tuning.wrong_side_s * (1 + 3 * duty.agreed) * wrong
    return cost_s


def _not_standing_on_s(voyages: Voyages) -> Array | None:
    if not (for_s := voyages.commitments.stand_on_for_s):
        return None
    problem, rollouts, legs = voyages.problem, voyages.rollouts, voyages.rollouts.legs
    slowed = problem.full_mps - 0.01 > rollouts.plans.legs[..., 1].T
    slowed &= rollouts.plans.legs[..., 2].T > 0
    count = min(len(slowed), len(legs.time_s))
    acts = (~rollouts.homing[:count] | slowed[:count]) & rollouts.sailed[:count]
    early = acts & (legs.time_s[:count] - problem.start_s < for_s)
    return voyages.tuning.not_standing_on_s * early.max(0)


def _unseen_s(voyages: Voyages) -> Array | None:
    if not (from_deg := [duty.heading_deg for _, duty in bound(voyages) if duty.boldly]):
        return None
    tuning, ordered_deg = voyages.tuning, voyages.rollouts.legs.ordered_deg[0]
    turn_deg = np.abs(signed_deg(ordered_deg - np.float32(voyages.problem.start.heading_deg)))
    altered_deg = np.abs(signed_deg(ordered_deg - np.float32(from_deg[0])))
    small = (turn_deg > _TURN_DEG) & (np.maximum(turn_deg, altered_deg) < tuning.seen_deg)
    return tuning.unseen_s * (small & ~voyages.rollouts.homing[0])


BREACHES = Term("rules", "acts late, or to the wrong side, under the rules", _breaches_s)
NOT_STANDING_ON = Term("stand_on", "does not stand on (Rule 17)", _not_standing_on_s, "effort")
UNSEEN = Term("unseen", "alters too little to be seen (Rule 8)", _unseen_s, "effort")
