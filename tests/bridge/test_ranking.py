import pytest

from tests.support.engine import River, Vessel, box, water_file
from tests.support.schemas import validate


def verdicts(river):
    record = river.fill().run(2)[0]
    validate("slice", record)
    return [(t["id"] % 10, t["danger"], t["ruled_out"]) for t in record["targets"]]


def test_in_open_water_a_collision_course_ranks_above_a_close_passing(tmp_path):
    ships = Vessel(0, 0, 0, 10), Vessel(1500, 1500, 270, 10), Vessel(150, 900, 180, 10)
    sea = box(-3000, -3000, 3000, 3000)
    open_water = River(*ships, route_table=water_file(tmp_path, sea))
    assert verdicts(open_water) == [(1, 1, None), (2, 2, None)]


def test_land_between_rules_a_ship_out(tmp_path):
    ships = Vessel(0, 0, 0, 10), Vessel(1500, 1500, 270, 10), Vessel(150, 900, 180, 10)
    water = water_file(tmp_path, box(-3000, -3000, 3000, 3000), box(500, 1000, 1000, 2000))
    river = River(*ships, route_table=water)
    assert verdicts(river) == [(2, 2, None), (1, 3, "land between")]
    assert river.now["targets"][1]["cpa_grade"] == 1
    assert river.alerts == {}


def test_a_ship_from_beyond_the_edge_of_the_water_is_not_ruled_out(tmp_path):
    water = water_file(tmp_path, box(-500, -3000, 500, 3000))
    river = River(Vessel(0, 0, 0, 10), Vessel(1500, 1500, 270, 10), route_table=water)
    assert verdicts(river) == [(1, 1, None)]


def test_a_meeting_after_arrival_is_ruled_out():
    river = River(Vessel(0, 1500, 0, 10), Vessel(1200, 2700, 270, 10), route=["North"])
    assert verdicts(river) == [(1, 3, "after arrival")]


def test_the_plans_passing_stands_beside_the_cpa():
    river = River(Vessel(0, 200, 0, 10), Vessel(0, 1500, 180, 10), route=["North"]).fill()
    (record,) = river.run(2)
    (target,), (passing,) = record["targets"], record["advice"]["passings"]
    assert target["dcpa_m"] == pytest.approx(0, abs=1)
    assert target["plan_distance_m"] == passing["distance_m"] >= 90
    assert river.command("take_over")["targets"][0]["plan_distance_m"] is None
    assert target["plan_distance_m"] is not None


def test_a_tugs_record_gives_her_type_and_her_tow():
    tug = Vessel(900, 0, 45, 5, "TUG", status=11, ship_type=31)
    (target,) = River(Vessel(0, 0, 0, 10), tug).run(2)[0]["targets"]
    assert (target["status"], target["ship_type"]) == ("towing astern", "towing")
    assert (target["axis_deg"], target["stem_m"]) == (45, 20)
    assert target["stern_m"] - 20 == target["tow_m"] > 0


@pytest.mark.parametrize(("approach_kn", "moored"), [(2, True), (10, False)])
def test_nothing_is_moored_at_a_waypoint(approach_kn, moored):
    ships, table = (Vessel(0, 0, 0, 10), Vessel(50, 2000, 0, 0)), {"approach_speed_kn": approach_kn}
    (record,) = River(*ships, route=["North"], route_table=table).run(2)
    assert record["targets"][0]["moored"] is moored
