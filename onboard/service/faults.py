"""Failures of the disk and the broker, as the events that raise their alerts."""

from collections.abc import Iterator, Mapping

from onboard.events import SLICE_S, ServiceFault

CONFIRM_S = 2 * SLICE_S  # a broker that restarts is back sooner, and is no news
_WORDS = {
    "recorder": "Nothing is being recorded: {}",
    "state_file": "A restart would forget the destination and any takeover: {}",
    "broker": "Advice is not reaching other equipment: {}",
}


class Faults:
    def __init__(self) -> None:
        self._since_s: dict[str, float] = {}
        self._raised: set[str] = set()

    def changes(self, causes: Mapping[str, str | None], now_s: float) -> Iterator[ServiceFault]:
        """`causes` has why each part is failing now, or None."""
        for part, cause in causes.items():
            if cause is None:
                self._since_s.pop(part, None)
                if part in self._raised:
                    self._raised.remove(part)
                    yield ServiceFault(part, None, now_s)
                continue
            lasted_s = now_s - self._since_s.setdefault(part, now_s)
            if lasted_s >= CONFIRM_S and part not in self._raised:
                self._raised.add(part)
                yield ServiceFault(part, _WORDS[part].format(cause), now_s)
