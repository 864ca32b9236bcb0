"""The reason for a plan: the cost that it saves most of, and the target that is the cause."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from onboard.advice.costs import separation, water
from onboard.advice.costs.term import Term
from onboard.advice.explain.passings import passings, reciprocal
from onboard.advice.explain.words import Action
from onboard.advice.result import Passing
from onboard.advice.rollout.plans import DIRECT
from onboard.advice.rules import blue_sign
from onboard.advice.search.judge import Verdicts
from onboard.geo import norm
from onboard.picture.geometry.cpa import STOPPED_MPS
from onboard.picture.geometry.passes import Side

Namer = Callable[[int], str]
_TROUBLING_S = 3.0  # a smaller saving is no reason for anything
_OUTWEIGHED = 4.0  # another target takes over the reason once she costs this many times more
_SIGNALLED_DEG = 5
_CROSSING = ("ahead", "astern")
_PASSING = {
    "ahead": "pass ahead of {}",
    "astern": "pass astern of {}",
    "port": "leave {} to port",
    "starboard": "leave {} to starboard",
}


class Reason(NamedTuple):
    text: str
    target_id: int | None = None
    rule: str | None = None


class _Said(NamedTuple):
    side: Side
    anticlockwise: bool
    to_starboard: bool  # of her course, own ship was, when that was first said


def threat(verdicts: Verdicts, plan: int) -> int | None:
    """The row of the target that an unsafe plan comes nearest to."""
    entries_s = verdicts.parts_s.get(separation.ENTRY)
    entered = entries_s is not None and entries_s[:, plan].any()
    return int(entries_s[:, plan].argmax()) if entered and entries_s is not None else None


def danger(verdicts: Verdicts, plan: int, name: Namer) -> str:
    """What makes an unsafe plan unsafe."""
    voyages = verdicts.voyages
    if (row := threat(verdicts, plan)) is None:
        return voyages.problem.no_way or f"shoal water in {water.aground_in_s(voyages)[plan]:.0f} s"
    met, outlines = voyages.passes.one(row, plan), voyages.targets.outlines
    label = name(int(voyages.targets.ids[row]))
    if met.distance_m < outlines.domain_m[row]:
        return f"{label} at {met.distance_m:.0f} m"
    return f"{label}{' or her tow' * bool(outlines.tow_m[row])} too close"


def savings_s(verdicts: Verdicts, plan: int) -> dict[int | Term, float]:
    """What the plan saves over the direct run: by target, and by term where none is the cause."""
    saved: dict[int | Term, float] = {}
    by_target = np.zeros(len(verdicts.voyages.targets))
    for term, part_s in verdicts.parts_s.items():
        if part_s.ndim == 2:
            by_target += part_s[:, DIRECT] - part_s[:, plan]
        elif term.reason:
            saved[term] = float(part_s[DIRECT] - part_s[plan])
    saved.update(zip(verdicts.voyages.targets.ids.tolist(), by_target.tolist(), strict=True))
    return {cause: saving_s for cause, saving_s in saved.items() if saving_s > _TROUBLING_S}


def whistle(reason: Reason, action: Action, *, restricted: bool) -> str | None:
    """Rule 34 for a ship in sight, and Rule 35 where none is."""
    if restricted:
        return "one prolonged blast every 2 minutes"
    if reason.target_id is None or reason.rule is None or abs(action.turn_deg) < _SIGNALLED_DEG:
        return None
    return "one short blast" if action.turn_deg > 0 else "two short blasts"


class Reasons:
    """The target that forces an order stays its reason until she is past, on the same words."""

    def __init__(self) -> None:
        self._cause: int | None = None
        self._sides: dict[int, _Said] = {}

    def passings(self, verdicts: Verdicts, plan: int, *, new_order: bool) -> list[Passing]:
        voyages, saved = verdicts.voyages, savings_s(verdicts, plan)
        by_target = {ship: s for ship, s in saved.items() if isinstance(ship, int)}
        named = {*by_target, *voyages.commitments.duties, *filter(None, [self._cause])}
        met, rows = passings(voyages, plan, named), voyages.targets.ids.tolist()
        before, self._sides = self._sides, {}
        for passing in met:
            row, said = rows.index(passing["id"]), before.get(passing["id"])
            passes = voyages.passes
            now = _Said(passing["side"], passes.anticlockwise[row, plan], passes.to_starboard[row])
            if (
                said
                and said.side != now.side
                and said.anticlockwise == now.anticlockwise
                and not new_order
            ):
                # Once own ship has crossed her course, "ahead" or "astern" still says how.
                crossed = said.side in _CROSSING and said.to_starboard != now.to_starboard
                abeam = 0 < passing["in_s"] < voyages.ends_s[plan]
                if abeam and (
                    (crossed and now.side not in _CROSSING)
                    or said.side == passes.one(row, plan).hand
                ):
                    passing["side"], now = said.side, said
            self._sides[passing["id"]] = said if said and said[:2] == now[:2] else now
        greatest = max(by_target, key=lambda ship: by_target[ship], default=None)
        if self._cause not in self._sides or (
            new_order
            and _OUTWEIGHED * by_target.get(self._cause, 0) <= max(by_target.values(), default=-1)
        ):
            self._cause = greatest
        elif new_order and not (by_target or voyages.rollouts.plans.used[plan]):
            near = (p["id"] for p in met if p["gap_m"] < voyages.problem.domain_m)
            self._cause = self._cause if self._cause in near else None
        return met

    def reason(
        self, verdicts: Verdicts, plan: int, action: Action, met: list[Passing], name: Namer
    ) -> Reason:
        voyages, rollouts = verdicts.voyages, verdicts.voyages.rollouts
        problem, bound, order = voyages.problem, voyages.commitments, rollouts.first_order(plan)
        if problem.no_way:
            return Reason(f"no safe plan: {problem.no_way}")
        if not verdicts.safe[plan]:
            row = threat(verdicts, plan)
            text = f"no safe plan: the least dangerous has {danger(verdicts, plan, name)}"
            return Reason(text, None if row is None else int(voyages.targets.ids[row]))
        homing, slowed = rollouts.homing[0, plan], order.speed_mps < problem.full_mps - 0.01
        turning = (
            abs(action.turn_deg) > 8
            or abs(rollouts.turns_deg[0, plan]) >= problem.tuning.new_order_deg
        )
        holding = homing and not (turning or slowed or action.speed_change)
        if bound.stand_on_for_s and holding:
            ship, duty = next(each for each in bound.duties.items() if each[1].stands_on)
            said = ", who has agreed to keep clear" * duty.agreed
            return Reason(f"stand on for {name(ship)}{said}", ship, duty.rule and "17")
        if problem.occupant is not None and problem.waits and (homing or not order.speed_mps):
            return Reason(f"wait for {name(problem.occupant)} to clear", problem.occupant)

        saved, destination = savings_s(verdicts, plan), problem.crossing.destination.name
        greatest = max(saved, key=lambda cause: saved[cause], default=None)
        if isinstance(greatest, Term) and saved[greatest] > saved.get(self._cause or 0, 0):
            return Reason(greatest.reason, None, greatest.rule)
        if passing := next((p for p in met if p["id"] == self._cause), None):
            return self._passing(verdicts, plan, passing, name)
        if isinstance(greatest, int):
            return Reason(f"keep clear of {name(greatest)}", greatest)
        if problem.occupant is not None:
            return Reason(
                f"for {destination}, where {name(problem.occupant)} still lies", problem.occupant
            )
        if slowed and not verdicts.plans.used[plan]:
            return Reason(f"approach to {destination}")
        near = [p for p in met if p["gap_m"] < problem.domain_m or p["id"] in bound.duties]
        return (
            self._passing(verdicts, plan, near[0], name) if near else Reason(f"for {destination}")
        )

    @staticmethod
    def _passing(verdicts: Verdicts, plan: int, passing: Passing, name: Namer) -> Reason:
        voyages, ship, side = verdicts.voyages, passing["id"], passing["side"]
        row, duty = voyages.targets.ids.tolist().index(ship), voyages.commitments.duties.get(ship)
        velocity_mps = voyages.targets.velocity_mps[row]
        text = _PASSING[side].format(name(ship))
        legs, waits = voyages.rollouts.legs, Reason(f"wait for {name(ship)} to clear", ship)
        stops = legs.ordered_mps[:, plan] == 0
        if norm(velocity_mps) < 2 * STOPPED_MPS:
            return waits if stops.any() else Reason(text, ship)
        # To a ship that is to lie still until the other has come by, "pass" would say "go".
        moves_s = legs.time_s[~stops, plan].min(initial=np.inf)
        if stops[0] and side != "astern" and passing["in_s"] <= moves_s:
            return waits
        if side in ("port", "starboard") and reciprocal(voyages.problem, velocity_mps):
            text = f"pass {name(ship)} {side} to {side}"
        if voyages.targets.outlines.tow_m[row] and side == "astern":
            text += " and her tow"
        if duty is None:
            return Reason(text, ship)
        # A plan that must depart from a rule to stay safe does not cite it.
        if duty.anticlockwise not in (None, voyages.passes.anticlockwise[row, plan]):
            return Reason(text, ship)
        if duty.agreed and not duty.stands_on:
            return Reason(f"{text}, as agreed", ship)
        if duty.rule == blue_sign.SIGN:
            return Reason(f"{text}, for her {duty.rule}", ship)
        return Reason(text, ship, "17" if duty.stands_on else duty.rule)


def broken_agreements(verdicts: Verdicts, plan: int) -> frozenset[int]:
    """The targets whose agreed passing the plan cannot keep to."""
    voyages, broken = verdicts.voyages, set()
    for row, ship in enumerate(voyages.targets.ids.tolist()):
        if (duty := voyages.commitments.duties.get(ship)) and duty.agreed:
            wrong_side = duty.anticlockwise not in (None, voyages.passes.anticlockwise[row, plan])
            if wrong_side or duty.overdue or threat(verdicts, plan) == row:
                broken.add(ship)
    return frozenset(broken)
