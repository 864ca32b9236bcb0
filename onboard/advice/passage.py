"""What stays the same on the way to one terminal, and each slice's situation on it."""

import math
from functools import partial

import numpy as np

from onboard.advice.helm import Helm, Start, Way
from onboard.advice.situation import Situation, check_times
from onboard.chart.fairway import Fairway
from onboard.chart.water import Water
from onboard.config import Settings
from onboard.config.route import Terminal
from onboard.geo import KNOT_MPS, Array, Frame, bearing_deg, norm, signed_deg, vector
from onboard.picture.geometry.cpa import closest_on_run
from onboard.picture.scene import Scene


def _leaving_deg(heading_deg: float | None, out_deg: float) -> float:
    """The way that she moves off the berth: ahead, or else astern or by her other end."""
    if heading_deg is None:
        return round(out_deg)
    return round(heading_deg + 180 * (abs(signed_deg(out_deg - heading_deg)) > 110)) % 360


class Passage:
    def __init__(
        self,
        settings: Settings,
        water: Water | None,
        destination: Terminal,
        length_m: float,
        beam_m: float,
    ) -> None:
        self._settings, route = settings, settings.route
        self.name, self.frame = destination.name, Frame(destination.lat, destination.lon)
        terminals = route.terminals or (destination,)
        terminals_m = self.frame.to_metres([t.lat for t in terminals], [t.lon for t in terminals])
        self._fairway: Fairway | None = None
        service_mps = settings.ship.handling.service_speed_mps
        self._survey = partial(
            Fairway,
            water,
            self.frame,
            terminals_m,
            np.zeros(2),
            length_m=length_m,
            beam_m=beam_m,
            berth_radius_m=route.arrival_radius_m,
            speed_mps=service_mps,
        )
        self._approach_mps = min(route.approach_speed_kn * KNOT_MPS, service_mps)
        # A terminal that she reaches at full speed is a waypoint, and nothing lies alongside there.
        self.berths_m = terminals_m if self._approach_mps < service_mps else terminals_m[:0]

    def _approach(self, here_m: Array, current_mps: Array, order: Way) -> float:
        """The speed through the water that makes good the approach speed."""
        if not (current_mps.any() and len(self.berths_m)):
            return self._approach_mps
        needed_mps = norm(vector(self._approach_mps, bearing_deg(-here_m)) - current_mps)
        needed_mps = max(needed_mps, self._approach_mps)  # she must still steer
        near_enough = -0.1 * self._approach_mps < order.speed_mps - needed_mps < KNOT_MPS
        knots = math.ceil(2 * needed_mps / KNOT_MPS - 0.01) / 2
        most_mps = max(0.9 * self._settings.ship.handling.service_speed_mps, self._approach_mps)
        return min(order.speed_mps if near_enough else knots * KNOT_MPS, most_mps)

    def situation(
        self, scene: Scene, helm: Helm, current_mps: Array, berthed: bool
    ) -> tuple[Situation, Way]:
        """The situation, and the way that she is making through the water now."""
        own, planner, handling = scene.own, self._settings.planner, helm.handling
        assert own is not None
        here_m = self.frame.to_metres(own.lat, own.lon)
        if self._fairway is None or not self._fairway.covers(here_m):
            self._fairway = self._survey(start_m=here_m)
        present = Way(own.course_deg, own.speed_mps)
        if own.heading_deg is not None:
            through_mps = vector(own.speed_mps, own.course_deg) - current_mps
            ahead_mps = float(through_mps @ vector(1.0, own.heading_deg))
            present = Way(own.heading_deg, max(ahead_mps, 0.0))
        (start, start_m, _), *other_starts = (
            Start(way, here_m + made_m + current_mps * (handling.helm_delay_s + late_s), late_s)
            for way, made_m, late_s in helm.after_delay(scene.time_s, present)
        )
        if closest_on_run(here_m, start_m) < 0.7 * self._settings.route.arrival_radius_m:
            start_m, other_starts = np.zeros(2), []  # she arrives before a new order could act
        order = helm.order or Way(round(present.heading_deg), handling.service_speed_mps)
        if berthed:
            out_deg = float(bearing_deg(self._fairway.aim(here_m[None])[0] - here_m))
            gathering_way = helm.following and helm.order and helm.order.speed_mps > 0
            order, other_starts = Way(_leaving_deg(own.heading_deg, out_deg), 0.0), []
            if not (gathering_way and abs(signed_deg(order.heading_deg - start.heading_deg)) < 90):
                start, start_m = order, here_m
        domain_m = planner.domain_lengths * own.length_m
        situation = Situation(
            handling=handling,
            length_m=own.length_m,
            beam_m=own.beam_m,
            domain_m=domain_m,
            policy_radius_domains=planner.policy_radius_domains,
            fairway=self._fairway,
            arrival_radius_m=self._settings.route.arrival_radius_m,
            approach_mps=self._approach(here_m, current_mps, order),
            economy_weight=planner.economy_weight,
            current_mps=current_mps.astype(np.float32),
            here_m=here_m.astype(np.float32),
            start_m=start_m.astype(np.float32),
            start=start,
            other_starts=other_starts,
            order=order,
            times_s=check_times(handling, domain_m),
            speed_advice=planner.speed_advice,
            berthed=berthed,
            no_way=self._fairway.no_way(here_m),
        )
        return situation, present
