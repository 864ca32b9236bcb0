"""Where own ship is expected to go in the next few minutes.

Over the first half minute she goes on turning and changing speed as she is doing. Later she does
what she usually does: keeps to the leg's track, or else runs to the berth.
"""

import math
from typing import TypeGuard

import numpy as np

from onboard.advice.predict.handled import GOES_ON_S
from onboard.advice.result import Decision
from onboard.bridge.legs import UsualTrack
from onboard.bridge.progress import RouteProgress
from onboard.events import SLICE_S
from onboard.geo import Array, Frame, norm, pair, signed_deg, vector
from onboard.motion import Handling
from onboard.picture.scene import Own

# These three were fitted to ferries' recorded tracks.
USUAL_S = 90.0  # by this time the usual track counts for more than the present motion
SPEED_S = 100.0  # the present speed gives way to the usual by a factor of e in this time
BRAKING_SHARE = 0.6  # masters slow for a berth more gently than they could
GATHERING_M = 250.0  # this near her last call, own ship is still gathering way
STEERING_MPS = 1.0  # any slower, and a change of course over ground is noise
NOISE_MPS, NOISE_SHARE = 0.05, 0.01  # and so is a change of velocity within these


def on_plan(decision: Decision | None) -> TypeGuard[Decision]:
    """Whether own ship can be expected to follow a safe plan.

    A master who steers his own way may be doing as the plan says now, but will not make its turns.
    """
    return bool(decision and decision.followed and decision.advice["safe"] and not decision.own_way)


def expected_track_m(
    own: Own,
    before: Own | None,
    progress: RouteProgress,
    decision: Decision | None,
    handling: Handling,
    times_s: Array,
) -> Array:
    """(times, 2), from own ship's present position. `before` is own ship a slice ago."""
    if on_plan(decision):
        at_s, lat, lon = np.array(decision.advice["track"]).T
        return _along(times_s, at_s, Frame(own.lat, own.lon).to_metres(lat, lon))
    present_m = _present_m(own, before or own, times_s)
    if (berth_m := progress.destination_m) is None:
        return present_m
    track = progress.track_ahead() or UsualTrack(np.array([(0, 0), berth_m]), np.full(2, np.nan))
    cruise_mps = own.speed_mps
    if progress.gone_m < GATHERING_M:
        cruise_mps = max(cruise_mps, handling.service_speed_mps)
    marks_m = np.concatenate([[0], norm(np.diff(track.points_m, axis=0)).cumsum()]) + 1e-6
    # Own ship closes the track little by little, and ends at the berth.
    share = (marks_m / marks_m[-1])[:, None]
    first_m, last_m = track.points_m[[0, -1]]
    points_m = track.points_m - (1 - share) * first_m + share * (berth_m - last_m)
    usual_mps = np.where(np.isnan(track.speeds_mps), cruise_mps, track.speeds_mps)
    runs_m = _runs_m(own.speed_mps, marks_m, usual_mps, handling.acceleration_mps2, times_s)
    usual_m = _along(runs_m, marks_m, points_m)
    return usual_m + np.exp(-((times_s[:, None] / USUAL_S) ** 2.5)) * (present_m - usual_m)


def _along(at: Array, marks: Array, points_m: Array) -> Array:
    return pair(np.interp(at, marks, points_m[:, 0]), np.interp(at, marks, points_m[:, 1]))


def _present_m(own: Own, before: Own, times_s: Array) -> Array:
    turn_deg = signed_deg(own.course_deg - before.course_deg)
    if min(own.speed_mps, before.speed_mps) < STEERING_MPS:
        turn_deg = 0.0
    slices = -np.expm1((times_s[1:] + times_s[:-1]) / (-2 * GOES_ON_S)) * (GOES_ON_S / SLICE_S)
    change_mps = math.hypot(
        own.speed_mps - before.speed_mps, own.speed_mps * math.radians(turn_deg)
    )
    slices *= min(change_mps / (NOISE_MPS + NOISE_SHARE * own.speed_mps) / 2, 1)
    speeds_mps = np.maximum(own.speed_mps + (own.speed_mps - before.speed_mps) * slices, 0)
    runs_m = vector(speeds_mps * np.diff(times_s), own.course_deg + turn_deg * slices)
    return np.concatenate([[(0, 0)], runs_m.cumsum(0)])


def _runs_m(
    speed_mps: float, marks_m: Array, usual_mps: Array, push_mps2: float, times_s: Array
) -> Array:
    """How far along the track own ship is at each time, slowing for its end."""
    marks, usual, runs_m, stretch = marks_m.tolist(), usual_mps.tolist(), [0.0], 1
    for step_s in np.diff(times_s).tolist():
        run_m, push_mps = runs_m[-1], push_mps2 * step_s
        while stretch < len(marks) - 1 and marks[stretch] < run_m:
            stretch += 1
        gain_mps = (usual[stretch] - speed_mps) * -math.expm1(-step_s / SPEED_S)
        to_go_m = max(marks[-1] - run_m - speed_mps * step_s / 2, 0)
        berthing_mps = math.sqrt(2 * BRAKING_SHARE * push_mps2 * to_go_m)
        then_mps = max(min(speed_mps + min(gain_mps, push_mps), berthing_mps), speed_mps - push_mps)
        runs_m.append(run_m + (speed_mps + then_mps) / 2 * step_s)
        speed_mps = then_mps
    return np.array(runs_m)
