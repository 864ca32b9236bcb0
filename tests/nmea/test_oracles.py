"""Decoded values against what gpsd and libais make of the same public logs."""

import json
from datetime import datetime

import pytest
from pytest import approx

from onboard.feeds.logs import read_logs, unwrap
from onboard.geo import KNOT_MPS
from onboard.nmea.decoder import Decoder
from onboard.nmea.reports import Gnss, Heading, Position, Static

SIDES = ("to_bow", "to_stern", "to_port", "to_starboard")


def check_position(report, theirs):
    coarse = theirs["type"] == 27
    degree, tenth = (1, 1) if theirs["scaled"] else (600, 1) if coarse else (600_000, 10)
    lat, lon, course = theirs["lat"] / degree, theirs["lon"] / degree, theirs["course"] / tenth
    speed_kn = 102.3 if theirs["speed"] == "nan" else theirs["speed"] / tenth
    assert (report.lat, report.lon) == approx(
        (lat, lon) if lat < 91 else (None, None), abs=1e-4 if coarse else 1e-6
    )
    assert report.speed_mps == approx(speed_kn * KNOT_MPS if speed_kn < 102.3 else None)
    assert report.course_deg == approx(course if course < 360 else None)
    assert report.heading_deg == (theirs["heading"] if theirs.get("heading", 511) < 360 else None)


def check_static(report, theirs):
    if report.convoy_m:
        assert report.convoy_m == approx((theirs["length"] / 10, theirs["beam"] / 10))
    elif theirs["type"] != 24 or report.name:  # gpsd joins the two parts of 24
        assert (report.name or "") == theirs["shipname"]
    if not report.convoy_m and (theirs["type"] != 24 or not report.name):
        assert (report.antenna_m or (0,) * 4) == tuple(theirs.get(side, 0) for side in SIDES)
        assert (report.ship_type or 0) == theirs["shiptype"]


def check(report, theirs):
    assert report.mmsi == theirs["mmsi"]
    if isinstance(report, Position):
        check_position(report, theirs)
    if static := report.static if isinstance(report, Position) else report:
        check_static(static, theirs)
    return 1


@pytest.mark.parametrize(("name", "least"), [("ais-nmea", 300), ("ait250", 70), ("saab-r4", 27)])
def test_logs_agree_with_gpsd(shared, name, least):
    """Its expected file has each sentence, and then what gpsd made of it."""
    decoder, report, checked = Decoder(), None, 0
    for row in (shared / f"data/nmea/gpsd-oracle/{name}.log.chk").read_text().splitlines():
        if not row.startswith("{"):
            report = (line := unwrap(row, "log")) and decoder.decode(line)
            continue
        theirs = json.loads(row)
        if theirs["class"] == "AIS" and isinstance(report, Position | Static):
            checked += check(report, theirs)
        elif theirs["class"] == "ATT" and isinstance(report, Heading):
            assert report.heading_deg == approx(theirs["heading"])
        elif theirs["class"] == "TPV" and isinstance(report, Gnss) and "lat" in theirs:
            assert (report.lat, report.lon) == approx((theirs["lat"], theirs["lon"]), abs=1e-8)
            if report.midnight_s:
                time_s = datetime.fromisoformat(theirs["time"]).timestamp()
                assert report.midnight_s + report.time_of_day_s == time_s
                assert report.speed_mps == approx(theirs["speed"], abs=1e-3)
            checked += 1
    assert checked >= least


def test_every_message_type_agrees_with_gpsd(shared):
    folder, decoder = shared / "data/nmea/gpsd-oracle", Decoder()
    reports = [decoder.decode(line) for line in read_logs([folder / "sample.aivdm"])]
    ours = [report for report in reports if isinstance(report, Position | Static)]
    kinds = set()
    for row in (folder / "sample.aivdm.js.chk").read_text().splitlines():
        theirs = json.loads(row)
        inland = theirs["type"] == 8 and "vin" in theirs
        if inland or theirs["type"] in (1, 2, 3, 5, 18, 19, 24, 27):
            both_parts = theirs["type"] == 24 and "shipname" in theirs and "shiptype" in theirs
            for _ in range(1 + both_parts):
                at = next(n for n, report in enumerate(ours) if report.mmsi == theirs["mmsi"])
                check(ours.pop(at), theirs)
            kinds.add(theirs["type"])
    assert kinds == {1, 2, 3, 5, 8, 18, 19, 24, 27}


def test_tag_blocks_agree_with_libais(shared):
    folder = shared / "data/nmea/libais-tagblock"
    rows = [json.loads(row) for row in (folder / "tagblock.json").read_text().splitlines()]
    decoder = Decoder()
    lines = list(read_logs([folder / "tagblock.nmea"]))
    ours = [(line.stamp_s, report.mmsi) for line in lines if (report := decoder.decode(line))]
    theirs = [
        (datetime.fromisoformat(row["tagblock_timestamp"]).timestamp(), row["mmsi"]) for row in rows
    ]
    assert sorted(ours) == sorted(theirs)
