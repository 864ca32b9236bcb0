from dataclasses import replace

import numpy as np
import pytest

from onboard.advice.brief import Brief
from onboard.advice.ownship.helm import Way
from onboard.advice.propose import samplers
from onboard.advice.rollout.plans import Plans
from onboard.advice.rollout.sailing import sail
from onboard.advice.rules.duties import Duties
from onboard.advice.targets import steady
from onboard.geo import bearing_deg, norm, vector
from onboard.picture.geometry.outlines import outlines
from tests.support.advice import (
    DOMAIN_M,
    Other,
    duties_to,
    meeting,
    problem_of,
    targets_of,
    traffic_of,
)

INLAND = problem_of(rules="inland")
HEAD_ON, FROM_STARBOARD, FROM_PORT = meeting(180), meeting(270), meeting(90, in_s=300)


def duty(other, **given):
    return duties_to(other, **given)[0].by_id.get(1)


def says(other, **given):
    found = duty(other, **given)
    return found and (found.rule, found.stands_on, found.anticlockwise)


@pytest.mark.parametrize(
    ("other", "at_sea", "inland"),
    [
        (HEAD_ON, ("14", False, True), ("14", False, True)),
        (FROM_STARBOARD, ("15", False, True), None),
        (FROM_PORT, ("17", True, None), None),
        (meeting(0, 2), ("13", False, None), None),
        (meeting(0, 9), ("13", True, None), None),
        (meeting(180, east_m=400), None, None),
        (Other(0, 700), None, None),
    ],
)
def test_each_kind_of_meeting(other, at_sea, inland):
    assert (says(other), says(other, problem=INLAND)) == (at_sea, inland)


@pytest.mark.parametrize("headed", [True, False])
def test_a_head_on_in_a_cross_tide_is_judged_by_aspect(headed):
    tide_mps, problem = np.array([1.5, 0]), problem_of()
    heading_deg = float(-np.degrees(np.arcsin(1.5 / 5)))
    way, currents_mps = Way(heading_deg, 5), np.tile(tide_mps, (len(problem.times_s), 1))
    problem = replace(problem, start=way, order=way, currents_mps=currents_mps)
    ground_mps = vector(3.0, heading_deg + 180) + tide_mps
    other = Other(*vector(1200.0, heading_deg), bearing_deg(ground_mps), norm(ground_mps))
    other.heading_deg = heading_deg + 180 if headed else np.nan
    assert says(other, problem=problem) == ("14", False, True)


def test_reciprocal_courses_are_head_on_though_her_heading_shows_a_stream_that_own_ship_lacks():
    assert says(meeting(180, east_m=-10, heading_deg=160)) == ("14", False, True)


def test_a_meeting_holds_while_the_bearing_changes_and_ends_once_she_is_past():
    duties, _ = duties_to(HEAD_ON)
    assert says(Other(-150, 200, 180, 4), duties=duties) == ("14", False, True)
    assert says(Other(-150, -200, 180, 4), duties=duties) is None


def test_a_stopped_ship_that_faces_own_ship_discourages_an_early_turn_to_port_unless_moored():
    found = duty(Other(0, 1200, heading_deg=180))
    assert (found.rule, found.pending, found.port_turn > 0) == (None, True, True)
    assert says(Other(0, 1200, heading_deg=180, status=5)) is None


def test_a_ferry_that_only_lies_at_a_berth_discourages_a_turn_to_port_too():
    problem, traffic = problem_of(), traffic_of(Other(0, 1200, heading_deg=180))
    targets = steady(problem, traffic, outlines(traffic, traffic.position_m), 5.0)
    assert targets.outlines.moored.all()
    duties = Duties()
    duties.update(problem, targets, traffic, Brief(problem.crossing.destination), 0.0)
    assert duties.by_id[1].port_turn > 0


def test_a_stopped_ship_is_judged_when_she_gets_under_way():
    duties, _ = duties_to(Other(0, 1200))
    assert says(Other(0, 1200, 180, 3), duties=duties) == ("14", False, True)


@pytest.mark.parametrize(
    ("status", "ship_type", "rule"),
    [
        (2, 70, "18"),
        (3, 70, "18"),
        (7, 30, "18"),
        (8, 36, "18"),
        (15, 36, "18"),
        (0, 32, "18"),
        (0, 36, "17"),
        (0, 30, "17"),
    ],
)
def test_rule_18_goes_by_status_and_then_type(status, ship_type, rule):
    assert duty(replace(FROM_PORT, status=status, ship_type=ship_type)).rule == rule


