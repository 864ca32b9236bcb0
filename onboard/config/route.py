"""Settings for the route: terminals, the order of calls, and the company's track of each leg."""

import math
from itertools import pairwise
from typing import Self

from pydantic import Field, field_validator, model_validator

from onboard.config.table import RelativePath, Table
from onboard.geo import metres_per_degree, signed_deg

LEG_END_M = 1000.0  # a leg that ends farther than this from its terminal is another's
# A place this far from the rest, which one slip of the pen would bring this near, is that slip.
FAR_M, NEAR_M = 400_000.0, 60_000.0


class Place(Table):
    lat: float = Field(ge=-89, le=89)
    lon: float = Field(ge=-180, le=180)

    def range_m(self, lat: float, lon: float) -> float:
        east_m, north_m = metres_per_degree((self.lat + lat) / 2)
        return math.hypot(signed_deg(lon - self.lon) * east_m, (lat - self.lat) * north_m)

    def slip_beside(self, other: Place) -> str | None:
        if other.range_m(self.lat, self.lon) < FAR_M:
            return None
        meant = {
            "the sign of lon is wrong in one; west is minus": (self.lat, -self.lon),
            "the sign of lat is wrong in one; south is minus": (-self.lat, self.lon),
            "the signs are wrong in one; south and west are minus": (-self.lat, -self.lon),
            "lat and lon are swapped in one": (self.lon, self.lat),
        }
        return next((slip for slip, at in meant.items() if other.range_m(*at) < NEAR_M), None)


class Terminal(Place):
    name: str = Field(min_length=1, max_length=80)
    zone_m: float | None = Field(None, ge=0, le=5000)  # within it the master manoeuvres by eye
    zone_speed_kn: float | None = Field(None, ge=0.3, le=60)  # the speed limit in the zone
    slip_deg: float | None = Field(None, ge=0, le=360)  # the course on which the slip is left


class Waypoint(Place):
    """All but the position describe the stretch that ends here."""

    speed_kn: float | None = Field(None, ge=0.3, le=60)  # the usual speed over ground
    limit_kn: float | None = Field(None, ge=0.3, le=60)
    port_m: float | None = Field(None, ge=0, le=20_000)  # the cross-track limits
    starboard_m: float | None = Field(None, ge=0, le=20_000)


class Leg(Table):
    """The company's track from one terminal to another, both ends included."""

    origin: str
    destination: str
    waypoints: tuple[Waypoint, ...] = Field(min_length=2, max_length=1000)


class Route(Table):
    terminals: tuple[Terminal, ...] = Field((), max_length=500)
    # Each calling pattern names its calls in order, and then repeats: ["A", "B", "C", "B"].
    calls: tuple[tuple[str, ...], ...] = ()
    legs: tuple[Leg, ...] = Field((), max_length=2000)
    arrival_radius_m: float = Field(50.0, ge=5, le=5000)
    approach_speed_kn: float = Field(2.0, ge=0.3, le=60)
    water: RelativePath | None = None

    @field_validator("calls", mode="before")
    @classmethod
    def _rounds_are_lists(cls, calls: object) -> object:
        if isinstance(calls, list) and any(isinstance(each, str) for each in calls):
            raise ValueError('write a list of rounds, as in [["A", "B"]]')
        return calls

    @model_validator(mode="after")
    def _names_differ(self) -> Self:
        if len({terminal.name for terminal in self.terminals}) < len(self.terminals):
            raise ValueError("two terminals have the same name")
        return self

    @model_validator(mode="after")
    def _calls_are_rounds(self) -> Self:
        names = {terminal.name for terminal in self.terminals}
        for calls in self.calls:
            if unknown := [name for name in calls if name not in names]:
                raise ValueError(f"calls: no terminal is named {unknown[0]!r}")
            if len(calls) < 2:
                raise ValueError("calls: a round needs at least two terminals")
            if twice := [one for one, other in pairwise((*calls, calls[0])) if one == other]:
                raise ValueError(
                    f"calls: {twice[0]!r} follows itself; a round returns to its first call"
                    " by itself, so out and back is A, B, C, B"
                )
        return self

    @model_validator(mode="after")
    def _legs_join_terminals(self) -> Self:
        named, seen = {terminal.name: terminal for terminal in self.terminals}, set()
        for leg in self.legs:
            which = f"the leg from {leg.origin!r} to {leg.destination!r}"
            for name, end in ((leg.origin, leg.waypoints[0]), (leg.destination, leg.waypoints[-1])):
                if name not in named:
                    raise ValueError(f"{which}: no terminal is named {name!r}")
                off_m = end.range_m(named[name].lat, named[name].lon)
                if off_m > max(LEG_END_M, self.arrival_radius_m):
                    raise ValueError(f"{which} has its end {off_m:,.0f} m from {name!r}")
            if leg.origin == leg.destination:
                raise ValueError(f"{which} must join two terminals")
            if which in seen:
                raise ValueError(f"{which} is given twice")
            if any(
                one.range_m(other.lat, other.lon) == 0 for one, other in pairwise(leg.waypoints)
            ):
                raise ValueError(f"{which} has the same waypoint twice running")
            seen.add(which)
        return self

    def misplaced(self) -> str | None:
        """A wrong sign or a swapped pair, where the other places give it away."""
        groups = [
            (f"route.legs.{number}.waypoints", leg.waypoints)
            for number, leg in enumerate(self.legs)
        ]
        for key, places in [("route.terminals", self.terminals), *groups]:
            for number, (one, other) in enumerate(pairwise(places)):
                if slip := other.slip_beside(one):
                    return (
                        f"{key}.{number} at {one.lat}, {one.lon} is"
                        f" {one.range_m(other.lat, other.lon) / 1000:,.0f} km from the next"
                        f" at {other.lat}, {other.lon}: it looks as if {slip}"
                    )
        return None
