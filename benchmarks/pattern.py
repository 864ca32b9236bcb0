"""The CPU time of one crossing-pattern prediction, among New York's ferries.

python benchmarks/pattern.py [MODEL_FOLDER]
"""

import sys
import time
from pathlib import Path

import numpy as np

from onboard.advice.predict.pattern import PatternModel, in_prospect
from onboard.config.route import Terminal
from onboard.geo import Frame, vector
from onboard.picture.scene import Fix, Own, Scene, Traffic

HUDSON = Frame(40.7145, -74.0247)
NOW_S = 1_607_349_600.0


def trail(position_m: np.ndarray, velocity_mps: np.ndarray) -> list[Fix]:
    ago_s = np.arange(-295.0, 1, 5)
    places = HUDSON.to_degrees(position_m + velocity_mps * ago_s[:, None])
    return [
        Fix(*fix, *velocity_mps.tolist()) for fix in np.transpose([NOW_S + ago_s, *places]).tolist()
    ]


def scene(count: int, reach_m: float) -> Scene:
    rng = np.random.default_rng(0)
    position_m = rng.uniform(-reach_m, reach_m, (count, 2))
    velocity_mps = vector(rng.uniform(1, 8, count), rng.choice([10, 190], count))
    own = Own(HUDSON.lat, HUDSON.lon, 4.0, 90.0, 90.0, 21, 7, trail(np.zeros(2), vector(4.0, 90)))
    traffic = Traffic(
        list(range(1, count + 1)),
        [None] * count,
        *HUDSON.to_degrees(position_m),
        position_m,
        velocity_mps,
        np.full(count, 30.0),
        np.zeros(count),
        np.zeros(count, bool),
        np.full(count, 90.0),
        [trail(*ship) for ship in zip(position_m, velocity_mps, strict=True)],
    )
    return Scene(NOW_S, own, traffic)


def main() -> None:
    started_s = time.process_time()
    model = PatternModel(Path(sys.argv[1]) if sys.argv[1:] else None)
    print(f"loaded in {time.process_time() - started_s:.2f} s")
    berth = Terminal(name="Battery Park City", lat=40.7147, lon=-74.0178)
    for count, reach_m in ((15, 800), (2000, 5000)):
        picture, repeats = scene(count, reach_m), 200
        started_s = time.process_time()
        for _ in range(repeats):
            model.predict(picture, berth)
        each_ms = 1000 * (time.process_time() - started_s) / repeats
        print(f"{count} targets, {len(in_prospect(picture))} crossing: {each_ms:.2f} ms")


if __name__ == "__main__":
    main()
