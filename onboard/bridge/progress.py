"""Where own ship is in her round: at a berth, or bound for which terminal.

Each terminal has a cost in metres. It starts from how unlikely the calling pattern makes that
terminal, and grows by the ground that own ship wastes if she is bound there. The cheapest is the
destination.
"""

import numpy as np

from onboard.bridge.calls import Calls
from onboard.bridge.legs import Legs, UsualTrack
from onboard.config.route import Leg, Route, Terminal
from onboard.events import SLICE_S
from onboard.geo import KNOT_MPS, Array, Frame, bearing_deg, norm, signed_deg
from onboard.picture.geometry.cpa import STOPPED_MPS
from onboard.picture.scene import Own

MOVING_MPS = 1.0 * KNOT_MPS  # a berthed ship may surge at less than this
CALLING_MPS = 3.0 * KNOT_MPS  # a short call may show no stop
GPS_WANDER_M = 10.0
MOORED_S = 45.0
SWINGING_DEG = 3.0  # in one slice
BERTH_LENGTHS = 3.0  # beyond the radius; this stands for the zone of a terminal that has none
UNLIKELY_M = 30.0  # the cost of being less likely by a factor of e
FORGET_M = 300.0  # wasted ground counts for less by a factor of e after this run
SWITCH_M = 20.0  # another terminal must be this much cheaper to become the destination
STRAYING_M = 100.0
FURTHER_SHARE = 0.005  # of two terminals on one line, the nearer comes first
ASKEW_DEG = 25.0  # masters commonly steer this far off the direct line
HEADING_FOR_DEG = 60.0
ON_LEG_M = 250.0
# Shares of a run that count as wasted.
OFF_LEG_WASTE = 0.4  # at ON_LEG_M from a leg
OTHER_LEG_WASTE = 0.05  # on a leg from some other terminal
NO_LEG_WASTE = 0.12  # on no leg


def _askew(off_deg: Array) -> Array:
    """The share of a run that counts as wasted. It levels off, since a way may bend."""
    return 0.2 * np.log1p((off_deg / ASKEW_DEG) ** 2)


