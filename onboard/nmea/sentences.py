"""Own-ship and radar sentences to reports. A field that makes no sense raises ValueError.

pynmea2 supplies the layouts. The fields are converted here, because its own accessors read an
empty latitude as 0 and hand back a bad number as text.
"""

from collections.abc import Callable
from datetime import UTC, datetime
from functools import lru_cache
from operator import itemgetter

import pynmea2

from onboard.geo import KNOT_MPS, NAUTICAL_MILE_M
from onboard.nmea.reports import (
    Alarm,
    Echo,
    Gnss,
    Heading,
    Report,
    Sweep,
    Turn,
    Velocity,
    WaterSpeed,
)

_NO_FIX_MODES = ("E", "M", "N", "S", "V")  # dead reckoning, manual, none, simulated, void
_UNSAFE = "U"  # the navigational status of a fix that failed the receiver's own integrity check
_NULL_ISLAND_DEG = 1e-3  # a receiver with no fix may give zeros and call them valid
_FIX_QUALITIES = ("1", "2", "3", "4", "5", "9")
_UNITS_M = {"N": NAUTICAL_MILE_M, "K": 1000.0, "S": 1609.344, "": NAUTICAL_MILE_M}
_MAX_SPEED_KN = 102.2
_MISSING = [""] * 15  # older versions of the standard have fewer fields
_LACKING = {  # the fields that pynmea2 does not name
    "GNS": {"nav_status": 12},
    "ALR": {"alarm_num": 1, "alarm_con": 2, "description": 4},
}

Reader = Callable[..., Report | None]
READERS: dict[str, tuple[itemgetter, Reader]] = {}  # by type and the comma after it


def read(kind: str, talker: str, fields: list[str]) -> Report | None:
    pick, reader = READERS[kind]
    return reader(talker, *pick(fields + _MISSING))


def _reads(kind: str, names: str, like: str = "") -> Callable[[Reader], Reader]:
    layout = getattr(pynmea2, like or kind, None)
    places = _LACKING.get(kind, {}) | (layout.name_to_idx if layout else {})

    def register(reader: Reader) -> Reader:
        READERS[f"{kind},"] = itemgetter(*(places[name] for name in names.split())), reader
        return reader

    return register


def _number(text: str, low: float, high: float) -> float | None:
    """Out of range is how instruments say "not available"."""
    return value if text and low <= (value := float(text)) <= high else None


def _text(field: str, most: int) -> str:
    return "".join(filter(str.isprintable, field))[:most].strip()


def _course(text: str) -> float | None:
    return _number(text, 0, 359.9999)


def _direction(text: str) -> float | None:
    """Compasses and radars round 359.96 up to 360.0."""
    value = _number(text, 0, 360)
    return None if value is None else value % 360


def _speed(text: str, unit_mps: float = KNOT_MPS) -> float | None:
    value = _number(text, 0, _MAX_SPEED_KN * KNOT_MPS / unit_mps)
    return None if value is None else value * unit_mps


def _east(text: str, side: str) -> float | None:
    value = _number(text, -180, 180)
    return -value if value and side == "W" else value


def _place(lat: str, north: str, lon: str, east: str) -> tuple[float, float] | None:
    if not (lat and lon):
        return None
    (lat_deg, lat_min), (lon_deg, lon_min) = divmod(float(lat), 100), divmod(float(lon), 100)
    if north not in ("N", "S") or east not in ("E", "W") or not (lat_min <= 60 and lon_min <= 60):
        raise ValueError("not a position")
    lat_deg, lon_deg = lat_deg + lat_min / 60, lon_deg + lon_min / 60
    if not (0 <= lat_deg <= 90 and 0 <= lon_deg <= 180) or lat_deg + lon_deg < _NULL_ISLAND_DEG:
        return None
    return lat_deg if north == "N" else -lat_deg, lon_deg if east == "E" else -lon_deg


def _time_of_day(text: str) -> float | None:
    if not text:
        return None
    hour, minute, second = int(text[:2]), int(text[2:4]), float(text[4:])
    if not (0 <= hour < 24 and 0 <= minute < 60 and 0 <= second < 61):
        raise ValueError("not a time")
    return 3600 * hour + 60 * minute + second


@lru_cache(maxsize=16)
def _midnight(day: str, month: str, year: str) -> float | None:
    if not (day.strip("0") and month.strip("0") and year):
        return None
    full_year = int(year) if len(year) > 2 else 1980 + (int(year) - 80) % 100
    if not 1980 <= full_year < 2300:
        raise ValueError("not a date")
    return datetime(full_year, int(month), int(day), tzinfo=UTC).timestamp()


def _fix(talker: str, valid: bool, time: str, place: tuple[str, ...]) -> Gnss:
    found = _place(*place) if valid else None
    return Gnss(talker, found is not None, _time_of_day(time), None, *(found or ()))


@_reads(
    "RMC",
    "timestamp datestamp status mode_indicator nav_status spd_over_grnd true_course"
    " mag_variation mag_var_dir lat lat_dir lon lon_dir",
)
def _rmc(talker: str, *fields: str) -> Gnss:
    time, date, status, mode, safety, speed, course, variation, side, *place = fields
    when = _time_of_day(time), _midnight(date[:2], date[2:4], date[4:])
    if (
        status != "A"
        or mode in _NO_FIX_MODES
        or safety == _UNSAFE
        or (found := _place(*place)) is None
    ):
        return Gnss(talker, False, *when)
    return Gnss(talker, True, *when, *found, _speed(speed), _course(course), _east(variation, side))


