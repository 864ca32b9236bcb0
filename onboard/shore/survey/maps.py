"""Maps of a survey: the legs and terminals over the passages that they were drawn from."""

from collections.abc import Collection

import matplotlib
import numpy as np
import shapely
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Circle, Patch
from shapely.plotting import patch_from_polygon

from onboard.config.route import Terminal
from onboard.geo import Array, norm, vector
from onboard.shore import plots
from onboard.shore.survey.findings import UNNAMED, Survey
from onboard.text import printable

LEG, DOUBTFUL = plots.COLOURS[1], plots.COLOURS[0]
UNSAILED = "#dddddd"
MOST_TRACKS = 25  # of each leg


def _fill(axes: Axes, area_m: shapely.Geometry, colour: str, alpha: float) -> None:
    if not area_m.is_empty:
        area_m = shapely.orient_polygons(area_m)
        axes.add_patch(
            patch_from_polygon(area_m, color=colour, alpha=alpha, lw=0, zorder=1 - alpha)
        )


def _draw_leg(axes: Axes, corridor_m: shapely.Geometry, track_m: Array, colour: str) -> None:
    axes.plot(*track_m.T, color=colour, linewidth=1.3, marker=".", markersize=4)
    _fill(axes, corridor_m, colour, 0.12)
    steps_m = np.diff(track_m, axis=0)
    longest = norm(steps_m).argmax()
    tail_m, head_m = (track_m[longest] + share * steps_m[longest] for share in (0.5, 0.51))
    arrow = {"arrowstyle": "-|>", "color": colour, "shrinkA": 0, "shrinkB": 0}
    axes.annotate("", tuple(head_m), tuple(tail_m), arrowprops=arrow)


def _draw_terminal(axes: Axes, terminal: Terminal, place_m: Array, crowded: bool) -> None:
    zone_m, place = terminal.zone_m or 0.0, tuple(place_m)
    axes.add_patch(Circle(place, zone_m, fill=False, color=plots.OWN, linewidth=0.6, ls="--"))
    axes.plot(*place, "s", color=plots.OWN, markersize=4)
    if terminal.slip_deg is not None:
        slip_m = np.array([place_m, place_m + vector(zone_m / 2, terminal.slip_deg)])
        axes.plot(*slip_m.T, color=plots.OWN, linewidth=2)
    box = {"facecolor": "white", "alpha": 0.7, "linewidth": 0, "pad": 1}
    name = printable(terminal.name.removeprefix(UNNAMED) if crowded else terminal.name)
    axes.annotate(name, place, (5, 5), textcoords="offset points", bbox=box)


@matplotlib.rc_context(plots.STYLE)
def draw_map(found: Survey, pairs: Collection[tuple[str, str]]) -> Figure:
    """The legs between each pair of terminals."""
    figure = Figure(figsize=(7.5, 7.5))
    axes = figure.add_axes((0.075, 0.11, 0.915, 0.88))
    places_m = []
    for pair in pairs:
        tracks_m = found.tracks_m.get(pair, [])
        tracks_m = tracks_m[:: 1 + len(tracks_m) // MOST_TRACKS]
        axes.add_collection(LineCollection(tracks_m, colors="#667078", linewidths=0.3, alpha=0.6))
    for finding in found.legs:
        leg = finding.value
        if (leg.origin, leg.destination) in pairs:
            places_m.append(found.metres(leg.waypoints))
            colour = DOUBTFUL if finding.sureness == "confirm" else LEG
            _draw_leg(axes, found.corridor_m(leg), places_m[-1], colour)
    for terminal in (finding.value for finding in found.terminals):
        if any(terminal.name in pair for pair in pairs):
            places_m.append(found.metres([terminal]))
            _draw_terminal(axes, terminal, places_m[-1][0], crowded=len(pairs) > 6)

    low_m, high_m = np.quantile(np.concatenate(places_m), [0, 1], axis=0)
    reach_m = 0.55 * (high_m - low_m).max() + 300
    low_m, high_m = (low_m + high_m) / 2 - reach_m, (low_m + high_m) / 2 + reach_m
    assert found.water is not None
    _fill(axes, found.water.in_metres(found.frame, low_m, high_m), plots.WATER, 1.0)
    outside = plots.LAND if found.water.charted else UNSAILED
    axes.set(xlim=(low_m[0], high_m[0]), ylim=(low_m[1], high_m[1]), aspect=1, facecolor=outside)
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_major_formatter(lambda metres, _: f"{metres / 1000:g} km")
    key = [
        Line2D([], [], color=LEG, label="Leg, with its limits"),
        Line2D([], [], color=DOUBTFUL, label="Leg to confirm"),
        Line2D([], [], color=plots.FAINT, label="Passages seen"),
        Line2D([], [], color=plots.OWN, linewidth=0.6, ls="--", label="Manoeuvring zone"),
        Line2D([], [], color=plots.OWN, linewidth=2, label="Slip"),
        Patch(color=outside, label="Not water" if found.water.charted else "Not sailed"),
    ]
    figure.legend(handles=key, loc="lower center", ncols=3)
    return figure
