import numpy as np
import pytest
import shapely

from onboard.config import Settings
from onboard.config.vessel import Ship
from onboard.geo import vector
from onboard.shore.charting import Chart, Needs, Objects
from onboard.shore.evaluation.score import score
from onboard.shore.history import Vessel
from onboard.shore.simulation.voyage import as_recorded
from onboard.shore.testbed.finding.fleet import Fleet
from onboard.shore.testbed.finding.waters import Waters
from onboard.shore.testbed.scenarios import building
from onboard.shore.testbed.scenarios.building import fair_part, scenario
from onboard.shore.testbed.scenarios.observed import LEAD_S, STEP_S, Fixes
from tests.support.testbed import START_S, TIMES_S, fixes, in_degrees, steady_m

VESSELS = {mmsi: Vessel(mmsi, None, None, None, None, None, None) for mmsi in (1, 2)}
FLEET = Fleet(VESSELS, Settings())
SEA_M = shapely.box(-5000, -5000, 5000, 5000)
NORTH_M = steady_m((0, 0), 0, 12)  # 2,222 m
LONG_S = np.arange(-600, 1200, 20)


def waters(water_m=SEA_M):
    water = in_degrees(water_m)
    chart = Chart({"DEPARE": Objects.plain([water])}, water.envelope, [], has_depths=False)
    return Waters(chart, Needs(3))


def record(target_m, own_m=NORTH_M, times_s=TIMES_S):
    both = Fixes(fixes((1, TIMES_S, own_m), (2, times_s, target_m)))
    return both.observed(np.array([1, 2]), np.array([0, 180]), START_S, 360)


def test_a_scenario_sails_the_recorded_passage_at_its_mean_speed():
    seen = record(steady_m((200, 2000), 180, 6, LONG_S), times_s=LONG_S)
    assert fair_part(seen, FLEET, waters()) == (0, 120, None)
    made = scenario(seen, 0, 120, FLEET, name="met")
    assert made.ship.service_speed_kn == pytest.approx(12, abs=0.02)
    assert made.destination_m - made.start_m == pytest.approx([0, 2222], abs=1)
    assert made.targets[0].track[[0, -1], 0].tolist() == [-LEAD_S, 540]
    recorded = score(as_recorded(made))
    assert recorded.closest_m == pytest.approx(200, abs=1)
    assert recorded.time_over_master == pytest.approx(1, abs=0.01)


def test_a_target_is_not_carried_across_a_long_gap():
    times_s = np.array([100, 160, 200, 570, 600])
    seen = record(steady_m((300, 0), 0, 6, times_s), times_s=times_s)
    assert seen.targets[0][:, 0].tolist() == [100, 160, 200]
    assert np.isfinite(seen.ranges_m[0]).sum() == 100 // STEP_S


def test_a_moored_ship_has_two_points():
    assert len(record(steady_m((300, 900), 0, 0)).targets[0]) == 2


def test_a_start_beside_a_moored_ship_is_moved_to_where_she_is_clear():
    seen = record(steady_m((20, 30), 0, 0))
    start, end, flaw = fair_part(seen, FLEET, waters())
    assert (start * STEP_S, end, flaw) == (12, 120, None)
    assert score(as_recorded(scenario(seen, start, end, FLEET, name="moved"))).safe
    long_ship = Fleet(VESSELS | {2: VESSELS[2]._replace(length_m=200)}, Settings())
    assert fair_part(seen, long_ship, waters())[0] * STEP_S == 27


@pytest.mark.parametrize(
    ("target_m", "own_m", "water_m", "flaw"),
    [
        (NORTH_M + np.array([20, 0]), NORTH_M, SEA_M, building.STARTS_IN_DOMAIN),
        (
            NORTH_M + np.outer(np.maximum(300 - 2 * TIMES_S, 10), (1, 0)),
            NORTH_M,
            SEA_M,
            building.ENDS_IN_DOMAIN,
        ),
        (NORTH_M + 500, NORTH_M, shapely.box(100, 0, 900, 900), building.OFF_THE_WATER),
        (
            NORTH_M + 500,
            NORTH_M,
            SEA_M.difference(shapely.box(-6000, 1500, 6000, 1600)),
            building.OFF_THE_WATER,
        ),
        (NORTH_M + 700, vector(300, TIMES_S), SEA_M, building.TURNS_BACK),
    ],
)
def test_an_unfair_situation_is_told_apart_and_still_makes_a_scenario(
    target_m, own_m, water_m, flaw
):
    seen = record(target_m, own_m)
    assert fair_part(seen, FLEET, waters(water_m)) == (0, 120, flaw)
    assert scenario(seen, 0, 120, FLEET, name="aside").straight_s > 0


def test_the_settings_ship_stands_in_for_own_ship_but_not_for_targets():
    fleet = Fleet(VESSELS, Settings(ship=Ship(length_m=100, turn_rate_deg_s=0.7, mmsi=5)))
    made = scenario(record(NORTH_M + 500), 0, 120, fleet, name="ours")
    assert (made.ship.length_m, made.ship.turn_rate_deg_s, made.mmsi) == (100, 0.7, 1)
    assert made.targets[0].length_m == 30
    assert made.domains_m == fleet.room_m(1, np.array([2])) == 150
