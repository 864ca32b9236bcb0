"""Duties under COLREG Rules 13 to 17. Each is fixed when risk first arises, and held until past."""

from dataclasses import dataclass

import numpy as np

from onboard.advice.meetings import Meetings
from onboard.advice.prediction import Ships
from onboard.advice.propose.policy_inputs import time_to_enter
from onboard.advice.rollout import Passages
from onboard.advice.situation import Situation
from onboard.geo import Array, norm, signed_deg, vector
from onboard.picture.geometry.cpa import Encounter, closest_approach, closest_to_come, encounter

STANDING_ON = (Encounter.CROSSING_STAND_ON, Encounter.OVERTAKEN)
_WRONG_SIDE_S = 250.0
_NOT_STANDING_ON_S = 200.0
_PORT_TURNS_S = {
    Encounter.HEAD_ON: 40.0,
    Encounter.CROSSING_GIVE_WAY: 40.0,
    Encounter.CROSSING_STAND_ON: 200.0,
}
_UNSEEN_S = 25.0
_MEETING_DOMAINS = 6
_WELL_CLEAR_DOMAINS = 4  # there is no standing on for a ship that has altered to pass so far off
SEEN_DEG = 20  # Rule 8: an alteration must be large enough for the other ship to see


@dataclass(slots=True)
class Duty:
    kind: Encounter
    heading_deg: float  # her own, when the duty arose
    act_at_s: float  # when a stand-on ship stops waiting for the other to give way


class Duties:
    def __init__(self) -> None:
        self.by_id: dict[int, Duty] = {}
        self.stand_on_for_s = 0.0

    def update(self, situation: Situation, ships: Ships, now_s: float) -> None:
        handling = situation.handling
        speed_mps = max(situation.start.speed_mps, situation.order.speed_mps)
        # A detour for one ship does not end her duty to another that lies on the direct line.
        heading_deg = situation.start.heading_deg
        headings = [heading_deg, situation.order.heading_deg, situation.homeward[0]]
        own_mps = vector(speed_mps, headings)[:, None] + situation.current_mps
        position_m, relative = ships.track_m[:, 0] - situation.here_m, ships.velocity_mps - own_mps
        range_m, (dcpas_m, tcpas_s) = norm(position_m), closest_approach(position_m, relative)
        closest_m = closest_to_come(range_m, dcpas_m, tcpas_s).min(0)
        well_clear = closest_m > _WELL_CLEAR_DOMAINS * ships.domain_m
        risk_m = 1.15 * ships.domain_m + 0.03 * range_m
        x, y = position_m.T
        entries_s = time_to_enter(x, y, relative[..., 0], relative[..., 1], risk_m)
        entries_s[entries_s > situation.homeward[1]] = np.inf
        entry_s, nearest = entries_s.min(0), entries_s.argmin(0)
        kinds = encounter(position_m, own_mps[nearest, 0], ships.velocity_mps)
        acting_s = 3.5 * situation.domain_s + 60 / handling.turn_rate_deg_s + handling.helm_delay_s
        duties = {}
        for n, ship in enumerate(ships.ids.tolist()):
            if (duty := self.by_id.get(ship)) is None:
                # Among harbour craft, a meeting that is minutes off will seldom happen.
                if (
                    kinds[n]
                    and np.interp(entry_s[n], situation.times_s[1:], ships.trust[n], right=0) > 0.5
                ):
                    duties[ship] = Duty(
                        Encounter(kinds[n]), heading_deg, now_s + entry_s[n] - acting_s
                    )
            elif duty.kind in STANDING_ON and well_clear[n]:
                continue
            elif tcpas_s[0, n] > 0 or range_m[n] < 1.5 * ships.domain_m[n]:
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
        cost_s: Array = np.where(early.any(0), _NOT_STANDING_ON_S, 0.0)
        avoiding = passages.sailed & ~passages.homing
        if self.by_id:
            cost_s += _UNSEEN_S * (
                avoiding[0] & (np.abs(turns[0]) > 2) & (np.abs(turns[0]) < SEEN_DEG)
            )
        # To come back to the direct line is no turn for her.
        to_port = avoiding & (signed_deg(passages.ordered_deg - situation.homeward[0]) < -4)
        for n, ship in enumerate(ships.ids.tolist()):
            if (duty := self.by_id.get(ship)) is None or duty.kind not in _PORT_TURNS_S:
                continue
            step, closest_m = meetings.distance_m[:, n].argmin(0), meetings.distance_m[:, n].min(0)
            # The side matters only if the two will really meet.
            meeting = (_MEETING_DOMAINS - closest_m / ships.domain_m[n]).clip(0, 2) / 2
            meeting *= ships.trust[n, step]
            before = start_s < situation.times_s[step]
            turned = signed_deg(passages.ordered_deg - duty.heading_deg) < -4
            cost_s += meeting * _PORT_TURNS_S[duty.kind] * (to_port & turned & before).any(0)
            if duty.kind not in STANDING_ON:
                cost_s += meeting * _WRONG_SIDE_S * ~meetings.leaves_to_port[n]
        return cost_s
