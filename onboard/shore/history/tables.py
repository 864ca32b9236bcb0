"""CSV and Parquet files, into the `reports` table."""

import csv
import re
from collections.abc import Sequence
from dataclasses import dataclass

import duckdb

from onboard.errors import UserError
from onboard.shore.history import columns
from onboard.shore.history.files import Source

# Past this share of unreadable rows the fault is in the file's form, not in a few of its rows.
MOST_UNREADABLE = 0.05
_SAMPLE_ROWS = 200_000
_ROWS_TO_TELL = 10  # fewer may fall on whole minutes by design
_SIDES = {"lat": ("NORTH", "SOUTH"), "lon": ("EAST", "WEST")}
_NUMBERS = ("sog_kn", "cog_deg", "heading_deg", "length_m", "beam_m", "draught_m")
_EXPECTED = {
    "mmsi": "an MMSI",
    "time": "a date and time such as 2020-12-01 04:49:45, in UTC or with an offset such as +01:00",
    "lat": "a latitude such as 40.7139 or 40°42.83'N",
    "lon": "a longitude such as -74.0319 or 74°01.91'W",
}


@dataclass
class Table:
    source: Source
    scan: str  # SQL for the rows as text, with the source's path as its one parameter
    cells: dict[str, str]  # SQL for each column that we know

    def require(self, *names: str) -> None:
        if missing := [name for name in names if name not in self.cells]:
            raise UserError(f"{self.source.name}: no column for {' or '.join(missing)}")


def find_table(db: duckdb.DuckDBPyConnection, source: Source) -> Table | None:
    """The table in a file, if it has a header with an MMSI."""
    if source.packing == "parquet":
        found = db.execute("FROM read_parquet(?) LIMIT 0", [str(source.path)]).description
        header = [column[0] for column in found]
        names = ", ".join(f"c{place}" for place in range(len(header)))
        scan = f"(SELECT COLUMNS(*)::VARCHAR FROM read_parquet(?) AS parquet({names}))"
        return Table(source, scan, _cells(header))
    for number, line in enumerate(source.first_lines):
        for separator in ",;\t|":
            header = next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])
            cells = _cells(header)
            if "mmsi" in cells and len(cells) > 1 and "\0" not in line:
                types = {f"c{place}": "VARCHAR" for place in range(len(header) + 1)}
                scan = (
                    f"read_csv(?, columns={types}, delim='{separator}', skip={number + 1},"
                    f" compression='{source.packing}', header=false, auto_detect=false,"
                    " quote='\"', escape='\"', null_padding=true, strict_mode=false,"
                    " parallel=false)"
                )
                return Table(source, scan, cells | {"surplus": f"c{len(header)}"})
    return None


def _cells(header: Sequence[str]) -> dict[str, str]:
    places = columns.find_columns(header)
    cells = {name: f"c{place}" for name, place in places.items()}
    for name in places.keys() & _SIDES:
        # As in NMEA, the hemisphere may follow in a column of any name, or of none.
        after = places[name] + 1
        if side := columns.side_in_name(header[places[name]])[1]:
            cells.setdefault(f"{name}_side", f"'{side}'")
        elif after < len(header) and after not in places.values():
            cells.setdefault(f"{name}_side", f"c{after}")
    if date := cells.pop("date", None):
        time = cells.get("time", date)
        cells["time"] = (
            f"CASE WHEN regexp_matches({time}, '^\\s*\\d\\d?:')"
            f" THEN trim({date}) || ' ' || trim({time}) ELSE {time} END"
            if time != date
            else date
        )
    if point := cells.pop("point", None):
        for group, name in enumerate(("lon", "lat"), 1):
            cells.setdefault(name, rf"regexp_extract({point}, 'POINT ?\((\S+) (\S+)\)', {group})")
    return cells


def _date_order(db: duckdb.DuckDBPyConnection, table: Table) -> Sequence[str]:
    """Whether 01/02/2020 is in February, where the file has such dates."""
    time, path = table.cells["time"], [str(table.source.path)]
    first = db.execute(f"SELECT {time} FROM {table.scan} LIMIT 50", path).fetchall()
    example = next((cell for (cell,) in first if re.match(columns.EITHER_ORDER, cell or "")), None)
    if example is None:
        return ()
    if "station" in table.cells:  # the Danish Maritime Authority's layout
        return columns.DAY_FIRST
    one, two = (
        f"try_cast(regexp_extract({time}, '{columns.EITHER_ORDER}', {group}) AS INT)"
        for group in (1, 2)
    )
    [(day_first, month_first, either)] = db.execute(
        f"SELECT max({one}) > 12, max({two}) > 12, bool_and({one} = {two}) FROM {table.scan}", path
    ).fetchall()
    if day_first == month_first and not either:
        raise UserError(
            f"{table.source.name}: cannot tell the day from the month in {example[:40]!r};"
            " write dates as 2020-12-01"
        )
    return columns.MONTH_FIRST if month_first else columns.DAY_FIRST


