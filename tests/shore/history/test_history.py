import gzip
import zipfile

import duckdb
import numpy as np
import pytest

from onboard.assets import REPLAY
from onboard.config import Settings
from onboard.errors import UserError
from onboard.events import Line
from onboard.feeds import recording
from onboard.nmea import encode
from onboard.shore.history import open_history
from onboard.shore.history.columns import classify
from onboard.shore.testbed import features

TIME_S = 1_607_835_600  # 2020-12-13 05:00:00 UTC
CLEAN = "mmsi,time,lat,lon\n367000001,2020-12-13 05:00:00,40.5,-74.25\n"
FIX = (367_000_001, TIME_S, 40.5, -74.25)


def load(*paths, vessels=None):
    with open_history(paths, vessels, progress=False) as history:
        return history.db.execute("FROM fixes").fetchall(), history.vessels, history.notes


@pytest.fixture
def saved(tmp_path):
    def save(text, name="tracks [1].csv"):
        (tmp_path / name).write_bytes(text if isinstance(text, bytes) else text.encode())
        return tmp_path / name

    return save


@pytest.mark.parametrize(
    "text",
    [
        "\ufeffExport\r\n\r\nLongitude ;MMSI;Time UTC;LAT\r\n;;;\r\n"
        "−74,25;367 000 001;13.12.2020 05:00;40,5\r\n",
        'mmsi\tdate\ttime\tlat\tlon\r"367000001.0"\t12/13/2020\t5:00:00 AM\t4.05e1\t-74.25',
        "mmsi, timestamp, lat, lon,\n367000001, 2020-12-13T00:00:00-05:00, 40.5, 285.75,\n  \n",
        f"mmsi|epoch|lat|lon\n367000001|{TIME_S}000|40.5|-74.25\n",
        "mmsi,time,lat,lon\n367000001,44178.2083333333,40.5,-74.25\n",
    ],
)
def test_a_table_as_people_save_it_gives_the_clean_result(saved, text):
    fixes, _, notes = load(saved(text))
    assert (fixes, notes) == ([(*FIX, None, None, None)], [])


@pytest.mark.parametrize(
    "text",
    [
        "MMSI,BaseDateTime,LAT,LON,SOG,COG,Heading,VesselName,VesselType,Length,Width,Draft\n"
        "367000001,2020-12-01T05:00:00,40.5,-74.25,9.5,-60.6,511.0,YORK,1012,21,7,0\n",
        "mmsi,base_date_time,longitude,latitude,sog,cog,heading,vessel_name,vessel_type,length,width\n"
        "367000001,2020-12-01 05:00:00,-74.25,40.5,9.5,349.0,,YORK,60,21,7\n",
        "# Timestamp,Type of mobile,MMSI,Latitude,Longitude,SOG,COG,Heading,"
        "Name,Ship type,Width,Length\n"
        "01/12/2020 05:00:00,Class A,367000001,40.5,-74.25,9.5,349.0,,YORK,Passenger,7,21\n"
        "01/12/2020 05:00:00,Base Station,219000064,55.0,10.0,,,,,Undefined,,\n"
        "01/12/2020 05:00:09,Class A,367000001,91.0,181.0,102.3,360,511,,Undefined,,\n",
    ],
    ids=["old NOAA", "new NOAA", "Danish"],
)
def test_the_public_layouts(saved, text):
    fixes, vessels, notes = load(saved(text))
    assert fixes == [(367_000_001, TIME_S - 12 * 86_400, 40.5, -74.25, 9.5, 349.0, None)]
    assert list(vessels.values()) == [(367_000_001, "YORK", 60, "passenger", 21, 7, None)]
    assert notes == []


