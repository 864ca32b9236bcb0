"""Who reads the advice: a robot that is never late, or a person who has other things to watch."""

import math
from typing import Any

import numpy as np

from onboard.geo import KNOT_MPS, signed_deg
from onboard.shore.simulation.model import Scenario

Advice = dict[str, Any]

_DISTRACTED_SHARE = 0.07
_GLANCE_S = (8, 28)
_STRIKING_DEG, _STRIKING_MPS = 8.0, 0.4  # changes that catch the eye with no new order
_WANDER_DEG, _WANDER_S = 1.3, 20.0


def asked(advice: Advice) -> tuple[float, float]:
    """The heading and the speed through the water; with no compass, the course and speed."""
    heading_deg, speed_kn = advice.get("heading_deg"), advice.get("water_speed_kn")
    return (
        advice["course_deg"] if heading_deg is None else heading_deg,
        (advice["speed_kn"] if speed_kn is None else speed_kn) * KNOT_MPS,
    )


class Helm:
    """The robot takes up every slice's advice exactly, after the helm delay."""

    def __init__(self, scenario: Scenario) -> None:
        delay_s = scenario.conditions.helm_delay_s
        self._delay_s = scenario.ship.helm_delay_s if delay_s is None else delay_s
        self._due: list[tuple[int, Advice]] = []
        self.following: Advice | None = None
        self.error_deg = 0.0

    def show(self, second: int, advice: Advice) -> None:
        self._due.append((second + round(self._delay_s), advice))

    def attend(self, second: int) -> None:
        while self._due and self._due[0][0] <= second:
            self.following = self._due.pop(0)[1]


class HumanHelm(Helm):
    """A new order fetches him after a while. He finds lesser changes when he next glances down."""

    def __init__(self, scenario: Scenario) -> None:
        super().__init__(scenario)
        # Two streams, so that his wandering does not depend on how many orders he gets.
        self._rng, self._hand = np.random.default_rng([scenario.seed, *b"helm"]).spawn(2)
        self._shown: Advice | None = None
        self._looks_at_s, self._called = math.inf, False

    def show(self, second: int, advice: Advice) -> None:
        self._shown = advice
        if not self._called and self._strikes(advice):
            late_s = self._delay_s * self._rng.gamma(5, 0.24)
            if self._rng.random() < _DISTRACTED_SHARE:
                late_s += self._rng.uniform(5, 14)
            self._looks_at_s, self._called = second + late_s, True

    def _strikes(self, advice: Advice) -> bool:
        if self.following is None or advice["order_number"] != self.following["order_number"]:
            return True
        (heading_deg, speed_mps), (held_deg, held_mps) = asked(advice), asked(self.following)
        turn_deg = abs(signed_deg(heading_deg - held_deg))
        return turn_deg >= _STRIKING_DEG or abs(speed_mps - held_mps) >= _STRIKING_MPS

    def attend(self, second: int) -> None:
        if second >= self._looks_at_s:
            self.following, self._called = self._shown, False
            self._looks_at_s = second + self._rng.uniform(*_GLANCE_S)
        nudge_deg = _WANDER_DEG * math.sqrt(2 / _WANDER_S) * self._hand.standard_normal()
        self.error_deg += nudge_deg - self.error_deg / _WANDER_S


def helm_for(scenario: Scenario) -> Helm:
    return (HumanHelm if scenario.conditions.helm == "human" else Helm)(scenario)
