from dataclasses import replace

import numpy as np
import pytest

from onboard.config.route import Leg, Route, Terminal, Waypoint
from onboard.geo import KNOT_MPS, norm
from onboard.shore.evaluation.score import score
from onboard.shore.simulation.generated import case
from onboard.shore.simulation.voyage import commands_for
from tests.support.simulator import northbound, order, steered


@pytest.mark.parametrize(("kind", "astern"), [("slip", True), ("double-ender", False)])
def test_from_bow_in_she_backs_and_swings_or_leaves_by_her_other_end(kind, astern):
    voyage = steered(replace(case(kind, 0), targets=()), {0: order(0, depart_in_s=0)})
    assert score(voyage).safe
    assert voyage.position_m[:, 1].min() == 0
    assert (voyage.heading_deg[30], voyage.heading_deg[-1]) == (180 * astern, 0)


def test_she_stays_moored_until_she_is_clear_to_leave():
    scenario = northbound(berthed=True, speed_mps=0.0)
    assert not steered(scenario, {0: order(0, depart_in_s=None)}).position_m.any()


def test_in_a_zone_the_master_follows_the_company_track_at_the_speed_limit():
    scenario = northbound(berthed=True, speed_mps=0.0, run_m=600)
    places = [
        dict(zip(("lat", "lon"), map(float, scenario.frame.to_degrees(np.array(m))), strict=True))
        for m in ([0, 0], [200, 300], [0, 600])
    ]
    route = Route(
        terminals=[
            Terminal(name=name, zone_m=400, zone_speed_kn=4, **places[n])
            for name, n in (("A", 0), ("B", 2))
        ],
        legs=[Leg(origin="A", destination="B", waypoints=[Waypoint(**p) for p in places])],
    )
    scenario = replace(scenario, route=route)
    voyage = steered(scenario, {0: order(270, depart_in_s=0, manoeuvring=True)})
    assert (voyage.outcome, score(voyage).orders) == ("arrived", 0)
    assert voyage.position_m[:, 0].max() == pytest.approx(200, abs=35)
    assert norm(voyage.velocity_mps).max() == pytest.approx(4 * KNOT_MPS)
    assert [command[:2] for (command,) in commands_for(scenario).values()] == [("destination", "B")]
