"""What the columns of a track or vessels table are called, and how their cells are read."""

import re
import unicodedata
from collections.abc import Sequence

# Names are compared without case, spaces or punctuation, and the earlier one wins. A bare "speed"
# is left alone, since its unit is unknown and the fixes give the speed anyway.
_NAMES = {
    "mmsi": "mmsi sourcemmsi mmsinumber userid vesselid shipid",
    "time": "basedatetime timeutc timestamputc datetimeutc timestamp datetime datetimestamp"
    " msgtime positiontimestamp unixtime epoch times utc time ts t",
    "date": "date dateutc",
    "lat": "lat latitude latitudedegrees latitudedeg latdeg",
    "lon": "lon longitude long lng longitudedegrees longitudedeg londeg",
    "lat_side": "ns northsouth latns latdir latdirection lathem lathemisphere latref"
    " latitudedirection latitudehemisphere latituderef",
    "lon_side": "ew eastwest lonew londir londirection lonhem lonhemisphere lonref"
    " longitudedirection longitudehemisphere longituderef",
    "point": "geometry geom",
    "sog_kn": "sog sogkn sogknots sogkts speedoverground speedkn speedknots",
    "cog_deg": "cog cogdeg cogdegrees courseoverground course coursedeg",
    "heading_deg": "heading headingdeg headingdegrees trueheading hdg",
    "station": "typeofmobile",
    "name": "name vesselname shipname",
    "kind": "category shiptype vesseltype shipcategory vesselcategory type",
    "length_m": "lengthm length lengthmetres lengthmeters vessellength loa loam",
    "beam_m": "beamm beam widthm width breadth",
    "draught_m": "draughtm draught draftm draft",
}

# Words that stand for one code within a category. The test bed tells working vessels by code.
_CODE_OF_WORD = {
    **{"dredg": 33, "diving|diver": 34, "military|naval": 35, "pilot": 50, r"\bsar\b|rescue": 51},
    **{"tender": 53, "pollution": 54, r"\blaw\b|police": 55, "medical": 58, r"\bwig\b": 20},
    "towing long": 32,
    "towing": 31,
    "sailing": 36,
}
_OTHERS = "other|spare|reserved"
# Each category's AIS codes, the first being the typical one, and the words that name it. The
# four-digit codes are NOAA's, from before 2018.
CATEGORIES: dict[str, tuple[Sequence[int], str]] = {
    "passenger": ([*range(60, 70), 1012, 1013, 1014, 1015], "passenger|ferr|ro.?pax"),
    "high-speed": (range(40, 50), "hsc|high.?speed"),
    "cargo": ([*range(70, 80), 1003, 1004, 1016], "cargo|container|bulk|freight"),
    "tanker": ([*range(80, 90), 1017, 1024], "tank"),
    "fishing": ([30, 1001, 1002], "fish|trawl"),
    "tug": ([52, 31, 32, 1023, 1025], "tug|tow"),
    "pleasure": ([37, 36, 1019], "pleasure|yacht"),
    "other": ([*range(90, 100), *range(20, 30), 33, 34, 35, 50, 51, *range(53, 60)], _OTHERS),
}
_NOTHING = "'', 'nan', 'na', 'n/a', 'null', 'none', '-', 'unknown', 'undefined', 'not available'"

_CLOCKS = ("%H:%M:%S", "%H:%M:%S.%f", "%H:%M", "%I:%M:%S %p", "%I:%M %p")
_DATES = ("%d.%m.%Y", "%d %b %Y", "%d-%b-%Y", "%d %B %Y", "%b %d, %Y", "%Y-%m-%d")
DAY_FIRST = ("%d/%m/%Y", "%d-%m-%Y")
MONTH_FIRST = ("%m/%d/%Y", "%m-%d-%Y")
EITHER_ORDER = r"^\s*(\d\d?)[/-](\d\d?)[/-]\d{4}"

# 74.0315W, W 74° 01.89' or 74°01'53.4"W. Minutes and seconds are whole unless they come last.
_PART = r"\d\d?(?:[.,]\d+)?"
_ANGLE = (
    r"^\s*([-−]?|[NSEW])\s*(\d{1,3}(?:[.,]\d+)?)"
    rf"(?:[°º\s]+({_PART})(?:[''′’\s]+({_PART}))?)?[°º''′’\"″”\s]*([NSEW]?)\s*$"  # noqa: RUF001
)

