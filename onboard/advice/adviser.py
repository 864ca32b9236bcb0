"""The adviser: from a scene to a checked helm order, with its reason and planned track."""

from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from onboard.advice import orders, passings, proposals
from onboard.advice.berth import allow_for_occupant
from onboard.advice.brief import Brief
from onboard.advice.colreg import Duties
from onboard.advice.current import Current
from onboard.advice.explanation import explain
from onboard.advice.helm import Helm, Way
from onboard.advice.judge import Commitments, Verdicts, judge
from onboard.advice.lag import Lag
from onboard.advice.passage import Passage
from onboard.advice.plans import DIRECT, Plans, Source
from onboard.advice.predict.forecast import Forecast
from onboard.advice.prediction import Ships, predict
from onboard.advice.propose.policy import Policy
from onboard.advice.result import Advice, Decision, Trial
from onboard.advice.rollout import sail
from onboard.advice.search import Search
from onboard.advice.situation import Situation
from onboard.chart.water import Water
from onboard.config import Settings
from onboard.config.route import Terminal
from onboard.events import SLICE_S
from onboard.geo import KNOT_MPS, bearing_deg, norm, signed_deg, vector
from onboard.picture.scene import Own, Scene

_TRIAL_S = 180
_NEAR_M = 1000
_DRIFTING_MPS = 2.2
_LATCHED_S = 150  # the side of a later passing does not show in her course yet


def _name(scene: Scene, ship: int) -> str:
    name = scene.traffic.names[scene.traffic.ids.index(ship)]
    return name or (f"MMSI {ship}" if ship > 0 else "radar target")


def _still_facing(own: Own, before_deg: float | None) -> Own:
    """Set astern by a current, she looks like a double-ender that is going the other way."""
    if own.heading_deg is None or before_deg is None or own.speed_mps > _DRIFTING_MPS:
        return own
    swapped = abs(signed_deg(own.heading_deg - before_deg)) > 120
    return replace(own, heading_deg=(own.heading_deg + 180 * swapped) % 360)


