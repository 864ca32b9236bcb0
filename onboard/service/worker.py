"""The engine in a thread of its own, so that a slow slice never holds up reading."""

import threading
import time
from collections.abc import Callable
from queue import SimpleQueue

import structlog

from onboard.engine import Engine
from onboard.events import Command, Event, Line
from onboard.record import Slice

MAX_BACKLOG = 100_000

log = structlog.get_logger()


class Worker:
    """Both callbacks run in the thread.

    `made` gets each slice, the clock at which it fell due and the seconds that it took.
    `obeyed` follows each command.
    """

    def __init__(
        self,
        engine: Engine,
        made: Callable[[list[Slice], float, float], None],
        obeyed: Callable[[], None],
    ) -> None:
        self._engine, self._made, self._obeyed = engine, made, obeyed
        self._batch: list[Event] = []
        self._batches: SimpleQueue[list[Event] | None] = SimpleQueue()
        self._taken = self._done = 0
        self._faults: set[type[Exception]] = set()
        self._thread = threading.Thread(target=self._work, name="engine", daemon=True)
        self._thread.start()

    def take(self, event: Event) -> bool:
        """False when a line is turned away because the engine is too far behind."""
        if isinstance(event, Line) and self._taken - self._done > MAX_BACKLOG:
            return False
        self._taken += 1
        self._batch.append(event)
        if not isinstance(event, Line):  # lines wait for the next tick: waking costs more than they
            self._batches.put(self._batch)
            self._batch = []
        return True

    def stop(self) -> None:
        self._batches.put(self._batch)
        self._batches.put(None)
        self._thread.join(2)

    def _work(self) -> None:
        while (batch := self._batches.get()) is not None:
            for event in batch:
                try:
                    self._feed(event)
                except Exception as fault:  # one bad event must not end the watch
                    if type(fault) not in self._faults:
                        log.exception("the engine failed on an event", input=event)
                    self._faults.add(type(fault))
            self._done += len(batch)

    def _feed(self, event: Event) -> None:
        began_s = time.perf_counter()
        if slices := list(self._engine.feed(event)):
            self._made(slices, event.clock_s or 0.0, time.perf_counter() - began_s)
        if isinstance(event, Command):
            self._obeyed()
