"""How a target has lately been handled, as its trail shows. Vectors are complex numbers."""

from cmath import phase, rect
from collections.abc import Iterator, Sequence
from itertools import islice
from math import cos, exp, inf, radians, remainder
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
    hinted_mps: complex = 0j  # the same, on the word of the last two reports alone


def _noise_mps(velocity_mps: complex) -> float:
    return 0.12 + 0.03 * abs(velocity_mps)


def _latest(trail: Sequence[Fix], apart_s: float) -> Iterator[tuple[float, complex]]:
    """Times and velocities, latest first, at least so far apart."""
    later_s = inf
    for fix in reversed(trail):
        if later_s - fix.time_s >= apart_s:
            later_s = fix.time_s
            yield later_s, complex(fix.east_mps, fix.north_mps)


def _repeats(now: tuple[float, complex], last: tuple[float, complex]) -> float:
    """How many times the change between two reports is yet to be repeated; 0 within noise."""
    step_s, beyond_noise = now[0] - last[0], abs(now[1] - last[1]) / _noise_mps(now[1]) - 0.7
    return min(max(beyond_noise, 0), 1) * GOES_ON_S / step_s * (step_s <= _LONGEST_S)


def _hinted_mps(trail: Sequence[Fix]) -> complex:
    reports = list(islice(_latest(trail, _SHORTEST_S / 2), 2))
    if len(reports) < 2:
        return 0j
    (_, now_mps), (_, last_mps) = reports
    change_mps = _repeats(*reports) * (now_mps - last_mps)
    # A ship that is slowing stops, and does not go astern.
    return change_mps / max(-(change_mps / now_mps).real, 1) if now_mps else 0j


def _to_come_mps(trail: Sequence[Fix]) -> complex:
    """An alteration must show twice running: one step is as likely to be over, or noise."""
    reports = list(islice(_latest(trail, _SHORTEST_S), 3))
    if len(reports) < 3 or not (repeats := _repeats(*reports[:2])):
        return 0j
    (now_s, now_mps), (last_s, last_mps), (earlier_s, earlier_mps) = reports
    before = (last_mps - earlier_mps) / (now_mps - last_mps) * (now_s - last_s)
    repeats *= min(max(2 * before.real / (last_s - earlier_s), 0), 1)
    turn_rad = repeats * phase(now_mps * last_mps.conjugate())
    speed_mps = max(abs(now_mps) + repeats * (abs(now_mps) - abs(last_mps)), 0)
    course_rad = phase(now_mps) + min(max(turn_rad, -_MOST_TURN_RAD), _MOST_TURN_RAD)
    return rect(speed_mps, course_rad) - now_mps if repeats else 0j


def handled(trail: Sequence[Fix]) -> Handled:
    if len(trail) < 2:
        return Handled()
    now_s, lat, lon, *velocity = trail[-1]
    total_mps = now_mps = complex(*velocity)
    noise_mps, east_m = _noise_mps(now_mps), DEGREE_M * cos(radians(lat))
    recent_mps = past_mps = 0.0
    speed_mps, count, steady = abs(now_mps), 1, True
    for time_s, then_lat, then_lon, east_mps, north_mps in trail[-2::-1]:
        # This runs for every fix at every report, and `max` costs more than the arithmetic.
        ago_s = now_s - time_s if now_s - time_s > 1.0 else 1.0
        then_mps = complex(east_mps, north_mps)
        run_m = complex(remainder(lon - then_lon, 360.0) * east_m, (lat - then_lat) * DEGREE_M)
        # The positions show up a velocity that is steady but false. Reports are dated to a second.
        missed_mps = (abs(run_m - then_mps * ago_s) - _FIX_NOISE_M - speed_mps) / ago_s
        changed_mps = abs(then_mps - now_mps)
        out_mps = (missed_mps if missed_mps > changed_mps else changed_mps) - noise_mps
        if out_mps > 0:
            steady = False
            if (faded_mps := out_mps * exp(-ago_s / _RECENT_S)) > recent_mps:
                recent_mps = faded_mps
            if (faded_mps := out_mps * exp(-ago_s / _PAST_S)) > past_mps:
                past_mps = faded_mps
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
        hinted_mps=_hinted_mps(trail) if recent_mps else 0j,
    )
