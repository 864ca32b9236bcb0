"""From files to clean tracks."""

import sys
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import duckdb
from rich.console import Console
from rich.progress import Progress

from onboard.errors import UserError
from onboard.geo import KNOT_MPS
from onboard.shore.history import columns
from onboard.shore.history.files import Source, Unpacker, expand
from onboard.shore.history.logs import is_log, read_log
from onboard.shore.history.store import History, Vessel
from onboard.shore.history.tables import find_table, read_table

MEMORY_LIMIT = "1500MB"
FASTEST_MPS = 80 * KNOT_MPS

_REPORTS = """
CREATE TABLE reports (
    file INT, listed BOOL, mmsi BIGINT, time_s DOUBLE, lat DOUBLE, lon DOUBLE,
    sog_kn DOUBLE, cog_deg DOUBLE, heading_deg DOUBLE, name VARCHAR, kind VARCHAR,
    length_m DOUBLE, beam_m DOUBLE, draught_m DOUBLE, fault VARCHAR);
CREATE MACRO turned(angle) AS CASE WHEN angle > 180 THEN angle - 360
    WHEN angle < -180 THEN angle + 360 ELSE angle END;
"""
# Base stations, aircraft, beacons and aids to navigation are known by their MMSI. NOAA wrote
# courses above 204.7 as negative numbers, having read the 12-bit field as signed.
_FIXES = f"""
CREATE TABLE fixes AS
WITH distinct_fixes AS (
    SELECT mmsi, time_s, lat, turned(lon) AS lon, within(sog_kn, 0, 102.2) AS sog_kn,
        within(if(cog_deg < 0, round(cog_deg + 409.6, 3), cog_deg), 0, 359.999) AS cog_deg,
        within(heading_deg, 0, 359.999) AS heading_deg
    FROM reports
    WHERE fault IS NULL AND lat <= 90 AND lon != 181 AND (lat != 0 OR lon != 0)
        AND mmsi NOT BETWEEN 2010000 AND 7759999 AND mmsi NOT BETWEEN 111201000 AND 111775999
        AND mmsi NOT BETWEEN 970000000 AND 974999999 AND mmsi NOT BETWEEN 992010000 AND 997759999
    QUALIFY time_s IS DISTINCT FROM lag(time_s) OVER (
        PARTITION BY mmsi ORDER BY time_s, reports.lat, reports.lon, reports.sog_kn)
), steps AS (
    SELECT *, 111200 * sqrt((lat - lag(lat) OVER track) ^ 2
            + (turned(lon - lag(lon) OVER track) * cos(radians(lat))) ^ 2)
        > 200 + {FASTEST_MPS} * (time_s - lag(time_s) OVER track) AS leap
    FROM distinct_fixes WINDOW track AS (PARTITION BY mmsi ORDER BY time_s)
)
-- A wild fix has a leap on both sides, or at the end of a track on its only side.
SELECT * EXCLUDE (leap) FROM steps WINDOW track AS (PARTITION BY mmsi ORDER BY time_s)
QUALIFY NOT coalesce(
    coalesce(leap, NOT lead(leap, 2) OVER track)
    AND coalesce(lead(leap) OVER track, NOT lag(leap) OVER track), false)
ORDER BY time_s, mmsi
"""
_PARTICULARS = {
    "name": "name",
    "kind": "CASE WHEN kind NOT IN ('0', '0.0') THEN kind END",
    "length_m": "within(length_m, 1, 500)",
    "beam_m": "within(beam_m, 0.5, 130)",
    "draught_m": "within(draught_m, 0.1, 30)",
}


def progress_bars(wanted: bool = True) -> Progress:
    """Bars on standard error, for a terminal only, that leave nothing behind."""
    shown = wanted and sys.stderr.isatty()
    return Progress(console=Console(stderr=True), transient=True, disable=not shown)


@contextmanager
def open_history(
    paths: Sequence[Path], vessels: Path | None = None, *, progress: bool = True
) -> Iterator[History]:
    """Read track files and folders of them. What `vessels` lists overrides what they say.

    With `progress`, bars and the history's notes go to standard error.
    """
    with TemporaryDirectory(prefix="ferrypilot-") as scratch:
        settings: dict[str, str | bool | int | float | list[str]] = {
            "memory_limit": MEMORY_LIMIT,
            "autoinstall_known_extensions": False,
        }
        with duckdb.connect(Path(scratch) / "history.duckdb", config=settings) as db:
            db.execute("SET TimeZone = 'UTC'; PRAGMA disable_checkpoint_on_shutdown")
            db.execute("SET enable_progress_bar = true; SET enable_progress_bar_print = false")
            db.execute(columns.MACROS + _REPORTS)
            loader = _Loader(db, Unpacker(Path(scratch)))
            history = loader.watch(paths, vessels, progress)
            for note in history.notes if progress else ():
                print(note, file=sys.stderr)
            yield history


