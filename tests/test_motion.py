from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from onboard.geo import norm, vector
from onboard.motion import Handling

FERRY = Handling(5.0, 2.0, 0.05, 0.0)


def test_she_turns_the_short_way_at_her_turn_rate():
    assert FERRY.advance(350.0, 5.0, 40.0, 5.0, 10.0)[:2] == pytest.approx((370, 5))
    assert FERRY.advance(350.0, 5.0, 340.0, 3.0, 10.0)[:2] == pytest.approx((340, 4.5))


def test_stopped_she_has_no_steerage():
    assert FERRY.advance(10.0, 0.0, 90.0, 0.0, 60.0) == pytest.approx((10, 0, 0, 0))


def test_her_stopping_distance_and_turning_circle_are_those_that_she_sails():
    assert FERRY.advance(0.0, 5.0, 0.0, 0.0, 500.0)[3] == pytest.approx(FERRY.stopping_m(5.0))
    assert FERRY.advance(0.0, 5.0, 90.0, 5.0, 45.0)[2] == pytest.approx(FERRY.circle_m(5.0), 1e-3)
    assert FERRY.running_s(1.0, 5.0, 240 + 500) == pytest.approx(80 + 100)


@given(
    st.floats(0, 360), st.floats(1, 5), st.floats(-130, 130), st.floats(1, 5), st.integers(1, 200)
)
def test_the_closed_form_agrees_with_small_steps(course, speed, turn, ordered_mps, seconds):
    *_, east, north = FERRY.advance(course, speed, course + turn, ordered_mps, float(seconds))
    elapsed = np.arange(0.05, seconds, 0.1)
    courses, speeds, *_ = FERRY.advance(course, speed, course + turn, ordered_mps, elapsed)
    stepped = vector(speeds, courses).sum(0) * 0.1
    assert np.hypot(*(stepped - (east, north))) < 5


@pytest.mark.parametrize("turn_deg", [15, 45, -80])
def test_a_lagging_ship_ends_where_a_prompt_one_would_that_turned_later(turn_deg):
    lagging, heading, swing, place_m = replace(FERRY, yaw_lag_s=6.0), 0.0, 0.0, np.zeros(2)
    for _ in range(126):
        swing, _ = lagging.swing(turn_deg - heading, swing, 5.0, 5.0)
        place_m, heading = place_m + vector(5.0, heading + swing / 2), heading + swing
    assert heading == pytest.approx(turn_deg, abs=0.1)
    later_m = np.array(lagging.advance(0.0, 5.0, turn_deg, 5.0, 120.0)[2:]) + np.array([0, 30])
    assert norm(place_m - later_m) < 9
