from dataclasses import replace
from pathlib import Path

import pytest

from onboard.shore.evaluation.score import score
from onboard.shore.simulation.choice import choose
from onboard.shore.simulation.generated import SUITES, case, crossings, suite
from onboard.shore.simulation.generated.hindsight import hindsight_s
from onboard.shore.simulation.scenario import load_scenarios, save_scenario
from tests.support.simulator import by_way_of, northbound, order, ship, steered


@pytest.mark.parametrize("kind", crossings.KINDS)
def test_a_crossing_needs_avoiding_action_and_is_fixed_by_its_name(kind):
    cases = suite(kind, range(6))
    unsafe = [not score(steered(scenario, {})).safe for scenario in cases]
    assert sum(unsafe) >= 4
    (again,) = choose(Path(f"{kind}-4"), [], None, [])
    assert (again.seed, again.reference) == (cases[4].seed, cases[4].reference)
    assert len({scenario.seed for scenario in cases}) == 6


def test_hindsight_is_the_straight_run_or_the_way_round():
    water = case("river", 0).water
    clear = northbound(ship(900, 400, 0, 0), run_m=800, water=water)
    wall = [ship(150 * n, 400, 0, 0, mmsi=5 + n) for n in (-1, 0, 1)]
    assert hindsight_s(clear) == pytest.approx(150, rel=0.04)
    assert hindsight_s(replace(clear, targets=tuple(wall))) == pytest.approx(184, rel=0.04)
    assert hindsight_s(replace(clear, targets=(ship(0, 800, 0, 0),))) is None


HOLDING_ON_IS_RIGHT = {"stand-on", "overtaken", "agreed", "slip", "double-ender"}


@pytest.mark.parametrize("kind", sorted(set(SUITES["seamanship"]) - HOLDING_ON_IS_RIGHT))
def test_the_direct_line_is_faulted_in_a_meeting(kind):
    assert score(by_way_of(case(kind, 0))).faults


@pytest.mark.parametrize("kind", ["stand-on", "overtaken"])
def test_holding_on_is_faultless_where_the_target_keeps_clear(kind):
    for number in range(4):
        scenario = case(kind, number)
        assert not score(steered(scenario, {0: order(0, scenario.speed_mps)})).faults


@pytest.mark.parametrize("kind", ["tow", "channel", "agreed", "blue-sign", "stand-on", "slip"])
def test_a_case_survives_being_written_as_a_file(kind, tmp_path):
    scenario = case(kind, 1).made_real()
    save_scenario(scenario, tmp_path / "case.toml")
    (read,) = load_scenarios(tmp_path / "case.toml")
    for name in ("ship", "planner", "conditions", "commands"):
        assert repr(getattr(read, name)) == repr(getattr(scenario, name))
    assert [lane.kind for lane in read.lanes] == [lane.kind for lane in scenario.lanes]
    assert vars(read.targets[0]) | {"track": 0} == vars(scenario.targets[0]) | {"track": 0}
