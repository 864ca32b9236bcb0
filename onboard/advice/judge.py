"""The look-ahead: what each plan costs, in seconds, against the traffic, the water and the rules."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from onboard.advice import shoals
from onboard.advice.colreg import Duties
from onboard.advice.helm import Way
from onboard.advice.meetings import Meetings, meet
from onboard.advice.plans import Plans
from onboard.advice.policy_inputs import CLEAR_ROOM_S
from onboard.advice.prediction import Ships
from onboard.advice.rollout import Passages
from onboard.advice.situation import Situation
from onboard.advice.weights import W
from onboard.geo import Array, norm, signed_deg

NEW_ORDER_DEG = 5.0
NEW_ORDER_MPS = 0.25
USUAL_WEIGHT = 0.7
HELD = 0  # the held plan comes first in every batch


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
        her_mps = np.maximum(norm(ships.velocity_mps), 1.2)[:, None]
        short_s = np.maximum(1.15 * CLEAR_ROOM_S - meetings.ahead_m / her_mps, 0)
        short_s += meetings.depth * (4 * self.passages.situation.domain_s)
        mending_s = 2 * W.mend * short_s.sum(0) + 0.3 * W.near * meetings.crowding.sum(0)
        return self.cost_s - costs_s["domain"] - costs_s["close"] - costs_s["bow"] + mending_s

    @cached_property
    def entered(self) -> Array:
        """For each ship and plan, whether her domain is entered while the prediction holds."""
        inside = self.meetings.distance_m < self.ships.domain_m[:, None]
        return (inside & (self.ships.trust.T[..., None] > 0.1)).any(0)

    @cached_property
    def safe(self) -> Array:
        situation = self.passages.situation
        afloat = self.aground_s > water_horizon_s(situation)
        return ~self.entered.any(0) & afloat & (situation.no_way is None)


def water_horizon_s(situation: Situation) -> float:
    """Further ahead than this, there is time to round a corner more widely than planned."""
    handling = situation.handling
    return 120 + 90 / handling.turn_rate_deg_s + handling.helm_delay_s


def _order_costs(passages: Passages, commitments: Commitments) -> tuple[Array, Array]:
    """The cost of each plan's orders to the helmsman, and its turns."""
    situation = passages.situation
    courses, speeds = passages.ordered_deg, passages.ordered_mps
    turns = signed_deg(np.diff(courses, axis=0, prepend=np.float32(situation.order.heading_deg)))
    pushes = np.abs(np.diff(speeds, axis=0, prepend=np.float32(situation.order.speed_mps)))
    size, avoiding = np.abs(turns), ~passages.homing
    pushed = pushes > NEW_ORDER_MPS
    avoiding_speed = (speeds < situation.handling.service_speed_mps - 0.01) & (
        np.abs(speeds - situation.approach_mps) > 0.01
    )
    # Rule 8: an alteration must be large enough for the other ship to see.
    seen_deg = 20 if commitments.duties else 10
    lasting_s = np.diff(
        np.minimum(passages.start_s, passages.arrival_s), axis=0, append=passages.arrival_s[None]
    )
    ordering_s = W.order + W.brief * (avoiding | avoiding_speed) * (lasting_s < 20)
    costs = ordering_s * ((size >= NEW_ORDER_DEG - 1) | pushed) + size * (0.02 + size * W.swing)
    costs += W.about * np.maximum(size - 105, 0)  # she should rather wait than turn about
    costs += W.small_turn * (avoiding & (size > 0.5) & (size < seen_deg))
    eased = pushed & avoiding_speed
    # Waiting at the berth is free, and far better than leaving only to wait outside.
    costs += W.speed * eased * (4 if situation.berthed else 1)
    costs += W.brake * eased * np.maximum(passages.table[4] - speeds, 0) ** 2
    # Fuel: she should rather wait than steam in circles.
    steamed_s = (lasting_s * speeds).sum(0) / situation.handling.service_speed_mps
    cost_s = costs.sum(0) + W.fuel * (steamed_s - steamed_s.min()) / situation.pace
    if commitments.order_age_s is not None:
        other = np.abs(signed_deg(courses[0] - courses[0, HELD])) > 2.5
        other |= np.abs(speeds[0] - speeds[0, HELD]) > NEW_ORDER_MPS
        putting_off = (size[0] < 0.5) & ~pushed[0]
        fresh = max(0.0, 1 - commitments.order_age_s / (30 * situation.pace))
        cost_s += (W.hold + W.fresh * fresh) * (other & ~putting_off)
        # The next order and its countdown are on the display too, and should not flicker.
        cost_s += (
            W.switch
            + (np.abs(lasting_s[0] - lasting_s[0, HELD]) * 0.05).clip(0, 8) * situation.berthed
        )
        cost_s[HELD] -= W.switch
    return cost_s, turns


