"""What happens if a course is simply held: the navigator's trial, and the ring of unsafe courses.

Both sail own ship from the way that she is making, and take each target straight on as the display
draws her, however far ahead that is. So they agree with each other and with the picture.
"""

from dataclasses import replace

import numpy as np

from onboard.advice.costs import water
from onboard.advice.costs.term import Commitments, Detail, Voyages
from onboard.advice.explain.passings import passings, track
from onboard.advice.explain.words import over_ground
from onboard.advice.ownship.helm import Way
from onboard.advice.problem import Problem
from onboard.advice.result import Trial
from onboard.advice.rollout.sailing import hold
from onboard.advice.targets import steady
from onboard.geo import KNOT_MPS, Array, bearing_deg, norm, vector
from onboard.picture.geometry.outlines import Outlines
from onboard.picture.scene import Traffic

HELD_S = 180.0
_RING_WATER_S = 60.0  # on a river, every course runs out of water in the end
_SHARES = np.linspace(0, 1, 17, dtype=np.float32) ** 1.5  # closer together while she turns
_RING_STEP_DEG = 3
_RING_DEG = np.arange(0, 360, _RING_STEP_DEG)
_RING = vector(1.0, _RING_DEG)


def _held(
    problem: Problem,
    traffic: Traffic,
    outlines: Outlines,
    way: tuple[Array, float],
    current_mps: Array,
    detail: Detail,
) -> Voyages:
    handling, present = problem.handling, problem.present
    start_s = handling.helm_delay_s + handling.turn_lag_s
    times_s = np.concatenate([[0], start_s + _SHARES * (HELD_S * problem.time_scale - start_s)])
    made_m = start_s * (vector(present.speed_mps, np.array(present.heading_deg)) + current_mps)
    problem = replace(
        problem,
        start_s=start_s,
        start_m=(problem.here_m + made_m).astype(np.float32),
        start=present,
        times_s=times_s.astype(np.float32),
        currents_mps=np.tile(current_mps, (len(times_s), 1)),
        berthed=False,
    )
    targets = steady(problem, traffic, outlines, way[1])
    return Voyages(hold(problem, *way), targets, Commitments(), detail)


def _entered(voyages: Voyages) -> Array:
    """(targets, plans)."""
    return voyages.passes.gap_m.min(0) < 0


def try_way(
    problem: Problem, traffic: Traffic, outlines: Outlines, way: Way, current_mps: Array
) -> Trial:
    held = np.array([way.heading_deg]), way.speed_mps
    voyages = _held(problem, traffic, outlines, held, current_mps, "close")
    aground_s, entered = float(water.aground_in_s(voyages)[0]), _entered(voyages)[:, 0]
    met = passings(voyages, 0, set(voyages.targets.ids[entered].tolist()))
    text = f"Clear for {voyages.times_s[-1] / 60:.0f} min"
    if entered.any():
        row = int((voyages.passes.gap_m[..., 0] < 0).argmax(0)[entered].argmin())
        row = int(np.flatnonzero(entered)[row])
        label = traffic.label(int(voyages.targets.ids[row]))
        text = f"Unsafe: {label} at {voyages.passes.one(row, 0).distance_m:.0f} m"
    elif np.isfinite(aground_s):
        text = f"Unsafe: shoal water in {aground_s:.0f} s"
    course_deg, speed_kn = over_ground(way, current_mps)
    return Trial(
        course_deg=course_deg,
        speed_kn=speed_kn,
        heading_deg=round(way.heading_deg, 1) % 360,
        water_speed_kn=round(way.speed_mps / KNOT_MPS, 2),
        safe=bool(np.isinf(aground_s) and not entered.any()),
        aground_in_s=round(aground_s) if np.isfinite(aground_s) else None,
        track=track(voyages, 0),
        passings=met,
        text=text,
    )


def unsafe_courses_deg(
    problem: Problem, traffic: Traffic, outlines: Outlines, speed_mps: float, current_mps: Array
) -> list[list[float]]:
    """Sectors of courses over ground on which a trial at that speed through the water is unsafe."""
    along_mps = _RING @ current_mps
    across_squared = current_mps @ current_mps - along_mps**2
    ground_mps = along_mps + np.sqrt(np.maximum(speed_mps**2 - across_squared, 0))
    headings_deg = bearing_deg(_RING * ground_mps[:, None] - current_mps)
    voyages = _held(problem, traffic, outlines, (headings_deg, speed_mps), current_mps, "usual")
    unsafe = _entered(voyages).max(0, initial=False) if len(voyages.targets) else _RING_DEG < 0
    if problem.crossing.charted:
        # A course that brings her in does not go on to the quay.
        there = voyages.off_m < problem.arrival_radius_m + norm(
            voyages.problem.start_m - problem.here_m
        )
        there_s = np.where(there, voyages.times_s[:, None], _RING_WATER_S).min(0)
        unsafe |= water.aground_in_s(voyages) < np.minimum(there_s, _RING_WATER_S)
    if unsafe.all():
        return [[0.0, 360.0]]
    starts = _RING_DEG[unsafe & ~np.roll(unsafe, 1)] - _RING_STEP_DEG / 2
    ends = _RING_DEG[unsafe & ~np.roll(unsafe, -1)] + _RING_STEP_DEG / 2
    if unsafe[0] and unsafe[-1]:
        ends = np.roll(ends, -1)
    return (np.array([starts, ends]).T % 360).tolist()
