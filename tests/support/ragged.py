"""Water with as much detail as is asked for."""

import numpy as np
import shapely

from onboard.chart.water import Water
from onboard.geo import Frame

FRAME = Frame(50.0, 4.0)
SHORE_M = 150.0  # the shore wanders less than this from its line


def river_m(corners, piles, length_m=8000, width_m=1500, rough_m=12, seed=0):
    """It runs east through the origin, between ragged banks, with piles all over it."""
    rng = np.random.default_rng(seed)
    east_m = np.linspace(-length_m / 2, length_m / 2, corners // 2)
    wander_m = 80 * np.sin(east_m / 300) + 25 * np.sin(east_m / 37)
    south_m, north_m = wander_m + rng.uniform(-rough_m, rough_m, (2, len(east_m)))
    banks = np.c_[east_m, south_m - width_m / 2], np.c_[east_m, north_m + width_m / 2][::-1]
    half_m = np.array([length_m, width_m]) / 2 - SHORE_M
    apart_m = 0.9 * (4 * half_m.prod() / max(piles, 1)) ** 0.5
    plots = np.meshgrid(*(np.arange(apart_m / 2 - m, m - apart_m / 2, apart_m) for m in half_m))
    at_m = rng.permutation(np.reshape(plots, (2, -1)).T)[:piles]
    at_m += rng.uniform(-1, 1, at_m.shape) * (apart_m / 2 - 4)
    holes = shapely.get_exterior_ring(shapely.buffer(shapely.points(at_m), 3, quad_segs=2))
    return shapely.Polygon(np.vstack(banks), list(holes))


def as_water(water_m):
    return Water(
        shapely.transform(water_m, lambda m: np.column_stack(FRAME.to_degrees(m)[::-1]).round(8))
    )