class Adviser:
    def __init__(self, settings: Settings, water: Water | None) -> None:
        self._settings, self._water = settings, water
        self._policy = Policy(settings.models.policy) if settings.planner.policy else None
        self.version = self._policy.version if self._policy else "none"
        self._passages: dict[tuple[Terminal, float, float], Passage] = {}
        self._passage: Passage | None = None
        # Once glibc has freed a block this large it keeps smaller ones for reuse, and the
        # look-ahead's arrays no longer cost fresh pages in every slice.
        np.empty(8_000_000, np.uint8)
        self._order_number = 0
        self._lag, self._current = Lag(settings.ship.handling), Current()
        self.reset()

    def reset(self) -> None:
        """Forget the orders given, because the advice has been interrupted."""
        self._helm = Helm(self._lag)
        self._facing_deg: float | None = None
        self._duties = Duties() if self._settings.planner.rules == "colreg" else None
        self._forget_plans()

    def _forget_plans(self) -> None:
        self._search = Search()
        self._sides: dict[int, bool] = {}
        self._announced: Way | None = None
        self._announced_s = 0.0

    def _passage_to(self, scene: Scene, destination: Terminal) -> Passage:
        assert scene.own is not None
        key = (destination, scene.own.length_m, scene.own.beam_m)
        if key not in self._passages:
            self._passages = {k: v for k, v in self._passages.items() if k[1:] == key[1:]}
            self._passages[key] = Passage(self._settings, self._water, *key)
        return self._passages[key]

    def _trial_passage(self, scene: Scene) -> Passage:
        """Any passage lends a trial its water. With no terminals, one is made up to suit."""
        own, terminals = scene.own, self._settings.route.terminals
        assert own is not None
        if terminals:
            return self._passage or self._passage_to(scene, terminals[0])
        if not self._passage or norm(self._passage.frame.to_metres(own.lat, own.lon)) > _NEAR_M:
            here = Terminal(name="here", lat=own.lat, lon=own.lon)
            self._passage = Passage(self._settings, self._water, here, own.length_m, own.beam_m)
        return self._passage

    def learned(self) -> dict[str, Any]:
        """What is worth keeping across a restart, ready for JSON."""
        return {}

    def restore(self, learned: dict[str, Any]) -> None:
        """Take up what `learned` gave in an earlier run."""

    def health(self) -> dict[str, Any]:
        """Own ship's handling as learned, beside the settings."""
        return {}

    def watch(self, scene: Scene) -> None:
        """Learn from a slice in which no advice is asked for."""

    def advise(self, scene: Scene, brief: Brief, forecast: Forecast) -> Decision:
        assert scene.own is not None
        destination, outlook = brief.destination, forecast.outlook
        berthed, economy_weight = brief.berth is not None, brief.economy_weight
        now_s, passage = scene.time_s, self._passage_to(scene, destination)
        if passage is not self._passage:
            self._passage = passage
            self._forget_plans()
        own = _still_facing(scene.own, self._facing_deg)
        scene = replace(scene, own=own)
        current_mps = self._current.update(now_s, own, self._helm.settled_speed_mps(now_s))
        situation, present = passage.situation(scene, self._helm, current_mps, berthed)
        self._facing_deg = (situation.start if berthed else present).heading_deg
        if economy_weight is not None:
            situation = replace(situation, economy_weight=economy_weight)
        ships = predict(situation, scene.traffic, now_s, outlook, passage.berths_m)
        situation, ships = allow_for_occupant(situation, ships, scene.traffic)
        if self._duties:
            self._duties.update(situation, ships, now_s)

        verdicts, chosen, q_values = self._choose(situation, ships, now_s)
        order = verdicts.first_order(chosen)
        self._helm.give(now_s, present, order)
        if self._announced is None or orders.differs(order, self._announced):
            self._announced, self._announced_s = order, now_s
            self._order_number += 1
        decision = self._decision(scene, passage, verdicts, chosen, present, q_values)
        passing = {
            passing["id"]
            for passing in decision.advice["passings"]
            if passing["in_s"] < _LATCHED_S * situation.pace
        }
        sides = zip(ships.ids.tolist(), verdicts.meetings.leaves_to_port[:, chosen], strict=True)
        self._sides = {ship: bool(side) for ship, side in sides if ship in passing}
        if not self._helm.following:  # no other ship has seen her choose a side
            self._sides = {}
        return decision

    def look_further(self) -> None:
        """Work ahead for the next slice, which otherwise does this itself."""
        self._search.scout.work()

    def _choose(
        self, situation: Situation, ships: Ships, now_s: float
    ) -> tuple[Verdicts, int, dict[str, float]]:
        age_s = now_s - self._announced_s if self._announced else None
        commitments, policy = Commitments(age_s, self._sides, self._duties), self._policy
        if policy is None:
            return *self._search.choose(situation, ships, commitments, now_s, None), {}
        q_values, heading_deg = policy.ask(situation, ships)
        if self._settings.planner.look_ahead:
            propose = partial(policy.propose, situation, ships)
            return *self._search.choose(situation, ships, commitments, now_s, propose), q_values
        # The policy's word stands. It is judged only to say whether it is safe.
        leg = (heading_deg, situation.handling.service_speed_mps, 2 * SLICE_S)
        plans = Plans.join([Plans.of(Source.POLICY, leg), proposals.direct()])
        return judge(sail(situation, plans), ships, commitments, closely=True), 0, q_values

    def _decision(
        self,
        scene: Scene,
        passage: Passage,
        verdicts: Verdicts,
        chosen: int,
        present: Way,
        q_values: dict[str, float],
    ) -> Decision:
        assert scene.own is not None
        situation, order = verdicts.passages.situation, verdicts.first_order(chosen)
        compass, name = scene.own.heading_deg is not None, partial(_name, scene)
        met = passings.passings(verdicts, chosen)
        following = orders.next_order(verdicts, chosen, compass=compass)
        action = orders.action(situation, order, present, compass=compass)
        reason = orders.reason(verdicts, chosen, present, met, self._duties, name, passage.name)
        depart_in_s = None
        if situation.berthed:
            steer = f"{'' if compass else 'COG '}{round(order.heading_deg) % 360:03d}°"
            depart_in_s, action = 0.0, f"Clear to leave on {steer}"
            if order.speed_mps == 0:
                depart_in_s = following["in_s"] if following else float(situation.times_s[-1])
                action = f"Leave in {depart_in_s:.0f} s"
            if not verdicts.safe[chosen] or situation.waits_for is not None:
                depart_in_s, action, order = None, "Stay at the berth", Way(order.heading_deg, 0)
        course_deg, speed_kn = orders.over_ground(situation, order)
        drift_kn = float(norm(situation.current_mps)) / KNOT_MPS
        set_deg = round(float(bearing_deg(situation.current_mps)))
        advice = Advice(
            course_deg=course_deg,
            change_deg=round(signed_deg(course_deg - scene.own.course_deg), 1),
            speed_kn=speed_kn,
            heading_deg=round(order.heading_deg, 1) if compass else None,
            water_speed_kn=round(order.speed_mps / KNOT_MPS, 2),
            depart_in_s=depart_in_s,
            safe=bool(verdicts.safe[chosen]),
            text=f"{action}, {reason}",
            action=action,
            reason=reason,
            order_number=self._order_number,
            next=following,
            arrival_in_s=round(float(verdicts.passages.arrival_s[chosen])),
            track=passings.track(verdicts, chosen, passage.frame),
            passings=met,
            unsafe_courses_deg=passings.unsafe_courses_deg(situation, verdicts.ships),
            current={"set_deg": set_deg, "drift_kn": round(drift_kn, 1)} if drift_kn else None,
        )
        held = self._announced_s < scene.time_s
        why = partial(explain, verdicts, chosen, present, held, q_values, passage.frame, name)
        avoided = verdicts.ships.ids[verdicts.entered[:, DIRECT]].tolist()
        return Decision(advice, {*avoided, *(passing["id"] for passing in met)}, why)

    def trial(
        self,
        scene: Scene,
        course_deg: float,
        speed_kn: float,
        current: dict[str, float] | None = None,
    ) -> Trial:
        """Hold a course and speed over ground, in the current that the advice reported."""
        assert scene.own is not None
        passage, helm = self._trial_passage(scene), Helm(Lag(self._lag.handling))
        drift = (current["drift_kn"] * KNOT_MPS, current["set_deg"]) if current else (0.0, 0.0)
        situation, _ = passage.situation(scene, helm, vector(*drift), berthed=False)
        lasting_s = _TRIAL_S * situation.pace
        times_s = np.linspace(0, lasting_s, len(situation.times_s), dtype=np.float32)
        situation = replace(situation, times_s=times_s, no_way=None, arrival_radius_m=0.0)
        through = vector(speed_kn * KNOT_MPS, course_deg) - situation.current_mps
        leg = (bearing_deg(through), norm(through) if speed_kn else 0, lasting_s + SLICE_S)
        ships = predict(situation, scene.traffic, scene.time_s, None, passage.berths_m)
        plans, free = Plans.of(Source.SEARCH, leg), Commitments(None, {}, None)
        verdicts = judge(sail(situation, plans), ships, free, closely=True)
        aground_s = float(verdicts.aground_s[0])
        safe = bool(verdicts.safe[0] and np.isinf(aground_s))
        return Trial(
            course_deg=course_deg,
            speed_kn=speed_kn,
            safe=safe,
            aground_in_s=round(aground_s) if np.isfinite(aground_s) else None,
            track=passings.track(verdicts, 0, passage.frame),
            passings=passings.passings(verdicts, 0),
            text=f"Clear for {lasting_s / 60:.0f} min"
            if safe
            else f"Unsafe: {orders.danger(verdicts, 0, partial(_name, scene))}",
        )
