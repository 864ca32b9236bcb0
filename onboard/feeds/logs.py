"""Log files, plain, gzipped or zipped, to the engine's events."""

import gzip
import io
import sys
import zipfile
import zlib
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from itertools import chain
from pathlib import Path, PurePosixPath
from typing import Any

from onboard.errors import UserError
from onboard.events import Event, Line, SourceChange
from onboard.feeds import pcap, recording
from onboard.feeds.framing import MAX_SENDERS, Framer
from onboard.feeds.wrappers import JOINT, LOG, MAX_LINE, SENDER, SENTENCE, unwrap

__all__ = ["read_logs", "unwrap"]


def read_logs(paths: Sequence[Path]) -> Iterator[Event]:
    """Each file in turn. A folder stands for its files by name, and "-" for standard input."""
    files = [file for path in paths for file in _files(path)]
    ours = [recording.is_recording(file) for file in files]
    return chain.from_iterable(
        recording.read_recording(file, follows=follows) if recorded else _read(file)
        for file, recorded, follows in zip(files, ours, [False, *ours], strict=False)
    )


def _files(path: Path) -> list[Path]:
    if str(path) == "-":
        return [path]
    if not path.exists():
        raise UserError(f"{path}: no such file")
    if not path.is_dir():
        return [path]
    files = sorted(file for file in path.iterdir() if file.is_file() and file.name[0] != ".")
    if not files:
        raise UserError(f"{path}: the folder holds no files")
    return files


def _read(path: Path) -> Iterator[Event]:
    with ExitStack() as stack:
        file: Any = sys.stdin.buffer if str(path) == "-" else stack.enter_context(path.open("rb"))
        yield from _unzip(file, path) if file.peek(4).startswith(b"PK\3\4") else _open(file, path)


def _unzip(file: Any, path: Path) -> Iterator[Event]:
    """An archive is read as a folder is."""
    if not file.seekable():
        raise UserError("a zip archive cannot be read from a pipe: give its file name")
    try:
        with zipfile.ZipFile(file) as archive:
            for name in sorted(archive.namelist()):
                if not name.endswith("/") and not PurePosixPath(name).name.startswith("."):
                    with archive.open(name) as member:
                        yield from _open(member, path / name)
    except (zipfile.BadZipFile, RuntimeError) as error:  # damaged, encrypted or oddly packed
        raise UserError(f"{path}: the zip archive cannot be read: {error}") from None


def _open(file: Any, path: Path) -> Iterator[Event]:
    try:
        if file.peek(2).startswith(b"\x1f\x8b"):
            file = gzip.GzipFile(fileobj=file)
        head = file.peek(len(recording.MAGIC))
        if head.startswith(recording.MAGIC):  # through a pipe
            yield from recording.events(file, path)
        else:
            yield from _capture(file) if pcap.is_capture(head) else _text(file, path)
    except (EOFError, zlib.error, gzip.BadGzipFile) as error:
        # A power cut leaves such a file, and what came before it is still wanted.
        yield SourceChange(LOG, False, f"{path} could not be read to its end: {error}")


def _text(file: Any, path: Path) -> Iterator[Event]:
    lines = _bounded_lines(io.TextIOWrapper(file, encoding="utf-8-sig", errors="replace"))
    titled = False
    for raw in lines:
        line = unwrap(raw, LOG)
        if line and (line.stamp_s is not None or SENTENCE.match(line.text)):
            yield line
            break
        titled = True
    else:
        if titled:
            yield SourceChange(LOG, False, f"{path} holds no NMEA 0183 sentences")
    for raw in lines:
        if line := unwrap(raw, LOG):
            yield line


def _bounded_lines(text: io.TextIOWrapper) -> Iterator[str]:
    """Sentences that run on are parted. An endless line costs no memory: only its start is kept."""
    rest = ""
    while raw := rest + text.readline(MAX_LINE + 1):
        rest = ""
        if raw.count("*") > 1 and JOINT.search(raw):
            ended = raw[-1] == "\n"
            *whole, raw = JOINT.sub("\\1\n", raw).removesuffix("\n").split("\n")
            yield from whole
            if not ended and len(raw) <= MAX_LINE:
                rest = raw
                continue
            raw += "\n" * ended
        yield raw
        while len(raw) > MAX_LINE and raw[-1] != "\n":
            raw = text.readline(MAX_LINE + 1)


def _capture(file: Any) -> Iterator[Line]:
    framers: defaultdict[str, Framer] = defaultdict(Framer)
    for time_s, sender, payload in pcap.datagrams(file):
        if len(framers) > MAX_SENDERS:
            framers.clear()
        for raw in framers[sender].datagram_lines(payload):
            line = unwrap(raw.decode("latin-1"), LOG + SENDER + sender)
            if line and SENTENCE.match(line.text):  # a network carries much else
                yield line._replace(stamp_s=line.stamp_s or time_s)