class RouteProgress:
    def __init__(self, route: Route, *, stops: bool = True) -> None:
        """Unless own ship `stops` at them, the terminals are waypoints, with no berths."""
        self._stops = stops
        self._terminals = route.terminals
        self.radius_m = route.arrival_radius_m
        self._number = {terminal.name: n for n, terminal in enumerate(route.terminals)}
        self._degrees = np.array([(t.lat, t.lon) for t in route.terminals]).T
        self._zones_m = np.array([t.zone_m for t in route.terminals], float)
        self._calls = Calls(route)
        self._legs = Legs(route) if route.terminals else None
        self._leg_row: int | None = None
        self._unlikely_m = np.zeros(len(route.terminals))
        self._wasted_m = np.zeros(len(route.terminals))
        self._calling: int | None = None  # the terminal that own ship has reached and not yet left
        self._still_s, self._lying_at_m = 0.0, np.inf
        self._heading_deg = 0.0
        self.berth: Terminal | None = None
        self.origin: Terminal | None = None
        self.destination: Terminal | None = None
        self.destination_from: str | None = None
        self.zone: Terminal | None = None  # whose manoeuvring zone own ship is in
        self.at_terminal = False  # within any terminal's radius, moving or not
        self.to_go_m: float | None = None
        self._places_m: Array = np.empty((0, 2))  # every terminal, from own ship
        if len(self._terminals) == 1:
            self.choose(self._terminals[0].name, "settings")

    @property
    def arrived(self) -> bool:
        """Whether own ship is at her destination, so that there is nowhere to advise her to go."""
        if self.berth is not None:
            return self.berth is self.destination
        return self.to_go_m is not None and self.to_go_m <= self.radius_m

    @property
    def berths_m(self) -> Array:
        """From own ship."""
        return self._places_m if self._stops else self._places_m[:0]

    @property
    def destination_m(self) -> Array | None:
        """The berth that own ship is bound for, from own ship."""
        if self.destination is None or not len(self.berths_m):
            return None
        return self._places_m[self._number[self.destination.name]]

    @property
    def gone_m(self) -> float:
        """How far own ship is from her last call."""
        if self.origin is None:
            return np.inf
        return float(norm(self._places_m[self._number[self.origin.name]]))

    @property
    def straying(self) -> bool:
        """Whether own ship has been making for somewhere other than the destination."""
        if self.destination is None:
            return False
        wasted_m = self._wasted_m[self._number[self.destination.name]]
        return bool(wasted_m > self._wasted_m.min() + STRAYING_M)

    @property
    def leg(self) -> Leg | None:
        """The company's track to the destination."""
        if self._legs is None or self._leg_row is None:
            return None
        return self._legs.tracks[self._leg_row].leg

    def near_terminals(self, points_m: Array, length_m: float) -> tuple[Array, Array]:
        """Whether each point is in a manoeuvring zone, and whether it is close by a berth."""
        ranges_m = norm(points_m[:, None] - self._places_m)
        by_berth = ranges_m <= np.fmin(self.radius_m + BERTH_LENGTHS * length_m, self._zones_m)
        by_berth &= self._stops
        return (by_berth | (ranges_m <= self._zones_m)).any(1), by_berth.any(1)

    def track_ahead(self) -> UsualTrack | None:
        """What is left of the usual track, in metres from own ship."""
        if self._legs is None or self._leg_row is None:
            return None
        return self._legs.ahead(self._leg_row)

    def _find_leg(self, legs: Legs, destination: int) -> int | None:
        """The leg from the last call, or else the nearest that own ship has joined."""
        rows = [row for row, end in enumerate(legs.destinations.tolist()) if end == destination]
        for row in rows:
            if self._terminals[legs.origins[row]] is self.origin:
                return row
        joined = [row for row in rows if legs.off_m[row] < ON_LEG_M]
        if self._leg_row in joined:
            return self._leg_row
        return min(joined, key=lambda row: legs.off_m[row], default=None)

    def choose(self, name: str, source: str) -> None:
        """Take a destination from outside, as the likeliest until own ship shows otherwise."""
        number = self._number[name]
        self._unlikely_m[number] = self._unlikely_m.min() - 2 * UNLIKELY_M
        self._wasted_m[:] = 0
        self._bind(number, source)
        self.to_go_m = self._leg_row = None

    def _bind(self, number: int, source: str) -> None:
        self.destination, self.destination_from = self._terminals[number], source

    def update(self, own: Own, following: bool = False) -> None:
        """While `following` the advice, a detour or a wait says nothing of where she is bound."""
        if (legs := self._legs) is None:
            return
        first = not len(self._places_m)
        self._places_m = Frame(own.lat, own.lon).to_metres(*self._degrees)
        ranges_m = norm(self._places_m)
        number = int(ranges_m.argmin())
        nearest, range_m = self._terminals[number], float(ranges_m[number])
        self.at_terminal = range_m <= self.radius_m + GPS_WANDER_M
        self.zone = nearest if range_m <= (nearest.zone_m or 0) else None
        # A terminal may have further berths in its zone. A ship that only waits there drifts.
        still = own.speed_mps < STOPPED_MPS and abs(range_m - self._lying_at_m) < GPS_WANDER_M
        self._still_s = self._still_s + SLICE_S if still and not following else 0.0
        if first and own.speed_mps < STOPPED_MPS:
            self._still_s = MOORED_S
        if not still:
            self._lying_at_m = range_m
        heading_deg, before_deg = own.heading_deg or 0.0, self._heading_deg
        self._heading_deg, turned_deg = heading_deg, signed_deg(heading_deg - before_deg)
        if self.berth is nearest:
            stopped_there = bool(self.at_terminal or self.zone) and own.speed_mps < MOVING_MPS
        elif range_m <= self.radius_m:
            # Having backed out, she stops to swing.
            swinging = nearest is self.origin and abs(turned_deg) > SWINGING_DEG
            stopped_there = own.speed_mps < STOPPED_MPS and not swinging
        else:
            stopped_there = self.zone is not None and self._still_s >= MOORED_S
        self.berth = nearest if stopped_there else None
        legs.locate(own, own.speed_mps >= MOVING_MPS)
        if len(self._terminals) > 1:
            off_deg = np.abs(signed_deg(bearing_deg(self._places_m) - own.course_deg))
            self._note_call(own, number, range_m, off_deg[number], following)
            if self._calling is None and own.speed_mps >= MOVING_MPS:
                self._follow(own, ranges_m, off_deg, following)
        if self.destination is not None:
            bound_for = self._number[self.destination.name]
            self.to_go_m = float(ranges_m[bound_for])
            self._leg_row = self._find_leg(legs, bound_for)

    def _note_call(
        self, own: Own, number: int, range_m: float, off_deg: float, following: bool
    ) -> None:
        """Own ship may lie a little outside the radius. She has called once she makes off."""
        bound_there = self._terminals[number] is self.destination
        if range_m <= self.radius_m:
            there = bound_there or own.speed_mps < CALLING_MPS
        else:
            near = range_m <= self.radius_m + 2 * own.length_m
            there = near and own.speed_mps < STOPPED_MPS and not following
        if there and (bound_there or self._terminals[number] is not self.origin):
            self._calling = number
        leaving = range_m > self.radius_m and off_deg > 90 and own.speed_mps >= MOVING_MPS
        if self.berth is not None:
            self._leave(number)
        elif self._calling is not None and (leaving or number != self._calling):
            self._leave(self._calling)

    def _leave(self, number: int) -> None:
        here, self._calling = self._terminals[number], None
        self._wasted_m[:] = 0
        settled = self.destination is not here and self.destination_from != "course"
        if here is self.origin and settled:
            return
        assert self._legs is not None
        self._legs.call(self._number[self.origin.name] if self.origin else None, number)
        self.origin = here
        self._calls.call(number)
        self._unlikely_m = -UNLIKELY_M * np.log(self._calls.chances())
        if self.destination_from != "navigator" or here is self.destination:
            self._bind(int(self._unlikely_m.argmin()), "berth")

    def _follow(self, own: Own, ranges_m: Array, off_deg: Array, following: bool) -> None:
        run_m = own.speed_mps * SLICE_S
        waste = self._waste(own, off_deg)
        present = self._number[self.destination.name] if self.destination else None
        if following and present is not None:
            waste[present] = waste.min()
        self._wasted_m = self._wasted_m * np.exp(-run_m / FORGET_M) + waste * run_m
        if self.destination_from == "navigator":
            return
        costs_m = self._unlikely_m + self._wasted_m + FURTHER_SHARE * ranges_m
        if present is None:  # started in mid-crossing
            costs_m = np.where(off_deg <= HEADING_FOR_DEG, costs_m + 3 * off_deg, np.inf)
        best = int(costs_m.argmin())
        if costs_m[best] + SWITCH_M < (np.inf if present is None else costs_m[present]):
            self._bind(best, "course")

    def _waste(self, own: Own, off_deg: Array) -> Array:
        """For each terminal, the share of own ship's run that brings her no nearer to it."""
        waste: Array = _askew(off_deg)
        if (legs := self._legs) is None or not legs.tracks:
            return waste
        on_leg = _askew(signed_deg(legs.course_deg - own.course_deg))
        on_leg += OFF_LEG_WASTE * (legs.off_m / ON_LEG_M) ** 2
        if self.origin is not None:
            on_leg += OTHER_LEG_WASTE * (legs.origins != self._number[self.origin.name])
        waste += NO_LEG_WASTE
        np.minimum.at(waste, legs.destinations, on_leg)
        return waste
