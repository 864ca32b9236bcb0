"""The adviser: from a scene to a checked helm order, with its reason and planned track."""

import logging
import threading
from functools import partial
from typing import Any

import numpy as np

from onboard.advice.brief import Brief
from onboard.advice.costs.term import Commitments
from onboard.advice.explain.advice import Choice, decide, stays
from onboard.advice.explain.by_eye import ByEye
from onboard.advice.explain.reasons import Reasons
from onboard.advice.framing import Framing, holding_on
from onboard.advice.orders import Orders
from onboard.advice.ownship.helm import Helm, Way, differs
from onboard.advice.ownship.ship import CHECKED_AFTER_S, OwnShip
from onboard.advice.predict.forecast import Forecast
from onboard.advice.problem import Problem
from onboard.advice.propose import samplers
from onboard.advice.propose.policy import Policy
from onboard.advice.result import Decision, Trial
from onboard.advice.rollout.plans import Plans, Source
from onboard.advice.rollout.sailing import sail
from onboard.advice.route.berth import allow_for_occupant
from onboard.advice.route.crossing import Crossing
from onboard.advice.rules.duties import Duties
from onboard.advice.search.judge import Verdicts, judge
from onboard.advice.search.search import Search
from onboard.advice.targets import Targets, gather
from onboard.advice.trial import try_way
from onboard.advice.tuning import Tuning
from onboard.chart.water import Water
from onboard.config import Settings
from onboard.config.route import Leg, Terminal
from onboard.config.vessel import PAPER_LENGTH_M
from onboard.events import SLICE_S
from onboard.geo import KNOT_MPS, Array, bearing_deg, norm, pair, vector
from onboard.motion import Handling
from onboard.picture.geometry.outlines import Outlines, outlines
from onboard.picture.scene import Own, Scene

_NEAR_M = 1000
_MOST_CROSSINGS = 24
_LATCHED_S = 150  # the side of a later passing does not show in her course yet
log = logging.getLogger(__name__)


def _outlines(scene: Scene, crossing: Crossing, here_m: Array) -> Outlines:
    return outlines(scene.traffic, crossing.berths_m - here_m, crossing.arrival_radius_m)