def read_table(db: duckdb.DuckDBPyConnection, table: Table, *, listing: bool) -> list[str]:
    """Add the rows of a track table, or of a listing of vessels. Returns what was left out."""
    cells = dict(table.cells)
    values = {"mmsi": f"identity({cells['mmsi']})"}
    if listing:
        cells = {name: cell for name, cell in cells.items() if name not in ("time", "lat", "lon")}
    else:
        values["time"] = columns.time_sql(cells["time"], _date_order(db, table))
    values |= {name: f"number({cells[name]})" for name in _NUMBERS if name in cells}
    if not listing:
        # 91 and 181 stand for no position, which is not a fault in the file.
        for name, limits in (("lat", "-90, 91"), ("lon", "-180, 360")):
            angle = columns.angle_sql(cells[name], cells.get(f"{name}_side"), _SIDES[name])
            values[name] = f"within({angle}, {limits})"
    faults = [
        f"WHEN v_{name} IS NULL AND said({cells[name]}) IS NOT NULL THEN '{name} ' || {cells[name]}"
        for name in values
    ]
    if "surplus" in cells:
        faults.insert(
            0, f"WHEN trim({cells['surplus']}) != '' THEN 'surplus ' || {cells['surplus']}"
        )
    blank = " AND ".join(f"said({cells[name]}) IS NULL" for name in values)
    faults += [
        f"WHEN v_{name} IS NULL AND NOT ({blank}) THEN '{name} '"
        for name in ("mmsi", "time")
        if name in values
    ]
    kept = {"time_s" if name == "time" else name: f"v_{name}" for name in values}
    kept |= {name: f"said({cells[name]})" for name in ("name", "kind") if name in cells}
    station = cells.get("station", "NULL")
    db.execute(
        f"""INSERT INTO reports BY NAME
        SELECT {table.source.number} AS file, {listing} AS listed,
            {", ".join(f"{value} AS {name}" for name, value in kept.items())},
            CASE {" ".join(faults)} END AS fault
        FROM (SELECT *, {", ".join(f"{value} AS v_{name}" for name, value in values.items())}
              FROM {table.scan} WHERE coalesce({station} ILIKE '%class%', true))
        WHERE v_mmsi IS NOT NULL OR fault IS NOT NULL""",
        [str(table.source.path)],
    )
    return _judge(db, table.source, listing)


def _judge(db: duckdb.DuckDBPyConnection, source: Source, listing: bool) -> list[str]:
    [(rows, unreadable, empty, example)] = db.execute(
        """SELECT count(*), count(fault), count(*) FILTER (fault IS NULL AND lat + lon IS NULL),
            arg_min(fault, rowid) FROM reports WHERE file = ?""",
        [source.number],
    ).fetchall()
    notes = []
    if unreadable:
        name, cell = example.split(" ", 1)
        cause = (
            f"{cell[:40]!r} lies beyond the last column"
            if name == "surplus"
            else f"{name} {cell[:40]!r} is not {_EXPECTED.get(name, 'a number')}"
        )
        fault = f"{source.name}: {unreadable:,} of {rows:,} rows cannot be read: {cause}"
        # A vessel left out of a listing would change the result, where a lost fix hardly does.
        if listing or unreadable == rows or unreadable > max(1, MOST_UNREADABLE * rows):
            raise UserError(fault)
        notes.append(f"{fault}. They are left out.")
    if empty and not listing:
        notes.append(f"{source.name}: {empty:,} of {rows:,} rows have no position.")
    if not listing:
        notes += _coarse_times(db, source)
    if not rows:
        if listing:
            raise UserError(f"{source.name}: no vessels below the header")
        notes.append(f"{source.name}: no rows below the header.")
    return notes


def _coarse_times(db: duckdb.DuckDBPyConnection, source: Source) -> list[str]:
    """A spreadsheet saves times as it shows them, which is often without the seconds."""
    fixes = "FROM reports WHERE file = ? AND fault IS NULL AND lat IS NOT NULL"
    [(rows, whole_minutes)] = db.execute(
        f"SELECT count(*), bool_and(time_s % 60 = 0) {fixes}", [source.number]
    ).fetchall()
    [(places, moments)] = db.execute(
        f"""SELECT count(DISTINCT (mmsi, time_s, lat, lon)), count(DISTINCT (mmsi, time_s))
        FROM ({fixes} LIMIT {_SAMPLE_ROWS})""",
        [source.number],
    ).fetchall()
    lost = 1 - moments / max(places, 1) if places else 0.0
    if not (lost > MOST_UNREADABLE or (whole_minutes and rows >= _ROWS_TO_TELL)):
        return []
    cause = "the times have no seconds" if whole_minutes else "the times are too coarse"
    effect = (
        f"{lost:.0%} of the positions share a time with another and are left out, and "
        if lost
        else ""
    )
    return [
        f"{source.name}: {cause}, so {effect}speeds are rough. Export it again with the seconds."
    ]
