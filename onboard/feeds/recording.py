"""The format of the daemon's recordings: gzip text that holds the engine's exact events.

Sentences are ordinary tag-block NMEA, which other tools read. Everything else is a comment,
`#kind` and then JSON. The first line is the header.
"""

import re
import zlib
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache, partial, reduce
from operator import xor
from pathlib import Path
from typing import Any, NamedTuple

import orjson
from pydantic import TypeAdapter

from onboard.config import Settings
from onboard.errors import UserError
from onboard.events import Command, Event, Line, ServiceFault, SourceChange, Tick
from onboard.feeds.attachments import unpack

FORMAT = 2  # format 1 had no faults, recalled lines or models, and reads the same
MAGIC = b"#ferrypilot-recording "
GZIP_WBITS = 31
MAX_LINE_BYTES = 200_000_000  # the header holds the water and the models
# The tables that decide what a slice says. The others may name private files and addresses.
RECORDED_TABLES = {"ship", "route", "planner", "models", "inputs", "tracking", "alerts"}

_KINDS: dict[bytes, Any] = {
    b"#line": Line,
    b"#tick": Tick,
    b"#command": Command,
    b"#source": SourceChange,
    b"#fault": ServiceFault,
}
_NAMES = {kind: name.decode() for name, kind in _KINDS.items()}
_SENTENCE = re.compile(r"[$!][ -~]*")
_TAGGED = re.compile(rb"\\s:([ -~]*?),c:(\d{1,15})(?:,t:(\d{1,15}))?\*..\\([$!][ -~]*)")
_RESERVED = re.compile(rb"[^ -~]|[$!*,\\^~]")
_ESCAPED = re.compile(rb"\^([0-9A-F]{2})")


def note(kind: str, content: Any) -> bytes:
    return b"%b %b\r\n" % (kind.encode(), orjson.dumps(content, option=orjson.OPT_SERIALIZE_NUMPY))


def header(run: str, settings: Settings, **facts: Any) -> bytes:
    """The first line. `run` is the same in every file of one start of the daemon."""
    tables = settings.model_dump(mode="json", include=RECORDED_TABLES, exclude_unset=True)
    content = {"format": FORMAT, "run": run, "settings": tables, **facts}
    return note(MAGIC.decode().strip(), content)


def encode(event: Event) -> bytes:
    if isinstance(event, Line) and _SENTENCE.fullmatch(event.text):
        clock_ms, stamp_ms = _whole_ms(event.clock_s), _whole_ms(event.stamp_s)
        if clock_ms is not None and (stamp_ms is None) == (event.stamp_s is None):
            source = _RESERVED.sub(lambda found: b"^%02X" % found[0][0], event.source.encode())
            tags = b"s:%b,c:%d" % (source, clock_ms)
            if stamp_ms is not None:
                tags += b",t:%d" % stamp_ms
            return b"\\%b*%02X\\%b\r\n" % (tags, reduce(xor, tags), event.text.encode())
    return note(_NAMES[type(event)], tuple(event))


def _whole_ms(time_s: float | None) -> int | None:
    exact = time_s is not None and 0 <= time_s < 1e11 and round(time_s * 1000) / 1000 == time_s
    return round(time_s * 1000) if time_s is not None and exact else None


def decode(line: bytes) -> Event | None:
    """The event on one line; None for a slice, a header or a damaged line."""
    line = line.rstrip(b"\r\n")
    if tagged := _TAGGED.fullmatch(line):
        source, clock_ms, stamp_ms, text = tagged.groups()
        source = _ESCAPED.sub(lambda found: bytes.fromhex(found[1].decode()), source)
        stamp_s = None if stamp_ms is None else int(stamp_ms) / 1000
        return Line(source.decode(errors="replace"), text.decode(), stamp_s, int(clock_ms) / 1000)
    kind, _, content = line.partition(b" ")
    try:
        return _reader(kind).validate_json(content) if kind in _KINDS else None
    except ValueError:
        return None


@cache
def _reader(kind: bytes) -> TypeAdapter[Event]:
    return TypeAdapter(_KINDS[kind])


def _inflate(chunks: Iterable[bytes]) -> Iterator[bytes]:
    """Everything before the point where a power cut tore the file; `gzip` would drop a buffer."""
    inflater = zlib.decompressobj(GZIP_WBITS)
    for chunk in chunks:
        while chunk:
            intact = inflater.copy()
            try:
                yield inflater.decompress(chunk)
            except zlib.error:
                try:
                    for at in range(len(chunk)):
                        yield intact.decompress(chunk[at : at + 1])
                except zlib.error:
                    return
            chunk = inflater.unused_data
            if inflater.eof:
                inflater = zlib.decompressobj(GZIP_WBITS)


