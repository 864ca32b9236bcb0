"""Ask the DQN the way across: what to order now, and whole plans."""

from pathlib import Path

import numpy as np

from onboard import assets
from onboard.advice.network import Network
from onboard.advice.problem import Problem
from onboard.advice.propose.policy_actions import Actions
from onboard.advice.propose.policy_inputs import LAYOUT, SCAN, SHIPS, Scale, State, inputs
from onboard.advice.propose.policy_legs import as_legs
from onboard.advice.rollout.plans import SPEED, Plans, Source
from onboard.advice.targets import Targets
from onboard.geo import Array, pair
from onboard.motion import Handling

_MOST_SHIPS = 14
_FAR_M = 1e6
_OPENINGS = 12  # the best first orders are each followed through, to show the other ways round
# In the policy's own steps. Seeing the whole crossing matters more than fine steps do.
_STEPS = np.array([2, 3, 3, 3, 4], np.float32)
_HOLDING_DEG = 5


class _View:
    """One slice's problem, as the policy is shown it."""

    def __init__(self, problem: Problem, targets: Targets) -> None:
        self._problem, handling, count = problem, problem.handling, min(len(targets), _MOST_SHIPS)
        ship = (problem.cruise_mps, handling.turn_rate_deg_s, handling.acceleration_mps2, 0)
        fixed = (problem.domain_m, problem.arrival_radius_m, problem.economy_weight)
        self.scale = Scale(
            Handling(*np.array(ship, np.float32)[:, None]), *np.array(fixed, np.float32)[:, None]
        )
        outlines, slots = targets.outlines, max(count, SHIPS)
        # A tow is shown as part of one long hull.
        middle_m = outlines.ahead * (outlines.stem_m - outlines.stern_m)[:, None] / 2
        stem_m = outlines.ahead * (outlines.stem_m + outlines.stern_m)[:, None] / 2
        self._track_m = np.full((len(problem.times_s), slots, 2), _FAR_M, np.float32)
        self._track_m[:, :count] = targets.track_m[:count].swapaxes(0, 1) + middle_m[:count]
        patterns = np.where(np.isnan(targets.bow_probability), -1, targets.bow_probability)
        self._known = np.full((1, slots, 4), [1, -1, 0, 0], np.float32)
        self._known[0, :count] = np.column_stack([targets.size_m, patterns, stem_m])[:count]

    def state(self, at_s: float, position_m: Array, way: Array, lasts_s: float) -> State:
        """`way` is heading, speed and ordered speed, as (3, n). `at_s` counts from now."""
        problem, known, times_s = self._problem, self._known, self._problem.times_s
        step = min(int(times_s.searchsorted(at_s, "right")), len(times_s) - 1)
        before_m, after_m = self._track_m[step - 1 : step + 1]
        velocity_mps = (after_m - before_m) / (times_s[step] - times_s[step - 1])
        current_mps = problem.currents_mps[step - 1 : step].astype(np.float32)
        return State(
            position_m=position_m,
            course_deg=way[0],
            speed_mps=way[1],
            aim_m=problem.guide.aim(position_m),
            to_go_m=problem.guide.to_go_m(position_m),
            ship_m=(before_m + velocity_mps * (at_s - times_s[step - 1]))[None],
            ship_mps=(velocity_mps - current_mps)[None],
            ship_domain_m=known[..., 0],
            pattern=known[..., 1],
            ship_stem_m=known[..., 2:],
            current_mps=current_mps,
            ordered_mps=way[2],
            lasts_s=np.array([lasts_s], np.float32),
        )

    def start(self) -> tuple[Array, Array]:
        """Her position and way when an order given now takes effect."""
        problem = self._problem
        way = *problem.start, min(problem.order.speed_mps, problem.cruise_mps)
        return problem.start_m[None].astype(np.float32), np.array(way, np.float32)[:, None]


