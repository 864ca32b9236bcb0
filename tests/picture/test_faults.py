"""Whatever goes wrong, "clear" is true within the bounds and times in docs/inputs.md."""

import pytest

from onboard.config import Settings
from onboard.engine import Engine
from onboard.geo import vector
from tests.support.faults import DETECTED_WITHIN_S, END_S, Crossing
from tests.support.sensors import FRAME, lines, watch


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("fault", DETECTED_WITHIN_S)
def test_a_picture_that_is_called_clear_is_true(fault, seed):
    crossing = Crossing(seed, fault)
    scenes = watch(crossing.lines, END_S, ship=crossing.ship).values()
    clear = [scene for scene in scenes if not (scene.distrust or scene.blind)]
    assert clear and crossing.misled_s(clear) <= DETECTED_WITHIN_S[fault]
    assert fault != "none" or not any(scene.findings or scene.distrust for scene in scenes)


@pytest.mark.parametrize("fault", ["none", "GPS freezes", "AIS goes deaf"])
def test_the_record_is_ready_only_on_a_picture_that_is_called_clear(fault):
    crossing = Crossing(0, fault)
    lat, lon = FRAME.to_degrees(vector(9000, 0))
    route = {"terminals": [{"name": "North", "lat": lat, "lon": lon}]}
    engine = Engine(Settings(ship=crossing.ship, route=route, planner={"pattern": False}))
    slices = [made for event in lines(crossing.lines, END_S) for made in engine.feed(event)]
    ready = [made.scene for made in slices if made.record["handover"]["state"] == "handover_ready"]
    assert ready or fault != "none"
    assert not any(scene.distrust or scene.blind for scene in ready)
    assert crossing.misled_s(ready) <= DETECTED_WITHIN_S[fault]
