import pytest
from shapely import Point, box

from onboard.shore.charting import Needs, read_chart, safe_water
from tests.support.s57 import afloat, sea, write_cell

WEST, EAST = box(0, 0, 500, 1000), box(500, 0, 1000, 1000)
COVER = ("M_COVR", box(0, 0, 1000, 1000), {"CATCOV": 1})
BANK = ("LNDARE", box(0, 0, 1000, 20), {})
DANGERS = [
    ("BRIDGE", box(0, 800, 1000, 820), {"VERCLR": 3}),
    ("PYLONS", box(90, 90, 110, 110), {}),
    ("WRECKS", Point(300, 300), {}),
]
LATER = "20260601"


def wet(folder, *places):
    water = safe_water(read_chart([folder]), Needs(3, 7))
    return [afloat(water, *place) for place in places]


@pytest.mark.parametrize("scale", [1000, 2000])
@pytest.mark.parametrize("name", ["XXB7R001", "XX7DEPTH", "survey"])
def test_a_depth_overlay_replaces_the_depths_and_nothing_else(tmp_path, name, scale):
    depths = [("DEPARE", WEST, {"DRVAL1": 1}), ("DEPARE", EAST, {"DRVAL1": 9})]
    write_cell(tmp_path / "XX7R0001.000", [COVER, BANK, *depths, *DANGERS], scale=2000)
    survey = [("DEPARE", WEST, {"DRVAL1": 4}), ("DEPARE", box(500, 0, 700, 1000), {"DRVAL1": 2})]
    write_cell(tmp_path / f"{name}.000", [COVER, *survey], scale=scale, date=LATER)
    assert wet(tmp_path, (200, 500), (600, 500), (900, 500)) == [True, False, True]
    assert not any(wet(tmp_path, (200, 810), (100, 100), (300, 300), (200, 10)))


def test_a_newer_overlay_at_a_smaller_scale_still_shows_its_shoal(tmp_path):
    write_cell(tmp_path / "XX7R0001.000", [*sea(), BANK], scale=2000)
    write_cell(tmp_path / "XXB7R001.000", sea(WEST, depth_m=1), scale=5000, date=LATER)
    assert wet(tmp_path, (200, 500), (900, 500)) == [False, True]


@pytest.mark.parametrize("date", ["20250101", LATER])
@pytest.mark.parametrize("scale", [1000, 5000, 50_000])
def test_a_buoy_overlay_only_adds_its_buoys(tmp_path, scale, date):
    write_cell(tmp_path / "XX7R0001.000", [*sea(), BANK, *DANGERS], scale=5000)
    buoy = (17029, Point(500, 500), {})
    write_cell(tmp_path / "XXABUOYS.000", [COVER, buoy], scale=scale, date=date)
    assert wet(tmp_path, (500, 500), (300, 300), (600, 500)) == [False, False, True]


def test_of_two_cells_at_one_scale_the_dangers_of_both_count(tmp_path):
    write_cell(tmp_path / "XX500001.000", [*sea(), *DANGERS])
    write_cell(tmp_path / "XX500002.000", [*sea(), BANK], date=LATER)
    assert wet(tmp_path, (300, 300), (200, 10), (600, 500)) == [False, False, True]


@pytest.mark.parametrize(("scale", "known"), [(2000, True), (50_000, False)])
def test_a_missing_depth_is_taken_from_as_good_a_cell_or_else_told(tmp_path, scale, known):
    write_cell(tmp_path / "XX500001.000", sea(), scale=scale)
    write_cell(tmp_path / "XX500002.000", sea(WEST, depth_m=""), scale=2000, date=LATER)
    assert wet(tmp_path, (200, 500), (900, 500)) == [known, True]
    told = [] if known else ["0.500 km² of water has no charted depth, and is kept off"]
    assert read_chart([tmp_path]).notes == told
