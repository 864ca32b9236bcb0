"""The world that the general policy learns in: many crossings at once, and their rewards.

The policy is told none of her true lags or handling, and sees each ship as her last report had her.
"""

from collections import Counter
from collections.abc import Callable

import numpy as np

from onboard.advice.propose.policy_actions import ORDERS
from onboard.advice.propose.policy_inputs import HULL_ROOM, Scale, State, inputs
from onboard.geo import Array, norm, signed_deg, vector
from onboard.motion import Handling
from onboard.picture.geometry.cpa import closest_on_run, cross, dot
from onboard.picture.geometry.outlines import CLEAR_ROOM_S
from onboard.shore.training.traffic import FAR_M, FIXES, ISLANDS, Crossing

MOST_SHIPS = 14
SUBSTEPS = 6
FRESH_SHARE = 0.15  # making a crossing costs more than sailing it, so most are sailed again
# Rewards are in the time that she takes to run one domain.
FAILURE = 18.0
BOW_CUT = 3.0
ORDER = 0.25
POLICY_RADIUS = 2.0  # in domains, as in the paper

_FIGURES = ("service_mps", "turn_rate_deg_s", "acceleration_mps2", "length_m", "domain_m")
_START = ("arrival_radius_m", "course_deg", "speed_mps", "fix_s")
_EPISODE = np.dtype(
    [
        *((name, "f4") for name in (*_FIGURES, *_START)),
        *((name, "f4", 2) for name in ("destination_m", "banks_m", "position_m")),
        ("islands_m", "f4", (ISLANDS, 3)),
        *((name, "f4", MOST_SHIPS) for name in ("half_m", "habit", "report_s")),
        *((name, "f4") for name in ("time_s", "track_deg", "swing_deg_s", "ordered_mps")),
        *((name, "f4") for name in ("economy_weight", "lasts_s", "stream_mps", "bank_share")),
        *((name, "f4") for name in ("true_turn", "true_push", "lag_s", "helm_s")),
    ]
)


