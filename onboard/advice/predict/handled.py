"""How a target has lately been handled, as its trail shows. Vectors are complex numbers."""

from collections.abc import Sequence
from math import cos, exp, radians, remainder
from typing import NamedTuple

from onboard.advice.predict.pattern.runs import DEGREE_M
from onboard.picture.scene import Fix

_RECENT_S, _PAST_S = 45.0, 300.0  # how soon an alteration fades from each measure
_MEAN_S = 150.0
_FIX_NOISE_M = 12.0  # two good fixes seldom disagree by more
_USUAL_INTERVAL_S = 30.0


class Handled(NamedTuple):
    # The most that an earlier report's velocity was out by, beyond noise, faded by its age.
    recent_mps: float = 0.0
    past_mps: float = 0.0
    watched_s: float = 0.0
    every_s: float = _USUAL_INTERVAL_S
    # The mean reported velocity since the last alteration; NaN with too few reports for one.
    mean_east_mps: float = float("nan")
    mean_north_mps: float = float("nan")


def handled(trail: Sequence[Fix]) -> Handled:
    if len(trail) < 2:
        return Handled()
    now_s, lat, lon, *velocity = trail[-1]
    total_mps = now_mps = complex(*velocity)
    noise_mps, east_m = 0.12 + 0.03 * abs(now_mps), DEGREE_M * cos(radians(lat))
    recent_mps = past_mps = 0.0
    count, steady = 1, True
    for time_s, then_lat, then_lon, east_mps, north_mps in trail[-2::-1]:
        ago_s, then_mps = max(now_s - time_s, 1.0), complex(east_mps, north_mps)
        run_m = complex(remainder(lon - then_lon, 360.0) * east_m, (lat - then_lat) * DEGREE_M)
        # The positions show up a velocity that is steady but false. Reports are dated to a second.
        missed_m = abs(run_m - then_mps * ago_s) - _FIX_NOISE_M - abs(now_mps)
        out_mps = max(abs(then_mps - now_mps), missed_m / ago_s) - noise_mps
        if out_mps > 0:
            steady = False
            recent_mps = max(recent_mps, out_mps * exp(-ago_s / _RECENT_S))
            past_mps = max(past_mps, out_mps * exp(-ago_s / _PAST_S))
        elif steady and ago_s < _MEAN_S:
            total_mps, count = total_mps + then_mps, count + 1
    latest = trail[-5:]
    every_s = (now_s - latest[0].time_s) / (len(latest) - 1)
    mean_mps = total_mps / count if count > 1 else complex("nan+nanj")
    watched_s = now_s - trail[0].time_s
    return Handled(recent_mps, past_mps, watched_s, every_s, mean_mps.real, mean_mps.imag)
