import gzip
import json
from datetime import UTC, datetime
from pathlib import Path

import numpy as np
import pytest
import shapely

from onboard.config import Settings
from onboard.config.route import Route, Terminal
from onboard.errors import UserError
from onboard.geo import KNOT_MPS
from onboard.shore.simulation.changes import aboard, changed
from onboard.shore.simulation.choice import SHIPPED, choose
from onboard.shore.simulation.model import Conditions, Target, position_at
from onboard.shore.simulation.scenario import load_scenarios, save_dnv, save_scenario
from tests.support.simulator import northbound, ship

OWN = 'positions = "metres"\n[own]\nstart = [0, 0]\ndestination = [0, 1000]\n'
IMAZU = "case,ship,north_nm,east_nm,course_deg,speed_kn\n1,own,-2,0,0,12\n1,ts1,0,1.5,270,9\n"


@pytest.fixture
def read(tmp_path):
    def first(text, name="case.toml"):
        (tmp_path / name).write_text(text)
        return load_scenarios(tmp_path / name)[0]

    return first


def test_the_least_file_is_a_run_down_the_direct_line(read):
    scenario = read(OWN.replace("[0, 1000]", "[1000, 0]"))
    assert (scenario.name, scenario.course_deg, scenario.water_m) == ("case", 90, None)
    assert scenario.speed_mps == pytest.approx(5.8 * KNOT_MPS)


def test_latitude_comes_before_longitude_even_across_the_date_line(read):
    scenario = read(
        'positions = "lat_lon"\n[own]\nstart = [60, 179.99]\ndestination = [60.01, -179.99]\n'
        "[[targets]]\ntrack = [[0, 60, -179.99], [100, 60, 179.99]]"
    )
    assert scenario.destination_m == pytest.approx([1116, 1114], abs=1)
    assert position_at(scenario.targets[0].track, 50) == pytest.approx([558, 0], abs=1)


def test_a_steady_target_is_at_her_start_at_time_zero_and_was_under_way_before(read):
    scenario = read(OWN + "[[targets]]\nstart = [5, 7]\ncourse_deg = 90\nspeed_kn = 10")
    places_m = position_at(scenario.targets[0].track, np.array([-60, 0]))
    assert places_m == pytest.approx(np.array([[5 - 600 * KNOT_MPS, 7], [5, 7]]))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (OWN.replace('positions = "metres"', ""), "positions: Field required"),
        (OWN.replace("metres", "lat_lon"), "not \\[latitude, longitude\\]"),
        ("format = 2\nnew = 1\n" + OWN, "format 1 only"),
        (OWN + "sped_kn = 3", "own.sped_kn: unknown key"),
        (OWN + "[[targets]]\nstart = [1, 1]", "targets.0: give either"),
        (OWN + "[[targets]]\ntrack = [[5, 0, 0], [5, 1, 1]]", "rising times"),
        (OWN + "[[targets]]\nmmsi = 413000001\ntrack = [[0, 0, 0], [5, 1, 1]]", "two ships have"),
        (OWN + "[water]\noutline = [[0, 0], [1, 1], [2, 2]]", "encloses nothing"),
        (OWN + "[water]\noutline = [[500, 0], [900, 0], [900, 900]]", "starts outside the water"),
        (OWN.replace("1000", "1e6"), "more than two hours"),
        (OWN.replace("1000", "10"), "within the arrival radius"),
    ],
)
def test_a_fault_is_named(read, text, message):
    with pytest.raises(UserError, match=message):
        read(text)


@pytest.mark.parametrize("text", ["", "{}", "[1]", '[{"ferry": 1}]', "null", '{"ownShip": []}'])
@pytest.mark.parametrize("name", ["x.json", "x.json.gz", "x.csv", "x.txt"])
def test_any_other_file_is_refused_by_name(read, text, name):
    with pytest.raises(UserError, match=name):
        read(text, name)


