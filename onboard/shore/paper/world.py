"""The paper's states (eq. 6), actions (eq. 7) and rewards (eqs. 12 and 15), for one scenario.

docs/paper.md lists what the paper leaves open, and how each point is settled here.
"""

from collections.abc import Sequence

import numpy as np

from onboard.events import SLICE_S
from onboard.geo import KNOT_MPS, Array, bearing_deg, norm, signed_deg, vector
from onboard.picture.geometry.cpa import dot
from onboard.shore.simulation.model import Scenario, position_at, velocity_at

ARRIVED, BEYOND_SCOPE, COLLIDED = 500.0, -200.0, -500.0
RHO, SIGMA = 2.0, 1.0
BETA = 0.99  # each slice
TURN_DEG = 10.0
SCOPE_M = 500.0  # round the start and the destination
NO_PATTERN = -1
REWARD_UNIT = 50.0  # the learner sees rewards in this unit, which changes no preference


def economy_reward(gained_m: Array, slices: Array, weight: float) -> Array:
    """Eq. 12, short of its two endings."""
    return gained_m * weight * np.where(gained_m > 0, BETA**slices, 1.0)


def safety_reward(opened_m: Array, inside: Array, weight: float) -> Array:
    """Eq. 15, short of its ending. `inside` is within the policy radius."""
    return opened_m * np.where(inside, np.where(opened_m < 0, RHO, SIGMA), 1 - weight)


