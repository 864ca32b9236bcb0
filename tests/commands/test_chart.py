import json

import numpy as np
import pytest
import shapely
from matplotlib.image import imread
from typer.testing import CliRunner

from onboard.chart.water import Water
from onboard.commands.chart import app
from onboard.errors import UserError
from tests.support.s57 import FRAME, afloat, sea, write_cell


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    objects = [
        ("LNDARE", shapely.box(400, 300, 600, 700), {}),
        ("WRECKS", shapely.Point(200, 200), {"VALSOU": 3.3}),
        ("BRIDGE", shapely.box(0, 900, 1000, 920), {"VERCLR": 10}),
        ("BOYLAT", shapely.Point(800, 200), {"COLOUR": 4}),
        ("TSSLPT", shapely.box(700, 0, 900, 800), {"ORIENT": 0}),
    ]
    write_cell(tmp_path / "enc/A.000", [*sea(), *objects])
    return lambda words: CliRunner().invoke(app, words.split(), catch_exceptions=False)


def settings(path, **places_m):
    text = "[ship]\nlength_m = 30\nbeam_m = 8\n"
    for name, place_m in places_m.items():
        lat, lon = FRAME.to_degrees(np.array(place_m))
        text += f'[[route.terminals]]\nname = "{name}"\nlat = {lat}\nlon = {lon}\n'
    path.write_text(text)


def test_it_writes_a_water_file_and_a_picture(run, tmp_path):
    result = run("enc --draught 2.4")
    assert "3.4 m deep" in result.stdout
    assert "--air-draught" in result.stderr
    water = Water.load(tmp_path / "water.geojson")
    places = [(200, 500), (500, 500), (200, 200), (500, 910)]
    assert [afloat(water, *place) for place in places] == [True, False, False, False]
    assert sorted(mark.kind for mark in water.marks) == ["buoy", "wreck"]
    assert "land" in [feature["properties"]["kind"] for feature in water.geojson()["features"]]
    assert [(lane.kind, lane.direction_deg) for lane in water.lanes] == [("lane", 0)]
    stored = json.loads((tmp_path / "water.geojson").read_text())
    assert "land" not in [feature["properties"]["kind"] for feature in stored["features"]]
    pixels = (imread(tmp_path / "water.png")[..., :3] * 255).round()
    assert 0.03 < (pixels == (0xE9, 0xDF, 0xC4)).all(axis=-1).mean() < 0.1  # the island


def test_its_own_files_are_replaced_and_the_ship_decides_the_water(run, tmp_path):
    run("enc --draught 5")
    run("enc --draught 2.2 --clearance 1.1 --air-draught 8 --bounds 4,50,4.005,50.01")
    water = Water.load(tmp_path / "water.geojson")
    places = [(200, 200), (200, 910), (800, 500)]
    assert [afloat(water, *place) for place in places] == [True, True, False]


def test_it_says_which_terminals_are_joined(run, tmp_path):
    places_m = {"Inland": (0, -900), "West": (0, 500), "East": (1000, 500), "North": (500, 1000)}
    settings(tmp_path / "ferry.toml", **places_m)
    result = run("enc --draught 2 --config ferry.toml")
    assert "West to East: 1,1" in result.stdout
    assert "Inland is not in the charted water" in result.stderr
    assert "East to North: no way" in result.stderr


@pytest.mark.parametrize("name", ["water.geojson", "water.png"])
def test_it_leaves_other_files_alone(run, tmp_path, name):
    (tmp_path / name).write_text("drawn by hand")
    with pytest.raises(UserError, match="not written by this command"):
        run("enc --draught 2")
    assert [path.read_text() for path in tmp_path.glob("water.*")] == ["drawn by hand"]


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("enc", "--draught"),
        ("enc --draught 12", "no water that is known to be 13 m deep"),
        ("enc --draught 2 --bounds 50,4,51,5", "outside the chart"),
        ("enc --draught 2 --bounds 4,50", "four numbers"),
        ("enc --draught 2 --out water.png", "different names"),
        ("notes.txt", "cannot be read"),
        ("enc notes.txt", "not both"),
    ],
)
def test_bad_input_is_named(run, tmp_path, words, cause):
    (tmp_path / "notes.txt").write_text("no chart")
    with pytest.raises(UserError, match=cause):
        run(words)
    assert not list(tmp_path.glob("water.*"))
