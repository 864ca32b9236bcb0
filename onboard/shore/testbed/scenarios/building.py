"""Scenarios in which the adviser takes the recorded own ship's place."""

from typing import Any

import numpy as np

from onboard.geo import Array, bearing_deg, norm
from onboard.shore.simulation.model import position_at, velocity_at
from onboard.shore.simulation.scenario import Scenario
from onboard.shore.testbed.finding.fleet import Fleet
from onboard.shore.testbed.finding.waters import Waters
from onboard.shore.testbed.scenarios.observed import STEP_S, Observed

REACTION_S = 20  # the helm's delay and the start of a turn
ARRIVAL_RADIUS_M = 50.0
MOST_TARGETS = 200
_NEAREST_TRIED = 4

STARTS_IN_DOMAIN = "starts inside a domain"
ENDS_IN_DOMAIN = "ends inside a domain"
OFF_THE_WATER = "lies outside the safe water"
TURNS_BACK = "own ship turns back"


def fair_part(seen: Observed, fleet: Fleet, waters: Waters) -> tuple[int, int, str | None]:
    """The steps between which a pilot could be asked to sail, or the window's and its flaw.

    She must start with time to act, and end outside every domain, half a window apart or more.
    """
    last = len(seen.times_s) - 1
    room_m = fleet.room_m(seen.mmsi, seen.target_mmsi)[:, None]
    lat, lon = seen.frame.to_degrees(seen.own_m)
    afloat, clear = waters.afloat(lat, lon), (seen.ranges_m >= room_m).all(axis=0)
    # Nearly every window is fair from its first step, so the later ones are tried only if need be.
    for starts in (np.arange(1), np.arange(last // 2 + 1)):
        has_room, has_time = _can_start(seen, starts, room_m, waters)
        if has_room[0] and has_time[0]:
            break
    for flaw, may_start, may_end in (
        (OFF_THE_WATER, has_room, afloat),
        (STARTS_IN_DOMAIN, has_room & has_time, afloat),
        (ENDS_IN_DOMAIN, has_room & has_time, afloat & clear),
    ):
        start, end = int(may_start.argmax()), last - int(may_end[::-1].argmax())
        if not (may_start[start] and may_end[end] and end - start >= last // 2):
            return 0, last, flaw
    if not (afloat[start:end].all() or waters.connects(lat[[start, end]], lon[[start, end]])):
        return 0, last, OFF_THE_WATER
    direct_m = norm(seen.own_m[end] - seen.own_m[start])
    if direct_m < max(_run_m(seen, start, end) / 2, 2 * ARRIVAL_RADIUS_M):
        return 0, last, TURNS_BACK
    return start, end, None


def _can_start(seen: Observed, starts: Array, room_m: Array, waters: Waters) -> tuple[Array, Array]:
    """Whether, holding on from each step until she can react, she stays afloat, and stays clear."""
    ahead = np.arange(REACTION_S // STEP_S + 2)
    velocity_mps = velocity_at(seen.own, seen.times_s[starts] + 0.5)
    held_m = seen.own_m[starts, None] + velocity_mps[:, None] * STEP_S * ahead[:, None]
    ranges_m = norm(seen.targets_m[:, starts[:, None] + ahead] - held_m)
    afloat = waters.afloat(*seen.frame.to_degrees(held_m))
    return np.all(afloat, axis=(1,)), ~(ranges_m < room_m[..., None]).any(axis=(0, 2))


def scenario(seen: Observed, start: int, end: int, fleet: Fleet, **fields: Any) -> Scenario:
    """Own ship is bound for where the recorded one got to, at her mean speed."""
    to_go_m = norm(seen.own_m - seen.own_m[end])
    if to_go_m[start] < 2 * ARRIVAL_RADIUS_M:  # a round turn: go by her farthest point
        end = int(norm(seen.own_m - seen.own_m[start]).argmax())
        to_go_m = norm(seen.own_m - seen.own_m[end])
    radius_m = min(ARRIVAL_RADIUS_M, max(to_go_m[start] / 2, 5))
    start_s, end_s = seen.times_s[[start, end]]
    ship = fleet.own_ship(seen.mmsi, _run_m(seen, start, end) / max(end_s - start_s, 1))
    earlier = np.array([start_s, 0, 0])
    nearest = np.sort(np.argsort(seen.ranges_m.min(axis=1))[:MOST_TARGETS])
    outside = start + np.flatnonzero(to_go_m[start:end] > radius_m)
    return Scenario(
        origin=(seen.frame.lat, seen.frame.lon),
        start_m=seen.own_m[start],
        course_deg=float(bearing_deg(velocity_at(seen.own, np.array([start_s + 0.5]))[0])),
        speed_mps=ship.handling.service_speed_mps,
        destination_m=seen.own_m[end],
        arrival_radius_m=float(radius_m),
        ship=ship,
        planner=fleet.planner,
        targets=tuple(
            fleet.target(int(seen.target_mmsi[n]), seen.targets[n] - earlier) for n in nearest
        ),
        recorded=seen.own - earlier,
        reference={"master_s": float(STEP_S * (len(outside) or 1))},
        **fields,
    )


def closest(seen: Observed, start: int, end: int) -> tuple[float, Array, int]:
    """The recorded ship's closest approach as the scorer takes it: each second, until she arrives.

    Gives the distance, where the two ships were, and which target it was.
    """
    seconds = np.arange(seen.times_s[start], seen.times_s[end] + 1)
    own_m = position_at(seen.own, seconds)
    arrived = np.flatnonzero(norm(own_m - seen.own_m[end]) <= ARRIVAL_RADIUS_M)
    sailed = slice(arrived[0] + 1 if arrived[0] else None)
    found = []
    for target in np.argsort(seen.ranges_m[:, start : end + 1].min(axis=1))[:_NEAREST_TRIED]:
        both_m = np.stack([own_m, position_at(seen.targets[target], seconds)], axis=1)[sailed]
        ranges_m = np.fmin(norm(both_m[:, 1] - both_m[:, 0]), np.inf)
        found.append((float(ranges_m.min()), both_m[ranges_m.argmin()], int(target)))
    return min(found, key=lambda approach: approach[0])


def _run_m(seen: Observed, start: int, end: int) -> float:
    return float(norm(np.diff(seen.own_m[start : end + 1], axis=0)).sum())
