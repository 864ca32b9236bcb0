"""The adviser in closed loop, through the real engine and the shipped models."""

from dataclasses import replace

import numpy as np
import pytest
import shapely

from onboard.advice.propose import samplers
from onboard.config.vessel import Planner, Ship
from onboard.engine import Engine
from onboard.geo import KNOT_MPS, norm, signed_deg, vector
from onboard.shore.evaluation.score import score
from onboard.shore.simulation.model import Conditions, Scenario, Target, steady_track
from onboard.shore.simulation.voyage import START_S, sail, settings_for

SERVICE_MPS = 4.0
INLAND, COLREG = Planner(rules="inland"), Planner(rules="colreg")


def ship(course_deg, speed_mps=3.0, *, meets_m=600, number=1):
    """A ship that would hit the ferry `meets_m` up her direct line."""
    start_m = np.array([0, meets_m]) - vector(speed_mps * meets_m / SERVICE_MPS, course_deg)
    track = steady_track(start_m, course_deg, speed_mps)
    return Target(413_100_000 + number, track, name=f"SHIP {number}")


def crossing(*targets, planner=INLAND, north_m=1200, **changes):
    ferry = Ship(length_m=79, beam_m=14, service_speed_kn=SERVICE_MPS / KNOT_MPS)
    ends = (np.zeros(2), 0.0, SERVICE_MPS, np.array([0.0, north_m]))
    return replace(Scenario("test", *ends, targets, ship=ferry, planner=planner), **changes)


def run(scenario):
    """The voyage, its score, and each slice with advice from the start on."""
    slices = []
    voyage = sail(scenario, slices.append)
    assert not any(made.record["health"]["faults"] for made in slices)
    return voyage, score(voyage), [s for s in slices if s.record["advice"] and s.time_s >= START_S]


def advice(slices):
    return [made.record["advice"] for made in slices]


def test_with_no_traffic_she_runs_straight_with_no_orders():
    _, result, slices = run(crossing())
    assert (result.safe, result.orders) == (True, 0)
    assert result.time_s == pytest.approx(1150 / SERVICE_MPS, abs=3)
    assert advice(slices)[0]["text"] == "Steady on 000° true, for Destination"


@pytest.mark.parametrize("course_deg", [90, 270])
def test_inland_she_passes_astern_of_a_ship_from_either_side(course_deg):
    voyage, result, slices = run(crossing(ship(course_deg)))
    assert result.safe
    assert result.orders <= 3
    assert result.passings[0].side == "astern"
    first = advice(slices)[0]
    assert first["reason"] == "pass astern of SHIP 1"
    assert first["water_speed_kn"] == pytest.approx(SERVICE_MPS / KNOT_MPS, abs=0.01)
    assert 10 <= abs(first["change_deg"]) <= 60
    assert slices[0].record["handover"]["state"] == "advising"
    assert slices[-1].record["handover"]["state"] == "handover_ready"
    assert set(slices[0].why["q_values"]) == {"port", "hold", "starboard", "slow"}
    assert any(c["verdict"].startswith("unsafe: SHIP 1") for c in slices[0].why["candidates"])
    assert any(signed_deg(a) < 0 < signed_deg(b) for a, b in first["unsafe_courses_deg"])
    # Once her first turn has shown how she handles, she goes where the plan says that she will.
    at_s, lat, lon = advice(slices)[6]["track"][10]
    planned_m = voyage.scenario.frame.to_metres(lat, lon)
    assert norm(planned_m - voyage.position_m[30 + round(at_s)]) < 15


def test_colreg_head_on_she_turns_to_starboard():
    _, result, slices = run(crossing(ship(180), planner=COLREG))
    assert (result.safe, result.breaches, result.passings[0].side) == (True, 0, "port")
    assert next(a["change_deg"] for a in advice(slices) if abs(a["change_deg"]) > 5) >= 18


