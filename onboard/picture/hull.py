"""What a vessel has said about herself, and where that puts the centre of her hull."""

import math
from dataclasses import dataclass

from onboard.nmea.reports import Static


@dataclass(slots=True)
class Hull:
    name: str | None = None
    length_m: float = math.nan
    beam_m: float = math.nan
    draught_m: float = math.nan
    ship_type: int = 0
    ahead_m: float = 0.0  # the centre, from the antenna
    starboard_m: float = 0.0
    _antenna_m: tuple[int, int, int, int] = (0, 0, 0, 0)
    _convoy_m: tuple[float, float] = (0.0, 0.0)

    def learn(self, report: Static) -> None:
        self.name = report.name or self.name
        self.ship_type = report.ship_type or self.ship_type
        self.draught_m = report.draught_m or self.draught_m
        self._antenna_m = bow, stern, port, starboard = report.antenna_m or self._antenna_m
        self._convoy_m = length_m, beam_m = report.convoy_m or self._convoy_m
        self.length_m = length_m or bow + stern or math.nan
        self.beam_m = beam_m or port + starboard or math.nan
        # Zero to both bow and port means that the size is known but the antenna's place is not.
        # Barges are pushed, so any length that a convoy adds lies ahead.
        placed = bool(bow or port)
        self.ahead_m = self.length_m / 2 - stern if placed and bow + stern else 0.0
        self.starboard_m = (starboard - port) / 2 if placed else 0.0


def to_centre_m(ahead_m: float, starboard_m: float, heading_deg: float) -> tuple[float, float]:
    """East and north."""
    sin, cos = math.sin(math.radians(heading_deg)), math.cos(math.radians(heading_deg))
    return ahead_m * sin + starboard_m * cos, ahead_m * cos - starboard_m * sin
