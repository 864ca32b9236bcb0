"""Ask the DQN the way across, and straighten its many small turns into a few legs."""

from pathlib import Path

import numpy as np

from onboard import assets
from onboard.advice.network import Network
from onboard.advice.plans import Plans, Source
from onboard.advice.policy_inputs import ACTIONS, LAYOUT, SHIPS, Scale, State, inputs
from onboard.advice.prediction import Ships
from onboard.advice.situation import Situation
from onboard.geo import Array, bearing_deg, norm, pair
from onboard.motion import Handling, make_way

_MOST_SHIPS = 14
_STEPS = 12
# Beside her own choice, the policy is started to port and to starboard, to show the other ways.
_FORCED = np.array([[0, -1, 1], [0, -1, 1]], np.float32)
_BREAKS = np.array([(a, b) for a in (2, 4, 6, 9, 12) for b in (a, 7, 12) if b >= a]).T


class Policy:
    def __init__(self, folder: Path | None) -> None:
        self._network = Network(folder or assets.MODELS / "policy", LAYOUT)
        self.version = self._network.version

    def roll_out(
        self, situation: Situation, ships: Ships, *, far: bool
    ) -> tuple[dict[str, float], float, Plans | None]:
        """The Q-values now, the heading that they choose and, if `far`, plans along its tracks."""
        handling, fairway = situation.handling, situation.fairway
        service = handling.service_speed_mps
        ship = (service, handling.turn_rate_deg_s, handling.acceleration_mps2, 0)
        fixed = (situation.domain_m, situation.arrival_radius_m, situation.economy_weight)
        scale = Scale(
            Handling(*np.array(ship, np.float32)[:, None]), *np.array(fixed, np.float32)[:, None]
        )
        step_s, turn_deg = float(scale.step_s[0]), scale.turn_deg

        near = ships[np.arange(min(len(ships), _MOST_SHIPS))]
        table = np.full((6, max(len(near), SHIPS)), -1, np.float32)
        table[:2] = 1e6
        table[:2, : len(near)], table[2:4, : len(near)] = near.track_m[:, 0].T, near.velocity_mps.T
        table[4:, : len(near)] = near.domain_m, np.nan_to_num(near.bow_probability, nan=-1)
        ship_m, ship_mps = table[:2].T[None], table[2:4].T[None]
        through_mps = ship_mps - situation.current_mps

        count = _FORCED.shape[1] if far else 1
        position = np.tile(situation.start_m, (count, 1))
        heading, speed = np.tile(np.array(situation.start, np.float32)[:, None], count)
        times_s, through_m = [0.0], [np.zeros((count, 2), np.float32)]
        for step in range(_STEPS if far else 1):
            state = State(
                position,
                heading,
                speed,
                fairway.aim(position),
                fairway.to_go_m(position),
                ship_m + ship_mps * (handling.helm_delay_s + times_s[-1]),
                through_mps,
                table[4:5],
                table[5:],
            )
            q = self._network(inputs(state, scale, fairway.clearance_m))
            action = q.argmax(-1).astype(np.float32) - 1
            if step == 0:
                values = dict(zip(ACTIONS, q[0].astype(float).round(3).tolist(), strict=True))
                chosen_deg = float(heading[0] + action[0] * turn_deg[0])
            if far:
                if step < len(_FORCED):
                    action = np.where(_FORCED[step] == 0, action, _FORCED[step])
                # Later steps are longer, to see further for the same work.
                seconds = step_s * (1 + step / 6)
                heading, speed, *made = make_way(
                    handling, heading, speed, heading + action * turn_deg, service, seconds
                )
                through_m.append(through_m[-1] + pair(*made))
                times_s.append(times_s[-1] + seconds)
                position = situation.start_m + through_m[-1] + situation.current_mps * times_s[-1]
        plans = _straightened(np.array(times_s), np.array(through_m), service) if far else None
        return values, chosen_deg, plans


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
