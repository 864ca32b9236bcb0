import json
from pathlib import Path

import pytest

from onboard.config import load_settings, read_toml
from onboard.errors import UserError

TERMINALS = """[route]
terminals = [
    { name = "A", lat = 40.70, lon = -74.03 },
    { name = "B", lat = 40.71, lon = -74.02 },
    { name = "C", lat = 40.72, lon = -74.01 },
]
"""
LEG = """[[route.legs]]
origin = "A"
destination = "B"
waypoints = [
    { lat = 40.70, lon = -74.03 }, { lat = 40.704, lon = -74.024 }, { lat = 40.71, lon = -74.02 },
]
"""


@pytest.fixture
def loaded(tmp_path):
    def load(text):
        (tmp_path / "ferry.toml").write_text(text)
        return load_settings(tmp_path / "ferry.toml")

    return load


def test_out_and_back_is_a_round(loaded):
    route = loaded(f'{TERMINALS}calls = [["A", "B", "C", "B"], ["A", "C"]]\n{LEG}').route
    assert route.calls == (("A", "B", "C", "B"), ("A", "C"))
    assert len(route.legs[0].waypoints) == 3


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (TERMINALS + 'calls = [["A", "b"]]', "no terminal is named 'b'"),
        (TERMINALS + 'calls = [["A"]]', "at least two"),
        (TERMINALS + 'calls = [["A", "B", "A"]]', "'A' follows itself"),
        (TERMINALS + 'calls = ["A", "B"]', r'a list of rounds, as in \[\["A", "B"\]\]'),
        (TERMINALS + LEG + LEG, "is given twice"),
        (TERMINALS + LEG.replace('"B"', '"D"'), "no terminal is named 'D'"),
        (TERMINALS + LEG.replace('"B"', '"C"'), "its end 1,395 m from 'C'"),
        (TERMINALS + LEG.replace("40.704, lon = -74.024", "40.7, lon = -74.03"), "twice running"),
        (TERMINALS + LEG.replace("-74.024", "74.024"), "waypoints.0 .* sign of lon"),
        (TERMINALS.replace("-74.01", "74.01"), "terminals.1 .* sign of lon"),
        (TERMINALS.replace("40.70", "-40.70"), "sign of lat"),
        (TERMINALS.replace("40.71, lon = -74.02", "-74.02, lon = 40.71"), "swapped"),
        (TERMINALS.replace("40.71", "40°42.6'N"), r"line 4.*lat = 40°42.6'N.*decimal degrees"),
        (TERMINALS.replace("-74.02", "74.02W"), "decimal degrees"),
        (TERMINALS.replace("40.71", '"40 42.6 N"'), "terminals.1.lat.*decimal degrees"),
        (TERMINALS.replace("40.71", "4042.6"), "terminals.1.lat.*decimal degrees"),
        (TERMINALS.replace("-74.02", "−74.02"), "plain hyphen"),
        (TERMINALS.replace('"B"', "“B”"), "straight quotes"),
        ("[ship]\nlength_m =\xa024", "not a plain space"),
        ("[ship]\nlength_m = 24,5", "decimal point"),
        ("[ship]\nlength_m = 24 m", "number alone"),
        ("[ship]\ndouble_ended = True", "lower case"),
        ("[planner]\nrules = inland", "in quotes"),
        ('[route]\nwater = "C:\\Users\\water.json"', "backslash"),
    ],
    ids=lambda value: "" if "\n" in value else value,
)
def test_a_slip_is_refused_with_its_cause(loaded, text, cause):
    with pytest.raises(UserError, match=cause) as refusal:
        loaded(text)
    assert "\n" not in str(refusal.value)


def test_terminals_either_side_of_greenwich_are_no_slip(loaded):
    assert loaded(TERMINALS.replace("-74.03", "0.06").replace("-74.0", "-0.0")).route.terminals


def test_a_secret_is_never_quoted(loaded, tmp_path):
    with pytest.raises(UserError) as in_settings:
        loaded("[mqtt]\nurl = mqtt://me:hunter2@broker")
    (tmp_path / "login.toml").write_text("pasword = hunter2")
    with pytest.raises(UserError) as in_login:
        read_toml(tmp_path / "login.toml")
    assert "hunter2" not in f"{in_settings.value}{in_login.value}"


def test_every_key_of_released_settings_keeps_its_value():
    path = Path(__file__).parent / "released/ferry.toml"
    understood = load_settings(path).model_dump_json(exclude_unset=True)
    assert json.loads(understood.replace(f"{path.parent}/", "")) == read_toml(path)
