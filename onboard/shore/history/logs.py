"""NMEA logs and the daemon's recordings, into the `reports` table."""

import csv
import re
from collections.abc import Iterator
from typing import Any

import duckdb

from onboard.errors import UserError
from onboard.feeds import pcap, recording
from onboard.feeds.logs import read_logs
from onboard.geo import KNOT_MPS
from onboard.nmea.clock import timed_reports
from onboard.nmea.reports import Gnss, Position, Reject, Static
from onboard.picture.hull import Hull
from onboard.shore.history.files import Source
from onboard.shore.history.store import DAY_S

UNNAMED_OWN_SHIP = 1  # in place of an MMSI, where a log has only her GPS
_SENTENCE = re.compile(r"[$!][A-Z][A-Z0-9]{3,5},")
_COLUMNS = (
    *("file", "mmsi", "time_s", "lat", "lon", "sog_kn", "cog_deg", "heading_deg"),
    *("name", "kind", "length_m", "beam_m"),
)


def is_log(source: Source) -> bool:
    if recording.is_recording(source.path):
        return True
    with source.path.open("rb") as file:
        captured = pcap.is_capture(file.read(12))
    return captured or any(_SENTENCE.search(line) for line in source.first_lines)


def _motion(report: Position | Gnss) -> dict[str, Any]:
    sog_kn = None if report.speed_mps is None else round(report.speed_mps / KNOT_MPS, 2)
    return {"lat": report.lat, "lon": report.lon, "sog_kn": sog_kn, "cog_deg": report.course_deg}


class _Log:
    def __init__(self, source: Source) -> None:
        self._source = source
        header = recording.read_header(source.path) or {"settings": {}}
        self.own_mmsi: int | None = header["settings"].get("ship", {}).get("mmsi")
        self.fixes = self.rejects = 0

    def rows(self) -> Iterator[dict[str, Any]]:
        hulls: dict[int, Hull] = {}
        receiver, time_s = None, 0.0
        for time_s, report in timed_reports(read_logs([self._source.path])):
            self.rejects += type(report) is Reject
            if time_s < 2 * DAY_S:  # a time of day with no date
                continue
            if type(report) is Gnss and report.lat is not None:
                receiver = receiver or report.talker  # two antennas would make her zigzag
                if report.talker == receiver:
                    self.fixes += 1
                    yield {"mmsi": UNNAMED_OWN_SHIP, "time_s": time_s, **_motion(report)}
            if type(report) is Position and report.lat is not None:
                self.fixes += 1
                self.own_mmsi = self.own_mmsi or (report.mmsi if report.own else None)
                place = {"mmsi": report.mmsi, "time_s": time_s, **_motion(report)}
                yield place | {"heading_deg": report.heading_deg}
            static = report.static if type(report) is Position else report
            if type(static) is Static:
                hull = hulls.setdefault(static.mmsi, Hull())
                hull.learn(static)
                yield {
                    **{"mmsi": static.mmsi, "time_s": time_s, "name": static.name},
                    **{"kind": static.ship_type, "length_m": hull.length_m, "beam_m": hull.beam_m},
                }
        # Whoever trains on a ship's own log means her to be the ferry, whatever her AIS says.
        yield {"mmsi": self.own_mmsi or UNNAMED_OWN_SHIP, "time_s": time_s + 1, "kind": "ferry"}


def read_log(db: duckdb.DuckDBPyConnection, source: Source) -> list[str]:
    """Add a log's positions and particulars. Returns what was left out."""
    decoded = source.path.with_suffix(".decoded")
    try:
        log = _Log(source)
        with decoded.open("w", encoding="utf-8", newline="") as file:
            writer = csv.DictWriter(file, _COLUMNS)
            writer.writerows({"file": source.number, **row} for row in log.rows())
    except UserError as error:
        raise UserError(str(error).replace(str(source.path), source.name)) from None
    db.execute(
        f"COPY reports ({', '.join(_COLUMNS)}) FROM ? (FORMAT csv, AUTO_DETECT false)",
        [str(decoded)],
    )
    decoded.unlink()
    if log.own_mmsi:
        # Her GPS stands in for her AIS position only where the log has none.
        db.execute(
            f"""UPDATE reports SET mmsi = $own WHERE file = $file AND mmsi = {UNNAMED_OWN_SHIP}
            AND NOT EXISTS (FROM reports WHERE file = $file AND mmsi = $own AND lat IS NOT NULL)""",
            {"own": log.own_mmsi, "file": source.number},
        )
        db.execute(
            "DELETE FROM reports WHERE file = ? AND mmsi = ?", [source.number, UNNAMED_OWN_SHIP]
        )
    if not log.fixes:
        return [f"{source.name}: no position that has a date and time."]
    return [f"{source.name}: {log.rejects:,} bad lines are left out."] if log.rejects else []
