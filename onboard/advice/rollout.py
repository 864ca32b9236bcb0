"""Sail many plans at once with the ship's own dynamics, each on to the destination."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from onboard.advice.homing import homing_leg
from onboard.advice.plans import DIRECT, HELD, LEGS, Plans
from onboard.advice.situation import Situation
from onboard.geo import Array, pair, signed_deg
from onboard.motion import make_way

MOST_HOMING_LEGS = 6
_STRAGGLERS = 0.06


@dataclass(frozen=True, slots=True)
class Passages:
    """The legs as sailed, homing ones included. Arrays are (legs, plans) unless they say so."""

    situation: Situation
    plans: Plans
    # (7, legs, plans): each leg's start time, east, north, heading, speed, and then its order
    table: Array
    sailed: Array
    homing: Array
    arrival_s: Array  # (plans,); an estimate where it lies beyond the horizon
    arrival_mps: Array  # (plans,); zero in that case

    def __getitem__(self, plans: Array) -> Self:
        arrays = self.table, self.sailed, self.homing, self.arrival_s, self.arrival_mps
        return type(self)(self.situation, self.plans[plans], *(a.take(plans, -1) for a in arrays))

    @property
    def start_s(self) -> Array:
        return self.table[0]

    @property
    def start_mps(self) -> Array:
        return self.table[4]

    @property
    def turns_deg(self) -> Array:
        before_deg = np.float32(self.situation.order.heading_deg)
        return signed_deg(np.diff(self.ordered_deg, axis=0, prepend=before_deg))

    @property
    def ordered_deg(self) -> Array:
        return self.table[5]

    @property
    def ordered_mps(self) -> Array:
        return self.table[6]

    def at(self, times_s: Array) -> tuple[Array, Array, Array, Array]:
        """Heading, speed, east and north at times of shape (times, plans) or (times, 1)."""
        situation, plans = self.situation, len(self.arrival_s)
        delay_s = situation.handling.helm_delay_s
        leg = np.zeros((len(times_s), plans), np.intp)
        for start_s in self.start_s[1:]:
            leg += times_s > start_s
        legs = self.table.reshape(7, -1).take(leg * plans + np.arange(plans), axis=1)
        begun_s, east, north, heading, speed, ordered_deg, ordered_mps = legs
        way = heading, speed, ordered_deg, ordered_mps
        seconds = np.maximum(times_s - begun_s, 0)
        heading, speed, made_east, made_north = make_way(situation.handling, *way, seconds)
        # Until the helm delay is over, she is still on her way to where the first leg starts.
        early = np.maximum(1 - times_s / max(delay_s, 1e-3), 0)
        short_m, set_mps = situation.here_m - situation.start_m, situation.current_mps
        set_s = _adrift_s(situation, leg, ordered_mps, seconds)
        east = east + made_east + set_mps[0] * set_s + short_m[0] * early
        north = north + made_north + set_mps[1] * set_s + short_m[1] * early
        return heading, speed, east, north


def _adrift_s(situation: Situation, leg: Array | int, ordered_mps: Array, seconds: Array) -> Array:
    """How long the current sets her in a leg: not at all while she waits at the berth."""
    return seconds * ((leg > 0) | (ordered_mps > 0)) if situation.berthed else seconds


def sail(situation: Situation, plans: Plans) -> Passages:
    """A rare plan that will not come home is left at sea, and counted very late."""
    handling, count, horizon_s = situation.handling, len(plans), situation.times_s[-1]
    state = (handling.helm_delay_s, *situation.start_m, *situation.start, *situation.order)
    time_s, east, north, heading, speed, ordered_deg, ordered_mps = np.repeat(
        np.array(state, np.float32)[:, None], count, axis=1
    )
    arrived = np.zeros(count, bool)
    own_legs = int(plans.used.max())
    table, sailed, homing = [], [], []
    for n in range(own_legs + MOST_HOMING_LEGS):
        going = ~arrived & (time_s < horizon_s)
        # A few plans that go round in circles would double the cost of the whole batch.
        abandoned = (
            n > own_legs and going.sum() < _STRAGGLERS * count and not going[[HELD, DIRECT]].any()
        )
        if abandoned or not going.any():
            time_s = time_s + going * horizon_s
            break
        course, wanted, seconds = plans.legs[:, min(n, LEGS - 1)].T
        free = (seconds > 0) & (n < own_legs)
        home = ~free | np.isnan(course)
        arrives = np.zeros(count, bool)
        if (home & going).any():
            way = (heading, speed, ordered_deg, ordered_mps)
            home_deg, home_mps, home_s, arrives = homing_leg(situation, east, north, way)
            course = np.where(home, home_deg, course)
            eased = free & (wanted < home_mps - 0.01)
            wanted = np.where(home & ~eased, home_mps, wanted)
            limited = ~home | eased | (free & (seconds < home_s))
            seconds, arrives = np.where(limited, seconds, home_s), arrives & ~limited
        course = np.where(wanted == 0, ordered_deg, course)  # stopped, she cannot be steered
        ordered_deg = np.where(going, course, ordered_deg)
        ordered_mps = np.where(going, wanted, ordered_mps)
        table.append((time_s, east, north, heading, speed, ordered_deg, ordered_mps))
        sailed.append(going)
        homing.append(home)
        seconds = seconds * going
        heading, speed, made_east, made_north = make_way(
            handling, heading, speed, ordered_deg, ordered_mps, seconds
        )
        set_s = _adrift_s(situation, n, ordered_mps, seconds)
        east = east + made_east + situation.current_mps[0] * set_s
        north = north + made_north + situation.current_mps[1] * set_s
        time_s, arrived = time_s + seconds, arrived | (arrives & going)
    if not arrived.all():
        service = handling.service_speed_mps
        gathering_s = (service - speed) ** 2 / (2 * handling.acceleration_mps2 * service)
        left_m = situation.fairway.to_go_m(pair(east, north)) - situation.arrival_radius_m
        time_s = np.where(arrived, time_s, time_s + np.abs(left_m) / service + gathering_s)
    legs = np.ascontiguousarray(np.array(table, np.float32).transpose(1, 0, 2))
    flags = np.array(sailed), np.array(homing)
    return Passages(situation, plans, legs, *flags, time_s, speed * arrived)
