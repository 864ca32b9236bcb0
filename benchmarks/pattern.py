"""The predictor's CPU time for each slice, crossing the Hudson among ships heard every 10 s.

python benchmarks/pattern.py [MODEL_FOLDER]
"""

import sys
import time
from itertools import islice
from pathlib import Path

import numpy as np

from onboard.advice.predict.forecast import Predictor
from onboard.advice.predict.pattern import PatternModel, in_prospect
from onboard.config.route import Terminal
from onboard.geo import KNOT_MPS, Frame, vector
from onboard.shore.history import Track, Vessel
from onboard.shore.training.forecast.watches import Watches

HUDSON = Frame(40.7145, -74.0247)
BERTH = Terminal(name="Battery Park City", lat=40.7147, lon=-74.0178)
NOW_S = 1_607_349_600.0
SLICES = 120
TIMES_S = np.linspace(0, 600, 40)


def scenes(count, reach_m):
    rng, tracks = np.random.default_rng(0), []
    for mmsi in range(count + 1):
        speed_mps, course_deg = (rng.uniform(1, 8), rng.choice([10, 190])) if mmsi else (4, 90)
        times_s = np.arange(-300.0, SLICES + 20, 10) + mmsi % 10
        place_m = rng.uniform(-reach_m, reach_m, 2) * (mmsi > 0)
        lat, lon = HUDSON.to_degrees(place_m + vector(speed_mps, course_deg) * times_s[:, None])
        motion = np.outer([speed_mps / KNOT_MPS, course_deg, course_deg], np.ones(len(lat)))
        tracks.append(Track(mmsi, NOW_S + times_s, lat, lon, *motion))
    unknown = [None] * (len(Vessel._fields) - 1)
    watches = Watches(tracks, {mmsi: Vessel(mmsi, *unknown) for mmsi in range(count + 1)})
    return [watch.scene for watch in islice(watches.watch(0, 1), 300, 300 + SLICES)]


def each_ms(model, pictures, tracks, side):
    predictor, started_s = Predictor(), time.process_time()
    for scene in pictures:
        forecast, rows = predictor.predict(scene, model, BERTH), np.arange(15)
        if tracks:
            forecast.track_m(rows, TIMES_S), forecast.error_m(rows, TIMES_S)
        if side:
            forecast.bow_probability.sum()
    return 1000 * (time.process_time() - started_s) / len(pictures)


def main():
    started_s = time.process_time()
    model = PatternModel(Path(sys.argv[1]) if sys.argv[1:] else None)
    print(f"loaded in {time.process_time() - started_s:.2f} s")
    for count, reach_m in ((15, 800), (300, 2500)):
        pictures = scenes(count, reach_m)
        print(
            f"{count} targets, {len(in_prospect(pictures[SLICES // 2]))} crossing:"
            f" unasked {each_ms(model, pictures, False, False):.2f} ms,"
            f" 15 tracks {each_ms(model, pictures, True, False):.2f} ms,"
            f" with sides {each_ms(model, pictures, True, True):.2f} ms"
        )


if __name__ == "__main__":
    main()
