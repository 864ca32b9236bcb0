import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from onboard.advice.propose.policy_inputs import LAYOUT, Scale, State, inputs
from onboard.geo import vector
from onboard.motion import Handling


def seen(turned_deg, size):
    rng = np.random.default_rng(4)

    def ships(low, high):
        return vector(size * rng.uniform(low, high, (1, 8)), rng.uniform(0, 360, 8) + turned_deg)

    def one(value):
        return np.array([value], float)

    state = State(
        np.zeros((1, 2)),
        one(20 + turned_deg),
        one(3 * size),
        vector(one(1000 * size), one(turned_deg)),
        one(1000 * size),
        ships(200, 700),
        ships(1, 5),
        np.full((1, 8), 120 * size),
        np.full((1, 8), 0.3),
        ships(10, 90),
        vector(one(0.7 * size), one(80 + turned_deg)),
        one(4 * size),
        one(25),
    )
    handling = Handling(one(4 * size), one(2), one(0.05 * size), 0)
    scale = Scale(handling, one(120 * size), one(50 * size), one(0.7))
    return inputs(state, scale, lambda points: np.full(points.shape[:-1], 60 * size))


@given(st.floats(0, 360), st.floats(0.3, 4))
def test_inputs_are_the_same_on_any_heading_and_at_any_scale(turned_deg, size):
    assert seen(0, 1).shape == (1, len(LAYOUT))
    assert seen(turned_deg, size) == pytest.approx(seen(0, 1), abs=1e-3)
