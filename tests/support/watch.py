"""Scenes of ships whose reports are noisy, as a bridge sees them second by second."""

import numpy as np

from onboard.geo import KNOT_MPS, vector
from onboard.shore.history import Track, Vessel
from onboard.shore.training.forecast.watches import Watches
from tests.support.pattern import FRAME, MIDNIGHT_S

SPAN_S = 1800
TIMES_S = np.arange(SPAN_S)


def ship(course_deg=90.0, speed_mps=3.0, *, length_m=80.0, every_s=10):
    """The course and speed may be arrays over TIMES_S."""
    return *np.broadcast_arrays(course_deg, speed_mps, TIMES_S)[:2], length_m, every_s


def weaving(phase=0.0):
    return ship(90 + 60 * np.sin(TIMES_S / 25 + phase), 4.0, length_m=25)


def scenes(*ships, step_s=1):
    """Own ship lies still. The ships are the rows of the traffic, in order."""
    rng, tracks, vessels = np.random.default_rng(0), [], {}
    for mmsi, (course_deg, speed_mps, length_m, every_s) in enumerate(
        [ship(speed_mps=0), *ships], start=1
    ):
        heard = TIMES_S[::every_s]
        place_m = np.cumsum(vector(speed_mps, course_deg), axis=0)
        place_m += [0, 100 * mmsi] - place_m[300]
        lat, lon = FRAME.to_degrees(place_m[heard] + rng.normal(0, 3, (len(heard), 2)))
        sog_kn = speed_mps[heard] / KNOT_MPS + rng.normal(0, 0.1, len(heard))
        cog_deg = course_deg[heard] + rng.normal(0, 1, len(heard))
        tracks.append(Track(mmsi, MIDNIGHT_S + heard * 1.0, lat, lon, sog_kn, cog_deg, cog_deg))
        unknown = Vessel._make([mmsi, *[None] * (len(Vessel._fields) - 1)])
        vessels[mmsi] = unknown._replace(length_m=length_m)
    return (watch.scene for watch in Watches(tracks, vessels).watch(1, step_s))
