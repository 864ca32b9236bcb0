"""UDP datagrams from a packet capture, such as one of an IEC 61162-450 network."""

import struct
from collections.abc import Iterator
from io import BufferedIOBase

# The first four bytes give the byte order, and the parts of a second in a packet's time.
_CLASSIC = {
    b"\xd4\xc3\xb2\xa1": ("<", 1e6),
    b"\xa1\xb2\xc3\xd4": (">", 1e6),
    b"\x4d\x3c\xb2\xa1": ("<", 1e9),
    b"\xa1\xb2\x3c\x4d": (">", 1e9),
}
_PCAPNG = b"\n\r\r\n"
_LINK_HEADER = {0: 4, 1: 14, 101: 0, 113: 16, 228: 0, 276: 20}  # loopback, Ethernet, raw, Linux
_MAX_PACKET = 1 << 20

Packet = tuple[float, int, bytes]  # time, link type, frame


def is_capture(head: bytes) -> bool:
    return head[:4] in _CLASSIC or (head[:4] == _PCAPNG and b"\x1a" in head[8:12])


def datagrams(file: BufferedIOBase) -> Iterator[tuple[float, str, bytes]]:
    """Time, sender and payload. Raises EOFError where the capture is cut short or damaged."""
    magic = file.read(4)
    try:
        for time_s, link, frame in _blocks(file) if magic == _PCAPNG else _records(file, magic):
            if link not in _LINK_HEADER:
                raise EOFError(f"link type {link} is not supported")
            in_vlan = link == 1 and frame[12:14] == b"\x81\x00"
            packet = frame[_LINK_HEADER[link] + 4 * in_vlan :]
            if len(packet) >= 28 and packet[0] >> 4 == 4 and packet[9] == 17:  # IPv4, UDP
                udp = packet[4 * (packet[0] & 15) :]
                yield time_s, ".".join(map(str, packet[12:16])), udp[8 : int.from_bytes(udp[4:6])]
    except struct.error, IndexError:
        raise EOFError("the capture is damaged") from None


def _take(file: BufferedIOBase, size: int) -> bytes:
    if not 0 <= size <= _MAX_PACKET or len(data := file.read(size)) < size:
        raise EOFError("the capture is cut short")
    return data


def _records(file: BufferedIOBase, magic: bytes) -> Iterator[Packet]:
    order, parts = _CLASSIC[magic]
    (link,) = struct.unpack(f"{order}16xI", _take(file, 20))
    while header := file.read(16):
        seconds, part, size = struct.unpack(f"{order}III4x", header)
        yield seconds + part / parts, link, _take(file, size)


def _blocks(file: BufferedIOBase) -> Iterator[Packet]:
    header = _PCAPNG + _take(file, 8)
    order = "<" if header[8] == 0x4D else ">"
    interfaces: list[tuple[int, float]] = []
    while header:
        kind, size = struct.unpack(f"{order}II4x", header)
        body = header[8:] + _take(file, size - 12)
        if header[:4] == _PCAPNG:
            interfaces.clear()
        elif kind == 1:
            interfaces.append((struct.unpack_from(f"{order}H", body)[0], _parts(body[8:-4], order)))
        elif kind == 6:
            interface, high, low, size = struct.unpack_from(f"{order}IIII", body)
            link, parts = interfaces[interface]
            yield (high << 32 | low) / parts % 2**32, link, body[20 : 20 + size]
        header = file.read(12)


def _parts(options: bytes, order: str) -> float:
    """An interface's if_tsresol option, as parts of a second."""
    while options:
        code, size = struct.unpack_from(f"{order}HH", options)
        if code == 9:
            return float((2 if options[4] & 128 else 10) ** (options[4] & 127))
        options = options[4 + size + -size % 4 :]
    return 1e6
