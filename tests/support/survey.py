"""Made-up ferries that sail rounds, as track history."""

from itertools import pairwise

import numpy as np

from onboard.geo import Frame, bearing_deg, norm, signed_deg

FRAME = Frame(54.0, 10.0)
START_S = 1_780_300_800
PLACES = {"A": (0, 0), "B": (1800, 0), "C": (1800, 2200), "D": (-1500, 1500), "yard": (0, -900)}
SPEED_MPS = 6.0
ACCELERATION_MPS2 = 0.1


def sail(calls, *, stop_s=150, by_way_of=None):
    """Her place each second. `by_way_of` gives some legs' corners; `stop_s` may be by place."""
    seconds = []
    for origin, destination in pairwise(calls):
        corners = (by_way_of or {}).get((origin, destination), [])
        track_m = np.array([PLACES[origin], *corners, PLACES[destination]], float)
        run_m = np.append(0, np.cumsum(norm(np.diff(track_m, axis=0))))
        time_s = np.arange(run_m[-1] / SPEED_MPS + SPEED_MPS / ACCELERATION_MPS2)
        speed_mps = np.minimum(SPEED_MPS, ACCELERATION_MPS2 * np.minimum(time_s, time_s[::-1]))
        at_m = np.cumsum(speed_mps) / speed_mps.sum() * run_m[-1]
        stay_s = stop_s.get(origin, 150) if isinstance(stop_s, dict) else stop_s
        seconds += [np.tile(track_m[0], (stay_s, 1))]
        seconds += [np.stack([np.interp(at_m, run_m, axis) for axis in track_m.T], -1)]
    return np.concatenate([*seconds, np.tile(PLACES[calls[-1]], (150, 1))])


def rows(mmsi, places_m, every_s=70, *, double_ended=False, frame=FRAME):
    """CSV rows of mmsi, time, lat, lon and heading. Only a double-ender reports a heading."""
    rng = np.random.default_rng(mmsi)
    seconds = np.cumsum(rng.integers(0.8 * every_s, 1.2 * every_s + 1, len(places_m)))
    seconds = seconds[seconds < len(places_m)]
    lat, lon = frame.to_degrees(places_m[seconds] + rng.normal(0, 1.0, (len(seconds), 2)))
    course_deg = bearing_deg(np.gradient(places_m, axis=0))[seconds]
    heading_deg = np.where(np.abs(signed_deg(course_deg - 90)) > 90, course_deg + 180, course_deg)
    headings = np.round(heading_deg) % 360 if double_ended else [511] * len(seconds)
    return [
        f"{mmsi},{START_S + second},{north:.6f},{east:.6f},{heading}"
        for second, north, east, heading in zip(seconds, lat, lon, headings, strict=True)
    ]
