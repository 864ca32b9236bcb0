"""What a scenario is. Positions are hull centres, in metres east and north of its origin."""

import math
from collections import Counter
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Literal

import numpy as np
import shapely
from pydantic import Field

from onboard.chart.water import Lane, Water
from onboard.config.route import Route, Terminal
from onboard.config.table import Table
from onboard.config.vessel import PAPER_BEAM_M, PAPER_LENGTH_M, Models, Planner, Ship
from onboard.errors import UserError
from onboard.geo import KNOT_MPS, Array, Frame, bearing_deg, norm, vector
from onboard.shore.simulation.conditions import Conditions

USUAL_START = datetime(2026, 6, 1, 12, tzinfo=UTC)
WARM_UP_S = 60
MOORED_WARM_UP_S = 240  # leave to go waits for ships that report only every three minutes
FURTHEST_M = 300_000
MOORED = 5  # the AIS status
LONGEST_S = 6 * 3600
MOST_TARGETS = 500
OPEN_SEA = (10.0, -140.0)  # the origin of a scenario that is set nowhere in particular
OWN_MMSI = 413_000_001
FIRST_TARGET_MMSI = 413_100_001


class Expected(Table):
    """What good seamanship asks of own ship towards one target. The adviser is not told."""

    side: Literal["port", "starboard", "ahead", "astern"] | None = None
    keeps_clear: bool = False  # the advice never says to stand on
    no_port_turn: bool = False
    stands_on_until_s: float | None = Field(None, ge=0)  # before the closest approach
    largest_turn_deg: float = Field(180.0, ge=0, le=180)


class TimedCommand(Table):
    """A command that the navigator gives on the bridge."""

    at_s: int = Field(0, ge=0, le=LONGEST_S)
    name: str
    value: str | float | None = None


@dataclass(frozen=True, eq=False)
class Target:
    """A ship on a track. She exists only within its times."""

    mmsi: int
    track: Array  # rows of seconds, east, north, joined by straight lines
    name: str | None = None
    length_m: float = PAPER_LENGTH_M
    beam_m: float = PAPER_BEAM_M
    ais_class: Literal["A", "B"] = "A"
    ship_type: int = 70
    status: int = 0  # as in AIS
    blue_sign: bool = False
    tow_m: float = 0.0  # how far her tow reaches astern of her; it has no AIS
    heading_deg: float | None = None  # at time 0, and turning with her course; absent: none sent
    gives_way_s: float | None = None  # how long before a meeting she gives way; absent: never
    expected: Expected | None = None

    @property
    def label(self) -> str:
        return self.name or str(self.mmsi)

    def headings_deg(self, times_s: Array) -> Array:
        """Stopped, she lies as she next moves, or as she last did. NaN if nothing tells."""
        legs = np.diff(self.track, axis=0)
        moving = norm(legs[:, 1:]) > 0.05 * legs[:, 0]
        if not moving.any():
            return np.full(len(times_s), np.nan if self.heading_deg is None else self.heading_deg)
        leg = np.searchsorted(self.track[1:, 0][moving], np.append(times_s, 0))
        courses_deg = bearing_deg(legs[moving, 1:])[leg.clip(max=moving.sum() - 1)]
        crab_deg = 0 if self.heading_deg is None else self.heading_deg - courses_deg[-1]
        return (courses_deg[:-1] + crab_deg) % 360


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
    times_s = np.array([-2.0 * MOORED_WARM_UP_S, LONGEST_S])
    return np.column_stack([times_s, start_m + vector(speed_mps * times_s, course_deg)])


def _water_file(path: Path) -> Water:
    return _loaded_water(path, path.stat().st_mtime_ns)


@lru_cache(maxsize=2)
def _loaded_water(path: Path, changed_ns: int) -> Water:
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
    lanes: tuple[Lane, ...] = ()  # in metres; a water file has its own
    route: Route | None = None  # absent: one is made of the start and the destination
    commands: tuple[TimedCommand, ...] = ()
    arrival_radius_m: float = 50.0
    approach_speed_kn: float | None = None  # absent: the destination is a waypoint
    berthed: bool = False  # she lies at a terminal until she is advised to leave
    start_time: datetime = USUAL_START  # a route model knows the timetable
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
        for label, track in tracks:
            if track is not None and (away_m := self._nearest_m(track)) > FURTHEST_M:
                return (
                    f"{label!r} is never within {away_m / 1000:,.0f} km of the ferry's start; "
                    "are latitude and longitude swapped, or is a minus sign missing?"
                )
        if self.route and self.terminal_at(self.destination_m) is None:
            return "the route has no terminal at the destination"
        if self.lanes and isinstance(self.water, Path):
            return "a water file has its own lanes; give lanes only with outlines or open sea"
        if self.recorded is not None and self.recorded[-1, 0] < 1:
            return "the recorded track ends before the start"
        return None

    def _nearest_m(self, track: Array) -> float:
        return shapely.LineString(track[:, 1:]).distance(shapely.Point(self.start_m))

    def made_real(self) -> Scenario:
        """With a hull, a helmsman and a current that the seed draws."""
        conditions = self.conditions.made_real(self.seed, self.ship.service_speed_kn)
        return replace(self, conditions=conditions)

    def terminal_at(self, place_m: Array) -> Terminal | None:
        """The route's nearest terminal, if the place lies in its zone or arrival radius."""

        def away_m(terminal: Terminal) -> float:
            return norm(self.frame.to_metres(terminal.lat, terminal.lon) - place_m)

        if not (self.route and self.route.terminals):
            return None
        nearest = min(self.route.terminals, key=away_m)
        reach_m = max(self.route.arrival_radius_m, self.arrival_radius_m, nearest.zone_m or 0)
        return nearest if away_m(nearest) <= reach_m else None

    @property
    def warm_up_s(self) -> int:
        return MOORED_WARM_UP_S if self.berthed else WARM_UP_S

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
        """Where it is strongest."""
        set_deg = self.conditions.current_set_deg
        if set_deg is None:
            side_deg = 90 if self.seed % 2 else -90
            set_deg = bearing_deg(self.destination_m - self.start_m) + side_deg
        return vector(self.conditions.current_kn * KNOT_MPS, set_deg)

    @property
    def domains_m(self) -> Array:
        """The distance to keep from each target."""
        domain_m = self.domain_m or self.planner.domain_m(self.length_m)
        return np.full(len(self.targets), domain_m)

    @property
    def water_source(self) -> shapely.Geometry | Path | None:
        return self.route.water if self.water is None and self.route else self.water

    @property
    def water_m(self) -> shapely.Geometry | None:
        """Where she may go, in metres; None on the open sea."""
        source = self.water_source
        return self._in_metres(_water_file(source).geometry) if isinstance(source, Path) else source

    @property
    def lanes_m(self) -> tuple[Lane, ...]:
        if not isinstance(source := self.water_source, Path):
            return self.lanes
        lanes = _water_file(source).lanes
        return tuple(replace(lane, area=self._in_metres(lane.area)) for lane in lanes)

    def _in_metres(self, geometry: shapely.Geometry) -> shapely.Geometry:
        return shapely.transform(geometry, lambda p: self.frame.to_metres(p[:, 1], p[:, 0]))
