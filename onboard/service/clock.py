"""The daemon's own clock."""

import time


class Clock:
    """UTC at the start plus monotonic time since, to the millisecond, so that it never steps."""

    def __init__(self) -> None:
        self.zero_s = time.time() - time.monotonic()
        self.started_s = self()

    def __call__(self) -> float:
        return round((self.zero_s + time.monotonic()) * 1000) / 1000
