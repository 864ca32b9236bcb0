"""Logs and recordings, played through the engine."""

import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path

from onboard.config import Settings
from onboard.engine import Engine, Slice
from onboard.errors import UserError
from onboard.events import SLICE_S
from onboard.feeds.logs import read_logs
from onboard.feeds.recording import Run, read_header, split_runs


class Playback:
    """Iterate for the slices. Without `settings`, a recording plays with those stored in it."""

    def __init__(
        self,
        paths: Sequence[Path],
        settings: Settings | None = None,
        *,
        mmsi: int | None = None,
        brief: bool = False,
        explains: bool = True,
        warn: Callable[[str], object] = lambda text: None,
    ) -> None:
        self._runs, self._settings, self._mmsi, self._warn = split_runs(paths), settings, mmsi, warn
        self._brief, self._explains = brief, explains
        self.engine = self._engine(self._runs[0])  # the one that made the latest slice
        self.lacks: list[str] = []

    def __iter__(self) -> Iterator[Slice]:
        for number, run in enumerate(self._runs):
            if number:
                self.engine = self._engine(run)
            feed = self.engine.feed
            for event in read_logs(run.paths):
                if slices := feed(event):
                    yield from slices
            if run.name is None:  # the daemon's own engine never finished
                yield from self.engine.finish()
            self.lacks += [text for text in self.engine.lacks() if text not in self.lacks]

    def _engine(self, run: Run) -> Engine:
        stored = run.settings() if self._settings is None and run.name is not None else None
        settings = self._settings or stored or Settings()
        if self._mmsi is not None:
            ship = settings.ship.model_copy(update={"mmsi": self._mmsi})
            settings = settings.model_copy(update={"ship": ship})
        try:
            engine = Engine(settings, brief=self._brief, explains=self._explains)
        except UserError as error:
            if stored is None:
                raise
            raise UserError(f"{error}; the recording names it, so give --config") from None
        recorded = (read_header(run.paths[0]) or {}).get("models") or {}
        for name, version in engine.versions.items():
            if version and recorded.get(name) not in (None, version):
                self._warn(
                    f"{run.paths[0]} was recorded with {name} model {recorded[name]}, "
                    f"not {version}: the advice may differ from what the bridge saw"
                )
        return engine


def paced(slices: Iterable[Slice], speed: float) -> Iterator[Slice]:
    """At a multiple of real time. A gap in the log takes no longer than one slice."""
    due = None
    for item in slices:
        now = time.monotonic()
        due = now if due is None else max(now, due + SLICE_S / speed)
        time.sleep(due - now)
        yield item