def test_a_saved_scenario_comes_back(tmp_path):
    lake = shapely.box(-500, -500, 500, 2500) - shapely.box(100, 100, 200, 200)
    scenario = northbound(
        ship(300, 400, 270, name='Ö "x"\n', ais_class="B"),
        water=lake | shapely.box(900, 0, 1000, 100),
        conditions=Conditions(current_kn=1.5),
        recorded=np.array([[0.0, 0, 0], [400, 5, 2000]]),
        reference={"master_s": 390.0},
        weight=2.5,
        origin=(40.7, -74.0),
    )
    save_scenario(scenario, tmp_path / "a.toml")
    (back,) = load_scenarios(tmp_path)
    for name in ("ship", "planner", "conditions", "reference", "weight", "origin", "name"):
        assert getattr(back, name) == getattr(scenario, name)
    assert back.water.equals(scenario.water)
    assert (back.recorded == scenario.recorded).all()
    assert (back.targets[0].name, back.targets[0].ais_class) == ('Ö "x"\n', "B")
    assert back.targets[0].track == pytest.approx(scenario.targets[0].track, abs=0.1)


def test_a_water_file_is_found_from_the_scenario_file(tmp_path):
    water = tmp_path / "water.geojson"
    water.write_text(shapely.to_geojson(shapely.box(-140.1, 9.9, -139.9, 10.01)))
    (tmp_path / "cases").mkdir()
    save_scenario(northbound(water=water), tmp_path / "cases/a.toml")
    assert '"../water.geojson"' in (tmp_path / "cases/a.toml").read_text()
    assert load_scenarios(tmp_path / "cases")[0].water_m.bounds[3] == pytest.approx(1106, abs=1)


def test_dnv_export_keeps_turns_speeds_and_a_late_arrival(tmp_path):
    turning = Target(211000002, np.array([[50.0, 0, 900], [150, 400, 900], [350, 400, 500]]))
    save_dnv(northbound(ship(300, 400, 270, ship_type=83), turning), tmp_path / "a.json")
    (back,) = load_scenarios(tmp_path / "a.json")
    assert back.destination_m == pytest.approx([0, 2000], abs=0.1)
    assert back.targets[0].ship_type == 80
    times_s = np.array([50, 100, 150, 300])
    assert position_at(back.targets[1].track, times_s) == pytest.approx(
        position_at(turning.track, times_s), abs=0.5
    )


def test_a_dnv_ship_may_have_no_waypoints(read):
    def vessel(lat, cog):
        return {"static": {}, "initial": {"position": {"lat": lat, "lon": 5}, "cog": cog, "sog": 6}}

    situation = {"ownShip": vessel(50, 0), "targetShips": [vessel(50.01, 90)]}
    scenario = read(json.dumps(situation), "a.json")
    assert scenario.destination_m == pytest.approx([0, 3 * 1852])
    assert position_at(scenario.targets[0].track, 600) == pytest.approx([1852, 1112], abs=1)


@pytest.mark.parametrize(
    "text",
    [IMAZU, "Imazu\n\n" + IMAZU.upper().replace(",", ";").replace(".", ",") + ";;;;;\n"],
)
def test_the_imazu_table_however_it_was_saved(read, text):
    scenario = read(text, "imazu.csv")
    assert (scenario.name, scenario.planner.rules) == ("imazu-01", "colreg")
    assert scenario.destination_m == pytest.approx([0, 2 * 1852])
    assert position_at(scenario.targets[0].track, 600) == pytest.approx([0, 0], abs=0.01)
    assert scenario.domains_m == pytest.approx([926])


def test_the_public_sets_load(shared):
    counts = {"data/situations/dnv": 55, "data/situations/imazu.csv": 22, "suites/oresund.json": 10}
    assert {name: len(load_scenarios(shared / name)) for name in counts} == counts


def test_a_suite_is_inland_and_scored_on_its_own_domain(shared, tmp_path):
    packed = tmp_path / "paper.json.gz"
    packed.write_bytes(gzip.compress((shared / "suites/paper.json").read_bytes()))
    case = load_scenarios(packed)[1]
    assert (case.planner.rules, case.approach_speed_kn) == ("inland", None)
    assert list(case.domains_m) == [118.5] * 3


