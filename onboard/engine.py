"""Timed events in, slices out. It has no clock, and reads no files but the models and the water."""

import logging
from dataclasses import replace
from typing import Any

import numpy as np

from onboard import record
from onboard.advice.pattern import Outlook
from onboard.advice.result import Decision, Trial
from onboard.bridge import models
from onboard.bridge.alerts import AlertList, Cause
from onboard.bridge.causes import equipment_causes, ship_causes
from onboard.bridge.collision import CollisionWatch
from onboard.bridge.handover import Handover, Situation
from onboard.bridge.passage import Passage
from onboard.bridge.risk import Ranking, Risk, assess
from onboard.config import Settings
from onboard.errors import UserError
from onboard.events import Command, Event
from onboard.picture.lookout import Lookout
from onboard.picture.scene import Scene
from onboard.record import Slice

__all__ = ["Engine", "Slice"]

STARTING_S = 10
log = logging.getLogger(__name__)


class Engine:
    """A refused model raises `UserError`, unless `patient`: then each slice says so and retries."""

    def __init__(self, settings: Settings, *, patient: bool = False) -> None:
        self.settings = settings
        self.water = models.load_water(settings)
        self.latest: Slice | None = None
        self._lookout = Lookout(settings)
        self._adviser = models.Loader(lambda: models.load_adviser(settings, self.water))
        self._trial_adviser = models.Loader(lambda: models.load_adviser(settings, self.water))
        self._pattern = models.Loader(lambda: models.load_pattern(settings))
        self._patient = patient
        self._passage = Passage(settings.route)
        self._handover = Handover()
        self._watch = CollisionWatch(settings.alerts)
        self._alerts = AlertList(settings.alerts.escalate_s)
        self._ranking = Ranking()
        self._economy_weight = settings.planner.economy_weight
        self._now: Situation | None = None
        self._advised_for: object = None  # the destination of the advice in force
        self._started_s = 0.0
        self._input_fault: str | None = None
        self._logged: set[type] = set()
        if settings.route.terminals:
            self._load(self._adviser)
            if settings.planner.pattern:
                self._load(self._pattern)

    @property
    def versions(self) -> dict[str, str | None]:
        return {"policy": self._adviser.version, "pattern": self._pattern.version}

    def feed(self, event: Event) -> list[Slice]:
        """The slices that fall due. A command makes none of its own, but renews `latest`."""
        slices = []
        try:
            for scene in self._lookout.feed(event):
                slices.append(self._slice(scene))
        except UserError:
            raise
        except Exception as error:
            self._input_fault = self._fault(error)
        if isinstance(event, Command) and self.check(event) is None:
            self._obey(event)
        return slices

    def finish(self) -> list[Slice]:
        return [self._slice(scene) for scene in self._lookout.finish()]

    def lacks(self) -> list[str]:
        """What the input so far is missing, in sentences."""
        return self._lookout.lacks()

    def trial(self, course_deg: float, speed_kn: float, at: Slice | None = None) -> Trial | None:
        at = at or self.latest
        if at is None or at.scene.own is None or at.scene.distrust:
            return None
        # With terminals the slices load it, so a trial never changes what they say.
        adviser = (
            self._adviser.model if self.settings.route.terminals else self._trial_adviser.get()
        )
        return None if adviser is None else adviser.trial(at.scene, course_deg, speed_kn)

    def check(self, command: Command) -> str | None:
        """Why a command would be refused."""
        name, value = command.name, command.value
        if name in ("take_over", "hand_back", "silence"):
            return None
        if name == "destination":
            return None if self._passage.named(value) else f"no terminal is named {value!r}"
        if name == "resume" and command.origin == "memory":
            return None if self._passage.named(str(value).partition(":")[2]) else "no such terminal"
        if name == "economy_weight":
            number = isinstance(value, int | float) and not isinstance(value, bool)
            return None if number and 0 <= float(value or 0) <= 1 else "give a number from 0 to 1"
        if name == "acknowledge":
            shown = self.latest.record["alerts"] if self.latest else ()
            return None if any(a["id"] == value for a in shown) else f"no alert has id {value!r}"
        return f"no command is named {name!r}"

    def remembered(self) -> list[Command]:
        """The commands that restore the destination, the takeover and the caution setting."""
        kept: list[tuple[str, Any]] = []
        destination, source = self._passage.destination, self._passage.destination_from
        if destination is not None and source == "navigator":
            kept.append(("destination", destination.name))
        elif destination is not None and source != "settings":
            kept.append(("resume", f"{source}:{destination.name}"))
        if self._handover.taken_over:
            kept.append(("take_over", None))
        if self._economy_weight != self.settings.planner.economy_weight:
            kept.append(("economy_weight", self._economy_weight))
        return [Command(name, value, origin="memory") for name, value in kept]

    def _obey(self, command: Command) -> None:
        name, value = command.name, command.value
        if name in ("take_over", "hand_back"):
            self._handover.taken_over = name == "take_over"
        elif name in ("destination", "resume"):
            source, place = str(value).split(":", 1) if name == "resume" else ("navigator", value)
            if terminal := self._passage.named(place):
                self._passage.choose(terminal, str(source))
        elif name == "economy_weight":
            self._economy_weight = float(value or 0)
        elif name == "acknowledge":
            self._alerts.acknowledge(str(value))
        else:
            self._alerts.silence()
        if self.latest is None or self._now is None:
            return
        renewed, why = dict(self.latest.record), self.latest.why
        if self._handover.taken_over or self._passage.destination is not self._advised_for:
            self._now, self._advised_for, why = replace(self._now, decision=None), None, None
            renewed["targets"] = [target | {"plan_side": None} for target in renewed["targets"]]
        self.latest = replace(self.latest, record=renewed | self._bridge_parts(self._now), why=why)

    def _load(self, loader: models.Loader[models.T]) -> models.T | None:
        model = loader.get()
        if loader.fault and not self._patient:
            raise UserError(loader.fault)
        return model

    def _fault(self, error: Exception) -> str:
        if type(error) not in self._logged:
            self._logged.add(type(error))
            log.error("a slice failed", exc_info=error)
        return f"internal fault ({type(error).__name__})"

    def _slice(self, scene: Scene) -> Slice:
        if scene.afresh:
            self._start_afresh(scene.time_s)
        fault, self._input_fault = self._input_fault, None
        try:
            self.latest = self._make(scene, fault)
        except Exception as error:
            if isinstance(error, UserError) and not self._patient:
                raise
            self.latest = self._salvage(scene, self._fault(error))
        return self.latest

    def _salvage(self, scene: Scene, fault: str) -> Slice:
        """Keep tracking and alerts if they still work without the models; else say only why."""
        try:
            return self._make(scene, fault)
        except Exception:
            now = Situation(scene.time_s, fault, scene.ais_silent, False, None)
            self._advised_for = None
            self._alerts.update(scene.time_s, equipment_causes(now, {}, None, starting=False))
            return self._assemble(replace(scene, own=None), now, [], None, fault)

    def _start_afresh(self, time_s: float) -> None:
        self._started_s = time_s
        if self.latest is not None:  # before the first slice, the passage may have been restored
            self._passage = Passage(self.settings.route)
            self._alerts = AlertList(self.settings.alerts.escalate_s)
            self._advised_for = None
            self._handover.start_afresh()
            self._watch.stand_down()

    def _make(self, scene: Scene, fault: str | None) -> Slice:
        own, passage = scene.own, self._passage
        outside_water = False
        if own is not None:
            passage.update(own)
            if self.water is not None and not passage.at_terminal:
                outside_water = not self.water.contains(own.lat, own.lon)
        if self.settings.route.terminals:
            self._load(self._adviser)
        distrust = fault or scene.distrust or self._adviser.fault
        distrust = distrust or ("no position fix" if own is None else None)
        risk = assess(scene)
        outlook = None if fault else self._outlook(scene, risk)
        decision = self._advise(scene, outlook, distrust)
        now = Situation(scene.time_s, distrust, scene.ais_silent, outside_water, decision)
        self._alerts.update(scene.time_s, self._causes(scene, risk, now))
        targets = []
        if len(scene.traffic):
            levels = self._alerts.target_levels()
            by_row = np.array([levels.get(name, 0) for name in scene.traffic.ids])
            order = self._ranking.order(scene, risk, by_row)
            targets = record.targets_part(
                scene, risk, self.settings.planner, outlook, decision, levels, order
            )
        return self._assemble(scene, now, targets, record.why(scene, outlook, decision), fault)

    def _outlook(self, scene: Scene, risk: Risk) -> Outlook | None:
        if not self.settings.planner.pattern or scene.own is None:
            return None
        if not self.settings.route.terminals and not (risk.tcpa_s > 0).any():
            return None
        model = self._load(self._pattern)
        return None if model is None else model.predict(scene, self._passage.destination)

    def _advise(
        self, scene: Scene, outlook: Outlook | None, distrust: str | None
    ) -> Decision | None:
        adviser, passage = self._adviser.model, self._passage
        before, self._advised_for = self._advised_for, None
        if adviser is None or passage.destination is None:
            return None
        if distrust or self._handover.taken_over or passage.arrived:
            return None
        if before is not passage.destination:
            adviser.reset()
        decision = adviser.advise(
            scene,
            passage.destination,
            outlook,
            berthed=passage.berth is not None,
            economy_weight=self._economy_weight,
        )
        self._advised_for = passage.destination
        return decision

    def _causes(self, scene: Scene, risk: Risk, now: Situation) -> list[Cause]:
        berthed, starting = (
            self._passage.berth is not None,
            now.time_s <= self._started_s + STARTING_S,
        )
        causes = [
            *ship_causes(now, berthed),
            *equipment_causes(now, scene.health, self._pattern.fault, starting),
        ]
        if berthed or scene.own is None:
            self._watch.stand_down()
            return causes
        return causes + self._watch.causes(scene, risk, self._passage.arrives_in_s)

    def _bridge_parts(self, now: Situation) -> dict[str, Any]:
        """The parts of the record that a command can change."""
        state, reason = self._handover.state(
            now, self._passage, bool(self.settings.route.terminals)
        )
        return {
            "route": record.route_part(self.settings, self._passage, self._economy_weight),
            "handover": {"state": state, "reason": reason, "taken_over": self._handover.taken_over},
            "advice": None if now.decision is None else now.decision.advice,
            "alerts": self._alerts.listed(),
        }

    def _assemble(
        self,
        scene: Scene,
        now: Situation,
        targets: list[dict[str, Any]],
        why: dict[str, Any] | None,
        fault: str | None,
    ) -> Slice:
        self._now = now
        faults = [text for text in (fault, self._adviser.fault, self._pattern.fault) if text]
        health = {"ais_silent": scene.ais_silent, "models": self.versions, "faults": faults}
        content = {
            **record.heading(scene.time_s),
            "own": record.own_part(scene.own, self.settings.planner),
            **self._bridge_parts(now),
            "targets": targets,
            "health": scene.health | health,
        }
        return Slice(scene.time_s, content, why, scene)
