"""How own ship answers the helm: the one definition for the adviser, training and simulation."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from onboard.geo import signed_deg

FULL_STEERAGE_MPS = 1.0


@dataclass(frozen=True, slots=True)
class Handling:
    """Each field is a number, or an array with one entry for each ship."""

    service_speed_mps: Any
    turn_rate_deg_s: Any
    acceleration_mps2: Any
    helm_delay_s: Any


def answer_helm(
    handling: Handling,
    course_deg: Any,
    speed_mps: Any,
    ordered_deg: Any,
    ordered_mps: Any,
    seconds: Any,
) -> tuple[Any, Any]:
    """Course and speed through the water after some seconds under an order.

    The course is not wrapped, so the difference from `course_deg` is the turn that she made.
    """
    push = handling.acceleration_mps2 * seconds
    speed = speed_mps + np.minimum(np.maximum(ordered_mps - speed_mps, -push), push)
    steerage = np.minimum((speed_mps + speed) * (0.5 / FULL_STEERAGE_MPS), 1.0)
    swing = handling.turn_rate_deg_s * seconds * steerage
    turn = np.minimum(np.maximum(signed_deg(ordered_deg - course_deg), -swing), swing)
    return course_deg + turn, speed


def make_way(
    handling: Handling,
    course_deg: Any,
    speed_mps: Any,
    ordered_deg: Any,
    ordered_mps: Any,
    seconds: Any,
) -> tuple[Any, Any, Any, Any]:
    """`answer_helm`, followed by the metres made east and north through the water.

    It is in closed form, an arc and then a straight run, so a long leg costs no more than a short.
    """
    course, speed = answer_helm(handling, course_deg, speed_mps, ordered_deg, ordered_mps, seconds)
    gained = speed - speed_mps
    gaining_s = np.abs(gained) / handling.acceleration_mps2
    run_m = speed * seconds - gained * gaining_s / 2

    turn = course - course_deg
    gathering_s = np.maximum(FULL_STEERAGE_MPS - speed_mps, 0) ** 2 / handling.acceleration_mps2
    turning_s = np.minimum(np.abs(turn) / handling.turn_rate_deg_s + gathering_s / 2, seconds)
    both_s = np.minimum(turning_s, gaining_s)
    gained_turning = np.copysign(handling.acceleration_mps2 * both_s, gained)
    arc_m = (speed_mps + gained_turning) * turning_s - gained_turning * both_s / 2

    half = np.radians(turn) / 2 + 1e-6
    chord_m = arc_m * np.sin(half) / half
    # Gathering way, she makes more of her ground late in the turn.
    lean = gained_turning / (6 * speed_mps + 3 * gained_turning + 1e-6)
    straight = np.radians(course)
    chord = straight - half * (1 - lean)
    straight_m = run_m - arc_m
    east_m = chord_m * np.sin(chord) + straight_m * np.sin(straight)
    north_m = chord_m * np.cos(chord) + straight_m * np.cos(straight)
    return course, speed, east_m, north_m
