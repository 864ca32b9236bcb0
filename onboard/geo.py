"""Units, angles and a flat local frame. Vectors are (east, north) on the last axis."""

import math
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

Array = NDArray[Any]

NAUTICAL_MILE_M = 1852.0
KNOT_MPS = NAUTICAL_MILE_M / 3600
_EQUATOR_DEGREE_M = math.radians(6378137.0)
_ECCENTRICITY_SQUARED = 0.00669437999014


def signed_deg(angle_deg: Any) -> Any:
    """An angle, or an array of them, brought into [-180, 180)."""
    if isinstance(angle_deg, np.ndarray):  # numpy's remainder is ten times slower than its floor
        return angle_deg - 360.0 * np.floor(angle_deg / 360.0 + 0.5)
    return (angle_deg + 180.0) % 360.0 - 180.0


def pair(east: Any, north: Any) -> Array:
    """Vectors from two equal arrays, at a fraction of the cost of `np.stack`."""
    vectors = np.empty((*east.shape, 2), east.dtype)
    vectors[..., 0], vectors[..., 1] = east, north
    return vectors


def vector(length: Array | float, bearing_deg: Array | float) -> Array:
    angle = np.radians(bearing_deg)
    return pair(length * np.sin(angle), length * np.cos(angle))


def bearing_deg(vectors: Array) -> Any:
    return np.degrees(np.arctan2(vectors[..., 0], vectors[..., 1])) % 360.0


def norm(vectors: Array) -> Any:
    return np.hypot(vectors[..., 0], vectors[..., 1])


def metres_per_degree(lat: float) -> tuple[float, float]:
    """The length of a degree of longitude and of latitude on WGS 84."""
    phi = math.radians(lat)
    flattening = 1 - _ECCENTRICITY_SQUARED * math.sin(phi) ** 2
    across = _EQUATOR_DEGREE_M / math.sqrt(flattening)
    return across * math.cos(phi), across * (1 - _ECCENTRICITY_SQUARED) / flattening


class Frame:
    """Metres east and north of an origin. Meant for a few miles; safe across the date line."""

    def __init__(self, lat: float, lon: float) -> None:
        self.lat, self.lon = lat, lon
        self._east_m, self._north_m = metres_per_degree(lat)

    def to_metres(self, lat: ArrayLike, lon: ArrayLike) -> Array:
        east = signed_deg(np.asarray(lon) - self.lon) * self._east_m
        return pair(east, (np.asarray(lat) - self.lat) * self._north_m)

    def to_degrees(self, points_m: Array) -> tuple[Any, Any]:
        """Latitudes and longitudes."""
        return (
            self.lat + points_m[..., 1] / self._north_m,
            signed_deg(self.lon + points_m[..., 0] / self._east_m),
        )
