"""What a survey found, and how surely."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any, Literal, NamedTuple

import shapely

from onboard.chart.water import Water
from onboard.config.route import Leg, Terminal, Waypoint
from onboard.geo import Array, Frame

UNNAMED = "Terminal "  # and a number
Sureness = Literal["given", "measured", "confirm"]


class Finding(NamedTuple):
    value: Any  # None where the setting is better left out
    sureness: Sureness
    basis: str

    @property
    def comment(self) -> str:
        return f"CONFIRM: {self.basis}" if self.sureness == "confirm" else self.basis


@dataclass
class Survey:
    title: str
    basis: str
    frame: Frame
    settings: dict[str, Finding] = field(default_factory=dict)  # by dotted key
    terminals: list[Finding] = field(default_factory=list)
    calls: list[Finding] = field(default_factory=list)
    legs: list[Finding] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    water: Water | None = None
    tracks_m: dict[tuple[str, str], list[Array]] = field(
        default_factory=dict
    )  # each leg's passages

    def metres(self, places: Sequence[Terminal | Waypoint]) -> Array:
        return metres(self.frame, places)

    def corridor_m(self, leg: Leg) -> shapely.Geometry:
        """The area within a leg's cross-track limits."""
        track_m, sides = self.metres(leg.waypoints), []
        for ends_m, end in zip(pairwise(track_m), leg.waypoints[1:], strict=True):
            line = shapely.LineString(ends_m)
            for limit_m in (end.port_m or 0.0, -(end.starboard_m or 0.0)):
                sides.append(line.buffer(limit_m, single_sided=True))
        return shapely.union_all(sides)

    def to_confirm(self) -> list[str]:
        named = [*self.settings.items()]
        named += [(label(each.value), each) for each in (*self.terminals, *self.calls, *self.legs)]
        return [f"{name}: {each.basis}" for name, each in named if each.sureness == "confirm"]


def metres(frame: Frame, places: Sequence[Terminal | Waypoint]) -> Array:
    return frame.to_metres([each.lat for each in places], [each.lon for each in places])


def label(value: Terminal | Leg | tuple[str, ...]) -> str:
    if isinstance(value, Terminal):
        return value.name
    if isinstance(value, Leg):
        return f"{value.origin} to {value.destination}"
    return " – ".join(value)
