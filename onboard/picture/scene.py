"""What is known at one slice. Positions are hull centres; motion is over ground."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from onboard.geo import Array

TWIN = 10**10  # added to the id of each further ship that sends the same MMSI
FILLING = "building the traffic picture"  # the one reason for `Scene.blind` that is no fault


def mmsi_of(target_id: int) -> int | None:
    return None if target_id < 0 else target_id % TWIN


def ship_label(name: str | None, target_id: int) -> str:
    """What the bridge calls a target."""
    return name or (f"MMSI {mmsi_of(target_id)}" if target_id > 0 else f"radar target {-target_id}")


def _no_rows() -> Array:
    return np.empty(0)


class Fix(NamedTuple):
    """An accepted position report. The velocity is the reported one, or else derived from fixes."""

    time_s: float
    lat: float
    lon: float
    east_mps: float
    north_mps: float


@dataclass(frozen=True, slots=True)
class Own:
    lat: float
    lon: float
    speed_mps: float
    course_deg: float
    heading_deg: float | None  # of the bow, or a double-ender's leading end; None if not trusted
    length_m: float
    beam_m: float
    trail: Sequence[Fix] = ()  # the last five minutes, oldest first, about 5 s apart
    size_from: str = "settings"  # or "ais", or "default"
    water_speed_mps: float | None = None  # from a speed log; negative astern
    turn_deg_s: float | None = None  # from a rate-of-turn sensor; positive to starboard


@dataclass(frozen=True, slots=True)
class Traffic:
    """Every tracked vessel, advanced to the slice time, one row each."""

    ids: list[int]  # unique; the MMSI as a rule (see `mmsi_of`), negative when only radar sees it
    names: list[str | None]
    lat: Array
    lon: Array
    position_m: Array  # (n, 2) from own ship; NaN without a fix
    velocity_mps: Array  # (n, 2); zero where unknown
    length_m: Array  # NaN where unknown
    age_s: Array
    lost: Array
    domain_m: Array
    trails: Sequence[Sequence[Fix]]  # the last five minutes, oldest first; valid during the slice
    beam_m: Array = field(default_factory=_no_rows)  # NaN where unknown
    heading_deg: Array = field(default_factory=_no_rows)  # NaN where unknown
    classes: Sequence[str] = ()  # "A", "B" or "radar"
    motion_known: Array = field(default_factory=_no_rows)
    on_radar: Array = field(default_factory=_no_rows)
    status: Array = field(default_factory=_no_rows)  # AIS navigational status; 15 where unknown
    ship_type: Array = field(default_factory=_no_rows)  # AIS ship type; 0 where unknown
    blue_sign: Array = field(default_factory=_no_rows)  # she asks to pass starboard to starboard
    draught_m: Array = field(default_factory=_no_rows)  # NaN where unknown

    def __len__(self) -> int:
        return len(self.ids)

    def label(self, target_id: int) -> str:
        return ship_label(self.names[self.ids.index(target_id)], target_id)


class Finding(NamedTuple):
    """Something that is wrong with a sensor."""

    key: str  # names the fault for as long as it lasts, such as "compass" or "input:radar"
    text: str  # what is wrong, and what is used instead
    sounds: bool  # false where a fallback leaves the picture whole


class Beacon(NamedTuple):
    """An active distress beacon."""

    mmsi: int
    kind: str  # "SART", "man overboard" or "EPIRB"
    lat: float  # NaN until it has a fix
    lon: float
    age_s: float


@dataclass(frozen=True, slots=True)
class Scene:
    time_s: float  # UTC seconds, a multiple of the slice
    own: Own | None
    traffic: Traffic
    distrust: str | None = None  # why own position cannot be trusted: it withholds advice
    # Why ships may be missing from the picture: it withholds every claim that the way is clear.
    blind: str | None = None
    findings: Sequence[Finding] = ()
    beacons: Sequence[Beacon] = ()
    ais_silent: bool = False
    afresh: bool = False  # the first slice, or the first after a gap in a log
    health: dict[str, Any] = field(default_factory=dict)  # sources and rejects, ready for JSON
    stepped_s: float = 0.0  # how far UTC was corrected since the last slice; no time passed in that
