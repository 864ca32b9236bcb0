"""Plans for the look-ahead to try: a fixed fan, random ones, and variations on the best so far."""

from functools import cache

import numpy as np

from onboard.advice.problem import Problem
from onboard.advice.rollout.plans import DURATION, HEADING, HOME, LEGS, SPEED, Plans, Source
from onboard.events import SLICE_S
from onboard.geo import Array, bearing_deg, norm
from onboard.motion import FULL_STEERAGE_MPS

_CARRIED_ON_S = np.array([30, 15])
_OFF_CENTRE = 0.65  # of the arrival radius
_FAN_DEG = np.array([9, 17, 26, 37, 50, 66, 86])
_FAN_SHARES = np.array([0.05, 0.1, 0.17, 0.26, 0.37, 0.5, 0.66, 0.85])


def _slower_speeds(problem: Problem) -> Array:
    """Stop, and the telegraph's slow and half, where speed advice is allowed."""
    service = problem.full_mps
    if not problem.crossing.planner.speed_advice:
        return np.array([service])
    return np.array(
        [0, *np.clip(service * np.array([0.4, 0.7]), min(FULL_STEERAGE_MPS, service), None)]
    )


@cache
def direct() -> Plans:
    return Plans.of(Source.SEARCH, (HOME, 0, 0))


def carry_on(problem: Problem) -> Plans:
    """What the master is doing, for a little longer."""
    return Plans.of(Source.MASTER, (problem.order.heading_deg, problem.full_mps, _CARRIED_ON_S))


def waits(problem: Problem, rng: np.random.Generator) -> Plans:
    """Departures from the berth, five minutes into the future: direct, or to either side."""
    home_deg, span_s = problem.home_deg, problem.span_s
    if not problem.crossing.planner.speed_advice:
        return direct()
    wait = HOME, 0, np.arange(10, 301, 10)[:, None] * problem.time_scale
    courses = home_deg + rng.uniform(10, 40) * np.array([0, -1, 1])
    lasting_s = rng.uniform(0.2, 0.6) * span_s * np.array([0, 1, 1])
    return Plans.of(Source.SEARCH, wait, (courses, problem.full_mps, lasting_s))


def fan(problem: Problem, rng: np.random.Generator, wait_s: float = 0) -> Plans:
    """One alteration of course or of speed, held for a while, after standing on for `wait_s`."""
    home_deg, span_s = problem.home_deg, problem.span_s
    shift = rng.uniform(-1, 1, 2)  # so that each fan looks between the ribs of the last
    service = problem.full_mps
    lasting_s = _FAN_SHARES * span_s * (1 + 0.2 * shift[0])
    courses = home_deg + np.concatenate([-_FAN_DEG, _FAN_DEG]) + 5 * shift[1]
    courses = np.append(courses, problem.order.heading_deg)[:, None]
    waiting_s = np.append(lasting_s, span_s * np.array([1, 1.6]))
    alterations = (
        (courses, service, lasting_s),
        (HOME, _slower_speeds(problem)[:, None], waiting_s),
    )
    standing_on = [(HOME, service, wait_s + SLICE_S)] if wait_s else []
    return Plans.join(Plans.of(Source.SEARCH, *standing_on, leg) for leg in alterations)


def escapes(problem: Problem, rng: np.random.Generator) -> Plans:
    """Hard turns all round the compass, at each speed, and then a stop or the way home. And
    simply waiting where she is."""
    service, scale = problem.full_mps, problem.time_scale
    courses = problem.start.heading_deg + np.arange(-165, 166, 22) + rng.uniform(-11, 11)
    speeds = np.append(_slower_speeds(problem)[1:2], service)
    lasting_s = np.array([20, 45, 80, 140]) * scale * rng.uniform(0.8, 1.2)
    turn = courses[:, None, None, None], speeds[:, None, None], lasting_s[:, None]
    wait = HOME, _slower_speeds(problem)[0], np.array([0, 70, 150]) * scale
    stem = bearing_deg(-problem.current_mps), norm(problem.current_mps), problem.times_s[-1]
    waiting = [Plans.of(Source.SEARCH, stem)] * problem.crossing.planner.speed_advice
    return Plans.join([Plans.of(Source.SEARCH, turn, wait), *waiting])


