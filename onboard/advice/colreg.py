"""Duties under COLREG Rules 13 to 17. Each is fixed when risk first arises, and held until past."""

from dataclasses import dataclass

import numpy as np

from onboard.advice.meetings import Meetings
from onboard.advice.policy_inputs import time_to_enter
from onboard.advice.prediction import Ships
from onboard.advice.rollout import Passages
from onboard.advice.situation import Situation
from onboard.geo import Array, norm, signed_deg, vector
from onboard.picture.cpa import Encounter, closest_approach, encounter

GIVING_WAY = (Encounter.HEAD_ON, Encounter.CROSSING_GIVE_WAY, Encounter.OVERTAKING)
STANDING_ON = (Encounter.CROSSING_STAND_ON, Encounter.OVERTAKEN)
_WRONG_SIDE_S = 250.0
_PORT_TURN_S = 200.0
_NOT_STANDING_ON_S = 200.0


@dataclass(slots=True)
class Duty:
    kind: Encounter
    act_at_s: float  # when a stand-on ship stops waiting for the other to give way


class Duties:
    def __init__(self) -> None:
        self.by_id: dict[int, Duty] = {}
        self.stand_on_for_s = 0.0

    def update(self, situation: Situation, ships: Ships, now_s: float) -> None:
        handling = situation.handling
        speed_mps = max(situation.start.speed_mps, situation.order.speed_mps)
        own_mps = vector(speed_mps, situation.order.heading_deg) + situation.current_mps
        position_m, relative = ships.track_m[:, 0] - situation.here_m, ships.velocity_mps - own_mps
        range_m, (dcpa_m, tcpa_s) = norm(position_m), closest_approach(position_m, relative)
        risk_m = 1.15 * ships.domain_m + 0.03 * range_m
        entry_s = time_to_enter(*position_m.T, *relative.T, risk_m)
        kinds = encounter(position_m, own_mps, ships.velocity_mps)
        acting_s = 3.5 * situation.domain_s + 60 / handling.turn_rate_deg_s + handling.helm_delay_s
        duties = {}
        for n, ship in enumerate(ships.ids.tolist()):
            if (duty := self.by_id.get(ship)) is None:
                if dcpa_m[n] < risk_m[n] and entry_s[n] < situation.times_s[-1] and kinds[n]:
                    duties[ship] = Duty(Encounter(kinds[n]), now_s + entry_s[n] - acting_s)
            elif tcpa_s[n] > 0 or range_m[n] < 1.5 * ships.domain_m[n]:
                if duty.act_at_s > now_s and np.isfinite(entry_s[n]):
                    duty.act_at_s = now_s + entry_s[n] - acting_s
                duties[ship] = duty
        self.by_id = duties
        # A duty to keep clear of one ship ends the duty to hold on for another.
        waits_s = [
            duty.act_at_s - now_s if duty.kind in STANDING_ON else 0 for duty in duties.values()
        ]
        self.stand_on_for_s = max(0.0, float(min(waits_s, default=0)))

    def cost_s(self, ships: Ships, passages: Passages, meetings: Meetings, turns: Array) -> Array:
        """What each plan's breaches cost. `turns` are its alterations of course, leg by leg."""
        situation, start_s = passages.situation, passages.start_s
        slowed = passages.ordered_mps < situation.approach_mps - 0.01
        early = (start_s < self.stand_on_for_s) & passages.sailed & (~passages.homing | slowed)
        cost_s = _NOT_STANDING_ON_S * early.any(0)
        for n, ship in enumerate(ships.ids.tolist()):
            kind = duty.kind if (duty := self.by_id.get(ship)) else Encounter.NONE
            if kind in (Encounter.HEAD_ON, Encounter.CROSSING_GIVE_WAY):
                cost_s += _WRONG_SIDE_S * ~meetings.leaves_to_port[n]
            elif kind == Encounter.CROSSING_STAND_ON:
                closest_s = situation.times_s[meetings.distance_m[:, n].argmin(0)]
                held_deg = situation.order.heading_deg
                across_her = ~passages.homing | (signed_deg(passages.ordered_deg - held_deg) < 0)
                cost_s += _PORT_TURN_S * ((turns < -4) & across_her & (start_s < closest_s)).any(0)
        return cost_s
