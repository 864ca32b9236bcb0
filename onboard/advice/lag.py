"""How long the ship really takes to answer an order, where that is longer than the settings say."""

from collections import deque
from dataclasses import replace

from onboard.geo import signed_deg
from onboard.motion import Handling

LONGEST_S = 30.0  # after this, a turn is the navigator's own idea
_TIMED_DEG = 12.0
_ANSWERED_DEG = 3.0
_TOLERATED_S = 3.0


class Lag:
    def __init__(self, handling: Handling) -> None:
        self.handling = self._configured = handling
        self._timings_s: deque[float] = deque([0.0], maxlen=2)
        self._timing: tuple[float, float, float] | None = None  # order's time, heading then, turn

    @property
    def suspect(self) -> bool:
        """Whether the last order was answered later than is now expected."""
        return self._timings_s[-1] > self.handling.helm_delay_s + _TOLERATED_S

    def start(self, now_s: float, heading_deg: float, ordered_deg: float) -> None:
        """Time an order that is given while she is steady, if it is large enough."""
        turn_deg = signed_deg(ordered_deg - heading_deg)
        if self._timing is None and abs(turn_deg) >= _TIMED_DEG:
            self._timing = now_s, heading_deg, turn_deg

    def watch(self, now_s: float, heading_deg: float) -> None:
        if self._timing is None:
            return
        given_s, from_deg, turn_deg = self._timing
        made_deg = signed_deg(heading_deg - from_deg) * (1 if turn_deg > 0 else -1)
        if not 0 <= now_s - given_s <= LONGEST_S or made_deg < -_ANSWERED_DEG:
            self._timing = None
        elif made_deg > _ANSWERED_DEG:
            self._timing, configured = None, self._configured
            self._timings_s.append(now_s - given_s - made_deg / configured.turn_rate_deg_s)
            # To expect a delay that does not come is dangerous too, so it must show twice running.
            delay_s = round(min(self._timings_s))
            late = delay_s > configured.helm_delay_s + _TOLERATED_S
            self.handling = replace(configured, helm_delay_s=delay_s) if late else configured
