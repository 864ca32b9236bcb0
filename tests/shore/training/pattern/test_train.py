import json
import shutil

import numpy as np
import pytest
import xgboost
from typer.testing import CliRunner

from onboard.advice.network import Network
from onboard.advice.predict.pattern import FORECAST_S, PatternModel
from onboard.advice.predict.pattern.inputs import RELATIVE_LAYOUT
from onboard.advice.predict.pattern.model import SHIPPED
from onboard.commands import evaluate_pattern, train_pattern
from onboard.config.route import Terminal
from onboard.errors import UserError
from onboard.geo import Frame, norm
from onboard.shore.training.pattern.steady import steady_crossings
from onboard.shore.training.pattern.trees import calibration
from tests.support import pattern
from tests.support.pattern import bus_plan, ferry_plan, scene_of

LAST_DAY = "2026-06-04"
START_S = pattern.MIDNIGHT_S + 9 * 86_400 + pattern.ROUND_S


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
    assert (result["days"], result["unseen"], result["samples"]) == ([LAST_DAY], True, 90)
    assert result["error"] < result["baseline_error"] / 2
    assert "Left out, since the model trained on them: 2026-06-01" in printed.stderr
    assert "route model on 90 samples" in run(evaluate_pattern, tracks, "--model", route).stdout


def test_a_score_on_the_days_trained_on_says_so(route, tmp_path):
    seen = pattern.write_tracks(tmp_path / "seen.csv", pattern.harbour(days=2))
    printed = run(evaluate_pattern, seen, "--model", route, "--json")
    assert json.loads(printed.stdout)["unseen"] is False
    assert "flatters" in printed.stderr


def test_aboard_a_route_model_knows_that_the_bus_will_call_at_her_pier(route):
    now_s, bus = START_S + 130, bus_plan(START_S)
    scene = scene_of(ferry_plan(START_S), bus, now_s=now_s)
    lat, lon = pattern.FRAME.to_degrees(np.array(pattern.EAST_BERTH_M))
    outlook = PatternModel(route).predict(scene, Terminal(name="East", lat=lat, lon=lon))
    assert PatternModel().predict(scene, None).bow_probability[0] < 0.5 < outlook.bow_probability[0]
    really_m = pattern.place_m(bus, now_s + FORECAST_S) - pattern.place_m(bus, now_s)
    steady_m = scene.traffic.velocity_mps * FORECAST_S[:, None]
    assert norm(outlook.forecasts[0] - really_m).mean() < norm(steady_m - really_m).mean() / 10


def test_a_ship_that_history_expects_to_hold_her_course_gets_no_forecast(route):
    scene = scene_of(ferry_plan(START_S), bus_plan(START_S, 290), now_s=START_S + 130)
    assert PatternModel(route).predict(scene, None).forecasts == {}


def test_outside_its_waters_a_route_model_gives_way_to_the_general_one(route):
    scene = scene_of(
        ferry_plan(START_S), bus_plan(START_S), now_s=START_S + 130, frame=Frame(54.4, 10.1)
    )
    outlook = PatternModel(route).predict(scene, None)
    assert outlook.bow_probability == PatternModel().predict(scene, None).bow_probability
    assert outlook.forecasts == {}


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
    with pytest.raises(UserError, match="found 12"):
        run(train_pattern, few, "--out", tmp_path / "model")
    assert not (tmp_path / "model").exists()


def test_the_trees_aboard_give_what_xgboost_gives():
    inputs, _ = steady_crossings(2000, seed=1)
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
    assert result["error"] < 0.85 * result["baseline_error"]
    assert result["calibration_error"] < 0.05
