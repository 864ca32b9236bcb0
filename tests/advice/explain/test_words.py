import numpy as np
import pytest
import shapely

from onboard.advice.explain.reasons import Reason, Reasons, broken_agreements, whistle
from onboard.advice.explain.why import explain
from onboard.advice.explain.words import Action, action
from onboard.advice.ownship.helm import Way
from onboard.advice.rollout.plans import HOME
from onboard.advice.trial import try_way, unsafe_courses_deg
from onboard.picture.geometry.outlines import outlines
from tests.support.advice import judged, meeting, problem_of, traffic_of

NAME = "SHIP {}".format
STARBOARD, PORT = [(30, 5, 120)], [(330, 5, 120)]


@pytest.mark.parametrize(
    ("order", "compass", "text"),
    [
        (Way(342, 5), True, "Steer 342° true (18° to port)"),
        (Way(1, 5), True, "Steady on 001° true"),
        (Way(20, 2.06), True, "Steer 020° true (20° to starboard), reduce speed to 4 kn"),
        (Way(20, 5), False, "Steer COG 020° true (20° to starboard)"),
        (Way(0, 0), True, "Stop engines"),
    ],
)
def test_an_order_leads_with_the_course(order, compass, text):
    assert action(problem_of(), order, Way(0, 5), compass=compass).text == text


def reason_for(plan, *others, **given):
    verdicts, reasons = judged(plan, others=others, **given), Reasons()
    asked = action(problem_of(), verdicts.voyages.rollouts.first_order(2), Way(0, 5), compass=True)
    return reasons.reason(verdicts, 2, asked, reasons.passings(verdicts, 2, new_order=True), NAME)


def test_the_reason_names_the_ship_that_forces_the_order_and_the_rule():
    harmless = meeting(180, east_m=-130, in_s=40)
    assert reason_for(STARBOARD, harmless, meeting(270)) == ("pass astern of SHIP 2", 2, "15")
    assert reason_for(STARBOARD, meeting(180)) == ("pass SHIP 1 port to port", 1, "14")


def test_a_plan_that_departs_from_a_rule_does_not_cite_it():
    assert reason_for(PORT, meeting(180)) == ("pass SHIP 1 starboard to starboard", 1, None)


def test_stand_on_is_said_only_while_she_keeps_course_and_speed():
    from_port = meeting(90, in_s=300)
    assert reason_for([(HOME, 5, 220), (HOME, 0, 90)], from_port).text == "stand on for SHIP 1"
    assert "stand on" not in reason_for([(HOME, 2, 150)], from_port).text


def test_a_lane_gives_its_own_reason():
    problem = problem_of(lanes=[(shapely.box(-2000, 300, 2000, 900), "lane", 120)])
    assert reason_for([(30, 5, 230)], problem=problem) == (
        "cross the lane at right angles",
        None,
        "10",
    )


def test_an_agreement_is_named_when_kept_and_broken_when_not():
    agreed = {"agreed": {1: "starboard"}}
    assert reason_for(PORT, meeting(180), **agreed).text.endswith("starboard, as agreed")
    verdicts = judged(PORT, STARBOARD, others=[meeting(180)], **agreed)
    assert [broken_agreements(verdicts, plan) for plan in (2, 3)] == [set(), {1}]


@pytest.mark.parametrize(
    ("rule", "turn_deg", "restricted", "signal"),
    [
        ("14", 25, False, "one short blast"),
        ("15", -25, False, "two short blasts"),
        ("14", 0, False, None),
        (None, 25, False, None),
        ("19", 25, True, "one prolonged blast every 2 minutes"),
    ],
)
def test_the_whistle(rule, turn_deg, restricted, signal):
    assert whistle(Reason("", 1, rule), Action("", turn_deg), restricted=restricted) == signal


def test_why_says_what_forced_the_order_and_what_is_wrong_with_the_others():
    verdicts = judged(STARBOARD, PORT, others=[meeting(180)])
    why = explain(verdicts, 2, Reason("pass SHIP 1 port to port", 1, "14"), 20.0, {}, NAME)
    assert why["summary"] == (
        "The order was given 20 s ago: pass SHIP 1 port to port (Rule 14);"
        " the direct course would be unsafe, with SHIP 1 at 0 m."
    )
    chosen, to_port, direct = why["candidates"]
    assert (chosen["verdict"], direct["verdict"]) == ("chosen", "unsafe: SHIP 1 at 0 m")
    assert to_port["verdict"].endswith("(SHIP 1, Rule 14)")
    assert sum(to_port["costs_s"].values()) == pytest.approx(to_port["cost_s"], abs=2)


def test_a_trial_believes_a_collision_at_the_end_of_its_time_and_the_ring_agrees():
    problem, traffic = problem_of(), traffic_of(meeting(270, in_s=170), meeting(100, in_s=40))
    hulls, still = outlines(traffic), np.zeros(2)
    sectors = unsafe_courses_deg(problem, traffic, hulls, 5.0, still)
    for course in range(0, 360, 9):
        red = any((course - start) % 360 < (end - start) % 360 for start, end in sectors)
        assert try_way(problem, traffic, hulls, Way(course, 5.0), still)["safe"] != red
    far = traffic_of(meeting(270, in_s=170))
    assert (
        try_way(problem, far, outlines(far), Way(0, 5.0), still)["text"] == "Unsafe: SHIP 1 at 0 m"
    )