class World:
    actions = len(ORDERS)

    def __init__(
        self,
        draw: Callable[[np.random.Generator], Crossing],
        episodes: int,
        seed: int,
        reuse: bool = True,
    ) -> None:
        self._draw, self._reuse = draw, reuse
        self._rng, self._traffic_rng = np.random.default_rng(seed).spawn(2)
        self.outcomes: Counter[str] = Counter()
        self.time_ratios: list[float] = []
        self.earned = 0.0
        self._past: list[Crossing] = []
        self._table = np.zeros(episodes, _EPISODE)
        self._now = {name: self._table[name] for name in _EPISODE.names or ()}
        self._tracks = np.zeros((episodes, FIXES, MOST_SHIPS, 2), np.float32)
        self._rows = np.arange(episodes)
        self._start(self._rows)

    def _crossing(self) -> Crossing:
        past, rng = self._past, self._rng
        if self._reuse and len(past) > 500 and rng.random() > FRESH_SHARE:
            return past[rng.integers(len(past))]
        past.append(self._draw(self._traffic_rng))
        del past[:-2000]
        return past[-1]

    def _start(self, rows: Array) -> None:
        now, rng, count = self._now, self._rng, len(rows)
        self._table[rows], self._tracks[rows] = 0, FAR_M
        for row in rows.tolist():
            crossing = self._crossing()
            for name in (*_FIGURES, *_START, "destination_m", "banks_m", "islands_m"):
                now[name][row] = getattr(crossing, name)
            ships = min(len(crossing.ship_length_m), MOST_SHIPS)
            self._tracks[row, :, :ships] = crossing.tracks_m[:, :ships]
            now["half_m"][row, :ships] = crossing.ship_length_m[:ships] / 2
        service_mps, each = now["service_mps"][rows], (count, MOST_SHIPS)
        step_s = ORDERS.step_s(now["domain_m"][rows] / service_mps)
        stream_mps = np.minimum(0.4 * service_mps, 1.7) * rng.uniform(-1, 1, count)
        drawn = {
            "track_deg": now["course_deg"][rows],
            "ordered_mps": service_mps,
            "economy_weight": np.where(rng.random(count) < 0.4, 0.7, rng.random(count)),
            "lasts_s": step_s * rng.choice([1, 2], count),
            "stream_mps": stream_mps * (rng.random(count) < 0.7),
            "bank_share": rng.random(count) ** 2,
            "true_turn": rng.uniform(0.75, 1.2, count),
            "true_push": rng.uniform(0.75, 1.2, count),
            "lag_s": now["length_m"][rows] / service_mps * rng.uniform(0, 0.4, count),
            "helm_s": rng.uniform(2, 7, count),
            "habit": rng.normal(0, 0.8, each),
            "report_s": rng.choice([10, 30], each, p=(0.7, 0.3)),
        }
        for name, values in drawn.items():
            now[name][rows] = values

    def _ships(self, times_s: Array) -> tuple[Array, Array]:
        """Positions and velocities at times that broadcast to (..., episodes, ships)."""
        fix_s = self._now["fix_s"][:, None]
        place = times_s / fix_s
        before = place.astype(int).clip(0, FIXES - 2)
        index = (self._rows[:, None] * FIXES + before) * MOST_SHIPS + np.arange(MOST_SHIPS)
        fixes_m = self._tracks.reshape(-1, 2)
        from_m = fixes_m.take(index, axis=0)
        run_m = fixes_m.take(index + MOST_SHIPS, axis=0) - from_m
        run_m *= np.abs(run_m) < FAR_M / 2  # she comes or goes
        return from_m + run_m * (place - before.astype("f4"))[..., None], run_m / fix_s[..., None]

    def _stream_mps(self, north_m: Array) -> Array:
        """Eastwards, and strongest half way across."""
        now = self._now
        inshore = np.minimum(np.abs(2 * north_m / (now["destination_m"][:, 1] + 1e-3) - 1), 1)
        return now["stream_mps"] * (1 - (1 - now["bank_share"]) * inshore**2)

    def _clearance_m(self, points: Array) -> Array:
        banks_m, islands = self._now["banks_m"], self._now["islands_m"][:, None]
        north = points[..., 1]
        banks = np.minimum(north - banks_m[:, :1], banks_m[:, 1:] - north)
        offing = norm(points[:, :, None] - islands[..., :2]) - islands[..., 2]
        return np.minimum(banks, offing.min(-1))

    def _patterns(self, ship_m: Array, ship_mps: Array) -> Array:
        """Generated ships have no history. In its place: who is first to the crossing point, plus a
        habit drawn for each ship, which the reward then asks the ferry to respect."""
        now = self._now
        own_mps = vector(now["service_mps"], now["course_deg"])[:, None]
        apart, skew = ship_m - now["position_m"][:, None], cross(own_mps, ship_mps) + 1e-6
        own_s, her_s = cross(apart, ship_mps) / skew, cross(apart, own_mps) / skew
        chance = 0.5 + 0.5 * np.tanh((her_s - own_s) / 120 + now["habit"] / 2)
        steep = skew**2 > 0.25 * dot(own_mps, own_mps) * dot(ship_mps, ship_mps)
        return np.where((own_s > 0) & (her_s > 0) & steep & (now["habit"] > 0), chance, -1)

    def observe(self) -> Array:
        """As the adviser shows it: dead reckoned to when an order is expected to tell."""
        now, rng = self._now, self._rng
        age_s = now["report_s"] * rng.random(now["report_s"].shape, np.float32)
        ship_m, ship_mps = self._ships(now["time_s"][:, None] - age_s)
        ship_mps += 0.05 * rng.standard_normal(ship_mps.shape, np.float32)
        ahead_s = now["helm_s"] + 2 * now["lag_s"]
        ship_m += ship_mps * (age_s + ahead_s[:, None])[..., None]
        current_mps = np.zeros_like(now["position_m"])
        current_mps[:, 0] = self._stream_mps(now["position_m"][:, 1])
        current_mps += 0.08 * rng.standard_normal(current_mps.shape, np.float32)
        own_mps = vector(now["speed_mps"], now["course_deg"]) + current_mps
        position_m = now["position_m"] + own_mps * ahead_s[:, None]
        self._pattern = self._patterns(ship_m, ship_mps)
        way_mps = np.sqrt(dot(ship_mps, ship_mps)) + 1e-6
        self._state = State(
            position_m,
            now["course_deg"],
            now["speed_mps"],
            now["destination_m"],
            norm(now["destination_m"] - position_m),
            ship_m,
            ship_mps - current_mps[:, None],
            np.repeat(now["domain_m"][:, None], MOST_SHIPS, axis=1),
            self._pattern,
            ship_mps * (now["half_m"] / way_mps)[..., None],
            current_mps,
            now["ordered_mps"],
            now["lasts_s"],
        )
        handling = Handling(now["service_mps"], now["turn_rate_deg_s"], now["acceleration_mps2"], 0)
        scale = Scale(handling, now["domain_m"], now["arrival_radius_m"], now["economy_weight"])
        return inputs(self._state, scale, self._clearance_m)

    def _sail(self, heading_deg: Array, speed_mps: Array) -> Array:
        """Her positions through one step, as (SUBSTEPS + 1, episodes, 2)."""
        now, tick_s = self._now, self._now["lasts_s"] / SUBSTEPS
        late_s = now["helm_s"] * self._rng.standard_gamma(4, len(tick_s), np.float32) / 3.5
        answer = tick_s / (tick_s + now["lag_s"])
        rate, push = now["turn_rate_deg_s"] * now["true_turn"], now["acceleration_mps2"]
        push = push * now["true_push"] * tick_s
        course, track, swing, speed = (
            now[name] for name in ("course_deg", "track_deg", "swing_deg_s", "speed_mps")
        )
        heading_deg, places = course + signed_deg(heading_deg - course), [now["position_m"].copy()]
        for tick in range(SUBSTEPS):
            heeded = (tick + 1 - late_s / tick_s).clip(0, 1)
            most = rate * heeded * np.minimum(speed, 1)
            wanted = (heading_deg - course - swing * now["lag_s"]) / tick_s
            swing += answer * (np.minimum(np.maximum(wanted, -most), most) - swing)
            course += swing * tick_s
            before_deg, before_mps = track.copy(), speed.copy()
            track += answer * (course - track)
            ordered = now["ordered_mps"] + heeded * (speed_mps - now["ordered_mps"])
            speed += np.minimum(np.maximum(ordered - speed, -push), push)
            made_mps = (speed + before_mps) / 2 * (1 - 0.1 * np.abs(swing) / rate)
            run_m = vector(made_mps * tick_s, (track + before_deg) / 2)
            run_m[:, 0] += self._stream_mps(places[-1][:, 1]) * tick_s
            places.append(places[-1] + run_m)
        now["position_m"][:], now["ordered_mps"][:] = places[-1], speed_mps
        return np.array(places)

    def _passings(self, own_m: Array) -> tuple[Array, Array]:
        """In each substep, the least room in domains, and the cost of passing ahead."""
        now, domain_m = self._now, self._now["domain_m"][:, None]
        ticks = np.linspace(0, 1, SUBSTEPS + 1, dtype=np.float32)[:, None]
        ship_m, ship_mps = self._ships((now["time_s"] + ticks * now["lasts_s"])[..., None])
        ship_mps += 1e-4  # so that a ship at rest lies some way
        way_mps = np.sqrt(dot(ship_mps, ship_mps))[1:]
        along, offset = ship_mps[1:] / way_mps[..., None], own_m[:, :, None] - ship_m
        ahead_m, abeam_m = dot(offset[1:], along), cross(along, offset[1:])
        from_stem_m = np.abs(ahead_m) - now["half_m"]
        hull_m = np.sqrt(np.maximum(from_stem_m, 0) ** 2 + abeam_m**2)
        room = np.minimum(closest_on_run(offset[:-1], offset[1:]), hull_m / HULL_ROOM) / domain_m
        ahead = (cross(along, offset[:-1]) * abeam_m < 0) & (ahead_m > 0) & (way_mps > 1.2)
        cut = from_stem_m < CLEAR_ROOM_S * way_mps
        against_habit = np.where(self._pattern >= 0, 0.15 * (1 - self._pattern), 0)
        return room.min(-1), (ahead * (BOW_CUT * cut + against_habit)).sum(-1)

    def step(self, actions: Array) -> tuple[Array, Array]:
        now, domain_m = self._now, self._now["domain_m"]
        turn_deg = ORDERS.turned_deg(self._state.home_deg(now["service_mps"]))[self._rows, actions]
        speed_mps = ORDERS.shares[actions] * now["service_mps"]
        new_order = (np.abs(turn_deg) >= 5) | (speed_mps != now["ordered_mps"])
        own_m = self._sail(now["course_deg"] + turn_deg, speed_mps)
        room, bows = self._passings(own_m)
        offing = self._clearance_m(own_m[1:].swapaxes(0, 1)).T / domain_m
        to_go_m = own_m - now["destination_m"]
        # The adviser takes her the last of the way.
        home_m = np.maximum(now["arrival_radius_m"], 0.6 * domain_m)
        events = {
            "domain": room < 1,
            "aground": offing < 0,
            "arrived": closest_on_run(to_go_m[:-1], to_go_m[1:]) < home_m,
        }
        over = np.logical_or.reduce(list(events.values()))
        counted = over.cumsum(0) - over == 0

        duration = now["lasts_s"] / SUBSTEPS * now["service_mps"] / domain_m
        gained = -np.diff(norm(to_go_m), axis=0) / domain_m
        wariness = 3 * (1 - now["economy_weight"]) ** 2
        unease = wariness * (POLICY_RADIUS - room).clip(0, 1) ** 2
        unease += 3 * ((1.3 - room) / 0.3).clip(0, 1) ** 2 + 4 * (0.35 - offing).clip(0, 1)
        rewards = ((gained - duration * (1 + unease) - bows) * counted).sum(0) - ORDER * new_order

        now["time_s"] += now["lasts_s"] * counted.mean(0)
        endings = {name: (event & counted).any(0) for name, event in events.items()}
        endings["late"] = now["time_s"] >= (FIXES - 1) * now["fix_s"]
        rewards -= FAILURE * (endings["domain"] | endings["aground"])
        self.earned += float(rewards.sum())
        # Aboard, the steps of a roll-out are longer, to see further.
        longer = self._rng.choice([1, 1.5, 2, 3], len(actions), p=(0.4, 0.2, 0.2, 0.2))
        now["lasts_s"][:] = longer * ORDERS.step_s(domain_m / now["service_mps"])
        ended = np.logical_or.reduce(list(endings.values()))
        for row in np.flatnonzero(ended).tolist():
            outcome = next(name for name, rows in endings.items() if rows[row])
            self.outcomes[outcome] += 1
            if outcome == "arrived" and not self._reuse:
                straight_m = norm(now["destination_m"][row]) - home_m[row]
                self.time_ratios.append(now["time_s"][row] * now["service_mps"][row] / straight_m)
        self._start(np.flatnonzero(ended))
        return rewards, ended
