"""What one slice's plans start from. Positions are metres from the destination."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from onboard.advice.helm import Start, Way
from onboard.chart.fairway import Fairway
from onboard.events import SLICE_S
from onboard.geo import Array, bearing_deg, norm
from onboard.motion import Handling

STEPS = 36


@dataclass(frozen=True)
class Situation:
    handling: Handling
    length_m: float
    beam_m: float
    domain_m: float
    policy_radius_domains: float
    fairway: Fairway
    arrival_radius_m: float
    approach_mps: float
    economy_weight: float
    current_mps: Array
    here_m: Array
    start_m: Array  # where she will be when an order given now takes effect
    start: Way
    other_starts: list[Start]  # if the helm does not do as expected
    order: Way  # the order in force
    times_s: Array  # the instants at which plans are checked, from 0
    speed_advice: bool
    berthed: bool
    no_way: str | None  # why the destination cannot be reached through the water
    waits_for: int | None = None  # the ship on the destination: plans then end in a stop

    @property
    def berthing(self) -> bool:
        """Whether the destination is a berth to slow for, and not a waypoint."""
        return self.approach_mps < self.handling.service_speed_mps

    @cached_property
    def homeward(self) -> tuple[float, float]:
        """The bearing of the way home, and the time over which manoeuvres are worth spreading."""
        start = self.start_m[None]
        run_s = float(self.fairway.to_go_m(start)[0]) / self.handling.service_speed_mps
        bearing = bearing_deg(self.fairway.aim(start) - start)[0]
        return float(bearing), min(max(run_s + 30, 120), float(self.times_s[-1]))

    @property
    def domain_s(self) -> float:
        return self.domain_m / self.handling.service_speed_mps

    @property
    def error_m(self) -> float:
        """How closely she can be put where a plan says. A current or a slow helm makes it worse."""
        late_m = self.handling.service_speed_mps * max(self.handling.helm_delay_s - SLICE_S, 0)
        return max(5, 0.025 * self.domain_m) + 12 * float(norm(self.current_mps)) + 0.2 * late_m

    @property
    def pace(self) -> float:
        """How much slower things happen than on a river: open-sea domains take minutes to cross."""
        return max(1.0, (self.domain_s - 20) / 35)


def check_times(handling: Handling, domain_m: float) -> Array:
    """Now, the end of the helm delay, then steps that lengthen out to the horizon."""
    horizon_s = max(600, 16 * domain_m / handling.service_speed_mps)
    steps = np.arange(STEPS)
    first_s = max(SLICE_S, horizon_s / STEPS / 4)
    growth_s = max(0, horizon_s - first_s * steps[-1]) / steps[-1] ** 2
    later_s = max(handling.helm_delay_s, 0.01) + first_s * steps + growth_s * steps**2
    return np.concatenate([[0], later_s]).astype(np.float32)
