"""How late one receiver's fixes arrive, judged by the time that each carries."""

import math

from onboard.geo import metres_per_degree
from onboard.nmea.reports import Gnss

DAY_S = 86_400
GAP_S = 600.0  # a longer silence starts the picture afresh
JITTER_S = 1.5  # stamps in whole seconds, and a busy serial line
_CLOCK_DRIFT = 0.001  # ten times that of a poor crystal
_SAME_PLACE_M = 20.0


class Delay:
    """The promptest fix so far sets the standard, so a clock that is merely wrong is not late."""

    def __init__(self) -> None:
        self.offset_s: float | None = None  # the receiver's time of day less steady time
        self._last = 0.0, 0.0, 0.0, 0.0  # when it came, the time that it gave, and where

    def of(self, now_s: float, report: Gnss) -> float:
        """Zero for a prompt fix, and for a report with no time or place."""
        _, _, said_s, _, lat, lon, speed_mps, _, _ = report
        if said_s is None or lat is None or lon is None:
            return 0.0
        came_s, said_before_s, lat_before, lon_before = self._last
        self._last = now_s, said_s, lat, lon
        if self.offset_s is not None:
            self.offset_s -= _CLOCK_DRIFT * max(now_s - came_s, 0.0)
            delay_s = math.remainder(now_s + self.offset_s - said_s, DAY_S)
            if 0 <= delay_s <= JITTER_S:
                return 0.0
            if 0 < delay_s <= GAP_S:
                back_s = math.remainder(said_before_s - said_s, DAY_S)
                if back_s <= 0:
                    return delay_s
                # Time ran backwards. If the ship did not go back with it, the clock was set.
                east_m, north_m = metres_per_degree(lat)
                moved_m = math.hypot((lon - lon_before) * east_m, (lat - lat_before) * north_m)
                if moved_m > max(_SAME_PLACE_M, back_s * (speed_mps or 0) / 2):
                    return delay_s
        self.offset_s = said_s - now_s
        return 0.0
