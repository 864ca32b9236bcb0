"""Folders that the first release trained on three days of `tests.support.pattern.harbour`."""

from pathlib import Path

import numpy as np
import pytest

from onboard.advice.predict.pattern import PatternModel
from onboard.config.route import Terminal
from tests.support import pattern
from tests.support.pattern import bus_plan, ferry_plan, scene_of

RELEASED = Path(__file__).parent / "released"
START_S = pattern.MIDNIGHT_S + 9 * 86_400 + pattern.ROUND_S


@pytest.mark.parametrize(("kind", "chance"), [("general", 0.627), ("route", 0.799)])
def test_a_released_folder_gives_the_chance_that_it_gave_then(kind, chance):
    scene = scene_of(ferry_plan(START_S), bus_plan(START_S), now_s=START_S + 130)
    lat, lon = pattern.FRAME.to_degrees(np.array(pattern.EAST_BERTH_M))
    outlook = PatternModel(RELEASED / kind).predict(scene, Terminal(name="East", lat=lat, lon=lon))
    assert outlook.bow_probability[0] == pytest.approx(chance, abs=0.001)