def test_rule_19_nobody_stands_on_or_turns_towards_a_ship_abaft_the_beam():
    ahead, astern = (duty(o, restricted_visibility=True) for o in (FROM_PORT, meeting(340, 9)))
    assert (ahead.rule, ahead.stands_on, ahead.port_turn, ahead.starboard_turn) == (
        "19",
        False,
        1,
        0,
    )
    assert (astern.stands_on, astern.port_turn, astern.starboard_turn) == (False, 0, 1)


def test_the_blue_sign_asks_for_starboard_to_starboard():
    assert says(replace(HEAD_ON, blue_sign=True), problem=INLAND) == ("blue sign", False, False)


@pytest.mark.parametrize(
    ("other", "agreed", "anticlockwise"),
    [
        (HEAD_ON, "starboard", False),
        (HEAD_ON, "port", True),
        (FROM_STARBOARD, "ahead", False),
        (FROM_STARBOARD, "astern", True),
        (FROM_PORT, "astern", False),
        (meeting(0, 9), "port", False),
    ],
)
def test_an_agreed_side_comes_before_the_rules(other, agreed, anticlockwise):
    assert says(other, agreed={1: agreed}) == (None, False, anticlockwise)


def test_a_ship_that_agreed_to_keep_clear_is_stood_on_for_until_it_is_time_to_act():
    agreed = {"agreed": {1: "keeps_clear"}, "problem": INLAND}
    duties, _ = duties_to(meeting(270, in_s=300), **agreed)
    assert 150 < duties.stand_on_for_s < 280
    duties_to(meeting(270, in_s=50), duties=duties, now_s=250.0, **agreed)
    assert (duties.stand_on_for_s, duties.by_id[1].overdue) == (0, True)


def test_standing_on_she_allows_little_for_a_stream_until_the_target_is_past():
    problem, traffic = problem_of(), traffic_of(meeting(0, 9, east_m=-100))
    problem = replace(problem, currents_mps=np.tile([1.2, 0], (len(problem.times_s), 1)))
    brief = Brief(problem.crossing.destination)
    bound, _ = Duties().update(problem, targets_of(problem, traffic), traffic, brief, 0.0)
    free, held = (sail(each, Plans.join([samplers.direct()] * 2)).legs for each in (problem, bound))
    assert free.ordered_deg[0, 0] == -14
    assert (held.ordered_deg[0, 0], held.time_s[1, 0]) == (-5, pytest.approx(145, abs=10))


def test_a_duty_to_give_way_ends_standing_on():
    assert duties_to(FROM_PORT)[0].stand_on_for_s > 0
    assert duties_to(FROM_PORT, FROM_STARBOARD)[0].stand_on_for_s == 0


@pytest.mark.parametrize(("east_m", "domain_m"), [(45, 0), (10, DOMAIN_M)])
def test_a_ship_that_overtakes_clear_of_the_hull_is_left_to_it(east_m, domain_m):
    assert duties_to(meeting(0, 9, east_m=east_m))[1].outlines.domain_m.tolist() == [domain_m]


def test_she_stands_on_until_the_ship_is_past_on_the_heading_that_she_will_turn_back_to():
    away = Way(352.0, 5.0)
    problem = problem_of(present=away, start=away, order=away)
    duties, _ = duties_to(Other(200, -400, 0, 8), problem=problem)
    # Closest in 4 s on this heading, and in 20 s on the way home.
    traffic, brief = traffic_of(Other(200, -60, 0, 8)), Brief(problem.crossing.destination)
    bound, _ = duties.update(problem, targets_of(problem, traffic), traffic, brief, 110.0)
    assert bound.bounds.until_s == pytest.approx(20, abs=1)


def test_in_open_water_a_ship_that_overtakes_keeps_her_domain():
    problem = problem_of()
    slow = replace(problem, handling=replace(problem.handling, service_speed_mps=0.5))
    assert slow.time_scale > 1
    targets = duties_to(meeting(0, 9, east_m=45), problem=slow)[1]
    assert targets.outlines.domain_m.tolist() == [DOMAIN_M]
