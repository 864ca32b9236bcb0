"""The simulated master, who takes her off the berth and cons her through a manoeuvring zone."""

import math
from typing import Literal

import numpy as np
import shapely

from onboard.config.route import Terminal
from onboard.geo import KNOT_MPS, Array, bearing_deg, norm, signed_deg, vector
from onboard.shore.simulation.hull import Hull
from onboard.shore.simulation.model import Scenario

_ASTERN_MPS = 1.5
_SWUNG_DEG, _ASKEW_DEG = 10.0, 40.0


class Master:
    def __init__(self, scenario: Scenario, hull: Hull, water: shapely.Geometry | None) -> None:
        self._scenario, self._hull = scenario, hull
        self._shore = None if water is None else water.boundary
        self._stage: Literal["backing", "swinging"] | None = None
        self._berth = scenario.terminal_at(scenario.start_m)
        self._bound_for = scenario.terminal_at(scenario.destination_m)
        self._track = self._company_track()

    def _company_track(self) -> shapely.LineString | None:
        route, frame = self._scenario.route, self._scenario.frame
        ends = [terminal and terminal.name for terminal in (self._berth, self._bound_for)]
        for leg in route.legs if route else ():
            if [leg.origin, leg.destination] == ends:
                return shapely.LineString([frame.to_metres(w.lat, w.lon) for w in leg.waypoints])
        return None

    @property
    def unberthing(self) -> bool:
        return self._stage is not None

    def cast_off(self, heading_deg: float) -> None:
        """Lying bow in, she leaves by her other end if she has one, and otherwise backs out.

        With the shore close ahead, she swings where she lies.
        """
        slip_deg = self._berth.slip_deg if self._berth else None
        out_deg, hull = heading_deg if slip_deg is None else slip_deg, self._hull
        if abs(signed_deg(out_deg - hull.heading_deg)) > 90:
            if self._scenario.ship.double_ended:
                hull.heading_deg = (hull.heading_deg + 180) % 360
            else:
                self._stage = "backing"
        elif self._shore is not None and abs(signed_deg(out_deg - hull.heading_deg)) > _ASKEW_DEG:
            start_m = self._scenario.start_m
            ahead_m = start_m + vector(2.5 * self._scenario.length_m, np.array(hull.heading_deg))
            if self._shore.dwithin(shapely.LineString([start_m, ahead_m]), self._scenario.beam_m):
                self._stage = "swinging"

    def unberth(self, here_m: tuple[float, float], heading_deg: float, speed_mps: float) -> bool:
        """One second of backing and swinging; False once she is round."""
        hull = self._hull
        if self._stage == "backing" and self._room_to_swing(here_m):
            self._stage = "swinging"
        if (
            self._stage == "swinging"
            and abs(signed_deg(heading_deg - hull.heading_deg)) < _SWUNG_DEG
        ):
            self._stage = None
        if self._stage == "backing":
            hull.steer(hull.heading_deg, -min(_ASTERN_MPS, hull.service_mps / 2, speed_mps))
        elif self._stage == "swinging":
            hull.swing(heading_deg)
        return self.unberthing

    def _room_to_swing(self, here_m: tuple[float, float]) -> bool:
        scenario = self._scenario
        backed = math.dist(here_m, scenario.start_m) / scenario.length_m
        if self._shore is None or backed > 6:
            return backed > 1
        offing_m = self._shore.distance(shapely.Point(here_m))
        return backed > 0.5 and offing_m > 0.5 * scenario.length_m + 1.5 * scenario.beam_m

    def con(self, here_m: Array, stream_mps: Array, speed_mps: float) -> tuple[float, float]:
        """His heading and speed in a zone: by the company's track, and no faster than advised."""
        scenario, aim_m = self._scenario, self._scenario.destination_m
        if self._track is not None:
            along_m = self._track.project(shapely.Point(here_m))
            lead_m = max(1.5 * scenario.length_m, 15 * self._hull.surge_mps)
            if along_m + lead_m < self._track.length:
                aim_m = np.array(self._track.interpolate(along_m + lead_m).coords[0])
        nearer_berth = norm(here_m - scenario.start_m) < norm(here_m - scenario.destination_m)
        speed_mps = min(speed_mps, _limit_mps(self._berth if nearer_berth else self._bound_for))
        course_deg = float(bearing_deg(aim_m - here_m))
        setting_mps = norm(stream_mps) * math.sin(
            math.radians(bearing_deg(stream_mps) - course_deg)
        )
        crab = math.asin(max(-0.8, min(0.8, setting_mps / max(speed_mps, 0.1))))
        return course_deg - math.degrees(crab), speed_mps


def _limit_mps(terminal: Terminal | None) -> float:
    return ((terminal and terminal.zone_speed_kn) or math.inf) * KNOT_MPS
