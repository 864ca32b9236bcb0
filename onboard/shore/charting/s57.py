"""S-57 cells, of sea charts or Inland ENC, to one chart."""

from collections.abc import Callable, Collection, Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np
import shapely

from onboard.chart.water import area_km2, merged
from onboard.errors import UserError
from onboard.shore.charting.chart import Chart, Objects, known_depth_m, known_headroom_m
from onboard.shore.charting.classes import CLASSES, DEPTH_AREAS, is_harmless
from onboard.shore.charting.exchange import Issue, updated_cells
from onboard.shore.charting.gdal import Layer, layer_names, read_layer, reading
from onboard.shore.charting.overlaps import Cell, gathered, laid_together
from onboard.text import count

MAX_CELLS = 200
_COLOURS = "white black red green blue yellow grey brown amber violet orange magenta pink"
_COLOUR_OF = {str(code): colour for code, colour in enumerate(_COLOURS.split(), 1)}
_COVERED = 1  # CATCOV; the other value marks where a cell has no data
_NAMELESS = "GENERIC"  # GDAL's layer for every class that it has no name for
_LEAST_TOLD_KM2 = 0.001


def read_cells(
    files: list[Path], scratch: Path, window: shapely.Geometry, harmless: Collection[str]
) -> Chart:
    issues, notes = updated_cells(files, scratch)
    if not issues:
        raise UserError("; ".join(["no S-57 cell (.000) to read", *notes[:3]]))
    covers = {issue: _cover(issue) for issue in issues}
    issues = [issue for issue in issues if covers[issue].intersection(window).area]
    if len(issues) > MAX_CELLS:
        raise UserError(f"{len(issues)} cells; the limit is {MAX_CELLS}, so give --bounds")
    ignored = {name.upper() for name in harmless}
    if known := ignored & CLASSES:
        raise UserError(f"--harmless is for unknown classes, and {min(known)} is a known one")
    cells = [
        Cell(issue, covers[issue], gathered(_classes(issue, ignored)))
        for issue in sorted(issues, key=lambda issue: (-issue.scale, issue.date), reverse=True)
    ]
    coverage = shapely.union_all([cell.cover for cell in cells])
    chart = Chart(laid_together(cells), coverage, [*map(str, cells)]).within(window)
    return replace(chart, notes=[*notes, *_unknowns(chart)])


def _unknowns(chart: Chart) -> Iterator[str]:
    """What is kept off only because the chart does not say enough."""
    depthless = [chart[name].geometry[np.isnan(chart[name].depth_m)] for name in DEPTH_AREAS]
    if (km2 := area_km2(merged(np.concatenate(depthless)))) >= _LEAST_TOLD_KM2:
        yield f"{km2:,.3f} km² of water has no charted depth, and is kept off"
    for name in sorted(chart.objects.keys() - CLASSES):
        if objects := chart[name]:
            spot = shapely.point_on_surface(objects.geometry[0])
            yield (
                f"unknown class {name} is kept off: {count(len(objects), 'object')}, the first at "
                f"{spot.y:.5f}, {spot.x:.5f}; if it is no obstacle, give --harmless {name}"
            )
    if aimless := int(np.isnan(chart["TSSLPT"].direction_deg).sum()):
        yield f"left out for want of a direction: {count(aimless, 'part')} of separation lanes"


def _classes(issue: Issue, ignored: Collection[str]) -> Iterator[tuple[str, Objects]]:
    """The objects that may matter. A class that has no name goes by its code."""
    for kind, layer in _layers(issue, lambda kind: not is_harmless(kind) and kind not in ignored):
        objects = _objects(kind, layer)
        if kind != _NAMELESS:
            yield kind, objects
            continue
        codes = layer.columns["OBJL"].astype(int).astype(str)
        for code in set(codes.tolist()).difference(ignored):
            yield code, objects[codes == code]


def _layers(issue: Issue, wanted: Callable[[str], bool]) -> list[tuple[str, Layer]]:
    name = issue.path.name
    if not issue.metric:
        raise UserError(f"{name}: depths and heights are not in metres, as an ENC's must be")
    with reading(name, "an S-57 cell") as complaints:
        # Inland charts have small-letter twins of some classes, so layers go by number.
        layers = [
            (kind.upper(), read_layer(issue.path, number, SPLIT_MULTIPOINT="ON"))
            for number, kind in enumerate(layer_names(issue.path))
            if wanted(kind.upper())
        ]
    # A danger that GDAL could not put together would be taken for open water. An attribute that
    # it passes over is merely unknown, which is on the safe side.
    for complaint in (" ".join(str(said.message).split()) for said in complaints):
        if "attribute" not in complaint.lower():
            raise UserError(f"{name} or an update is damaged: {complaint}")
    return layers


def _cover(issue: Issue) -> shapely.MultiPolygon:
    for _, layer in _layers(issue, lambda kind: kind == "M_COVR"):
        return merged(layer.geometry[layer.numbers("CATCOV") == _COVERED])
    raise UserError(f"{issue.path.name} does not say what it covers (M_COVR); it may be cut short")


def _objects(kind: str, layer: Layer) -> Objects:
    if kind == "SOUNDG":
        depth_m = shapely.get_z(layer.geometry)
    else:
        depth_m = known_depth_m(layer.numbers("DRVAL1", "VALDCO", "VALSOU"))
    objects = replace(
        Objects.plain(shapely.make_valid(shapely.force_2d(layer.geometry))),
        depth_m=depth_m,
        # An opening bridge counts as shut.
        headroom_m=known_headroom_m(layer.numbers("VERCLR", "VERCCL", "VERCSA")),
        direction_deg=layer.numbers("ORIENT"),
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