def test_every_packing_gives_the_same(saved, tmp_path):
    plain = saved(CLEAN, "plain.csv")
    saved(gzip.compress(CLEAN.encode()), "a.csv.gz")
    with zipfile.ZipFile(tmp_path / "b.zip", "w") as archive:
        archive.writestr("README.txt", "Read me")
        archive.writestr("../day/b.csv", CLEAN)
    with duckdb.connect() as db:
        db.execute(f"COPY (FROM '{plain}') TO '{tmp_path}/c.csv.zst'")
        db.execute(f"COPY (FROM '{plain}') TO '{tmp_path}/d.parquet'")
        db.execute(
            f"COPY (SELECT mmsi, time, 'POINT (-74.25 40.5)'::GEOMETRY AS geometry FROM '{plain}')"
            f" TO '{tmp_path}/e.parquet'"
        )
    for path in (*tmp_path.iterdir(), tmp_path):
        assert load(path) == load(plain), path


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "the file is empty"),
        ("id,x,y\n1,2,3\n", "no UTF-8 header that names mmsi"),
        (CLEAN.encode("utf-16"), "no UTF-8 header"),
        (CLEAN.encode() + b"367000002,\xe6\xf8,1,2\n", "not UTF-8"),
        (CLEAN.replace(",lon", ",x"), "no column for lon"),
        (CLEAN.replace("2020-12-13", "01/12/2020"), "cannot tell the day from the month"),
        (CLEAN.replace("2020-12-13", "13/12/20"), "is not a date and time"),
        (CLEAN.replace(" 05:00:00", ""), "is not a date and time"),
        (CLEAN.replace("367000001", "3.67E+08"), "is not an MMSI"),
        (CLEAN.replace("40.5", "4483000"), "is not a latitude"),
        (CLEAN.replace("40.5", "40,5"), "beyond the last column"),
        (CLEAN.replace("40.5", "\x1b[2J"), r"'\\x1b\[2J'"),
        (gzip.compress((CLEAN * 999).encode())[:-30], "tracks"),
        (b"PK\3\4 cut short", "cannot be unpacked"),
        (b"\x28\xb5\x2f\xfd" + b"\xff" * 99, "cannot be unpacked"),
        (b"PAR1 cut short", "cannot be read"),
    ],
    ids=lambda value: value if isinstance(value, str) and "\n" not in value else "",
)
def test_a_file_that_cannot_be_trusted_is_refused_with_its_cause(saved, text, cause):
    with pytest.raises(UserError, match=cause) as refusal:
        load(saved(text))
    assert "\n" not in str(refusal.value)


def test_a_few_bad_rows_wild_fixes_and_repeats_are_left_out(saved):
    rows = [f"367000001,{TIME_S + 10 * n},{40.5 + n / 2000},-74.25" for n in range(40)]
    for wild in (0, 20, 39):
        rows[wild] = rows[wild].replace("-74.25", "-73.1")
    rows += [rows[5], f"367000001,{TIME_S},#REF!,-74", f"993661234,{TIME_S},40.5,-74"]
    with open_history([saved("\n".join(["mmsi,time,lat,lon", *rows[::-1]]))]) as history:
        [track] = history.tracks()
        assert ((track.time_s - TIME_S) / 10).tolist() == [n for n in range(1, 39) if n != 20]
        assert np.isnan(track.sog_kn).all()
        assert "1 of 43 rows cannot be read: lat '#REF!'" in history.notes[0]
        assert history.days() == [TIME_S - 5 * 3600]
        assert [len(part.lat) for part in history.tracks(TIME_S + 10, TIME_S + 30)] == [2]


def test_a_vessels_file_overrides_the_tracks(saved):
    tracks = saved(
        f"mmsi,time,lat,lon,name,type,length\n1,{TIME_S},1,1,A,70,90\n2,{TIME_S},2,2,B,,\n"
    )
    listing = saved("MMSI;Category;Length (m)\n1; Ferry ;\n2;Zeppelin;12,5\n", "ships.csv")
    _, vessels, notes = load(tracks, listing, vessels=listing)
    assert [(ship.name, ship.ferry, ship.length_m) for ship in vessels.values()] == [
        ("A", True, 90),
        ("B", False, 12.5),
    ]
    assert "Categories taken as unknown: 'Zeppelin'" in notes[0]
    with pytest.raises(UserError, match="length_m 'long' is not a number"):
        load(tracks, vessels=saved("mmsi,length_m\n1,9\n2,long\n", "ships.csv"))


def test_a_recording_gives_own_ship_as_a_ferry_and_her_targets(saved):
    sentences = [
        encode.rmc(TIME_S, 40.5, -74.25, 1852 / 360, 90),
        encode.ais_position(367_000_002, 40.6, -74.2, 0, 10),
        *encode.ais_static(367_000_002, 'TUG "A", B', 30, 8, ship_type=52),
    ]
    header = recording.header("run", Settings(ship={"mmsi": FIX[0]}), water="x" * 2_000_000)
    lines = [recording.encode(Line("gps", text, None, 1000.0)) for text in sentences]
    fixes, vessels, _ = load(saved(gzip.compress(b"".join([header, *lines])), "a.nmea.gz"))
    assert fixes == [(*FIX, 10, 90, None), (367_000_002, TIME_S, 40.6, -74.2, 0, 10, None)]
    assert vessels[FIX[0]].ferry
    assert vessels[367_000_002][1:6] == ('TUG "A", B', 52, "tug", 30, 8)


