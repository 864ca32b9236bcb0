"""The paper's plots of one run: tracks, course, speed, distance, DCPA and TCPA."""

import io
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import matplotlib
import numpy as np
import shapely
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Circle
from matplotlib.ticker import MultipleLocator
from shapely.plotting import patch_from_polygon

from onboard.geo import KNOT_MPS, Array, bearing_deg, norm, signed_deg, vector
from onboard.picture.geometry.cpa import STOPPED_MPS, closest_approach
from onboard.text import printable, utc

# After Okabe and Ito, so that ships can be told apart without full colour vision.
COLOURS = ("#d55e00", "#0072b2", "#009e73", "#cc79a7", "#e69f00", "#56b4e9")
OWN, FAINT, WATER, LAND = "#111111", "#aab2b8", "#f2f8fc", "#e9dfc4"
_TICKS_S = (10, 30, 60, 120, 300, 600, 1800)
STYLE: dict[Any, Any] = {
    "font.size": 9,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "legend.frameon": False,
    "text.parse_math": False,  # a ship's name may hold dollar signs
    "svg.fonttype": "none",
    "svg.hashsalt": "ferrypilot",
}


@dataclass(frozen=True, eq=False)
class Trace:
    """One ship at each of the plot's times, over ground. NaN while she is not there."""

    label: str  # with none she is only background
    position_m: Array
    velocity_mps: Array
    domain_m: float = 0.0
    closest: tuple[float, float] | None = None  # when and how far, if measured between the times


@dataclass(frozen=True, eq=False)
class Plot:
    title: str
    times_s: Array  # from the start, or since 1970 if `in_utc`
    own: Trace
    targets: Sequence[Trace]
    advised_deg: Array | None = None  # NaN with no advice
    advised_mps: Array | None = None
    water_m: shapely.Geometry | None = None
    destination_m: Array | None = None
    other_tracks_m: dict[str, Array] = field(default_factory=dict)  # to compare, by label
    in_utc: bool = False

    def ranges_m(self, target: Trace) -> Array:
        return norm(target.position_m - self.own.position_m)

    def nearest_first(self) -> list[Trace]:
        seen = [target for target in self.targets if np.isfinite(self.ranges_m(target)).any()]
        return sorted(seen, key=lambda target: (not target.label, self.closest(target)[1]))

    def named(self) -> list[Trace]:
        return [target for target in self.nearest_first()[: len(COLOURS)] if target.label]

    def closest(self, target: Trace) -> tuple[int, float]:
        """Which of the times is nearest to the closest approach, and the distance."""
        ranges_m = self.ranges_m(target)
        if target.closest is None:
            return int(np.nanargmin(ranges_m)), float(np.nanmin(ranges_m))
        time_s, distance_m = target.closest
        return int(np.nanargmin(np.abs(self.times_s - time_s) + 0 * ranges_m)), distance_m

    def when(self, time_s: float) -> str:
        return utc(time_s)[11:].removesuffix(":00") if self.in_utc else f"{time_s:.0f} s"


@matplotlib.rc_context(STYLE)
def draw_plot(plot: Plot) -> Figure:
    """The six nearest ships are in colour, and the others in grey on the chart alone."""
    figure = Figure(figsize=(13, 7.5), layout="constrained")
    figure.suptitle(printable(plot.title), x=0.01, ha="left", fontsize=11, fontweight="bold")
    grid = figure.add_gridspec(1, 2, width_ratios=(1.15, 1))
    left, right = figure.add_subfigure(grid[0]), figure.add_subfigure(grid[1])
    draw_tracks(left.subplots(), plot)
    course, speed, distance, dcpa, tcpa = right.subplots(
        5, sharex=True, height_ratios=(1, 0.6, 1.2, 1, 0.8)
    )
    _draw_helm(course, speed, plot)
    _draw_approaches(distance, dcpa, tcpa, plot)
    _draw_times(right.axes, plot)
    right.align_ylabels()
    return figure


