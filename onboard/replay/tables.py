"""Telling track history from logs, without the cost of loading the shore tools."""

import re
import zipfile
import zlib
from collections.abc import Sequence
from pathlib import Path

from onboard.feeds import pcap, recording

HEAD_BYTES = 20_000
_TABLE = re.compile(rb"\APAR1|\A\x28\xb5\x2f\xfd|(?im:^(?=.*lat).*(?:lon|lng))")
_SENTENCE = re.compile(rb"[$!][A-Z][A-Z0-9]{4},")


def are_tables(paths: Sequence[Path]) -> bool:
    """Whether there is a table of positions among them, and no log."""
    found = False
    for path in paths:
        # A pipe can be read only once, so it is left alone.
        for file in filter(Path.is_file, sorted(path.rglob("*")) if path.is_dir() else [path]):
            head = _head(file)
            if head.startswith(recording.MAGIC) or pcap.is_capture(head) or _SENTENCE.search(head):
                return False
            found = found or bool(_TABLE.search(head))
    return found


def _head(path: Path) -> bytes:
    with path.open("rb") as file:
        head = file.read(HEAD_BYTES)
    try:
        if head.startswith(b"PK\3\4"):
            with zipfile.ZipFile(path) as archive:
                largest = max(archive.infolist(), key=lambda member: member.file_size)
                return archive.open(largest).read(HEAD_BYTES)
        if head.startswith(b"\x1f\x8b"):
            return zlib.decompressobj(recording.GZIP_WBITS).decompress(head, HEAD_BYTES)
    except zipfile.BadZipFile, zlib.error, RuntimeError:  # the reader will say what is wrong
        return b""
    return head
