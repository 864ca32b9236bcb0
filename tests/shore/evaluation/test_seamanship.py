from dataclasses import replace

import numpy as np
import pytest
import shapely

from onboard.chart.water import Lane
from onboard.shore.evaluation.score import score
from onboard.shore.simulation.model import Expected
from tests.support.simulator import by_way_of, northbound, order, ship, steered


@pytest.mark.parametrize(("east_m", "lapses"), [(60, 0), (-60, 1)])
def test_she_keeps_to_the_starboard_half_of_a_channel(east_m, lapses):
    channel = Lane(shapely.box(-100, 200, 100, 1800), "channel", 180)
    voyage = by_way_of(northbound(lanes=(channel,)), (east_m, 200), (east_m, 1800))
    assert score(voyage).lapses == ["Rule 9: kept to the port side of a channel"] * lapses


@pytest.mark.parametrize(
    ("corners_m", "lapses"), [((), 1), (((0, 500), (0, 1500)), 0), (((-900, 600), (900, 1400)), 0)]
)
def test_she_crosses_a_lane_square_or_follows_it(corners_m, lapses):
    lane = Lane(shapely.box(-5000, 600, 5000, 1400), "lane", 90)
    scenario = northbound(lanes=(lane,), destination_m=np.array([1500.0, 2000]))
    lapsed = score(by_way_of(scenario, *corners_m)).lapses
    assert lapsed == ["Rule 10: crossed at a slant"] * lapses


@pytest.mark.parametrize(
    ("expected", "east_m", "faults"),
    [
        (Expected(side="starboard"), -200, []),
        (Expected(side="starboard"), 200, ["not passed starboard"]),
        (Expected(side="starboard", no_port_turn=True), -200, ["turned to port"]),
        (Expected(largest_turn_deg=10), 200, ["turned too far"]),
        (Expected(stands_on_until_s=150), 200, []),
        (Expected(stands_on_until_s=60), 200, ["did not stand on"]),
        (None, -200, ["Rule 14"]),
    ],
)
def test_a_meeting_is_held_to_what_is_expected(expected, east_m, faults):
    scenario = northbound(ship(0, 2000, 180, expected=expected))
    assert score(by_way_of(scenario, (0, 400), (east_m, 1000))).faults == faults


def test_advice_to_stand_on_is_a_lapse_where_she_must_keep_clear():
    scenario = northbound(ship(900, 0, 0, expected=Expected(keeps_clear=True)))
    voyage = steered(scenario, {0: order(0, text="Stand on for X")})
    assert score(voyage).lapses == ["told to stand on"]
    assert not score(replace(voyage, told_to_stand_on=False)).lapses


def test_each_unbroken_spell_of_no_safe_plan_counts_once():
    safety = {10: False, 15: False, 20: True, 40: False}
    voyage = steered(northbound(), {at: order(0, safe=safe) for at, safe in safety.items()})
    assert score(voyage).no_safe_plan_spells == 2
