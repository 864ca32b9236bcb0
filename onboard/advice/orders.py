"""The orders as the navigator has heard them: which one stands, since when, and its number."""

from onboard.advice.explain.by_eye import ByEye
from onboard.advice.ownship.helm import Way, differs
from onboard.advice.problem import Problem
from onboard.geo import signed_deg

_RENEWED_DEG = 25.0  # a master who has let an order pass hears it again once it has moved so far


class Orders:
    def __init__(self) -> None:
        self.number = 0
        self.forget()

    def forget(self) -> None:
        self.standing: Way | None = None
        self.given_s: float | None = None
        self.turn_deg = 0.0  # what it asked for when it was given
        self._asked: str | None = None

    def ask(self, asked: ByEye | None, *, heard: bool) -> None:
        """To keep to a side, or to hold back, is something new even where no course is ordered."""
        before, self._asked = self._asked, asked.request if asked else None
        if heard and self._asked not in (before, None):
            self.number += 1

    def give(self, now_s: float, problem: Problem, order: Way, *, by_eye: bool) -> bool:
        """Whether the navigator is being asked for something new."""
        standing, tuning = self.standing, problem.tuning
        turn_deg = signed_deg(order.heading_deg - problem.start.heading_deg)
        if standing is not None and not differs(order, standing, tuning):
            return False
        if by_eye or (problem.own_way and not differs(order, problem.order, tuning)):
            # Nothing is asked: he has her, or the plan is what he is doing.
            self.standing, self.turn_deg = problem.present if by_eye else order, 0.0
            self.given_s = now_s if self.given_s is None else self.given_s
            return False
        if problem.own_way and standing is not None and turn_deg * self.turn_deg > 0:
            moved_deg = abs(signed_deg(order.heading_deg - standing.heading_deg))
            if moved_deg < _RENEWED_DEG and order.speed_mps >= min(standing[1], problem.full_mps):
                return False
        self.standing, self.given_s, self.turn_deg = order, now_s, turn_deg
        self.number += 1
        return True