class Policy:
    def __init__(self, folder: Path | None) -> None:
        self._network = Network(folder or assets.MODELS / "policy", LAYOUT + SCAN)
        self._scan = not set(SCAN).isdisjoint(self._network.layout)
        self._actions = Actions.of(self._network.metadata)
        self.version = self._network.version

    def _step_s(self, problem: Problem) -> float:
        return float(self._actions.step_s(problem.domain_m / problem.cruise_mps))

    def _values(self, problem: Problem, view: _View, state: State) -> Array:
        """The Q-values, as (n, actions). An action that may not be advised is worth nothing."""
        q = self._network(inputs(state, view.scale, problem.fairway.clearance_m, self._scan))
        if not problem.crossing.planner.speed_advice:
            q[:, self._actions.shares < 1] = -np.inf
        return q

    def ask(self, problem: Problem, targets: Targets) -> tuple[dict[str, float], float, float]:
        """The best Q-value of each kind of order, and the heading and speed that it chooses."""
        view, shares = _View(problem, targets), self._actions.shares
        state = view.state(problem.start_s, *view.start(), self._step_s(problem))
        q = self._values(problem, view, state)[0]
        turn_deg = self._actions.turned_deg(state.home_deg(problem.cruise_mps))[0]
        kinds = {
            "port": (turn_deg <= -_HOLDING_DEG) & (shares == 1),
            "hold": (np.abs(turn_deg) < _HOLDING_DEG) & (shares == 1),
            "starboard": (turn_deg >= _HOLDING_DEG) & (shares == 1),
            "slow": (shares < 1) & np.isfinite(q),
        }
        values = {name: round(float(q[of].max()), 3) for name, of in kinds.items() if of.any()}
        best = q.argmax()
        speed_mps = min(float(shares[best]) * problem.cruise_mps, problem.full_mps)
        return values, problem.start.heading_deg + float(turn_deg[best]), speed_mps

    def propose(self, problem: Problem, targets: Targets) -> Plans:
        """Roll the policy out against the forecast traffic, and give plans along its tracks."""
        view, actions, at_s = _View(problem, targets), self._actions, problem.start_s
        (position_m, way), steps_s = view.start(), _STEPS * self._step_s(problem)
        given: list[tuple[Array, Array, Array]] = []
        for lasts_s in steps_s.tolist():
            state = view.state(at_s, position_m, way, lasts_s)
            q, home_deg = self._values(problem, view, state), state.home_deg(problem.cruise_mps)
            rows, action = np.arange(len(q)), q.argmax(1)
            if not given:
                action = np.argsort(-q[0])[: min(_OPENINGS, np.isfinite(q).sum())]
                rows = np.zeros_like(action)
            # From there the adviser takes her in by itself.
            there = (state.to_go_m < problem.arrival_radius_m + problem.cruise_mps * lasts_s)[rows]
            (heading, speed, _), home_deg = way[:, rows], home_deg[rows]
            turn_deg = actions.turned_deg(home_deg)[np.arange(len(rows)), action]
            share = np.where(there, 1, actions.shares[action])
            ordered = heading + np.where(there, home_deg, turn_deg), share * problem.cruise_mps
            given.append((ordered[0], share, heading + home_deg))
            heading, speed, *made_m = problem.handling.advance(heading, speed, *ordered, lasts_s)
            run_m = (pair(*made_m) + state.current_mps * lasts_s) * ~there[:, None]
            position_m = (position_m[rows] + run_m).astype(np.float32)
            way, at_s = np.array([heading, speed, ordered[1]], np.float32), at_s + lasts_s
            if there.all():
                break
        headings_deg, shares, homes_deg = np.transpose(given, (1, 2, 0))
        legs = as_legs(headings_deg, shares, homes_deg, steps_s[: len(given)], actions.shares)
        legs[..., SPEED] = np.minimum(legs[..., SPEED] * problem.cruise_mps, problem.full_mps)
        return Plans.tidy(legs, Source.POLICY)
