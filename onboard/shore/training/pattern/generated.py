"""Generated crossings of ships that alter a little and then hold on, as river traffic does.

A harbour's crossings are nearly all between boats about to turn or stop. Fitted to those alone,
the trees call the side wrong for one in four plain river crossings.
"""

import numpy as np

from onboard.advice.predict.pattern.inputs import WITHIN_S
from onboard.advice.predict.pattern.runs import DEGREE_M, LEGS, Sightings
from onboard.geo import KNOT_MPS, Array, vector

_TIMING_SPREAD = 0.15  # how far, as a share, each ship's arrival strays from its present speed's


def _ships(rng: np.random.Generator, course_deg: Array, altered: Array) -> tuple[Sightings, Array]:
    """Ships bound for 0°N 0°E, and when each really gets there."""
    count = len(course_deg)
    speed_mps = KNOT_MPS * np.where(
        rng.random(count) < 0.8, rng.uniform(2, 12, count), rng.uniform(12, 25, count)
    )
    to_go_s = WITHIN_S * rng.random(count) ** 1.5
    age_s = rng.random(count) * rng.choice([5, 30, 70], count)
    velocity = vector(speed_mps, course_deg)
    east, north = (-velocity * (to_go_s + age_s)[:, None] / DEGREE_M).T
    since = np.sort(rng.random((count, LEGS)), axis=1) * altered[:, None]
    legs = vector(
        speed_mps[:, None] * (1 - since * rng.uniform(-0.3, 1, (count, 1))),
        course_deg[:, None] + since * rng.normal(0, 35, (count, 1)),
    )
    legs += rng.normal(size=legs.shape) * rng.uniform(0, 0.2, (count, 1, 1))
    # A ship that has only just been heard has no legs of its own, or only the first.
    legs = np.where(rng.random((count, 1, 1)) < 0.1, legs[:, :1], legs)
    legs = np.where(rng.random((count, 1, 1)) < 0.1, velocity[:, None], legs)
    nothing = np.zeros(count)
    return (
        Sightings(nothing, nothing, north, east, age_s, velocity, legs, nothing > 0),
        to_go_s * rng.lognormal(0, _TIMING_SPREAD * (1 + altered)),
    )


def river_crossings(count: int, seed: int) -> tuple[Sightings, Sightings, Array]:
    """The ferries, the targets, and whether the ferry passed ahead."""
    rng = np.random.default_rng(seed)
    course_deg = rng.uniform(15, 165, count) * rng.choice([-1, 1], count)
    own, own_s = _ships(rng, np.zeros(count), rng.random(count) < 0.5)
    target, target_s = _ships(rng, course_deg, rng.random(count) < 0.7)
    return own, target, own_s < target_s
