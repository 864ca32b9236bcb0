"""Own ship's duty to each target. A meeting is judged when risk of collision first arises, and
holds until the target is past."""

import math
from dataclasses import dataclass, replace

import numpy as np

from onboard.advice.brief import Brief
from onboard.advice.problem import Bounds, Problem
from onboard.advice.rules import (
    agreed,
    blue_sign,
    rule09,
    rule13,
    rule14,
    rule15,
    rule17,
    rule18,
    rule19,
)
from onboard.advice.rules.duty import FORBIDDEN, Duty, Meeting
from onboard.advice.targets import Targets
from onboard.geo import Array, bearing_deg, norm, signed_deg, vector
from onboard.picture.geometry import cpa
from onboard.picture.geometry.cpa import Encounter
from onboard.picture.geometry.outlines import MOORED_STATUS
from onboard.picture.scene import Traffic

# The first that has something to say decides.
_SIGNALS = (agreed.duty, blue_sign.duty)
_AT_SEA = (rule19, rule13, rule09, rule14, rule18, rule15, rule17)
_INLAND = (rule19, rule09, rule14)  # and otherwise a crossing ferry gives way to all

_RISK_SIZES, _RISK_PER_M = 1.15, 0.03  # a bearing that changes less is steady
_WELL_CLEAR_SIZES = 4  # there is no standing on for a ship that has altered to pass so far off
_SIGNALLED_SIZES = 6
_BOUND_SHARE = 0.8  # of the way still to go: the rest is needed to make the destination
_DETOUR_DEG = 15  # any nearer the way home, and she is on her course
_FOR_SET_DEG = 5  # so much allowance for set still shows the target a steady aspect
_BELIEVED = {"colreg": 0.04, "inland": 0.3}  # the trust in a forecast at which it makes a duty
_ALTERED_DEG = 45  # a ship that turns so far is in a new meeting


@dataclass(slots=True)
class _Held:
    kind: Encounter
    off_bow_deg: float
    crosses_to_port: bool
    heading_deg: float  # own ship's
    her_deg: float
    risk: bool = False
    act_at_s: float = math.inf  # when a stand-on ship stops waiting for the other to give way


@dataclass(frozen=True, slots=True)
class _Approach:
    """One row for each target, on the worst of her present, ordered and direct headings."""

    kind: Array  # STOPPED only for a stopped ship that faces own ship
    off_bow_deg: Array
    crosses_to_port: Array
    her_deg: Array
    closing: Array
    closest_m: Array
    tcpa_s: Array  # the latest, since to turn back towards a ship prolongs the meeting
    entry_s: Array  # infinite with no risk of collision
    passes_clear: Array  # on her present heading, the hulls keep their clearance


def _approach(problem: Problem, targets: Targets, traffic: Traffic) -> _Approach:
    outlines, speed_mps = targets.outlines, max(problem.start.speed_mps, problem.order.speed_mps)
    # A detour for one ship does not end her duty to another that lies on the direct line.
    headings_deg = np.array(
        [problem.start.heading_deg, problem.order.heading_deg, problem.home_deg]
    )
    own_mps = vector(speed_mps or problem.full_mps, headings_deg)[:, None] + problem.current_mps
    position_m, relative = targets.track_m[:, 0] - problem.here_m, targets.velocity_mps - own_mps
    range_m, (dcpas_m, tcpas_s) = norm(position_m), cpa.closest_approach(position_m, relative)
    # Her length counts as far as she presents it to own ship's relative track.
    broadside = np.abs(cpa.cross(outlines.ahead, relative)) / (norm(relative) + 1e-6)
    risk_m = _RISK_SIZES * targets.size_m + broadside * outlines.stern_m + _RISK_PER_M * range_m
    entries_s = cpa.time_to_enter(
        position_m[:, 0], position_m[:, 1], relative[..., 0], relative[..., 1], risk_m
    )
    entries_s[entries_s > problem.span_s] = np.inf
    if problem.crossing.planner.rules == "inland":  # a detour makes no meeting of its own
        entries_s[:2] = np.inf
    # Aspect is a matter of headings, and a cross tide sets both ships alike.
    own_deg = headings_deg[np.where(np.isinf(entries_s.min(0)), 2, entries_s.argmin(0))]
    headed = ~np.isnan(traffic.heading_deg[targets.rows, None])
    her_way = np.where(headed, outlines.ahead, targets.velocity_mps - problem.current_mps)
    kind = cpa.aspect(position_m, own_deg, bearing_deg(her_way))
    # Rule 14(c): in doubt it is head-on. The two ships may not be in the same stream.
    by_course = cpa.aspect(position_m, bearing_deg(own_mps), bearing_deg(targets.velocity_mps))
    doubtful = (kind == Encounter.CROSSING_STAND_ON) & (by_course == Encounter.HEAD_ON).any(0)
    kind = np.where(doubtful, Encounter.HEAD_ON, kind)
    # A ferry that only lies at a berth, and does not say that she is moored, will soon leave it.
    staying = traffic.status[targets.rows] == MOORED_STATUS
    facing = headed[:, 0] & (kind == Encounter.HEAD_ON) & ~staying
    stopped = np.where(facing, Encounter.STOPPED, Encounter.NONE)
    beside_m = outlines.half_beam_m + outlines.clearance_m + problem.beam_m / 2
    return _Approach(
        kind=np.where(norm(targets.velocity_mps) > 2 * cpa.STOPPED_MPS, kind, stopped),
        off_bow_deg=signed_deg(bearing_deg(position_m) - own_deg),
        crosses_to_port=cpa.cross(vector(1.0, own_deg), her_way) > 0,
        her_deg=bearing_deg(her_way),
        closing=(tcpas_s[0] > 0) | (range_m < 1.5 * outlines.reach_m(problem.length_m)),
        closest_m=cpa.closest_to_come(range_m, dcpas_m, tcpas_s).min(0),
        tcpa_s=tcpas_s.max(0),
        entry_s=entries_s.min(0),
        passes_clear=dcpas_m[0]
        > beside_m + broadside[0] * (outlines.stern_m + problem.length_m / 2),
    )


