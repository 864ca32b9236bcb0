"""The orders given so far, what the helm does with them, and where a new one will find own ship."""

import math
from collections import deque
from typing import NamedTuple

import numpy as np

from onboard.advice.tuning import Tuning
from onboard.events import SLICE_S
from onboard.geo import Array, signed_deg
from onboard.motion import FULL_STEERAGE_MPS, Handling

_ASKED_DEG, _ASKED_MPS = 3.0, 0.15  # a slice in which less is expected of her shows nothing
_ANSWERED = 0.25  # the share of what was expected that counts as an answer
_SMARTLY = 0.55  # and as a turn made to order, rather than one of the master's own
_HARD_OVER = 0.8  # of her full rate of turn
_REAL_TURN_DEG = 12.0
_UNASKED_MPS = 1.0  # speed gained beyond every order
_MOST_DELAYS = 3.5  # of the usual: no helm that follows is later
_PATIENCE_S = 90.0  # an order that is left so much longer is not going to be followed


class Way(NamedTuple):
    """A heading and a speed through the water."""

    heading_deg: float
    speed_mps: float


def differs(order: Way, other: Way, tuning: Tuning) -> bool:
    """Whether a person must act to change from one to the other."""
    turn_deg = abs(signed_deg(order.heading_deg - other.heading_deg))
    pushed_mps = abs(order.speed_mps - other.speed_mps)
    return turn_deg >= tuning.new_order_deg or pushed_mps > tuning.new_order_mps


class Motion(NamedTuple):
    heading_deg: float
    speed_mps: float  # through the water
    swing_deg_s: float = 0.0
    slide_deg: float = 0.0  # how far her head is to starboard of her track through the water


class Start(NamedTuple):
    """Where a ship with no lag would be, to end up where own ship will under a new order."""

    in_s: float
    way: Way
    made_m: Array  # through the water, from here


