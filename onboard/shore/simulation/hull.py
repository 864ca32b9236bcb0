"""How the simulated ferry moves through the water. It shares nothing with the adviser's model."""

import math

from onboard.geo import KNOT_MPS, signed_deg
from onboard.shore.simulation.model import Scenario

_STEP_S = 0.5
_SWAY_DAMPING = 2.2  # her slide dies away this many times over in a run of one length
_ENGINE_S = 2.0


def _within(value: float, limit: float) -> float:
    return max(-limit, min(limit, value))


class Hull:
    """The ideal hull: she turns and gathers way at steady rates, and goes where she points."""

    def __init__(self, scenario: Scenario) -> None:
        ship, conditions = scenario.ship, scenario.conditions
        self.heading_deg, self.surge_mps = scenario.course_deg % 360, scenario.speed_mps
        self.sway_mps = self.turn_deg_s = 0.0  # both to starboard
        self.service_mps = ship.service_speed_kn * KNOT_MPS
        self._fastest_deg_s = ship.turn_rate_deg_s * conditions.turn_factor
        self._push_mps2 = ship.acceleration_mps2 * conditions.acceleration_factor

    @property
    def velocity_mps(self) -> tuple[float, float]:
        """East and north, through the water."""
        angle = math.radians(self.heading_deg)
        sin, cos = math.sin(angle), math.cos(angle)
        return (
            self.surge_mps * sin + self.sway_mps * cos,
            self.surge_mps * cos - self.sway_mps * sin,
        )

    def steer(self, heading_deg: float, speed_mps: float) -> None:
        """One second under an order. A negative speed is astern."""
        before_mps = self.surge_mps
        self.surge_mps += _within(speed_mps - before_mps, self._push_mps2)
        self._swing(heading_deg, min(abs(before_mps + self.surge_mps) / 2, 1.0))

    def swing(self, heading_deg: float) -> None:
        """One second of turning short round, on thrusters or opposed screws."""
        self.surge_mps -= _within(self.surge_mps, self._push_mps2)
        self.sway_mps = 0.0
        self._swing(heading_deg, 1.0)

    def _swing(self, heading_deg: float, share: float) -> None:
        wanted_deg = signed_deg(heading_deg - self.heading_deg)
        self.turn_deg_s = _within(wanted_deg, share * self._fastest_deg_s)
        self.heading_deg = (self.heading_deg + self.turn_deg_s) % 360


class RudderHull(Hull):
    """Surge, sway and yaw under a propeller and a rudder, which an autopilot works.

    The forces are scaled so that hard over at service speed gives her turn rate, and so that she
    gathers and loses way at her acceleration on average. Her slide, her loss of speed in a turn
    and her slow answer at low speed all follow from them.
    """

    def __init__(self, scenario: Scenario) -> None:
        super().__init__(scenario)
        self._length_m, self._conditions = scenario.length_m, scenario.conditions
        self._hard_over_s = 1.5 + scenario.length_m / 40  # from amidships
        self._rudder = 0.0  # 1 is hard to starboard
        self._thrust_mps2 = self._drag_mps2(self.surge_mps)

    def _drag_mps2(self, speed_mps: float) -> float:
        return 0.6 * self._push_mps2 * speed_mps * abs(speed_mps) / self.service_mps**2

    def steer(self, heading_deg: float, speed_mps: float) -> None:
        for _ in range(round(1 / _STEP_S)):
            # Her screws keep some water moving past the hull and the rudder.
            flow_mps = max(abs(self.surge_mps), 0.5 * self.service_mps)
            self._yaw(heading_deg, self._length_m / flow_mps)
            self._surge_and_sway(speed_mps, self._length_m / flow_mps)

    def _yaw(self, heading_deg: float, length_s: float) -> None:
        inertia_s = self._conditions.yaw_lengths * length_s
        checking_s = 0.6 * inertia_s + 0.7 * self._hard_over_s + 1
        off_deg = signed_deg(heading_deg - self.heading_deg) - checking_s * self.turn_deg_s
        wheel = _within(off_deg / (1.5 * self._fastest_deg_s), 1)
        self._rudder += _within(wheel - self._rudder, _STEP_S / self._hard_over_s)
        way_mps = abs(self.surge_mps)
        bite = 0.7 * min(way_mps / 1.2, 1) + 0.3 * min(way_mps / (0.85 * self.service_mps), 1)
        # Damping grows with the rate of turn, so a little rudder does more than its share.
        damping = 0.7 + 0.3 * abs(self.turn_deg_s) / self._fastest_deg_s
        moment, step = self._fastest_deg_s * bite * self._rudder, _STEP_S / inertia_s
        self.turn_deg_s = (self.turn_deg_s + step * moment) / (1 + step * damping)
        self.heading_deg = (self.heading_deg + _STEP_S * self.turn_deg_s) % 360

    def _surge_and_sway(self, speed_mps: float, length_s: float) -> None:
        turn = math.radians(self.turn_deg_s)
        outwards_mps2 = _SWAY_DAMPING * self._conditions.pivot_lengths * self.surge_mps * turn
        damping = _SWAY_DAMPING / length_s + 3 * abs(self.sway_mps) / self._length_m
        self.sway_mps = (self.sway_mps - _STEP_S * outwards_mps2) / (1 + _STEP_S * damping)
        boost = (speed_mps - self.surge_mps) / (5 * _ENGINE_S)
        if 0 < speed_mps - self.surge_mps < 0.25 * self.service_mps:
            boost *= 1 - 0.95 * abs(self._rudder)  # nobody makes up the way lost in a turn
        lever = self._drag_mps2(speed_mps) + boost
        lever = max(-0.85 * self._push_mps2, min(1.2 * self._push_mps2, lever))
        self._thrust_mps2 += (lever - self._thrust_mps2) * _STEP_S / _ENGINE_S
        resisting_mps2 = self._drag_mps2(self.surge_mps) * (1 + 0.6 * self._rudder**2)
        self.surge_mps += _STEP_S * (self._thrust_mps2 - resisting_mps2 + self.sway_mps * turn)

    def swing(self, heading_deg: float) -> None:
        super().swing(heading_deg)
        self._rudder = self._thrust_mps2 = 0.0


def hull_for(scenario: Scenario) -> Hull:
    return (RudderHull if scenario.conditions.hull == "rudder" else Hull)(scenario)