def test_colreg_she_stands_on_and_then_acts_without_turning_to_port():
    scenario = crossing(ship(90, meets_m=1200), planner=COLREG, north_m=1900)
    voyage, result, slices = run(scenario)
    assert (result.safe, result.breaches) == (True, 0)
    assert advice(slices)[2]["reason"] == "stand on for SHIP 1 (Rule 17)"
    assert np.abs(signed_deg(voyage.heading_deg[:100])).max() < 3


def test_colreg_she_stops_standing_on_for_a_ship_that_has_given_way_by_a_wide_margin():
    track = np.array([[-100, -1200, 1200], [20, -840, 1200], [1020, -840, 4200]], float)
    scenario = crossing(Target(413_100_001, track, name="SHIP 1"), planner=COLREG, north_m=1900)
    reasons = [each["reason"] for each in advice(run(scenario)[2])]
    assert reasons[0] == "stand on for SHIP 1 (Rule 17)"
    assert set(reasons[12:]) == {"for Destination"}


def test_in_a_narrow_channel_she_slows_for_a_ship_to_pass():
    voyage, result, _ = run(crossing(ship(90), water=shapely.box(-45, -400, 45, 1400)))
    assert (result.safe, result.hull_aground) == (True, False)
    assert np.nanmin(voyage.ordered[:, 1]) < 0.8 * SERVICE_MPS


def test_with_speed_advice_off_she_keeps_service_speed():
    planner = Planner(rules="inland", speed_advice=False)
    voyage, result, _ = run(crossing(ship(90), ship(270, number=2, meets_m=800), planner=planner))
    assert result.safe
    assert voyage.ordered[5:, 1] == pytest.approx(SERVICE_MPS, abs=0.01)


def test_with_no_safe_plan_she_says_so_and_alarms():
    _, result, slices = run(crossing(ship(180, 6), water=shapely.box(-45, -400, 45, 1400)))
    assert not result.entered_unwarned
    unsafe = next(made.record for made in slices if not made.record["advice"]["safe"])
    assert "no safe plan" in unsafe["advice"]["text"]
    assert any("alarm" in alert.values() for alert in unsafe["alerts"])


@pytest.mark.parametrize(("escapes", "safe"), [(True, True), (False, False)])
def test_when_the_usual_search_finds_nothing_she_still_finds_a_way_out(monkeypatch, escapes, safe):
    for name in ("fan", "scatter", "vary", *(() if escapes else ["escapes"])):
        monkeypatch.setattr(samplers, name, lambda *_: samplers.direct())
    _, result, _ = run(crossing(ship(90), planner=Planner(rules="inland", policy=False)))
    assert result.safe is safe


def test_a_destination_beyond_the_water_is_never_called_safe():
    voyage, _, slices = run(crossing(north_m=700, water=shapely.box(-300, -400, 300, 300)))
    assert voyage.outcome == "late"
    assert not any(a["safe"] for a in advice(slices))


def test_she_rounds_an_island_and_slows_for_the_berth():
    water = shapely.box(-700, -400, 700, 1230) - shapely.Point(20, 550).buffer(150)
    voyage, result, _ = run(crossing(water=water, approach_speed_kn=2))
    assert (result.safe, result.hull_aground) == (True, False)
    assert result.orders <= 5
    assert norm(voyage.velocity_mps[-1]) / KNOT_MPS < 2.3


def test_a_ship_at_the_next_berth_does_not_keep_her_out():
    moored = Target(413_100_001, steady_track(np.array([70.0, 1200]), 0, 0))
    voyage, _, slices = run(crossing(moored, approach_speed_kn=2))
    assert voyage.outcome == "arrived"
    assert all(a["safe"] for a in advice(slices))


def lying_on_the_destination(until_s, north_m=1200):
    track = [[-100, 5, north_m], [until_s, 5, north_m], [until_s + 300, 905, north_m]]
    return Target(413_100_001, np.array(track, float), name="SISTER")


