"""What a cost term is, and all that it may look at."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal

import numpy as np

from onboard.advice.problem import Problem
from onboard.advice.rollout.sailing import Rollouts
from onboard.advice.rules.duty import Duty
from onboard.advice.targets import Targets
from onboard.advice.tuning import Tuning
from onboard.geo import Array, norm, pair, signed_deg
from onboard.picture.geometry.passes import OwnTracks, Passes

Detail = Literal["rough", "usual", "close"]
_ROUGH_EVERY = 3  # of the problem's times
_NEGLIGIBLE_ERRORS = 2.5  # a target that is this many errors clear costs nothing
_TURN_STEPS = 6  # a turn that was early or late has been made up for after so many
_SPARE_M = 2.0  # for the corners of the hull, and the error of the fix
_SOUNDING_M, _MOST_SOUNDINGS = 6.0, 400


@dataclass(frozen=True, slots=True)
class Commitments:
    """What earlier advice binds this slice to."""

    order_age_s: float | None = None  # None before the first order
    last_turn_deg: float = 0.0  # what that order asked for
    anticlockwise: Mapping[int, bool] = field(default_factory=dict)  # the side of each passing
    duties: Mapping[int, Duty] = field(default_factory=dict)
    stand_on_for_s: float = 0.0


class Voyages:
    """A batch of plans as they would turn out. Arrays are (times, plans) unless they say so.

    A "rough" look takes fewer times. A "close" one sounds the whole track, and keeps the targets
    that cost nothing.
    """

    def __init__(
        self, rollouts: Rollouts, targets: Targets, commitments: Commitments, detail: Detail
    ) -> None:
        self.rollouts, self.commitments, self.detail = rollouts, commitments, detail
        self.problem: Problem = rollouts.problem
        self.tuning: Tuning = self.problem.tuning
        every, times_s = _ROUGH_EVERY if detail == "rough" else 1, self.problem.times_s
        needed = slice(0, int(np.searchsorted(times_s, rollouts.ends_s.max())) + every + 1, every)
        self.times_s = times_s = times_s[needed]
        self.heading_deg, self.speed_mps, self.east_m, self.north_m = rollouts.at(times_s)
        # A leg of her own choosing may happen to bring her in.
        self.off_m = np.hypot(self.east_m, self.north_m)
        inside = self.off_m[2:] < 0.75 * self.problem.arrival_radius_m
        inside_s = np.where(inside, times_s[2:, None], np.inf).min(0, initial=np.inf)
        self.arrival_s: Array = rollouts.arrival_s
        if rollouts.homing.any():  # a course that is simply held goes on past the destination
            self.arrival_s = np.minimum(self.arrival_s, inside_s, dtype=np.float32)
        self.ends_s = np.minimum(self.arrival_s, rollouts.ends_s, dtype=np.float32)
        self.targets = targets.at_times(needed)
        if detail != "close":
            self.targets = self.targets[self._concerned()]

    def _concerned(self) -> Array:
        """Whether each target could add to any plan's cost."""
        targets, east, north = self.targets, self.east_m, self.north_m
        low_m, high_m = pair(east.min(1), north.min(1)), pair(east.max(1), north.max(1))
        # In each step, a box holds every plan and another the target with the water ahead of her.
        low_m, high_m = np.minimum(low_m[:-1], low_m[1:]), np.maximum(high_m[:-1], high_m[1:])
        outlines = targets.outlines
        first_m = targets.track_m[:, :-1]
        last_m = targets.track_m[:, 1:] + (outlines.ahead * outlines.room_ahead_m[:, None])[:, None]
        apart_m = np.maximum(
            low_m - np.maximum(first_m, last_m), np.minimum(first_m, last_m) - high_m
        )
        margin_m = _NEGLIGIBLE_ERRORS * (targets.error_m + self.problem.error_m)
        margin_m = np.maximum(margin_m, self.comfort_sizes * targets.size_m[:, None])
        gap_m = norm(np.maximum(apart_m, 0)) - outlines.reach_m(self.problem.length_m)[:, None]
        near = ((gap_m < margin_m) & (targets.trust > 0.02)).any(1)
        return near | np.array(
            [ship in self.commitments.duties for ship in targets.ids.tolist()], bool
        )

    @property
    def mendable_s(self) -> float:
        """Later slices can still mend whatever own ship alone would get wrong after this."""
        problem = self.problem
        return self.tuning.mendable_s + problem.start_s + problem.handling.turning_s(90)

    def urgency(self, times_s: Array) -> Array:
        return 1 / (1 + (times_s / np.float32(self.mendable_s)) ** 2)

    @property
    def caution(self) -> float:
        """From 1 at an economy weight of nothing, through 0 at the usual one."""
        return 1 - self.problem.economy_weight / self.tuning.usual_economy

    @property
    def comfort_sizes(self) -> float:
        """The wider berth that caution asks for."""
        return (
            1.6 * (self.problem.crossing.planner.policy_radius_domains - 1) * max(self.caution, 0)
        )

    @cached_property
    def passes(self) -> Passes:
        size_m, ends_s = (self.problem.length_m, self.problem.beam_m), self.ends_s + 2
        own = OwnTracks(self.east_m, self.north_m, self.heading_deg, *size_m, self.times_s, ends_s)
        return Passes(self.targets.outlines, own, self.targets.track_m)

    @cached_property
    def trust(self) -> Array:
        """(steps, targets, 1)."""
        return self.targets.trust.T[..., None]

    @cached_property
    def cast_off(self) -> Array:
        """(steps, 1, plans or 1): whether she has left her berth."""
        moored_s = self.rollouts.moored_s if self.problem.made_fast else 0
        return np.asarray(self.times_s[1:, None, None] > moored_s)

    @cached_property
    def under_way_s(self) -> Array:
        """How many seconds of each plan each time stands for."""
        steps_s = np.diff(self.times_s, append=self.times_s[-1])[:, None]
        return (self.ends_s - self.times_s[:, None]).clip(0, steps_s)

    @cached_property
    def own_error_m(self) -> Array:
        """How far she may be from each plan, nine times in ten: more, just after a turn."""
        back = np.maximum(np.arange(len(self.times_s)) - _TURN_STEPS, 0)
        turned = np.minimum(np.abs(signed_deg(self.heading_deg - self.heading_deg[back])), 80)
        late_m = turned * self.speed_mps * np.float32(np.radians(self.problem.timing_error_s))
        settled = np.minimum(self.times_s / 30 + 0.3, 1)[:, None]
        return np.hypot(late_m, np.float32(self.problem.error_m) * settled)

    @cached_property
    def soundings(self) -> tuple[Array, Array]:
        """Times, and the least water at each between the edge and the hull from stem to stern."""
        problem, times_s = self.problem, self.times_s
        track = self.heading_deg, self.speed_mps, self.east_m, self.north_m
        until_s = min(times_s[-1], self.ends_s.max())
        if not problem.crossing.charted:
            return times_s, np.full(self.east_m.shape, np.inf, np.float32)
        centre_m = problem.fairway.clearance_m(pair(self.east_m, self.north_m))
        steps_m = np.hypot(np.diff(self.east_m, axis=0), np.diff(self.north_m, axis=0))
        if ((centre_m[1:] + centre_m[:-1] - steps_m) / 2 > 2 * problem.length_m + 40).all():
            return times_s, centre_m - problem.length_m / 2
        if self.detail == "close":  # near enough together that the hull misses no rock between
            run_m = until_s * max(problem.cruise_mps, problem.start.speed_mps)
            count = min(_MOST_SOUNDINGS, 2 + int(run_m / max(_SOUNDING_M, problem.length_m / 4)))
            times_s = np.linspace(0, until_s, count, dtype=np.float32)
            track = self.rollouts.at(times_s)
        angle, half_m = np.radians(track[0]), (problem.length_m - problem.beam_m) / 2
        ends = np.array([-1, -0.5, 0, 0.5, 1] if self.detail == "close" else [-1, 1], np.float32)
        along_m = (ends * np.float32(half_m))[:, None, None]
        places_m = pair(track[2] + along_m * np.sin(angle), track[3] + along_m * np.cos(angle))
        least_m = problem.fairway.clearance_m(places_m).min(0)
        if self.detail != "close":
            least_m = np.minimum(least_m, centre_m)
        return times_s, least_m - np.float32(problem.beam_m / 2 + _SPARE_M)


@dataclass(frozen=True, slots=True)
class Term:
    name: str
    words: str  # what is wrong with a plan that pays it
    # Seconds, as (plans,) or as (targets, plans); or None where the term has nothing to say.
    cost_s: Callable[[Voyages], Array | None]
    # A plan that pays a gate at all is unsafe. A hazard is a reason to leave the direct way.
    kind: Literal["gate", "hazard", "effort"] = "hazard"
    reason: str = ""  # for leaving the direct way, where no one target is the cause
    rule: str | None = None