class PaperWorld:
    """Many episodes of one scenario; the odd-numbered ones start on the way.

    `patterns` has one entry for each target: 1 ahead, 0 astern, -1 none.
    """

    actions = 3

    def __init__(
        self,
        scenario: Scenario,
        weight: float,
        patterns: Sequence[int],
        episodes: int,
        seed: int = 0,
    ) -> None:
        self._scenario, self._weight, self._patterns = scenario, weight, np.array(patterns)
        self._service_mps = scenario.ship.service_speed_kn * KNOT_MPS
        self._rows = np.arange(episodes)
        self._rng = np.random.default_rng(seed)
        self._domain_m = scenario.planner.domain_m(scenario.length_m)
        self._policy_m = scenario.planner.policy_radius_domains * self._domain_m
        self._last_slice = scenario.time_limit_s // SLICE_S
        times_s = SLICE_S * np.arange(self._last_slice + 1)
        self._ships_m = np.stack([position_at(t.track, times_s) for t in scenario.targets], 1)
        self._ships_mps = np.stack([velocity_at(t.track, times_s) for t in scenario.targets], 1)
        ends_m = np.array([scenario.start_m, scenario.destination_m])
        self._scope_m = ends_m.min(0) - SCOPE_M, ends_m.max(0) + SCOPE_M
        self._direct_deg = bearing_deg(ends_m[1] - ends_m[0])
        self.position_m, self.slices = np.zeros((episodes, 2)), np.zeros(episodes, int)
        self.course_deg, self.speed_mps = np.zeros((2, episodes))
        self.episodes_ended = 0
        self.reached_m = self.position_m  # where the last step ended, before any restart
        self.arrived = np.zeros(episodes, bool)
        self._restart(np.ones(episodes, bool))

    def _restart(self, which: Array) -> None:
        scenario = self._scenario
        self.position_m[which], self.slices[which] = scenario.start_m, 0
        self.course_deg[which], self.speed_mps[which] = scenario.course_deg, scenario.speed_mps
        # Random turns alone seldom find the destination, or the far side of the first ship.
        for row in self._rows[which & (self._rows % 2 == 1)]:
            self._start_on_the_way(row)
        self._look()

    def _start_on_the_way(self, row: int) -> None:
        """Somewhere that she could have reached by then, on any course within 90° of the line."""
        scenario, rng, speed_mps = self._scenario, self._rng, self._service_mps
        share, line_m = rng.random(), scenario.destination_m - scenario.start_m
        aside_m = rng.uniform(-1, 1) * SCOPE_M * min(1, 2 * share)
        run_m = share * line_m + vector(aside_m, self._direct_deg + 90)
        self.position_m[row] = np.clip(scenario.start_m + run_m, *self._scope_m)
        taken = rng.uniform(1.05, 1.5) * norm(run_m) / speed_mps / SLICE_S
        self.slices[row] = min(taken, self._last_slice - 1)
        self.course_deg[row] = self._direct_deg + rng.uniform(-90, 90)
        self.speed_mps[row] = speed_mps

    def _look(self) -> None:
        """Eq. 6 holds one target: the nearest of those whose crossing is unfinished."""
        offsets_m = self._ships_m[self.slices] - self.position_m[:, None]
        own_mps = vector(self.speed_mps, self.course_deg)
        closing = dot(offsets_m, self._ships_mps[self.slices] - own_mps[:, None]) < 0
        self._ranges_m = norm(offsets_m)
        self._target = np.where(closing, self._ranges_m, np.inf).argmin(1)
        self._unfinished, self._offset_m = closing.any(1), offsets_m[self._rows, self._target]

    def observe(self) -> Array:
        """Eq. 6, each input scaled to about 1, with own course counted from the direct line."""
        her_mps = self._ships_mps[self.slices, self._target]
        service_mps = self._service_mps
        target = np.column_stack(
            [
                self._offset_m / self._policy_m,
                (norm(her_mps) - self.speed_mps) / service_mps,
                signed_deg(bearing_deg(her_mps) - self.course_deg) / 180,
                self._patterns[self._target],
            ]
        )
        seen = self._unfinished & (norm(self._offset_m) <= self._policy_m)
        return np.column_stack(
            [
                (self._scenario.destination_m - self.position_m) / SCOPE_M,
                self.speed_mps / service_mps,
                signed_deg(self.course_deg - self._direct_deg) / 60,
                np.where(seen[:, None], target, (1, 1, 0, 0, NO_PATTERN)),
            ]
        )

    def ordered_deg(self, actions: Array) -> Array:
        """Eq. 7: to port, steady, or to starboard."""
        return self.course_deg + TURN_DEG * (actions - 1)

    def step(self, actions: Array) -> tuple[Array, Array]:
        scenario, rows = self._scenario, self._rows
        to_go_before_m = norm(scenario.destination_m - self.position_m)
        self._move(self.ordered_deg(actions))
        to_go_m = norm(scenario.destination_m - self.position_m)
        ranges_m = norm(self._ships_m[self.slices] - self.position_m[:, None])
        inside = ranges_m.min(1) < self._policy_m
        target = np.where(inside, ranges_m.argmin(1), self._target)
        opened_m = (ranges_m - self._ranges_m)[rows, target] * (inside | self._unfinished)
        rewards = safety_reward(opened_m, inside, self._weight)
        rewards += economy_reward(to_go_before_m - to_go_m, self.slices, self._weight) * ~inside
        collided = ranges_m.min(1) < self._domain_m
        low_m, high_m = self._scope_m
        beyond = ((self.position_m < low_m) | (self.position_m > high_m)).any(1)
        beyond |= self.slices >= self._last_slice
        self.arrived = (to_go_m <= scenario.arrival_radius_m) & ~collided
        for ending, reward in (
            (beyond, BEYOND_SCOPE),
            (self.arrived, ARRIVED),
            (collided, COLLIDED),
        ):
            rewards[ending] = reward
        ended = collided | self.arrived | beyond
        self.reached_m = self.position_m.copy()
        self.episodes_ended += int(ended.sum())
        self._restart(ended)
        return rewards / REWARD_UNIT, ended

    def _move(self, ordered_deg: Array) -> None:
        before_mps = vector(self.speed_mps, self.course_deg)
        ship = self._scenario.ship
        gained_mps = ship.acceleration_mps2 * SLICE_S
        speed_mps = np.minimum(self.speed_mps + gained_mps, self._service_mps)
        swing_deg = ship.turn_rate_deg_s * SLICE_S * ((self.speed_mps + speed_mps) / 2).clip(0, 1)
        turn_deg = signed_deg(ordered_deg - self.course_deg).clip(-swing_deg, swing_deg)
        self.course_deg, self.speed_mps = self.course_deg + turn_deg, speed_mps
        self.position_m += (before_mps + vector(self.speed_mps, self.course_deg)) * (SLICE_S / 2)
        self.slices += 1
