"""Progress on standard error: a bar on a terminal, and an occasional line in a log."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from onboard.shore.history.load import progress_bars

LINE_EVERY_S = 15


@contextmanager
def progress(doing: str, total: int | None = None) -> Iterator[Callable[[], None]]:
    """Call what this gives once for each step done."""
    with progress_bars() as bars:
        task, done, told_s = bars.add_task(doing, total=total), 0, time.monotonic()

        def advance() -> None:
            nonlocal done, told_s
            done += 1
            bars.advance(task)
            if bars.disable and time.monotonic() > told_s + LINE_EVERY_S:
                told_s = time.monotonic()
                print(f"{doing}: {done:,} of {total:,}", file=sys.stderr)

        yield advance
