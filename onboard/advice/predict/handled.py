"""How a target has lately been handled, as its trail shows. Vectors are complex numbers."""

from cmath import phase, rect
from collections.abc import Sequence
from math import cos, exp, radians, remainder
from typing import NamedTuple

from onboard.advice.predict.pattern.runs import DEGREE_M
from onboard.picture.scene import Fix

GOES_ON_S = 20.0  # how soon a turn or a change of speed dies away
_RECENT_S, _PAST_S = 45.0, 300.0  # how soon an alteration fades from each measure
_MEAN_S = 150.0
_FIX_NOISE_M = 12.0  # two good fixes seldom disagree by more
_SHORTEST_S, _LONGEST_S = 8.0, 40.0  # between reports that show the present rate of alteration
_MOST_TURN_RAD = 1.0


class Handled(NamedTuple):
    # The most that an earlier report's velocity was out by, beyond noise, faded by its age.
    recent_mps: float = 0.0
    past_mps: float = 0.0
    watched_s: float = 0.0
    every_s: float = 30.0
    mean_mps: complex = complex("nan")  # since the last alteration, if it has reported twice since
    to_come_mps: complex = 0j  # what is left of an alteration that is going on


def _noise_mps(velocity_mps: complex) -> float:
    return 0.12 + 0.03 * abs(velocity_mps)


def _to_come_mps(trail: Sequence[Fix]) -> complex:
    """An alteration must show twice running: one step is as likely to be over, or noise."""
    times_s: list[float] = []
    velocities = []
    for fix in reversed(trail):
        if not times_s or times_s[-1] - fix.time_s >= _SHORTEST_S:
            times_s.append(fix.time_s)
            velocities.append(complex(fix.east_mps, fix.north_mps))
            if len(times_s) == 3:
                break
    if len(times_s) < 3 or (step_s := times_s[0] - times_s[1]) > _LONGEST_S:
        return 0j
    now_mps, last_mps, earlier_mps = velocities
    beyond_noise = min(abs(now_mps - last_mps) / _noise_mps(now_mps) - 0.7, 1)
    if beyond_noise <= 0:
        return 0j
    before = (last_mps - earlier_mps) / (now_mps - last_mps) * step_s / (times_s[1] - times_s[2])
    steps = beyond_noise * min(max(2 * before.real, 0), 1) * GOES_ON_S / step_s
    turn_rad = steps * phase(now_mps * last_mps.conjugate())
    speed_mps = max(abs(now_mps) + steps * (abs(now_mps) - abs(last_mps)), 0)
    course_rad = phase(now_mps) + min(max(turn_rad, -_MOST_TURN_RAD), _MOST_TURN_RAD)
    return rect(speed_mps, course_rad) - now_mps


def handled(trail: Sequence[Fix]) -> Handled:
    if len(trail) < 2:
        return Handled()
    now_s, lat, lon, *velocity = trail[-1]
    total_mps = now_mps = complex(*velocity)
    noise_mps, east_m = _noise_mps(now_mps), DEGREE_M * cos(radians(lat))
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
    return Handled(
        recent_mps,
        past_mps,
        watched_s=now_s - trail[0].time_s,
        every_s=(now_s - latest[0].time_s) / (len(latest) - 1),
        mean_mps=total_mps / count if count > 1 else complex("nan"),
        to_come_mps=_to_come_mps(trail) if recent_mps else 0j,
    )
