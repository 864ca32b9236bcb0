"""The picture by which a person checks a water file."""

import io
from collections.abc import Sequence
from typing import Any

import matplotlib
import numpy as np
import shapely
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Patch
from shapely.plotting import patch_from_polygon

from onboard.chart.water import Water, merged
from onboard.config.route import Terminal
from onboard.geo import NAUTICAL_MILE_M, Array, metres_per_degree, vector
from onboard.shore.charting.chart import Chart
from onboard.shore.charting.classes import OVERHEAD
from onboard.shore.charting.safe_water import Needs, in_the_way
from onboard.shore.plots import LAND

# As on a paper chart, safe water is white and shoal water blue.
_SAFE, _SHOAL, _UNCHARTED, _EDGE, _ROUTE = "#ffffff", "#a9cfe8", "#d9d9d9", "#1b4f72", "#b0169b"
_SYMBOLS = {"buoy": "D", "beacon": "^", "wreck": "X", "rock": "P", "obstruction": "o"}
_PAINTS = {"red": "#d62728", "green": "#1a9641", "yellow": "#f2c500", "white": "#ffffff"}
_LANES = {  # the label, the colour and the arrow of each kind
    "lane": ("separation lane", "#7b3294", "->"),
    "channel": ("narrow channel", "#00796b", "-"),
}
_LONG_SIDE_IN = 12.0


def draw(
    chart: Chart,
    water: Water,
    needs: Needs,
    title: str,
    terminals: Sequence[Terminal],
    ways: Sequence[Array],
) -> bytes:
    """A PNG of the water among the land and shoals, with marks, terminals and ways (lon, lat)."""
    box = water.geometry.envelope
    box = shapely.GeometryCollection([box, *(shapely.Point(t.lon, t.lat) for t in terminals)])
    west, south, east, north = box.envelope.buffer(box.length / 150).bounds
    east_m, north_m = metres_per_degree((south + north) / 2)
    size_m = np.array([(east - west) * east_m, (north - south) * north_m])
    with matplotlib.rc_context({"font.size": 9, "text.parse_math": False}):
        inches = np.maximum(size_m / size_m.max() * _LONG_SIDE_IN, (8, 3)) + np.array([0.8, 1.4])
        figure = Figure(figsize=inches, layout="constrained")
        axes = figure.add_subplot(facecolor=_UNCHARTED, xlim=(west, east), ylim=(south, north))
        axes.set_aspect(north_m / east_m)
        axes.set_title(title, loc="left", fontsize=11)
        axes.ticklabel_format(useOffset=False)
        axes.set(xlabel="longitude", ylabel="latitude")
        keys = [_fill(axes, water.geometry, "safe water", _SAFE, _EDGE, 3)]
        if chart.has_depths:
            keys += [
                _fill(axes, chart.coverage, "shoal, obstructed or unknown", _SHOAL, "none", 1),
                _fill(axes, water.land, "land", LAND, "#8c7f5a", 2),
            ]
        keys.append(Patch(facecolor=_UNCHARTED, label="not charted as water"))
        keys += _lanes(axes, water, np.array([east_m, north_m]), size_m.max() / 25)
        _overheads(axes, chart, needs)
        _marks(axes, water)
        _route(axes, terminals, ways)
        _scale_bar(axes, size_m[0])
        symbols, _ = axes.get_legend_handles_labels()
        figure.legend(handles=[*keys, *symbols], loc="outside lower center", ncols=6)
        png = io.BytesIO()
        figure.savefig(png, format="png", dpi=150, metadata={"Software": "ferrypilot"})
    return png.getvalue()


def _fill(axes: Axes, area: shapely.Geometry, label: str, face: str, edge: str, z: int) -> Patch:
    if area:
        oriented = shapely.orient_polygons(merged(area))
        axes.add_artist(patch_from_polygon(oriented, fc=face, ec=edge, lw=0.4, zorder=z))
    return Patch(facecolor=face, edgecolor=edge, label=label)


def _lanes(axes: Axes, water: Water, scale: Array, longest_m: float) -> list[Patch]:
    """Each piece with its own direction: an arrow for a lane, a stroke for a channel's axis."""
    keys = {}
    for lane in water.lanes:
        label, colour, arrow = _LANES[lane.kind]
        paint: dict[str, Any] = {"fc": (colour, 0.13), "ec": colour, "lw": 0.4}
        keys[label] = Patch(label=label, **paint)
        axes.add_artist(patch_from_polygon(shapely.orient_polygons(lane.area), zorder=3, **paint))
        middle = shapely.get_coordinates(lane.area.point_on_surface())[0]
        length_m = min(longest_m, 0.7 * (lane.area.area * scale.prod()) ** 0.5)
        half = vector(length_m / 2, lane.direction_deg) / scale
        style = {"arrowstyle": arrow, "color": colour, "shrinkA": 0, "shrinkB": 0}
        axes.annotate("", middle + half, middle - half, arrowprops=style).set_in_layout(False)
    return list(keys.values())


def _overheads(axes: Axes, chart: Chart, needs: Needs) -> None:
    low = [chart[name].geometry[in_the_way(chart, name, needs)] for name in OVERHEAD]
    lines = [
        np.vstack([shapely.get_coordinates(part), [np.nan, np.nan]])
        for part in shapely.get_parts(np.concatenate(low))
    ]
    if lines:
        axes.plot(*np.vstack(lines).T, color="#e66100", lw=1, zorder=4, label="no known headroom")


def _marks(axes: Axes, water: Water) -> None:
    for kind, symbol in _SYMBOLS.items():
        if marks := [mark for mark in water.marks if mark.kind == kind]:
            paints = [_PAINTS.get(mark.colour.split(",")[0], "#333333") for mark in marks]
            x, y = np.array([(mark.lon, mark.lat) for mark in marks]).T
            axes.scatter(x, y, 11, paints, marker=symbol, ec="k", lw=0.3, zorder=5, label=kind)


def _route(axes: Axes, terminals: Sequence[Terminal], ways: Sequence[Array]) -> None:
    for number, way in enumerate(ways):
        axes.plot(*way.T, "--", color=_ROUTE, lw=1.2, zorder=6, label=None if number else "way")
    for terminal in terminals:
        spot = terminal.lon, terminal.lat
        axes.plot(*spot, "s", color=_ROUTE, markersize=6, zorder=7)
        axes.annotate(
            terminal.name, spot, (6, 6), textcoords="offset points", color=_ROUTE, zorder=7
        ).set_fontweight("bold")


def _scale_bar(axes: Axes, width_m: float) -> None:
    miles = 10 ** np.floor(np.log10(width_m / NAUTICAL_MILE_M / 3))
    share = miles * NAUTICAL_MILE_M / width_m
    axes.plot([0.02, 0.02 + share], [0.02] * 2, "k|-", transform=axes.transAxes, zorder=8)
    axes.text(0.02, 0.03, f"{miles:g} NM", transform=axes.transAxes, zorder=8)
