import shutil
import zlib

import pytest
import shapely
from shapely import LineString, MultiPoint, Point, box

from onboard.errors import UserError
from onboard.shore.charting import PAPER_CLASSES, Needs, read_chart, safe_water
from onboard.shore.charting.classes import CLASSES
from tests.support.s57 import afloat, sea, write_cell

HERE, PATCH = Point(500, 500), box(450, 450, 550, 550)
ACROSS = LineString([(0, 500), (1000, 500)])


def water_of(*paths, depth_m=3.0, **needs):
    return safe_water(read_chart(paths), Needs(depth_m, **needs))


def rock(east_m):
    return [("UWTROC", Point(east_m, 500), {})]


def entry(name, check_sum):
    return (
        f"CD0000000001XX5\\{name}\x1f\x1fV01X01\x1fBIN1\x1f2\x1f3\x1f4\x1f{check_sum:08X}\x1f\x1f"
    )


def test_a_changed_depth_fails_the_catalogue(tmp_path):
    cell = write_cell(tmp_path / "XX500001.000", sea(depth_m=1))
    (tmp_path / "CATALOG.031").write_text(entry(cell.name, zlib.crc32(cell.read_bytes())))
    assert read_chart([tmp_path])["DEPARE"].depth_m.tolist() == [1]
    write_cell(cell, sea(depth_m=9))
    with pytest.raises(UserError, match="check sum"):
        read_chart([tmp_path])


def test_every_class_of_the_paper_is_read():
    assert set(PAPER_CLASSES) <= set(CLASSES)


@pytest.mark.parametrize(
    ("kind", "shape", "attributes", "clear"),
    [
        *((kind, HERE, {}, False) for kind in PAPER_CLASSES if kind[:3] in ("BCN", "BOY")),
        ("LNDARE", HERE, {}, False),
        ("LNDARE", PATCH, {}, False),
        ("COALNE", ACROSS, {}, False),
        ("SLCONS", ACROSS, {}, False),
        ("PONTON", ACROSS, {}, False),
        ("PYLONS", HERE, {}, False),
        ("UNSARE", PATCH, {}, False),
        ("SOUNDG", MultiPoint([(100, 100, 9.0), (500, 500, 2.9)]), {}, False),
        ("SOUNDG", MultiPoint([(100, 100, 1.0), (500, 500, 3.0)]), {}, True),
        ("DEPCNT", ACROSS, {"VALDCO": 2}, False),
        ("DEPCNT", ACROSS, {"VALDCO": 5}, True),
        ("DEPARE", PATCH, {"DRVAL1": ""}, False),
        ("DRGARE", PATCH, {"DRVAL1": 2.5}, False),
        ("DRGARE", PATCH, {}, False),
        *((kind, HERE, {}, False) for kind in ("WRECKS", "OBSTRN", "UWTROC")),
        *((kind, HERE, {"VALSOU": 2.9}, False) for kind in ("WRECKS", "OBSTRN", "UWTROC")),
        *((kind, HERE, {"VALSOU": 3.0}, True) for kind in ("WRECKS", "OBSTRN", "UWTROC")),
        ("BRIDGE", ACROSS, {}, False),
        ("BRIDGE", PATCH, {"VERCLR": 11.9}, False),
        ("BRIDGE", PATCH, {"VERCLR": 12}, True),
        ("BRIDGE", PATCH, {"VERCCL": 4, "VERCOP": 40}, False),
        ("CBLOHD", ACROSS, {"VERCLR": 14, "VERCSA": 11}, False),
        ("WRECKS", HERE, {"VALSOU": 9, "VALDCO": 1}, True),  # an attribute out of place
        ("bridge", PATCH, {"VERCLR": 5}, False),
        *((kind, HERE, {}, False) for kind in ("LITFLT", "LITVES", "LNDMRK", "NEWOBJ")),
        *(("BRIDGE", PATCH, {"VERCLR": m}, False) for m in (99, 99.9, 999, 9999, 32767)),
        ("CBLOHD", ACROSS, {"VERCLR": 120}, True),
        *(("WRECKS", HERE, {"VALSOU": m}, False) for m in (99.9, 9999, 99999)),
        ("DEPARE", PATCH, {"DRVAL1": 9999}, False),
        ("PIPSOL", ACROSS, {}, True),
        ("PIPSOL", ACROSS, {"DRVAL1": 2}, False),
        *((kind, PATCH, {}, True) for kind in ("RESARE", "ROADWY", "M_QUAL", "comare", 17066)),
        # Inland ENC: a beacon, buoy, rock, hulk, pontoon, dock, gate, groyne, pipe and conveyor.
        *((code, HERE, {}, False) for code in (17028, 17029, 17033)),
        *((code, PATCH, {}, False) for code in (17020, 17021, 17025)),
        *((code, ACROSS, {}, False) for code in (17031, 17032, 17024, 17034)),
        (17033, HERE, {"VALSOU": 3}, True),
        *((code, ACROSS, {"VERCLR": 12}, True) for code in (17024, 17034)),
    ],
)
def test_an_object_closes_the_water_unless_she_is_known_to_clear_it(
    tmp_path, kind, shape, attributes, clear
):
    cell = write_cell(tmp_path / "XX500001.000", [*sea(), (kind, shape, attributes)])
    water = water_of(cell, headroom_m=12)
    assert afloat(water, 500, 500) == clear
    assert afloat(water, 500, 600)