MACROS = rf"""
CREATE MACRO said(x) AS CASE WHEN lower(trim(x)) NOT IN ({_NOTHING}) THEN trim(x) END;
CREATE MACRO number(x) AS
    coalesce(try_cast(x AS DOUBLE), try_cast(translate(x, ',−', '.-') AS DOUBLE));
CREATE MACRO within(x, low, high) AS CASE WHEN x BETWEEN low AND high THEN x END;
CREATE MACRO part(x, n) AS regexp_extract(upper(x), '{_ANGLE}', n);
CREATE MACRO sixtieths(x) AS if(x = '', 0, within(number(x), 0, 59.999999)) / 60;
-- `sides` is NS or EW, so that a longitude in the latitude's column is refused.
CREATE MACRO angle(x, sides) AS CASE
    WHEN number(x) IS NOT NULL THEN number(x) -- coalesce would work out the rest for every row
    WHEN part(x, 1) || part(x, 5) IN ('', '-', '−', sides[1], sides[2])
        AND (part(x, 3) = '' OR regexp_full_match(part(x, 2), '\d+'))
    THEN (number(part(x, 2)) + sixtieths(part(x, 3)) + sixtieths(part(x, 4)) / 60)
        * if(part(x, 1) || part(x, 5) IN ('-', '−', sides[2]), -1, 1) END;
-- An offset says all that a zone's name after it could. A short name alone is no answer, since
-- BST is both British Summer Time and Bangladesh's.
CREATE MACRO zoned(x) AS CASE
    WHEN strlen(x) = 19 AND x[17] = ':' THEN x -- the usual form, at less cost
    WHEN NOT regexp_matches(x, ':\d.*[A-Ya-y]') THEN x
    WHEN regexp_matches(x, ':\d[\d.]*\s*(UTC|GMT)?\s*[+-]\d') THEN regexp_replace(
        regexp_replace(x, '(:\d[\d.]*)\s*(?:UTC|GMT)?\s*([+-][\d:]+).*', '\1\2'),
        '([+-])(\d)(:\d\d)?$', '\10\2\3')
    WHEN regexp_matches(x, '(?i)([\d\s][AP]M|\w/\w+)\s*$') THEN x
    WHEN regexp_matches(x, '(?i)(UTC|GMT|Z)\W*$')
        THEN regexp_replace(x, '(?i)Z?\W*(UTC|GMT|Z)\W*$', '') END;
-- A spreadsheet's 3.67E+08 has lost digits, and would make one ship of many.
CREATE MACRO identity(x) AS CASE
    WHEN regexp_full_match(x, '\s*(\d+([.,]0*)?|\d[.,]\d{{8,}}[eE]\+?0?8)\s*')
        THEN try_cast(number(x) AS BIGINT)
    WHEN regexp_full_match(x, '\s*\d{{1,3}}([,.\pZ]\d{{3}}){{2}}\s*')
        THEN regexp_replace(x, '\D', '', 'g')::BIGINT END;
-- Seconds, milliseconds or nanoseconds since 1970, or a spreadsheet's days since 1900.
CREATE MACRO counted(n) AS coalesce(
    within(n, 6e8, 4e9), within(n / 1e3, 6e8, 4e9), within(n / 1e6, 6e8, 4e9),
    within(n / 1e9, 6e8, 4e9),
    CASE WHEN n BETWEEN 32000 AND 72000 THEN round((n - 25569) * 86400) END);
"""


def find_columns(header: Sequence[str]) -> dict[str, int]:
    """The place of each column that we know in a row of names."""
    names = [re.sub(r"[\W_]", "", side_in_name(cell)[0]).lower() for cell in header]
    found = {}
    for column, known in _NAMES.items():
        for name in known.split():
            if name in names:
                found[column] = names.index(name)
                break
    return found


def side_in_name(name: str) -> tuple[str, str]:
    """A column's name without the hemisphere that ends it, and that: "Longitude (°W)"."""
    side = re.fullmatch(
        r"(?i)\s*(l[ao][a-z]+)[\W_]+(?:deg\w*?[\W_]+)?(n|s|e|w|north|south|east|west)\W*", name
    )
    return (side[1], side[2]) if side else (name, "")


def angle_sql(cell: str, side: str | None, sides: tuple[str, str]) -> str:
    """Signed degrees. `side` is SQL for a cell that may name the hemisphere."""
    value = f"angle({cell}, '{sides[0][0]}{sides[1][0]}')"
    if side is None:
        return value
    negative = f"upper(trim({side})) IN ('{sides[1][0]}', '{sides[1]}')"
    return f"if({negative}, -abs({value}), {value})"


def time_sql(cell: str, order: Sequence[str]) -> str:
    """UTC seconds. A date with no time of day is not a time."""
    spellings = [f"{date} {clock}" for clock in _CLOCKS for date in (*order, *_DATES)]
    spelled = f"epoch(try_strptime(trim(zoned({cell})), {spellings}))"
    standard = f"within(epoch(try_cast(zoned({cell}) AS TIMESTAMPTZ)), 6e8, 4e9)"
    tries = f"{spelled}, {standard}" if order else f"{standard}, {spelled}"
    return (
        f"CASE WHEN contains({cell}, ':') THEN within(coalesce({tries}), 6e8, 4e9)"
        f" ELSE counted(number({cell})) END"
    )


def tidy(text: str | None) -> str | None:
    """One spelling of a name or a word, with nothing in it that a terminal would obey."""
    words = unicodedata.normalize("NFKC", text or "").split()
    return "".join(filter(str.isprintable, " ".join(words))) or None


def classify(kind: str | None) -> tuple[int | None, str | None]:
    """The AIS code and the category that a code or a word stands for."""
    if kind is None:
        return None, None
    digits = re.fullmatch(r"(\d+)([.,]0*)?", kind)
    named = (code for words, code in _CODE_OF_WORD.items() if re.search(words, kind.lower()))
    code = int(digits[1]) if digits else next(named, None)
    for category, (codes, words) in CATEGORIES.items():
        if code is not None and code in codes:
            return code if code < 100 else codes[0], category
        if code is None and re.search(words, kind.lower()):
            return codes[0], category
    return None, None
