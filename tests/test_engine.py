import math
import shutil
import subprocess
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from onboard.advice.adviser import Adviser
from onboard.assets import MODELS
from onboard.errors import UserError
from onboard.picture.tracker import Tracker
from tests.support.engine import River, Vessel
from tests.support.schemas import validate


def crossing(**options):
    """She is 100 s from the crossing point, and the ferry is 150 s from it."""
    return River(Vessel(0, 200, 0, 10), Vessel(514.4, 971.7, 270, 10, "ALICE"), **options)


def test_the_figures_of_a_crossing_ship_agree_with_arithmetic():
    target = crossing().run(2)[0]["targets"][0]
    expected = {
        "range_m": math.hypot(514.4, 771.7),
        "bearing_deg": 33.7,
        "dcpa_m": 257.2 / math.sqrt(2),
        "tcpa_s": 125,
        "bcr_m": 257.2,
        "bct_s": 100,
        "sog_kn": 10,
        "cog_deg": 270,
        "length_m": 40,
        "domain_m": 90,
    }
    assert {name: target[name] for name in expected} == pytest.approx(expected, abs=0.6)
    assert target["cpa_lat"] == pytest.approx(target["lat"], abs=1e-6)
    assert (target["cpa_lon"] - target["lon"]) * 84_500 == pytest.approx(-643, abs=3)
    assert (target["grade"], target["cpa_grade"], target["encounter"]) == (
        3,
        3,
        "crossing_give_way",
    )
    assert (target["mmsi"], target["name"], target["class"]) == (366_000_001, "ALICE", "A")
    assert target["pattern"] is target["bow_probability"] is None


def test_once_past_the_closest_to_come_is_the_present_range():
    target = River(Vessel(0, 0, 0, 10), Vessel(10, -150, 180, 10)).run(2)[0]["targets"][0]
    assert target["tcpa_s"] < 0
    assert target["dcpa_m"] == pytest.approx(10, abs=0.5)
    assert (target["grade"], target["cpa_grade"]) == (2, 2)
    assert target["cpa_lat"] is target["encounter"] is target["pattern"] is None


def test_the_most_dangerous_comes_first():
    far, astern, later = Vessel(5000, 0, 90, 5), Vessel(0, -400, 180, 5), Vessel(0, 3000, 180, 10)
    river = River(Vessel(0, 0, 0, 10), far, astern, later, Vessel(400, 400, 270, 10))
    assert [target["id"] % 10 for target in river.run(2)[0]["targets"]] == [4, 3, 2, 1]


def test_two_ships_of_like_danger_keep_their_places_while_she_yaws():
    river = River(Vessel(0, 0, 0, 10), Vessel(400, 3000, 180, 10), Vessel(-400, 3000, 180, 10))
    for second in range(100):
        river.own.course_deg = 0.5 * math.sin(second / 3) % 360
        river.run(1)
    pairs = [record["targets"] for record in river.records]
    assert {first["dcpa_m"] < second["dcpa_m"] for first, second in pairs} == {True, False}
    assert len({first["id"] for first, _ in pairs}) == 1


places = st.sampled_from([0, 50, -700, 40_000])
vessels = st.builds(
    Vessel, places, places, st.sampled_from([0, 90, 359.99]), st.sampled_from([0, 10])
)


@settings(max_examples=30)
@given(vessels, st.lists(vessels, max_size=4), st.booleans(), st.sampled_from([(), ("North",)]))
def test_every_record_fits_the_schema_whatever_the_geometry(own, targets, gps, route):
    river = River(own, *targets, route=route)
    river.gps = gps
    for record in river.run(7):
        validate("slice", record)
        assert record["health"]["faults"] == []


def test_each_mqtt_part_fits_its_own_schema():
    record = crossing(route=["North"], alerts={"cpa_nm": 0.25}).run(12)[-1]
    stamp = {name: record[name] for name in ("schema", "time", "valid_until")}
    for part in ("advice", "handover", "targets", "alerts", "health"):
        assert record[part]
        validate(part, stamp | {part: record[part]})


def test_the_pattern_model_can_be_turned_off():
    river = crossing(route=["North"], planner={"pattern": False})
    assert river.run(2)[0]["targets"][0]["pattern"] is None
    assert river.engine.versions["pattern"] is None


