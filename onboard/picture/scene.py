"""What is known at one slice. Positions are hull centres; motion is over ground."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from onboard.geo import Array

TWIN = 10**10  # added to the id of each further ship that sends the same MMSI


def mmsi_of(target_id: int) -> int | None:
    return None if target_id < 0 else target_id % TWIN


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
    heading_deg: float | None  # the way she is going: a double-ender's reversed heading is mended
    length_m: float
    beam_m: float
    trail: Sequence[Fix] = ()  # the last five minutes, oldest first, about 5 s apart
    size_from: str = "settings"  # or "ais", or "default"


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

    def __len__(self) -> int:
        return len(self.ids)


@dataclass(frozen=True, slots=True)
class Scene:
    time_s: float  # UTC seconds, a multiple of the slice
    own: Own | None
    traffic: Traffic
    distrust: str | None = None  # why the inputs cannot be trusted
    ais_silent: bool = False
    afresh: bool = False  # the first slice, or the first after a gap in a log
    health: dict[str, Any] = field(default_factory=dict)  # sources and rejects, ready for JSON
    stepped_s: float = 0.0  # how far UTC was corrected since the last slice; no time passed in that
