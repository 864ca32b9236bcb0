"""Timed events in, slices out. It has no clock, and reads no files but the models and the water."""

import logging
from collections.abc import Iterable
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from onboard import record
from onboard.advice.brief import Brief
from onboard.advice.predict.forecast import Forecast, Predictor
from onboard.advice.predict.pattern import PatternModel, in_prospect
from onboard.advice.result import Decision, Trial
from onboard.bridge import models
from onboard.bridge.alerts import CAUTION, Cause
from onboard.bridge.causes import (
    distress_causes,
    passage_causes,
    sensor_causes,
    service_causes,
)
from onboard.bridge.collision import CollisionWatch, Watched
from onboard.bridge.console import Console
from onboard.bridge.handover import Status
from onboard.bridge.ranking import Ranking
from onboard.bridge.risk import assess
from onboard.config import Settings
from onboard.config.route import Terminal
from onboard.errors import UserError
from onboard.events import Command, Event, ServiceFault
from onboard.picture.lookout import Lookout
from onboard.picture.scene import Scene
from onboard.record import Slice
from onboard.record.targets import targets_part

if TYPE_CHECKING:
    from onboard.advice.adviser import Adviser

__all__ = ["Engine", "Slice"]

STARTING_S = 10
LEARNED_EVERY_S = 600  # each change costs the daemon a write to disk
log = logging.getLogger(__name__)


