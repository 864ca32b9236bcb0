"""The live wiring: feeds in; the engine; MQTT, display and recorder out."""

import asyncio
import gc
import signal
import sys
from collections.abc import Callable
from contextlib import AsyncExitStack, suppress
from dataclasses import replace
from importlib.metadata import version
from pathlib import Path
from typing import Any

import structlog

from onboard.config import Settings
from onboard.engine import Engine
from onboard.errors import UserError
from onboard.events import SLICE_S, Command, Event, Line, SourceChange, Tick
from onboard.feeds import attachments, recording
from onboard.feeds.live import Feed
from onboard.outputs.display import Display
from onboard.outputs.mqtt import Publisher, first_of
from onboard.outputs.recorder import Recorder
from onboard.record import Slice
from onboard.service.clock import Clock
from onboard.service.exercises import Exercises
from onboard.service.faults import Faults
from onboard.service.fitness import unfit
from onboard.service.memory import Memory
from onboard.service.recent import Recent
from onboard.service.systemd import notify
from onboard.service.worker import Worker

TICK_S = 0.2
LATE_S = 1.0
_JUST_AFTER_S = 0.002
_NOT_RECORDING = {"state": "off", "detail": "", "used_mb": 0.0, "budget_mb": 0.0, "free_mb": None}

log = structlog.get_logger()