def test_tracking_alone_loads_no_model():
    script = (
        "import sys; from tests.support.engine import *\n"
        "River(Vessel(0, 0, 0, 10), Vessel(0, 900, 180, 10)).run(12)\n"
        "print({'onnxruntime', 'shapely', 'onboard.advice.adviser'} & set(sys.modules))"
    )
    found = subprocess.check_output([sys.executable, "-c", script], cwd=MODELS.parent, text=True)
    assert found == "set()\n"


def test_a_trial_needs_no_terminals_and_leaves_no_trace():
    river = River(Vessel(0, 0, 0, 10), Vessel(0, 900, 180, 10)).fill()
    assert river.engine.trial(0, 10) is None
    river.run(2)
    assert [river.engine.trial(course, 10)["safe"] for course in (0, 90)] == [False, True]
    assert river.run(5)[0]["health"]["models"]["policy"] is None


def break_it(*_, **__):
    raise ZeroDivisionError


def test_a_fault_in_the_adviser_costs_the_advice_but_not_the_alerts(monkeypatch, caplog):
    river = River(Vessel(0, 200, 0, 10), Vessel(0, 1500, 180, 10), route=["North"])
    river.run(17)
    with monkeypatch.context() as patch:
        patch.setattr(Adviser, "advise", break_it)
        records = river.run(10)
    assert [(r["handover"]["state"], r["advice"]) for r in records] == [("unavailable", None)] * 2
    assert river.now["health"]["faults"] == ["internal fault (ZeroDivisionError)"]
    assert set(river.alerts) == {"unavailable", "collision:366000001"}
    assert len(caplog.records) == 1
    assert river.run(5)[0]["advice"] is not None


@pytest.mark.parametrize("part", ["onboard.engine.assess", "onboard.engine.targets_part"])
def test_a_fault_in_the_figures_still_gives_a_valid_slice(monkeypatch, part):
    river = crossing(route=["North"])
    river.run(2)
    with monkeypatch.context() as patch:
        patch.setattr(part, break_it)
        (record,) = river.run(5)
    validate("slice", record)
    assert (record["handover"]["state"], record["advice"]) == ("unavailable", None)
    assert river.run(5)[0]["advice"] is not None


def test_a_fault_in_reading_a_line_shows_in_the_next_slice(monkeypatch):
    river = crossing(route=["North"])
    river.run(2)
    with monkeypatch.context() as patch:
        patch.setattr(Tracker, "take", break_it)
        river.run(1)
    assert [record["handover"]["state"] for record in river.run(10)] == ["unavailable", "advising"]


@pytest.fixture
def corrupt(tmp_path):
    (tmp_path / "model.onnx").write_bytes(b"not a model")
    return tmp_path


@pytest.mark.parametrize("model", ["policy", "pattern"])
def test_a_corrupt_model_is_refused_at_the_start(corrupt, model):
    with pytest.raises(UserError, match="corrupt"):
        crossing(route=["North"], models={model: corrupt})


@pytest.mark.parametrize(
    ("model", "state", "alert"),
    [("policy", "unavailable", "unavailable"), ("pattern", "advising", "pattern_model")],
)
def test_a_patient_engine_says_so_and_recovers_when_it_is_mended(corrupt, model, state, alert):
    river = crossing(route=["North"], models={model: corrupt}, patient=True)
    river.run(17)
    assert (river.state, river.alerts[alert]) == (state, ("warning", "unacknowledged"))
    assert "corrupt" in river.now["health"]["faults"][0]
    assert (river.now["advice"] is None) == (model == "policy")
    shutil.copytree(MODELS / model, corrupt, dirs_exist_ok=True)
    (record,) = river.run(5)
    assert record["advice"] is not None
    assert record["health"]["faults"] == []
    assert record["health"]["models"][model]


def test_after_a_gap_in_the_log_nothing_of_the_old_passage_is_left():
    river = River(Vessel(0, 1000, 0, 10), Vessel(0, 1500, 180, 10), route=("South", "North"))
    river.run(12)
    river.time_s += 4 * 3600
    river.own, river.targets = Vessel(0, 1000, 180, 10), []
    assert len(river.run(12)) <= 3
    assert (river.now["route"]["destination"], river.alerts) == ("South", {})
