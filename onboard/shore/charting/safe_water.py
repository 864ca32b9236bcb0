"""From a chart and a ship's draught, the water that she may use."""

from dataclasses import dataclass

import numpy as np
import shapely

from onboard.chart.water import Mark, Water, grown, merged, polygons
from onboard.errors import UserError
from onboard.geo import Array, metres_per_degree
from onboard.shore.charting.chart import Chart
from onboard.shore.charting.classes import (
    BEACONS,
    BUOYS,
    CLASSES,
    DEPTH_AREAS,
    LAID,
    OVERHEAD,
    RADIUS_M,
    SUNKEN,
    UNKNOWN_RADIUS_M,
)

_MARKS = {
    **dict.fromkeys(BUOYS, "buoy"),
    **dict.fromkeys(BEACONS, "beacon"),
    **{"WRECKS": "wreck", "UWTROC": "rock", "OBSTRN": "obstruction"},
}
_HALF_WIDTH_M = 2.0  # of a pier or a cable that is charted as a line
_SEAM_M = 0.25  # neighbouring cells miss each other by less than twice this
_PUDDLE_M2 = 400.0
_PRECISION_DEG = 1e-7  # S-57's own


@dataclass(frozen=True, slots=True)
class Needs:
    """A ship's needs. With no height given, she passes under nothing."""

    depth_m: float
    headroom_m: float = np.inf


def in_the_way(chart: Chart, name: str, needs: Needs) -> Array:
    """Which objects of a class the ship must keep off. What is not known does not clear her."""
    objects = chart[name]
    if name in OVERHEAD:
        return ~(objects.headroom_m >= round(needs.headroom_m, 3))
    if name in LAID:
        return objects.depth_m < round(needs.depth_m, 3)
    if name in SUNKEN or name in DEPTH_AREAS:
        return ~(objects.depth_m >= round(needs.depth_m, 3))
    return np.ones(len(objects), bool)


def safe_water(chart: Chart, needs: Needs) -> Water:
    if not chart.has_depths:
        return _some(Water(merged(chart["DEPARE"].geometry)), "no water", chart)
    _, south, _, north = chart.coverage.bounds
    scale = np.array(metres_per_degree((south + north) / 2))

    def metres(shapes: Array) -> Array:
        return shapely.transform(shapes, lambda points: points * scale)

    deep, hazards, marks = [], [], []
    for name in DEPTH_AREAS:
        areas, shoal = metres(chart[name].geometry), in_the_way(chart, name, needs)
        deep += list(areas[~shoal])
        hazards += list(areas[shoal])
    open_water = grown(merged(deep), _SEAM_M)
    shapely.prepare(open_water)
    unknown = sorted(chart.objects.keys() - CLASSES)
    kinds = _MARKS | dict.fromkeys(unknown, "obstruction")
    for name, radius_m in (RADIUS_M | dict.fromkeys(unknown, UNKNOWN_RADIUS_M)).items():
        objects = chart[name][in_the_way(chart, name, needs)]
        shapes = metres(objects.geometry)
        reach_m = np.choose(shapely.get_dimensions(shapes), [radius_m, _HALF_WIDTH_M, 0.0])
        near = shapely.dwithin(open_water, shapes, reach_m)
        hazards += list(_widened(shapes[near], reach_m[near]))
        if name in kinds:
            marked = objects if name in BUOYS | BEACONS else objects[near]
            spots = shapely.get_coordinates(shapely.point_on_surface(marked.geometry)).tolist()
            marks += [
                Mark(lat, lon, kinds[name], label, colour)
                for (lon, lat), label, colour in zip(spots, marked.name, marked.colour, strict=True)
            ]
    touching = [hazard for hazard in hazards if open_water.intersects(hazard)]
    left = grown(open_water, -_SEAM_M).difference(merged(touching))
    water_m = polygons([part for part in shapely.get_parts(left) if part.area > _PUDDLE_M2])
    water = merged(shapely.transform(water_m.simplify(0.01), lambda points: points / scale))
    land = merged(chart["LNDARE"].geometry).simplify(2 / scale[1])
    water, land = shapely.set_precision([water, land], _PRECISION_DEG)
    lack = f"no water that is known to be {needs.depth_m:g} m deep"
    return _some(Water(water, marks, land), lack, chart)


def _widened(shapes: Array, reach_m: Array) -> Array:
    # An octagon's sides lie 8% inside its corners.
    grown = shapely.buffer(shapes, reach_m * 1.083, quad_segs=2)
    return np.where(reach_m > 0, grown, shapes)


def _some(water: Water, lack: str, chart: Chart) -> Water:
    if water.geometry.is_empty:
        raise UserError("; ".join([f"the chart has {lack}", *chart.notes[-3:]]))
    return water