def _along_channel(problem: Problem, targets: Targets, row: int) -> bool:
    if (channels := problem.crossing.lanes.get("channel")) is None:
        return False
    channel = channels.at(targets.track_m[row, :12])
    with_it = vector(1.0, channel.direction_deg) @ targets.outlines.ahead[row]
    return bool((channel.inside & (np.abs(with_it) > rule09.ALONG_COSINE)).any())


class Duties:
    def __init__(self) -> None:
        self._held: dict[int, _Held] = {}
        self.by_id: dict[int, Duty] = {}
        self.stand_on_for_s = 0.0

    def update(
        self, problem: Problem, targets: Targets, traffic: Traffic, brief: Brief, now_s: float
    ) -> tuple[Problem, Targets]:
        """The problem with the bounds that the duties set, and the targets less the domain of
        any that is overtaking with room to spare."""
        before, self._held, self.by_id, waits_s = self._held, {}, {}, []
        if problem.berthed or not len(targets):  # a ship that has yet to leave waits for all
            self.stand_on_for_s = 0.0
            return problem, targets
        seen, domain_m = _approach(problem, targets, traffic), targets.outlines.domain_m.copy()
        step = np.searchsorted(problem.times_s[1:-1], seen.entry_s)
        # Among harbour craft, a meeting that is minutes off will seldom happen.
        believed = _BELIEVED[problem.crossing.planner.rules]
        risk = np.isfinite(seen.entry_s) & (targets.trust[np.arange(len(targets)), step] > believed)
        overtaken = (seen.kind == Encounter.OVERTAKEN) & (seen.tcpa_s < problem.span_s)
        risk |= overtaken & (seen.closest_m < _WELL_CLEAR_SIZES * targets.size_m)
        signalled = traffic.blue_sign[targets.rows] & (
            seen.closest_m < _SIGNALLED_SIZES * targets.size_m
        )
        for row, ship in enumerate(targets.ids.tolist()):
            held = before.get(ship)
            if held is None or _is_stale(held, seen.kind[row], seen.her_deg[row], risk[row]):
                if not (ship in brief.agreed or (seen.kind[row] and (risk[row] or signalled[row]))):
                    continue
                aspect = seen.off_bow_deg[row], seen.crosses_to_port[row]
                held = _Held(
                    Encounter(seen.kind[row]),
                    *aspect,
                    _reference_deg(problem, aspect[0]),
                    seen.her_deg[row],
                )
            if not seen.closing[row]:
                continue
            held.risk |= bool(risk[row])
            duty = self._duty(problem, targets, traffic, brief, row, held)
            if (
                duty
                and duty.stands_on
                and held.kind != Encounter.OVERTAKEN
                and seen.closest_m[row] > _WELL_CLEAR_SIZES * targets.size_m[row]
            ):
                continue
            self._held[ship] = held
            if duty is None:
                waits_s += [0.0] * held.risk
                continue
            if duty.stands_on and held.act_at_s > now_s:
                overtaking = held.kind == Encounter.OVERTAKEN and seen.passes_clear[row]
                overtaking &= problem.time_scale == 1  # in open water she must keep further off
                domain_m[row] *= not overtaking
                entry_s = math.inf if overtaking else seen.entry_s[row]
                held.act_at_s = now_s + entry_s - _acting_s(problem, targets, row)
            overdue = duty.stands_on and held.act_at_s <= now_s
            self.by_id[ship] = replace(duty, heading_deg=held.heading_deg, overdue=overdue)
            # A duty to keep clear of one ship ends the duty to hold on for another.
            waits_s.append(held.act_at_s - now_s if duty.stands_on else 0.0)
        self.stand_on_for_s = float(np.clip(min(waits_s, default=0), 0, problem.span_s))
        problem = replace(problem, bounds=self._bounds(problem, targets, seen))
        return problem, replace(targets, outlines=replace(targets.outlines, domain_m=domain_m))

    def _bounds(self, problem: Problem, targets: Targets, seen: _Approach) -> Bounds | None:
        """Even to allow for a stream, she hardly turns while standing on, or the forbidden way."""
        past_s = dict(zip(targets.ids.tolist(), seen.tcpa_s.tolist(), strict=True))
        most_s = _BOUND_SHARE * problem.to_go_m / problem.cruise_mps
        if problem.own_way:
            return None
        if self.stand_on_for_s:
            until_s = min(
                max(past_s[ship] for ship in self.by_id), self.stand_on_for_s + problem.start_s
            )
            from_deg = round(next(iter(self.by_id.values())).heading_deg)
            return Bounds(min(until_s, most_s), from_deg, _FOR_SET_DEG, _FOR_SET_DEG)
        for ship, duty in self.by_id.items():
            if duty.port_turn == FORBIDDEN and problem.crossing.planner.rules == "colreg":
                return Bounds(
                    min(past_s[ship], most_s), round(duty.heading_deg), _FOR_SET_DEG / 3, 180
                )
        return None

    @staticmethod
    def _duty(
        problem: Problem, targets: Targets, traffic: Traffic, brief: Brief, row: int, held: _Held
    ) -> Duty | None:
        """What she says of herself, and what the bridge says, may change while the aspect holds."""
        at, inland = targets.rows[row], problem.crossing.planner.rules == "inland"
        meeting = Meeting(
            kind=held.kind,
            risk=held.risk,
            off_bow_deg=held.off_bow_deg,
            crosses_to_port=held.crosses_to_port,
            status=int(traffic.status[at]),
            ship_type=int(traffic.ship_type[at]),
            length_m=float(traffic.length_m[at]),
            draught_m=float(traffic.draught_m[at]),
            blue_sign=bool(traffic.blue_sign[at]),
            along_channel=_along_channel(problem, targets, row),
            agreed=brief.agreed.get(traffic.ids[at]),
            restricted_visibility=brief.restricted_visibility,
            inland=inland,
        )
        in_force = (rule14,) if held.kind == Encounter.STOPPED else _INLAND if inland else _AT_SEA
        rules = [rule.duty for rule in in_force if held.risk]
        return next((duty for rule in (*_SIGNALS, *rules) if (duty := rule(meeting))), None)