def test_changes_touch_only_what_they_name():
    scenario = changed(northbound(), ["planner.rules=inland", "ship.helm_delay_s=15", "seed=4"])
    assert (scenario.planner.rules, scenario.planner.domain_lengths) == ("inland", 2)
    assert (scenario.ship.helm_delay_s, scenario.ship.length_m, scenario.seed) == (15, 50, 4)
    own = aboard(scenario, Settings.model_validate({"ship": {"length_m": 120}})).ship
    assert (own.length_m, own.helm_delay_s) == (120, 15)


@pytest.mark.parametrize("change", ["planner.rule=x", "planner.economy_weight=7", "policy", "a=1"])
def test_a_bad_change_is_refused(change):
    with pytest.raises(UserError, match=f"--set.*{change.split('=')[0]}"):
        changed(northbound(), [change])


def test_cases_are_chosen_by_name():
    (chosen,) = choose(SHIPPED, ["river-in-flood"], None, [], current_kn=0.0, helm_delay_s=None)
    assert (chosen.conditions.current_kn, chosen.conditions.helm_delay_s) == (0, 10)
    with pytest.raises(UserError, match="no case is named 'nope'"):
        choose(SHIPPED, ["nope"], None, [])


def test_the_file_in_the_manual_is_read(read):
    manual = (Path(__file__).parents[3] / "docs/simulation.md").read_text()
    scenario = read(manual.split("```toml")[1].split("```")[0])
    assert [target.label for target in scenario.targets] == ["BARGE", "211000002"]
    assert len(scenario.water.interiors) == 1


def test_a_file_that_the_first_release_wrote_loads_whole():
    (old,) = load_scenarios(Path(__file__).parent / "released/river-in-flood.toml")
    (shipped,) = load_scenarios(SHIPPED / "river-in-flood.toml")
    assert old.conditions.model_dump() == shipped.conditions.model_dump()
    for then, now in zip(old.targets, shipped.targets, strict=True):
        times_s = np.array([0.0, 200])
        assert position_at(then.track, times_s) == pytest.approx(
            position_at(now.track, times_s), abs=0.1
        )
    assert old.water.equals(shipped.water)


@pytest.mark.parametrize("start", ["[-1.1, 50.8]", "[50.8, 179]", "[-50.8, -1.1]"])
def test_a_target_on_another_sea_is_refused(tmp_path, start):
    (tmp_path / "a.toml").write_text(
        'positions = "lat_lon"\n[own]\nstart = [50.8, -1.11]\ndestination = [50.8, -1.1]\n'
        f'[[targets]]\nname = "FAR"\nstart = {start}\ncourse_deg = 0\nspeed_kn = 5\n'
    )
    with pytest.raises(UserError, match=r"'FAR' is never within .* km .* swapped"):
        load_scenarios(tmp_path / "a.toml")


def test_a_route_and_a_start_time_are_kept_and_the_route_must_reach_the_destination(tmp_path):
    lat, lon = map(float, northbound().frame.to_degrees(northbound().destination_m))
    route = Route(terminals=[Terminal(name="B", lat=lat, lon=lon, zone_m=200)], calls=[])
    when = datetime(2020, 12, 5, 9, tzinfo=UTC)
    save_scenario(northbound(route=route, start_time=when), tmp_path / "a.toml")
    (read,) = load_scenarios(tmp_path / "a.toml")
    assert (read.route.model_dump(), read.start_time) == (route.model_dump(), when)
    with pytest.raises(UserError, match="no terminal at the destination"):
        northbound(route=route, run_m=900)


def test_a_suite_gives_its_tows_status_fog_and_tide(shared):
    cases = load_scenarios(shared / "suites/seamanship.json")
    assert {case.planner.visibility for case in cases} == {"good", "restricted"}
    assert {5, 7} < {case.targets[0].status for case in cases}
    assert any(case.targets[0].tow_m for case in cases)
    assert any(case.conditions.current_kn for case in cases)
    assert all(case.domains_m[0] == 1.5 * case.length_m for case in cases)
