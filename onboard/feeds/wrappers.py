"""One raw line to its sentence and time stamp, whatever a logger or a network wrapped round it."""

import re
from datetime import UTC, datetime
from functools import lru_cache

from onboard.events import Line

MAX_LINE = 1024  # a sentence has 82 characters; the rest is room for wrappers
TOO_LONG = "(too long)"
SIMULATED = "SIMULATED"  # the sender in the tag block of a simulator's sentence
REFUSED = "(simulated)"  # stands for such a sentence where only real ones are wanted
NOISE, NOISE_BYTES = "(noise)", 8
LOG = "log"  # one source for every file, so that a log cut into parts replays like the whole
SENDER = "/"  # a source is an input's name, then any senders that share it: "log/GP0001"

SENTENCE = re.compile(r"[$!][A-Z-][A-Z0-9-]{3,7},(?:[^$!*]*\*[0-9A-Fa-f]{2}|[^$!]*$)")
# The end of a sentence that the next one, or its tag block, follows with no line end between.
JOINT = re.compile(r"(\*[0-9A-Fa-f]{2})[ \0]*(?=[$!][A-Z]|\\[a-z]:)")
_BARE = re.compile(r"[$!][A-OQ-Z][A-Z0-9]{4},[^$!*\0]*\*[0-9A-F]{2}")
_TAG_BLOCK = re.compile(r"\\([^\\*]*:[^\\*]*)(?:\*([0-9A-Fa-f]{2}))?\\")
_UNIX_TIME = re.compile(r"(?<![\w.])(\d{10})[.,]?(\d{1,9})?(?!\w)")
_CLOCK = r"(?P<hour>\d\d?)[:.]?(?P<minute>\d\d)[:.]?(?P<second>\d\d)(?P<part>[.,]\d+)?"
_ZONE = r"(?: ?(?P<half>[AP]M))?(?: ?(?P<zone>[+-]\d\d:?\d\d))?"
# Dates such as 01/02/2024 can be read two ways, so they are not stamps, and GPS time serves.
_CALENDARS = tuple(
    re.compile(rf'(?<![\d.]){date}[T _,;\t"]+{_CLOCK}{_ZONE}')
    for date in (
        r"(?P<year>\d{4})[-/.](?P<month>\d\d?)[-/.](?P<day>\d\d?)",
        r"(?P<year>\d{4})(?P<month>\d\d)(?P<day>\d\d)",
        r"(?P<day>\d\d?)\.(?P<month>\d\d?)\.(?P<year>\d{4})",
    )
)
_RUN_TOGETHER = re.compile(r"(?<![\w.])((?:19|20)\d{6})(\d{6})(?!\d)")  # 20260601120000
_LOW_512_BITS = (1 << 512) - 1


def checksum(body: str) -> int:
    """The XOR of the characters. Folding them as one number is twice as fast as a loop."""
    bits = int.from_bytes(body.encode("ascii", "replace"))
    while rest := bits >> 512:
        bits = rest ^ (bits & _LOW_512_BITS)
    bits ^= bits >> 256
    bits ^= bits >> 128
    bits ^= bits >> 64
    bits ^= bits >> 32
    bits ^= bits >> 16
    return (bits ^ bits >> 8) & 0xFF


def input_of(source: str) -> str:
    return source.partition(SENDER)[0]


def unwrap(raw: str, source: str, clock_s: float | None = None) -> Line | None:
    """None for an empty line or a comment. What holds no sentence is passed on, to be counted."""
    if len(raw) > MAX_LINE:
        return Line(source, TOO_LONG, None, clock_s)
    raw = raw.strip()
    if _BARE.fullmatch(raw):
        return Line(source, raw, None, clock_s)
    if not raw.strip("\0"):  # a long run of zeros is what a wrong baud rate gives
        return Line(source, NOISE, None, clock_s) if len(raw) >= NOISE_BYTES else None
    raw = raw.replace("\0", "").strip()
    if not raw or raw[0] == "#":
        return None
    found = SENTENCE.search(raw)
    if found is None:
        # A tag block may stand on a line of its own, and date the lines after it.
        stamp_s = _wrapping(raw)[0] if _TAG_BLOCK.fullmatch(raw) else None
        return Line(source, raw[:82] if stamp_s is None else "", stamp_s, clock_s)
    start, end = found.span()
    text = found[0].rstrip('"')
    stamp_s, sender = _wrapping(raw[:start]) if start else (None, "")
    if stamp_s is None and end < len(raw):
        stamp_s = _stamp(raw[end:])
    if stamp_s is None and text.startswith("$PGHP,1,"):
        stamp_s = _gatehouse_stamp(text)
    return Line(source + sender, text, stamp_s, clock_s)


@lru_cache(maxsize=256)
def _wrapping(prefix: str) -> tuple[float | None, str]:
    """The time and the sender in whatever stands before a sentence."""
    tags: dict[str, str] = {}
    for body, given in _TAG_BLOCK.findall(prefix):
        if not given or int(given, 16) == checksum(body):
            tags.update(tag.partition(":")[::2] for tag in body.split(","))
    stamp_s = _stamp(tags.get("c", "")) or _stamp(_TAG_BLOCK.sub(" ", prefix))
    return stamp_s, SENDER + tags["s"][:20] if tags.get("s") else ""


def _stamp(text: str) -> float | None:
    if not text.strip():
        return None
    text = _RUN_TOGETHER.sub(r"\1T\2", text)
    if found := _UNIX_TIME.search(text):  # seconds, or milliseconds and finer with no point
        return float(f"{found[1]}.{found[2] or 0}")
    for calendar in _CALENDARS:
        if found := calendar.search(text):
            hour = int(found["hour"])
            if found["half"]:
                hour = hour % 12 + 12 * (found["half"] == "PM")
            date = f"{found['year']}-{found['month']:0>2}-{found['day']:0>2}"
            clock = f"{hour:02}:{found['minute']}:{found['second']}{found['part'] or ''}"
            try:
                time = datetime.fromisoformat(f"{date}T{clock}{found['zone'] or 'Z'}")
            except ValueError:
                return None
            return _plausible(time)
    return None


def _gatehouse_stamp(text: str) -> float | None:
    try:
        year, month, day, hour, minute, second, ms = map(int, text.split(",")[2:9])
        return _plausible(datetime(year, month, day, hour, minute, second, 1000 * ms, UTC))
    except ValueError, OverflowError:
        return None


def _plausible(time: datetime) -> float | None:
    return time.timestamp() if 1970 <= time.year < 2300 else None
