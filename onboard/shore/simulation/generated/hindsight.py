"""The quickest safe passage for a ferry that knows the future and turns on the spot."""

import numpy as np
import shapely

from onboard.geo import KNOT_MPS, norm
from onboard.shore.simulation.model import Scenario, position_at

_CELLS_IN_DOMAIN = 7
_STRIDE_CELLS = 4.1  # the mean reach of these moves
_MOVES = [(i, j) for i in range(9) for j in range(9) if (i - 4) ** 2 + (j - 4) ** 2 <= 18]


def hindsight_s(scenario: Scenario, spare: float = 1.0) -> float | None:
    """By spreading the water that she can reach over a grid. Domains are widened by `spare`."""
    ship, domain_m = scenario.ship, float(scenario.domains_m[0])
    speed_mps, cell_m = ship.service_speed_kn * KNOT_MPS, domain_m / _CELLS_IN_DOMAIN
    ends_m = np.array([scenario.start_m, scenario.destination_m])
    east_m, north_m = (
        np.arange(low - 4 * domain_m, high + 4 * domain_m, cell_m, dtype=np.float32)
        for low, high in np.sort(ends_m, axis=0).T
    )
    grid_m = np.stack(np.meshgrid(east_m, north_m, indexing="ij"), axis=-1)
    afloat = shapely.contains_xy(scenario.water_m, grid_m[..., 0], grid_m[..., 1])
    to_go_m = norm(grid_m - scenario.destination_m) - scenario.arrival_radius_m
    reached = norm(grid_m - scenario.start_m) < 0.75 * cell_m
    step_s = _STRIDE_CELLS * cell_m / speed_mps
    lost_s = (speed_mps - scenario.speed_mps) ** 2 / (2 * ship.acceleration_mps2 * speed_mps)
    times_s = np.arange(lost_s, 2 * scenario.straight_s + lost_s, step_s)
    ships_m = np.stack([position_at(target.track, times_s) for target in scenario.targets], 1)
    for time_s, places_m in zip(times_s, ships_m.astype(np.float32), strict=True):
        for east, north in places_m:
            apart_m2 = (east_m[:, None] - east) ** 2 + (north_m - north) ** 2
            reached &= ~(apart_m2 < (spare * domain_m) ** 2)
        if not reached.any():
            break
        if (left_m := to_go_m[reached].min()) <= 0:
            return float(time_s + left_m / speed_mps)
        padded, (wide, high) = np.pad(reached, 4), reached.shape
        reached = afloat & np.any([padded[i : i + wide, j : j + high] for i, j in _MOVES], axis=0)
    return None