class _Loader:
    def __init__(self, db: duckdb.DuckDBPyConnection, unpacker: Unpacker) -> None:
        self._db, self._unpacker = db, unpacker
        self._notes: list[str] = []
        self._doing, self._done = "Reading", 0

    def watch(self, paths: Sequence[Path], vessels: Path | None, progress: bool) -> History:
        """Load in a second thread, since a query tells its progress only when asked."""
        files = dict.fromkeys(file for path in paths for file in expand(path))
        if vessels is None:
            vessels = next((file for file in files if file.name.lower() == "vessels.csv"), None)
            if list(files) == [vessels]:
                vessels = None
        tracks = [file for file in files if not (vessels and file.samefile(vessels))]
        with ThreadPoolExecutor(1) as pool, progress_bars(progress) as bars:
            bar = bars.add_task(self._doing, total=len(tracks) + 1)
            loading = pool.submit(self._load, tracks, vessels)
            try:
                while wait([loading], timeout=0.2).not_done:
                    part = max(self._db.query_progress(), 0) / 100
                    bars.update(bar, description=self._doing, completed=self._done + part)
            except KeyboardInterrupt:
                self._db.close()
                raise
            return loading.result()

    def _load(self, tracks: Sequence[Path], vessels: Path | None) -> History:
        if vessels:
            self._read(vessels, listing=True)
        for self._done, path in enumerate(tracks):
            self._read(path, listing=False)
        self._doing, self._done = "Sorting into tracks", len(tracks)
        [(rows,)] = self._db.execute(_FIXES).fetchall()
        if not rows:
            raise UserError(" ".join(["no vessel positions in the track files.", *self._notes]))
        return History(self._db, self._vessels(), rows, self._notes)

    def _read(self, path: Path, *, listing: bool) -> None:
        try:
            for source in self._unpacker.sources(path):
                self._notes += self._read_source(source, listing)
        except duckdb.Error as error:
            lines = [line for line in str(error).splitlines() if line]
            cause = "it is not UTF-8 text" if "unicode" in str(error).lower() else lines[0]
            raise UserError(f"{path}: cannot be read: {cause}") from None

    def _read_source(self, source: Source, listing: bool) -> list[str]:
        if table := find_table(self._db, source):
            table.require("mmsi", *(() if listing else ("time", "lat", "lon")))
            return read_table(self._db, table, listing=listing)
        if not listing and is_log(source):
            return read_log(self._db, source)
        if not any(source.first_lines):
            raise UserError(f"{source.name}: the file is empty")
        wanted = "mmsi and category" if listing else "mmsi, time, lat and lon, nor NMEA sentences"
        raise UserError(f"{source.name}: found no UTF-8 header that names {wanted}")

    def _vessels(self) -> dict[int, Vessel]:
        """The listing's word on each particular, or else the latest report's."""
        latest = ", ".join(
            f"arg_max({value}, if(listed, 9e9 + rowid, coalesce(time_s, 0)))"
            for value in _PARTICULARS.values()
        )
        found = self._db.execute(
            f"""SELECT mmsi, {latest} FROM reports
            WHERE fault IS NULL AND mmsi IN (SELECT mmsi FROM fixes) GROUP BY mmsi ORDER BY mmsi"""
        ).fetchall()
        self._db.execute("DROP TABLE reports")
        vessels, strange = {}, set()
        for mmsi, name, kind, *size in found:
            word = columns.tidy(kind)
            vessels[mmsi] = Vessel(mmsi, columns.tidy(name), *columns.classify(word), *size)
            if word and word[0].isalpha() and vessels[mmsi].category is None:
                strange.add(repr(word[:40]))
        if strange:
            self._notes.append(
                f"Categories taken as unknown: {', '.join(sorted(strange)[:5])}."
                f" The known ones are {', '.join(columns.CATEGORIES)}."
            )
        return vessels
