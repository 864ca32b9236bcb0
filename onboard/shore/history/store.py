"""Track history in a scratch database, so that it may be larger than memory."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

import duckdb
import numpy as np

from onboard.geo import Array, Frame, metres_per_degree

DAY_S = 86_400
FERRY_CATEGORIES = ("passenger", "high-speed")


class Vessel(NamedTuple):
    """What is known of a vessel; the rest is None."""

    mmsi: int
    name: str | None
    ship_type: int | None  # the AIS code; a typical one where a file gave only a word
    category: str | None  # a key of `columns.CATEGORIES`
    length_m: float | None
    beam_m: float | None
    draught_m: float | None

    @property
    def ferry(self) -> bool:
        return self.category in FERRY_CATEGORIES


class Track(NamedTuple):
    """One vessel's fixes in order of time, gaps and all. Unknown values are NaN."""

    mmsi: int
    time_s: Array
    lat: Array
    lon: Array
    sog_kn: Array
    cog_deg: Array
    heading_deg: Array


@dataclass
class History:
    """`db` holds the table `fixes`: the columns of Track, in order of time, NULL where unknown."""

    db: duckdb.DuckDBPyConnection
    vessels: dict[int, Vessel]  # every vessel that has a fix
    rows: int  # the fixes kept
    notes: list[str] = field(default_factory=list)  # what was left out, in sentences

    def days(self) -> list[int]:
        """The start of each UTC day that has a fix."""
        query = f"SELECT DISTINCT floor(time_s / {DAY_S})::BIGINT FROM fixes ORDER BY 1"
        return [day * DAY_S for (day,) in self.db.execute(query).fetchall()]

    def rename(self, mmsi: int, to: int) -> None:
        """Give one vessel's fixes the identity of another that has none."""
        if mmsi in self.vessels and to not in self.vessels:
            self.db.execute("UPDATE fixes SET mmsi = ? WHERE mmsi = ?", [to, mmsi])
            self.vessels[to] = self.vessels.pop(mmsi)._replace(mmsi=to)

    def keep_only(self, start_s: float, frame: Frame, low_m: Array, high_m: Array) -> None:
        """Drop the fixes before `start_s`, and those outside a box in a frame's metres."""
        south, west, north, east = (
            np.array([low_m, high_m])[:, ::-1] / metres_per_degree(frame.lat)[::-1]
        ).flat
        [(dropped,)] = self.db.execute(
            """DELETE FROM fixes WHERE NOT (time_s >= ?
            AND lat - ? BETWEEN ? AND ? AND turned(lon - ?) BETWEEN ? AND ?)""",
            [*map(float, (start_s, frame.lat, south, north, frame.lon, west, east))],
        ).fetchall()
        self.rows -= dropped
        left = self.db.execute("SELECT DISTINCT mmsi FROM fixes ORDER BY 1").fetchall()
        self.vessels = {mmsi: self.vessels[mmsi] for (mmsi,) in left}

    def tracks(
        self, start_s: float = -np.inf, end_s: float = np.inf, mmsi: int | None = None
    ) -> Iterator[Track]:
        """Each vessel's fixes from `start_s` up to `end_s`. That span has to fit in memory."""
        values = ", ".join(f"coalesce({name}, 'NaN') AS {name}" for name in Track._fields[1:])
        found = self.db.execute(
            f"""SELECT mmsi, {values} FROM fixes
            WHERE time_s >= ? AND time_s < ? AND mmsi = coalesce(?, mmsi) ORDER BY 1, 2""",
            [start_s, end_s, mmsi],
        ).fetchnumpy()
        whose, *columns = (np.asarray(found[name]) for name in Track._fields)
        ids, starts, counts = np.unique(whose, return_index=True, return_counts=True)
        for vessel, start, count in zip(ids, starts, counts, strict=True):
            yield Track(int(vessel), *(column[start : start + count] for column in columns))
