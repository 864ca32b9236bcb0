"""Folders that the first release trained on three days of `tests.support.pattern.harbour`."""

from pathlib import Path

import numpy as np
import pytest

from onboard.advice.network import Network
from onboard.advice.predict.forecast import Predictor
from onboard.advice.predict.pattern import PatternModel
from onboard.advice.predict.pattern.inputs import RELATIVE_LAYOUT, relative_inputs
from onboard.advice.predict.pattern.outlook import sight
from onboard.geo import norm
from tests.support.pattern import EAST, LATER_TRIP_S, bus_plan, ferry_plan, place_m, scene_of

RELEASED = Path(__file__).parent / "released"
SCENE = scene_of(ferry_plan(LATER_TRIP_S), bus_plan(LATER_TRIP_S), now_s=LATER_TRIP_S + 130)
BUS = np.array([0])


def test_a_released_general_model_gives_the_chance_that_it_gave_then():
    ships = sight(SCENE, BUS, SCENE.own)
    inputs = relative_inputs(ships.take([0]), ships.take([1]))
    chance = Network(RELEASED / "general", RELATIVE_LAYOUT)(inputs)
    assert chance == pytest.approx(0.627, abs=0.001)
    # The bus is steady, so that is not shown.
    assert np.isnan(Predictor().predict(SCENE, PatternModel(RELEASED / "general")).bow_probability)


def test_a_released_route_model_calls_the_side_and_forecasts_the_stop():
    forecast = Predictor().predict(SCENE, PatternModel(RELEASED / "route"), EAST)
    assert forecast.bow_probability[0] == pytest.approx(0.799, abs=0.01)
    pier_m = place_m(bus_plan(0), 250) - place_m(ferry_plan(0), 130)
    assert norm(forecast.track_m(BUS, np.array([120.0])) - pier_m) < 60
