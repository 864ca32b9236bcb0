"""What a scenario is. Positions are hull centres, in metres east and north of its origin."""

import math
from collections import Counter
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Literal

import numpy as np
import shapely
from pydantic import Field

from onboard.chart.water import Water
from onboard.config.table import Table
from onboard.config.vessel import PAPER_BEAM_M, PAPER_LENGTH_M, Models, Planner, Ship
from onboard.errors import UserError
from onboard.geo import KNOT_MPS, Array, Frame, bearing_deg, norm, vector

WARM_UP_S = 60
LONGEST_S = 6 * 3600
MOST_TARGETS = 500
OPEN_SEA = (10.0, -140.0)  # the origin of a scenario that is set nowhere in particular
OWN_MMSI = 413_000_001
FIRST_TARGET_MMSI = 413_100_001


class Conditions(Table):
    """What the ferry meets and the adviser is not told."""

    current_kn: float = Field(0.0, ge=0, le=12)
    current_set_deg: float | None = Field(None, ge=0, le=360)  # absent: across the direct line
    helm_delay_s: float | None = Field(None, ge=0, le=60)  # absent: as the adviser expects
    class_a_every_s: int = Field(10, ge=1, le=600)
    class_b_every_s: int = Field(30, ge=1, le=600)
    ais_loss: float = Field(0.05, ge=0, le=1)
    noise: float = Field(1.0, ge=0, le=20)  # times the usual errors of GPS and AIS


@dataclass(frozen=True, eq=False)
class Target:
    """A ship that follows her track whatever the ferry does, and exists only within its times."""

    mmsi: int
    track: Array  # rows of seconds, east, north, joined by straight lines
    name: str | None = None
    length_m: float = PAPER_LENGTH_M
    beam_m: float = PAPER_BEAM_M
    ais_class: Literal["A", "B"] = "A"
    ship_type: int = 70

    @property
    def label(self) -> str:
        return self.name or str(self.mmsi)


def position_at(track: Array, times_s: Array) -> Array:
    """NaN outside the track's times."""
    return np.stack(
        [np.interp(times_s, track[:, 0], track[:, k], np.nan, np.nan) for k in (1, 2)], axis=-1
    )


def velocity_at(track: Array, times_s: Array) -> Array:
    """The velocity on the leg that she is on, or on the nearest leg."""
    legs = np.diff(track, axis=0)
    leg = np.clip(np.searchsorted(track[:, 0], times_s) - 1, 0, len(legs) - 1)
    return legs[leg, 1:] / legs[leg, :1]


def steady_track(start_m: Array, course_deg: float, speed_mps: float) -> Array:
    """The track of a ship that is at `start_m` at time 0 and never alters."""
    times_s = np.array([-2.0 * WARM_UP_S, LONGEST_S])
    return np.column_stack([times_s, start_m + vector(speed_mps * times_s, course_deg)])


@lru_cache(maxsize=2)
def _water_file(path: Path, changed_ns: int) -> Water:
    """The cases of a suite often share one large chart."""
    return Water.load(path)


@dataclass(frozen=True, eq=False)
class Scenario:
    name: str
    start_m: Array
    course_deg: float
    speed_mps: float
    destination_m: Array
    targets: tuple[Target, ...] = ()
    origin: tuple[float, float] = OPEN_SEA  # latitude, longitude
    ship: Ship = field(default_factory=Ship)
    planner: Planner = field(default_factory=Planner)
    conditions: Conditions = field(default_factory=Conditions)
    models: Models = field(default_factory=Models)  # chosen for a run, and never saved
    water: shapely.Geometry | Path | None = None  # in metres, or a water file
    arrival_radius_m: float = 50.0
    approach_speed_kn: float | None = None  # absent: the destination is a waypoint
    berthed: bool = False  # she lies at a terminal until she is advised to leave
    description: str = ""
    weight: float = 1.0  # how much it counts in a suite
    seed: int = 1
    recorded: Array | None = None  # the track that a real ship took, as a target's
    reference: dict[str, float] = field(default_factory=dict)  # hindsight_s, master_s
    domain_m: float | None = None  # scores against this, in place of the planner's domain

    def __post_init__(self) -> None:
        if fault := self._fault():
            raise UserError(f"scenario {self.name!r}: {fault}")

    def _fault(self) -> str | None:
        if len(self.targets) > MOST_TARGETS:
            return f"{len(self.targets)} targets; the limit is {MOST_TARGETS}"
        if not self.straight_s <= LONGEST_S / 3:
            return "the destination is more than two hours away at service speed"
        if self.straight_s <= 0:
            return "the ferry starts within the arrival radius of her destination"
        mmsi, count = Counter([self.mmsi, *(t.mmsi for t in self.targets)]).most_common(1)[0]
        if count > 1:
            return f"two ships have MMSI {mmsi}"
        tracks = [(target.label, target.track) for target in self.targets]
        for label, track in [*tracks, ("the recorded ship", self.recorded)]:
            if track is not None and not (
                track.shape[1:] == (3,)
                and len(track) > 1
                and np.isfinite(track).all()
                and (np.diff(track[:, 0]) > 0).all()
            ):
                return f"the track of {label!r} needs two or more points, with rising times"
        if self.recorded is not None and self.recorded[-1, 0] < 1:
            return "the recorded track ends before the start"
        return None

    @cached_property
    def frame(self) -> Frame:
        return Frame(*self.origin)

    @property
    def mmsi(self) -> int:
        return self.ship.mmsi or OWN_MMSI

    @property
    def length_m(self) -> float:
        return self.ship.length_m or PAPER_LENGTH_M

    @property
    def beam_m(self) -> float:
        return self.ship.beam_m or PAPER_BEAM_M

    @property
    def straight_s(self) -> float:
        """The time on the direct line at service speed."""
        run_m = norm(self.destination_m - self.start_m) - self.arrival_radius_m
        return float(run_m / (self.ship.service_speed_kn * KNOT_MPS))

    @property
    def time_limit_s(self) -> int:
        """After this she is late. A passage round land may take far longer than the line."""
        expected_s = max(self.straight_s, self.reference.get("master_s", 0.0))
        return min(LONGEST_S, math.ceil(3 * expected_s) + (420 if self.berthed else 120))

    @property
    def current_mps(self) -> Array:
        set_deg = self.conditions.current_set_deg
        if set_deg is None:
            side_deg = 90 if self.seed % 2 else -90
            set_deg = bearing_deg(self.destination_m - self.start_m) + side_deg
        return vector(self.conditions.current_kn * KNOT_MPS, set_deg)

    @property
    def domains_m(self) -> Array:
        """The distance to keep from each target."""
        if self.domain_m is not None:
            return np.full(len(self.targets), self.domain_m)
        lengths_m = np.array([target.length_m for target in self.targets])
        return self.planner.domain_m(self.length_m, self.beam_m, lengths_m)

    @property
    def water_m(self) -> shapely.Geometry | None:
        """Where she may go, in metres; None on the open sea."""
        if not isinstance(self.water, Path):
            return self.water
        geometry = _water_file(self.water, self.water.stat().st_mtime_ns).geometry
        return shapely.transform(geometry, lambda p: self.frame.to_metres(p[:, 1], p[:, 0]))
