"""Files of water polygons, in any format and projection that GDAL reads."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import shapely

from onboard.chart.grid import edges
from onboard.chart.water import MAX_BYTES, Water, in_degrees, is_dry, merged
from onboard.errors import UserError
from onboard.geo import Array
from onboard.shore.charting.chart import Chart, Objects, known_depth_m
from onboard.shore.charting.gdal import Layer, is_geojson, layer_names, read_layer, reading

_S57_DEPTH_FIELD = "DRVAL1"  # depth areas exported from a chart keep this name
_ON_BORDER_DEG = 1e-6


def read_outlines(paths: Sequence[Path], layer: str | None, depth_field: str | None) -> Chart:
    files = [_read(path, layer, depth_field) for path in paths]
    areas = Objects.joined([areas for areas, _ in files])
    has_depths = any(sounded for _, sounded in files)
    water = merged(areas.geometry)
    objects = {"DEPARE": areas, "COALNE": Objects.plain(_shore(water))}
    notes = [] if has_depths else ["the file gives no depths: all its polygons count as safe water"]
    return Chart(objects, water.envelope, [path.name for path in paths], notes, has_depths)


def _read(path: Path, wanted: str | None, depth_field: str | None) -> tuple[Objects, bool]:
    layer = _polygon_layer(path, wanted)
    field = (depth_field or _S57_DEPTH_FIELD).upper()
    if depth_field and field not in layer.columns:
        raise UserError(f"{path}: no field {depth_field!r} among {list(layer.columns)}")
    try:
        depth_m = known_depth_m(layer.numbers(field))
    except (TypeError, ValueError) as error:
        raise UserError(f"{path}: {field} must be a depth in metres: {error}") from None
    shapes = _in_wgs84(path, shapely.force_2d(layer.geometry), layer.crs)
    areas = replace(Objects.plain([merged([shape]) for shape in shapes]), depth_m=depth_m)
    found = ~shapely.is_empty(areas.geometry)
    areas = areas[found]
    if layer.crs == "EPSG:4326" and path.stat().st_size <= MAX_BYTES and is_geojson(path):
        # GDAL drops a mistyped island without a word; the daemon's own reader does not.
        areas = areas.within(Water.load(path).geometry)
    elif "KIND" in layer.columns:
        areas = _less_the_dry(path, areas, layer.columns["KIND"][found])
    return areas, field in layer.columns


def _less_the_dry(path: Path, areas: Objects, kinds: Array) -> Objects:
    try:
        dry = np.array([is_dry(kind) for kind in kinds], bool)
    except UserError as error:
        raise UserError(f"{path}: {error}") from None
    return areas[~dry].within(merged(areas.geometry).difference(merged(areas.geometry[dry])))


def _polygon_layer(path: Path, wanted: str | None) -> Layer:
    with reading(path, "S-57 cells or a polygon file"):
        names = layer_names(path)
        if wanted and wanted not in names:
            raise UserError(f"{path}: no layer {wanted!r} among {names}")
        layers = {name: read_layer(path, name) for name in ([wanted] if wanted else names)}
    names = [
        n for n, layer in layers.items() if (shapely.get_dimensions(layer.geometry) == 2).any()
    ]
    if not names:
        raise UserError(f"{path}: holds no polygon, so there is no water")
    if len(names) > 1:
        raise UserError(f"{path}: say which layer is the water, with --layer: one of {names}")
    return layers[names[0]]


def _in_wgs84(path: Path, shapes: Array, crs: str | None) -> Array:
    if crs not in (None, "EPSG:4326"):
        from pyproj import Transformer
        from pyproj.exceptions import ProjError

        try:
            convert = Transformer.from_crs(crs, "EPSG:4326", always_xy=True).transform
        except ProjError:
            raise UserError(f"{path}: its coordinate system is not tied to the earth") from None
        shapes = shapely.transform(shapes, convert, interleaved=False)
    if not in_degrees(shapes):
        raise UserError(
            f"{path}: positions are not degrees of longitude, then latitude, "
            "and no projection is declared (is a .prj file missing?)"
        )
    return shapes


def _shore(water: shapely.Geometry) -> Array:
    """The water's edge, but for where it was cut off along the file's own border."""
    lines = np.stack(edges(water), axis=1)
    border = np.reshape(water.bounds, (2, 1, 1, 2))
    cut = (np.abs(lines - border) < _ON_BORDER_DEG).all(axis=2).any(axis=(0, 2))
    return shapely.get_parts(shapely.line_merge(shapely.MultiLineString(list(lines[~cut]))))
