import numpy as np
import pyais
import pytest
import shapely

from onboard.geo import KNOT_MPS
from onboard.shore.simulation.equipment import Equipment
from onboard.shore.simulation.ferry import Ferry
from onboard.shore.simulation.model import Conditions, Target
from tests.support.simulator import SPEED_MPS, northbound, order, ship, steered


def test_unadvised_she_holds_on_and_advice_before_the_start_is_ignored():
    voyage = steered(northbound(), {-10: order(90), 20: None})
    assert (voyage.outcome, voyage.times_s[-1], voyage.unadvised) == ("arrived", 390, {"no fix": 1})


@pytest.mark.parametrize(("true_delay_s", "turns_at"), [(None, 15), (15, 25), (0, 10)])
def test_she_turns_after_the_helm_delay_at_her_turn_rate(true_delay_s, turns_at):
    scenario = northbound(conditions=Conditions(helm_delay_s=true_delay_s))
    voyage = steered(scenario, {10: order(30)})
    assert list(voyage.heading_deg[turns_at - 1 : turns_at + 2]) == [0, 2, 4]
    assert (voyage.outcome, voyage.log) == ("late", [(10, "Steer 30")])


def test_a_current_sets_her_unless_the_helm_steers_the_advised_heading():
    scenario = northbound(conditions=Conditions(current_kn=3 / KNOT_MPS, current_set_deg=90))
    assert steered(scenario, {}).position_m[100] == pytest.approx([300, 500])
    crabbing = order(0, 4, heading_deg=323.13, water_speed_kn=SPEED_MPS / KNOT_MPS)
    assert steered(scenario, {0: crabbing}).velocity_mps[100] == pytest.approx([0, 4], abs=0.01)


def test_she_grounds_at_the_edge_of_the_water():
    voyage = steered(northbound(water=shapely.box(-50, -10, 50, 502)), {})
    assert (voyage.outcome, voyage.times_s[-1]) == ("aground", 101)


def test_she_lies_at_the_berth_whatever_the_current_until_told_to_leave():
    scenario = northbound(berthed=True, speed_mps=0.0, conditions=Conditions(current_kn=2))
    voyage = steered(scenario, {0: order(0, depart_in_s=40), 40: order(0, depart_in_s=0)})
    assert not voyage.position_m[:46].any()
    assert voyage.position_m[60, 1] > 0


def heard(scenario, seconds):
    """Each target's position reports as pyais reads them, with the second."""
    ferry, equipment, reports = Ferry(scenario), Equipment(scenario, 1_800_000_000), []
    while ferry.second < seconds - 60:
        lines = [line for line in equipment.sentences(ferry) if line.startswith("!AIVDM,1")]
        decoded = [pyais.decode(line) for line in lines]
        reports += [(ferry.second, said) for said in decoded if said.msg_type in (1, 18)]
        ferry.step()
    return reports


def test_ships_report_truly_at_the_rate_of_their_class_while_they_exist():
    brief = Target(3, np.array([[100.0, 0, 0], [199, 99, 0]]))
    targets = ship(500, 0, 90, mmsi=1), ship(0, 0, 0, mmsi=2, ais_class="B"), brief
    exact = Conditions(noise=0, ais_loss=0, class_a_every_s=4)
    scenario = northbound(*targets, run_m=9000, conditions=exact)
    reports = heard(scenario, 900)
    seconds = {n: [second for second, said in reports if said.mmsi == n] for n in (1, 2, 3)}
    assert (set(np.diff(seconds[1])), set(np.diff(seconds[2])), len(seconds[3])) == ({4}, {30}, 25)
    second, said = [report for report in reports if report[1].mmsi == 1][-1]
    place_m = scenario.frame.to_metres(said.lat, said.lon)
    assert place_m == pytest.approx([500 + 5 * second, 0], abs=0.3)
    assert (said.course, said.speed) == (90, 9.7)


def test_loss_and_noise_are_as_stated():
    lossy = Conditions(ais_loss=0.3, class_a_every_s=1)
    scenario = northbound(ship(0, 0, 90), run_m=9000, conditions=lossy)
    off_m = [scenario.frame.to_metres(said.lat, said.lon)[1] for _, said in heard(scenario, 1000)]
    assert len(off_m) == pytest.approx(700, abs=45)
    assert np.std(off_m) == pytest.approx(3, abs=0.3)


def test_a_roll_call_names_each_ship_that_is_there():
    gone = Target(3, np.array([[100.0, 0, 0], [199, 99, 0]]))
    scenario = northbound(ship(500, 0, 90, name="BARGE"), gone)
    position, *static = Equipment(scenario, 1_800_000_000).roll_call(-10)
    said = pyais.decode(position)
    assert scenario.frame.to_metres(said.lat, said.lon) == pytest.approx([450, 0], abs=0.3)
    assert pyais.decode(*static).shipname == "BARGE"
