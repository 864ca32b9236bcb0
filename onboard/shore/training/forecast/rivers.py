"""Generated river traffic. The real tracks are all from harbours, where no water is calm."""

import numpy as np

from onboard.geo import KNOT_MPS, Array, Frame, vector
from onboard.shore.history import Track, Vessel

_WATCH_S = 1200
_APART_S = 2400


def _alterations(rng: np.random.Generator, every_s: float) -> tuple[Array, Array]:
    """Each second's course offset and share of speed, for a ship that changes lane or speed."""
    times_s = np.arange(_WATCH_S)
    off_deg, share = np.cumsum(rng.normal(0, 0.03, _WATCH_S)), np.ones(_WATCH_S)
    for start_s in rng.uniform(-100, _WATCH_S, rng.poisson((_WATCH_S + 100) / every_s)):
        done = np.clip((times_s - start_s) / rng.uniform(30, 150), 0, 1)
        kind = rng.random()
        if kind < 0.4:
            off_deg += rng.uniform(-25, 25) * np.sin(np.pi * done)
        elif kind < 0.6:
            off_deg += rng.uniform(-25, 25) * done
        else:
            share *= 1 + rng.uniform(-0.4, 0.4) * done
    return off_deg, share


def rivers(count: int, seed: int) -> tuple[list[Track], dict[int, Vessel]]:
    """`count` watches, one after another. The first ship of each is a ferry that lies still."""
    rng, frame = np.random.default_rng(seed), Frame(0, 0)
    tracks: list[Track] = []
    vessels = {}
    for watch in range(count):
        alters_every_s = float(rng.choice([3000, 1200, 500], p=[0.4, 0.45, 0.15]))
        for ship in range(rng.integers(2, 14)):
            mmsi, length_m = len(tracks) + 1, 15 * 12 ** rng.random()
            speed_mps = rng.uniform(1.2, 9 if length_m > 80 else 5.5)
            speed_mps *= ship > 0 and rng.random() < 0.9
            off_deg, share = _alterations(rng, alters_every_s)
            course_deg = rng.choice([90, 270]) + off_deg
            place_m = np.cumsum(vector(speed_mps * share, course_deg), axis=0)
            place_m += rng.normal(0, [900, 300]) - place_m[rng.integers(_WATCH_S)]
            every_s = 30 if rng.random() < 0.25 else 10
            heard = np.arange(rng.integers(every_s), _WATCH_S, every_s)
            heard = heard[rng.random(len(heard)) > 0.05]
            lat, lon = frame.to_degrees(place_m[heard] + rng.normal(0, 3, (len(heard), 2)))
            sog_kn = speed_mps * share[heard] / KNOT_MPS + rng.normal(0, 0.1, len(heard))
            cog_deg = course_deg[heard] + rng.normal(0, 1, len(heard))
            time_s = watch * _APART_S + heard.astype(float)
            tracks.append(Track(mmsi, time_s, lat, lon, sog_kn.clip(0), cog_deg, cog_deg * np.nan))
            category = "other" if ship else "passenger"
            unknown = Vessel._make([mmsi, *[None] * (len(Vessel._fields) - 1)])
            vessels[mmsi] = unknown._replace(category=category, length_m=length_m)
    return tracks, vessels
