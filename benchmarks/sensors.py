"""The cost of reading and tracking alone, in CPU time, without records or advice.

python benchmarks/sensors.py log FILE     beside bare pyais and pynmea2 on the same log
python benchmarks/sensors.py load         750 AIS messages a second from 2,000 vessels
python benchmarks/sensors.py week         memory over seven days of ships that come and go
"""

import random
import statistics
import sys
from contextlib import suppress
from pathlib import Path
from time import process_time

import psutil
import pyais
import pynmea2

from onboard.config import Settings
from onboard.events import Line
from onboard.feeds.logs import read_logs
from onboard.nmea import encode
from onboard.picture.lookout import Lookout

START_S = 1_780_315_200


def log(name: str) -> None:
    def bare() -> None:
        for line in Path(name).read_text(errors="replace").splitlines():
            with suppress(Exception):
                pyais.decode(line) if line.startswith("!") else pynmea2.parse(line, check=True)

    def ours() -> None:
        lookout = Lookout(Settings())
        for event in read_logs([Path(name)]):
            for _ in lookout.feed(event):
                pass

    for job in (bare, ours):
        times_s = []
        for _ in range(3):
            start_s = process_time()
            job()
            times_s.append(process_time() - start_s)
        print(f"{job.__name__}: {min(times_s):.2f} s")


def load(seconds: int = 120, vessels: int = 2000, rate_hz: int = 750) -> None:
    rng, lookout = random.Random(1), Lookout(Settings())
    places = [(54 + rng.uniform(-0.2, 0.2), 10 + rng.uniform(-0.3, 0.3)) for _ in range(vessels)]
    total_s, scenes_ms = 0.0, []
    for t in range(seconds):
        texts = [encode.rmc(START_S + t, 54, 10, 0, 0)]
        for n in range(t * rate_hz, (t + 1) * rate_hz):
            lat, lon = places[n % vessels]
            texts.append(
                encode.ais_position(211_000_000 + n % vessels, lat + t * 3.6e-5, lon, 4, 0)
            )
        start_s = process_time()
        for text in texts:
            for scene in lookout.feed(Line("ais", text, START_S + t)):
                scenes_ms.append(1000 * (process_time() - start_s))
                tracked = len(scene.traffic)
        total_s += process_time() - start_s
    print(f"{tracked} tracked, {100 * total_s / seconds:.1f}% of a core")
    print(f"a scene takes {statistics.median(scenes_ms):.1f} ms, at most {max(scenes_ms):.1f} ms")


def week() -> None:
    """A new ship every 30 s, each heard for five minutes."""
    lookout = Lookout(Settings())
    for t in range(0, 7 * 86_400 + 1, 10):
        newest = 211_000_000 + t // 30
        texts = [encode.rmc(START_S + t, 54, 10, 0, 0)]
        texts += [
            encode.ais_position(newest - n, 54.01, 10, 0, 0) for n in range(t % 30 // 10, 10, 3)
        ]
        texts += encode.ais_static(newest, f"SHIP {t}", 50, 8) if t % 30 == 0 else []
        for text in texts:
            for _ in lookout.feed(Line("ais", text, START_S + t)):
                pass
        if t % 86_400 == 0:
            print(f"day {t // 86_400}: {psutil.Process().memory_info().rss / 1e6:.1f} MB")


if __name__ == "__main__":
    {"log": log, "load": load, "week": week}[sys.argv[1]](*sys.argv[2:])
