"""A trainer's exercises, each of which starts with an empty picture."""

from onboard.events import VALID_FOR_S, Line
from onboard.feeds.wrappers import SIMULATED
from onboard.nmea.clock import GAP_S
from onboard.service.clock import Clock


class Exercises:
    """Without this, the last exercise's ships would be lost and its GPS would have failed."""

    def __init__(self, clock: Clock) -> None:
        self._clock = clock
        self._latest: Line | None = None

    def part(self, line: Line) -> Line:
        """A new simulator skips the clock over a gap, which the engine and a replay both heed."""
        if not line.source.endswith(SIMULATED):
            return line
        if latest := self._latest:
            silent_s = (line.clock_s or 0) - (latest.clock_s or 0)
            if line.source != latest.source or silent_s > VALID_FOR_S:
                self._clock.skip(2 * GAP_S)
                line = line._replace(clock_s=self._clock())
        self._latest = line
        return line