class Engine:
    """A refused model raises `UserError`, unless `patient`: then each slice says so and retries.

    A `summary` has no use for the costliest parts of a record, so it leaves `targets` and the
    unsafe courses empty. Only the display shows `why`, so without `explains` there is none.
    """

    def __init__(
        self,
        settings: Settings,
        *,
        patient: bool = False,
        summary: bool = False,
        explains: bool = True,
    ) -> None:
        self.settings = settings
        self.water = models.load_water(settings)
        self.latest: Slice | None = None
        self._patient, self._summary, self._explains = patient, summary, explains
        self._lookout = Lookout(settings)
        self._console = Console(settings, self.water)
        self._adviser = models.Loader(self._load_adviser, patient)
        self._pattern = models.Loader(lambda: models.load_pattern(settings), patient)
        # With no terminals only a trial needs the adviser, and a trial must not show in a slice.
        self._for_trials = models.Loader(lambda: models.load_adviser(settings, self.water), True)
        self._watch = CollisionWatch(settings, self.water)
        self._ranking = Ranking(settings, self.water)
        self._predictor = Predictor()
        self._now: Status | None = None
        self._advised_for: Terminal | None = None  # the destination of the advice in force
        self._steady_s = self._started_s = self._stepped_s = self._learned_s = 0.0
        self._input_fault: str | None = None
        self._service_faults: dict[str, str] = {}
        self._logged: set[type] = set()
        if settings.route.terminals:
            self._adviser.get()
            if settings.planner.pattern:
                self._pattern.get()

    @property
    def versions(self) -> dict[str, str | None]:
        return {"policy": self._adviser.version, "pattern": self._pattern.version}

    @property
    def due_clock_s(self) -> float:
        return self._lookout.due_clock_s

    def feed(self, event: Event) -> list[Slice]:
        """The slices that fall due. A command makes none of its own, but renews `latest`."""
        slices = []
        try:
            for scene in self._lookout.feed(event):
                slices.append(self._slice(scene))
        except Exception as error:
            self._input_fault = self._fault(error)
        if type(event) is Command and self.check(event) is None:
            self._obey(event)
        elif type(event) is ServiceFault:
            self._service_faults.pop(event.key, None)
            if event.text:
                self._service_faults[event.key] = event.text
        return slices

    def recall(self, events: Iterable[Event]) -> None:
        """Before any `feed`, fill the picture from what an earlier run heard. It makes no slice."""
        self._lookout.recall(events)

    def finish(self) -> list[Slice]:
        return [self._slice(scene) for scene in self._lookout.finish()]

    def lacks(self) -> list[str]:
        """What the input so far is missing, in sentences."""
        return self._lookout.lacks()

    def trial(
        self,
        course_deg: float,
        speed_kn: float,
        at: Slice | None = None,
        *,
        through_water: bool = False,
    ) -> Trial | None:
        """Any thread may ask. `through_water` takes the figures as a heading and a log speed."""
        at = at or self.latest
        if at is None or at.scene.own is None or at.scene.distrust:
            return None
        adviser = self._adviser.model if self.settings.route.terminals else self._for_trials.get()
        if adviser is None:
            return None
        current = (at.record["advice"] or {}).get("current")
        trial = adviser.trial(
            at.scene, course_deg, speed_kn, current, at.handling, through_water=through_water
        )
        if trial["safe"] and at.scene.blind:
            trial["safe"], trial["text"] = False, f"Not checked: {at.scene.blind}"
        return trial

    def check(self, command: Command) -> str | None:
        """Why a command would be refused. Any thread may ask."""
        latest = self.latest
        return self._console.check(command, latest.record if latest else None)

    def remembered(self) -> list[Command]:
        """The commands that restore what the navigator has set and the adviser has learned."""
        return self._console.remembered()

    def _load_adviser(self) -> Adviser:
        adviser = models.load_adviser(self.settings, self.water)
        if self._console.learned:
            adviser.restore(self._console.learned)
        return adviser

    def _obey(self, command: Command) -> None:
        console = self._console
        console.obey(command)
        if command.name == "learned" and self._adviser.model:
            self._adviser.model.restore(console.learned)
        if self.latest is None or self._now is None:
            return
        why = self.latest.why
        if console.handover.taken_over or console.progress.destination is not self._advised_for:
            self._now, self._advised_for, why = replace(self._now, decision=None), None, None
        renewed = record.renewed(self.latest.record, self.settings, console, self._now)
        self.latest = replace(self.latest, record=renewed, why=why)

    def _fault(self, error: Exception) -> str:
        if isinstance(error, UserError) and not self._patient:
            raise error
        if type(error) not in self._logged:
            self._logged.add(type(error))
            log.error("a slice failed", exc_info=error)
        return f"internal fault ({type(error).__name__})"

    def _slice(self, scene: Scene) -> Slice:
        # Alerts and the handover keep time through a correction of UTC.
        self._stepped_s += scene.stepped_s
        self._steady_s = scene.time_s - self._stepped_s
        if scene.afresh or scene.stepped_s:
            self._advised_for = None
        if scene.afresh or self.latest is None:
            self._started_s = self._learned_s = self._steady_s
            self._watch.stand_down()
            if self.latest is not None:  # before the first slice, a passage may have been restored
                self._console.start_afresh()
        fault, self._input_fault = self._input_fault, None
        try:
            self.latest = self._make(scene, fault)
        except Exception as error:
            self.latest = self._salvage(scene, self._fault(error))
        return self.latest

    def _salvage(self, scene: Scene, fault: str) -> Slice:
        """Keep tracking and alerts if they still work without the models; else say only why."""
        try:
            return self._make(scene, fault)
        except Exception:
            now = Status(self._steady_s, fault, None, False, None)
            self._advised_for = None
            causes = self._standing_causes(scene, now) + self._watch.unchecked(now.time_s)
            self._console.alerts.update(now.time_s, scene.time_s, causes)
            scene = replace(scene, own=None)
            return Slice(scene.time_s, self._record(scene, now, [], fault), None, scene)

    def _make(self, scene: Scene, fault: str | None) -> Slice:
        own, console = scene.own, self._console
        progress, alerts = console.progress, console.alerts
        outside_water, following = False, bool(self._now and self._now.following)
        if own is not None:
            progress.update(own, following)
            if self.water is not None and not (progress.at_terminal or progress.berth):
                outside_water = not self.water.contains(own.lat, own.lon)
        if self.settings.route.terminals and not fault:
            self._adviser.get()
        distrust = fault or self._adviser.fault or scene.distrust
        pattern = None if fault else self._pattern_for(scene)
        forecast = self._predictor.predict(scene, pattern, progress.destination)
        decision = self._advise(scene, forecast, distrust)
        now = Status(self._steady_s, distrust, _doubt(scene), outside_water, decision)
        risk = assess(scene, progress.berths_m, progress.radius_m)
        console.agreements.update(now.time_s, scene, risk, decision.unresolved if decision else ())
        watched, causes = Watched([], set()), self._standing_causes(scene, now)
        if own is None:
            causes += self._watch.unchecked(now.time_s)
        elif progress.berth is None or not progress.at_terminal:
            watched = self._watch.watch(now.time_s, scene, risk, forecast, progress, decision)
            causes += watched.causes
            if progress.berth is None:
                causes += passage_causes(now, scene, watched.causes)
        else:
            self._watch.stand_down()
        alerts.update(now.time_s, scene.time_s, causes)
        if threats := [c.target_id for c in causes if c.target_id and c.level > CAUTION]:
            now = replace(now, threats=frozenset(threats))
        targets = []
        if len(scene.traffic) and not self._summary:
            levels = alerts.target_levels()
            ranked = self._ranking.rank(scene, risk, progress, decision, watched, levels)
            targets = targets_part(scene, risk, self.settings.planner, forecast, ranked)
        content = self._record(scene, now, targets, fault)
        why = record.why(scene, forecast, decision) if self._explains else None
        return Slice(
            scene.time_s, content, why, scene, risk, decision.handling if decision else None
        )

    def _pattern_for(self, scene: Scene) -> PatternModel | None:
        """When only tracking, the shipped model is loaded no sooner than a record needs it."""
        settings = self.settings
        if not settings.planner.pattern:
            return None
        needed = self._pattern.model or settings.route.terminals or settings.models.pattern
        if needed or (not self._summary and len(in_prospect(scene))):
            return self._pattern.get()
        return None

    def _advise(self, scene: Scene, forecast: Forecast, distrust: str | None) -> Decision | None:
        adviser, console, progress = self._adviser.model, self._console, self._console.progress
        before, self._advised_for = self._advised_for, None
        if adviser is None or scene.own is None or distrust:
            return None
        if self._steady_s - self._learned_s >= LEARNED_EVERY_S:
            console.learned, self._learned_s = adviser.learned(), self._steady_s
        if progress.destination is None or console.handover.taken_over or progress.arrived:
            return None
        if before is not progress.destination:
            adviser.reset()
        brief = Brief(
            progress.destination,
            progress.leg,
            progress.berth,
            console.economy_weight,
            console.visibility == "restricted",
            console.agreements.sides,
            wants_unsafe_courses=not self._summary,
        )
        decision = adviser.advise(scene, brief, forecast)
        self._advised_for = progress.destination
        return decision

    def _standing_causes(self, scene: Scene, now: Status) -> list[Cause]:
        """Those that hold at the berth too, and need no figures."""
        starting = now.time_s <= self._started_s + STARTING_S
        return [
            *distress_causes(scene),
            *sensor_causes(now.distrust, scene, starting),
            *service_causes(self._service_faults, self._pattern.fault),
        ]

    def _record(
        self, scene: Scene, now: Status, targets: list[dict[str, Any]], fault: str | None
    ) -> dict[str, Any]:
        self._now, adviser = now, self._adviser.model
        health = {
            "models": self.versions,
            "faults": [text for text in (fault, self._adviser.fault, self._pattern.fault) if text],
            "handling": adviser.health() if adviser else {},
        }
        return record.make(scene, self.settings, self._console, now, targets, health)


def _doubt(scene: Scene) -> str | None:
    if scene.beacons:
        return "a distress beacon is active"
    return next((found.text for found in scene.findings if found.sounds), scene.blind)
