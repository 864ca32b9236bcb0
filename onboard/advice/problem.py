"""One slice's givens. Positions are metres from the destination."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from onboard.advice.ownship.helm import Way
from onboard.advice.route.crossing import Crossing
from onboard.advice.route.track import Guide
from onboard.advice.tuning import Tuning
from onboard.chart.fairway import Fairway
from onboard.events import SLICE_S
from onboard.geo import Array, bearing_deg, norm
from onboard.motion import Handling

STEPS = 32


class Bounds(NamedTuple):
    """The headings that the rules leave open on the way home, until a target is past."""

    until_s: float
    from_deg: float
    to_port_deg: float
    to_starboard_deg: float


def check_times(start_s: float, domain_s: float) -> Array:
    """Now, the start of the first leg, then steps that lengthen out to the horizon."""
    horizon_s, steps = max(600, 16 * domain_s), np.arange(STEPS)
    first_s = max(SLICE_S, horizon_s / STEPS / 4)
    growth_s = max(0, horizon_s - first_s * steps[-1]) / steps[-1] ** 2
    later_s = max(start_s, 0.01) + first_s * steps + growth_s * steps**2
    return np.concatenate([[0], later_s]).astype(np.float32)


@dataclass(frozen=True)
class Problem:
    crossing: Crossing
    fairway: Fairway
    guide: Guide  # the company's track, or else the fairway
    handling: Handling
    tuning: Tuning
    economy_weight: float
    here_m: Array
    present: Way
    order: Way  # the order in force
    start_s: float  # when an order given now takes effect
    start_m: Array
    start: Way
    times_s: Array  # the instants at which plans are checked, from 0
    currents_mps: Array  # (times, 2): the current that she is expected to be in
    cruise_mps: float  # through the water, where no limit holds
    approach_mps: float  # through the water, on arrival
    standing_deg: float = np.nan  # the order as it was announced, before any trims
    error_m: float = 0.0  # nine times in ten she is within this of a plan
    timing_error_s: float = 0.0  # and turns within this of the time planned
    berthed: bool = False
    made_fast: bool = False  # and she has not cast off and stopped again
    own_way: bool = False  # the master is steering as he thinks best
    no_way: str | None = None  # why the destination cannot be reached through the water
    bounds: Bounds | None = None
    crowded_end: bool = False  # a stopped ship lies close to the destination
    occupant: int | None = None  # the target that lies on the destination
    waits: bool = False  # for her to leave it: plans then end in a stop

    @property
    def length_m(self) -> float:
        return self.crossing.length_m

    @property
    def beam_m(self) -> float:
        return self.crossing.beam_m

    @property
    def domain_m(self) -> float:
        return self.crossing.domain_m

    @property
    def arrival_radius_m(self) -> float:
        return self.crossing.arrival_radius_m

    @property
    def slows_to_arrive(self) -> bool:
        return self.crossing.berthing or self.approach_mps < self.cruise_mps

    @property
    def current_mps(self) -> Array:
        return self.currents_mps[0]

    @property
    def domain_s(self) -> float:
        return self.domain_m / self.handling.service_speed_mps

    @property
    def time_scale(self) -> float:
        """How much slower things happen than on a river: open-sea domains take minutes to cross."""
        return max(1.0, (self.domain_s - 20) / 35)

    @cached_property
    def flowing(self) -> bool:
        return bool(self.currents_mps.any())

    @cached_property
    def _drift(self) -> tuple[Array, Array]:
        times_s = np.concatenate([self.times_s, [1e5]])
        mps = self.currents_mps[np.r_[: len(self.times_s), -1]] @ np.array([1, 1j])
        return times_s, np.cumsum(np.append(0, np.diff(times_s) * (mps[1:] + mps[:-1]) / 2))

    def drift_m(self, times_s: Any) -> tuple[Array, Array]:
        """How far east and north the current has carried her by then."""
        drift_m = np.interp(times_s, *self._drift)
        return drift_m.real.astype(np.float32), drift_m.imag.astype(np.float32)

    @cached_property
    def to_go_m(self) -> float:
        return float(self.guide.to_go_m(self.start_m[None])[0])

    @cached_property
    def full_mps(self) -> float:
        """The speed to go at from here, within any limit."""
        return min(self.cruise_mps, float(self.crossing.limits.at(np.array(self.to_go_m))[0]))

    @cached_property
    def home_deg(self) -> float:
        """The heading for the way home."""
        run_m = self.guide.aim(self.start_m[None])[0] - self.start_m
        run_s = float(norm(run_m)) / self.full_mps
        set_m = np.diff(self.drift_m(self.start_s + np.array([0, run_s])))[:, 0]
        return float(bearing_deg(run_m - set_m * min(1, 0.8 * norm(run_m) / (norm(set_m) + 1))))

    @cached_property
    def span_s(self) -> float:
        """The time over which manoeuvres are worth spreading."""
        return min(max(self.to_go_m / self.cruise_mps + 30, 120), float(self.times_s[-1]))
