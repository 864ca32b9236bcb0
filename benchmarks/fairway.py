"""Time the fairway on a water file: building it, and the planner's look-ups.

python benchmarks/fairway.py water.geojson
"""

import argparse
import json
import time
from pathlib import Path

import numpy as np
import shapely

from onboard.chart.fairway import Fairway
from onboard.chart.water import Water
from onboard.geo import Frame, norm

PASSAGES = 10
POINTS = 30_000


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("water", type=Path)
    water = Water.load(parser.parse_args().water)
    frame = Frame(water.geometry.centroid.y, water.geometry.centroid.x)
    water_m = water.in_metres(frame, np.full(2, -3e4), np.full(2, 3e4))
    offing = max(shapely.get_parts(water_m.buffer(-60)), key=shapely.area).boundary
    rng, rows = np.random.default_rng(1), []
    for _ in range(PASSAGES):
        ends_m = shapely.get_coordinates(offing.interpolate(rng.random(2), normalized=True))
        size = {"length_m": 79, "beam_m": 14, "berth_radius_m": 50}
        began_s = time.process_time()
        fairway = Fairway(water, frame, ends_m, ends_m[1], start_m=ends_m[0], **size)
        row = {"passage_km": norm(ends_m[1] - ends_m[0]) / 1000}
        row["build_s"] = time.process_time() - began_s
        points = rng.normal(ends_m[0], 300, (POINTS, 2)).astype(np.float32)
        for look_up in (fairway.clearance_m, fairway.to_go_m):
            began_s = time.process_time()
            for _ in range(50):
                look_up(points)
            row[f"{look_up.__name__[:-2]}_ms"] = (time.process_time() - began_s) * 20
        rows.append(row)
    for name, pick in (("median", np.median), ("most", np.max)):
        print(name, json.dumps({key: round(pick([r[key] for r in rows]), 2) for key in rows[0]}))


if __name__ == "__main__":
    main()
