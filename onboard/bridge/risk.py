"""Every target's figures at one slice, on present courses and speeds."""

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from onboard.events import SLICE_S
from onboard.geo import Array, Frame, norm, vector
from onboard.picture.geometry import cpa
from onboard.picture.geometry.outlines import Outlines, outlines
from onboard.picture.scene import Scene, Traffic

if TYPE_CHECKING:
    from onboard.chart.water import Water

LAND_M = 150.0  # less than this may be a shoal or a pier that a small craft goes over or round
_SOUNDINGS = np.linspace(0, 1, 13)[1:, None]


@dataclass(frozen=True)
class Risk:
    """One row for each target. Without a fix the figures are NaN."""

    traffic: Traffic
    berths_m: Array
    berth_m: float
    own_mps: Array
    relative_mps: Array
    speed_mps: Array
    range_m: Array
    dcpa_m: Array
    tcpa_s: Array
    closest_m: Array  # the closest still to come

    @property
    def passing_m(self) -> Array:
        """The least range before the next slice: a fast ship is closest between two of them."""
        return np.where(self.tcpa_s < SLICE_S, self.closest_m, self.range_m)

    @cached_property
    def outlines(self) -> Outlines:
        return outlines(self.traffic, self.berths_m, self.berth_m)


def assess(scene: Scene, berths_m: Array, berth_m: float) -> Risk:
    """A stopped ship within `berth_m` of one of `berths_m` is moored."""
    own, traffic = scene.own, scene.traffic
    own_mps = np.full(2, np.nan) if own is None else vector(own.speed_mps, own.course_deg)
    relative_mps = traffic.velocity_mps - own_mps
    range_m = norm(traffic.position_m)
    dcpa_m, tcpa_s = cpa.closest_approach(traffic.position_m, relative_mps)
    closest_m = cpa.closest_to_come(range_m, dcpa_m, tcpa_s)
    figures = norm(traffic.velocity_mps), range_m, dcpa_m, tcpa_s, closest_m
    return Risk(traffic, berths_m, berth_m, own_mps, relative_mps, *figures)


def land_between(scene: Scene, risk: Risk, row: int, water: Water | None) -> bool:
    """Whether the target would have to cross land to make her closest approach.

    Only land that she has yet to reach counts. The water file has an edge, and shoals that she
    may float over, so a ship that comes from outside it into the water is no safer for that.
    """
    if water is None or not water.charted or scene.own is None or risk.tcpa_s[row] <= 0:
        return False
    from_m, run_m = (
        scene.traffic.position_m[row],
        scene.traffic.velocity_mps[row] * risk.tcpa_s[row],
    )
    places = Frame(scene.own.lat, scene.own.lon).to_degrees(from_m + _SOUNDINGS * run_m)
    afloat = water.contains(scene.traffic.lat[row], scene.traffic.lon[row])
    ashore_m = 0.0
    for lat, lon in zip(*places, strict=True):
        wet = water.contains(lat, lon)
        afloat |= wet
        ashore_m += (afloat and not wet) * float(norm(run_m)) / len(_SOUNDINGS)
    return ashore_m > LAND_M or (not afloat and float(norm(run_m)) > LAND_M)