@pytest.mark.parametrize("approach_kn", [2, None])
def test_she_waits_off_a_destination_that_another_ship_lies_on(approach_kn):
    _, result, slices = run(crossing(lying_on_the_destination(350), approach_speed_kn=approach_kn))
    assert result.safe
    assert result.orders <= 3
    assert advice(slices)[20]["reason"] == "for Destination, where SISTER still lies"
    assert advice(slices)[60]["text"] == "Stop engines, wait for SISTER to clear"


def test_while_she_waits_she_stems_the_current():
    conditions = Conditions(current_kn=2, current_set_deg=90)
    voyage, result, _ = run(crossing(lying_on_the_destination(450), conditions=conditions))
    assert result.safe
    assert norm(voyage.position_m[450] - voyage.position_m[330]) < 40


def test_she_stays_at_the_berth_while_the_one_just_across_is_taken():
    sister = lying_on_the_destination(50, north_m=400)
    scenario = crossing(sister, north_m=400, berthed=True, speed_mps=0.0, approach_speed_kn=2)
    _, result, slices = run(scenario)
    assert result.safe
    assert advice(slices)[0]["text"] == "Stay at the berth, wait for SISTER to clear"


def test_at_the_berth_she_waits_for_a_ship_to_pass():
    passing = Target(413_100_001, steady_track(np.array([-250.0, 150]), 90, 3))
    water = shapely.box(-60, -60, 60, 1300)
    scenario = crossing(passing, berthed=True, speed_mps=0.0, water=water, approach_speed_kn=2)
    _, result, slices = run(scenario)
    first = advice(slices)[0]
    assert first["depart_in_s"] >= 20
    assert first["action"] == f"Leave in {first['depart_in_s']:.0f} s"
    assert result.safe


@pytest.mark.parametrize("west_m", range(200, 901, 100))
def test_leave_to_go_is_given_once_and_outward(west_m):
    passing = Target(413_100_001, steady_track(np.array([-west_m, 170.0]), 90, 4.0))
    voyage, result, _ = run(crossing(passing, berthed=True, speed_mps=0.0, north_m=700))
    assert (result.safe, result.bows_cut) == (True, 0)
    words = [text.split()[0] for _, text in voyage.log]
    assert not {"Leave", "Stay", "Stop"} & set(words[words.index("Clear") :])
    assert np.abs(signed_deg(voyage.heading_deg)).max() < 60


def test_in_a_current_the_heading_differs_from_the_course():
    conditions = Conditions(current_kn=2, current_set_deg=90)
    _, result, slices = run(crossing(ship(270), conditions=conditions))
    assert result.safe
    last = advice(slices)[-5]
    assert 8 < signed_deg(last["course_deg"] - last["heading_deg"]) < 20
    assert f"{last['heading_deg']:03.0f}°" in last["text"]
    assert last["current"]["drift_kn"] == pytest.approx(2, abs=0.3)


@pytest.mark.parametrize("east_m", [-300, 0, 300])
def test_she_reaches_the_berth_across_a_current_faster_than_her_approach(east_m):
    scenario = crossing(
        destination_m=np.array([east_m, 900.0]),
        conditions=Conditions(current_kn=3, current_set_deg=90),
        water=shapely.box(-2000, -60, 2000, 960),
        approach_speed_kn=2,
        berthed=True,
        speed_mps=0.0,
    )
    voyage, result, _ = run(scenario)
    assert (result.safe, result.hull_aground) == (True, False)
    assert result.orders <= 6
    assert norm(voyage.velocity_mps[-1]) / KNOT_MPS < 4


def test_set_astern_by_a_current_she_is_not_taken_to_have_turned_about():
    conditions = Conditions(current_kn=3, current_set_deg=180)
    _, result, slices = run(crossing(conditions=conditions, berthed=True, speed_mps=0.0))
    assert result.safe
    assert {a["action"].split()[0] for a in advice(slices)[:12]} == {"Clear", "Steady"}