def test_an_inland_buoy_is_read_beside_its_twin_from_the_sea(tmp_path):
    inland = (17029, HERE, {"OBJNAM": "km 1918", "COLOUR": 4})
    cell = write_cell(
        tmp_path / "X.000", [*sea(), inland, ("BOYLAT", Point(90, 90), {"COLOUR": 3})]
    )
    marks = {(mark.kind, mark.name, mark.colour) for mark in water_of(cell).marks}
    assert marks == {("buoy", "km 1918", "green"), ("buoy", "", "red")}


def test_an_unknown_class_is_kept_off_and_named_until_the_user_vouches_for_it(tmp_path):
    objects = [(17999, HERE, {}), (17998, box(100, 100, 200, 200), {}), ("smalbo", ACROSS, {})]
    cell = write_cell(tmp_path / "X.000", [*sea(), *objects])
    chart = read_chart([cell])
    assert [note.split()[2] for note in chart.notes] == ["17998", "17999", "SMALBO"]
    places = [(150, 150), (500, 510), (900, 500)]
    assert not any(afloat(safe_water(chart, Needs(3)), *place) for place in places)
    water = safe_water(read_chart([cell], harmless=["17998", "smalbo"]), Needs(3))
    assert [afloat(water, *place) for place in places] == [True, False, True]
    with pytest.raises(UserError, match="WRECKS is a known one"):
        read_chart([cell], harmless=["wrecks"])


def test_the_inland_test_cell(shared):
    chart = read_chart([shared / "data/charts/inland-test"])
    water = safe_water(chart, Needs(1.6, 4))
    assert [len(chart[name]) for name in ("BOYLAT", "BCNLAT", "HULKES")] == [38, 29, 1]
    assert not shapely.intersects(water.geometry, chart["BOYLAT"].geometry).any()
    assert all(mark.colour for mark in water.marks if mark.kind == "buoy")
    assert not [note for note in chart.notes if "class" in note]
    assert water.contains(51.024, 19.7465)


def test_with_no_height_given_she_passes_under_nothing(tmp_path):
    cell = write_cell(tmp_path / "XX500001.000", [*sea(), ("BRIDGE", PATCH, {"VERCLR": 60})])
    assert not afloat(water_of(cell), 500, 500)


def test_a_dredged_area_is_water_and_an_uncharted_gap_is_not(tmp_path):
    cover = ("M_COVR", box(0, 0, 1000, 1000), {"CATCOV": 1})
    water = water_of(write_cell(tmp_path / "X.000", [cover, ("DRGARE", PATCH, {"DRVAL1": 4})]))
    assert afloat(water, 500, 500)
    assert not afloat(water, 200, 200)


def test_marks_keep_their_names_and_colours(tmp_path):
    buoy = ("BOYLAT", HERE, {"OBJNAM": "Écueil 4", "COLOUR": "3,4"})
    water = water_of(write_cell(tmp_path / "X.000", [*sea(), buoy, *rock(100)]))
    assert {(mark.kind, mark.name, mark.colour) for mark in water.marks} == {
        ("buoy", "Écueil 4", "red,green"),
        ("rock", "", ""),
    }


@pytest.mark.parametrize("name", ["AA500001.000", "ZZ500001.000"])
def test_the_most_detailed_cell_wins_whether_deeper_or_shallower(tmp_path, name):
    write_cell(tmp_path / "MM300001.000", [*sea(), *rock(100), *rock(900)], scale=50_000)
    shoal = ("DEPARE", box(300, 0, 400, 100), {"DRVAL1": 1})
    write_cell(tmp_path / name, [*sea(box(0, 0, 500, 1000)), shoal], scale=8000)
    water = water_of(tmp_path)
    assert [afloat(water, *at) for at in [(100, 500), (350, 50), (900, 500)]] == [
        True,
        False,
        False,
    ]


def test_neighbouring_cells_leave_no_seam(tmp_path):
    write_cell(tmp_path / "A.000", sea(box(0, 0, 500, 1000)))
    write_cell(tmp_path / "B.000", sea(box(500.1, 0, 1000, 1000)))
    assert shapely.get_num_geometries(water_of(tmp_path).geometry) == 1


