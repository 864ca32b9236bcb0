"""Keeps the recording on disk from its own thread, so that a slow or full disk stalls nothing."""

import os
import re
import shutil
import threading
import time
import uuid
import zlib
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

import structlog

from onboard.events import Event, Tick
from onboard.feeds import recording
from onboard.feeds.links import cause

FLUSH_S = 0.5
FILE_S = 3600
# Half a minute, counted in the daemon's ticks: a pause of the whole process is no stuck disk.
STUCK_TICKS = 150
KEEP_FREE_BYTES = 200e6
_OURS = re.compile(r"ferrypilot-(\d{6,})-\d{8}T\d{6}Z\.nmea\.gz")

log = structlog.get_logger()


class _File:
    """A gzip file that is complete, and on the disk, after every write."""

    def __init__(self, path: Path) -> None:
        self.path, self.opened_s = path, time.monotonic()
        self.size = self._body_size = 0
        self._file = path.open("xb", buffering=0)
        self._deflater = zlib.compressobj(4, wbits=recording.GZIP_WBITS)

    def write(self, text: bytes, make_room: Callable[[int], None]) -> None:
        body = self._deflater.compress(text) + self._deflater.flush(zlib.Z_SYNC_FLUSH)
        data = body + self._deflater.copy().flush()  # an ending, for the next write to replace
        make_room(self._body_size + len(data))
        self.size = self._file.seek(self._body_size)
        while data:
            written = self._file.write(data)
            self.size, data = self.size + written, data[written:]
        os.fsync(self._file.fileno())
        self._body_size += len(body)

    def close(self) -> None:
        self._file.close()
        if not self._body_size:
            self.path.unlink()


class Recorder:
    """`header` makes a file's first line from the name of the run."""

    def __init__(self, folder: Path, budget_mb: float, header: Callable[[str], bytes]) -> None:
        self.folder, self._budget = folder, budget_mb * 1e6
        self._header = header
        self._run = uuid.uuid4().hex
        self._waiting: deque[Event | bytes] = deque()
        self._file: _File | None = None
        self._header_size = 0
        self._older: dict[Path, int] = {}  # sizes, oldest first
        self._used = 0
        self._free: int | None = None
        self._fault: str | None = None
        self._ticks_unflushed = 0
        self._gap = False
        self._stop = threading.Event()
        self._thread = threading.Thread(target=self._keep, name="recorder", daemon=True)

    def start(self) -> None:
        self.flush()  # the first header must hold the state from before any event
        self._thread.start()

    def stop(self) -> None:
        self._stop.set()
        self._thread.join(3)

    def add(self, item: Event | bytes) -> None:
        """Queue an event or a finished line. Any thread may call this."""
        self._ticks_unflushed += type(item) is Tick
        if self._stuck:
            self._gap = True
        else:
            self._waiting.append(item)

    @property
    def _stuck(self) -> bool:
        return self._ticks_unflushed > STUCK_TICKS

    @property
    def fault(self) -> str | None:
        return "the disk does not answer" if self._stuck else self._fault

    def health(self) -> dict[str, Any]:
        fault = self.fault
        return {
            "state": "failed" if fault else "recording",
            "detail": fault or "",
            "used_mb": round(self._used / 1e6, 1),
            "budget_mb": self._budget / 1e6,
            "free_mb": None if self._free is None else round(self._free / 1e6, 1),
        }

    def _keep(self) -> None:
        while not self._stop.wait(FLUSH_S):
            self.flush()
        self.flush()
        self._close()

    def flush(self) -> None:
        items = [self._waiting.popleft() for _ in range(len(self._waiting))]
        text = b"".join(i if isinstance(i, bytes) else recording.encode(i) for i in items)
        fault = None
        try:
            self._current().write(text, self._make_room)
        except OSError as error:
            fault, self._gap = cause(error), True
        if fault != self._fault:
            report = log.error if fault else log.info
            report("recorder failed" if fault else "recording", folder=self.folder, cause=fault)
        self._fault, self._ticks_unflushed = fault, 0
        if self._gap:  # events are missing, so what follows must be replayed as a run of its own
            self._gap, self._run = False, uuid.uuid4().hex
            self._close()

    def _current(self) -> _File:
        if file := self._file:
            full = file.size - self._header_size > self._budget / 10
            if not full and time.monotonic() - file.opened_s < FILE_S and file.path.exists():
                return file
        self._close()
        self.folder.mkdir(parents=True, exist_ok=True)
        # Files are numbered because the computer's clock may go backwards.
        numbered = sorted(
            (int(found[1]), path)
            for path in self.folder.iterdir()
            if (found := _OURS.fullmatch(path.name))
        )
        self._older = {path: path.lstat().st_size for _, path in numbered}
        number = numbered[-1][0] + 1 if numbered else 1
        stamp = time.strftime("%Y%m%dT%H%M%SZ", time.gmtime())
        self._file = file = _File(self.folder / f"ferrypilot-{number:06d}-{stamp}.nmea.gz")
        file.write(self._header(self._run), self._make_room)
        self._header_size = file.size
        folder = os.open(self.folder, os.O_RDONLY)
        try:
            os.fsync(folder)  # or a power cut could lose the name, and the file with it
        finally:
            os.close(folder)
        return file

    def _make_room(self, size: int) -> None:
        """Delete our oldest files until the present one can grow to `size`."""
        self._used = sum(self._older.values()) + size
        self._free = shutil.disk_usage(self.folder).free
        # When something else fills the disk we give way, but not with all that we have.
        while self._older and (
            self._used > self._budget
            or (self._free < KEEP_FREE_BYTES and self._used > self._budget / 5)
        ):
            path = next(iter(self._older))
            freed = self._older.pop(path)
            self._used -= freed
            if not path.is_symlink() and recording.is_recording(path):
                path.unlink()
                self._free += freed

    def _close(self) -> None:
        if self._file:
            with suppress(OSError):
                self._file.close()
        self._file = None
