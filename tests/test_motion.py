import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from onboard.geo import vector
from onboard.motion import Handling, answer_helm, make_way

FERRY = Handling(5.0, 2.0, 0.05, 0.0)


def test_she_turns_the_short_way_at_her_turn_rate():
    assert answer_helm(FERRY, 350.0, 5.0, 40.0, 5.0, 10.0) == pytest.approx((370, 5))
    assert answer_helm(FERRY, 350.0, 5.0, 340.0, 3.0, 10.0) == pytest.approx((340, 4.5))


def test_stopped_she_has_no_steerage():
    assert make_way(FERRY, 10.0, 0.0, 90.0, 0.0, 60.0) == pytest.approx((10, 0, 0, 0))


@given(
    st.floats(0, 360), st.floats(1, 5), st.floats(-130, 130), st.floats(1, 5), st.integers(1, 200)
)
def test_the_closed_form_agrees_with_small_steps(course, speed, turn, ordered_mps, seconds):
    *_, east, north = make_way(FERRY, course, speed, course + turn, ordered_mps, float(seconds))
    elapsed = np.arange(0.05, seconds, 0.1)
    courses, speeds = answer_helm(FERRY, course, speed, course + turn, ordered_mps, elapsed)
    stepped = vector(speeds, courses).sum(0) * 0.1
    assert np.hypot(*(stepped - (east, north))) < 5