@matplotlib.rc_context(STYLE)
def draw_tracks(axes: Axes, plot: Plot) -> None:
    """Dots mark equal times on every track, and each circle is a domain at closest approach."""
    own_m, times_s = plot.own.position_m, plot.times_s
    every_s = 60 * max(1, round((times_s[-1] - times_s[0]) / 600))
    marks = np.unique(times_s // every_s, return_index=True)[1].tolist()
    if plot.in_utc and times_s[0] % every_s:
        marks = marks[1:]
    if plot.water_m is not None and not plot.water_m.is_empty:
        axes.set_facecolor(LAND)
        water = shapely.orient_polygons(plot.water_m)
        axes.add_artist(patch_from_polygon(water, facecolor=WATER, edgecolor=FAINT, zorder=0))
    dotted: dict[str, Any] = {"marker": "o", "markersize": 3, "markevery": marks}
    axes.plot(*own_m.T, color=OWN, linewidth=2, label=plot.own.label, zorder=4, **dotted)
    for label, track_m in plot.other_tracks_m.items():
        axes.plot(*track_m.T, "--", color="#666666", linewidth=1.3, label=label)
    for mark in marks:
        axes.annotate(
            plot.when(times_s[mark]), own_m[mark], (5, -10), textcoords="offset points", size=7
        ).set_in_layout(False)
    in_view = [own_m, *plot.other_tracks_m.values()]
    if plot.destination_m is not None:
        axes.plot(*plot.destination_m, "*", color=OWN, markersize=12, label="Destination")
        in_view.append(plot.destination_m[None])
    named = axes.get_legend_handles_labels()[0]  # by itself it drops a name that starts with _
    in_colour = len(plot.named())
    for rank, target in enumerate(plot.nearest_first()):
        if rank >= in_colour:
            axes.plot(*target.position_m.T, color=FAINT, linewidth=0.7, zorder=1)
            continue
        colour, (at, closest_m) = COLOURS[rank], plot.closest(target)
        there_m, label = target.position_m[at], f"{printable(target.label)}: {closest_m:,.0f} m"
        named += axes.plot(*target.position_m.T, color=colour, linewidth=1.2, label=label, **dotted)
        axes.add_artist(Circle(there_m, target.domain_m, color=colour, alpha=0.14))
        course_deg = np.nan_to_num(bearing_deg(target.velocity_mps[at]))
        arrowhead = vector(np.ones(4), course_deg + np.array([0, 150, 210, 0]))
        axes.plot(*there_m, marker=arrowhead, markersize=13, color=colour)
        if closest_m < 4 * target.domain_m:
            axes.plot(*np.array([own_m[at], there_m]).T, ":", color=colour, linewidth=1)
            in_view.append(there_m + np.array([[-1], [1]]) * target.domain_m)
    points_m = np.vstack(in_view)
    low_m, high_m = np.nanmin(points_m, axis=0), np.nanmax(points_m, axis=0)
    (east_m, north_m), half_m = (low_m + high_m) / 2, max(0.62 * (high_m - low_m).max(), 200)
    axes.set(xlim=(east_m - half_m, east_m + half_m), ylim=(north_m - half_m, north_m + half_m))
    axes.set(aspect="equal", xlabel="East (m)", ylabel="North (m)")
    axes.legend(handles=named, loc="upper center", bbox_to_anchor=(0.5, -0.07), ncols=3)


def _draw_times(panels: Sequence[Axes], plot: Plot) -> None:
    times_s, last = plot.times_s, panels[-1]
    no_fix = np.isnan(plot.own.position_m[:, 0])
    for axes in panels:
        axes.grid(alpha=0.25)
        if no_fix.any():
            lasting = no_fix | np.append(False, no_fix[:-1])
            across = axes.get_xaxis_transform()
            axes.fill_between(times_s, 0, 1, lasting, transform=across, fc=FAINT, alpha=0.35)
    last.set_xlim(times_s[0], max(times_s[-1], times_s[0] + 1))
    label = "Time (UTC)" if plot.in_utc else "Time (s)"
    last.set_xlabel(label + "; grey: no trusted fix" * bool(no_fix.any()))
    if plot.in_utc:
        every_s = next((s for s in _TICKS_S if np.ptp(times_s) <= 8 * s), 3600)
        last.xaxis.set_major_locator(MultipleLocator(every_s))
        last.xaxis.set_major_formatter(lambda time_s, _: plot.when(time_s))


def _draw_helm(course: Axes, speed: Axes, plot: Plot) -> None:
    times_s, velocity_mps = plot.times_s, plot.own.velocity_mps
    # Unwrapped, so that a turn through north is not drawn as a swing of 360 degrees.
    course_deg, under_way = bearing_deg(velocity_mps), norm(velocity_mps) > STOPPED_MPS
    course_deg[under_way] = np.unwrap(course_deg[under_way], period=360)
    course_deg[~under_way] = np.nan
    course.plot(times_s, course_deg, color=OWN, label="Made good")
    speed.plot(times_s, norm(velocity_mps) / KNOT_MPS, color=OWN)
    advised: dict[str, Any] = {
        "color": "#7b3294",
        "linestyle": "--",
        "linewidth": 1.1,
        "drawstyle": "steps-post",
    }
    if plot.advised_deg is not None:
        advised_deg = course_deg + signed_deg(plot.advised_deg - course_deg)
        course.plot(times_s, advised_deg, label="Advised", **advised)
        course.legend(loc="lower right", bbox_to_anchor=(1, 0.95), ncols=2)
    if plot.advised_mps is not None:
        speed.plot(times_s, plot.advised_mps / KNOT_MPS, **advised)
    low_deg, high_deg = course.get_ylim()
    spare_deg = max(0.0, 20 - (high_deg - low_deg)) / 2
    course.set(ylabel="Course (°)", ylim=(low_deg - spare_deg, high_deg + spare_deg))
    course.yaxis.set_major_formatter(lambda value, _: f"{round(value) % 360:03d}")
    speed.set(ylabel="Speed (kn)", ylim=(0, 1.15 * max(1.0, speed.get_ylim()[1])))


def _draw_approaches(distance: Axes, dcpa: Axes, tcpa: Axes, plot: Plot) -> None:
    times_s, own, shown = plot.times_s, plot.own, plot.named()
    span_s = max(60.0, times_s[-1] - times_s[0])
    for target, colour in zip(shown, COLOURS, strict=False):
        dcpa_m, tcpa_s = closest_approach(
            target.position_m - own.position_m, target.velocity_mps - own.velocity_mps
        )
        distance.plot(times_s, plot.ranges_m(target), color=colour)
        dcpa.plot(times_s, np.where(tcpa_s > 0, dcpa_m, np.nan), color=colour)
        leaps = np.abs(np.diff(tcpa_s, prepend=tcpa_s[0])) > span_s / 2
        tcpa.plot(times_s, np.where(leaps, np.nan, tcpa_s), color=colour)
    domain_m = shown[0].domain_m if shown else 0.0
    top_m = max([6 * domain_m, 100.0] + [2 * np.nanmin(plot.ranges_m(t)) for t in shown[:3]])
    for axes, name, share in ((distance, "Distance (m)", 1.0), (dcpa, "DCPA (m)", 0.7)):
        axes.axhspan(0, domain_m, color="#c00000", alpha=0.1, linewidth=0)
        axes.set(ylabel=name, ylim=(0, share * top_m))
    if domain_m:
        distance.text(0.01, 0.02, f"Domain {domain_m:.0f} m", transform=distance.transAxes, size=8)
    tcpa.axhline(0, color=FAINT, linewidth=0.8)
    tcpa.set(ylabel="TCPA (s)", ylim=(-0.25 * span_s, span_s))


@matplotlib.rc_context(STYLE)
def rendered(figure: Figure, kind: str) -> bytes:
    """The figure as "png", "svg" or "pdf". The same figure gives the same SVG."""
    buffer = io.BytesIO()
    figure.savefig(buffer, format=kind, dpi=110, metadata={"Date": None} if kind == "svg" else None)
    return buffer.getvalue()
