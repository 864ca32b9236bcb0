"""The last minutes of input, kept on disk so that a restart can take up the picture."""

import time
from collections import deque
from contextlib import suppress
from pathlib import Path

import orjson

from onboard.events import SLICE_S, Event, Line, Tick
from onboard.service.clock import Clock

KEPT_S = 380  # a ship sends her name and size every six minutes
MOST_LINES = 60_000  # the start must not wait long for them
FLOOD_LINES = 500 * SLICE_S  # several times what AIS can carry between two saves
BOOT_ID = Path("/proc/sys/kernel/random/boot_id")


class Recent:
    """Lines are dated by the monotonic clock, which holds across a restart but not a reboot.

    A computer that has just booted may not know how long it was off, so it takes up nothing.
    """

    def __init__(self, folder: Path, clock: Clock) -> None:
        self._folder, self._clock = folder, clock
        self._boot = BOOT_ID.read_text().strip()
        self._waiting: deque[Line] = deque(maxlen=FLOOD_LINES)

    def add(self, line: Line) -> None:
        self._waiting.append(line)

    def save(self) -> None:
        """A failure only costs the next start its picture, and the start says that it has none."""
        lines = [tuple(self._waiting.popleft()) for _ in range(len(self._waiting))]
        if not 0 < len(lines) < FLOOD_LINES:  # part of a flood would pass for the whole picture
            return
        files = self._files()
        with suppress(OSError):
            if not files[-1].exists():
                self._folder.mkdir(parents=True, exist_ok=True)
                for old in set(self._folder.glob("recent-*.jsonl")) - set(files):
                    old.unlink()
            with files[-1].open("ab") as file:
                file.write(b"\n" + orjson.dumps([self._clock.zero_s, lines]))

    def load(self) -> list[Event]:
        """What was heard lately, by this run's clock, and then the present."""
        now_s, lines = self._clock(), list[Event]()
        for path in self._files():
            with suppress(OSError):
                for batch in path.read_bytes().splitlines():
                    lines += (line for line in self._lines(batch) if self._fresh(line, now_s))
        return [*lines[-MOST_LINES:], Tick(now_s)] if lines else []

    def _lines(self, batch: bytes) -> list[Line]:
        try:
            zero_s, rows = orjson.loads(batch)
            shift_s = self._clock.zero_s - zero_s
            return [Line(*row[:3], round(row[3] + shift_s, 3)) for row in rows]  # type: ignore[call-arg]
        except ValueError, TypeError, LookupError:  # torn by a kill or a full disk
            return []

    @staticmethod
    def _fresh(line: Line, now_s: float) -> bool:
        return 0 <= now_s - (line.clock_s or 0) <= KEPT_S

    def _files(self) -> list[Path]:
        period = int(time.monotonic() // KEPT_S)
        return [self._folder / f"recent-{self._boot}-{n}.jsonl" for n in (period - 1, period)]
