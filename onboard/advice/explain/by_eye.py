"""What is said in a manoeuvring zone: no course, but the side and the speed that are safe."""

from typing import NamedTuple, Self

from onboard.advice.costs.separation import ENTRY
from onboard.advice.costs.term import Voyages
from onboard.advice.explain.words import Action, knots
from onboard.advice.ownship.helm import Way
from onboard.advice.problem import Problem
from onboard.advice.result import Hand
from onboard.advice.search.judge import Verdicts
from onboard.config.route import Terminal
from onboard.geo import KNOT_MPS, signed_deg

_SOON_S = 20.0  # after a second order could act
_SLOW_LENGTHS = 2.0  # she goes slowly if she can stop within these


class ByEye(NamedTuple):
    """All that the plan's safety asks of a master who has her."""

    aside: Hand | None = None
    most_mps: float | None = None  # 0 to hold back

    @classmethod
    def of(cls, verdicts: Verdicts, plan: int, order: Way, zone: Terminal | None) -> Self:
        problem, aside = verdicts.voyages.problem, _aside(verdicts.voyages, plan, order)
        if order.speed_mps < problem.full_mps - problem.tuning.new_order_mps:
            return cls(aside, order.speed_mps)
        return cls(aside, zone.zone_speed_kn * KNOT_MPS if zone and zone.zone_speed_kn else None)

    @property
    def request(self) -> str | None:
        """What he is asked to do, beyond keeping to a speed."""
        return "hold back" if self.most_mps == 0 else self.aside

    def action(self, problem: Problem, *, backing: bool) -> Action:
        text = "Back clear and swing" if backing else "Manoeuvre by eye"
        keep = f", keep to {self.aside}" if self.aside else ""
        if self.most_mps is None:
            return Action(text + keep)
        if self.most_mps == 0:
            return Action(f"{text}, and hold back", 0, "stop")
        too_fast = problem.present.speed_mps > self.most_mps + 2 * problem.tuning.new_order_mps
        text = f"{text} at {knots(self.most_mps)} or less{keep}"
        return Action(text, 0, "slow" if too_fast else None)


def _aside(voyages: Voyages, plan: int, order: Way) -> Hand | None:
    """The side that the plan turns to, or that it stays on until a ship on the track is past."""
    problem = voyages.problem
    turn_deg = signed_deg(order.heading_deg - problem.home_deg)
    if not order.speed_mps:
        return None
    if not voyages.rollouts.homing[0, plan] and abs(turn_deg) >= problem.tuning.new_order_deg:
        return "port" if turn_deg < 0 else "starboard"
    if problem.crossing.track is None or not len(voyages.targets):
        return None
    off_m, passes = problem.crossing.track.to_starboard_m(problem.start_m[None])[0], voyages.passes
    soon = voyages.times_s[:-1] < voyages.mendable_s
    in_the_way = passes.gap_m[soon, :, plan].min(0) < abs(off_m) + problem.beam_m
    in_the_way &= passes.anticlockwise[:, plan] == (off_m > 0)  # she is on the track's side
    in_the_way &= passes.closest_step[:, plan] > 0
    if abs(off_m) > problem.beam_m and in_the_way.any():
        return "port" if off_m < 0 else "starboard"
    return None


def threatened(verdicts: Verdicts, plan: int, *, own_way: bool) -> bool:
    """Whether an unsafe plan is a real threat, to one who goes slowly by quays and moored ships.

    A master who has his own way is taken to know them at any speed, and also passes ships under
    way closer than any plan would.
    """
    voyages, problem = verdicts.voyages, verdicts.voyages.problem
    outlines, entries_s = voyages.targets.outlines, verdicts.parts_s.get(ENTRY)
    if not own_way:
        stopping_m = problem.handling.stopping_m(problem.present.speed_mps)
        entered = entries_s is not None and (entries_s[:, plan] * ~outlines.moored).any()
        return bool(entered or stopping_m > _SLOW_LENGTHS * problem.length_m)
    if entries_s is None:
        return False
    soon = voyages.times_s[:-1] < 2 * problem.start_s + _SOON_S
    closest_m = voyages.passes.distance_m[soon, :, plan].min(0)
    touching_m = outlines.half_beam_m + problem.length_m / 2
    return bool(((closest_m < touching_m) & (outlines.room_ahead_m > 0)).any())
