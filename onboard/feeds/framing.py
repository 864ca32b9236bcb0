"""Bytes to lines, with bounded buffers, kept apart for each sender."""

import re
from collections.abc import Hashable
from dataclasses import dataclass, field

from onboard.feeds.wrappers import JOINT, NOISE_BYTES

MAX_LINE_BYTES = 1024
MAX_SENDERS = 256
MAX_NUMBERED = 16
SENDER_GONE_S = 30.0

_IEC_61162_450 = b"UdPbC\0"
_JOINT = re.compile(JOINT.pattern.encode())
_TEXT = bytes(range(32, 127))
_STARTED = re.compile(rb"[$!]")
_FINISHED = re.compile(rb"[$!][^$!\\*]*\*[0-9A-Fa-f]{2}\0*\Z")


class Framer:
    """One stream. An endless line comes out in pieces, so that it is counted and never hoarded."""

    def __init__(self) -> None:
        self._rest = b""
        self._unended = False  # this sender is known to leave out line ends

    def lines(self, data: bytes) -> list[bytes]:
        data, joints = _JOINT.subn(rb"\1\n", self._rest + data)
        *whole, rest = data.replace(b"\r", b"\n").split(b"\n")
        if whole:
            self._unended = joints == len(whole)
        overflow = len(rest) - len(rest) % MAX_LINE_BYTES
        if self._unended and _FINISHED.search(rest):
            overflow = len(rest)
        elif (
            len(rest.translate(None, _TEXT)) >= NOISE_BYTES
        ):  # at a wrong baud rate no line may ever end
            overflow = max(overflow, len(rest.rstrip(_TEXT)))
        whole.append(rest[:overflow])
        self._rest = rest[overflow:]
        return [
            line[at : at + MAX_LINE_BYTES]
            for line in whole
            for at in range(0, len(line), MAX_LINE_BYTES)
        ]

    def datagram_lines(self, data: bytes) -> list[bytes]:
        """Datagrams get lost, and many senders leave out the line end."""
        if data.startswith(_IEC_61162_450):
            data = b"\n" + data.removeprefix(_IEC_61162_450)
        elif data[:1] in b"$!\\" and data and _STARTED.search(self._rest):
            data = b"\n" + data
        found = self.lines(data)
        if _FINISHED.search(self._rest):
            found.append(self._rest.rstrip(b"\0"))
            self._rest = b""
        return found


@dataclass(slots=True)
class _Sender:
    heard_s: float
    framer: Framer = field(default_factory=Framer)
    number: int | None = None


class Senders:
    """Everyone who sends to one UDP port, numbered from 1 so that their reports stay apart."""

    def __init__(self) -> None:
        self._known: dict[Hashable, _Sender] = {}  # the longest silent comes first

    def lines(self, address: Hashable, data: bytes, now_s: float) -> tuple[int, list[bytes]]:
        returning = self._known.pop(address, None)
        sender = returning or _Sender(now_s)
        number = sender.number or self._free_number(now_s)
        # Some programs open a new socket for each datagram: only one that returns keeps a number.
        sender.heard_s, sender.number = now_s, number if returning else None
        self._known[address] = sender
        return number, sender.framer.datagram_lines(data)

    def _free_number(self, now_s: float) -> int:
        for address, sender in list(self._known.items()):
            if now_s - sender.heard_s < SENDER_GONE_S and len(self._known) < MAX_SENDERS:
                break
            del self._known[address]
        taken = {sender.number for sender in self._known.values()}
        return next((n for n in range(1, MAX_NUMBERED) if n not in taken), MAX_NUMBERED)
