"""The time and memory that it takes to read a large track file in NOAA's layout.

python benchmarks/history.py [ROWS]
"""

import resource
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import duckdb

from onboard.shore.history import open_history

# 7,000 vessels that each report once a minute, which is about a day of the whole United States.
ROWS = """
SELECT 366000000 + ship AS MMSI,
    strftime(TIMESTAMP '2023-01-01' + to_seconds(minute * 60 + ship % 60), '%Y-%m-%dT%H:%M:%S')
        AS BaseDateTime,
    round(25 + ship / 350 + 0.05 * sin(minute / 30), 5) AS LAT,
    round(-120 + ship % 50 + 0.05 * cos(minute / 40), 5) AS LON,
    hash(row) % 200 / 10 AS SOG, hash(row) % 3600 / 10 AS COG, 511 AS Heading,
    'VESSEL ' || ship AS VesselName, 30 + ship % 60 AS VesselType, 20 + ship % 200 AS Length,
    8 AS Width, 3.5 AS Draft
FROM (SELECT range AS row, range % 7000 AS ship, range // 7000 AS minute FROM range({rows}))
"""


def main() -> None:
    rows = int(sys.argv[1]) if sys.argv[1:] else 10_000_000
    with TemporaryDirectory() as scratch:
        path = Path(scratch) / "tracks.csv"
        duckdb.sql(ROWS.format(rows=rows)).write_csv(str(path))
        started_s, started_cpu_s = time.perf_counter(), time.process_time()
        with open_history([path]) as history:
            print(
                f"{history.rows:,} rows, {path.stat().st_size / 1e6:.0f} MB:"
                f" {time.perf_counter() - started_s:.1f} s,"
                f" {time.process_time() - started_cpu_s:.1f} s of CPU,"
                f" {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6:.2f} GB at most"
            )


if __name__ == "__main__":
    main()
