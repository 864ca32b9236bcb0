"""AIS payloads to reports."""

import re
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
_BLUE_SIGN = 2  # Inland AIS sends it as a special manoeuvre
_SHORT, _LONG, _BAD_FIELD = map(Reject, ("short payload", "long payload", "bad field"))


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
    message: Any = MSG_CLASS[kind].from_vector(bits)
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


def _position(message: Any, kind: int, own: bool) -> Position:
    lat, lon, speed_kn, course_deg = message.lat, message.lon, message.speed, message.course
    if not (-90 <= lat <= 90 and -180 <= lon <= 180) or lat == 0 == lon:
        lat = lon = None
    coarse = kind == 27
    return Position(
        message.mmsi,
        own,
        kind,
        lat,
        lon,
        speed_kn * KNOT_MPS if speed_kn < (63 if coarse else 102.25) else None,
        course_deg if course_deg < 360 else None,
        None if coarse or message.heading >= 360 else message.heading,
        60 if coarse else message.second,
        15 if kind in (18, 19) else message.status,
        _static(message, own) if kind == 19 else None,
        kind <= 3 and message.maneuver == _BLUE_SIGN,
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
