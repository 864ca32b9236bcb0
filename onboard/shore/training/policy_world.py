"""The world that the general policy learns in: many crossings at once, and their rewards."""

from collections import Counter
from collections.abc import Callable

import numpy as np

from onboard.advice.propose.policy_inputs import ACTIONS, CLEAR_ROOM_S, Scale, State, inputs
from onboard.geo import Array, norm, pair, vector
from onboard.motion import Handling, make_way
from onboard.picture.geometry.cpa import closest_on_run, cross, dot
from onboard.shore.training.traffic import FAR_M, ISLANDS, Crossing

MOST_SHIPS = 14
MOST_STEPS = 200
# Rewards are in the time that she takes to run one domain.
FAILURE = 14.0
BOW_CUT = 1.2
TURN = 0.015


class World:
    actions = len(ACTIONS)

    def __init__(
        self, draw: Callable[[np.random.Generator], Crossing], episodes: int, seed: int
    ) -> None:
        self._draw, self._rng = draw, np.random.default_rng(seed)
        self.outcomes: Counter[str] = Counter()
        self.time_ratios: list[float] = []

        def zeros(*shape: int) -> Array:
            return np.zeros((episodes, *shape), np.float32)

        self._scale = Scale(Handling(zeros() + 1, zeros(), zeros(), 0), zeros(), zeros(), zeros())
        self._position, self._course, self._speed = zeros(2), zeros(), zeros()
        self._destination, self._banks, self._islands = zeros(2), zeros(2), zeros(ISLANDS, 3)
        self._tracks = zeros(MOST_STEPS + 2, MOST_SHIPS, 2)
        self._domains, self._habit = zeros(MOST_SHIPS), zeros(MOST_SHIPS)
        self._rows = np.arange(episodes)
        self._step, self._last_step = np.zeros((2, episodes), int)
        for row in range(episodes):
            self._start(row)

    def _start(self, row: int) -> None:
        crossing, scale = self._draw(self._rng), self._scale
        for name in ("service_speed_mps", "turn_rate_deg_s", "acceleration_mps2"):
            getattr(scale.handling, name)[row] = getattr(crossing.handling, name)
        scale.domain_m[row] = crossing.domain_m
        scale.arrival_radius_m[row] = crossing.arrival_radius_m
        scale.economy_weight[row] = self._rng.random()
        self._position[row], self._destination[row] = 0, crossing.destination_m
        self._course[row], self._speed[row] = crossing.course_deg, crossing.speed_mps
        self._banks[row], self._islands[row] = crossing.banks_m, crossing.islands_m

        step_s, tracks = scale.step_s[row], crossing.tracks_m[:, :MOST_SHIPS]
        self._step[row], self._last_step[row] = 0, min(MOST_STEPS, crossing.times_s[-1] // step_s)
        place = np.arange(self._last_step[row] + 2) * step_s / crossing.times_s[1]
        before = np.minimum(place.astype(int), len(tracks) - 2)
        between = (place - before)[:, None, None]
        ships = tracks.shape[1]
        self._tracks[row] = FAR_M
        self._tracks[row, : len(place), :ships] = (
            tracks[before] * (1 - between) + tracks[before + 1] * between
        )
        self._domains[row, :ships] = crossing.ship_domain_m[:MOST_SHIPS]
        self._habit[row] = self._rng.normal(0, 0.8, MOST_SHIPS)

    def _clearance_m(self, points: Array) -> Array:
        north, islands = points[..., 1], self._islands[:, None]
        banks = np.minimum(north - self._banks[:, :1], self._banks[:, 1:] - north)
        offing = norm(points[:, :, None] - islands[..., :2]) - islands[..., 2]
        return np.minimum(banks, offing.min(-1))

    def _patterns(self, ship_m: Array, ship_mps: Array) -> Array:
        """Generated ships have no history. In its place: who is first to the crossing point, plus a
        habit drawn for each ship, which the reward then asks the ferry to respect."""
        own_mps = vector(self._scale.handling.service_speed_mps, self._course)[:, None]
        apart, skew = ship_m - self._position[:, None], cross(own_mps, ship_mps) + 1e-6
        own_s, her_s = cross(apart, ship_mps) / skew, cross(apart, own_mps) / skew
        chance = 0.5 + 0.5 * np.tanh((her_s - own_s) / 120 + self._habit / 2)
        crossing = (own_s > 0) & (her_s > 0) & (np.abs(skew) > 0.5 * norm(own_mps) * norm(ship_mps))
        return np.where(crossing & (self._habit > -1), chance, -1)

    def observe(self) -> Array:
        ship_m, later_m = (self._tracks[self._rows, self._step + k] for k in (0, 1))
        earlier_m = self._tracks[self._rows, np.maximum(self._step - 2, 0)]
        step_s, back = self._scale.step_s[:, None, None], np.minimum(self._step, 2)[:, None, None]
        # Reports are noisy and late, so a change of course shows only after a while.
        ship_mps = (later_m - earlier_m) / (step_s * (back + 1)).astype(np.float32)
        noise = self._rng.standard_normal((2, *ship_m.shape), np.float32)
        self._pattern = self._patterns(ship_m, ship_mps)
        state = State(
            self._position,
            self._course,
            self._speed,
            self._destination,
            norm(self._destination - self._position),
            ship_m + 4 * noise[0],
            ship_mps + 0.05 * noise[1],
            self._domains,
            self._pattern,
        )
        return inputs(state, self._scale, self._clearance_m)

    def step(self, actions: Array) -> tuple[Array, Array]:
        scale, start = self._scale, self._position
        handling, step_s = scale.handling, scale.step_s
        ordered = self._course + (actions - 1).astype(np.float32) * scale.turn_deg
        self._course, self._speed, east_m, north_m = make_way(
            handling, self._course, self._speed, ordered, handling.service_speed_mps, step_s
        )
        self._position = end = start + pair(east_m, north_m)
        ship_m, later_m = (self._tracks[self._rows, self._step + k] for k in (0, 1))
        self._step += 1

        before, after = start[:, None] - ship_m, end[:, None] - later_m
        room = (closest_on_run(before, after) / np.maximum(self._domains, 1)).min(-1)
        run = later_m - ship_m
        ahead_s = dot(after, run) / (dot(run, run) + 1e-6) * step_s[:, None]
        passed_ahead = (cross(run, before) * cross(run, after) < 0) & (ahead_s > 0)
        against_habit = np.where(self._pattern >= 0, 0.3 * (1 - self._pattern), 0)
        bows = passed_ahead * (BOW_CUT * (ahead_s < CLEAR_ROOM_S) + against_habit)
        offing = self._clearance_m(end[:, None])[:, 0] / scale.domain_m

        gained_m = norm(self._destination - start) - norm(self._destination - end)
        duration, caution = step_s / scale.domain_s, 1 - scale.economy_weight
        crowding = (1 - (room - 1) / (0.35 + 1.1 * caution**2)).clip(0, 1) ** 2
        reward = gained_m / scale.domain_m - duration - TURN * (actions != 1) - bows.sum(-1)
        reward -= duration * (3 * crowding + 4 * (0.35 - offing).clip(0))

        miss_m = closest_on_run(start - self._destination, end - self._destination)
        endings = {
            "domain": room < 1,
            "aground": offing < 0,
            "arrived": miss_m < 0.85 * scale.arrival_radius_m,
            "late": self._step >= self._last_step,
        }
        reward -= FAILURE * (endings["domain"] | endings["aground"])
        ended = np.logical_or.reduce(list(endings.values()))
        for row in np.flatnonzero(ended).tolist():
            outcome = next(name for name, rows in endings.items() if rows[row])
            self.outcomes[outcome] += 1
            if outcome == "arrived":
                run_m = self._step[row] * step_s[row] * handling.service_speed_mps[row]
                self.time_ratios.append(float(run_m / norm(self._destination[row])))
            self._start(row)
        return reward, ended
