"""The ship model: how own ship answers the helm. Nothing else reads her turn rate or acceleration.

Her head follows the helm with one lag, and her track follows her head with another. Such a ship
ends up just where a ship with no lag would, given the same orders that much later. So `swing`
follows the lags through the next few seconds, and `advance` sails whole legs in closed form.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np

from onboard.geo import signed_deg

FULL_STEERAGE_MPS = 1.0
_FULL_TURN_DEG = 60.0  # a smaller turn is over before it has taken off all that it would


def _limited(value: Any, limit: Any) -> Any:
    """Within plus and minus the limit. It is as quick for one number as for an array."""
    return (abs(value + limit) - abs(value - limit)) / 2


@dataclass(frozen=True, slots=True)
class Handling:
    """Each field is a number, or an array with one entry for each ship."""

    service_speed_mps: Any
    turn_rate_deg_s: Any
    acceleration_mps2: Any
    helm_delay_s: Any
    yaw_lag_s: Any = 0.0
    slide_lag_s: Any = 0.0
    turn_loss: Any = 0.0  # the share of her speed that a full turn takes off

    @property
    def turn_lag_s(self) -> Any:
        return self.yaw_lag_s + self.slide_lag_s

    def turning_s(self, turn_deg: Any) -> Any:
        return turn_deg / self.turn_rate_deg_s

    def circle_m(self, speed_mps: Any) -> Any:
        """The radius of her turning circle."""
        return speed_mps * (180 / np.pi) / self.turn_rate_deg_s

    def changing_s(self, from_mps: Any, to_mps: Any) -> Any:
        return abs(to_mps - from_mps) / self.acceleration_mps2

    def stopping_m(self, from_mps: Any, to_mps: Any = 0.0) -> Any:
        """How far she runs while she slows from one speed to the other."""
        return (from_mps * from_mps - to_mps * to_mps) / (2 * self.acceleration_mps2)

    def speed_after_s(self, speed_mps: Any, ordered_mps: Any, seconds: Any) -> Any:
        push = self.acceleration_mps2 * seconds
        return speed_mps + np.minimum(np.maximum(ordered_mps - speed_mps, -push), push)

    def speed_after_m(self, speed_mps: Any, ordered_mps: Any, run_m: Any) -> Any:
        push = 2 * self.acceleration_mps2 * run_m
        change = np.minimum(np.maximum(ordered_mps**2 - speed_mps**2, -push), push)
        return np.sqrt(np.maximum(speed_mps**2 + change, 0))

    def running_s(self, speed_mps: Any, ordered_mps: Any, run_m: Any) -> Any:
        """How long a straight run takes under an order that is not to stop."""
        reached_mps = self.speed_after_m(speed_mps, ordered_mps, run_m)
        rest_m = run_m - abs(self.stopping_m(speed_mps, reached_mps))
        return self.changing_s(speed_mps, reached_mps) + rest_m / ordered_mps

    def swing(
        self, to_turn_deg: Any, swing_deg_s: Any, speed_mps: Any, ordered_mps: Any
    ) -> tuple[Any, Any]:
        """Her rate of turn and her speed a second later. The helm meets her in good time."""
        lag_s = self.yaw_lag_s
        most_deg_s = self.turn_rate_deg_s * _limited(speed_mps / FULL_STEERAGE_MPS, 1.0)
        wanted = _limited((to_turn_deg - swing_deg_s * lag_s) / (1 + lag_s / 3), most_deg_s)
        ordered_mps = ordered_mps * (1 - self.turn_loss * abs(swing_deg_s) / self.turn_rate_deg_s)
        speed_mps = speed_mps + _limited(ordered_mps - speed_mps, self.acceleration_mps2)
        return swing_deg_s + (wanted - swing_deg_s) / (1 + lag_s), speed_mps

    def advance(
        self, course_deg: Any, speed_mps: Any, ordered_deg: Any, ordered_mps: Any, seconds: Any
    ) -> tuple[Any, Any, Any, Any]:
        """Course, speed, and metres made east and north through the water, under one order.

        It is an arc and then a straight run, so a long leg costs no more than a short. The course
        is not wrapped, so its difference from `course_deg` is the turn that she made.
        """
        push, rate = self.acceleration_mps2, self.turn_rate_deg_s
        speed = self.speed_after_s(speed_mps, ordered_mps, seconds)
        steerage = np.minimum((speed_mps + speed) * (0.5 / FULL_STEERAGE_MPS), 1.0)
        swing = rate * seconds * steerage
        turn = np.minimum(np.maximum(signed_deg(ordered_deg - course_deg), -swing), swing)
        course, gained = course_deg + turn, speed - speed_mps
        gaining_s = np.abs(gained) / push
        # The engines answer at once, so they are ahead of the turn by its lag.
        run_m = np.maximum(speed * seconds - gained * (gaining_s / 2 - self.turn_lag_s), 0)

        gathering_s = np.maximum(FULL_STEERAGE_MPS - speed_mps, 0) ** 2 / (2 * push)
        turning_s = np.minimum(np.abs(turn) / rate + gathering_s, seconds)
        both_s = np.minimum(turning_s, gaining_s)
        gained_turning = np.copysign(push * both_s, gained)
        arc_m = (speed_mps + gained_turning) * turning_s - gained_turning * both_s / 2

        half = turn * (np.pi / 360) + 1e-6
        lost = self.turn_loss * np.minimum(np.abs(turn) / _FULL_TURN_DEG, 1)
        chord_m = arc_m * (1 - lost) * np.sin(half) / half
        # Gathering way, she makes more of her ground late in the turn.
        lean = gained_turning / (6 * speed_mps + 3 * gained_turning + 1e-6)
        straight = course * (np.pi / 180)
        chord = straight - half * (1 - lean)
        straight_m = run_m - arc_m
        east_m = chord_m * np.sin(chord) + straight_m * np.sin(straight)
        north_m = chord_m * np.cos(chord) + straight_m * np.cos(straight)
        return course, speed, east_m, north_m
