"""A situation as it was recorded, and as a scenario in which the adviser takes own ship's place."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from onboard.geo import Array, Frame, bearing_deg, norm
from onboard.shore.history import Track
from onboard.shore.simulation.model import WARM_UP_S, position_at, velocity_at
from onboard.shore.simulation.scenario import Scenario
from onboard.shore.testbed.fleet import Fleet
from onboard.shore.testbed.situations import LONGEST_GAP_S
from onboard.shore.testbed.waters import Waters

STEP_S = 3
LEAD_S = WARM_UP_S + 30
OVERTIME = 1.5  # targets sail on for this many windows, since the adviser may take longer
REACTION_S = 20  # the helm's delay and the start of a turn
FINEST_TRACK_S = 10
ARRIVAL_RADIUS_M = 50.0
MOST_TARGETS = 200

STARTS_IN_DOMAIN = "starts inside a domain"
ENDS_IN_DOMAIN = "ends inside a domain"
OFF_THE_WATER = "lies outside the safe water"
TURNS_BACK = "own ship turns back"


@dataclass(frozen=True)
class Recording:
    """Tracks are rows of seconds from the window's start, and metres from own ship's start."""

    frame: Frame
    mmsi: int
    own: Array
    target_mmsi: Array
    targets: list[Array]
    times_s: Array  # through the window; the arrays below have a position for each
    own_m: Array
    targets_m: Array

    @cached_property
    def ranges_m(self) -> Array:
        return np.nan_to_num(norm(self.targets_m - self.own_m), nan=np.inf)


def recording(
    own: Track, targets: list[Track], heard_s: Array, start_s: float, window_s: int
) -> Recording:
    """`heard_s` is a time within the window at which each target was heard."""
    first = np.searchsorted(own.time_s, start_s)
    frame = Frame(round(float(own.lat[first]), 5), round(float(own.lon[first]), 5))
    own_track = _cut(own, frame, start_s, 0, (0, window_s))
    span_s = (-LEAD_S, OVERTIME * window_s)
    tracks = [
        _cut(t, frame, start_s, at_s, span_s) for t, at_s in zip(targets, heard_s, strict=True)
    ]
    times_s = np.arange(0, window_s + 1, STEP_S)
    places_m = np.array([position_at(track, times_s) for track in (own_track, *tracks)])
    mmsi = np.array([target.mmsi for target in targets])
    return Recording(frame, own.mmsi, own_track, mmsi, tracks, times_s, places_m[0], places_m[1:])


def _cut(
    track: Track, frame: Frame, start_s: float, heard_s: float, span_s: tuple[float, float]
) -> Array:
    """The fixes of a span, as far either side of `heard_s` as the first long gap."""
    reach_s = start_s + np.add(span_s, (-LONGEST_GAP_S, LONGEST_GAP_S + 1))
    near = slice(*np.searchsorted(track.time_s, reach_s))
    time_s = track.time_s[near] - start_s
    piece = np.append(0, np.cumsum(np.diff(time_s) > LONGEST_GAP_S))
    kept = piece == piece[np.searchsorted(time_s, heard_s - 1e-3)]
    time_s, (east_m, north_m) = (
        time_s[kept],
        frame.to_metres(track.lat[near], track.lon[near])[kept].T,
    )
    first_s, last_s = max(time_s[0], span_s[0]), min(time_s[-1], span_s[1])
    within_s = time_s[(time_s > first_s + 1) & (time_s < last_s - 1)]
    within_s = within_s[np.diff(within_s // FINEST_TRACK_S, prepend=-np.inf) > 0]
    within_s = within_s[np.diff(within_s, prepend=-np.inf) >= 1]
    at_s = np.concatenate([[first_s], within_s, [max(last_s, first_s + 1)]])
    return np.column_stack(
        [at_s, np.interp(at_s, time_s, east_m), np.interp(at_s, time_s, north_m)]
    )


def fair_part(seen: Recording, fleet: Fleet, waters: Waters) -> tuple[int, int, str | None]:
    """The steps between which a pilot could be asked to sail, or the window's and its flaw.

    She must start with time to act, and end outside every domain, half a window apart or more.
    """
    last = len(seen.times_s) - 1
    domain_m = fleet.domain_m(seen.mmsi, seen.target_mmsi)[:, None]
    ahead = np.arange(0, REACTION_S // STEP_S + 2)
    starts = np.arange(last // 2 + 1)
    velocity_mps = velocity_at(seen.own, seen.times_s[starts] + 0.5)
    held_m = seen.own_m[starts, None] + velocity_mps[:, None] * STEP_S * ahead[:, None]
    lat, lon = seen.frame.to_degrees(seen.own_m)
    afloat = waters.afloat(lat, lon)
    has_room = afloat[starts] & waters.afloat(*seen.frame.to_degrees(held_m[:, ::2])).all(axis=1)
    soon_m = norm(seen.targets_m[:, np.minimum(starts[:, None] + ahead, last)] - held_m)
    has_time = ~(soon_m < domain_m[..., None]).any(axis=(0, 2))
    clear = (seen.ranges_m >= domain_m).all(axis=0)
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


def scenario(seen: Recording, start: int, end: int, fleet: Fleet, **fields: Any) -> Scenario:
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


def _run_m(seen: Recording, start: int, end: int) -> float:
    return float(norm(np.diff(seen.own_m[start : end + 1], axis=0)).sum())