def lines(path: Path) -> Iterator[bytes]:
    """The whole lines of a recording, whether or not someone has unpacked it."""
    with path.open("rb") as file:
        packed = file.peek(2).startswith(b"\x1f\x8b")
        chunks = iter(partial(file.read, 1 << 15), b"")
        rest = bytearray()
        for chunk in _inflate(chunks) if packed else chunks:
            whole, ended, tail = chunk.rpartition(b"\n")
            if ended:
                yield from bytes(rest + whole).split(b"\n")
                rest.clear()
            rest += tail
            if len(rest) > MAX_LINE_BYTES:
                raise UserError(f"{path}: a line is over {MAX_LINE_BYTES // 1_000_000} MB long")


def _parse_header(line: bytes, path: Path) -> dict[str, Any]:
    try:
        content = orjson.loads(line.removeprefix(MAGIC))
        newer, _ = content["format"] > FORMAT, (content["run"], content["settings"])
    except ValueError, TypeError, KeyError:
        raise UserError(f"{path}: the recording's header is damaged") from None
    if newer:
        raise UserError(
            f"{path}: recording format {content['format']} needs a later ferrypilot; "
            f"this one reads up to format {FORMAT}"
        )
    return content


def is_recording(path: Path) -> bool:
    if not path.is_file():  # a pipe can be read only once
        return False
    with path.open("rb") as file:
        start = file.read(4096)
    return start.startswith(MAGIC) or b"".join(_inflate([start])).startswith(MAGIC)


def read_header(path: Path) -> dict[str, Any] | None:
    return _parse_header(next(lines(path), b""), path) if is_recording(path) else None


def events(text: Iterable[bytes], path: Path, *, follows: bool = False) -> Iterator[Event]:
    """The events on a recording's lines. `follows`: the file before it has just been replayed."""
    for line in text:
        if line.startswith(MAGIC):
            remembered = _parse_header(line, path).get("remembered", ())
            if not follows:  # it restores what the earlier files would have left in the engine
                yield from (Command(*command) for command in remembered)
            follows = True
        elif not line.startswith(b"#slice") and (event := decode(line)):
            yield event


def read_recording(path: Path, *, follows: bool = False) -> Iterator[Event]:
    return events(lines(path), path, follows=follows)


def recorded_slices(path: Path) -> Iterator[dict[str, Any]]:
    """The slice records as the bridge saw them."""
    return (orjson.loads(line[7:]) for line in lines(path) if line.startswith(b"#slice "))


def recallable(events: Iterable[Event]) -> str:
    """For the header's `recalled`: what the engine took up from before the start."""
    return b"".join(map(encode, events)).decode()


@dataclass
class Run:
    """Files for one engine: one start of the daemon, or else other people's logs."""

    name: str | None  # None: not our recordings
    paths: list[Path] = field(default_factory=list)

    def opening(self) -> Opening | None:
        if self.name is None or (content := read_header(self.paths[0])) is None:
            return None
        try:
            recalled = map(decode, content.get("recalled", "").encode().splitlines())
            versions = dict(content.get("models") or {})
            return Opening(unpack(content), versions, [event for event in recalled if event])
        except ValueError, TypeError, AttributeError, IsADirectoryError:
            raise UserError(f"{self.paths[0]}: the recording's header is damaged") from None


class Opening(NamedTuple):
    """How the daemon's engine stood when a file began."""

    settings: dict[str, Any]  # unchecked, since a replay may bring its own
    versions: dict[str, str | None]
    recalled: list[Event]


def _recordings_in(folder: Path) -> list[Path]:
    """In order, without any that a power cut ended before its first line."""
    files = sorted(folder.iterdir()) if folder.is_dir() else []
    return [file for file in files if is_recording(file) and next(lines(file), None)]


def split_runs(paths: Sequence[Path]) -> list[Run]:
    """The daemon starts with an empty picture, so an exact replay takes a new engine for each."""
    runs: list[Run] = []
    for path in (file for given in paths for file in _recordings_in(given) or [given]):
        name = (read_header(path) or {}).get("run")
        if not runs or runs[-1].name != name:
            runs.append(Run(name))
        runs[-1].paths.append(path)
    return runs
