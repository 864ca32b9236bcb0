"""Leaving a berth, and waiting off one that another ship lies on."""

from dataclasses import replace

import numpy as np

from onboard.advice.ownship.helm import Start, Way
from onboard.advice.problem import Problem
from onboard.advice.targets import Targets
from onboard.chart.fairway import Fairway
from onboard.events import SLICE_S
from onboard.geo import Array, norm, signed_deg, vector
from onboard.motion import Handling
from onboard.picture.geometry.cpa import STOPPED_MPS

FACING_IN_DEG = 110.0  # further than this from the way out, she cannot leave ahead
SWUNG_DEG = 45.0
_BACKING_MPS = 1.5
_BACKING_LENGTHS = np.arange(0.5, 6, 0.25)
_TURNING_LENGTHS = np.array([1, 1.5, 2])
_SWINGING_LENGTHS = 1.0  # from the shore
_STAND_OFF_DOMAINS = 2.5


def leaves_ahead(
    fairway: Fairway, length_m: float, here_m: Array, heading_deg: float, out_deg: float
) -> bool:
    """Whether she points the way out, or has the water ahead of her to turn to it."""
    off_deg = abs(signed_deg(out_deg - heading_deg))
    ahead_m = here_m + vector(length_m * _TURNING_LENGTHS, np.array(heading_deg))
    room = fairway.clearance_m(ahead_m).min() > fairway.least_m
    return bool(off_deg < (FACING_IN_DEG if room else SWUNG_DEG))


def backing_out(
    handling: Handling,
    fairway: Fairway,
    length_m: float,
    here_m: Array,
    heading_deg: float,
    out_deg: float,
) -> Start:
    """Where and when she will have backed until there is room to swing, and swung."""
    to_swing_deg, left_m = abs(signed_deg(out_deg - heading_deg)), 0.0
    if to_swing_deg > FACING_IN_DEG:
        runs_m = length_m * _BACKING_LENGTHS
        room_m = fairway.clearance_m(here_m + vector(runs_m, heading_deg + 180))
        left_m = float(runs_m[np.minimum(room_m, _SWINGING_LENGTHS * length_m).argmax()])
    backing_s = left_m / _BACKING_MPS + handling.changing_s(0, _BACKING_MPS) * bool(left_m)
    in_s = handling.helm_delay_s + backing_s + handling.turning_s(to_swing_deg)
    return Start(in_s, Way(round(out_deg), 0.0), vector(left_m, np.array(heading_deg + 180)))


def allow_for_occupant(problem: Problem, targets: Targets) -> tuple[Problem, Targets]:
    """A target on the destination is expected to leave, until it is time to stop for her."""
    outlines = targets.outlines
    within_m: Array = (
        outlines.domain_m - 0.9 * problem.arrival_radius_m
    )  # no waypoint can be reached
    if problem.crossing.berthing:  # the two hulls would touch
        within_m = np.maximum(2 * outlines.half_beam_m, problem.beam_m)
    stopped = norm(targets.velocity_mps) < 2 * STOPPED_MPS
    off_m, reach_m = norm(targets.track_m[:, 0]), outlines.reach_m(problem.length_m)
    if not (stopped & (off_m < reach_m + 2 * problem.arrival_radius_m)).any():
        return problem, targets
    problem = replace(problem, crowded_end=True)
    if problem.crossing.planner.speed_advice and (stopped & (off_m < reach_m)).any():
        # With so little room to spare, she comes in at a speed that she can take off in a length.
        handy_mps = float(problem.handling.speed_after_m(0.0, problem.cruise_mps, problem.length_m))
        problem = replace(problem, approach_mps=min(problem.approach_mps, handy_mps))

    speed_mps = max(problem.cruise_mps, problem.start.speed_mps)
    stopping_m = problem.handling.stopping_m(speed_mps) + 2 * SLICE_S * speed_mps
    near = norm(problem.start_m) < stopping_m + _STAND_OFF_DOMAINS * problem.domain_m
    # One that lies only beside it may be gone too, and no wait so far off would help.
    far = norm(problem.start_m) > stopping_m + 2 * _STAND_OFF_DOMAINS * problem.domain_m
    occupies = stopped & (off_m < (np.maximum(within_m, outlines.domain_m) if far else within_m))
    if not occupies.any():
        return problem, targets
    problem = replace(problem, occupant=int(targets.ids[occupies.argmax()]), waits=bool(near))
    return problem, targets if near else targets[~occupies]
