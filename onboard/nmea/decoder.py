"""Lines to checked reports."""

from collections.abc import Collection
from functools import lru_cache
from typing import NamedTuple

from onboard.events import Line
from onboard.feeds.wrappers import REFUSED, SENDER, SENTENCE, TOO_LONG, checksum, input_of
from onboard.nmea import sentences
from onboard.nmea.ais import ARMOUR, decode_payload
from onboard.nmea.reports import Reject, Report
from onboard.nmea.ttd import decode_targets

FRAGMENT_TIMEOUT_S = 3.0
_MAX_UNFINISHED = 256
_FILL_BITS = {"": 0} | {str(bits): bits for bits in range(6)}
_ENDINGS = {f"*{value:02{case}}": value for value in range(256) for case in "xX"}
_STAND_INS = {TOO_LONG: "too long", REFUSED: "simulated"}

NO_CHECKSUM = Reject("no checksum")
_BAD_FIELD, _LOST_FRAGMENT = Reject("bad field"), Reject("lost fragment")


class _Unfinished(NamedTuple):
    time_s: float
    parts: list[str]


class _Fragment(NamedTuple):
    address: str
    total: str
    number: str
    sequence: str
    channel: str
    payload: str
    fill_bits: int


def _read(text: str) -> Report | _Fragment | None:
    body = text[1:-3]
    if _ENDINGS.get(text[-3:]) != checksum(body) or text[0] not in "$!" or not text.isascii():
        if text.isascii() and SENTENCE.match(text):
            return Reject("wrong checksum")
        return Reject(_STAND_INS.get(text, "not a sentence")) if text else None
    kind = body[2:6]
    try:
        if kind == "VDM," or kind == "VDO,":
            address, count, number, sequence, channel, payload, fill = body.split(",")[:7]
            fill_bits = _FILL_BITS[fill]
            if count == "1" == number:
                return decode_payload(payload, fill_bits, kind == "VDO,")
            if not 1 <= int(number) <= int(count) <= 9:
                return _BAD_FIELD
            return _Fragment(address, count, number, sequence, channel, payload, fill_bits)
        if kind == "TTD,":
            address, count, number, sequence, payload, fill = body.split(",")[:6]
            count, number = str(int(count, 16)), str(int(number, 16))
            if not 1 <= int(number) <= int(count):
                return _BAD_FIELD
            if count == "1":
                return _unpack(address, payload, _FILL_BITS[fill])
            return _Fragment(address, count, number, sequence, "", payload, _FILL_BITS[fill])
        if kind in sentences.READERS and body[0] != "P":
            return sentences.read(kind, body[:2], body[6:].split(","))
    except ValueError, OverflowError, KeyError:
        return _BAD_FIELD
    return None


def _unpack(address: str, payload: str, fill_bits: int) -> Report:
    if address[2:] != "TTD":
        return decode_payload(payload, fill_bits, address[2:] == "VDO")
    if payload and not ARMOUR.fullmatch(payload):
        return _BAD_FIELD
    return decode_targets(address[:2], payload, fill_bits)


_read_again = lru_cache(maxsize=256)(_read)


class Decoder:
    def __init__(self, require_checksum: bool = True, except_from: Collection[str] = ()) -> None:
        self._require_checksum, self._except_from = require_checksum, except_from
        self._unfinished: dict[tuple[str, ...], _Unfinished] = {}

    def decode(self, line: Line, now_s: float = 0.0) -> Report | None:
        """None for a sound sentence that has nothing to tell yet, or nothing of use.

        `now_s` times the fragments of a line that has no time of its own.
        """
        text = line.text
        if "*" not in text and SENTENCE.match(text):
            if self._require_checksum and input_of(line.source) not in self._except_from:
                return NO_CHECKSUM
            text = f"{text}*{checksum(text[1:]):02X}"
        # Instruments repeat themselves a great deal; AIS never does.
        found = _read(text) if text[:1] == "!" else _read_again(text)
        if type(found) is not _Fragment:
            return found  # type: ignore[return-value]
        return self._assemble(line.source, found, line.clock_s or line.stamp_s or now_s)

    def _assemble(self, source: str, fragment: _Fragment, now_s: float) -> Report | None:
        address, count, number, sequence, channel, payload, fill_bits = fragment
        key: tuple[str, ...] = (source, address, count, sequence, channel)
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
            return _unpack(address, "".join(begun.parts), fill_bits)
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
