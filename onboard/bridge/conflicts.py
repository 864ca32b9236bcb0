"""How each near target will pass: on the expected tracks, and if both ships hold on as they are."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from onboard.advice.predict.forecast import Forecast
from onboard.bridge.progress import RouteProgress
from onboard.geo import Array, bearing_deg, norm, vector
from onboard.picture.geometry.cpa import closest_on_run
from onboard.picture.geometry.outlines import Outlines
from onboard.picture.geometry.passes import OwnTracks, Passes
from onboard.picture.scene import Scene

TIMES_S = np.array([0, 10, 20, 30, 40, 50, 60, 75, 90, 120, 180, 270, 360.0])
LONGEST_FORECAST_S = 1200.0
BERTHING_S = 20.0  # own ship is still under way for this long after she enters a terminal's radius
SPARE_M = 15.0  # the part of a clearance that is not the hull itself


class Approach(NamedTuple):
    """The closest in each step of time. The arrays are (steps, targets)."""

    in_s: Array
    distance_m: Array  # between the centres
    clear_m: Array  # outside the target's outline and its clearance
    hulls_m: Array  # between the hulls themselves


@dataclass(frozen=True, slots=True)
class Conflicts:
    expected: Approach
    held: Approach
    error_m: Array  # (steps, targets): how far each may stray from her forecast
    own_mps: Array  # (steps, 1)
    in_zone: Array  # (steps, 1): whether the master is expected to be manoeuvring by eye
    by_berth: Array  # (steps, 1): and to be entering or leaving a berth


def conflicts(
    scene: Scene,
    rows: Array,
    outlines: Outlines,
    forecast: Forecast,
    own_m: Array,
    times_s: Array,
    progress: RouteProgress,
) -> Conflicts:
    """`own_m` is own ship's expected track at `times_s`, and `outlines` are those of `rows`."""
    own, traffic, count = scene.own, scene.traffic, len(rows)
    assert own is not None
    tracks_m = np.stack([own_m, vector(own.speed_mps, own.course_deg) * times_s[:, None]], axis=1)
    runs_m, steps_s = np.diff(tracks_m, axis=0), np.diff(times_s)
    facing_deg = own.course_deg if own.heading_deg is None else own.heading_deg
    course_deg = np.where(norm(runs_m) > 1, bearing_deg(runs_m), facing_deg)
    heading_deg = np.concatenate([[(facing_deg, facing_deg)], course_deg])
    ends_s = np.full(2, np.inf)
    if (berth_m := progress.destination_m) is not None:
        there = closest_on_run(tracks_m[:-1] - berth_m, tracks_m[1:] - berth_m) < progress.radius_m
        ends_s = np.where(there.any(0), times_s[there.argmax(0)] + BERTHING_S, np.inf)
    east_m, north_m = tracks_m.transpose(2, 0, 1)
    tracks = OwnTracks(east_m, north_m, heading_deg, own.length_m, own.beam_m, times_s, ends_s)
    held_m = traffic.position_m[rows, None] + traffic.velocity_mps[rows, None] * times_s[:, None]
    # Each target is taken twice, and without her domain so that the gap is that of her outline.
    twice = replace(outlines, domain_m=np.zeros(count))[np.tile(np.arange(count), 2)]
    known_s = np.minimum(times_s, LONGEST_FORECAST_S)
    beyond_m = traffic.velocity_mps[rows, None] * (times_s - known_s)[:, None]
    their_m = np.concatenate([forecast.track_m(rows, known_s, eager=True) + beyond_m, held_m])
    passes = Passes(twice, tracks, their_m)
    in_s = times_s[:-1, None, None] + passes.share * steps_s[:, None, None]
    hulls_m = passes.gap_m + np.minimum(twice.clearance_m, SPARE_M)[:, None]
    figures = np.array([in_s, passes.distance_m, passes.gap_m, hulls_m])
    error_m = forecast.error_m(rows, known_s).T
    in_zone, by_berth = progress.near_terminals(own_m[1:], own.length_m)
    return Conflicts(
        expected=Approach(*figures[..., :count, 0]),
        held=Approach(*figures[..., count:, 1]),
        error_m=error_m[:-1] + passes.share[:, :count, 0] * np.diff(error_m, axis=0),
        own_mps=norm(runs_m[:, :1]) / steps_s[:, None],
        in_zone=in_zone[:, None],
        by_berth=by_berth[:, None],
    )