def test_a_log_with_gps_and_vdo_has_one_own_ship():
    fixes, vessels, _ = load(REPLAY / "demo/crossing.nmea.gz")
    assert min(vessels) > 200_000_000
    assert sum(fix[0] == 367_482_990 for fix in fixes) == 530
    assert (vessels[367_482_990].name, vessels[367_482_990].length_m) == ("YORK", 21)


def test_a_log_with_no_time_says_so(saved):
    with pytest.raises(UserError, match="no position that has a date and time"):
        load(saved(encode.ais_position(367_000_002, 40.6, -74.2, 0, 10) + "\n"))


def test_the_public_tracks(shared):
    for name, rows in (("new-york-2020-06-30", 8687), ("solent-2016", 18_619)):
        assert len(load(shared / "data/tracks" / name)[0]) == rows


@pytest.mark.parametrize(
    ("header", "cells"),
    [
        ("lat,ns,lon,ew", "40.5,S,74.25,W"),
        ("lat,,lon,", "40.5, s ,74.25,w"),
        ("lat,hemisphere,lon,hemisphere", "40.5,South,-74.25,West"),
        ("lat,lon,Lat Dir,Lon Dir", "40.5,74.25,S,W"),
        ("Latitude (°S),lon_w", "40.5,74.25"),
        ("lat,lon", "40.5S,W 74.25°"),
        ("lat,lon", "40°30.0'S,074 15 00 W"),
        ("lat,lon", "-40° 30′,74°15′00.0″W"),  # noqa: RUF001
    ],
)
def test_a_hemisphere_is_read_wherever_it_stands(saved, header, cells):
    [fix], _, _ = load(saved(f"mmsi,time,{header}\n367000001,{TIME_S},{cells}\n"))
    assert fix[2:4] == (-40.5, -74.25)


@pytest.mark.parametrize("cells", ["74.25W,40.5N", "40°75'N,74W", "-40.5N,74W", "40.5 30,74W"])
def test_an_angle_that_makes_no_sense_is_refused(saved, cells):
    with pytest.raises(UserError, match="is not a latitude"):
        load(saved(f"mmsi,time,lat,lon\n367000001,{TIME_S},{cells}\n"))


def test_a_time_with_its_zone_is_read(saved):
    times = [
        "2020-12-13 05:00:00.000000000 +0000 UTC",
        "2020-12-13 00:00:00 -0500 EST m=+0.012",
        "2020-12-13 05:00:00 UTC",
        "13.12.2020 05:00 GMT",
        "2020-12-13 06:00:00 UTC+1",
        "2020-12-13T10:30:00+05:30[Asia/Kolkata]",
        "2020-12-13 06:00:00 Europe/Oslo",
        "2020-12-13T05:00:00Z",
    ]
    rows = [f"{367_000_001 + n},{time},40.5,-74.25" for n, time in enumerate(times)]
    fixes, _, notes = load(saved("\n".join(["mmsi,time,lat,lon", *rows])))
    assert ([fix[1] for fix in fixes], notes) == ([TIME_S] * len(times), [])
    with pytest.raises(UserError, match="in UTC or with an offset"):
        load(saved(CLEAN.replace("05:00:00", "05:00:00 BST")))


def test_times_that_have_lost_their_seconds_are_noted(saved):
    rows = [f"367000001,2020-12-13 05:0{n // 4},{40.5 + n / 2000},-74.25" for n in range(12)]
    _, _, [note] = load(saved("\n".join(["mmsi,time,lat,lon", *rows])))
    assert "the times have no seconds, so 75% of the positions" in note


@pytest.mark.parametrize(
    ("word", "kind"),
    [
        *((word, "operation") for word in ("Pilot", "SAR", "Dredging", "Diving", "Military")),
        *((word, "operation") for word in ("Law enforcement", "Port tender", "Anti-pollution")),
        *((word, "operation") for word in ("Medical", "Towing", "Towing long/wide", "Tug")),
        *((word, "other") for word in ("Other", "WIG", "HSC", "Spare 1", "Reserved")),
        ("Sailing", "small"),
        ("Tanker", "commercial"),
    ],
)
def test_the_danish_ship_types_fall_in_the_test_beds_classes(word, kind):
    assert features.SHIP_TYPES[features.ship_type(classify(word)[0])] == kind


def test_the_files_that_users_brought(shared):
    files = shared / "cases/files"
    assert load(files / "hemisphere-columns.csv")[0][0][2:4] == (40.41692, -74.0315)
    assert load(files / "time-with-zone-name.csv")[0][0][1] == pytest.approx(
        1_780_315_200.1235, abs=1e-3
    )
    assert "no seconds" in load(files / "times-in-whole-minutes.csv")[2][0]
