"""The simulated ferry, with a helmsman who does as he is advised, and the record of her voyage."""

import math
from collections import Counter
from dataclasses import dataclass, field, replace
from typing import Literal

import numpy as np
import shapely

from onboard.geo import KNOT_MPS, Array, bearing_deg, norm
from onboard.shore.simulation.giving_way import LOOKS_EVERY_S, gave_way
from onboard.shore.simulation.helm import Advice, asked, helm_for
from onboard.shore.simulation.hull import hull_for
from onboard.shore.simulation.master import Master
from onboard.shore.simulation.model import Scenario, position_at, velocity_at

Outcome = Literal["arrived", "aground", "late"]


@dataclass(frozen=True, eq=False)
class Voyage:
    """What happened, with one row in each array for each second from the start."""

    scenario: Scenario  # with the tracks that the targets took
    outcome: Outcome
    position_m: Array
    velocity_mps: Array  # over ground
    heading_deg: Array
    ordered: Array  # the latest heading and log speed advised; NaN before any, or when moored
    warned: Array  # whether the latest advice called itself unsafe
    log: list[tuple[int, str]] = field(default_factory=list)  # each new piece of advice
    unadvised: Counter[str] = field(default_factory=Counter)  # slices with no advice, by reason
    slice_ms: list[float] = field(default_factory=list)  # CPU time
    told_to_stand_on: bool = False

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
    """She runs straight for a while before the start, or lies moored, while the picture fills."""

    def __init__(self, scenario: Scenario, warm_up_s: int | None = None) -> None:
        warm_up_s = scenario.warm_up_s if warm_up_s is None else warm_up_s
        self.scenario, self.second, self.targets = scenario, -warm_up_s, scenario.targets
        self.hull, self.moored, self._helm = (
            hull_for(scenario),
            scenario.berthed,
            helm_for(scenario),
        )
        self._water = scenario.water_m
        shapely.prepare(self._water)
        self._master = Master(scenario, self.hull, self._water)
        self._limit_s, self._destination_m = scenario.time_limit_s, scenario.destination_m.tolist()
        self._start_m, self._current_mps = scenario.start_m.tolist(), scenario.current_mps.tolist()
        line_m = scenario.destination_m - scenario.start_m
        self._across = (line_m / (line_m @ line_m)).tolist()
        self.east_m, self.north_m = self._start_m
        self._make_good()
        self.east_m -= warm_up_s * self.east_mps
        self.north_m -= warm_up_s * self.north_mps
        self._ordered, self._warned, self._order_number = (math.nan, math.nan), False, None
        self._told_to_stand_on = False
        self._rows: list[tuple[float, ...]] = []
        self.log: list[tuple[int, str]] = []
        self._unadvised: Counter[str] = Counter()

    def hear(self, second: int, advice: Advice | None, reason: str) -> None:
        """Take a slice's advice. With none, for `reason`, she holds her last order."""
        if second < 0:
            return
        if advice is None:
            self._unadvised[reason] += 1
            return
        self._helm.show(second, advice)
        if not advice.get("manoeuvring") and (not self.moored or advice.get("depart_in_s") == 0):
            heading_deg, speed_kn = advice.get("heading_deg"), advice.get("water_speed_kn")
            self._ordered = (
                advice["course_deg"] if heading_deg is None else heading_deg,
                (advice["speed_kn"] if speed_kn is None else speed_kn) * KNOT_MPS,
            )
        if (advice["order_number"], not advice["safe"]) != (self._order_number, self._warned):
            self.log.append((second, advice["text"]))
        self._order_number, self._warned = advice["order_number"], not advice["safe"]
        self._told_to_stand_on |= "stand on" in advice["text"].lower()

    def step(self) -> Outcome | None:
        """Let a second pass. Gives the outcome once there is one."""
        if self.second >= 0:
            self._helm.attend(self.second)
            self._steer(self._helm.following)
            self._make_good()
            if self.second % LOOKS_EVERY_S == 0:
                self._let_targets_give_way()
            motion = self.east_m, self.north_m, self.east_mps, self.north_mps, self.hull.heading_deg
            self._rows.append((*motion, *self._ordered, self._warned))
            if outcome := self._outcome():
                return outcome
        self.east_m += self.east_mps
        self.north_m += self.north_mps
        self.second += 1
        return None

    def _steer(self, advice: Advice | None) -> None:
        if self.moored and (advice is None or advice.get("depart_in_s") != 0):
            return
        hull, here_m = self.hull, (self.east_m, self.north_m)
        order = asked(advice) if advice else (self.scenario.course_deg, hull.service_mps)
        if advice and advice.get("manoeuvring") and not advice.get("aside"):
            order = self._master.con(np.array(here_m), np.array(self._stream_mps()), order[1])
        if self.moored:
            self.moored = False
            self._master.cast_off(order[0])
        if not self._master.unberth(here_m, *order):
            hull.steer(order[0] + self._helm.error_deg, min(order[1], hull.service_mps))

    def _stream_mps(self) -> tuple[float, float]:
        """The current here. It builds from each end of the direct line to its strongest part."""
        conditions, (east, north) = self.scenario.conditions, self._across
        across = (self.east_m - self._start_m[0]) * east + (self.north_m - self._start_m[1]) * north
        inshore = min(across / conditions.stream_at, (1 - across) / (1 - conditions.stream_at))
        share = 1 - (1 - conditions.bank_current) * (1 - max(inshore, 0)) ** 2.5
        return share * self._current_mps[0], share * self._current_mps[1]

    def _make_good(self) -> None:
        # Backing and swinging, the master holds her against the stream.
        held = self.moored or self._master.unberthing
        (east, north), stream = self.hull.velocity_mps, (0, 0) if held else self._stream_mps()
        self.east_mps, self.north_mps = east + stream[0], north + stream[1]

    def _let_targets_give_way(self) -> None:
        for n, target in enumerate(self.targets):
            if target.gives_way_s is not None:
                own = np.array([[self.east_m, self.north_m], [self.east_mps, self.north_mps]])
                room_m = 1.5 * self.scenario.domains_m[n] + target.length_m / 2
                if turned := gave_way(target, self.second, own[0], own[1], room_m):
                    self.targets = (*self.targets[:n], turned, *self.targets[n + 1 :])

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
        heard = self.log, self._unadvised, slice_ms, self._told_to_stand_on
        return Voyage(replace(self.scenario, targets=self.targets), outcome, *columns, *heard)
