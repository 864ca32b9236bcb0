"""From a scene and what is known of own ship, to the problem that one slice has to solve."""

import numpy as np

from onboard.advice.brief import Brief
from onboard.advice.ownship.helm import Start, Way
from onboard.advice.ownship.ship import OwnShip
from onboard.advice.problem import Problem, check_times
from onboard.advice.route import berth
from onboard.advice.route.crossing import Crossing
from onboard.advice.route.track import Guide
from onboard.advice.tuning import Tuning
from onboard.chart.fairway import Fairway
from onboard.config.route import Terminal
from onboard.geo import KNOT_MPS, Array, bearing_deg, norm, signed_deg
from onboard.motion import FULL_STEERAGE_MPS, Handling
from onboard.picture.geometry.cpa import closest_on_run
from onboard.picture.scene import Own

_SIGHTED = np.linspace(0.1, 1, 24, dtype=np.float32)[:, None]
_LEAST_OWN_WAY = 0.65  # of her usual speed: any slower is not nearly as good


def holding_on(
    crossing: Crossing, tuning: Tuning, handling: Handling, here_m: Array, present: Way
) -> Problem:
    """The least that a trial needs: no orders, and nothing that changes from slice to slice."""
    fairway, here_m = crossing.fairway(here_m), here_m.astype(np.float32)
    return Problem(
        crossing=crossing,
        fairway=fairway,
        guide=fairway,
        handling=handling,
        tuning=tuning,
        economy_weight=crossing.planner.economy_weight,
        here_m=here_m,
        present=present,
        order=present,
        start_s=0.0,
        start_m=here_m,
        start=present,
        times_s=np.zeros(1, np.float32),
        currents_mps=np.zeros((1, 2)),
        cruise_mps=crossing.cruise_mps,
        approach_mps=crossing.cruise_mps,
    )


class Framing:
    """One for each crossing."""

    def __init__(self, crossing: Crossing, tuning: Tuning, double_ended: bool) -> None:
        self.crossing, self._tuning, self._double_ended = crossing, tuning, double_ended
        self._left: Terminal | None = None  # the berth, until she has swung clear
        self._off_track = self._cast_off = False
        self._planned: tuple[Array, Array] | None = None  # the last plan's times and places
        self.backing = False
        self.zone: Terminal | None = None

    def expect(self, times_s: Array, places_m: Array) -> None:
        self._planned = times_s, places_m

    def _guide(self, fairway: Fairway, here_m: Array) -> Guide:
        """The company's track, unless land lies between it and own ship."""
        if (track := self.crossing.track) is None:
            return fairway
        here = here_m[None].astype(np.float32)
        if track.outside_m(here)[0] <= 0 or not self.crossing.charted:
            self._off_track = False
        else:
            room_m = fairway.clearance_m(here + _SIGHTED * (track.aim(here) - here)).min()
            self._off_track = bool(room_m < fairway.least_m * self._off_track)
        return fairway if self._off_track else track

    def _currents_mps(self, ship: OwnShip, now_s: float, here_m: Array, times_s: Array) -> Array:
        """Every plan is taken to meet the current that the last one would have."""
        if self._planned is None:
            run_m = np.minimum(times_s * self.crossing.cruise_mps / (norm(here_m) + 1), 1)
            return ship.current_along_mps(here_m * (1 - run_m[:, None]))
        planned_s, places_m = self._planned
        axes_m = [np.interp(now_s + times_s.astype(float), planned_s, axis) for axis in places_m.T]
        return ship.current_along_mps(np.array([here_m, *np.array(axes_m).T[1:]]))

    def _leaving(
        self, own: Own, ship: OwnShip, brief: Brief, guide: Guide, here_m: Array
    ) -> Start | None:
        """How she gets away, from the berth or while she backs and swings. None once she has."""
        if brief.berth is not None:
            self._left = brief.berth
        self.backing = False
        if self._left is None:
            return None
        terminal, handling, motion = self._left, ship.handling, ship.motion
        out_deg, fairway = terminal.slip_deg, self.crossing.fairway(here_m)
        if out_deg is None:
            out_deg = float(bearing_deg(guide.aim(here_m[None].astype(np.float32))[0] - here_m))
        heading_deg = out_deg if own.heading_deg is None else own.heading_deg
        off_deg = abs(signed_deg(out_deg - heading_deg))
        if brief.berth is None:
            if off_deg < berth.SWUNG_DEG or motion.speed_mps > FULL_STEERAGE_MPS:
                self._left = None
                return None
        else:
            heading_deg += 180 * (self._double_ended and off_deg >= berth.FACING_IN_DEG)
            if berth.leaves_ahead(fairway, own.length_m, here_m, heading_deg, out_deg):
                way = Way(round(heading_deg) % 360, 0.0)
                return Start(handling.helm_delay_s, way, np.zeros(2))
        self.backing = True
        return berth.backing_out(handling, fairway, own.length_m, here_m, heading_deg, out_deg)

    def problem(
        self,
        now_s: float,
        own: Own,
        ship: OwnShip,
        brief: Brief,
        here_m: Array,
        standing: Way | None,
    ) -> Problem:
        crossing, helm, handling = self.crossing, ship.helm, ship.handling
        fairway, berthed = crossing.fairway(here_m), brief.berth is not None
        self._cast_off |= not berthed
        guide, present = self._guide(fairway, here_m), Way(*ship.motion[:2])
        start = helm.start(handling, now_s, ship.motion)
        order = helm.order or Way(round(present.heading_deg), crossing.cruise_mps)
        leaving = self._leaving(own, ship, brief, guide, here_m)
        casting_off = helm.following and order.speed_mps > 0 and helm.order and not self.backing
        if leaving and not (casting_off and abs(signed_deg(leaving.way[0] - start.way[0])) < 90):
            start = leaving
        if leaving and berthed:
            order = leaving.way
        times_s = check_times(start.in_s, crossing.domain_m / handling.service_speed_mps)
        currents_mps = self._currents_mps(ship, now_s, here_m, times_s)
        start_m = here_m + start.made_m + currents_mps[0] * start.in_s * (start is not leaving)
        if closest_on_run(here_m, start_m) < 0.7 * crossing.arrival_radius_m:
            start_m = np.zeros(2)  # she arrives before a new order could act

        cruise_mps = crossing.cruise_mps
        conning = helm.own_way and not (leaving or self.zone)
        if conning and present.speed_mps > _LEAST_OWN_WAY * cruise_mps:
            cruise_mps = KNOT_MPS * round(present.speed_mps / KNOT_MPS)
        if own_way := conning and not helm.answering:
            order = Way(round(present.heading_deg), cruise_mps)
        approach_mps = crossing.approach_mps(here_m, currents_mps[-1], order.speed_mps)
        weight = (
            crossing.planner.economy_weight
            if brief.economy_weight is None
            else brief.economy_weight
        )
        return Problem(
            crossing=crossing,
            fairway=fairway,
            guide=guide,
            handling=handling,
            tuning=self._tuning,
            economy_weight=weight,
            here_m=here_m.astype(np.float32),
            present=present,
            order=order,
            start_s=start.in_s,
            start_m=start_m.astype(np.float32),
            start=start.way,
            times_s=times_s,
            currents_mps=currents_mps,
            cruise_mps=cruise_mps,
            approach_mps=min(approach_mps, cruise_mps),
            standing_deg=(standing or order).heading_deg,
            error_m=ship.error_m,
            timing_error_s=ship.timing_error_s,
            berthed=berthed,
            made_fast=not self._cast_off,
            own_way=own_way,
            no_way=fairway.no_way(here_m) if guide is fairway else None,
        )
