import numpy as np
import pytest

from onboard.advice.predict.pattern.inputs import (
    RELATIVE_LAYOUT,
    first_to_cross,
    in_prospect,
    relative_inputs,
)
from onboard.advice.predict.pattern.outlook import sight
from onboard.errors import UserError
from onboard.geo import KNOT_MPS
from onboard.shore.history import open_history
from onboard.shore.training.pattern.samples import find_samples, take
from tests.support import pattern
from tests.support.pattern import BUS, FERRY, FRAME, bus_plan, ferry_plan, steady

NOON_S = pattern.MIDNIGHT_S + 43_200


@pytest.fixture
def asked_of(tmp_path):
    def find(ferry, other, step_s=30, live=False):
        (tmp_path / "ships.csv").write_text(pattern.VESSELS)
        plans = [(FERRY, ferry), (BUS, other)]
        tracks = pattern.write_tracks(tmp_path / "tracks.csv", plans, step_s, 0)
        with open_history([tracks], tmp_path / "ships.csv") as history:
            return find_samples(history, live)[0]

    return find


def test_a_crossing_is_labelled_by_what_happened_and_not_by_the_geometry(asked_of):
    asked = asked_of(ferry_plan(NOON_S), bus_plan(NOON_S), step_s=20)
    assert (asked.time_s - NOON_S).tolist() == [120, 150, 180, 210]  # until the bus is seen stopped
    assert asked.time_s + asked.lead_s == pytest.approx(NOON_S + 300, abs=0.5)
    assert (asked.target.time_s <= asked.time_s).all()
    assert asked.ahead.all()
    assert not first_to_cross(asked.own, asked.target)[:3].any()
    assert FRAME.to_metres(*asked.destination[0]) == pytest.approx(pattern.EAST_BERTH_M, abs=1)


@pytest.mark.parametrize(
    ("course_deg", "speed_kn", "after_s"),
    [(17, 6, 100), (163, 6, -100), (90, 1.7, 100), (90, 4, 500), (90, 20, 170)],
)
def test_the_samples_are_the_moments_at_which_the_model_is_asked_aboard(
    asked_of, course_deg, speed_kn, after_s
):
    ferry = steady(0, 0, 0, 4, NOON_S + 7)
    other = steady(0, 0, course_deg, speed_kn * KNOT_MPS, NOON_S + after_s + 7)
    asked = asked_of(ferry, other)
    aboard_s = [
        now_s
        for now_s in range(NOON_S - 690, NOON_S + 90, 30)
        if len(in_prospect(pattern.scene_of(ferry, other, now_s=now_s, trail_s=5)))
    ]
    assert asked.time_s.tolist() == aboard_s
    assert (asked.ahead == (after_s > 0)).all()


@pytest.mark.parametrize(("course_deg", "speed_kn"), [(12, 6), (168, 6), (90, 1.3)])
def test_tracks_with_no_crossing_are_refused(asked_of, course_deg, speed_kn):
    other = steady(0, 0, course_deg, speed_kn * KNOT_MPS, NOON_S + 100)
    with pytest.raises(UserError, match="no ferry crossings"):
        asked_of(steady(0, 0, 0, 4, NOON_S), other)


def test_the_inputs_know_nothing_of_what_the_target_does_next(asked_of):
    waits, hurries = bus_plan(NOON_S), bus_plan(NOON_S)
    hurries[2:, 0] -= 170
    one, other = (asked_of(ferry_plan(NOON_S), bus, 20) for bus in (waits, hurries))
    other = take(other, np.isin(other.time_s, one.time_s))
    assert np.array_equal(
        relative_inputs(one.own, one.target), relative_inputs(other.own, other.target)
    )
    assert one.ahead.all()
    assert not other.ahead.any()


@pytest.mark.parametrize("live", [False, True])
def test_sparse_history_and_a_live_trail_give_the_same_inputs(asked_of, live):
    ferry, other = steady(0, 0, 10, 4, NOON_S), steady(0, 0, 95, 3, NOON_S + 110)
    asked = asked_of(ferry, other, step_s=70, live=live)
    asked = take(asked, asked.time_s == NOON_S - 60)
    scene = pattern.scene_of(ferry, other, now_s=NOON_S - 60)
    ships = sight(scene, np.array([0]), scene.own)
    aboard = relative_inputs(ships.take([0]), ships.take([1]))
    same = np.isclose(aboard, relative_inputs(asked.own, asked.target), rtol=0.01, atol=0.1)[0]
    assert {RELATIVE_LAYOUT[n] for n in np.flatnonzero(~same)} <= {"own_age_s", "target_age_s"}
    assert asked.target.velocity_lags.tolist() == [not live]
