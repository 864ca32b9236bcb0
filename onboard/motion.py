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