class Helm:
    def __init__(self, *, own_way: bool = False) -> None:
        self._given: deque[tuple[float, Way]] = deque(maxlen=32)
        self._expected: tuple[Motion, Motion] | None = None  # at the last slice, and at this one
        self._speed_reached_s, self._speed_taken = 0.0, False
        self._unanswered: tuple[float, float] | None = None  # since when, and her heading then
        self._hastened_mps = 0.0
        self.following = True
        self.answering = False  # she is swinging towards the order
        self.own_way = own_way  # the master steers as he thinks best

    @property
    def order(self) -> Way | None:
        return self._given[-1][1] if self._given else None

    def order_at(self, time_s: float) -> tuple[float, Way] | None:
        """The order that was showing then, and when it was given."""
        return next((given for given in reversed(self._given) if given[0] <= time_s), None)

    @property
    def expected(self) -> tuple[Motion, Motion] | None:
        """Her motion at the last slice, and what it should be now, while the helm follows."""
        return self._expected if self.following and not self.own_way else None

    def settled_speed_mps(self, now_s: float) -> float | None:
        """The speed ordered, once she has had time to reach it."""
        settled = self.expected and self.order and now_s > self._speed_reached_s
        return self.order.speed_mps if settled and self.order else None

    def watch(self, handling: Handling, now_s: float, motion: Motion, *, by_eye: bool) -> None:
        """Call it once in each slice. `by_eye` is true where no course is being ordered."""
        if self._expected is None or by_eye:
            self._unanswered, self.answering = None, False
            return
        (before, expected), order = self._expected, self._given[-1][1]
        turned_deg = signed_deg(motion.heading_deg - before.heading_deg)
        asked_deg = signed_deg(expected.heading_deg - before.heading_deg)
        asked_mps = expected.speed_mps - before.speed_mps
        to_turn_deg = signed_deg(order.heading_deg - motion.heading_deg)
        on_heading = abs(to_turn_deg) < 2 * _ASKED_DEG
        on_speed = abs(order.speed_mps - before.speed_mps) < max(0.5, 0.12 * order.speed_mps)
        made = turned_deg / asked_deg if abs(asked_deg) > _ASKED_DEG else None
        if made is not None:
            self.following = made > _ANSWERED
            self._speed_taken |= self.following
        elif abs(asked_mps) > _ASKED_MPS and not (self._speed_taken or on_speed):
            answered = (motion.speed_mps - before.speed_mps) / asked_mps > _ANSWERED
            self.following = self._speed_taken = answered
        elif on_heading:
            self.following |= self._speed_taken or on_speed

        smartly = abs(asked_deg) > _ASKED_DEG / 3 and turned_deg / asked_deg > _SMARTLY
        hard_over = abs(handling.turning_s(turned_deg)) > _HARD_OVER * SLICE_S
        if self.answering and smartly and hard_over and on_speed:
            self.own_way = False  # he is doing as he was asked
        if self.answering and on_heading and abs(turned_deg) < 1:
            self.own_way &= not on_speed
            self.answering = False
        elif not (self.answering and on_heading):
            self.answering = smartly and (self.answering or abs(to_turn_deg) > _REAL_TURN_DEG)
        self._watch_master(handling, now_s, motion, before, smartly=smartly)

    def _watch_master(
        self, handling: Handling, now_s: float, motion: Motion, before: Motion, *, smartly: bool
    ) -> None:
        """He has his own way once he is seen to con her, and not as any recent order says.

        A helm that does nothing at all may only be late.
        """
        since_s = now_s - _MOST_DELAYS * handling.helm_delay_s - SLICE_S
        recent = [order for given_s, order in self._given if given_s > since_s]
        if not (earlier := self.order_at(since_s)):
            return
        headings_deg, speeds_mps = zip(earlier[1], *recent, strict=True)
        offs_deg = [signed_deg(heading - motion.heading_deg) for heading in headings_deg]
        astray = not smartly and (min(offs_deg) > 2 * _ASKED_DEG or max(offs_deg) < -2 * _ASKED_DEG)
        astray &= min(motion.speed_mps, *speeds_mps) > FULL_STEERAGE_MPS
        too_fast = motion.speed_mps > max(*speeds_mps, before.speed_mps) + _ASKED_MPS
        self._hastened_mps = (self._hastened_mps + motion.speed_mps - before.speed_mps) * too_fast
        self._unanswered = (self._unanswered or (now_s, before.heading_deg)) if astray else None
        if self._unanswered:
            began_s, from_deg = self._unanswered
            conned = abs(signed_deg(motion.heading_deg - from_deg)) > 2 * _ASKED_DEG
            self.own_way |= now_s - began_s > (SLICE_S if conned else _PATIENCE_S)
        self.own_way |= self._hastened_mps > _UNASKED_MPS

    def _run(
        self, handling: Handling, now_s: float, motion: Motion, seconds: int, *, obeying: bool
    ) -> tuple[Motion, complex]:
        """Her motion some seconds on, and the metres made: north, and east as the imaginary."""
        heading, speed, swing, slide = motion
        order, made_m = Way(heading + swing * handling.yaw_lag_s, speed), 0j
        for second in range(seconds):
            if obeying and (given := self.order_at(now_s + second - handling.helm_delay_s)):
                order = given[1]
            to_turn_deg = signed_deg(order.heading_deg - heading)
            swing, speed = handling.swing(to_turn_deg, swing, speed, order.speed_mps)
            heading += swing
            slide = (slide + swing) * handling.slide_lag_s / (1 + handling.slide_lag_s)
            made_m += _metres(speed, heading - slide)
        return Motion(heading, speed, swing, slide), made_m

    def start(self, handling: Handling, now_s: float, motion: Motion) -> Start:
        """A helm that has not taken up the last order is expected to hold on until the next."""
        delay_s = round(handling.helm_delay_s)
        obeying = self.following and (self.answering or not self.own_way)
        (heading, speed, swing, slide), made_m = self._run(
            handling, now_s, motion, delay_s, obeying=obeying
        )
        made_m += _metres(speed * handling.slide_lag_s, heading - slide)
        made_m += _metres(speed * handling.yaw_lag_s, heading)
        way = Way((heading + swing * handling.yaw_lag_s) % 360, speed)
        return Start(delay_s + handling.turn_lag_s, way, np.array([made_m.imag, made_m.real]))

    def give(self, handling: Handling, now_s: float, motion: Motion, order: Way) -> None:
        if self.order is None or abs(self.order.speed_mps - order.speed_mps) > _ASKED_MPS:
            changing_s = handling.changing_s(motion.speed_mps, order.speed_mps)
            self._speed_reached_s = now_s + handling.helm_delay_s + changing_s + 2 * SLICE_S
            self._speed_taken = False
        if order != self.order:
            self._given.append((now_s, order))
        self._expected = motion, self._run(handling, now_s, motion, SLICE_S, obeying=True)[0]


def _metres(length_m: float, bearing_deg: float) -> complex:
    angle = math.radians(bearing_deg)
    return complex(length_m * math.cos(angle), length_m * math.sin(angle))
