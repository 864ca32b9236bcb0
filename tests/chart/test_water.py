import json
from pathlib import Path

import numpy as np
import pytest
import shapely
from shapely.geometry import mapping

from onboard.chart import water as water_file
from onboard.chart.water import Lane, Mark, Water
from onboard.errors import UserError
from onboard.geo import Frame
from tests.support.s57 import afloat

POND = shapely.box(4, 50, 5, 51) - shapely.box(4.4, 50.4, 4.6, 50.6)


def feature(shape, **properties):
    return {
        "type": "Feature",
        "properties": properties or None,
        "geometry": shape and mapping(shape),
    }


def collection(*features):
    return {"type": "FeatureCollection", "features": features}


def load(tmp_path, document):
    text = document if isinstance(document, str) else json.dumps(document)
    (tmp_path / "water.geojson").write_text(text, encoding="utf-8-sig")
    return Water.load(tmp_path / "water.geojson")


@pytest.mark.parametrize(
    "document",
    [
        mapping(POND),
        mapping(shapely.force_3d(POND.reverse(), 7)),
        mapping(shapely.GeometryCollection([shapely.MultiPolygon([POND]), POND.boundary])),
        feature(POND),
        collection(feature(POND), feature(None), feature(shapely.LineString([(0, 0), (1, 1)]))),
        collection(feature(POND & shapely.box(4, 50, 4.7, 51)), feature(POND)),
        collection(feature(POND.envelope), feature(POND.envelope - POND, kind="land")),
        collection(feature(POND.envelope), feature(POND.envelope - POND, kind="Land")),
        collection(feature(POND.envelope), feature(POND.envelope - POND, KIND=" island ")),
        collection(
            feature(POND, kind="River"), feature(POND.envelope, kind="lane", direction_deg=0)
        ),
    ],
)
def test_each_form_gives_the_same_water(tmp_path, document):
    water = load(tmp_path, document)
    assert water.geometry.equals(POND)
    assert water.contains(50.1, 4.1)
    assert not water.contains(50.5, 4.5)


def test_a_ring_that_crosses_itself_is_mended(tmp_path):
    water = load(tmp_path, mapping(shapely.Polygon([(0, 0), (2, 2), (2, 0), (0, 2)])))
    assert water.geometry.area == pytest.approx(2)


def test_it_reads_back_what_it_wrote(tmp_path):
    marks = (Mark(50.2, 4.2, "buoy", "<Nº 3>", "green"),)
    water = load(tmp_path, Water(POND, marks, POND.envelope - POND).to_bytes().decode())
    assert water.geometry.equals(POND)
    assert water.marks == marks
    assert water.land.area == pytest.approx(0.04)


@pytest.mark.parametrize(
    "shape",
    [
        shapely.box(179.99, 10, 180.01, 10.01),
        shapely.box(179.99, 10, 180, 10.01) | shapely.box(-180, 10, -179.99, 10.01),
    ],
)
def test_water_is_whole_across_the_date_line(tmp_path, shape):
    water = load(tmp_path, mapping(shape))
    assert water.contains(10.005, -179.995)
    water_m = water.in_metres(Frame(10.005, -179.999), np.full(2, -5000), np.full(2, 5000))
    assert water_m.covers(shapely.LineString([(-1000, 0), (900, 0)]))


@pytest.mark.parametrize(
    ("document", "cause"),
    [
        ("", "not GeoJSON"),
        ([1, 2], "not a GeoJSON geometry"),
        ({"type": "Topology"}, "ferrypilot chart"),
        ({"type": "Polygon", "coordinates": [[[0, 0], ["a", 1]]]}, "not a GeoJSON geometry"),
        (collection(), "no polygon"),
        (collection(feature(POND), feature(POND, kind="Lnad")), "of kind 'Lnad'"),
        (collection(feature(POND), feature(POND, kind="lane")), "direction_deg"),
        (collection(feature(POND, kind="channel", direction_deg="NE")), "direction_deg"),
        (mapping(POND.boundary), "no polygon"),
        (mapping(shapely.box(5e5, 5e6, 6e5, 6e6)), "not degrees"),
        (mapping(shapely.box(31, 118, 32, 119)), "longitude, then latitude"),
        ({**feature(POND), "ferrypilot": {"format": 2}}, "newer ferrypilot"),
    ],
)
def test_a_bad_file_is_refused_with_its_cause(tmp_path, document, cause):
    with pytest.raises(UserError, match=f"water.geojson: .*{cause}"):
        load(tmp_path, document)


def test_a_file_past_the_limit_is_refused(tmp_path):
    with (tmp_path / "water.geojson").open("wb") as file:
        file.truncate(water_file.MAX_BYTES + 1)
    with pytest.raises(UserError, match="50 MB"):
        Water.load(tmp_path / "water.geojson")


def test_lanes_are_kept_where_no_program_takes_them_for_water(tmp_path):
    lanes = (
        Lane(shapely.MultiPolygon([POND.envelope]), "lane", 12.5, "North"),
        Lane(shapely.MultiPolygon([shapely.box(3, 50, 4, 51)]), "channel", 90),
    )
    written = Water(POND, lanes=lanes, charted=False).to_bytes()
    assert shapely.from_geojson(written).geoms[0].equals(POND)
    assert len(shapely.from_geojson(written).geoms) == 1
    water = load(tmp_path, written.decode())
    assert (water.lanes, water.charted) == (lanes, False)
    assert water.geometry.equals(POND)
    drawn = water.geojson()
    assert drawn["charted"] is False
    assert drawn["features"][1]["properties"] == {
        "kind": "lane",
        "direction_deg": 12.5,
        "name": "North",
    }


def test_a_file_of_the_first_release_opens_whole():
    water = Water.load(Path(__file__).parent / "released/water.geojson")
    places_m = [(200, 500), (500, 500), (200, 200)]
    assert [afloat(water, *place_m) for place_m in places_m] == [True, False, False]
    assert {(mark.kind, mark.name) for mark in water.marks} == {("wreck", ""), ("buoy", "No 1")}
    assert water.land.area > 0
    assert (water.lanes, water.charted) == ((), True)
