"""At a berth and in its zone, in closed loop: the advice says all that its safety rests on."""

from dataclasses import replace

import numpy as np
import pytest
import shapely

from onboard.advice.explain.by_eye import threatened
from onboard.advice.ownship.helm import Way
from onboard.advice.rollout.plans import HOME
from onboard.config.route import Leg, Route, Terminal, Waypoint
from onboard.config.vessel import Ship
from onboard.geo import KNOT_MPS, norm
from onboard.shore.evaluation.score import score
from onboard.shore.simulation.model import Scenario, Target, steady_track
from onboard.shore.simulation.voyage import START_S, sail
from tests.support.advice import HERE_M, Other, judged, problem_of

SHIP = Ship(length_m=26, beam_m=8, service_speed_kn=14, turn_rate_deg_s=4, acceleration_mps2=0.15)
RUN_M = 1500.0


def leg(*targets, passed=None, **changes):
    """Berth to berth due north, with a zone of 300 m at each end."""
    scenario = Scenario(
        "leg", np.zeros(2), 0.0, 0.0, np.array([0, RUN_M]), targets, ship=SHIP, berthed=True
    )

    def place(*point_m):
        lat, lon = scenario.frame.to_degrees(np.array(point_m, float))
        return {"lat": float(lat), "lon": float(lon)}

    ends = {"A": place(0, 0), "B": place(0, RUN_M)}
    terminals = [Terminal(name=name, zone_m=300, **at) for name, at in ends.items()]
    if passed:
        terminals.append(Terminal(name="C", zone_m=200, **passed, **place(120, RUN_M / 2)))
    track = Leg(origin="A", destination="B", waypoints=[Waypoint(**at) for at in ends.values()])
    return replace(scenario, route=Route(terminals=terminals, legs=[track]), **changes)


def run(scenario):
    slices = []
    voyage = sail(scenario, slices.append)
    return voyage, [s.record["advice"] for s in slices if s.record["advice"] and s.time_s > START_S]


def lying(east_m, north_m):
    return Target(1001, steady_track(np.array([east_m, north_m]), 0, 0), "SISTER", 26, 8)


@pytest.mark.parametrize(("east_m", "side"), [(12, "port"), (-12, "starboard")])
def test_a_ship_on_the_way_through_a_zone_gets_a_side_to_keep_to(east_m, side):
    voyage, advice = run(leg(lying(east_m, 200)))
    assert score(voyage).safe
    aside = [each for each in advice if each["manoeuvring"] and each["aside"]]
    assert aside[0]["aside"] == side
    assert aside[0]["action"] == f"Manoeuvre by eye, keep to {side}"
    assert {each["turn_deg"] for each in aside} == {0}


def test_with_the_way_clear_no_side_is_named():
    _, advice = run(leg())
    assert {each["aside"] for each in advice} == {None}
    assert {each["action"] for each in advice if each["manoeuvring"]} == {
        "Manoeuvre by eye",
        "Manoeuvre by eye at 2 kn or less",
    }


@pytest.mark.parametrize("limit_kn", [6, 20])
def test_a_terminal_that_is_only_passed_keeps_its_limit_and_the_course_orders(limit_kn):
    voyage, advice = run(leg(passed={"zone_speed_kn": limit_kn}))
    inside = norm(voyage.position_m - [120, RUN_M / 2]) < 200
    fastest_kn = norm(voyage.velocity_mps[inside]).max() / KNOT_MPS
    assert fastest_kn == pytest.approx(min(limit_kn, 14), abs=0.3)
    by_eye = np.array([each["manoeuvring"] for each in advice], int)
    assert (np.diff(by_eye) == 1).sum() == 2


def test_a_ship_that_passes_close_by_her_berth_is_waited_for_and_is_no_emergency():
    passing = Target(1002, steady_track(np.array([-40.0, 30]), 90, 2), "SISTER", 26, 8)
    voyage, advice = run(leg(passing))
    assert all(each["safe"] for each in advice)
    assert advice[0]["depart_in_s"] > 0
    assert not voyage.position_m[:25].any()


def test_while_she_lies_waiting_for_a_ship_she_is_not_told_to_pass_her():
    inbound = Target(1002, steady_track(np.array([10.0, 90]), 180, 2), "SISTER", 26, 8)
    _, advice = run(leg(inbound))
    assert advice[0]["depart_in_s"] > 0
    assert advice[0]["reason"] == "wait for SISTER to clear"


@pytest.mark.parametrize(("heading_deg", "first"), [(80, "swing"), (180, "back out")])
def test_from_a_narrow_slip_she_swings_first_and_leave_to_go_is_not_given_again(heading_deg, first):
    water = shapely.box(-38, -25, 38, 200).union(shapely.box(-800, 200, 800, 2000))
    voyage, advice = run(leg(course_deg=float(heading_deg), water=water))
    assert score(voyage).safe
    assert advice[0]["action"].startswith(f"Clear to leave: {first}, then steer")
    leave = np.array([each["depart_in_s"] == 0 for each in advice], int)
    assert (leave[0], (np.diff(leave) == 1).sum()) == (1, 0)


@pytest.mark.parametrize(("speed_mps", "real"), [(1.5, False), (5.0, True)])
def test_the_shore_in_a_zone_is_a_real_threat_only_at_speed(speed_mps, real):
    problem = problem_of(water=shapely.box(-60, -900, 900, 3000), present=Way(0.0, speed_mps))
    verdicts = judged([(300, 5, 60)], problem=problem)
    assert not verdicts.safe[2]
    assert threatened(verdicts, 2, own_way=False) == real


@pytest.mark.parametrize("made_fast", [True, False])
def test_to_wait_is_safe_from_a_passing_ship_only_while_she_is_made_fast(made_fast):
    still = Way(0.0, 0.0)
    problem = problem_of(
        berthed=True, made_fast=made_fast, present=still, start=still, start_m=HERE_M
    )
    verdicts = judged([(HOME, 0, 120)], others=[Other(-100, 30, 90, 3)], problem=problem)
    assert verdicts.safe[2] == made_fast
