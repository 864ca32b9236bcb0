"""Route files, known by their content."""

import io
import re
import zipfile
import zlib
from pathlib import Path
from xml.etree.ElementTree import ParseError

from defusedxml import DefusedXmlException
from defusedxml.ElementTree import fromstring

from onboard.errors import UserError
from onboard.shore.routes import gpx, rtz
from onboard.shore.routes.plan import Plan

MAX_BYTES = 5_000_000
_READERS = {"route": rtz.read, "gpx": gpx.read}


def _content(path: Path) -> bytes:
    """The file, or the route in an RTZP. The rest of an RTZP is attachments."""
    if not zipfile.is_zipfile(path):
        with path.open("rb") as file:
            return file.read(MAX_BYTES + 1)
    with zipfile.ZipFile(path) as archive:
        names = [
            name for name in archive.namelist() if re.search(r"(?i)(^|/)[^./][^/]*\.rtz$", name)
        ]
        if len(names) != 1:
            raise UserError(f"an RTZP holds one .rtz file, and this holds {len(names)}")
        with archive.open(names[0]) as member:
            return member.read(MAX_BYTES + 1)


def _plans(path: Path) -> list[Plan]:
    try:
        content = _content(path)
    except (zipfile.BadZipFile, zlib.error, RuntimeError, EOFError) as error:
        raise UserError(f"cannot be unpacked: {error}") from None
    if len(content) > MAX_BYTES:
        raise UserError(f"a route file may hold {MAX_BYTES // 10**6} MB")
    try:
        root = fromstring(content.strip(b" \t\r\n") if b"\0" not in content else content)
    except DefusedXmlException:
        raise UserError("it declares XML entities, which no route needs") from None
    except (ParseError, LookupError, ValueError) as error:
        raise UserError(f"not XML, as RTZ and GPX are: {error}") from None
    reader = _READERS.get(root.tag.rpartition("}")[2])
    if reader is None:
        raise UserError("neither RTZ nor GPX")
    plans = reader(root)
    if not plans or any(len(plan.waypoints) < 2 for plan in plans):
        raise UserError("found no route of two waypoints or more")
    return plans


def read_plans(path: Path) -> list[Plan]:
    try:
        return _plans(path)
    except UserError as error:
        raise UserError(f"{path}: {error}") from None


def file_content(plan: Plan, kind: str, rtz_version: str) -> bytes:
    if kind == "gpx":
        return gpx.write(plan)
    content = rtz.write(plan, rtz_version)
    if kind == "rtz":
        return content
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        archive.writestr(zipfile.ZipInfo(f"{plan.name}.rtz"), content, zipfile.ZIP_DEFLATED)
    return packed.getvalue()
