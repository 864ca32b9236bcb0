"""The targets that own ship could meet: their outlines, forecasts and margins."""

from dataclasses import dataclass, fields, replace
from typing import Any, Self

import numpy as np

from onboard.advice.predict.forecast import Forecast
from onboard.advice.problem import Problem
from onboard.geo import Array, norm
from onboard.picture.geometry.cpa import STOPPED_MPS
from onboard.picture.geometry.outlines import Outlines
from onboard.picture.scene import Traffic

MOST_TARGETS = 150  # more than can be near one ferry's track; past it, the furthest are left out


@dataclass(frozen=True, slots=True)
class Targets:
    """One to a row of each array's first axis, the nearest to the way home first."""

    rows: Array  # in the scene's traffic
    ids: Array
    outlines: Outlines
    size_m: Array  # how far off her beam the water to keep out of reaches
    velocity_mps: Array
    bow_probability: Array
    blind_s: Array  # how long she may have altered before own ship has answered
    track_m: Array  # (targets, times, 2), at the problem's times
    # For each step: how far she may stray, nine times in ten, before own ship could answer
    error_m: Array
    trust: Array  # for each step: falls from 1 to 0 as the forecast loses its meaning

    def __len__(self) -> int:
        return len(self.rows)

    def __getitem__(self, chosen: Any) -> Self:
        return type(self)(*(getattr(self, field.name)[chosen] for field in fields(self)))

    def at_times(self, times: slice) -> Self:
        """The same targets, for some of the problem's times."""
        track_m = self.track_m[:, times]
        steps = np.arange(self.track_m.shape[1])[times][1:] - 1
        return replace(
            self, track_m=track_m, error_m=self.error_m[:, steps], trust=self.trust[:, steps]
        )


def _within_reach(problem: Problem, traffic: Traffic, outlines: Outlines, top_mps: float) -> Array:
    """Rows of the targets that some plan could come near."""
    times_s = problem.times_s[::-3]
    reach_m = (max(top_mps, problem.present.speed_mps) + norm(problem.current_mps)) * times_s
    later_m = traffic.position_m[:, None] + traffic.velocity_mps[:, None] * times_s[:, None]
    gap_m = (norm(later_m) - reach_m).min(1) - 3 * outlines.reach_m(problem.length_m)
    rows = np.flatnonzero(gap_m < 100 + 40 * norm(traffic.velocity_mps))
    homeward = -problem.here_m / max(norm(problem.here_m), 1)
    off_track_m = norm(later_m[rows] - homeward * reach_m[:, None]) + 0.3 * reach_m
    return rows[np.argsort(off_track_m.min(1), kind="stable")[:MOST_TARGETS]]


def steady(problem: Problem, traffic: Traffic, outlines: Outlines, top_mps: float) -> Targets:
    """Each target going straight on, with no error. Own ship makes no more than `top_mps`."""
    rows, times_s = _within_reach(problem, traffic, outlines, top_mps), problem.times_s
    outlines, velocity_mps = outlines[rows], traffic.velocity_mps[rows].astype(np.float32)
    beside_m = outlines.half_beam_m + outlines.clearance_m + problem.length_m / 2
    position_m = (traffic.position_m[rows] + problem.here_m).astype(np.float32)
    error_m = np.zeros((len(rows), len(times_s) - 1), np.float32)
    return Targets(
        rows=rows,
        ids=np.array([traffic.ids[row] for row in rows.tolist()], np.int64),
        outlines=outlines,
        size_m=np.maximum(outlines.domain_m, beside_m),
        velocity_mps=velocity_mps,
        bow_probability=np.full(len(rows), np.nan),
        blind_s=np.zeros(len(rows), np.float32),
        track_m=position_m[:, None] + velocity_mps[:, None] * times_s[:, None],
        error_m=error_m,
        trust=error_m + 1,
    )


def gather(problem: Problem, traffic: Traffic, outlines: Outlines, forecast: Forecast) -> Targets:
    """Each target on her forecast track, with the errors that such forecasts have shown."""
    targets = steady(problem, traffic, outlines, problem.cruise_mps)
    if not len(targets):
        return targets
    rows, tuning, ends_s, handling = (
        targets.rows,
        problem.tuning,
        problem.times_s[1:],
        problem.handling,
    )
    # She can alter unseen for as long as it takes to hear from her, and to answer.
    every_s = np.minimum(forecast.heard_every_s(rows), 60)
    blind_s = every_s / 2 + tuning.answering_s
    blind_s += handling.helm_delay_s + handling.turn_lag_s
    errors_m = forecast.error_m(rows, np.column_stack([blind_s, np.tile(ends_s, (len(rows), 1))]))
    errors_m[targets.outlines.moored] = tuning.moored_error_m
    unanswered_m = errors_m[:, :1]
    unanswered_m = np.minimum(unanswered_m, tuning.most_error_m + tuning.error_share * unanswered_m)
    # A stopped ship may leave at any time, but is seen to move before she has gone far.
    stopped = norm(targets.velocity_mps) < 2 * STOPPED_MPS
    unanswered_m[stopped] = np.minimum(unanswered_m[stopped], tuning.stopped_error_m)
    error_m = errors_m[:, 1:]
    doubt = error_m / (tuning.trusted_sizes * targets.size_m[:, None])
    doubt = np.minimum(doubt, ends_s / tuning.least_trusted_s)
    return replace(
        targets,
        blind_s=(blind_s + every_s / 2).astype(np.float32),  # at the worst
        bow_probability=forecast.bow_probability[rows],
        track_m=(forecast.track_m(rows, problem.times_s) + problem.here_m).astype(np.float32),
        error_m=(unanswered_m * np.minimum(error_m / errors_m[:, :1], 1)).astype(np.float32),
        trust=(1 / (1 + doubt**4)).astype(np.float32),
    )
