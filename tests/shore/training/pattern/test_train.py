import json
import shutil

import numpy as np
import pytest
import xgboost
from typer.testing import CliRunner

from onboard.advice.network import Network
from onboard.advice.predict.forecast import Predictor
from onboard.advice.predict.pattern import FORECAST_S, PatternModel
from onboard.advice.predict.pattern.inputs import RELATIVE_LAYOUT, relative_inputs
from onboard.advice.predict.pattern.model import SHIPPED
from onboard.commands import evaluate_pattern, train_pattern
from onboard.errors import UserError
from onboard.geo import Frame, norm
from onboard.shore.training.pattern.generated import river_crossings
from onboard.shore.training.pattern.trees import calibration
from tests.support import pattern
from tests.support.pattern import LATER_TRIP_S, bus_plan, ferry_plan, scene_of

LAST_DAY = "2026-06-04"


def run(command, *words):
    return CliRunner().invoke(command.app, list(map(str, words)), catch_exceptions=False)


@pytest.fixture(scope="module")
def tracks(tmp_path_factory):
    folder = tmp_path_factory.mktemp("tracks")
    pattern.write_tracks(folder / "positions.csv", pattern.harbour(days=4))
    (folder / "vessels.csv").write_text(pattern.VESSELS)
    return folder


@pytest.fixture(scope="module")
def route(tracks, tmp_path_factory):
    out = tmp_path_factory.mktemp("route")
    run(train_pattern, tracks, "--route", "--hold-out", LAST_DAY, "--out", out)
    return out


def test_a_route_model_halves_the_error_on_a_day_that_it_has_not_seen(tracks, route):
    printed = run(evaluate_pattern, tracks, "--model", route, "--json")
    result = json.loads(printed.stdout)
    assert (result["days"], result["unseen"]) == ([LAST_DAY], True)
    assert result["coverage"] > 0.5
    assert result["forecasts"]["closer_share"] > 0.5
    assert result["error"] < result["baseline_error"] / 2
    assert "Left out, since the model trained on them: 2026-06-01" in printed.stderr
    assert "The route model was asked" in run(evaluate_pattern, tracks, "--model", route).stdout


def test_a_score_on_the_days_trained_on_says_so(route, tmp_path):
    seen = pattern.write_tracks(tmp_path / "seen.csv", pattern.harbour(days=2))
    printed = run(evaluate_pattern, seen, "--model", route, "--json")
    assert json.loads(printed.stdout)["unseen"] is False
    assert "flatters" in printed.stderr


def forecast_of(model, bus_late_s=0, **options):
    plans = ferry_plan(LATER_TRIP_S), bus_plan(LATER_TRIP_S, bus_late_s)
    scene = scene_of(*plans, now_s=LATER_TRIP_S + 130, **options)
    return Predictor().predict(scene, model and PatternModel(model), pattern.EAST)


def test_aboard_a_route_model_knows_that_the_bus_will_call_at_its_pier(route):
    forecast, plain, bus = forecast_of(route), forecast_of(None), np.array([0])
    assert forecast.bow_probability[0] > 0.7
    now_s, own_m = LATER_TRIP_S + 130, pattern.place_m(ferry_plan(0), 130)
    really_m = pattern.place_m(bus_plan(LATER_TRIP_S), now_s + FORECAST_S) - own_m
    miss_m, plain_miss_m = (
        norm(each.track_m(bus, FORECAST_S)[0] - really_m) for each in (forecast, plain)
    )
    assert miss_m.mean() < plain_miss_m.mean() / 10
    assert list(forecast.turning()) == [0]
    error_m = forecast.error_m(bus, np.arange(0.0, 1201, 30))[0]
    assert (np.diff(error_m) >= 0).all()
    assert error_m[4] < plain_miss_m[3] / 3


def test_a_ship_that_history_expects_to_hold_its_course_is_not_drawn_turning(route):
    assert forecast_of(route, bus_late_s=290).turning() == {}


@pytest.mark.parametrize("trail_s", [0, 5, 40])
def test_a_ship_that_has_only_just_been_heard_is_forecast_from_its_report(route, trail_s):
    assert list(forecast_of(route, trail_s=trail_s).turning()) == [0]


def test_outside_its_waters_a_route_model_gives_way_to_the_general_one(route):
    away, general = (forecast_of(model, frame=Frame(54.4, 10.1)) for model in (route, SHIPPED))
    assert np.array_equal(away.bow_probability, general.bow_probability, equal_nan=True)
    bus = np.array([0])
    assert np.array_equal(away.track_m(bus, FORECAST_S), general.track_m(bus, FORECAST_S))
    assert np.array_equal(away.error_m(bus, FORECAST_S), general.error_m(bus, FORECAST_S))


def test_a_route_model_refuses_track_trees_that_are_not_its_own(route, tmp_path):
    folder = shutil.copytree(route, tmp_path / "copy")
    shutil.copy(SHIPPED.parent / "forecast/habits.onnx", folder)
    with pytest.raises(UserError, match=r"habits\.onnx: not the one"):
        PatternModel(folder)


def test_a_route_model_refuses_a_library_that_is_not_its_own(route, tmp_path):
    folder = shutil.copytree(route, tmp_path / "copy")
    (folder / "route.npz").write_bytes((route / "route.npz").read_bytes()[:-9])
    with pytest.raises(UserError, match=r"route\.npz: corrupt"):
        PatternModel(folder)


def test_a_model_is_replaced_only_when_asked_and_a_seed_fixes_it(tracks, route, tmp_path):
    folder = shutil.copytree(route, tmp_path / "copy")
    with pytest.raises(UserError, match="already holds a model"):
        run(train_pattern, tracks, "--out", folder)
    run(train_pattern, tracks, "--out", folder, "--force")
    run(train_pattern, tracks, "--out", tmp_path / "again")
    assert PatternModel(folder).version == PatternModel(tmp_path / "again").version


def test_too_little_history_is_refused(tmp_path):
    few = pattern.write_tracks(tmp_path / "few.csv", list(pattern.harbour(days=1))[:4])
    with pytest.raises(UserError, match="needs 60 samples"):
        run(train_pattern, few, "--out", tmp_path / "model")
    assert not (tmp_path / "model").exists()


def test_the_trees_aboard_give_what_xgboost_gives():
    inputs = relative_inputs(*river_crossings(2000, seed=1)[:2])
    inputs[np.random.default_rng(0).random(inputs.shape) < 0.05] = np.nan
    factor = json.loads((SHIPPED / "card.json").read_text())["trees"]["calibration_factor"]
    booster = xgboost.Booster(model_file=SHIPPED / "booster.ubj")
    margins = booster.inplace_predict(inputs, predict_type="margin")
    aboard = Network(SHIPPED, RELATIVE_LAYOUT)(inputs).ravel()
    assert aboard == pytest.approx(1 / (1 + np.exp(-factor * margins)), abs=1e-5)


def test_calibration_undoes_overconfidence():
    rng = np.random.default_rng(0)
    margins = rng.normal(0, 2, 20_000)
    ahead = rng.random(len(margins)) < 1 / (1 + np.exp(-margins))
    assert calibration(2 * margins, ahead) == pytest.approx(0.5, abs=0.02)


def test_the_shipped_model_beats_constant_velocity_on_its_held_out_day(shared):
    result = json.loads(
        run(evaluate_pattern, shared / "data/tracks/new-york-2020-12", "--json").stdout
    )
    assert (result["days"], result["unseen"]) == (["2020-12-05"], True)
    assert result["error"] < 0.8 * result["baseline_error"]
    assert result["shown_or_not"]["error"] < result["shown_or_not"]["baseline_error"]