def test_updates_to_a_reissued_cell_need_not_start_at_one(tmp_path):
    cell = write_cell(tmp_path / "base/XX500001.000", sea(), update=3)
    write_cell(tmp_path / "base/XX500001.003", rock(300), update=3)  # the reissue holds it already
    write_cell(tmp_path / "base/XX500001.004", rock(400), update=4)
    write_cell(tmp_path / "week 2/xx500001.005", rock(500), update=5)
    chart = read_chart([tmp_path])
    water = safe_water(chart, Needs(3))
    assert [afloat(water, east_m, 500) for east_m in (300, 400, 500)] == [True, False, False]
    assert "update 5" in chart.sources[0]
    assert not chart.notes
    assert "update 4" in read_chart([cell]).sources[0]


def test_each_update_that_is_not_applied_is_reported(tmp_path):
    write_cell(tmp_path / "XX500001.000", sea())
    write_cell(tmp_path / "XX500001.001", rock(100), update=1)
    write_cell(tmp_path / "XX500001.003", rock(300), update=3)
    write_cell(tmp_path / "new/XX500001.002", rock(200), edition=2, update=2)
    write_cell(tmp_path / "XX500002.001", rock(200), update=1)
    (tmp_path / "CATALOG.031").write_text(entry("XX500001.004", 0))
    chart = read_chart([tmp_path / "CATALOG.031"])
    assert len(chart["UWTROC"]) == 1
    assert sorted(chart.notes) == [
        "XX500001.002 was not applied: it is for edition 2, and the cell is edition 1",
        "XX500001.003 was not applied: update 002 is missing",
        "XX500001.004 is in the catalogue but missing, so not applied",
        "XX500002.001 was not applied: XX500002.000 is missing",
    ]


def test_the_newest_edition_is_used_and_a_cancelled_cell_is_not(tmp_path):
    write_cell(tmp_path / "z/A.000", [*sea(), *rock(100)], edition=9)
    write_cell(tmp_path / "a/A.000", [*sea(), *rock(200)], edition=10)
    write_cell(tmp_path / "B.000", sea(box(1000, 0, 2000, 1000)))
    write_cell(tmp_path / "B.001", [], edition=0, update=1, date="20260301")
    chart = read_chart([tmp_path])
    water = safe_water(chart, Needs(3))
    assert [afloat(water, east_m, 500) for east_m in (100, 200, 1500)] == [True, False, False]
    assert "B has been cancelled" in chart.notes[0]


def test_a_zipped_exchange_set_reads_as_the_folder_does(tmp_path):
    write_cell(tmp_path / "set/ENC_ROOT/A/A.000", sea())
    write_cell(tmp_path / "set/ENC_ROOT/A/A.001", rock(500), update=1)
    (tmp_path / "set/ENC_ROOT/A/._A.000").write_bytes(b"a Mac's resource fork")
    shutil.make_archive(tmp_path / "charts", "zip", tmp_path / "set")
    water = water_of(tmp_path / "charts.zip")
    assert water.geometry == water_of(tmp_path / "set").geometry
    assert not afloat(water, 500, 500)


@pytest.mark.parametrize("damaged", ["A.000", "A.001"])
@pytest.mark.parametrize("lost", [5, 60, 400, 5000])
def test_a_file_cut_short_is_refused(tmp_path, damaged, lost):
    write_cell(tmp_path / "A.000", [*sea(), *rock(100)])
    write_cell(tmp_path / "A.001", rock(500), update=1)
    (tmp_path / damaged).write_bytes((tmp_path / damaged).read_bytes()[:-lost])
    with pytest.raises(UserError, match=r"A\.00"):
        read_chart([tmp_path])


def test_depths_in_feet_are_refused(tmp_path):
    with pytest.raises(UserError, match="not in metres"):
        read_chart([write_cell(tmp_path / "A.000", sea(), depth_unit=3)])


def test_boston_with_its_updates(shared):
    chart = read_chart([shared / "data/charts/boston"])
    assert [source.split(", ")[2][:8] for source in sorted(chart.sources)] == [
        *("update 1", "update 5", "update 0")
    ]
    assert not chart.notes
    water = safe_water(chart, Needs(3))
    assert water.contains(42.335, -70.975)  # President Roads
    assert not water.contains(42.325, -70.986)  # Spectacle Island
    soundings = chart["SOUNDG"]
    shoal = soundings[soundings.depth_m < 3].geometry
    assert len(shoal) > 100
    for dangers in (shoal, chart["BOYLAT"].geometry):
        assert not shapely.intersects(water.geometry, dangers).any()
    islets = chart["LNDARE"].geometry
    assert not shapely.intersects(water.geometry, islets[shapely.get_dimensions(islets) == 0]).any()
