"""The look-ahead: what each plan costs, in seconds, against the traffic, water and rules."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from onboard.advice import doubts, shoals
from onboard.advice.colreg import SEEN_DEG, Duties
from onboard.advice.effort import order_cost_s
from onboard.advice.helm import Way
from onboard.advice.meetings import Meetings, concerned, meet
from onboard.advice.plans import HELD, Plans
from onboard.advice.prediction import Ships
from onboard.advice.propose.policy_inputs import CLEAR_ROOM_S
from onboard.advice.rollout import Passages
from onboard.geo import Array, norm

USUAL_WEIGHT = 0.7
CASTING_OFF_S = 25.0  # how long leave to go must stay good
MAKING_WAY_MPS = 1.2  # a slower ship has no bow to cut
# Each is the time that a master would lose to avoid it.
DOMAIN_ENTERED_S = 600.0
GRAZING_S = 210.0
CROWDING_S = 50.0
MARGIN_SPENT_S = 250.0  # keeps a squeeze between two ships dearer than going round both
DISCOMFORT_S = 60.0
BOW_CUT_S = 120.0
AGAINST_HABIT_S = 3.0  # passing ahead, with clear room, where masters pass astern
CHANGED_SIDE_S = 14.0


@dataclass(frozen=True, slots=True)
class Commitments:
    """What earlier advice binds this slice to."""

    order_age_s: float | None  # None before the first order
    leaves_to_port: dict[int, bool]  # the side chosen for each ship that is being passed
    duties: Duties | None


@dataclass(frozen=True)
class Verdicts:
    passages: Passages
    ships: Ships
    meetings: Meetings
    aground_s: Array  # infinite where she stays afloat
    costs_s: dict[str, Array]
    cost_s: Array

    @property
    def plans(self) -> Plans:
        return self.passages.plans

    def first_order(self, plan: int) -> Way:
        passages = self.passages
        return Way(float(passages.ordered_deg[0, plan]) % 360, float(passages.ordered_mps[0, plan]))

    @property
    def promise_s(self) -> Array:
        """Roughly what each plan would cost once mended, since many a near miss is worth it."""
        costs_s, meetings, ships = self.costs_s, self.meetings, self.ships
        her_mps = np.maximum(norm(ships.velocity_mps), MAKING_WAY_MPS)[:, None]
        short_s = np.maximum(1.15 * CLEAR_ROOM_S - meetings.ahead_m / her_mps, 0)
        short_s += meetings.depth * (4 * self.passages.situation.domain_s)
        mending_s = (short_s + 0.3 * CROWDING_S * (meetings.crowding + meetings.discomfort)).sum(0)
        return self.cost_s - costs_s["domain"] - costs_s["close"] - costs_s["bow"] + mending_s

    @cached_property
    def entered(self) -> Array:
        """For each ship and plan, whether her domain is entered while the prediction holds."""
        inside: Array = self.meetings.distance_m < self.ships.domain_m[:, None]
        return np.logical_or.reduce(inside & (self.ships.trust.T[..., None] > 0.1))

    @cached_property
    def safe(self) -> Array:
        situation = self.passages.situation
        afloat = self.aground_s > shoals.horizon_s(situation)
        either_way = self.costs_s.get(doubts.TAKEN_UP, 0) == 0
        return ~self.entered.any(0) & afloat & either_way & (situation.no_way is None)


def _bow_cost_s(ships: Ships, meetings: Meetings) -> Array:
    her_mps = norm(ships.velocity_mps)[:, None]
    room_m = CLEAR_ROOM_S * her_mps
    spare = (meetings.ahead_m - room_m) / (0.12 * room_m + 10)
    cut = (1 - spare).clip(0, 1) + (-spare / 10).clip(0, 1)
    usually_astern = np.nan_to_num(1 - ships.bow_probability, nan=0.5)[:, None]
    cost_s = BOW_CUT_S * cut + AGAINST_HABIT_S * usually_astern * (meetings.ahead_m < 3 * room_m)
    return (cost_s * meetings.ahead_trust * (her_mps > MAKING_WAY_MPS)).sum(0)


def _leaving_cost_s(passages: Passages, ships: Ships, meetings: Meetings) -> Array:
    """For a gap ahead of a ship that would close as she casts off, unless she has been cleared."""
    her_mps = norm(ships.velocity_mps)[:, None]
    room_m = np.maximum(1.15 * CLEAR_ROOM_S * her_mps, 1.6 * ships.domain_m[:, None])
    spare_s = (meetings.ahead_m - room_m) / np.maximum(her_mps, MAKING_WAY_MPS)
    closing = (1 - spare_s / CASTING_OFF_S).clip(0, 1) * (her_mps > MAKING_WAY_MPS)
    cost_s = BOW_CUT_S * (closing * meetings.ahead_trust).sum(0)
    cost_s[HELD] *= passages.ordered_mps[0, HELD] == 0
    return cost_s


def _berth_cost_s(passages: Passages, off_m: Array, speed_mps: Array) -> Array:
    """For the speed that she could not take off before the arrival radius."""
    situation = passages.situation
    push = situation.handling.acceleration_mps2
    left = speed_mps**2 - 2 * push * np.maximum(off_m - situation.arrival_radius_m, 0)
    arrival_mps = np.maximum(np.sqrt(np.maximum(left.max(0), 0)), passages.arrival_mps)
    return 8 * np.maximum(arrival_mps - situation.approach_mps - 0.1, 0) / push


def judge(
    passages: Passages, ships: Ships, commitments: Commitments, *, closely: bool = False
) -> Verdicts:
    """Cost the plans. `closely` sounds the whole track, and keeps the ships that cost nothing."""
    situation, times_s = passages.situation, passages.situation.times_s
    times_s = times_s[: max(3, np.searchsorted(times_s, passages.arrival_s.max()) + 1)]
    doubts_s = doubts.costs_s(passages, ships) if situation.other_starts else {}
    ships = ships.until(len(times_s))
    heading, speed, east, north = passages.at(times_s[:, None])

    # A leg of her own choosing may happen to bring her in.
    arrival_s = passages.arrival_s
    off_m = np.hypot(east, north)
    inside = off_m < 0.75 * situation.arrival_radius_m
    inside[:2] = False
    np.minimum(arrival_s, np.where(inside, times_s[:, None], np.inf).min(0), out=arrival_s)
    under_way = ((arrival_s + 2 - times_s[:-1, None]) / np.diff(times_s)[:, None]).clip(0, 1)

    caution = (USUAL_WEIGHT - situation.economy_weight) / USUAL_WEIGHT
    comfort_m = ships.domain_m * (1.6 * (situation.policy_radius_domains - 1) * max(caution, 0))
    if not closely:
        bound = np.isin(ships.ids, list(commitments.duties.by_id)) if commitments.duties else False
        kept = concerned(ships, east, north, comfort_m) | bound
        ships, comfort_m = ships[kept], comfort_m[kept]
    slowness = np.maximum(1 - speed[:-1] / situation.handling.service_speed_mps, 0)
    meetings = meet(ships, east, north, under_way, slowness, comfort_m)

    sounded_s, place, way_mps = times_s, [east, north], speed
    if closely:
        sounded_s = shoals.sounding_times_s(passages)
        heading, way_mps, *place = passages.at(sounded_s[:, None])
    clearance_m = shoals.hull_clearance_m(situation, heading, *place, points=5 if closely else 3)
    water_s, aground_s = shoals.cost_s(situation, sounded_s, clearance_m, way_mps, arrival_s)

    # One deep entry is a collision, and far worse than two shallow ones.
    entry = np.minimum(meetings.depth * 20, 1) + meetings.depth * (4 + 20 * meetings.depth)
    turns_deg, seen_deg = passages.turns_deg, SEEN_DEG if commitments.duties else SEEN_DEG / 2
    grazing_s = GRAZING_S * np.exp(-np.minimum(meetings.spare_m / situation.error_m, 20))
    crowding_s = CROWDING_S * (1 + min(caution, 0)) * meetings.crowding
    crowding_s += MARGIN_SPENT_S * meetings.crowding**4 + DISCOMFORT_S * meetings.discomfort
    chosen = np.array([commitments.leaves_to_port.get(n, np.nan) for n in ships.ids.tolist()])
    costs_s = {
        "domain": DOMAIN_ENTERED_S * entry.sum(0),
        "water": water_s,
        "close": (crowding_s + grazing_s).sum(0),
        "bow": _bow_cost_s(ships, meetings),
        "side": CHANGED_SIDE_S * (meetings.leaves_to_port == 1 - chosen[:, None]).sum(0),
        "orders": order_cost_s(passages, turns_deg, seen_deg, commitments.order_age_s),
    } | doubts_s
    if situation.berthed:
        costs_s["bow"] += _leaving_cost_s(passages, ships, meetings)
    if situation.berthing:
        costs_s["berth"] = _berth_cost_s(passages, off_m, speed * (times_s[:, None] <= arrival_s))
    if commitments.duties:
        costs_s["rules"] = commitments.duties.cost_s(ships, passages, meetings, turns_deg)
    costs_s = {name: cost * situation.pace for name, cost in costs_s.items()} | {"time": arrival_s}
    total_s = np.sum(list(costs_s.values()), axis=0)
    return Verdicts(passages, ships, meetings, aground_s, costs_s, total_s)
