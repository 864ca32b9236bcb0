"""Sentences for the simulator, the demo, benchmarks and tests. None means not available.

The bits are packed here: pyais's encoder is too slow for a simulator, and wraps a value that is
out of range.
"""

from base64 import b64encode
from time import gmtime, strftime

from onboard.feeds.wrappers import SIMULATED, checksum
from onboard.geo import KNOT_MPS

_ARMOUR = bytes.maketrans(
    b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/",
    bytes([*range(48, 88), *range(96, 120)]),
)
_FRAGMENT = 60

Field = tuple[int, int]  # value and width


def sentence(body: str, start: str = "$") -> str:
    return f"{start}{body}*{checksum(body):02X}"


SIMULATED_TAG = sentence(f"s:{SIMULATED}", "\\") + "\\"  # a ship's daemon refuses what follows it


def tag_block(time_s: float, sender: str | None = None) -> str:
    """To go before a sentence. The time is in whole seconds where it can be, else milliseconds."""
    stamp = round(time_s) if time_s % 1 == 0 else round(1000 * time_s)
    return sentence(f"s:{sender},c:{stamp}" if sender else f"c:{stamp}", "\\") + "\\"


def rmc(
    time_s: float,
    lat: float,
    lon: float,
    speed_mps: float | None,
    course_deg: float | None,
    *,
    talker: str = "GP",
    valid: bool = True,
) -> str:
    seconds, hundredths = divmod(round(100 * time_s), 100)
    clock, date = strftime("%H%M%S %d%m%y", gmtime(seconds)).split()
    speed = "" if speed_mps is None else f"{speed_mps / KNOT_MPS:.2f}"
    status, mode = "AA" if valid else "VN"
    return sentence(
        f"{talker}RMC,{clock}.{hundredths:02},{status},{place(lat, lon)},"
        f"{speed},{_angle(course_deg)},{date},,,{mode}"
    )


def hdt(heading_deg: float, *, talker: str = "HE") -> str:
    return sentence(f"{talker}HDT,{_angle(heading_deg)},T")


def rot(turn_deg_s: float) -> str:
    return sentence(f"TIROT,{60 * turn_deg_s:.1f},A")


def vhw(water_speed_mps: float) -> str:
    return sentence(f"VWVHW,,T,,M,{water_speed_mps / KNOT_MPS:.2f},N,{3.6 * water_speed_mps:.2f},K")


def place(lat: float, lon: float) -> str:
    """The four fields of a position."""
    lat_deg, lat_min = divmod(round(abs(lat) * 60, 6), 60)
    lon_deg, lon_min = divmod(round(abs(lon) * 60, 6), 60)
    return (
        f"{lat_deg:02.0f}{lat_min:09.6f},{'S' if lat < 0 else 'N'},"
        f"{lon_deg:03.0f}{lon_min:09.6f},{'W' if lon < 0 else 'E'}"
    )


def ais_position(
    mmsi: int,
    lat: float | None,
    lon: float | None,
    speed_mps: float | None,
    course_deg: float | None,
    heading_deg: float | None = None,
    *,
    time_s: float | None = None,
    class_b: bool = False,
    own: bool = False,
    status: int = 0,
    blue_sign: bool = False,
) -> str:
    """Type 1, or 18 for class B; VDO for own ship."""
    head = [(18, 6), (mmsi, 32), (0, 8)] if class_b else [(1, 6), (mmsi, 32), (status, 4), (128, 8)]
    fields = [
        *head,
        (1023 if speed_mps is None else min(round(10 * speed_mps / KNOT_MPS), 1022), 10),
        (0, 1),
        (round(600_000 * (181 if lon is None else lon)) % (1 << 28), 28),
        (round(600_000 * (91 if lat is None else lat)) % (1 << 27), 27),
        (3600 if course_deg is None else round(10 * course_deg) % 3600, 12),
        (511 if heading_deg is None else round(heading_deg) % 360, 9),
        (60 if time_s is None else int(time_s % 60), 6),
        *([(0, 29)] if class_b else [(2 * blue_sign, 2), (0, 23)]),
    ]
    return ais_sentences(fields, own=own)[0]


def ais_static(
    mmsi: int,
    name: str | None = None,
    length_m: float | None = None,
    beam_m: float | None = None,
    *,
    ship_type: int = 0,
    draught_m: float | None = None,
    to_bow_m: float | None = None,
    to_port_m: float | None = None,
    class_b: bool = False,
    own: bool = False,
) -> list[str]:
    """Type 5, or both parts of 24 for class B. The antenna is amidships unless it is placed."""
    size = [*_either_side(length_m, to_bow_m, 9), *_either_side(beam_m, to_port_m, 6)]
    letters = [
        (ord(letter) % 64 if " " <= letter <= "_" else ord("?"), 6)
        for letter in (name or "").upper()[:20].ljust(20, "@")
    ]
    if not class_b:
        voyage = [(0, 24), (min(round(10 * (draught_m or 0)), 255), 8), (0, 122)]
        fields = [(5, 6), (mmsi, 32), (0, 74), *letters, (ship_type, 8), *size, *voyage]
        return ais_sentences(fields, own=own, sequence=mmsi % 10)
    part_a = [(24, 6), (mmsi, 32), (0, 2), *letters]
    part_b = [(24, 6), (mmsi, 32), (1, 2), (ship_type, 8), (0, 84), *size, (0, 6)]
    return ais_sentences(part_a, own=own) + ais_sentences(part_b, own=own)


def ais_sentences(fields: list[Field], *, own: bool = False, sequence: int = 0) -> list[str]:
    """Any message, from its fields."""
    bits = size = 0
    for value, width in fields:
        if value >> width:
            raise ValueError(f"{value} does not fit an AIS field of {width} bits")
        bits, size = bits << width | int(value), size + width
    packed = (bits << -size % 24).to_bytes((size + 23) // 24 * 3)
    payload = b64encode(packed).translate(_ARMOUR)[: (size + 5) // 6].decode()
    address, fill = "AIVDO" if own else "AIVDM", -size % 6
    if len(payload) <= _FRAGMENT:
        return [sentence(f"{address},1,1,,A,{payload},{fill}", "!")]
    parts = [payload[start : start + _FRAGMENT] for start in range(0, len(payload), _FRAGMENT)]
    count = len(parts)
    return [
        sentence(f"{address},{count},{number},{sequence},A,{part},{fill * (number == count)}", "!")
        for number, part in enumerate(parts, 1)
    ]


def _angle(angle_deg: float | None) -> str:
    return "" if angle_deg is None else f"{round(10 * angle_deg) % 3600 / 10:.1f}"


def _either_side(whole_m: float | None, first_m: float | None, width: int) -> list[Field]:
    whole = round(whole_m) if whole_m and whole_m > 0 else 0
    first = whole // 2 if first_m is None else round(first_m)
    return [(min(part, (1 << width) - 1), width) for part in (first, whole - first)]
