"""The hull, helm, river and traffic that the adviser is not told of."""

from dataclasses import replace

import numpy as np
import pyais
import pytest

from onboard.geo import KNOT_MPS, bearing_deg, signed_deg
from onboard.shore.evaluation.score import score
from onboard.shore.simulation.conditions import Conditions
from onboard.shore.simulation.equipment import Equipment
from onboard.shore.simulation.ferry import Ferry
from onboard.shore.simulation.helm import HumanHelm
from onboard.shore.simulation.hull import RudderHull
from tests.support.simulator import SPEED_MPS, northbound, order, ship, steered


def under(heading_deg, speed_mps, **conditions):
    """Her heading, rate of turn, speed and slide in each second of an order."""
    hull, rows = RudderHull(northbound(conditions=Conditions(**conditions))), []
    for _ in range(200):
        hull.steer(heading_deg, speed_mps)
        rows.append((hull.heading_deg, hull.turn_deg_s, hull.surge_mps, hull.sway_mps))
    return np.array(rows).T


@pytest.mark.parametrize("factor", [0.75, 1.2])
def test_a_turn_builds_slowly_slides_outwards_costs_speed_and_settles(factor):
    heading_deg, turn_deg_s, speed_mps, sway_mps = under(120, SPEED_MPS, turn_factor=factor)
    assert turn_deg_s[1] < 0.4 * turn_deg_s.max()
    assert turn_deg_s.max() == pytest.approx(2 * factor, rel=0.05)
    assert sway_mps.min() < -0.2
    assert 0.6 < speed_mps.min() / SPEED_MPS < 0.9
    assert heading_deg.max() < 122
    assert (heading_deg[-1], speed_mps[-1]) == pytest.approx((120, SPEED_MPS), abs=0.05)


@pytest.mark.parametrize("factor", [0.75, 1.2])
def test_she_loses_way_at_about_her_true_acceleration(factor):
    stopping_s = (under(0, 0, acceleration_factor=factor)[2] < 0.1 * SPEED_MPS).argmax()
    assert stopping_s == pytest.approx(0.9 * SPEED_MPS / (0.05 * factor), rel=0.1)


def taken_up_after_s(seed, later):
    helm = HumanHelm(northbound(seed=seed))
    for second in range(200):
        if second % 5 == 0:
            helm.show(second, order(0) if second < 100 else later)
        helm.attend(second)
        if helm.following is later:
            return second - 100


def test_a_person_is_late_for_an_order_and_later_for_a_trim():
    orders_s = [taken_up_after_s(seed, order(20)) for seed in range(80)]
    trims_s = [taken_up_after_s(seed, order(3, order_number=0)) for seed in range(80)]
    assert 5 <= np.median(orders_s) < np.median(trims_s)
    assert min(orders_s) < 5 < 12 < max(orders_s) < 40


def test_the_current_is_strongest_where_stated():
    river = Conditions(current_kn=1 / KNOT_MPS, current_set_deg=90, bank_current=0.2, stream_at=0.4)
    voyage = steered(northbound(conditions=river), {})
    assert voyage.velocity_mps[[0, 160, 400], 0] == pytest.approx([0.2, 1, 0.2], abs=0.01)


def test_real_conditions_follow_the_seed_and_leave_what_is_stated():
    stated = northbound(conditions=Conditions(current_kn=0))
    one, again, other = (replace(stated, seed=n).made_real().conditions for n in (1, 1, 2))
    assert one == again != other
    assert (one.hull, one.helm, one.current_kn) == ("rudder", "human", 0)


@pytest.mark.parametrize(
    ("start", "gives_way_s", "safe"),
    [
        ((-1000, 1000, 90), 120, True),
        ((-1000, 1000, 90), None, False),
        ((1000, 1000, 270), 120, False),
    ],
)
def test_a_ship_gives_way_only_if_she_is_willing_and_it_is_her_duty(start, gives_way_s, safe):
    voyage = steered(northbound(ship(*start, gives_way_s=gives_way_s)), {})
    assert score(voyage).safe is safe
    last_leg = np.diff(voyage.scenario.targets[0].track[-2:, 1:], axis=0)[0]
    assert signed_deg(bearing_deg(last_leg) - start[2]) == pytest.approx(0, abs=1e-6)


def test_late_reports_tell_where_she_was_and_what_she_is():
    late = Conditions(ais_delay_s=4, noise=0, ais_loss=0, speed_log=True, rate_of_turn=True)
    tug = ship(0, 900, 90, status=3, blue_sign=True, heading_deg=80)
    ferry = Ferry(scenario := northbound(tug, conditions=late))
    equipment, ages_s = Equipment(scenario, 1_800_000_000), []
    while ferry.second < 200:
        lines = equipment.sentences(ferry)
        assert {"VHW", "ROT"} < {line[3:6] for line in lines}
        for said in (pyais.decode(line) for line in lines if line.startswith("!AIVDM,1")):
            ages_s.append((ferry.second - said.second) % 60)
            east_m = scenario.frame.to_metres(said.lat, said.lon)[0]
            assert east_m == pytest.approx(SPEED_MPS * (ferry.second - ages_s[-1]), abs=0.3)
            assert (said.status, said.maneuver, said.heading) == (3, 2, 80)
        ferry.step()
    assert np.mean(ages_s) == pytest.approx(4, abs=1.2)
