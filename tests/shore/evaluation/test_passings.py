import pytest

from onboard.shore.evaluation.score import score
from onboard.shore.simulation.scenario import load_scenarios
from tests.support.simulator import by_way_of, northbound, ship

HEAD_ON = ship(0, 2000, 180)
FROM_STARBOARD = ship(1000, 1000, 270)
SLOW_FROM_STARBOARD = ship(400, 1000, 270, 2)
FROM_PORT = ship(-1000, 1000, 90)
SLOW_AHEAD = ship(0, 500, 0, 2)


@pytest.mark.parametrize(
    ("target", "corners_m", "situation", "side", "rule"),
    [
        (HEAD_ON, [(0, 100), (200, 1000)], "head-on", "port", None),
        (HEAD_ON, [(0, 100), (-200, 1000)], "head-on", "starboard", "Rule 14"),
        (FROM_STARBOARD, [(0, 100), (300, 1000)], "give-way", "astern", None),
        (SLOW_FROM_STARBOARD, [(0, 100), (-300, 1000)], "give-way", "ahead", "Rule 15"),
        (FROM_PORT, [(0, 100), (-300, 1000)], "stand-on", "astern", "Rule 17"),
        (FROM_PORT, [(0, 100), (500, 1100)], "stand-on", "ahead", None),
        (FROM_PORT, [(0, 500), (150, 500), (150, 300), (0, 300)], "stand-on", "astern", None),
        (SLOW_AHEAD, [(0, 100), (-200, 850)], "overtaking", "starboard", None),
        (SLOW_AHEAD, [(0, 100), (200, 850)], "overtaking", "port", None),
        (ship(0, -600, 0, 8), [(0, 100), (200, 1000)], "overtaken", "port", None),
        (ship(400, 2000, 180), [], None, "starboard", None),
        (ship(150, 1000, 0, 0), [], None, "starboard", None),
    ],
)
def test_each_rule(target, corners_m, situation, side, rule):
    (passing,) = score(by_way_of(northbound(target), *corners_m)).passings
    assert (passing.situation, passing.side) == (situation, side)
    assert (passing.breach and passing.breach[:7]) == rule


def test_inland_rules_ask_no_side():
    result = score(by_way_of(northbound(HEAD_ON, rules="inland"), (0, 100), (-200, 1000)))
    assert (result.breaches, result.passings[0].situation) == (0, None)


@pytest.mark.parametrize(
    ("seconds_ahead", "speed_mps", "side", "cut"),
    [
        (63, 5, "ahead", True),
        (67, 5, "ahead", False),
        (-30, 5, "astern", False),
        (30, 1, "ahead", False),
    ],
)
def test_a_bow_cut_is_less_than_a_minute_ahead_of_the_stem_of_a_ship_making_way(
    seconds_ahead, speed_mps, side, cut
):
    target = ship((200 + seconds_ahead) * speed_mps, 1000, 270, speed_mps)
    (passing,) = score(by_way_of(northbound(target))).passings
    assert (passing.side, passing.bow_cut) == (side, cut)


def test_situations_are_those_that_dnv_names(shared):
    names = {"head-on": "HO", "give-way": "CR-GW", "stand-on": "CR-SO"}
    names |= {"overtaking": "OT-GW", "overtaken": "OT-SO"}
    for scenario in load_scenarios(shared / "data/situations/dnv"):
        passings = sorted(score(by_way_of(scenario)).passings, key=lambda passing: passing.mmsi)
        assert ", ".join(names[passing.situation] for passing in passings) == scenario.description
