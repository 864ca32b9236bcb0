"""What each input carries, and whether it is alive."""

import math
from collections import Counter
from dataclasses import dataclass, field
from typing import Any

from onboard.events import SLICE_S, SourceChange
from onboard.feeds.wrappers import LOG, input_of
from onboard.nmea.decoder import NO_CHECKSUM
from onboard.picture.integrity.pulse import Pulse

SILENT_S = 30.0
RADAR_KINDS = frozenset({"TTM", "TLL", "TTD"})
_SLOWEST_S = 450.0  # a transponder may speak only as often as it transmits
_GARBLED_SHARE = 0.2
_SHARE_KEPT = 0.75  # of the counts behind the reject share, at each slice
_MAX_KINDS = 64
_MAX_SOURCES = 256
_MAX_SENDERS = 4096
_NOT_A_SENTENCE, _SIMULATED = "not a sentence", "simulated"
_GARBAGE = (_NOT_A_SENTENCE, "too long", "wrong checksum", NO_CHECKSUM.cause, _SIMULATED)


@dataclass(slots=True)
class Source:
    name: str
    address: str = ""
    kinds: dict[str, int] = field(default_factory=dict)  # sound sentences by type
    rejects: Counter[str] = field(default_factory=Counter)
    fault: str | None = None  # why it is down
    condition: tuple[str, str] = ("waiting", "")  # its state and the detail, at the last slice
    reject_share: float = 0.0
    in_slice: int = 0
    opened_s: float | None = None
    garbled_s: float = -math.inf
    simulated_s: float = -math.inf
    ais_s: float = -math.inf
    pulse: Pulse = field(default_factory=Pulse)  # of sound sentences
    own_reports: Pulse = field(default_factory=Pulse)  # of VDO
    _lines: float = 0.0
    _garbage: float = 0.0

    def hear(self, time_s: float, text: str, cause: str | None) -> None:
        self.in_slice += 1
        self.fault = None
        if cause is not None:
            self.rejects[cause] += 1
            if cause in _GARBAGE:
                self.garbled_s = time_s
                # A logger writes much else between the sentences.
                self._garbage += self.name != LOG or cause != _NOT_A_SENTENCE
                if cause == _SIMULATED:
                    self.simulated_s = time_s
                return
        if time_s > self.pulse.heard_s:
            self.pulse.beat(time_s)
        kind = text[3:6]
        if kind in self.kinds:
            self.kinds[kind] += 1
        elif text[1:2] != "P" and kind.isalpha() and len(self.kinds) < _MAX_KINDS:
            self.kinds[kind] = 1

    def hear_ais(self, time_s: float, own_report: bool) -> None:
        if time_s > self.ais_s:
            self.ais_s = time_s
        if own_report:
            self.own_reports.beat(time_s)

    def transponder_alive(self, now_s: float) -> bool | None:
        """None if it has not been sending VDO."""
        if not self.own_reports.regular:
            return None
        quiet_until_s = self.own_reports.heard_s + now_s - self.ais_s  # any AIS shows life
        overdue = self.own_reports.overdue(quiet_until_s + 1e-3, SILENT_S, _SLOWEST_S)
        return self.fault is None and not overdue

    def refused(self, now_s: float) -> bool:
        return now_s - self.simulated_s < SILENT_S

    def end_slice(self, now_s: float) -> dict[str, Any]:
        self._lines += self.in_slice
        self.reject_share = round(self._garbage / self._lines, 2) if self._lines >= 1 else 0.0
        state, detail = self.condition = self._condition(now_s)
        rate_hz, self.in_slice = self.in_slice / SLICE_S, 0
        self._lines, self._garbage = _SHARE_KEPT * self._lines, _SHARE_KEPT * self._garbage
        return {
            "name": self.name,
            "address": self.address,
            "state": state,
            "detail": detail,
            "rate_hz": rate_hz,
            "reject_share": self.reject_share,
            "sentences": dict(self.kinds),
            "rejects": dict(self.rejects),
        }

    def _condition(self, now_s: float) -> tuple[str, str]:
        if self.fault is not None:
            return "down", self.fault
        if self.refused(now_s):
            return "garbled", "simulated sentences are refused: only a trainer takes them"
        if now_s - self.garbled_s < SILENT_S:
            if self.garbled_s - self.pulse.heard_s > 2 * SLICE_S:
                return "garbled", self.garbage()
            # One bad line among a few is no pattern, and a fault that has begun is slow to end.
            least = _GARBLED_SHARE / (2 if self.condition[0] == "garbled" else 1)
            if self._garbage >= 4 and self.reject_share >= least:
                return "garbled", self.garbage(
                    f"{round(self.reject_share, 1):.0%} of lines are damaged"
                )
        if not self.pulse.overdue(now_s + 1e-3, SILENT_S, _SLOWEST_S):
            return "ok", ""
        if self.opened_s is not None and now_s - self.opened_s < SILENT_S:
            return "waiting", "nothing received yet"
        return "silent", "has fallen silent" if self.kinds else "nothing received"

    def garbage(self, what: str = "bytes but no valid sentences") -> str:
        if (
            self.rejects[NO_CHECKSUM.cause]
            > self.rejects[_NOT_A_SENTENCE] + self.rejects["wrong checksum"]
        ):
            return f"sends {self.checksum_advice()}"
        if not self.address.startswith("serial"):
            return what
        return f"{what}: check the baud rate and the wiring"

    def checksum_advice(self) -> str:
        table = "[tracking]" if self.name == LOG else "its [[inputs]] table"
        return f"no checksums; to accept that, set require_checksum = false in {table}"


class Sources(dict[str, Source]):
    """By sender. The senders on one input share its record."""

    def __init__(self, addresses: dict[str, str]) -> None:
        self._addresses = addresses
        self.by_name: dict[str, Source] = {}

    def __missing__(self, sender: str) -> Source:
        if len(self) > _MAX_SENDERS:
            self.clear()
        name = input_of(sender) if len(self.by_name) < _MAX_SOURCES else "others"
        source = self[sender] = self.by_name.setdefault(
            name, Source(name, self._addresses.get(name, ""))
        )
        return source

    def change(self, time_s: float, event: SourceChange) -> None:
        source = self[event.source]
        source.fault = None if event.up else event.detail or "closed"
        source.opened_s = time_s

    def restart(self, time_s: float) -> None:
        """Keep the counts, and forget the times."""
        self.clear()
        self.by_name = {
            name: Source(
                name, source.address, source.kinds, source.rejects, source.fault, opened_s=time_s
            )
            for name, source in self.by_name.items()
        }

    def ais_heard_s(self, *, even_if_down: bool = False) -> float:
        heard = (one.ais_s for one in self.by_name.values() if even_if_down or one.fault is None)
        return max(heard, default=-math.inf)

    def dead_transponder(self, now_s: float) -> Source | None:
        """The source that was sending VDO and has stopped, unless another sends it too."""
        dead = None
        for source in self.by_name.values():
            if alive := source.transponder_alive(now_s):
                return None
            dead = dead or (source if alive is False else None)
        return dead

    def end_slice(self, now_s: float) -> dict[str, Any]:
        rejects: dict[str, int] = {}
        for source in self.by_name.values():
            for cause, count in source.rejects.items():
                rejects[cause] = rejects.get(cause, 0) + count
        rows = [source.end_slice(now_s) for source in self.by_name.values()]
        return {"sources": rows, "rejects": rejects}
