"""What stays the same on the way to one terminal. Positions are metres from it."""

import math
import threading

import numpy as np

from onboard.advice.route.lanes import Lanes
from onboard.advice.route.limits import Limits
from onboard.advice.route.track import CompanyTrack
from onboard.chart.fairway import Fairway
from onboard.chart.water import Water
from onboard.config import Settings
from onboard.config.route import Leg, Terminal
from onboard.geo import KNOT_MPS, Array, Frame, bearing_deg, norm, vector

_LANES_WITHIN_M = 1500.0
_ZONE_LENGTHS = 4.0


class Crossing:
    """A trial may use it from another thread, so all that changes is changed under a lock."""

    def __init__(
        self,
        settings: Settings,
        water: Water | None,
        destination: Terminal,
        leg: Leg | None,
        size_m: tuple[float, float],
    ) -> None:
        route, self.planner, self._water = settings.route, settings.planner, water
        self.destination, self.frame = destination, Frame(destination.lat, destination.lon)
        (self.length_m, self.beam_m), self.charted = size_m, water is not None
        self.domain_m = self.planner.domain_m(self.length_m)
        self.arrival_radius_m = route.arrival_radius_m
        self._terminals = terminals = route.terminals or (destination,)
        lat, lon = [t.lat for t in terminals], [t.lon for t in terminals]
        self._terminals_m = self.frame.to_metres(lat, lon)
        self._zones_m = np.array([t.zone_m for t in terminals], float)
        # On the company's track, any other terminal is only passed, and courses are still ordered.
        ends = [leg is None or t.name in (leg.origin, leg.destination) for t in terminals]
        self._by_eye_m = np.nan_to_num(self._zones_m) * ends
        self._handling = settings.ship.handling
        self._service_mps = service_mps = self._handling.service_speed_mps
        self._approach_mps = min(route.approach_speed_kn * KNOT_MPS, service_mps)
        # A terminal that she reaches at full speed is a waypoint, and nothing lies alongside there.
        self.berthing = self._approach_mps < service_mps
        self.berths_m = self._terminals_m if self.berthing else self._terminals_m[:0]
        self.track = CompanyTrack(leg, self.frame, self.length_m) if leg else None
        self.cruise_mps = min(service_mps, self.track.usual_mps if self.track else math.inf)
        self.limits = Limits(self._limited_stretches(), self._handling)
        self.lanes: dict[str, Lanes] = {}
        self._fairway: Fairway | None = None
        self._lock = threading.Lock()

    def _limited_stretches(self) -> list[tuple[float, float, float]]:
        stretches, end = [], self.destination
        if end.zone_m and end.zone_speed_kn:
            stretches.append((-math.inf, end.zone_m, end.zone_speed_kn * KNOT_MPS))
        if track := self.track:
            ends_m = np.concatenate([track.rest_m[1:-1], [-math.inf]])
            stretches += zip(ends_m, track.rest_m[:-1], track.limits_mps, strict=True)
            for terminal, place_m in zip(self._terminals, self._terminals_m, strict=True):
                within_m = track.within_m(place_m, terminal.zone_m or 0)
                if terminal.zone_speed_kn and within_m and terminal.name != end.name:
                    stretches.append((*within_m, terminal.zone_speed_kn * KNOT_MPS))
        return stretches

    def fairway(self, here_m: Array) -> Fairway:
        with self._lock:
            if self._fairway is None or not self._fairway.covers(here_m):
                self._fairway = Fairway(
                    self._water,
                    self.frame,
                    self._terminals_m,
                    np.zeros(2),
                    length_m=self.length_m,
                    beam_m=self.beam_m,
                    berth_radius_m=self.arrival_radius_m,
                    speed_mps=self._service_mps,
                    start_m=here_m,
                )
                self.lanes = self._lanes_round(here_m)
            return self._fairway

    def _lanes_round(self, here_m: Array) -> dict[str, Lanes]:
        lanes = self._water.lanes if self._water else ()
        places_m = np.vstack([here_m, [0, 0], *([self.track.corners_m] if self.track else [])])
        window_m = places_m.min(0) - _LANES_WITHIN_M, places_m.max(0) + _LANES_WITHIN_M
        found = {
            kind: Lanes([lane for lane in lanes if lane.kind == kind], self.frame, *window_m)
            for kind in {lane.kind for lane in lanes}
        }
        return {kind: near for kind, near in found.items() if near}

    def zone(self, here_m: Array, *, own_way: bool) -> Terminal | None:
        """The terminal in whose manoeuvring zone the master has her.

        One who has his own way may call at any, and has a zone at a berth for which none is set.
        """
        usual_m = (self.arrival_radius_m + _ZONE_LENGTHS * self.length_m) * self.berthing
        zones_m = np.nan_to_num(self._zones_m, nan=usual_m) if own_way else self._by_eye_m
        outside_m = norm(self._terminals_m - here_m) - zones_m
        return self._terminals[int(outside_m.argmin())] if outside_m.min() < 0 else None

    def by_eye(self, places_m: Array) -> Array | None:
        """Whether each place is in the zone of an end of the crossing. None if they have none."""
        if not len(zones := np.flatnonzero(self._by_eye_m)):
            return None
        ranges_m = norm(places_m[..., None, :] - self._terminals_m[zones])
        return np.asarray((ranges_m < self._by_eye_m[zones]).any(-1))

    def approach_mps(self, here_m: Array, current_mps: Array, ordered_mps: float) -> float:
        """The speed through the water that makes good the approach speed."""
        if not (current_mps.any() and self.berthing):
            return self._approach_mps
        needed_mps = norm(vector(self._approach_mps, bearing_deg(-here_m)) - current_mps)
        needed_mps = max(needed_mps, self._approach_mps)  # she must still steer
        near_enough = -0.1 * self._approach_mps < ordered_mps - needed_mps < KNOT_MPS
        knots = math.ceil(2 * needed_mps / KNOT_MPS - 0.01) / 2
        most_mps = max(0.9 * self._service_mps, self._approach_mps)
        return min(ordered_mps if near_enough else knots * KNOT_MPS, most_mps)
