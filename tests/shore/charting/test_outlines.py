import numpy as np
import pyogrio.raw
import pytest
import shapely
from shapely import box

from onboard.errors import UserError
from onboard.shore.charting import Needs, read_chart, safe_water

WEST, EAST = box(4.0, 50.0, 4.01, 50.01), box(4.01, 50.0, 4.02, 50.01)
# 500 km east is the middle of UTM zone 31, on longitude 3°.
IN_UTM = box(499_000, 5_538_000, 501_000, 5_540_000)


def save(path, shapes, crs="EPSG:4326", layer=None, **columns):
    values = [np.array(column) for column in columns.values()]
    pyogrio.raw.write(
        path, shapely.to_wkb(shapes), values, list(columns), geometry_type="Polygon", crs=crs,
        layer=layer,
    )  # fmt: skip
    return path


def water_of(path, **options):
    return safe_water(read_chart([path], **options), Needs(3))


@pytest.mark.parametrize("name", ["w.shp", "w.gpkg", "w.gml", "w.fgb", "w.geojson", "w.shp.zip"])
def test_each_format_gives_the_same_water(tmp_path, name):
    water = water_of(save(tmp_path / name, [WEST, EAST]))
    assert water.geometry.symmetric_difference(WEST | EAST).area < 1e-12


@pytest.mark.parametrize("name", ["w.shp", "w.geojson"])
def test_a_polygon_of_kind_land_is_an_island(tmp_path, name):
    water = water_of(save(tmp_path / name, [WEST | EAST, EAST], Kind=["water", "Land"]))
    assert water.geometry.symmetric_difference(WEST).area < 1e-12
    with pytest.raises(UserError, match="of kind 'mud'"):
        water_of(save(tmp_path / f"other{name}", [WEST, EAST], kind=["water", "mud"]))


def test_a_projected_file_is_brought_to_degrees(tmp_path):
    water = water_of(save(tmp_path / "w.shp", [IN_UTM], "EPSG:32631"))
    assert water.contains(50.0, 3.0)
    assert not water.contains(50.0, 3.02)


def test_metres_with_no_projection_are_refused(tmp_path):
    path = save(tmp_path / "w.shp", [IN_UTM], "EPSG:32631")
    path.with_suffix(".prj").unlink()
    with pytest.raises(UserError, match=r"\.prj"):
        read_chart([path])


@pytest.mark.parametrize(("field", "named"), [("drval1", None), ("Least", "least")])
@pytest.mark.parametrize("east_m", [2.0, np.nan])
def test_shallow_or_unknown_depth_is_not_water(tmp_path, field, named, east_m):
    path = save(tmp_path / "w.gpkg", [WEST, EAST], **{field: [5.0, east_m]})
    water = water_of(path, depth_field=named)
    assert water.contains(50.005, 4.005)
    assert not water.contains(50.005, 4.015)


def test_a_depth_field_must_exist_and_hold_numbers(tmp_path):
    path = save(tmp_path / "w.gpkg", [WEST], depth=["deep"])
    with pytest.raises(UserError, match="no field 'least' among"):
        read_chart([path], depth_field="least")
    with pytest.raises(UserError, match="must be a depth in metres"):
        read_chart([path], depth_field="depth")


def test_it_does_not_guess_which_layer_is_water(tmp_path):
    path = save(tmp_path / "w.gpkg", [WEST], layer="land")
    save(path, [EAST], layer="sea")
    with pytest.raises(UserError, match="--layer"):
        read_chart([path])
    assert water_of(path, layer="sea").geometry.equals(EAST)


def test_the_clipped_border_is_not_shore(tmp_path):
    island = box(4.004, 50.004, 4.006, 50.006)
    chart = read_chart([save(tmp_path / "w.geojson", [WEST - island, EAST])])
    assert shapely.union_all(chart["COALNE"].geometry).equals(island.boundary)
    assert "no depths" in chart.notes[0]


def test_a_mistyped_island_is_not_lost(tmp_path):
    path = tmp_path / "w.geojson"
    text = shapely.to_geojson(WEST - box(4.004, 50.004, 4.006, 50.006))
    path.write_text(text.replace("4.006", '"4.006"'))
    assert not water_of(path).contains(50.005, 4.005)
    path.write_text(text.replace("4.006", "null"))
    with pytest.raises(UserError, match="not a GeoJSON geometry"):
        water_of(path)


def test_new_york(shared):
    water = water_of(shared / "data/charts/new-york-water.topojson")
    assert water.contains(40.68, -74.04)  # the Upper Bay
    assert not water.contains(40.689, -74.017)  # Governors Island