def _water_costs(
    situation: Situation, times_s: Array, clearance_m: Array, arrival_s: Array
) -> tuple[Array, Array]:
    """The cost of shoal water to each plan, and when it grounds."""
    times = times_s[:, None]
    under_way = times <= arrival_s
    short_m = shoals.shortfall_m(clearance_m) * under_way
    urgency = 1 / (1 + (times / water_horizon_s(situation)) ** 2)
    aground = ((short_m > 0) * urgency * (1 + np.minimum(short_m / 20, 3))).max(0)
    close = np.minimum(np.maximum(1 - clearance_m / (15 + 0.25 * situation.length_m), 0), 3) ** 2
    grazing = (np.maximum(1 - clearance_m / (4 + situation.beam_m), 0) * under_way)[1:].max(0)
    close_s = np.gradient(times_s) @ (close * under_way)
    return 1500 * aground + W.shore * close_s + 25 * np.minimum(grazing, 1), np.where(
        short_m > 0, times, np.inf
    ).min(0)


def judge(
    passages: Passages, ships: Ships, commitments: Commitments, *, closely: bool = False
) -> Verdicts:
    """Cost the plans. `closely` sounds the whole track, and not only the check times."""
    situation, times_s = passages.situation, passages.situation.times_s
    times_s = times_s[: max(3, np.searchsorted(times_s, passages.arrival_s.max()) + 1)]
    ships = ships.until(len(times_s))
    heading, speed, east, north = passages.at(times_s[:, None])

    # A leg of her own choosing may happen to bring her in.
    arrival_s = passages.arrival_s
    inside = np.hypot(east, north) < 0.75 * situation.arrival_radius_m
    inside[:2] = False
    np.minimum(arrival_s, np.where(inside, times_s[:, None], np.inf).min(0), out=arrival_s)
    arrival_mps = np.maximum(passages.arrival_mps, (speed * (times_s[:, None] == arrival_s)).max(0))
    too_fast = situation.berthing * np.maximum(arrival_mps - situation.approach_mps - 0.1, 0)
    under_way = ((arrival_s + 2 - times_s[:-1, None]) / np.diff(times_s)[:, None]).clip(0, 1)

    caution = (USUAL_WEIGHT - situation.economy_weight) / USUAL_WEIGHT
    comfort_m = ships.domain_m * (1.6 * (situation.policy_radius_domains - 1) * max(caution, 0))
    slowness = np.maximum(1 - speed[:-1] / situation.handling.service_speed_mps, 0)
    meetings = meet(ships, east, north, under_way, slowness, comfort_m)

    if closely:
        sounded_s = shoals.sounding_times_s(passages)
        heading, _, *place = passages.at(sounded_s[:, None])
    else:
        sounded_s, place = times_s, [east, north]
    clearance_m = shoals.hull_clearance_m(situation, heading, *place, points=5 if closely else 3)
    water_s, aground_s = _water_costs(situation, sounded_s, clearance_m, arrival_s)

    her_mps = norm(ships.velocity_mps)[:, None]
    room_m = CLEAR_ROOM_S * her_mps
    spare = (meetings.ahead_m - room_m) / (0.12 * room_m + 10)
    cut = (1 - spare).clip(0, 1) + (-spare / 10).clip(0, 1)
    habit = np.nan_to_num(1 - ships.bow_probability, nan=0.5)[:, None]
    ahead = W.bow * cut + 2 * W.habit * habit * (meetings.ahead_m < 3 * room_m)
    entry = np.minimum(meetings.depth * 20, 1) + 4 * meetings.depth
    orders_s, turns = _order_costs(passages, commitments)
    chosen = np.array([commitments.leaves_to_port.get(n, np.nan) for n in ships.ids.tolist()])
    costs_s = {
        "domain": W.entry * entry.sum(0),
        "water": water_s,
        "close": W.near * (1 + min(caution, 0)) * meetings.crowding.sum(0)
        + W.near * W.edge * meetings.grazing.sum(0),
        "bow": (ahead * meetings.ahead_trust * (her_mps > 1.2)).sum(0),
        "side": W.flip * (meetings.leaves_to_port == 1 - chosen[:, None]).sum(0),
        "orders": orders_s,
        "berth": 8 * too_fast / situation.handling.acceleration_mps2,
    }
    if commitments.duties:
        costs_s["rules"] = commitments.duties.cost_s(ships, passages, meetings, turns)
    costs_s = {name: cost * situation.pace for name, cost in costs_s.items()} | {"time": arrival_s}
    total_s = np.sum(list(costs_s.values()), axis=0)
    return Verdicts(passages, ships, meetings, aground_s, costs_s, total_s)
