"""Lines to checked reports."""

from collections.abc import Collection
from typing import NamedTuple

from onboard.events import Line
from onboard.feeds.wrappers import SENDER, SENTENCE, TOO_LONG, checksum, input_of
from onboard.nmea import sentences
from onboard.nmea.ais import decode_payload
from onboard.nmea.reports import Reject, Report

FRAGMENT_TIMEOUT_S = 3.0
_MAX_UNFINISHED = 256
_HEX = {f"{value:02{case}}": value for value in range(256) for case in "xX"}

NO_CHECKSUM = Reject("no checksum")
_BAD_FIELD, _LOST_FRAGMENT = Reject("bad field"), Reject("lost fragment")


class _Unfinished(NamedTuple):
    time_s: float
    parts: list[str]


class Decoder:
    def __init__(self, require_checksum: bool = True, except_from: Collection[str] = ()) -> None:
        self._require_checksum, self._except_from = require_checksum, except_from
        self._unfinished: dict[tuple[str, ...], _Unfinished] = {}

    def decode(self, line: Line, now_s: float = 0.0) -> Report | None:
        """None for a sound sentence that has nothing to tell yet, or nothing of use.

        `now_s` times the fragments of a line that has no time of its own.
        """
        text = line.text
        if not text.isascii() or not SENTENCE.match(text):
            return Reject("too long" if text == TOO_LONG else "not a sentence") if text else None
        body, star, given = text[1:].partition("*")
        if star:
            if _HEX.get(given) != checksum(body):
                return Reject("wrong checksum")
        elif self._require_checksum and input_of(line.source) not in self._except_from:
            return NO_CHECKSUM
        kind = body[2:5]
        try:
            if kind == "VDM" or kind == "VDO":
                return self._ais(line, body.split(","), now_s)
            if kind in sentences.READERS and body[5] == "," and body[0] != "P":
                return sentences.read(kind, body[:2], body[6:].split(","))
        except (ValueError, OverflowError, IndexError):
            return _BAD_FIELD
        return None

    def _ais(self, line: Line, fields: list[str], now_s: float) -> Report | None:
        address, count, number, sequence, channel, payload, fill = fields[:7]
        fill_bits, own = int(fill or 0), address[4] == "O"
        if not 0 <= fill_bits <= 5:
            return _BAD_FIELD
        if count == "1" == number:
            return decode_payload(payload, fill_bits, own)
        if not 1 <= int(number) <= int(count) <= 9:
            return _BAD_FIELD
        now_s = line.clock_s or line.stamp_s or now_s
        key = (line.source, address, count, sequence, channel)
        if number == "1":
            return self._begin(key, payload, now_s)
        key = self._sender_of(key)
        begun = self._unfinished.get(key)
        if begun and int(number) == len(begun.parts) and payload == begun.parts[-1]:
            return Reject("repeated fragment")
        self._unfinished.pop(key, None)
        if not begun or int(number) != len(begun.parts) + 1 or _expired(begun, now_s):
            return _LOST_FRAGMENT
        begun.parts.append(payload)
        if number == count:
            return decode_payload("".join(begun.parts), fill_bits, own)
        self._unfinished[key] = begun
        return None

    def _begin(self, key: tuple[str, ...], payload: str, now_s: float) -> Reject | None:
        earlier = self._unfinished.pop(key, None)
        if len(self._unfinished) >= _MAX_UNFINISHED:
            earlier = self._unfinished.pop(next(iter(self._unfinished)))
        self._unfinished[key] = _Unfinished(now_s, [payload])
        if earlier is None:
            return None
        return Reject("repeated fragment") if earlier.parts == [payload] else _LOST_FRAGMENT

    def _sender_of(self, key: tuple[str, ...]) -> tuple[str, ...]:
        """A group of tag blocks may name its sender only in the first line."""
        if key in self._unfinished:
            return key
        fitting = (
            other
            for other in reversed(self._unfinished)
            if other[1:] == key[1:] and other[0].rpartition(SENDER)[0] == key[0]
        )
        return next(fitting, key)


def _expired(begun: _Unfinished, now_s: float) -> bool:
    return begun.time_s != 0 and abs(now_s - begun.time_s) > FRAGMENT_TIMEOUT_S
