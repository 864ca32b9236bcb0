"""Logs, recordings and track history, played through the engine."""

import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path

from onboard.config import Settings, checked
from onboard.config.changes import changed_settings
from onboard.config.vessel import Models
from onboard.engine import Engine, Slice
from onboard.errors import UserError
from onboard.events import SLICE_S, Event
from onboard.feeds.logs import read_logs
from onboard.feeds.recording import Run, split_runs
from onboard.replay.window import Window

Reader = Callable[[Sequence[Path]], Iterable[Event]]


class Playback:
    """Iterate for the slices. Without `settings`, a recording plays with those stored in it.

    `read` gives the events of files that are no recordings.
    """

    def __init__(
        self,
        paths: Sequence[Path],
        settings: Settings | None = None,
        *,
        mmsi: int | None = None,
        changes: Sequence[str] = (),
        window: Window | None = None,
        read: Reader = read_logs,
        summary: bool = False,
        explains: bool = True,
        warn: Callable[[str], object] = lambda text: None,
    ) -> None:
        self._runs, self._settings, self._warn = split_runs(paths), settings, warn
        self._changes = [*changes, *([f"ship.mmsi={mmsi}"] if mmsi else [])]
        self._window, self._read = window or Window(), read
        self._summary, self._explains = summary, explains
        self.engine = self._engine(self._runs[0])  # the one that made the latest slice
        self.lacks: list[str] = []

    def __iter__(self) -> Iterator[Slice]:
        first_s, shown = None, False
        for item in self._slices():
            if first_s is None:
                first_s, self._window = item.time_s, self._window.dated(item.time_s)
            if item.time_s > self._window.end_s:
                break
            if item.time_s >= self._window.start_s:
                shown = True
                yield item
        if first_s is not None and not shown:
            self.lacks.append(self._window.missed(first_s))

    def _slices(self) -> Iterator[Slice]:
        for number, run in enumerate(self._runs):
            if number:
                self.engine = self._engine(run)
            feed = self.engine.feed
            for event in self._read(run.paths):
                if slices := feed(event):
                    yield from slices
            if run.name is None:  # the daemon's own engine never finished
                yield from self.engine.finish()
            self.lacks += [text for text in self.engine.lacks() if text not in self.lacks]

    def _engine(self, run: Run) -> Engine:
        path, opening = run.paths[0], run.opening()
        if opening is None:
            return self._started(self._settings or Settings())
        settings = self._settings or checked(Settings, opening.settings, path)
        try:
            engine = self._started(settings)
        except UserError as error:
            if self._settings or settings.models == Models():
                raise
            engine = self._started(settings.model_copy(update={"models": Models()}))
            self._warn(f"{error}; the shipped models stand in for those that {path} names")
        for name, version in engine.versions.items():
            if version and opening.versions.get(name) not in (None, version):
                self._warn(
                    f"{path} was recorded with {name} model {opening.versions[name]}, "
                    f"not {version}: the advice may differ from what the bridge saw"
                )
        if opening.recalled:
            engine.recall(opening.recalled)
        return engine

    def _started(self, settings: Settings) -> Engine:
        settings = changed_settings(settings, self._changes)
        return Engine(settings, summary=self._summary, explains=self._explains)


def paced(slices: Iterable[Slice], speed: float) -> Iterator[Slice]:
    """At a multiple of real time. A gap in the log takes no longer than one slice."""
    due = None
    for item in slices:
        now = time.monotonic()
        due = now if due is None else max(now, due + SLICE_S / speed)
        time.sleep(due - now)
        yield item
