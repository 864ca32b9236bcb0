"""S-57 cells to one chart, in which the most detailed cell speaks for each place."""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import replace
from pathlib import Path

import numpy as np
import shapely

from onboard.chart.water import merged, polygons
from onboard.errors import UserError
from onboard.shore.charting.chart import Chart, Objects
from onboard.shore.charting.exchange import Issue, updated_cells
from onboard.shore.charting.gdal import Layer, layer_names, read_layer, reading
from onboard.shore.charting.safe_water import CLASSES

MAX_CELLS = 200
_COLOURS = "white black red green blue yellow grey brown amber violet orange magenta pink"
_COLOUR_OF = {str(code): colour for code, colour in enumerate(_COLOURS.split(), 1)}
_COVERED = 1  # CATCOV; the other value marks where a cell has no data


def read_cells(files: list[Path], scratch: Path, window: shapely.Geometry) -> Chart:
    cells, notes = updated_cells(files, scratch)
    if not cells:
        raise UserError("; ".join(["no S-57 cell (.000) to read", *notes[:3]]))
    covers = {cell: _cover(cell).intersection(window) for cell in cells}
    cells = [cell for cell in cells if covers[cell].area]
    if len(cells) > MAX_CELLS:
        raise UserError(f"{len(cells)} cells; the limit is {MAX_CELLS}, so give --bounds")
    found, sources = defaultdict(list), []
    coverage: shapely.Geometry = shapely.Polygon()
    # Of two cells at one scale, the later.
    for cell in sorted(cells, key=lambda cell: (-cell.scale, cell.date), reverse=True):
        own = polygons(covers[cell].difference(coverage))
        for kind, layer in _layers(cell, CLASSES):
            found[kind].append(_objects(kind, layer).within(own))
        coverage = coverage.union(own)
        sources.append(
            f"{cell.path.stem} 1:{cell.scale:,.0f}, edition {cell.edition}, "
            f"update {cell.update} of {cell.date[:4]}-{cell.date[4:6]}-{cell.date[6:]}"
        )
    objects = {kind: Objects.joined(some) for kind, some in found.items()}
    return Chart(objects, coverage, sources, notes)


def _layers(cell: Issue, kinds: Collection[str]) -> list[tuple[str, Layer]]:
    name = cell.path.name
    if not cell.metric:
        raise UserError(f"{name}: depths and heights are not in metres, as an ENC's must be")
    with reading(name, "an S-57 cell") as complaints:
        # Inland charts have small-letter twins of some classes, so layers go by number.
        layers = [
            (kind.upper(), read_layer(cell.path, number, SPLIT_MULTIPOINT="ON"))
            for number, kind in enumerate(layer_names(cell.path))
            if kind.upper() in kinds
        ]
    # A danger that GDAL could not put together would be taken for open water. An attribute that
    # it passes over is merely unknown, which is on the safe side.
    for complaint in (" ".join(str(said.message).split()) for said in complaints):
        if "attribute" not in complaint.lower():
            raise UserError(f"{name} or an update is damaged: {complaint}")
    return layers


def _cover(cell: Issue) -> shapely.MultiPolygon:
    for _, layer in _layers(cell, ["M_COVR"]):
        return merged(layer.geometry[layer.numbers("CATCOV") == _COVERED])
    raise UserError(f"{cell.path.name} does not say what it covers (M_COVR); it may be cut short")


def _objects(kind: str, layer: Layer) -> Objects:
    if kind == "SOUNDG":
        depth_m = shapely.get_z(layer.geometry)
    else:
        depth_m = layer.numbers("DRVAL1", "VALDCO", "VALSOU")
    objects = replace(
        Objects.plain(shapely.make_valid(shapely.force_2d(layer.geometry))),
        depth_m=depth_m,
        # An opening bridge counts as shut.
        headroom_m=layer.numbers("VERCLR", "VERCCL", "VERCSA"),
    )
    if "OBJNAM" in layer.columns:
        objects = replace(
            objects, name=np.array([n or "" for n in layer.columns["OBJNAM"]], object)
        )
    if "COLOUR" in layer.columns:
        colours = [
            "" if codes is None else ",".join(_COLOUR_OF.get(code, "") for code in codes)
            for codes in layer.columns["COLOUR"]
        ]
        objects = replace(objects, colour=np.array(colours, object))
    return objects
