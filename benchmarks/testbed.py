"""Time `ferrypilot testbed mine` on histories of growing size.

    python benchmarks/testbed.py TRACKS CHART --rows 300000 1000000 10000000

Each history is grown from TRACKS at its real density of traffic. Every vessel sails her track forth
and back with a pause of her own, so that the meetings keep changing and do not repeat.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from onboard.shore.history import open_history

GROW = """
COPY (
    WITH spans AS (
        SELECT mmsi, min(time_s) AS first_s, max(time_s) AS last_s,
            (SELECT max(time_s) - min(time_s) FROM fixes) + 30 + hash(mmsi) % 300 AS period_s
        FROM fixes GROUP BY mmsi)
    SELECT mmsi,
        make_timestamp(((lap * period_s + if(lap % 2, first_s + last_s - time_s, time_s))
            * 1e6)::BIGINT) AS time,
        lat, lon, sog_kn AS sog, round((cog_deg + 180 * lap) % 360, 1) AS cog,
        (heading_deg + 180 * lap) % 360 AS heading, name, ship_type, length, width
    FROM fixes JOIN spans USING (mmsi) JOIN particulars USING (mmsi), range({laps}) AS laps(lap)
    ORDER BY time, mmsi LIMIT {rows}
) TO '{path}'
"""


def grow(tracks: Path, rows: int, path: Path) -> None:
    with open_history([tracks], progress=False) as history:
        db = history.db
        db.execute(
            "CREATE TABLE particulars "
            "(mmsi BIGINT, name VARCHAR, ship_type INT, length DOUBLE, width DOUBLE)"
        )
        db.executemany(
            "INSERT INTO particulars VALUES (?, ?, ?, ?, ?)",
            [(v.mmsi, v.name, v.ship_type, v.length_m, v.beam_m) for v in history.vessels.values()],
        )
        db.execute(GROW.format(laps=int(1.1 * rows / history.rows) + 1, rows=rows, path=path))


def mine(tracks: Path, chart: Path, out: Path) -> str:
    command = [sys.executable, "-m", "onboard", "testbed", "mine", tracks, "--chart", chart]
    began_s = time.perf_counter()
    process = subprocess.Popen([*command, "--out", out], stdout=subprocess.DEVNULL)
    _, status, used = os.wait4(process.pid, 0)
    wall_s = time.perf_counter() - began_s
    if status:
        sys.exit("mining failed")
    counts = json.loads((out / "testbed.json").read_text(encoding="utf-8"))["counts"]
    disk_mb = sum(file.stat().st_size for file in out.rglob("*")) / 1e6
    return (
        f"{counts['situations']:,} situations, {counts['clusters']:,} clusters, {wall_s:.0f} s, "
        f"{used.ru_utime + used.ru_stime:.0f} s of CPU, {used.ru_maxrss / 1e3:,.0f} MB resident, "
        f"{disk_mb:,.0f} MB written"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("tracks", type=Path)
    parser.add_argument("chart", type=Path)
    parser.add_argument("--rows", type=int, nargs="+", default=[300_000, 1_000_000])
    args = parser.parse_args()
    for rows in args.rows:
        with tempfile.TemporaryDirectory() as name:
            folder = Path(name)
            # In a process of its own: a child's peak memory starts from its parent's.
            with ProcessPoolExecutor(1) as pool:
                pool.submit(grow, args.tracks, rows, folder / "history.csv").result()
            print(f"{rows:,} rows: {mine(folder / 'history.csv', args.chart, folder / 'bed')}")


if __name__ == "__main__":
    main()
