import shutil
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from onboard.advice.predict.pattern import PatternModel, in_prospect
from onboard.advice.predict.pattern.model import SHIPPED
from onboard.errors import UserError
from onboard.geo import KNOT_MPS, Frame, vector
from tests.support.pattern import scene_of, steady

MODEL = PatternModel()


def bound_for_origin(course_deg, speed_mps, in_s):
    return steady(*vector(-speed_mps * in_s, course_deg), course_deg, speed_mps)


def chance(*plans, **options):
    return MODEL.predict(scene_of(*plans, **options), None).bow_probability


river_speeds = st.floats(3 * KNOT_MPS, 10 * KNOT_MPS)


@given(river_speeds, river_speeds, st.floats(40, 140), st.sampled_from([-1, 1]), st.floats(30, 160))
def test_on_steady_river_courses_whoever_is_clearly_first_is_called_first(
    own_mps, her_mps, angle_deg, side, first_s
):
    def ahead(own_s, her_s):
        own, her = (
            bound_for_origin(0, own_mps, own_s),
            bound_for_origin(side * angle_deg, her_mps, her_s),
        )
        return chance(own, her)[0]

    assert ahead(first_s, 2 * first_s + 60) > 0.75
    assert ahead(2 * first_s + 60, first_s) < 0.25


def test_a_dead_heat_is_not_called_with_confidence():
    assert 0.2 < chance(bound_for_origin(0, 4, 150), bound_for_origin(90, 3, 150))[0] < 0.8


@pytest.mark.parametrize("frame", [Frame(-33.8, 151.2), Frame(69.6, 18.9), Frame(-17, 179.999)])
@pytest.mark.parametrize("turn_deg", [0, 77, 200])
def test_the_general_model_is_the_same_in_any_waters_and_on_any_course(frame, turn_deg):
    def crossing(turn_deg, **options):
        own, her = bound_for_origin(turn_deg, 4.1, 101), bound_for_origin(turn_deg + 83, 3.1, 173)
        return chance(own, her, **options)[0]

    assert crossing(turn_deg, frame=frame) == pytest.approx(crossing(0), abs=0.05)


def test_only_a_crossing_in_prospect_has_a_pattern():
    scene = scene_of(
        bound_for_origin(0, 4, 100),
        bound_for_origin(90, 3, -50),  # she has crossed already
        bound_for_origin(180, 3, 100),  # head-on
        bound_for_origin(270, 3, 200),
        steady(100, 0, 270, 0),  # stopped
        bound_for_origin(90, 3, 900),  # too far off
    )
    outlook = MODEL.predict(scene, None)
    assert np.isfinite(outlook.bow_probability).tolist() == [False, False, True, False, False]
    assert in_prospect(scene).tolist() == [2]
    assert outlook.forecasts == {}
    assert np.isnan(MODEL.predict(replace(scene, own=None), None).bow_probability).all()


@pytest.mark.parametrize("trail_s", [0, 5, 40])
def test_a_ship_that_has_only_just_been_heard_is_judged_on_her_report(trail_s):
    own, her = bound_for_origin(0, 4, 60), bound_for_origin(90, 3, 240)
    assert chance(own, her, trail_s=trail_s)[0] > 0.9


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
