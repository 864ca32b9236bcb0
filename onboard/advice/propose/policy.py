"""Ask the DQN the way across, and straighten its many small turns into a few legs."""

from pathlib import Path

import numpy as np

from onboard import assets
from onboard.advice.network import Network
from onboard.advice.problem import Problem
from onboard.advice.propose.policy_inputs import ACTIONS, LAYOUT, SHIPS, Scale, State, inputs
from onboard.advice.rollout.plans import Plans, Source
from onboard.advice.targets import Targets
from onboard.geo import Array, bearing_deg, norm, pair
from onboard.motion import Handling

_MOST_SHIPS = 14
_STEPS = 8
# Beside her own choice, the policy is started to port and to starboard, to show the other ways.
_FORCED = np.array([[0, -1, 1], [0, -1, 1]], np.float32)
_BREAKS = np.array([(a, b) for a in (2, 3, 4, 6, 8) for b in sorted({a, 6, 8}) if b >= a]).T


class _View:
    """One slice's problem, as the policy is shown it."""

    def __init__(self, problem: Problem, ships: Targets) -> None:
        self._problem, handling = problem, problem.handling
        ship = (handling.service_speed_mps, handling.turn_rate_deg_s, handling.acceleration_mps2, 0)
        fixed = (problem.domain_m, problem.arrival_radius_m, problem.economy_weight)
        self.scale = Scale(
            Handling(*np.array(ship, np.float32)[:, None]), *np.array(fixed, np.float32)[:, None]
        )
        count = min(len(ships), _MOST_SHIPS)
        patterns = np.where(np.isnan(ships.bow_probability), -1, ships.bow_probability)
        known = np.column_stack([ships.track_m[:, 0], ships.velocity_mps, ships.size_m, patterns])
        self._ships = np.full((1, max(count, SHIPS), 6), [1e6, 1e6, 0, 0, 1, -1], np.float32)
        self._ships[0, :count] = known[:count]

    def inputs(self, position_m: Array, heading_deg: Array, speed_mps: Array, at_s: float) -> Array:
        """`at_s` counts from the end of the helm delay."""
        problem, ships, fairway = self._problem, self._ships, self._problem.fairway
        state = State(
            position_m,
            heading_deg,
            speed_mps,
            problem.guide.aim(position_m),
            problem.guide.to_go_m(position_m),
            ships[..., :2] + ships[..., 2:4] * (problem.start_s + at_s),
            ships[..., 2:4] - problem.current_mps,
            ships[..., 4],
            ships[..., 5],
        )
        return inputs(state, self.scale, fairway.clearance_m)


class Policy:
    def __init__(self, folder: Path | None) -> None:
        self._network = Network(folder or assets.MODELS / "policy", LAYOUT)
        self.version = self._network.version

    def ask(self, problem: Problem, ships: Targets) -> tuple[dict[str, float], float]:
        """The Q-values now, and the heading that they choose."""
        view = _View(problem, ships)
        heading, speed = np.array(problem.start, np.float32)[:, None]
        q = self._network(view.inputs(problem.start_m[None], heading, speed, 0))[0]
        values = dict(zip(ACTIONS, q.astype(float).round(3).tolist(), strict=True))
        return values, float(heading[0] + (q.argmax() - 1) * view.scale.turn_deg[0])

    def propose(self, problem: Problem, ships: Targets) -> Plans:
        """Roll the policy out against the predicted traffic, and give plans along its tracks."""
        view, handling, count = _View(problem, ships), problem.handling, _FORCED.shape[1]
        step_s, turn_deg = float(view.scale.step_s[0]), view.scale.turn_deg
        heading, speed = np.tile(np.array(problem.start, np.float32)[:, None], count)
        times_s, through_m = [0.0], [np.zeros((count, 2), np.float32)]
        for step in range(_STEPS):
            position_m = problem.start_m + through_m[-1] + problem.current_mps * times_s[-1]
            q = self._network(view.inputs(position_m, heading, speed, times_s[-1]))
            action = q.argmax(-1).astype(np.float32) - 1
            if step < len(_FORCED):
                action = np.where(_FORCED[step] == 0, action, _FORCED[step])
            seconds = step_s * (1 + step / 2.5)  # later steps are longer, to see further
            ordered = (heading + action * turn_deg, handling.service_speed_mps)
            heading, speed, *made_m = handling.advance(heading, speed, *ordered, seconds)
            through_m.append(through_m[-1] + pair(*made_m))
            times_s.append(times_s[-1] + seconds)
        return _straightened(np.array(times_s), np.array(through_m), problem.full_mps)


def _straightened(times_s: Array, tracks_m: Array, service_mps: float) -> Plans:
    """Each track as one or two chords. The first starts past the opening turn."""
    first, second = _BREAKS
    opening = tracks_m[first] - tracks_m[first // 3]
    closing = tracks_m[second] - tracks_m[first]
    closing_s = (times_s[second] - times_s[first])[:, None] * (norm(closing) > 0)
    return Plans.of(
        Source.POLICY,
        (bearing_deg(opening), service_mps, times_s[first, None]),
        (bearing_deg(closing), service_mps, closing_s),
    )
