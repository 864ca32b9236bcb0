"""The simulated ferry, with a helmsman who does as he is advised, and the record of her voyage."""

import math
from collections import Counter
from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np
import shapely

from onboard.geo import KNOT_MPS, Array, bearing_deg, norm, vector
from onboard.motion import answer_helm
from onboard.shore.simulation.model import WARM_UP_S, Scenario, position_at, velocity_at

Outcome = Literal["arrived", "aground", "late"]


@dataclass(frozen=True, eq=False)
class Voyage:
    """What happened, with one row in each array for each second from the start."""

    scenario: Scenario
    outcome: Outcome
    position_m: Array
    velocity_mps: Array  # over ground
    heading_deg: Array
    ordered: Array  # the advised course and speed that the helm was following; NaN if unadvised
    warned: Array  # whether the latest advice called itself unsafe
    log: list[tuple[int, str]] = field(default_factory=list)  # each new piece of advice
    unadvised: Counter[str] = field(default_factory=Counter)  # slices with no advice, by reason
    slice_ms: list[float] = field(default_factory=list)  # CPU time

    @property
    def times_s(self) -> Array:
        return np.arange(len(self.position_m))


def along(scenario: Scenario, track: Array, outcome: Outcome = "arrived") -> Voyage:
    """The voyage of a ship that followed a timed track, as far as the arrival radius."""
    times_s = np.arange(int(min(track[-1, 0], scenario.time_limit_s)) + 1).clip(track[0, 0])
    to_go_m = norm(position_at(track, times_s) - scenario.destination_m)
    if (arrived := to_go_m <= scenario.arrival_radius_m).any():
        times_s = times_s[: arrived.argmax() + 1]
    position_m, velocity_mps = position_at(track, times_s), velocity_at(track, times_s)
    ordered, warned = np.full_like(position_m, np.nan), np.ones(len(times_s), bool)
    heading_deg = bearing_deg(velocity_mps)
    return Voyage(scenario, outcome, position_m, velocity_mps, heading_deg, ordered, warned)


class Ferry:
    """She runs straight for a while before the start, so that the picture can settle."""

    def __init__(self, scenario: Scenario, warm_up_s: int = WARM_UP_S) -> None:
        self.scenario, self.second = scenario, -warm_up_s
        self.heading_deg, self.speed_mps = scenario.course_deg, scenario.speed_mps
        self._handling, self._moored = scenario.ship.handling, scenario.berthed
        self._current_mps = scenario.current_mps.tolist()
        velocity_mps = vector(self.speed_mps, self.heading_deg) + self._current_mps
        velocity_mps *= not self._moored
        self.east_mps, self.north_mps = velocity_mps.tolist()
        self.east_m, self.north_m = (scenario.start_m - warm_up_s * velocity_mps).tolist()
        self._water = scenario.water_m
        shapely.prepare(self._water)
        delay_s = scenario.conditions.helm_delay_s
        self._delay_s = round(scenario.ship.helm_delay_s if delay_s is None else delay_s)
        self._limit_s, self._destination_m = scenario.time_limit_s, scenario.destination_m.tolist()
        self._helm = self.heading_deg, self._handling.service_speed_mps
        self._ordered, self._warned, self._order_number = (math.nan, math.nan), False, None
        self._due: list[tuple[int, dict[str, Any]]] = []
        self._rows: list[tuple[float, ...]] = []
        self.log: list[tuple[int, str]] = []
        self._unadvised: Counter[str] = Counter()

    def hear(self, second: int, advice: dict[str, Any] | None, reason: str) -> None:
        """Take a slice's advice. With none, for `reason`, she holds her last order."""
        if second < 0:
            return
        if advice is None:
            self._unadvised[reason] += 1
            return
        self._due.append((second + self._delay_s, advice))
        if (advice["order_number"], not advice["safe"]) != (self._order_number, self._warned):
            self.log.append((second, advice["text"]))
        self._order_number, self._warned = advice["order_number"], not advice["safe"]

    def step(self) -> Outcome | None:
        """Let a second pass. Gives the outcome once there is one."""
        if self.second >= 0:
            while self._due and self._due[0][0] <= self.second:
                self._obey(self._due.pop(0)[1])
            if not self._moored:
                self._answer_helm()
            motion = self.east_m, self.north_m, self.east_mps, self.north_mps, self.heading_deg
            self._rows.append((*motion, *self._ordered, self._warned))
            if outcome := self._outcome():
                return outcome
        self.east_m += self.east_mps
        self.north_m += self.north_mps
        self.second += 1
        return None

    def _obey(self, advice: dict[str, Any]) -> None:
        if self._moored and advice.get("depart_in_s"):
            return
        self._moored = False
        self._ordered = advice["course_deg"], advice["speed_kn"] * KNOT_MPS
        heading_deg, speed_kn = advice.get("heading_deg"), advice.get("water_speed_kn")
        self._helm = (
            advice["course_deg"] if heading_deg is None else heading_deg,
            min(
                (advice["speed_kn"] if speed_kn is None else speed_kn) * KNOT_MPS,
                self._handling.service_speed_mps,
            ),
        )

    def _answer_helm(self) -> None:
        heading_deg, speed_mps = answer_helm(
            self._handling, self.heading_deg, self.speed_mps, *self._helm, 1.0
        )
        self.heading_deg, self.speed_mps = float(heading_deg) % 360, float(speed_mps)
        angle = math.radians(self.heading_deg)
        self.east_mps = self.speed_mps * math.sin(angle) + self._current_mps[0]
        self.north_mps = self.speed_mps * math.cos(angle) + self._current_mps[1]

    def _outcome(self) -> Outcome | None:
        here = self.east_m, self.north_m
        if math.dist(here, self._destination_m) <= self.scenario.arrival_radius_m:
            return "arrived"
        if self._water is not None and not shapely.intersects_xy(self._water, *here):
            # A berth lies on the edge of the water, or just beyond it.
            leaving = math.dist(here, self.scenario.start_m) <= self.scenario.arrival_radius_m
            if not (self.scenario.berthed and leaving):
                return "aground"
        return "late" if self.second >= self._limit_s else None

    def voyage(self, outcome: Outcome, slice_ms: list[float]) -> Voyage:
        rows = np.array(self._rows)
        columns = rows[:, :2], rows[:, 2:4], rows[:, 4], rows[:, 5:7], rows[:, 7] > 0
        return Voyage(self.scenario, outcome, *columns, self.log, self._unadvised, slice_ms)
