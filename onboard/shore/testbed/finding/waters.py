"""What the test bed asks of a chart: its obstacles, its limits and its safe water."""

import numpy as np
import shapely

from onboard.geo import Array, metres_per_degree, signed_deg
from onboard.shore.charting import PAPER_CLASSES, Chart, Needs, safe_water
from onboard.shore.charting.safe_water import in_the_way
from onboard.shore.testbed.finding.obstacles import Obstacles

LAND_CLASSES = ("COALNE", "LNDARE")
SEA_ROOM_M = 15.0


class Waters:
    def __init__(self, chart: Chart, needs: Needs) -> None:
        self.water, self.coverage = safe_water(chart, needs), chart.coverage
        self.notes = list(chart.notes)
        self.obstacles = _obstacles(chart, needs)
        middle = self.coverage.centroid
        self._middle_lon, self._scale = middle.x, np.array(metres_per_degree(middle.y))
        water_m = shapely.transform(self.water.geometry, lambda points: points * self._scale)
        self._roomy_m = water_m.simplify(1).buffer(-SEA_ROOM_M, quad_segs=2)
        self._basins_m = shapely.get_parts(self._roomy_m)
        shapely.prepare([self.coverage, self._roomy_m, *self._basins_m])

    def covers(self, lat: Array, lon: Array) -> Array:
        return shapely.intersects_xy(self.coverage, self._unwrapped(lon), lat)

    def afloat(self, lat: Array, lon: Array) -> Array:
        """Whether each place is in safe water, with room for a hull."""
        return shapely.intersects_xy(self._roomy_m, *self._metres(lat, lon))

    def connects(self, lat: Array, lon: Array) -> bool:
        """Whether a ship can get from each of these places to the others."""
        inside = shapely.intersects_xy(self._basins_m[:, None], *self._metres(lat, lon))
        return bool(inside.all(axis=1).any())

    def _metres(self, lat: Array, lon: Array) -> tuple[Array, Array]:
        return self._unwrapped(lon) * self._scale[0], lat * self._scale[1]

    def _unwrapped(self, lon: Array) -> Array:
        """A chart may run on past 180°."""
        return self._middle_lon + signed_deg(lon - self._middle_lon)


def _obstacles(chart: Chart, needs: Needs) -> Obstacles:
    """As in the paper, depths count only down to the draught. A bridge counts at any height."""
    shapes = {}
    for name in (*PAPER_CLASSES, "UWTROC"):
        counted = in_the_way(chart, name, Needs(needs.depth_m))
        shapes[name] = chart[name].geometry[counted]
    if not chart.has_depths:
        del shapes["DEPARE"]  # these polygons are the water itself
    coast, areas = (shapes.pop(name) for name in LAND_CLASSES)
    # Where the chart ends, its land ends too, and that edge is no shore.
    inland = chart.coverage.buffer(-1e-5, join_style="mitre")
    outlines = np.where(shapely.get_dimensions(areas) == 2, shapely.boundary(areas), areas)
    land = np.append(coast, shapely.intersection(outlines, inland))
    return Obstacles(land, shapes.pop("DEPCNT"), np.concatenate(list(shapes.values())))