class Daemon:
    """Make it inside the event loop, and await `run`. Only a `trainer` takes simulated input."""

    def __init__(
        self,
        settings: Settings,
        state: Path,
        recordings: Path,
        clock: Clock | None = None,
        *,
        trainer: bool = False,
    ) -> None:
        if reasons := unfit(settings):
            raise UserError("; ".join(reasons))
        self.ready, self.stop = asyncio.Event(), asyncio.Event()
        self.watchers: list[Callable[[Slice], None]] = []
        self.publisher = Publisher(settings.mqtt)
        self._settings, self._trainer, self._loop = settings, trainer, asyncio.get_running_loop()
        self._clock = clock or Clock()
        self._engine = Engine(settings, patient=True)
        self._recent = Recent(state, self._clock)
        self._recalled: list[Event] | None = self._recall()
        self.display = Display(settings, self._engine, self._submit)
        self._feeds = [Feed(spec, self.take, self._clock, trainer) for spec in settings.inputs]
        self._exercises = Exercises(self._clock) if trainer else None
        self._memory, self._faults = Memory(state), Faults()
        self._remembered = self._memory.load()
        for command in self._remembered:
            list(self._engine.feed(command))
        self._recorder = None
        if settings.recorder.enabled:
            self._water = attachments.water_of(settings)
            self._models = self._engine.versions, attachments.models_of(settings)
            self._recorder = Recorder(recordings, settings.recorder.budget_mb, self._header)
        self._due_s = self._slice_s = self._slowest_s = 0.0
        self._late = self._turned_away = 0
        self._logged: dict[str, Any] = {}

    def _recall(self) -> list[Event]:
        events = self._recent.load()
        try:
            if events:
                self._engine.recall(events)
                log.info("picture taken up", lines=len(events) - 1)
        except Exception:  # what ended the last run must not end this one
            log.exception("the recent picture cannot be taken up")
            self._engine, events = Engine(self._settings, patient=True), []
        return events

    async def run(self) -> None:
        """Until SIGTERM, SIGINT or `stop`."""
        sys.setswitchinterval(0.0005)  # each datagram waits this long while a slice is worked out
        for number in (signal.SIGTERM, signal.SIGINT):
            self._loop.add_signal_handler(number, self.stop.set)
        async with AsyncExitStack() as undo:
            if self._settings.mqtt.url is None:
                from onboard.outputs.broker import embedded

                host, port = self.publisher.address
                self.publisher.address = host, await undo.enter_async_context(embedded(port))
            await self.display.start()
            undo.push_async_callback(self.display.stop)
            if self._recorder:
                self._recorder.start()
                undo.callback(self._recorder.stop)
            undo.callback(self._recent.save)
            self._worker = Worker(self._engine, self._made, self._obeyed)
            undo.callback(self._worker.stop)
            undo.callback(notify, "STOPPING=1")
            await first_of(self._serve(), *(feed.run() for feed in self._feeds))
        log.info("stopped")

    async def _serve(self) -> None:
        for feed in self._feeds:
            if feed.spec.scheme == "udp":  # a port in use must fail the start, before any "online"
                await feed.tried.wait()
        gc.freeze()  # or a full collection would walk every library in the middle of a slice
        notify("READY=1")
        recordings = self._recorder and self._recorder.folder
        log.info(
            "ready", display=self.display.url, broker=self.publisher.url, recordings=recordings
        )
        self.ready.set()
        await first_of(self.publisher.run(self._obey, self.stop), self._tick())

    async def _tick(self) -> None:
        while True:
            self.take(Tick(now_s := self._clock()))
            causes = {
                "recorder": self._recorder.fault if self._recorder else None,
                "state_file": self._memory.fault,
                "broker": self.publisher.fault,
            }
            for fault in self._faults.changes(causes, now_s):
                self.take(fault)
            to_slice_s = self._engine.due_clock_s - now_s
            await asyncio.sleep(to_slice_s + _JUST_AFTER_S if 0 <= to_slice_s < TICK_S else TICK_S)

    def take(self, event: Event) -> None:
        """Every event passes here, so the recording holds exactly what the engine was given."""
        if isinstance(event, SourceChange):
            report = log.info if event.up else log.warning
            report(
                "input open" if event.up else "input down", input=event.source, cause=event.detail
            )
        if self._exercises and type(event) is Line:
            event = self._exercises.part(event)
        if not self._worker.take(event):
            self._turned_away += 1
            return
        if self._recorder:
            self._recorder.add(event)
        if type(event) is Line:
            self._recent.add(event)

    def _obey(self, command: Command) -> str | None:
        if (refusal := self._engine.check(command)) is None:
            self._submit(command)
        return refusal

    def _submit(self, command: Command) -> None:
        log.info("command", name=command.name, value=command.value, origin=command.origin)
        self.take(command._replace(clock_s=self._clock()))

    def _header(self, run: str) -> bytes:
        if self._models[0] != self._engine.versions:  # one was refused, and has been mended
            self._models = self._engine.versions, attachments.models_of(self._settings)
        # A later file has the minutes before it too, so that it can be replayed alone.
        recalled, self._recalled = self._recalled, None
        if recalled is None:
            failing = self._recorder is not None and self._recorder.fault
            recalled = [] if failing else self._recent.load()[:-1]
        return recording.header(
            run,
            self._settings,
            version=version("ferrypilot"),
            models=self._engine.versions,
            remembered=[tuple(command) for command in self._remembered],
            water=self._water,
            own_models=self._models[1],
            recalled=recording.recallable(recalled),
        )

    # These three run in the engine's thread.

    def _made(self, slices: list[Slice], due_s: float, took_s: float) -> None:
        self._due_s, self._slice_s = due_s, took_s / len(slices)
        self._slowest_s = max(self._slowest_s, self._slice_s)
        # Several at once mean that the process was held up. Only the newest is worth sending.
        self._late += len(slices) - 1 + (self._clock() - due_s > LATE_S)
        self._hand_over(slices[-1])
        notify(f"WATCHDOG=1\nSTATUS={slices[-1].record['handover']['state']}")
        if self._recorder:
            for made in slices:
                self._recorder.add(recording.note("#slice", made.record))
        self._remember()
        self._recent.save()

    def _obeyed(self) -> None:
        self._remember()
        if self._engine.latest:
            self._hand_over(self._engine.latest)

    def _remember(self) -> None:
        self._remembered = self._engine.remembered()
        self._memory.save(self._remembered)

    def _hand_over(self, made: Slice) -> None:
        with suppress(RuntimeError):  # the loop has closed
            self._loop.call_soon_threadsafe(self._publish, made, self._due_s)

    def _publish(self, made: Slice, due_s: float) -> None:
        if (late_s := self._clock() - due_s) >= SLICE_S:
            return
        record = made.record | {"health": made.record["health"] | {"service": self._health()}}
        made = replace(made, record=record)
        self.display.publish(made, late_s)
        self.publisher.offer(record, late_s)
        self._log_changes(record)
        for watcher in self.watchers:
            watcher(made)

    def _health(self) -> dict[str, Any]:
        fault = self.publisher.fault
        return {
            "uptime_s": int(self._clock() - self._clock.started_s),
            "slice_ms": round(self._slice_s * 1000, 1),
            "slice_max_ms": round(self._slowest_s * 1000, 1),
            "late_slices": self._late,
            "lines_dropped": self._turned_away + sum(feed.dropped for feed in self._feeds),
            "broker": {"state": "down" if fault else "connected", "detail": fault or ""},
            "recorder": self._recorder.health() if self._recorder else _NOT_RECORDING,
            "state_file": self._memory.health(),
            "trainer": self._trainer,
        }

    def _log_changes(self, record: dict[str, Any]) -> None:
        handover, advice = record["handover"], record["advice"]
        now = {
            "state": (handover["state"], handover["state"] == "unavailable" and handover["reason"]),
            "order": advice and advice["order_number"],
        }
        if now["state"] != self._logged.get("state"):
            log.info("handover", state=handover["state"], reason=handover["reason"])
        if advice and now["order"] != self._logged.get("order"):
            log.info("order", text=advice["text"], safe=advice["safe"])
        self._logged = now