@_reads("GGA", "timestamp gps_qual lat lat_dir lon lon_dir")
def _gga(talker: str, time: str, quality: str, *place: str) -> Gnss:
    return _fix(talker, quality in _FIX_QUALITIES, time, place)


@_reads("GLL", "timestamp status faa_mode lat lat_dir lon lon_dir")
def _gll(talker: str, time: str, status: str, mode: str, *place: str) -> Gnss:
    return _fix(talker, status in ("A", "") and mode not in _NO_FIX_MODES, time, place)


@_reads("GNS", "timestamp mode_indicator nav_status lat lat_dir lon lon_dir")
def _gns(talker: str, time: str, modes: str, safety: str, *place: str) -> Gnss:
    return _fix(talker, safety != _UNSAFE and any(mode in "ADFPR" for mode in modes), time, place)


@_reads("ZDA", "timestamp day month year")
def _zda(talker: str, time: str, *date: str) -> Gnss:
    return Gnss(talker, None, _time_of_day(time), _midnight(*date))


@_reads("VTG", "true_track spd_over_grnd_kts spd_over_grnd_kmph faa_mode")
def _vtg(talker: str, course: str, knots: str, kmph: str, mode: str) -> Velocity | None:
    speed_mps = _speed(knots) if knots else _speed(kmph, 1 / 3.6)
    if speed_mps is None or mode in _NO_FIX_MODES:
        return None
    return Velocity(talker, speed_mps, _course(course))


@_reads("HDT", "heading hdg_true")
@_reads("THS", "heading hdg_true", like="HDT")  # where HDT has "T", THS has a mode
def _true_heading(talker: str, heading: str, mode: str) -> Heading | None:
    heading_deg = _direction(heading)
    return None if heading_deg is None or mode in _NO_FIX_MODES else Heading(talker, heading_deg)


@_reads("HDG", "heading deviation dev_dir variation var_dir")
def _hdg(talker: str, heading: str, *errors: str) -> Heading | None:
    if (heading_deg := _direction(heading)) is None:
        return None
    deviation_deg, variation_deg = _east(*errors[:2]), _east(*errors[2:])
    heading_deg += (deviation_deg or 0) + (variation_deg or 0)
    return Heading(talker, heading_deg % 360, True, variation_deg is not None)


@_reads("ROT", "rate_of_turn status")
def _rot(talker: str, rate: str, status: str) -> Turn | None:
    per_minute = _number(rate, -1800, 1800)
    return Turn(per_minute / 60) if per_minute is not None and status == "A" else None


@_reads("VHW", "water_speed_knots water_speed_km")
def _vhw(talker: str, knots: str, kmph: str) -> WaterSpeed | None:
    text, unit_mps = (knots, KNOT_MPS) if knots else (kmph, 1 / 3.6)
    value = _number(text, -_MAX_SPEED_KN, _MAX_SPEED_KN)
    return None if value is None else WaterSpeed(value * unit_mps)


@_reads("VBW", "lon_water_spd data_validity_water_spd")
def _vbw(talker: str, knots: str, status: str) -> Report | None:
    return _vhw(talker, knots, "") if status == "A" else None


@_reads(
    "TTM",
    "target_number name status reference distance bearing brg_ref speed cog cog_unit dist_unit",
)
def _ttm(talker: str, number: str, name: str, status: str, mark: str, *fields: str) -> Report:
    distance, bearing, bearing_from, speed, course, course_from, unit = fields
    if unit not in _UNITS_M:
        raise ValueError("not a unit")
    if mark == "R" or not number:  # R is a fixed mark that the radar takes its own motion from
        return Sweep(talker)
    # A target still being acquired has no vector yet, and radars differ on what a relative
    # vector is relative to. Both are better derived from the positions.
    true_vector = status != "Q" and course_from == "T"
    reach = _number(distance, 0, 200)
    return Echo(
        *(talker, int(number), _text(name, 20) or None, status == "L"),
        range_m=None if reach is None else reach * _UNITS_M[unit],
        bearing_deg=_direction(bearing),
        from_the_bow=bearing_from == "R",
        speed_mps=_speed(speed, _UNITS_M[unit] / 3600) if true_vector else None,
        course_deg=_direction(course) if true_vector else None,
    )


@_reads("TLL", "target_number target_name target_status reference lat lat_dir lon lon_dir")
def _tll(talker: str, number: str, name: str, status: str, mark: str, *place: str) -> Echo | None:
    if mark == "R":
        return None
    lat, lon = _place(*place) or (None, None)
    return Echo(talker, int(number), _text(name, 20) or None, status == "L", lat, lon)


@_reads("OSD", "heading course")
@_reads("RSD", "heading course", like="OSD")
def _radar_status(talker: str, *_: str) -> Sweep:
    return Sweep(talker)


@_reads("ALR", "alarm_num alarm_con description")
def _alr(talker: str, number: str, condition: str, text: str) -> Alarm | None:
    if talker != "AI" and not text.startswith("AIS"):
        return None
    words = _text(text.removeprefix("AIS:"), 60)
    return Alarm(int(number or 0) or None, condition == "A", words)
