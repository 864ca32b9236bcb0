"""The orders given so far, and where they will have put her when a new one takes effect."""

from collections import deque
from typing import NamedTuple

import numpy as np

from onboard.advice.lag import Lag
from onboard.events import SLICE_S
from onboard.geo import Array, signed_deg, vector
from onboard.motion import FULL_STEERAGE_MPS, Handling, make_way

NEW_ORDER_DEG = 5.0
NEW_ORDER_MPS = 0.25
LATE_S = 2.0 * SLICE_S


class Way(NamedTuple):
    """A heading and a speed through the water."""

    heading_deg: float
    speed_mps: float


class Start(NamedTuple):
    """Her way and place when a new order takes effect."""

    way: Way
    position_m: Array
    late_s: float = 0.0  # beyond the helm delay


class Helm:
    def __init__(self, lag: Lag) -> None:
        self._lag = lag
        self._given: deque[tuple[float, Way]] = deque(maxlen=16)  # each with its time of effect
        self._expected: tuple[Way, Way] | None = None
        self._speed_reached_s = 0.0
        self.following = True

    @property
    def handling(self) -> Handling:
        return self._lag.handling

    @property
    def order(self) -> Way | None:
        return self._given[-1][1] if self._given else None

    def settled_speed_mps(self, now_s: float) -> float | None:
        if self.order is None or now_s <= self._speed_reached_s or not self.following:
            return None
        return self.order.speed_mps

    def _run(self, now_s: float, way: Way, seconds: float, late_s: float = 0.0) -> Start:
        east_m = north_m = 0.0
        acting, at_s, end_s = way, now_s, now_s + seconds
        for effect_s, order in (*self._given, (end_s, way)):
            if (lasting_s := min(effect_s + late_s, end_s) - at_s) > 0:
                heading, speed, east, north = make_way(self.handling, *way, *acting, lasting_s)
                way, at_s = Way(float(heading), float(speed)), at_s + lasting_s
                east_m, north_m = east_m + east, north_m + north
            acting = order
        return Start(way, np.array([east_m, north_m]), late_s)

    def after_delay(self, now_s: float, way: Way) -> list[Start]:
        """Where a new order may find her, from here and in still water. Call it once in each slice.

        The first is expected. A helm that is not following is expected to hold on, but may take up
        the order in force at any moment. That one, or one that was slow last time, may be late.
        """
        self._lag.watch(now_s, way.heading_deg)
        if self._expected:
            before, expected = self._expected
            asked = signed_deg(expected.heading_deg - before.heading_deg)
            pushed = expected.speed_mps - before.speed_mps
            if abs(asked) > 3:
                self.following = signed_deg(way.heading_deg - before.heading_deg) / asked > 0.25
            elif abs(pushed) > 0.15:
                self.following = (way.speed_mps - before.speed_mps) / pushed > 0.25
        delay_s = self.handling.helm_delay_s
        lates_s = [0, LATE_S] if self._lag.suspect or not self.following else [0]
        obeying = [self._run(now_s, way, delay_s + late_s, late_s) for late_s in lates_s]
        if self.following:
            return obeying
        held_mps = vector(way.speed_mps, way.heading_deg)
        return [
            *(Start(way, held_mps * (delay_s + late_s), late_s) for late_s in lates_s),
            *obeying,
        ]

    def give(self, now_s: float, way: Way, order: Way) -> None:
        effect_s = now_s + self.handling.helm_delay_s
        if self.order is None or self.order.speed_mps != order.speed_mps:
            gaining_s = abs(order.speed_mps - way.speed_mps) / self.handling.acceleration_mps2
            self._speed_reached_s = effect_s + gaining_s + SLICE_S
        if order != self.order:
            steady = self.order and abs(signed_deg(way.heading_deg - self.order.heading_deg)) < 3
            if steady and self.following and way.speed_mps > FULL_STEERAGE_MPS:
                self._lag.start(now_s, way.heading_deg, order.heading_deg)
            self._given.append((effect_s, order))
        self._expected = way, self._run(now_s, way, SLICE_S).way
