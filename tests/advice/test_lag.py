import pytest
from onboard.advice.lag import Lag

from onboard.motion import Handling

HANDLING = Handling(4.0, 2.0, 0.05, 5.0)


def answered(lag, delay_s, turn_deg=40):
    lag.start(0, 350, 350 + turn_deg)
    for now_s in range(5, 80, 5):
        made_deg = min(max(now_s - delay_s, 0) * 2, abs(turn_deg))
        lag.watch(now_s, (350 + made_deg * turn_deg / abs(turn_deg)) % 360)
    return lag.handling.helm_delay_s


@pytest.mark.parametrize("turn_deg", [40, -40])
def test_a_helm_is_taken_as_slow_only_while_it_is_slow_twice_running(turn_deg):
    lag = Lag(HANDLING)
    assert [answered(lag, delay_s, turn_deg) for delay_s in (16, 19, 5)] == [5, 16, 5]


def test_one_slow_answer_makes_the_helm_suspect_until_the_next_settles_it():
    lag, suspect = Lag(HANDLING), []
    for delay_s in (16, 5, 16, 16):
        answered(lag, delay_s)
        suspect.append(lag.suspect)
    assert suspect == [True, False, True, False]


@pytest.mark.parametrize("delay_s", [0, 7, 50])
def test_a_prompt_helm_or_an_ignored_order_leaves_the_setting(delay_s):
    lag = Lag(HANDLING)
    assert answered(lag, delay_s) == answered(lag, delay_s) == 5
