"""The daemon's own clock."""

import time


class Clock:
    """UTC at the start plus monotonic time since, to the millisecond, so that it never steps."""

    def __init__(self) -> None:
        self.zero_s = time.time() - time.monotonic()
        self.started_s = self()

    def skip(self, seconds: float) -> None:
        """For a trainer only."""
        self.zero_s += seconds
        self.started_s += seconds

    def __call__(self) -> float:
        return round((self.zero_s + time.monotonic()) * 1000) / 1000