def _is_stale(held: _Held, kind: Encounter, her_deg: float, risk: bool) -> bool:
    """A ship that was stopped is judged afresh once she is under way, and so is one that has turned
    right away. An overtaking outlasts a larger turn (Rule 13)."""
    overtaking = held.kind in (Encounter.OVERTAKING, Encounter.OVERTAKEN)
    altered = abs(signed_deg(her_deg - held.her_deg)) > _ALTERED_DEG * (1 + overtaking)
    started = held.kind in (Encounter.NONE, Encounter.STOPPED) and kind != held.kind
    return started or altered or (risk and not held.risk)


def _reference_deg(problem: Problem, off_bow_deg: float) -> float:
    """The heading from which a forbidden turn is counted. To come back from a detour is none."""
    detour_deg = signed_deg(problem.start.heading_deg - problem.home_deg)
    if abs(detour_deg) < _DETOUR_DEG:
        return problem.start.heading_deg
    return problem.home_deg + (max if off_bow_deg >= 90 else min)(detour_deg, 0)


def _acting_s(problem: Problem, targets: Targets, row: int) -> float:
    """How long before the risk begins a stand-on ship must act, to keep clear unaided."""
    clearing_m = (
        problem.tuning.standing_on_sizes * targets.size_m[row] + targets.outlines.stem_m[row]
    )
    answering_s = problem.start_s + problem.handling.turning_s(60)
    return float(clearing_m / problem.handling.service_speed_mps + answering_s)
