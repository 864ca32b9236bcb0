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

from onboard.config.route import Leg, Terminal
from onboard.geo import Array, norm, vector
from onboard.shore import plots
from onboard.shore.survey.findings import Survey
from onboard.text import printable

LEG, DOUBTFUL = plots.COLOURS[1], plots.COLOURS[0]
UNSAILED = "#dddddd"
MOST_TRACKS = 25  # of each leg


def _draw_leg(axes: Axes, leg: Leg, track_m: Array, colour: str) -> None:
    axes.plot(*track_m.T, color=colour, linewidth=1.3, marker=".", markersize=4)
    steps_m = np.diff(track_m, axis=0)
    for start_m, step_m, end in zip(track_m, steps_m, leg.waypoints[1:], strict=False):
        left = np.array([-step_m[1], step_m[0]]) / max(norm(step_m), 1.0)
        sides_m = start_m + np.outer([end.port_m or 0, -(end.starboard_m or 0)], left)
        corners_m = np.vstack([sides_m, sides_m[::-1] + step_m])
        axes.fill(*corners_m.T, color=colour, alpha=0.1, linewidth=0)
    longest = norm(steps_m).argmax()
    tail_m, head_m = (track_m[longest] + share * steps_m[longest] for share in (0.5, 0.51))
    arrow = {"arrowstyle": "-|>", "color": colour, "shrinkA": 0, "shrinkB": 0}
    axes.annotate("", tuple(head_m), tuple(tail_m), arrowprops=arrow)


def _draw_terminal(axes: Axes, terminal: Terminal, place_m: Array) -> None:
    zone_m, place = terminal.zone_m or 0.0, tuple(place_m)
    axes.add_patch(Circle(place, zone_m, fill=False, color=plots.OWN, linewidth=0.6, ls="--"))
    axes.plot(*place, "s", color=plots.OWN, markersize=4)
    if terminal.slip_deg is not None:
        slip_m = np.array([place_m, place_m + vector(zone_m / 2, terminal.slip_deg)])
        axes.plot(*slip_m.T, color=plots.OWN, linewidth=2)
    box = {"facecolor": "white", "alpha": 0.7, "linewidth": 0, "pad": 1}
    axes.annotate(printable(terminal.name), place, (6, 6), textcoords="offset points", bbox=box)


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
            _draw_leg(axes, leg, places_m[-1], DOUBTFUL if finding.sureness == "confirm" else LEG)
    for terminal in (finding.value for finding in found.terminals):
        if any(terminal.name in pair for pair in pairs):
            places_m.append(found.metres([terminal]))
            _draw_terminal(axes, terminal, places_m[-1][0])

    low_m, high_m = np.quantile(np.concatenate(places_m), [0, 1], axis=0)
    reach_m = 0.55 * (high_m - low_m).max() + 300
    low_m, high_m = (low_m + high_m) / 2 - reach_m, (low_m + high_m) / 2 + reach_m
    assert found.water is not None
    water_m = shapely.orient_polygons(found.water.in_metres(found.frame, low_m, high_m))
    if not water_m.is_empty:
        axes.add_patch(patch_from_polygon(water_m, color=plots.WATER, linewidth=0, zorder=0))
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
