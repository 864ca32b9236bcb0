"""AIS payloads to reports."""

import re
from functools import lru_cache
from typing import Any

from pyais.bit_vector import bit_vector
from pyais.messages import MSG_CLASS

from onboard.geo import KNOT_MPS
from onboard.nmea.reports import OtherAis, Position, Reject, Report, Static

# pyais decodes a short payload to wrong numbers. The ranges allow for a wrong count of fill bits,
# and for the last spare bits that many transponders leave out.
_BITS = {
    **dict.fromkeys((1, 2, 3, 18), (163, 174)),
    **{5: (420, 432), 8: (168, 174), 19: (312, 318), 24: (154, 174), 27: (96, 174)},
}
ARMOUR = re.compile(r"[0-W`-w]+")
_INLAND_SIZE = 200 << 6 | 10  # DAC 200, FI 10
_SLOWEST_MPS, _FASTEST_MPS = KNOT_MPS, 50 * KNOT_MPS  # a buoy swings, and a helicopter flies
_ROUTINE_BITS = 145  # up to the last field that is used
_BLUE_SIGN = 2  # Inland AIS sends it as a special manoeuvre
_SHORT, _LONG, _BAD_FIELD = map(Reject, ("short payload", "long payload", "bad field"))

_Motion = tuple[float | None, float | None, float | None, float | None, float | None]


def decode_payload(payload: str, fill_bits: int, own: bool) -> Report:
    if not ARMOUR.fullmatch(payload):
        return _BAD_FIELD if payload else _SHORT
    size, kind = 6 * len(payload) - fill_bits, ord(payload[0]) - 48
    if kind not in _BITS:
        return OtherAis(own) if size >= 38 else _SHORT
    bits, (least, most) = bit_vector(payload.encode(), fill_bits), _BITS[kind]
    if kind == 8 and bits.get(40, 16) != _INLAND_SIZE:
        return OtherAis(own) if size >= 56 else _SHORT
    if kind == 24 and (part := bits.get(38, 2)):
        if part > 1:
            return _BAD_FIELD
        least = 162
    if not least <= size <= most:
        return _SHORT if size < least else _LONG
    if kind <= 3 or kind == 18:
        return _routine_position(bits.get(0, _ROUTINE_BITS), kind, own)
    return _other_report(payload, fill_bits, kind, own)


@lru_cache(maxsize=1024)
def _other_report(payload: str, fill_bits: int, kind: int, own: bool) -> Report:
    """These are slow to decode, and a ship says the same of herself every six minutes."""
    message: Any = MSG_CLASS[kind].from_vector(bit_vector(payload.encode(), fill_bits))
    if kind == 8:
        length_m, beam_m = message.length, message.beam
        size_m = length_m if length_m <= 800 else 0.0, beam_m if beam_m <= 100 else 0.0
        draught_m = message.draught if 0 < message.draught <= 20 else None
        return Static(message.mmsi, own, convoy_m=size_m, draught_m=draught_m)
    return _static(message, own) if kind == 5 or kind == 24 else _position(message, kind, own)


def is_vessel(report: Position) -> bool:
    """Not a base station, aircraft or aid to navigation, each told by a prefix to a country code.

    Many ships send a wrong number, so whatever moves as a ship does is one.
    """
    mmsi = report.mmsi
    if 201_000_000 <= mmsi < 776_000_000 or _SLOWEST_MPS <= (report.speed_mps or 0) <= _FASTEST_MPS:
        return True
    return not (
        2_010_000 <= mmsi < 7_760_000
        or 111_201_000 <= mmsi < 111_776_000
        or 992_010_000 <= mmsi < 997_760_000
    )


def _routine_position(bits: int, kind: int, own: bool) -> Position:
    """Types 1 to 3 and 18 are most of every log, and pyais's objects cost more than tracking."""
    mmsi, status, blue_sign = bits >> 107 & 0x3FFF_FFFF, 15, False
    if kind == 18:  # the same fields come 4 bits sooner
        bits >>= 4
    else:
        status, blue_sign = bits >> 103 & 15, bits & 3 == _BLUE_SIGN
    lat = (((bits >> 29 & 0x7FF_FFFF) ^ 0x400_0000) - 0x400_0000) / 600_000
    lon = (((bits >> 56 & 0xFFF_FFFF) ^ 0x800_0000) - 0x800_0000) / 600_000
    motion = _motion(lat, lon, (bits >> 85 & 1023) / 10, (bits >> 17 & 4095) / 10, bits >> 8 & 511)
    return Position(mmsi, own, kind, *motion, bits >> 2 & 63, status, None, blue_sign)


def _position(message: Any, kind: int, own: bool) -> Position:
    mmsi, lat, lon, speed_kn = message.mmsi, message.lat, message.lon, message.speed
    if kind == 27:
        motion = _motion(lat, lon, speed_kn if speed_kn < 63 else 102.3, message.course, 511)
        return Position(mmsi, own, kind, *motion, 60, message.status)
    motion = _motion(lat, lon, speed_kn, message.course, message.heading)
    return Position(mmsi, own, kind, *motion, message.second, 15, _static(message, own))


def _motion(
    lat: float, lon: float, speed_kn: float, course_deg: float, heading_deg: float
) -> _Motion:
    placed = -90 <= lat <= 90 and -180 <= lon <= 180 and not lat == 0 == lon
    return (
        lat if placed else None,
        lon if placed else None,
        speed_kn * KNOT_MPS if speed_kn < 102.25 else None,
        course_deg if course_deg < 360 else None,
        heading_deg if heading_deg < 360 else None,
    )


def _static(message: Any, own: bool) -> Static:
    antenna_m = None
    if hasattr(message, "to_bow"):  # not in 24A, nor in a tender's 24B
        antenna_m = message.to_bow, message.to_stern, message.to_port, message.to_starboard
    return Static(
        message.mmsi,
        own,
        getattr(message, "shipname", "").partition("@")[0].strip() or None,
        int(getattr(message, "ship_type", 0) or 0) or None,
        antenna_m if antenna_m and any(antenna_m) else None,
        draught_m=getattr(message, "draught", 0) or None,
    )
