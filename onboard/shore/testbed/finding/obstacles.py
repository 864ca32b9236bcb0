"""The area features of the paper's Table 4: what is charted within reach of own ship."""

from typing import NamedTuple

import numpy as np
import shapely
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components
from scipy.spatial import KDTree

from onboard.geo import Array
from onboard.shore.testbed.situations import EARTH_RADIUS_M, REACH_M, on_globe_m

AREA_FEATURES = ("chart_points", "lands", "land_points", "contours", "contour_points")
# Outlines are sampled evenly, so that a count measures the waters and not the draughtsman.
SPACING_M = 25.0
DBSCAN_RADIUS_M = 3 * SPACING_M
CELL_M = 150.0  # places in one cube of this size share their features


class _Layer(NamedTuple):
    tree: KDTree
    neighbours: csr_array

    def groups(self, points: list[int]) -> int:
        """How many groups DBSCAN finds among these points, a lone point being a group.

        Every point is then a core point, so the groups are the linked parts of one stored graph.
        """
        if not points:
            return 0
        rows = np.array(points)
        return int(connected_components(self.neighbours[rows][:, rows], connection="strong")[0])


class Obstacles:
    """Each argument is an array of geometries in longitude and latitude."""

    def __init__(self, land: Array, contours: Array, others: Array) -> None:
        self._land, self._contours = _layer(land), _layer(contours)
        self._others = KDTree(data_points_m(others))
        self._known: dict[bytes, tuple[int, ...]] = {}

    def features(self, lat: Array, lon: Array) -> Array:
        """A row of `AREA_FEATURES` for each track: the mean over its positions."""
        cells = np.round(on_globe_m(lat, lon).reshape(-1, 3) / CELL_M).astype(np.int32)
        keys, cell_of = np.unique(cells.view("V12").ravel(), return_inverse=True)
        table = np.array([self._around(key) for key in keys.tolist()], float)
        return table.reshape(-1, len(AREA_FEATURES))[cell_of.reshape(lat.shape)].mean(axis=1)

    def _around(self, cell: bytes) -> tuple[int, ...]:
        if cell not in self._known:
            centre_m = np.frombuffer(cell, np.int32) * CELL_M
            land = self._land.tree.query_ball_point(centre_m, REACH_M)
            contour = self._contours.tree.query_ball_point(centre_m, REACH_M)
            others = self._others.query_ball_point(centre_m, REACH_M, return_length=True)
            self._known[cell] = (
                len(land) + len(contour) + others,
                self._land.groups(land),
                len(land),
                self._contours.groups(contour),
                len(contour),
            )
        return self._known[cell]


def data_points_m(geometries: Array) -> Array:
    """Points, and the outlines of lines and areas, at about one to every `SPACING_M`."""
    dense = shapely.segmentize(geometries, np.degrees(SPACING_M / 2 / EARTH_RADIUS_M))
    lon, lat = shapely.get_coordinates(dense).T
    return np.unique(np.round(on_globe_m(lat, lon) / SPACING_M), axis=0) * SPACING_M


def _layer(geometries: Array) -> _Layer:
    tree = KDTree(data_points_m(geometries))
    near = tree.sparse_distance_matrix(tree, DBSCAN_RADIUS_M, output_type="ndarray")
    return _Layer(tree, csr_array((np.ones(len(near)), (near["i"], near["j"])), (tree.n, tree.n)))