def scatter(problem: Problem, rng: np.random.Generator, count: int) -> Plans:
    """Two legs at random. Many begin with the order in force, and so act later."""
    home_deg, span_s = problem.home_deg, problem.span_s
    legs = np.zeros((count, LEGS, 3), np.float32)
    legs[..., HEADING] = home_deg + rng.normal(0, 45, (count, LEGS))
    slower = rng.choice(_slower_speeds(problem), (count, LEGS))
    service = problem.full_mps
    legs[..., SPEED] = np.where(rng.random((count, LEGS)) < 0.2, slower, service)
    legs[:, :2, DURATION] = span_s * (0.04 + 0.55 * rng.random((count, 2)) ** 1.5)
    legs[::3, 2, DURATION] = span_s * 0.3 * rng.random(len(legs[::3]))
    legs[::3, :2, DURATION] *= 0.7
    legs[: count // 5, 0, :DURATION] = problem.order
    legs[-count // 5 :, 0, :DURATION] = HOME, 0 if problem.berthed else service
    return Plans.tidy(legs, Source.SEARCH, _other_aims(problem, np.zeros(count), rng))


def vary(problem: Problem, parents: Plans, rng: np.random.Generator, count: int) -> Plans:
    """Near neighbours of the parents. The first parents have the most."""
    home_deg, span_s = problem.home_deg, problem.span_s
    service = problem.full_mps
    children = parents[(len(parents) * rng.random(count) ** 1.7).astype(int)]
    legs, (kind, reach, timing) = children.legs, rng.random((3, count))
    used = legs[..., DURATION] > 0
    boldness = (0.08 + 0.8 * reach**2)[:, None]
    noise, picks = rng.standard_normal((2, count, LEGS)), rng.random((3, count, LEGS))
    picks[0, :, 0] += 0.15  # the order in force is the dearest to change
    legs[..., HEADING] += 18 * boldness * noise[0] * (picks[0] < 0.65)
    stretch_s = (20 + 0.3 * legs[..., DURATION]) * boldness * noise[1]
    legs[..., DURATION] += used * stretch_s * (picks[1] < 0.75)
    speeds = rng.choice([service, service, *_slower_speeds(problem)], (count, LEGS))
    legs[..., SPEED] = np.where(picks[2] < 0.06, speeds, legs[..., SPEED])

    rows = np.flatnonzero(kind < 0.08)  # drop a leg, and give its time to the one before
    leg = rng.integers(LEGS, size=len(rows))
    legs[rows, leg - 1, DURATION] += (leg > 0) * legs[rows, leg, DURATION]
    legs[rows, leg, DURATION] = 0

    rows = np.flatnonzero((kind > 0.88) | ~used[:, 0])  # add a last leg
    legs[rows, -1, HEADING] = home_deg + 35 * noise[0, rows, -1]
    legs[rows, -1, SPEED] = service
    legs[rows, -1, DURATION] = 10 + 0.3 * span_s * timing[rows]

    rows = np.flatnonzero((kind > 0.74) & (kind < 0.88))  # add a first leg
    legs[rows, 1:] = legs[rows, :-1]
    legs[rows, 0, HEADING] = problem.order.heading_deg + 30 * noise[0, rows, 0] * (
        kind[rows] > 0.82
    )
    legs[rows, 0, SPEED] = np.where(kind[rows] > 0.82, speeds[rows, 0], problem.order.speed_mps)
    legs[rows, 0, DURATION] = 5 + 0.25 * span_s * timing[rows] ** 2
    legs[rows, 1, DURATION] -= legs[rows, 0, DURATION] * (picks[1, rows, 0] < 0.6)
    return Plans.tidy(legs, children.source, _other_aims(problem, children.aim, rng))


def _other_aims(problem: Problem, aims: Array, rng: np.random.Generator) -> Array:
    if not problem.crowded_end:
        return 0 * aims
    others = (
        _OFF_CENTRE * np.exp(2j * np.pi * rng.random(len(aims))) * (rng.random(len(aims)) < 0.8)
    )
    return np.where(rng.random(len(aims)) < 0.3, others, aims)
