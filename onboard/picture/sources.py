"""What each input carries, and whether it is alive."""

import math
from collections import Counter
from dataclasses import dataclass, field
from typing import Any

from onboard.events import SLICE_S, SourceChange
from onboard.feeds.wrappers import LOG, input_of
from onboard.nmea.decoder import NO_CHECKSUM

SILENT_S = 30.0
_MAX_KINDS = 64
_MAX_SOURCES = 256
_MAX_SENDERS = 4096
_GARBAGE = ("not a sentence", "too long", "wrong checksum", NO_CHECKSUM.cause)


@dataclass(slots=True)
class Source:
    name: str
    kinds: dict[str, int] = field(default_factory=dict)  # sound sentences by type
    rejects: Counter[str] = field(default_factory=Counter)
    fault: str | None = None  # why it is down
    in_slice: int = 0
    opened_s: float | None = None
    heard_s: float = -math.inf
    garbled_s: float = -math.inf
    ais_s: float = -math.inf
    own_reports_s: tuple[float, float] = (-math.inf, -math.inf)  # the last two VDO

    def hear(self, time_s: float, text: str, cause: str | None) -> None:
        self.in_slice += 1
        self.fault = None
        if cause is not None:
            self.rejects[cause] += 1
            if cause in _GARBAGE:
                self.garbled_s = time_s
                return
        if time_s > self.heard_s:
            self.heard_s = time_s
        kind = text[3:6]
        if kind in self.kinds:
            self.kinds[kind] += 1
        elif text[1:2] != "P" and kind.isalpha() and len(self.kinds) < _MAX_KINDS:
            self.kinds[kind] = 1

    def hear_ais(self, time_s: float, own_report: bool) -> None:
        if time_s > self.ais_s:
            self.ais_s = time_s
        if own_report and time_s >= self.own_reports_s[1] + 0.5:
            self.own_reports_s = self.own_reports_s[1], time_s

    def transponder_alive(self, now_s: float) -> bool | None:
        """None if it has not been sending VDO. Some send it only as often as they transmit."""
        before_s, last_s = self.own_reports_s
        if before_s == -math.inf:
            return None
        patience_s = max(SILENT_S, min(2.5 * (last_s - before_s), 450.0))
        return self.fault is None and now_s - self.ais_s < patience_s

    def state(self, now_s: float) -> tuple[str, str]:
        if self.fault is not None:
            return "down", self.fault
        quiet_s = now_s - self.heard_s
        if now_s - self.garbled_s <= SLICE_S and quiet_s > 2 * SLICE_S:
            return "garbled", self.garbage()
        if quiet_s < SILENT_S:
            return "ok", ""
        if self.opened_s is not None and now_s - self.opened_s < SILENT_S:
            return "waiting", "nothing received yet"
        return "silent", "nothing received"

    def garbage(self) -> str:
        if self.rejects[NO_CHECKSUM.cause] > self.rejects["not a sentence"]:
            return f"sends {self.checksum_advice()}"
        return "bytes but no valid sentences"

    def checksum_advice(self) -> str:
        table = "[tracking]" if self.name == LOG else "its [[inputs]] table"
        return f"no checksums; to accept that, set require_checksum = false in {table}"


class Sources(dict[str, Source]):
    """By sender. The senders on one input share its record."""

    def __init__(self) -> None:
        self.by_name: dict[str, Source] = {}

    def __missing__(self, sender: str) -> Source:
        if len(self) > _MAX_SENDERS:
            self.clear()
        name = input_of(sender) if len(self.by_name) < _MAX_SOURCES else "others"
        source = self[sender] = self.by_name.setdefault(name, Source(name))
        return source

    def change(self, time_s: float, event: SourceChange) -> None:
        source = self[event.source]
        source.fault = None if event.up else event.detail or "closed"
        source.opened_s = time_s

    def restart(self) -> None:
        """Keep the counts, and forget the times."""
        self.clear()
        self.by_name = {
            name: Source(name, source.kinds, source.rejects)
            for name, source in self.by_name.items()
        }

    def ais_heard_s(self) -> float:
        alive = (source.ais_s for source in self.by_name.values() if source.fault is None)
        return max(alive, default=-math.inf)

    def dead_transponder(self, now_s: float) -> str | None:
        """The source that was sending VDO and has stopped, unless another sends it too."""
        alive = {name: source.transponder_alive(now_s) for name, source in self.by_name.items()}
        if any(alive.values()):
            return None
        return next((name for name, state in alive.items() if state is False), None)

    def end_slice(self, now_s: float) -> dict[str, Any]:
        rows: list[dict[str, Any]] = []
        rejects: dict[str, int] = {}
        for source in self.by_name.values():
            state, detail = source.state(now_s)
            rows.append(
                {
                    "name": source.name,
                    "state": state,
                    "detail": detail,
                    "rate_hz": source.in_slice / SLICE_S,
                    "sentences": dict(source.kinds),
                    "rejects": dict(source.rejects),
                }
            )
            source.in_slice = 0
            for cause, count in source.rejects.items():
                rejects[cause] = rejects.get(cause, 0) + count
        return {"sources": rows, "rejects": rejects}
