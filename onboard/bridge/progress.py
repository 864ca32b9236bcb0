"""Where the ferry is in her round: at a berth, or bound for which terminal."""

import math

from onboard.config.route import Leg, Route, Terminal
from onboard.geo import KNOT_MPS, metres_per_degree, signed_deg
from onboard.picture.scene import Own

STOPPED_MPS = 0.5 * KNOT_MPS
MOVING_MPS = 1.0 * KNOT_MPS
GPS_WANDER_M = 10.0
HEADING_FOR_DEG = 60.0
CLEARLY_NEARER_DEG = 30.0


def sight(own: Own, terminal: Terminal) -> tuple[float, float]:
    """A terminal's range in metres, and how many degrees it lies off her course."""
    east_m, north_m = metres_per_degree(own.lat)
    east = signed_deg(terminal.lon - own.lon) * east_m
    north = (terminal.lat - own.lat) * north_m
    off_deg = signed_deg(math.degrees(math.atan2(east, north)) - own.course_deg)
    return math.hypot(east, north), abs(off_deg)


class RouteProgress:
    def __init__(self, route: Route) -> None:
        self._terminals = route.terminals
        self._radius_m = route.arrival_radius_m
        self._legs = {(leg.origin, leg.destination): leg for leg in route.legs}
        self.berth: Terminal | None = None
        self.origin: Terminal | None = None
        self.zone: Terminal | None = None
        self.destination: Terminal | None = None
        self.destination_from: str | None = None
        self.at_terminal = False  # within any terminal's radius, moving or not
        self.to_go_m: float | None = None
        self.arrives_in_s = math.inf  # if she holds her course and speed
        self._reached = False
        if len(self._terminals) == 1:
            self.choose(self._terminals[0].name, "settings")

    @property
    def arrived(self) -> bool:
        """Whether she is at her destination, so that there is nowhere to advise her to go."""
        if self.berth is not None:
            return self.berth is self.destination
        return self.to_go_m is not None and self.to_go_m <= self._radius_m

    @property
    def leg(self) -> Leg | None:
        if self.destination is None:
            return None
        if self.origin:
            return self._legs.get((self.origin.name, self.destination.name))
        legs = [leg for leg in self._legs.values() if leg.destination == self.destination.name]
        return legs[0] if len(legs) == 1 else None

    def choose(self, name: str, source: str) -> None:
        terminal = next(terminal for terminal in self._terminals if terminal.name == name)
        self.destination, self.destination_from = terminal, source
        self.to_go_m, self._reached = None, False

    def update(self, own: Own) -> None:
        if not self._terminals:
            return
        sights = {terminal.name: sight(own, terminal) for terminal in self._terminals}
        nearest = min(self._terminals, key=lambda terminal: sights[terminal.name][0])
        range_m = sights[nearest.name][0]
        self.at_terminal = range_m <= self._radius_m + GPS_WANDER_M
        if self.berth is nearest:
            stopped_there = self.at_terminal and own.speed_mps < MOVING_MPS
        else:
            stopped_there = range_m <= self._radius_m and own.speed_mps < STOPPED_MPS
        self.berth = nearest if stopped_there else None
        self.origin = self.berth or self.origin
        self.zone = nearest if range_m <= (nearest.zone_m or 0) else None
        if len(self._terminals) > 1:
            self._follow(own, sights)
        if self.destination is not None:
            self.to_go_m, off_deg = sights[self.destination.name]
            on_course = off_deg < 90 and (
                self.to_go_m * math.sin(math.radians(off_deg)) <= self._radius_m
            )
            there_s = self.to_go_m / max(own.speed_mps, STOPPED_MPS)
            self.arrives_in_s = there_s if on_course else math.inf

    def _after(self, terminal: Terminal) -> Terminal:
        return self._terminals[(self._terminals.index(terminal) + 1) % len(self._terminals)]

    def _follow(self, own: Own, sights: dict[str, tuple[float, float]]) -> None:
        if self.berth is not None:
            if self.destination_from != "navigator" or self.berth is self.destination:
                self.choose(self._after(self.berth).name, "berth")
        elif self.destination is None:
            self._guess(own, sights)
        else:
            # A short call may show no stop, and a ship may lie a little outside the radius.
            # Either way she has been there once she makes off for the next terminal.
            range_m, off_deg = sights[self.destination.name]
            lying_off = own.speed_mps < STOPPED_MPS and range_m <= self._radius_m + own.length_m
            self._reached |= lying_off or range_m <= self._radius_m
            following = self._after(self.destination)
            leaving = range_m > self._radius_m and off_deg > 90 and own.speed_mps >= MOVING_MPS
            if self._reached and leaving and sights[following.name][1] < 90:
                self.origin = self.destination
                self.choose(following.name, "berth")

    def _guess(self, own: Own, sights: dict[str, tuple[float, float]]) -> None:
        """Started in mid-crossing: take the terminal that she is plainly heading for."""
        best, second, *_ = sorted(self._terminals, key=lambda terminal: sights[terminal.name][1])
        off_deg = sights[best.name][1]
        plain = off_deg <= min(HEADING_FOR_DEG, sights[second.name][1] - CLEARLY_NEARER_DEG)
        if plain and own.speed_mps >= MOVING_MPS:
            self.choose(best.name, "course")
