"""A small S-57 writer, so that tests can chart exactly the case that they need."""

import csv
import struct
from pathlib import Path

import pyogrio
import shapely

from onboard.geo import Frame

FRAME = Frame(50.0, 4.0)
_UNIT, _FIELD = b"\x1f", b"\x1e"
_ISOLATED, _CONNECTED, _EDGE = 110, 120, 130
_LAYOUTS = {
    "DSID": (
        "RCNM!RCID!EXPP!INTU!DSNM!EDTN!UPDN!UADT!ISDT!STED!PRSP!PSDN!PRED!PROF!AGEN!COMT",
        "b11,b14,2b11,3A,2A(8),R(4),b11,2A,b11,b12,A",
    ),
    "DSSI": ("DSTR!AALL!NALL!NOMR!NOCR!NOGR!NOLR!NOIN!NOCN!NOED!NOFA", "3b11,8b14"),
    "DSPM": (
        "RCNM!RCID!HDAT!VDAT!SDAT!CSCL!DUNI!HUNI!PUNI!COUN!COMF!SOMF!COMT",
        "b11,b14,3b11,b14,4b11,2b14,A",
    ),
    "VRID": ("RCNM!RCID!RVER!RUIN", "b11,b14,b12,b11"),
    "VRPT": ("*NAME!ORNT!USAG!TOPI!MASK", "B(40),4b11"),
    "SG2D": ("*YCOO!XCOO", "2b24"),
    "SG3D": ("*YCOO!XCOO!VE3D", "3b24"),
    "FRID": ("RCNM!RCID!PRIM!GRUP!OBJL!RVER!RUIN", "b11,b14,2b11,2b12,b11"),
    "FOID": ("AGEN!FIDN!FIDS", "b12,b14,b12"),
    "ATTF": ("*ATTL!ATVL", "b12,A"),
    "FSPT": ("*NAME!ORNT!USAG!MASK", "B(40),3b11"),
}


def _codes(table):
    with (Path(pyogrio.get_gdal_data_path()) / table).open(encoding="latin-1") as file:
        return {row["Acronym"]: int(row["Code"]) for row in csv.DictReader(file)}


_CLASSES, _ATTRIBUTES = _codes("s57objectclasses.csv"), _codes("s57attributes.csv")


def _record(fields, kind=b" D     "):
    """One ISO 8211 record: a leader, a directory and the fields."""
    directory = body = b""
    for tag, data in fields:
        directory += b"%s%05d%05d" % (tag.encode(), len(data) + 1, len(body))
        body += data + _FIELD
    start = 24 + len(directory) + 1
    extension = b"   " if b"D" in kind else b" ! "
    return b"%05d%s%05d%s5504%s%s%s" % (
        *(start + len(body), kind, start, extension),
        *(directory, _FIELD, body),
    )


def _description():
    fields = [("0000", b"0000;&   \x1f0001DSID"), ("0001", b"0500;&   id\x1f\x1f(b12)")]
    for tag, (names, formats) in _LAYOUTS.items():
        kind = "2600" if names.startswith("*") else "1600"
        fields.append((tag, f"{kind};&   {tag}\x1f{names}\x1f({formats})".encode()))
    return _record(fields, b"3LE1 09")


def _positions(points_m):
    data = b""
    for point in points_m:
        lat, lon = FRAME.to_degrees(point)
        numbers = [lat * 1e7, lon * 1e7, *point[2:] * 10]
        data += struct.pack(f"<{len(numbers)}i", *map(round, numbers))
    return data


def write_cell(path, objects, *, edition=1, update=0, scale=10_000, date="20260101", depth_unit=1):
    """Objects are (class or code, shape in FRAME's metres, attributes); an update adds them."""
    records = []

    def add(*fields):
        records.append(_record([("0001", struct.pack("<H", len(records) + 1)), *fields]))

    def add_vector(kind, *fields):
        name = struct.pack("<BI", kind, 1000 * update + len(records))
        add(("VRID", name + struct.pack("<HB", 1, 1)), *fields)
        return name

    def add_shape(shape):
        if shapely.get_dimensions(shape) == 0:
            points = shapely.get_coordinates(shape, include_z=shape.has_z)
            return add_vector(_ISOLATED, ("SG3D" if shape.has_z else "SG2D", _positions(points)))
        points = shapely.get_coordinates(shapely.orient_polygons(shape, exterior_cw=True))
        first, last = (add_vector(_CONNECTED, ("SG2D", _positions([p]))) for p in points[[0, -1]])
        ends = first + bytes([255, 255, 1, 255]) + last + bytes([255, 255, 2, 255])
        between = [("SG2D", _positions(points[1:-1]))] if len(points) > 2 else []
        return add_vector(_EDGE, ("VRPT", ends), *between)

    is_base = path.suffix == ".000"
    text = f"{path.name}\x1f{edition}\x1f{update}\x1f{date}{date}03.1\x01\x1f2.0\x1f".encode()
    identity = struct.pack("<BIBB", 10, 1, 2 - is_base, 5) + text + struct.pack("<BH", 1, 1) + _UNIT
    add(("DSID", identity), ("DSSI", struct.pack("<3B8I", 2, 1, 1, *[0] * 8)))
    if is_base:
        values = (20, 1, 2, 16, 12, scale, depth_unit, 1, 1, 1, 10**7, 10)
        add(("DSPM", struct.pack("<BI3BI4B2I", *values) + _UNIT))
    names = [add_shape(shape) for _, shape, _ in objects]
    for (kind, shape, attributes), name in zip(objects, names, strict=True):
        number, primitive = 1000 * update + len(records), shapely.get_dimensions(shape) + 1
        code = _CLASSES.get(kind, kind)
        said = b"".join(
            struct.pack("<H", _ATTRIBUTES[key]) + str(value).encode("latin-1") + _UNIT
            for key, value in attributes.items()
        )
        add(
            ("FRID", struct.pack("<BIBBHHB", 100, number, primitive, 2, code, 1, 1)),
            ("FOID", struct.pack("<HIH", 1, number, 1)),
            *([("ATTF", said)] if said else []),
            ("FSPT", name + bytes([1, 1, 255])),
        )
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(_description() + b"".join(records))
    return path


def sea(area=shapely.box(0, 0, 1000, 1000), depth_m=10):  # noqa: B008
    """The objects of a cell that is all water of one depth."""
    return [("M_COVR", area, {"CATCOV": 1}), ("DEPARE", area, {"DRVAL1": depth_m})]


def afloat(water, east_m, north_m):
    return water.contains(
        *FRAME.to_degrees(shapely.get_coordinates(shapely.Point(east_m, north_m))[0])
    )