def test_a_wide_detour_is_not_called_a_clear_way():
    moored = Target(413_100_001, steady_track(np.array([0, 900.0]), 0, 0), name="SHIP 1")
    _, _, slices = run(crossing(moored, planner=Planner(economy_weight=0), north_m=1800))
    assert {made.record["handover"]["reason"] for made in slices[:8]} == {"crossing 1 ship"}


def test_a_lower_economy_weight_passes_wider():
    planners = [Planner(rules="inland", economy_weight=w) for w in (0.1, 0.45, 0.9)]
    wide, middle, close = (run(crossing(ship(90), planner=p))[1].closest_m for p in planners)
    assert wide > middle + 20 > close + 40 > 118.5 + 40


def test_the_policy_alone_crosses_safely():
    planner = Planner(rules="inland", look_ahead=False)
    assert run(crossing(ship(90), ship(270, number=2, meets_m=850), planner=planner))[1].safe


def test_the_same_voyage_gives_the_same_advice():
    scenario = crossing(ship(100, meets_m=350), north_m=650)
    assert advice(run(scenario)[2]) == advice(run(scenario)[2])


def test_colreg_a_detour_for_one_ship_does_not_end_her_duty_to_another():
    ahead, from_port = ship(0, 1.5, meets_m=900), ship(110, meets_m=1000, number=2)
    voyage, result, _ = run(crossing(ahead, from_port, planner=COLREG, north_m=1900))
    assert (result.safe, result.breaches) == (True, 0)
    assert signed_deg(voyage.heading_deg[:200]).min() > -5


def test_a_trial_is_judged_beyond_the_destination(tmp_path):
    water = shapely.box(-300, -400, 300, 500)
    scenario, slices = crossing(north_m=300, water=water), []
    sail(scenario, slices.append)
    engine = Engine(settings_for(scenario, tmp_path / "water.geojson"))
    start = next(made for made in slices if made.time_s == START_S)
    trial = engine.trial(0, SERVICE_MPS / KNOT_MPS, start)
    assert not trial["safe"]
    assert trial["aground_in_s"] == pytest.approx((500 - 79 / 2) / SERVICE_MPS, abs=6)


def test_she_is_not_turned_about_as_a_slow_helm_carries_her_over_the_destination():
    ferry = Ship(length_m=30, beam_m=8, service_speed_kn=20, helm_delay_s=20)
    _, result, slices = run(crossing(ship=ferry, speed_mps=20 * KNOT_MPS))
    assert result.safe
    assert max(abs(a["change_deg"]) for a in advice(slices)) < 5


@pytest.mark.parametrize(
    ("rock_m", "east_m"), [((13, 296), 221), ((4, 250), 400), ((43, 265), 467)]
)
def test_a_helm_that_takes_up_ignored_advice_at_the_last_moment_clears_a_rock(rock_m, east_m):
    # The simulated helm ignores the advice for the minute before the start.
    scenario = crossing(
        ship=Ship(length_m=30, beam_m=10, service_speed_kn=27),
        speed_mps=27 * KNOT_MPS,
        destination_m=np.array([east_m, 900.0]),
        water=shapely.box(-900, -1500, 900, 1400) - shapely.Point(rock_m).buffer(12),
    )
    _, result, _ = run(scenario)
    assert (result.safe, result.hull_aground) == (True, False)


def test_a_ship_beside_a_far_destination_changes_nothing_until_she_comes_in_slowly():
    beside = Target(413_100_009, steady_track(np.array([100.0, 2540]), 0, 0), name="SISTER")
    voyage, result, slices = run(crossing(beside, north_m=2500))
    assert result.safe
    assert advice(slices)[0]["text"].endswith("000° true, for Destination, where SISTER still lies")
    assert norm(voyage.velocity_mps[-1]) < 0.8 * SERVICE_MPS
