"""Separation lanes and narrow channels, each in pieces that run one way."""

from collections.abc import Iterator

import numpy as np
import shapely
from scipy.ndimage import gaussian_filter1d

from onboard.chart.water import Lane, grown, merged, polygons
from onboard.geo import Array, bearing_deg, metres_per_degree
from onboard.shore.charting.chart import Chart, Objects
from onboard.shore.charting.classes import CHANNELS, LANES

WIDEST_CHANNEL_M = 1500.0
_SEAM_M = 2.0  # a dredged channel is charted in strips, which may miss each other by this
_PRECISION_DEG = 1e-7
# The rest are in half-widths of the channel where they apply.
_LONGEST_SPUR = 3.0  # a shorter branch of the axis runs into a corner or a pocket
_SMOOTHING = 1.0
_STRAYING = 0.1  # how far a straight piece may lie from the axis
_SLIVER = 0.2  # squared
_REACH = 1.5  # water further from the axis is beside the channel, not in it


def lanes(chart: Chart) -> tuple[Lane, ...]:
    parts = Objects.joined([chart[name] for name in LANES])
    found = [
        Lane(merged(area), "lane", float(direction_deg % 360), name)
        for area, direction_deg, name in zip(
            parts.geometry, parts.direction_deg, parts.name, strict=True
        )
        if area.area and np.isfinite(direction_deg)
    ]
    return (*found, *_channels(chart))


def _channels(chart: Chart) -> Iterator[Lane]:
    """Fairways and dredged areas that touch are one channel, with one middle to keep right of."""
    scale = np.array(metres_per_degree(chart.coverage.centroid.y))
    charted = Objects.joined([chart[name] for name in CHANNELS])
    areas_m = merged(shapely.transform(charted.geometry, lambda points: points * scale))
    named = charted[charted.name != ""]
    for channel_m in shapely.get_parts(grown(grown(areas_m, _SEAM_M), -_SEAM_M)) if areas_m else ():
        for piece_m, direction_deg in _pieces(_without_piers(channel_m)):
            area = merged(shapely.transform(piece_m, lambda points: points / scale))
            if area := polygons(shapely.set_precision(area, _PRECISION_DEG)):
                names = named.name[shapely.intersects(named.geometry, area.point_on_surface())]
                yield Lane(area, "channel", round(direction_deg, 1) % 180, next(iter(names), ""))


def _without_piers(channel_m: shapely.Polygon) -> shapely.Polygon:
    """An island parts a channel in two, but a bridge's pier does not."""
    width_m = 2 * channel_m.area / channel_m.length
    islands = [ring for ring in channel_m.interiors if shapely.Polygon(ring).area > width_m**2]
    return shapely.Polygon(channel_m.exterior, islands).simplify(_SEAM_M)


def _pieces(channel_m: shapely.Polygon) -> Iterator[tuple[shapely.Geometry, float]]:
    """The widest branch goes first, so that a side channel takes nothing out of a main one."""
    sides, left_m, axes = channel_m.boundary, channel_m, _axes(channel_m)
    samples = shapely.line_interpolate_point(axes[:, None], np.linspace(0, 1, 9), normalized=True)
    halves_m = np.median(shapely.distance(samples, sides), axis=1)
    for branch in np.argsort(-halves_m):
        if axes[branch].length < halves_m[branch]:
            continue  # it only links two junctions
        for leg, share_m, half_m in _shares(_legs(axes[branch], halves_m[branch]), sides):
            piece_m, left_m = polygons(left_m & share_m), polygons(left_m - share_m)
            parts = shapely.get_parts(piece_m)
            parts = parts[shapely.area(parts) > _SLIVER * half_m**2]
            if len(parts) and 2 * half_m <= WIDEST_CHANNEL_M:
                start_m, end_m = shapely.get_coordinates(leg)
                yield polygons(parts), float(bearing_deg(end_m - start_m))


def _shares(
    legs: Array, sides: shapely.Geometry
) -> Iterator[tuple[shapely.LineString, shapely.Geometry, float]]:
    """Each leg, the water within reach that is nearest to it, and the half-width there."""
    # Points as far from the ends on every leg cut a bend down its middle.
    inset_m = shapely.length(legs).min() / 3
    along_m = np.linspace(inset_m, shapely.length(legs) - inset_m, 12).T
    points = shapely.line_interpolate_point(legs[:, None], along_m)
    nearest = shapely.voronoi_polygons(
        shapely.multipoints(points.ravel()), extend_to=sides, ordered=True
    )
    cells = shapely.get_parts(nearest).reshape(points.shape)
    for leg, own, halves_m in zip(legs, cells, shapely.distance(points, sides), strict=True):
        reach = leg.buffer(_REACH * halves_m.max(), cap_style="square")
        yield leg, merged(own) & reach, float(np.median(halves_m))


def _axes(channel_m: shapely.Polygon) -> Array:
    """The lines that run midway between the sides. A basin or a berth's pocket has none."""
    sides = channel_m.boundary
    step_m = max(channel_m.area / sides.length / 3, 2 * _SEAM_M)  # a sixth of the mean width
    ridges = shapely.get_parts(shapely.voronoi_polygons(sides.segmentize(step_m), only_edges=True))
    shapely.prepare(channel_m)
    axes = ridges[shapely.contains_properly(channel_m, ridges)]
    while len(axes):
        axes = shapely.get_parts(shapely.line_merge(shapely.multilinestrings(axes)))
        ends = shapely.get_point(axes[:, None], [0, -1])
        _, end, meeting = np.unique(
            shapely.get_coordinates(ends), axis=0, return_inverse=True, return_counts=True
        )
        loose = (meeting[end] == 1).reshape(-1, 2).any(axis=1)
        short = shapely.length(axes) < _LONGEST_SPUR * shapely.distance(ends, sides).max(axis=1)
        if not (loose & short).any():
            break
        axes = axes[~(loose & short)]
    return axes


def _legs(axis: shapely.LineString, half_m: float) -> Array:
    """An axis as straight legs, without the wobble that a ragged side gives it."""
    along_m = np.linspace(0, axis.length, int(4 * axis.length / half_m) + 2)
    points_m = shapely.get_coordinates(axis.interpolate(along_m))
    spread = _SMOOTHING * half_m / along_m[1]
    smooth = shapely.LineString(gaussian_filter1d(points_m, spread, axis=0, mode="nearest"))
    corners_m = shapely.get_coordinates(smooth.simplify(_STRAYING * half_m))
    return shapely.linestrings(np.stack([corners_m[:-1], corners_m[1:]], axis=1))
