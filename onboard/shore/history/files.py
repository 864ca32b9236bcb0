"""The files behind the paths that a user gives: folders opened and archives unpacked."""

import gzip
import re
import shutil
import zipfile
import zlib
from collections.abc import Callable, Iterator
from compression import zstd
from contextlib import suppress
from dataclasses import dataclass
from itertools import count
from pathlib import Path, PurePath
from typing import Any

from onboard.errors import UserError

HEADER_WITHIN_LINES = 50
_PACKINGS = {b"\x1f\x8b": "gzip", b"\x28\xb5\x2f\xfd": "zstd", b"PAR1": "parquet", b"PK\3\4": "zip"}
_OPENERS: dict[str, Callable[..., Any]] = {"gzip": gzip.open, "zstd": zstd.open}
_DAMAGED = (zipfile.BadZipFile, gzip.BadGzipFile, zlib.error, zstd.ZstdError, RuntimeError)
# Folders and archives also hold licences and read-me files.
_DATA = re.compile(
    r"(?!\.|licen[cs]e|read.?me).*\.(csv|tsv|parquet|txt|nmea|log|raw|ais|pcap|pcapng|gz|zst|zip)",
    re.I,
)


@dataclass(frozen=True)
class Source:
    number: int
    name: str  # for messages
    path: Path  # in the scratch folder, because DuckDB takes brackets and stars as a pattern
    packing: str  # none, gzip, zstd or parquet
    first_lines: list[str]


def _holds_data(path: PurePath) -> bool:
    return bool(_DATA.fullmatch(path.name))


def expand(path: Path) -> list[Path]:
    if not path.is_dir():
        return [path]
    found = sorted(inner for inner in path.rglob("*") if inner.is_file() and _holds_data(inner))
    if not found:
        raise UserError(f"{path}: no track files in this folder")
    return found


class Unpacker:
    def __init__(self, scratch: Path) -> None:
        self._scratch, self._numbers = scratch, count()

    def sources(self, path: Path) -> Iterator[Source]:
        """Each is gone once the next is drawn, so that an archive takes one member's room."""
        if path.exists() and not path.is_file():
            raise UserError(f"{path}: not a regular file")
        try:
            if _packing(path) != "zip":
                number, place = self._place()
                place.symlink_to(path.absolute())
                yield _source(number, str(path), place)
                return
            with zipfile.ZipFile(path) as archive:
                members = [name for name in archive.namelist() if not name.endswith("/")]
                if "[Content_Types].xml" in members:
                    raise UserError(f"{path}: this is a workbook; save it as CSV")
                for member in [name for name in members if _holds_data(PurePath(name))] or members:
                    if archive.getinfo(member).file_size > shutil.disk_usage(self._scratch).free:
                        raise UserError(
                            f"{path}: no room to unpack it; set TMPDIR to a larger disk"
                        )
                    number, place = self._place()
                    with archive.open(member) as packed, place.open("wb") as unpacked:
                        shutil.copyfileobj(packed, unpacked)
                    yield _source(number, f"{path}: {member!r}", place)
                    place.unlink()
        except _DAMAGED as error:
            raise UserError(f"{path}: cannot be unpacked: {error}") from None

    def _place(self) -> tuple[int, Path]:
        number = next(self._numbers)
        return number, self._scratch / f"file{number}"


def _source(number: int, name: str, path: Path) -> Source:
    packing = _packing(path)
    lines: list[str] = []
    opener = _OPENERS.get(packing, open)
    # A recording cut short by a power failure is still good up to the cut.
    with opener(path, "rt", encoding="utf-8-sig", errors="replace") as text, suppress(EOFError):
        while len(lines) < HEADER_WITHIN_LINES and (line := text.readline(20_000)):
            lines.append(line.rstrip("\n"))
    return Source(number, name, path, packing, lines)


def _packing(path: Path) -> str:
    with path.open("rb") as file:
        start = file.read(4)
    return next((name for magic, name in _PACKINGS.items() if start.startswith(magic)), "none")
