"""When something that reports regularly is overdue."""

import math

_MISSED = 2.5  # of its own intervals
_SAME_REPORT_S = 0.5


class Pulse:
    __slots__ = ("_beat_s", "_intervals_s", "heard_s")

    def __init__(self) -> None:
        self.heard_s = self._beat_s = -math.inf
        self._intervals_s = math.inf, math.inf

    def beat(self, time_s: float) -> None:
        if time_s > self.heard_s:
            self.heard_s = time_s
            if time_s - self._beat_s >= _SAME_REPORT_S:
                self._intervals_s = self._intervals_s[1], time_s - self._beat_s
                self._beat_s = time_s

    @property
    def regular(self) -> bool:
        """It has been heard at least twice."""
        return self._intervals_s[1] < math.inf

    def overdue(self, now_s: float, least_s: float, most_s: float) -> bool:
        """The shorter of the last two intervals counts, so that an outage earns no patience."""
        quiet_s = now_s - self.heard_s
        if quiet_s <= least_s:
            return False
        return quiet_s > most_s or not self.regular or quiet_s > _MISSED * min(self._intervals_s)
