"""Sail many plans at once with the ship model, each on to the destination."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np

from onboard.advice.ownship.helm import Way
from onboard.advice.problem import Problem
from onboard.advice.rollout.homing import State, homing_leg
from onboard.advice.rollout.plans import DIRECT, DURATION, HEADING, HELD, LEGS, SPEED, Plans, Source
from onboard.geo import Array, pair, signed_deg

MOST_HOMING_LEGS = 6
_STRAGGLERS = 0.06


@dataclass(frozen=True)
class Rollouts:
    """The legs as sailed, homing ones included. Arrays are (legs, plans) unless they say so."""

    problem: Problem
    plans: Plans
    table: Array  # (7, legs, plans): the `State` at each leg's start, with that leg's order
    sailed: Array
    homing: Array
    arrival_s: Array  # (plans,); an estimate where it lies beyond the horizon
    ends_s: Array  # (plans,); the arrival, or else as far as the plan was sailed
    arrival_mps: Array  # (plans,); zero where she does not arrive

    def __getitem__(self, plans: Array) -> Self:
        arrays = self.table, self.sailed, self.homing, self.arrival_s, self.ends_s, self.arrival_mps
        return type(self)(self.problem, self.plans[plans], *(a.take(plans, -1) for a in arrays))

    @cached_property
    def legs(self) -> State:
        return State(*self.table)

    @cached_property
    def turns_deg(self) -> Array:
        """The alteration that each leg asks for."""
        ordered_deg = self.legs.ordered_deg
        turns_deg = ordered_deg - np.float32(self.problem.order.heading_deg)
        turns_deg[1:] = ordered_deg[1:] - ordered_deg[:-1]
        return signed_deg(turns_deg)

    @cached_property
    def moored_s(self) -> Any:
        return _moored_s(self.problem, self.plans)

    def first_order(self, plan: int) -> Way:
        return Way(float(self.table[5, 0, plan]) % 360, float(self.table[6, 0, plan]))

    def at(self, times_s: Array) -> tuple[Array, Array, Array, Array]:
        """Heading, speed, east and north, each as (times, plans)."""
        problem, plans, times_s = self.problem, len(self.arrival_s), times_s[:, None]
        leg = np.zeros((len(times_s), plans), np.intp)
        for start_s in self.table[0, 1:]:
            leg += times_s > start_s
        legs = self.table.reshape(7, -1).take(leg * plans + np.arange(plans), axis=1)
        way, seconds = (legs[3], legs[4], legs[5], legs[6]), np.maximum(times_s - legs[0], 0)
        heading, speed, east, north = problem.handling.advance(*way, seconds)
        east, north = east + legs[1], north + legs[2]
        # Until the first leg starts, she is on her way to where it does.
        moored_s = self.moored_s
        early = 1 - ((times_s - moored_s) / np.float32(max(problem.start_s, 1e-3))).clip(0, 1)
        short_m = problem.here_m - problem.start_m
        set_east, set_north = _set_m(problem, np.maximum(times_s, problem.start_s), moored_s)
        east += short_m[0] * early + set_east
        north += short_m[1] * early + set_north
        if not problem.berthed:
            heading += early * np.float32(signed_deg(problem.present[0] - problem.start[0]))
        return heading, speed, east, north


def _moored_s(problem: Problem, plans: Plans) -> Any:
    """How long each plan keeps her at the berth."""
    first = plans.legs[:, 0]
    return first[:, DURATION] * (first[:, SPEED] == 0) if problem.berthed else np.float32(0)


def _set_m(problem: Problem, times_s: Array, moored_s: Any) -> tuple[Any, Any]:
    """How far the current has set her since the first leg began, or since she left the berth."""
    if not problem.flowing:
        return np.float32(0), np.float32(0)
    east, north = problem.drift_m(np.maximum(times_s - moored_s, problem.start_s))
    at_start = problem.drift_m(problem.start_s)
    return east - at_start[0], north - at_start[1]


def hold(problem: Problem, headings_deg: Array, speed_mps: float) -> Rollouts:
    """Each heading held to the horizon, and never homing."""
    count, horizon_s = len(headings_deg), problem.times_s[-1]
    table, legs = np.empty((7, 1, count), np.float32), np.zeros((count, LEGS, 3), np.float32)
    table[:, 0].T[:] = problem.start_s, *problem.start_m, *problem.start, 0, speed_mps
    legs[:, 0] = 0, speed_mps, horizon_s
    table[5, 0] = legs[:, 0, HEADING] = headings_deg
    ends_s = np.full(count, horizon_s)
    plans, sailed = (
        Plans(legs, np.full(count, Source.SEARCH), np.zeros(count)),
        np.ones((1, count), bool),
    )
    return Rollouts(problem, plans, table, sailed, ~sailed, ends_s, ends_s, 0 * ends_s)


def sail(problem: Problem, plans: Plans) -> Rollouts:
    """A rare plan that will not come home is left at sea, and counted very late."""
    handling, count, horizon_s = problem.handling, len(plans), problem.times_s[-1]
    first = (problem.start_s, *problem.start_m, *problem.start, *problem.order)
    state = State(*np.repeat(np.array(first, np.float32)[:, None], count, axis=1))
    arrived, own_legs = np.zeros(count, bool), int(plans.used.max())
    moored_s = _moored_s(problem, plans)
    last_aim_m = np.float32(problem.arrival_radius_m) * pair(plans.aim.real, plans.aim.imag)
    table, sailed, homing = [], [], []

    def place_m() -> Array:
        set_east, set_north = _set_m(problem, state.time_s, moored_s)
        return pair(state.east_m + set_east, state.north_m + set_north)

    for n in range(own_legs + MOST_HOMING_LEGS):
        going = ~arrived & (state.time_s < horizon_s)
        # A few plans that go round in circles would double the cost of the whole batch.
        few = n > own_legs and going.sum() < _STRAGGLERS * count
        if not going.any() or (few and not going[[HELD, DIRECT]].any()):
            state = state._replace(time_s=state.time_s + going * horizon_s)
            break
        course, wanted, seconds = plans.legs[:, min(n, LEGS - 1)].T
        free = (seconds > 0) & (n < own_legs)
        home, arrives = ~free | np.isnan(course), np.zeros(count, bool)
        if (home & going).any():
            leg = homing_leg(problem, state, place_m(), last_aim_m)
            course = np.where(home, leg.heading_deg, course)
            eased = free & (wanted < leg.speed_mps - 0.01)
            wanted = np.where(home & ~eased, leg.speed_mps, wanted)
            limited = ~home | eased | (free & (seconds < leg.lasts_s))
            seconds, arrives = np.where(limited, seconds, leg.lasts_s), leg.arrives & ~limited
        steered = going & (wanted > 0)  # stopped, she cannot be steered
        order = np.where(steered, course, state.ordered_deg), np.where(going, wanted, state[6])
        table.append((*state[:5], *order))
        sailed.append(going)
        homing.append(home)
        seconds = seconds * going
        heading, speed, east, north = handling.advance(*state[3:5], *order, seconds)
        place = state.east_m + east, state.north_m + north
        state = State(state.time_s + seconds, *place, heading, speed, *order)
        arrived |= arrives & going
    arrival_s = state.time_s
    if not arrived.all():
        left_m = np.abs(problem.guide.to_go_m(place_m()) - problem.arrival_radius_m)
        arrival_s = arrival_s + ~arrived * handling.running_s(state[4], problem.cruise_mps, left_m)
    legs = np.ascontiguousarray(np.array(table, np.float32).transpose(1, 0, 2))
    flags = np.array(sailed), np.array(homing)
    return Rollouts(
        problem, plans, legs, *flags, arrival_s.astype(np.float32), state.time_s, state[4] * arrived
    )
