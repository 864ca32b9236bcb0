"""A simulated ferry that works her route as advised, berth to berth, in one unbroken run."""

import math
from dataclasses import replace
from typing import Any

import numpy as np

from onboard.config import Settings
from onboard.config.route import Terminal
from onboard.geo import KNOT_MPS, Array, Frame, bearing_deg, norm
from onboard.shore.simulation.equipment import Equipment
from onboard.shore.simulation.ferry import Ferry
from onboard.shore.simulation.model import Scenario


def heave_to(ferry: Ferry) -> bool:
    """In place of `step` once she has arrived: a second of taking her way off. True at rest."""
    hull = ferry.hull
    hull.swing(hull.heading_deg)
    ferry.east_mps, ferry.north_mps = hull.velocity_mps
    ferry.east_m += ferry.east_mps
    ferry.north_m += ferry.north_mps
    ferry.second += 1
    return hull.surge_mps == 0


class Shuttle:
    """She lies at the first terminal for `warm_up_s` before `start_s`, bow out.

    For each second, take her `sentences` and `step`. She makes for whatever terminal the bridge
    is bound for, so that a change of destination on the display is followed too.
    """

    def __init__(self, settings: Settings, start_s: int, warm_up_s: int) -> None:
        self._settings, route = settings, settings.route
        berth, self._bound_for = route.terminals[:2]
        self._frame = Frame(berth.lat, berth.lon)
        scenario = Scenario(
            name="shuttle",
            start_m=np.zeros(2),
            course_deg=float(bearing_deg(self._place_m(self._bound_for))),
            speed_mps=0.0,
            destination_m=self._place_m(self._bound_for),
            origin=(berth.lat, berth.lon),
            ship=settings.ship,
            water=route.water,
            route=route,
            arrival_radius_m=route.arrival_radius_m,
            berthed=True,
        )
        self._begin(scenario, start_s, warm_up_s)
        self.calls = 0
        self.mishap: str | None = None  # "aground" or "late"

    def _begin(self, scenario: Scenario, start_s: int, warm_up_s: int = 0) -> None:
        self._start_s, self._arrived, self._at_rest = start_s, False, False
        self._ferry, self._equipment = Ferry(scenario, warm_up_s), Equipment(scenario, start_s)

    def _place_m(self, terminal: Terminal) -> Array:
        return self._frame.to_metres(terminal.lat, terminal.lon)

    def sentences(self) -> list[str]:
        return self._equipment.sentences(self._ferry)

    def step(self) -> None:
        if not self._arrived:
            outcome = self._ferry.step()
            if outcome != "arrived":
                self.mishap = outcome
                return
            self._arrived = True
        if heave_to(self._ferry) and not self._at_rest:
            self._at_rest, self.calls = True, self.calls + 1

    def hear(self, record: dict[str, Any]) -> None:
        """The bridge's latest slice."""
        here_m = np.array([self._ferry.east_m, self._ferry.north_m])
        for terminal in self._settings.route.terminals:
            if terminal.name == record["route"]["destination"] and terminal != self._bound_for:
                self._make_for(terminal, here_m)
        ferry, advice, handover = self._ferry, record["advice"], record["handover"]
        if handover["taken_over"] and not ferry.moored:
            advice = self._by_eye(ferry.scenario.destination_m - here_m)
        if not self._arrived:
            ferry.hear(ferry.second, advice, handover["reason"])

    def _make_for(self, terminal: Terminal, here_m: Array) -> None:
        ferry, place_m = self._ferry, self._place_m(terminal)
        stopping = self._arrived and not self._at_rest
        if stopping or norm(place_m - here_m) <= ferry.scenario.arrival_radius_m:
            return
        self._bound_for = terminal
        scenario = replace(
            ferry.scenario,
            start_m=here_m,
            course_deg=ferry.hull.heading_deg,
            speed_mps=ferry.hull.surge_mps,
            destination_m=place_m,
            berthed=self._at_rest or ferry.moored,
        )
        self._begin(scenario, self._start_s + ferry.second)

    def _by_eye(self, to_go_m: Array) -> dict[str, Any]:
        """Nobody is at the wheel of a demo that has been taken over, so she makes straight in."""
        ship, route = self._settings.ship, self._settings.route
        room_m = max(norm(to_go_m) - route.arrival_radius_m, 0.0)
        speed_kn = max(math.sqrt(ship.acceleration_mps2 * room_m) / KNOT_MPS, 1.0)
        course = {"course_deg": float(bearing_deg(to_go_m)), "speed_kn": speed_kn}
        return course | {"order_number": None, "safe": True, "text": "by eye"}
