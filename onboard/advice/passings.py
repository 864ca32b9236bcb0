"""What a judged plan means for the navigator: its track, its passings and the unsafe courses."""

import numpy as np

from onboard.advice.judge import Verdicts
from onboard.advice.prediction import Ships
from onboard.advice.propose.policy_inputs import time_to_enter
from onboard.advice.result import Passing, Side, Track
from onboard.advice.situation import Situation
from onboard.geo import Array, Frame, pair, vector

_RING_STEP_DEG = 3
_RING_DEG = np.arange(0, 360, _RING_STEP_DEG)
_RING = vector(1.0, _RING_DEG).astype(np.float32)
_RING_HORIZON_S = 180
_RING_WATER_S = np.linspace(5, 60, 8, dtype=np.float32)


def track(verdicts: Verdicts, plan: int, frame: Frame) -> Track:
    """As far as its arrival or the horizon."""
    passages = verdicts.passages
    times_s, arrival_s = passages.situation.times_s, passages.arrival_s[plan]
    times_s = np.minimum(times_s[: np.searchsorted(times_s, arrival_s) + 1], arrival_s)
    lat, lon = frame.to_degrees(pair(*passages.at(times_s[:, None])[2:])[:, plan].astype(float))
    return np.array([times_s.astype(float).round(1), lat.round(6), lon.round(6)]).T.tolist()


def passings(verdicts: Verdicts, plan: int) -> list[Passing]:
    """The ships that the plan has yet to cross or to pass close by, soonest first."""
    meetings, ships, situation = verdicts.meetings, verdicts.ships, verdicts.passages.situation
    found = []
    for n, step in enumerate(meetings.distance_m[:, :, plan].argmin(0).tolist()):
        distance_m, (start_s, end_s) = (
            meetings.distance_m[step, n, plan],
            situation.times_s[step : step + 2],
        )
        in_s = start_s + meetings.share[step, n, plan] * (end_s - start_s)
        policy_radius_m = situation.policy_radius_domains * ships.domain_m[n]
        crosses = meetings.crosses[n, plan] and np.hypot(*ships.velocity_mps[n]) > 0.5
        still_near = in_s > 0 or distance_m < 1.2 * ships.domain_m[n]
        if not (still_near and distance_m < policy_radius_m * (2.5 if crosses else 1.2)):
            continue
        side: Side = "port" if meetings.leaves_to_port[n, plan] else "starboard"
        if crosses:
            side = "ahead" if np.isfinite(meetings.ahead_m[n, plan]) else "astern"
        found.append(
            Passing(id=int(ships.ids[n]), side=side, distance_m=round(distance_m), in_s=round(in_s))
        )
    return sorted(found, key=lambda passing: passing["in_s"])


def unsafe_courses_deg(situation: Situation, ships: Ships) -> list[list[float]]:
    """Sectors of courses over ground that, if held, soon enter a domain or leave the water."""
    speed_mps = situation.order.speed_mps or situation.handling.service_speed_mps
    along = _RING @ situation.current_mps
    across_squared = situation.current_mps @ situation.current_mps - along**2
    own_mps: Array = (
        _RING * (along + np.sqrt(np.maximum(speed_mps**2 - across_squared, 0)))[:, None]
    )
    x, y = (ships.track_m[:, 0] - situation.here_m).T[..., None]
    u, v = ships.velocity_mps.T[..., None] - own_mps.T[:, None]
    entry_s = time_to_enter(x, y, u, v, ships.domain_m[:, None])
    unsafe: Array = np.asarray((entry_s < _RING_HORIZON_S * situation.pace).any(0))
    points_m = situation.here_m + own_mps * _RING_WATER_S[:, None, None]
    unsafe |= (situation.fairway.clearance_m(points_m) < 0).any(0)
    if unsafe.all():
        return [[0.0, 360.0]]
    starts = _RING_DEG[unsafe & ~np.roll(unsafe, 1)] - _RING_STEP_DEG / 2
    ends = _RING_DEG[unsafe & ~np.roll(unsafe, -1)] + _RING_STEP_DEG / 2
    if unsafe[0] and unsafe[-1]:
        ends = np.roll(ends, -1)
    return (np.array([starts, ends]).T % 360).tolist()
