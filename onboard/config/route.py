"""Settings for the route: terminals, the order of calls, and the company's track of each leg."""

from typing import Self

from pydantic import Field, model_validator

from onboard.config.table import RelativePath, Table


class Terminal(Table):
    name: str = Field(min_length=1, max_length=80)
    lat: float = Field(ge=-89, le=89)
    lon: float = Field(ge=-180, le=180)
    zone_m: float | None = Field(None, ge=0, le=5000)  # within it the master manoeuvres by eye
    zone_speed_kn: float | None = Field(None, ge=0.3, le=60)  # the speed limit in the zone
    slip_deg: float | None = Field(None, ge=0, le=360)  # the course on which the slip is left


class Waypoint(Table):
    """All but the position describe the stretch that ends here."""

    lat: float = Field(ge=-89, le=89)
    lon: float = Field(ge=-180, le=180)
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
    terminals: tuple[Terminal, ...] = ()
    # Each calling pattern names its calls in order, and then repeats: ["A", "B", "C", "B"].
    calls: tuple[tuple[str, ...], ...] = ()
    legs: tuple[Leg, ...] = ()
    arrival_radius_m: float = Field(50.0, ge=5, le=5000)
    approach_speed_kn: float = Field(2.0, ge=0.3, le=60)
    water: RelativePath | None = None

    @model_validator(mode="after")
    def _names_differ(self) -> Self:
        if len({terminal.name for terminal in self.terminals}) < len(self.terminals):
            raise ValueError("two terminals have the same name")
        return self
