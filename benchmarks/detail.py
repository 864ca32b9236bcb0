"""Time the survey that precedes the first advice, on water files up to the size limit.

python -m benchmarks.detail [CASE...]
"""

import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from onboard.chart.fairway import Fairway
from onboard.chart.water import Water
from tests.support.ragged import FRAME, as_water, river_m

# The river's corners, piles, length, width and roughness, and how far along it she sails.
CASES = {
    "ragged": (100_000, 2000, 8000, 1500, 12, 1200),
    "piles": (200, 2000, 8000, 1500, 1, 1200),
    "just-whole": (6000, 400, 6000, 1500, 6, 1200),
    "long": (100_000, 5000, 30_000, 6000, 3, 15_000),
    "limit-shore": (1_850_000, 2000, 8000, 1500, 1, 1200),
    "limit-piles": (100_000, 190_000, 40_000, 40_000 / 1.5, 3, 1200),
}


def main() -> None:
    for name in sys.argv[1:] or CASES:
        *river, along_m = CASES[name]
        with TemporaryDirectory() as folder:
            path = Path(folder, "water.geojson")
            size = path.write_bytes(as_water(river_m(*river)).to_bytes())
            began_s = time.process_time()
            water = Water.load(path)
        loaded_s = time.process_time()
        ends_m = np.array([[-along_m / 2, -640], [along_m / 2, 640]])
        ship = {"length_m": 40, "beam_m": 10, "berth_radius_m": 50}
        fairway = Fairway(water, FRAME, ends_m, ends_m[1], start_m=ends_m[0], **ship)
        way = fairway.no_way(ends_m[0]) or f"a way of {fairway.to_go_m(ends_m[0]):,.0f} m"
        print(
            f"{name}: {size / 1e6:.1f} MB, loaded in {loaded_s - began_s:.1f} s of CPU, "
            f"surveyed in {time.process_time() - loaded_s:.1f} s: {way}",
            flush=True,
        )


if __name__ == "__main__":
    main()
