import numpy as np
import pytest

from onboard.advice.predict.pattern.inputs import RELATIVE_LAYOUT, relative_inputs
from onboard.advice.predict.pattern.model import sight
from onboard.errors import UserError
from onboard.shore.history import open_history
from onboard.shore.training.pattern.crossings import find_samples
from onboard.shore.training.pattern.scores import constant_velocity
from tests.support import pattern
from tests.support.pattern import BUS, FERRY, FRAME, bus_plan, ferry_plan, steady

NOON_S = pattern.MIDNIGHT_S + 43_200


@pytest.fixture
def samples_of(tmp_path):
    def find(ferry, other, step_s=30):
        (tmp_path / "ships.csv").write_text(pattern.VESSELS)
        tracks = pattern.write_tracks(
            tmp_path / "tracks.csv", [(FERRY, ferry), (BUS, other)], step_s, 0
        )
        with open_history([tracks], tmp_path / "ships.csv") as history:
            return find_samples(history)

    return find


def test_a_crossing_is_seen_three_times_before_the_first_ship_gets_there(samples_of):
    samples = samples_of(ferry_plan(NOON_S), bus_plan(NOON_S), step_s=20)
    assert samples.lead_s.tolist() == [60, 120, 180]
    assert samples.time_s == pytest.approx([NOON_S + 300] * 3, abs=0.1)
    assert (samples.target.time_s <= samples.time_s - samples.lead_s).all()
    assert samples.ahead.all()
    assert FRAME.to_metres(*samples.point[0]) == pytest.approx([0, 0], abs=1)
    assert FRAME.to_metres(*samples.destination[0]) == pytest.approx(pattern.EAST_BERTH_M, abs=1)
    # Until she is seen to have stopped at her pier, the bus seems to be first.
    assert constant_velocity(samples).tolist() == [True, False, False]


@pytest.mark.parametrize(
    ("course_deg", "speed_kn", "after_s", "counts"),
    [
        (32, 6, 100, True),
        (148, 6, -100, True),
        (28, 6, 100, False),
        (152, 6, 100, False),
        (90, 2.8, 100, False),
        (90, 4, 580, True),
        (90, 4, 620, False),
        (90, 20, 170, True),
        (90, 20, 190, False),  # over a mile off when the ferry gets there
    ],
)
def test_the_limits_of_a_crossing(samples_of, course_deg, speed_kn, after_s, counts):
    ferry = steady(0, 0, 0, 4, NOON_S)
    other = steady(0, 0, course_deg, speed_kn * 1852 / 3600, NOON_S + after_s)
    if counts:
        assert samples_of(ferry, other).ahead.tolist() == [after_s > 0] * 3
    else:
        with pytest.raises(UserError, match="no ferry crossings"):
            samples_of(ferry, other)


def test_the_inputs_know_nothing_of_what_the_target_does_next(samples_of):
    waits, hurries = bus_plan(NOON_S), bus_plan(NOON_S)
    hurries[2:, 0] -= 140  # she leaves the pier just after the last sighting
    ferry = ferry_plan(NOON_S - 1)
    one, other = (samples_of(ferry, bus, 20) for bus in (waits, hurries))
    assert np.array_equal(relative_inputs(*one[:2]), relative_inputs(*other[:2]))
    assert not np.array_equal(one.later_m, other.later_m)


def test_sparse_history_and_a_live_trail_give_the_same_inputs(samples_of):
    ferry, other = steady(0, 0, 10, 4, NOON_S), steady(0, 0, 95, 3, NOON_S + 110)
    samples = samples_of(ferry, other, step_s=70)
    scene = pattern.scene_of(ferry, other, now_s=NOON_S - 60)
    ships = sight(scene, scene.own, np.array([0]))
    live = relative_inputs(ships.take([0]), ships.take([1]))
    own, target = (ship.take([0]) for ship in (samples.own, samples.target))
    ashore = relative_inputs(own, target)
    same = np.isclose(live, ashore, rtol=0.01, atol=0.05)[0]
    assert [name for name, alike in zip(RELATIVE_LAYOUT, same, strict=True) if not alike] == [
        "own_age_s",
        "target_age_s",
    ]