class Adviser:
    def __init__(self, settings: Settings, water: Water | None) -> None:
        self._settings, self._water = settings, water
        self._tuning = Tuning.of(settings.planner.tuning)
        self._policy = Policy(settings.models.policy) if settings.planner.policy else None
        self.version = self._policy.version if self._policy else "none"
        self._crossings: dict[tuple[Any, ...], Crossing] = {}  # the latest last
        self._lock = threading.Lock()  # for those, which a trial shares
        # Once glibc has freed a block this large it keeps smaller ones for reuse, and the
        # look-ahead's arrays no longer cost fresh pages in every slice.
        np.empty(8_000_000, np.uint8)
        self._ship = OwnShip(settings.ship.handling, settings.ship.length_m or PAPER_LENGTH_M)
        self._orders = Orders()
        self.reset()

    def reset(self) -> None:
        """Forget the orders given, because the advice has been interrupted."""
        self._ship.helm, self._duties = Helm(own_way=self._ship.helm.own_way), Duties()
        self._framing: Framing | None = None

    def learned(self) -> dict[str, Any]:
        """What is worth keeping across a restart, ready for JSON."""
        return self._ship.learned()

    def restore(self, learned: dict[str, Any]) -> None:
        try:
            self._ship.restore(learned)
        except LookupError, TypeError, ValueError:
            log.warning("what was learned of own ship cannot be read: learning it again")

    def health(self) -> dict[str, Any]:
        """Own ship's handling as learned, beside the settings."""
        return self._ship.health()

    def _crossing(self, own: Own, destination: Terminal, leg: Leg | None) -> Crossing:
        size_m = own.length_m, own.beam_m
        key = destination, leg and leg.origin, size_m
        with self._lock:
            crossing = self._crossings.pop(key, None)
            crossing = crossing or Crossing(self._settings, self._water, destination, leg, size_m)
            self._crossings[key] = crossing
            if len(self._crossings) > _MOST_CROSSINGS:
                del self._crossings[next(iter(self._crossings))]
            return crossing

    def _begin(self, scene: Scene, own: Own, brief: Brief, crossing: Crossing) -> Framing:
        first = brief.leg.waypoints[0] if brief.leg else brief.berth or own
        ends = (first.lat, first.lon), (brief.destination.lat, brief.destination.lon)
        self._ship.cross(scene.time_s, crossing.frame, *ends)
        self._search, self._reasons, self._sides = Search(), Reasons(), dict[int, bool]()
        self._orders.forget()
        return Framing(crossing, self._tuning, bool(self._settings.ship.double_ended))

    def advise(self, scene: Scene, brief: Brief, forecast: Forecast) -> Decision:
        assert scene.own is not None
        now_s, own, ship, orders = scene.time_s, scene.own, self._ship, self._orders
        crossing = self._crossing(own, brief.destination, brief.leg)
        if self._framing is None or self._framing.crossing is not crossing:
            self._framing = self._begin(scene, own, brief, crossing)
        framing, here_m = self._framing, crossing.frame.to_metres(own.lat, own.lon)

        framing.zone = zone = crossing.zone(here_m, own_way=ship.helm.own_way)
        ship.watch(now_s, own, here_m, by_eye=bool(brief.berth or framing.backing or zone))
        problem = framing.problem(now_s, own, ship, brief, here_m, orders.standing)
        hulls = _outlines(scene, crossing, here_m)
        problem, targets = allow_for_occupant(
            problem, gather(problem, scene.traffic, hulls, forecast)
        )
        problem, targets = self._duties.update(problem, targets, scene.traffic, brief, now_s)
        verdicts, plan = self._choose(problem, targets, now_s)
        q_values = partial(self._q_values, problem, targets)

        order = verdicts.voyages.rollouts.first_order(plan)
        if stays(scene, verdicts, plan):
            order = Way(problem.order.heading_deg, 0.0)
            self._search = Search()
        elif zone and zone.zone_speed_kn:
            order = Way(order.heading_deg, min(order.speed_mps, zone.zone_speed_kn * KNOT_MPS))
        asked = ByEye.of(verdicts, plan, order, zone) if zone or framing.backing else None
        by_eye = asked is not None and not problem.berthed
        new = orders.give(now_s, problem, order, by_eye=by_eye)
        orders.ask(asked, heard=by_eye and not ship.helm.own_way)
        settled_mps = ship.helm.settled_speed_mps(now_s)
        ship.helm.give(ship.handling, now_s, ship.motion, order)
        followed = (
            not differs(order, problem.order, self._tuning)
            if problem.own_way
            else ship.helm.following
        )
        age_s = now_s - (orders.given_s or now_s)
        choice = Choice(
            verdicts, plan, order, q_values, orders.number, age_s, new, asked, framing.backing,
            followed=followed and not by_eye, own_way=ship.helm.own_way, settled_mps=settled_mps,
        )  # fmt: skip
        decision = decide(scene, brief, hulls, choice, self._reasons)
        self._remember(now_s, framing, choice, decision)
        return decision

    def _choose(self, problem: Problem, targets: Targets, now_s: float) -> tuple[Verdicts, int]:
        orders, duties, policy = self._orders, self._duties, self._policy
        age_s = None if orders.given_s is None else now_s - orders.given_s
        bound = Commitments(
            age_s, orders.turn_deg, self._sides, duties.by_id, duties.stand_on_for_s
        )
        if policy is None or self._settings.planner.look_ahead:
            propose = partial(policy.propose, problem) if policy else None
            return self._search.choose(problem, targets, bound, now_s, propose)
        # The policy's word stands. It is judged only to say whether it is safe.
        _, heading_deg, speed_mps = policy.ask(problem, targets)
        leg = (heading_deg, speed_mps, 2 * SLICE_S)
        plans = Plans.join([Plans.of(Source.POLICY, leg), samplers.direct()])
        return judge(sail(problem, plans), targets, bound, "close"), 0

    def _q_values(self, problem: Problem, targets: Targets) -> dict[str, float]:
        return self._policy.ask(problem, targets)[0] if self._policy else {}

    def _remember(self, now_s: float, framing: Framing, choice: Choice, decision: Decision) -> None:
        """What the next slices are to hold this plan to."""
        voyages, plan = choice.verdicts.voyages, choice.plan
        times_s = now_s + voyages.times_s.astype(float)
        places_m = pair(voyages.east_m[:, plan], voyages.north_m[:, plan])
        framing.expect(times_s, places_m)
        if voyages.arrival_s[plan] > CHECKED_AFTER_S:
            then_m = [np.interp(now_s + CHECKED_AFTER_S, times_s, axis) for axis in places_m.T]
            self._ship.expect(now_s, np.array(then_m), new_order=choice.new)
        latched_s = _LATCHED_S * voyages.problem.time_scale
        soon = {p["id"] for p in decision.advice["passings"] if p["in_s"] < latched_s}
        sides = zip(
            voyages.targets.ids.tolist(), voyages.passes.anticlockwise[:, plan], strict=True
        )
        # Unless she is following the plan, no other ship has seen her choose a side.
        self._sides = {ship: bool(side) for ship, side in sides if ship in soon and choice.followed}

    def trial(
        self,
        scene: Scene,
        course_deg: float,
        speed_kn: float,
        current: dict[str, float] | None = None,
        handling: Handling | None = None,
        *,
        through_water: bool = False,
    ) -> Trial:
        """Hold a course and speed over ground, or else a heading and a speed through the water,
        with that slice's current and handling. It may be called from any thread."""
        own = scene.own
        assert own is not None
        crossing = self._trial_crossing(own)
        drift = (current["drift_kn"] * KNOT_MPS, current["set_deg"]) if current else (0.0, 0.0)
        current_mps, here_m = vector(*drift), crossing.frame.to_metres(own.lat, own.lon)
        present, way = Way(own.course_deg, own.speed_mps), Way(course_deg, speed_kn * KNOT_MPS)
        if own.heading_deg is not None:
            through_mps = vector(own.speed_mps, own.course_deg) - current_mps
            present = Way(
                own.heading_deg, max(float(through_mps @ vector(1.0, own.heading_deg)), 0)
            )
        if speed_kn and not through_water:
            through_mps = vector(way.speed_mps, course_deg) - current_mps
            way = Way(float(bearing_deg(through_mps)), float(norm(through_mps)))
        problem = holding_on(
            crossing, self._tuning, handling or self._ship.handling, here_m, present
        )
        return try_way(problem, scene.traffic, _outlines(scene, crossing, here_m), way, current_mps)

    def _trial_crossing(self, own: Own) -> Crossing:
        """Any crossing lends a trial its water. With no terminals, one is made up to suit."""
        terminals = self._settings.route.terminals
        with self._lock:
            latest = next(reversed(self._crossings.values()), None)
        if latest and (terminals or norm(latest.frame.to_metres(own.lat, own.lon)) < _NEAR_M):
            return latest
        here = Terminal(name="here", lat=own.lat, lon=own.lon)
        return self._crossing(own, terminals[0] if terminals else here, None)
