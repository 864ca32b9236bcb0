import shutil
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from onboard.advice.predict.forecast import Predictor
from onboard.advice.predict.pattern import PatternModel
from onboard.advice.predict.pattern.inputs import first_to_cross, in_prospect, relative_inputs
from onboard.advice.predict.pattern.model import SHIPPED
from onboard.advice.predict.pattern.outlook import sight
from onboard.errors import UserError
from onboard.geo import KNOT_MPS, Frame, vector
from onboard.shore.training.pattern.generated import river_crossings
from tests.support.pattern import scene_of, steady

MODEL = PatternModel()


def bound_for_origin(course_deg, speed_mps, in_s):
    return steady(*vector(-speed_mps * in_s, course_deg), course_deg, speed_mps)


def chance(*plans, **options):
    return Predictor().predict(scene_of(*plans, **options), MODEL).bow_probability


river_speeds = st.floats(3 * KNOT_MPS, 10 * KNOT_MPS)


@given(river_speeds, river_speeds, st.floats(40, 140), st.sampled_from([-1, 1]), st.floats(30, 160))
def test_nothing_is_shown_for_a_steady_target(own_mps, target_mps, angle_deg, side, first_s):
    own = bound_for_origin(0, own_mps, 100)
    assert np.isnan(chance(own, bound_for_origin(side * angle_deg, target_mps, first_s))).all()


@pytest.mark.parametrize("frame", [Frame(-33.8, 151.2), Frame(69.6, 18.9), Frame(-17, 179.999)])
@pytest.mark.parametrize("turn_deg", [0, 77, 200])
def test_the_general_inputs_are_the_same_in_any_waters_and_on_any_course(frame, turn_deg):
    def inputs(turn_deg, **options):
        plans = bound_for_origin(turn_deg, 4.1, 101), bound_for_origin(turn_deg + 83, 3.1, 173)
        scene = scene_of(*plans, **options)
        ships = sight(scene, np.array([0]), scene.own)
        return relative_inputs(ships.take([0]), ships.take([1]))

    assert inputs(turn_deg, frame=frame) == pytest.approx(inputs(0), rel=0.02, abs=0.1)


def test_the_general_model_speaks_only_to_overrule_the_geometry_and_seldom_on_a_river():
    own, target, _ = river_crossings(5000, seed=1)
    chances = MODEL.general(own, target)
    shown = np.isfinite(chances)
    assert 0 < shown.mean() < 0.02
    assert ((chances > 0.5) != first_to_cross(own, target))[shown].all()


def test_which_crossings_are_in_prospect():
    scene = scene_of(
        bound_for_origin(0, 4, 100),
        bound_for_origin(90, 3, -50),  # she has crossed already
        bound_for_origin(180, 3, 100),  # head-on
        bound_for_origin(270, 3, 200),
        steady(100, 0, 270, 0),  # stopped
        bound_for_origin(90, 3, 900),  # too far off
    )
    assert in_prospect(scene).tolist() == [2]
    assert Predictor().predict(scene, MODEL).turning() == {}
    assert np.isnan(Predictor().predict(replace(scene, own=None), MODEL).bow_probability).all()


def test_a_corrupt_model_is_refused(tmp_path):
    shutil.copytree(SHIPPED, tmp_path / "model")
    (tmp_path / "model/model.onnx").write_bytes(b"not a model")
    with pytest.raises(UserError, match="corrupt"):
        PatternModel(tmp_path / "model")


def test_the_general_model_needs_no_training_library():
    script = (
        "import sys; from onboard.advice.predict.pattern import PatternModel; PatternModel();"
        "print(*{'xgboost', 'scipy', 'duckdb', 'onnx'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "\n"
