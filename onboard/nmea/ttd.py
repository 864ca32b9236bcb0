"""TTD payloads, in which a radar packs its tracked targets (IEC 61162-1)."""

from pyais.bit_vector import bit_vector

from onboard.geo import KNOT_MPS, NAUTICAL_MILE_M
from onboard.nmea.reports import Echo, Reject, Sweep

_BITS = {0: 90, 1: 42}  # by protocol version: a target, or only her CPA and TCPA
_ACQUIRING = 1
_TRACKED = (_ACQUIRING, 4, 6, 7)
_NO_SPEED, _NO_RANGE = 4095, 16383


def decode_targets(talker: str, payload: str, fill_bits: int) -> Sweep | Reject:
    bits, size = bit_vector(payload.encode(), fill_bits), 6 * len(payload) - fill_bits
    echoes, at = [], 0
    while at < size:
        version = bits.get(at, 2)
        if version not in _BITS or at + _BITS[version] > size:
            return Reject("bad field")
        if version == 0 and (echo := _target(talker, bits, at)):
            echoes.append(echo)
        at += _BITS[version]
    return Sweep(talker, tuple(echoes))


def _target(talker: str, bits: bit_vector, at: int) -> Echo | None:
    number, status, for_test = bits.get(at + 2, 10), bits.get(at + 60, 3), bits.get(at + 63, 1)
    if for_test:
        return None
    if status not in _TRACKED:
        return Echo(talker, number, None, True)
    bearing, speed, course = (bits.get(at + start, 12) for start in (12, 24, 36))
    reach = bits.get(at + 64, 14)
    # A vector that is relative, or through the water, is better derived from the positions.
    over_ground = status != _ACQUIRING and not bits.get(at + 78, 2)
    return Echo(
        *(talker, number, None, False),
        range_m=None if reach == _NO_RANGE else reach / 100 * NAUTICAL_MILE_M,
        bearing_deg=bearing / 10 % 360 if bearing <= 3600 else None,
        speed_mps=speed / 10 * KNOT_MPS if over_ground and speed != _NO_SPEED else None,
        course_deg=course / 10 % 360 if over_ground and course <= 3600 else None,
    )
