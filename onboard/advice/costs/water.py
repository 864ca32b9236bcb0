"""Keep the whole hull in the water."""

import numpy as np

from onboard.advice.costs.term import Term, Voyages
from onboard.advice.problem import Problem
from onboard.geo import Array

_NO_CLOSER_M = 4.0
_WAITING = 0.25  # of her usual speed


def near_shoal_m(problem: Problem) -> float:
    """Any more water than this is ample."""
    return 1.5 * problem.length_m + 40


def shortfall_m(voyages: Voyages) -> Array:
    """How far aground at each sounding. A ship that starts too close must only not get closer."""
    times_s, clearance_m = voyages.soundings
    allowed_m = np.minimum(np.maximum.accumulate(clearance_m, axis=0) - _NO_CLOSER_M, 0)
    return np.maximum(allowed_m - clearance_m, 0) * (times_s[:, None] <= voyages.ends_s)


def aground_in_s(voyages: Voyages) -> Array:
    """Infinite for a plan that stays afloat."""
    return np.where(shortfall_m(voyages) > 0, voyages.soundings[0][:, None], np.inf).min(0)


def _run_s(voyages: Voyages) -> tuple[Array, Array]:
    """For each sounding: the next of the plans' times, and how soon she could be there.

    A wait puts a shoal off, and does nothing to mend it.
    """
    times_s, problem = voyages.soundings[0], voyages.problem
    at = np.minimum(np.searchsorted(voyages.times_s, times_s), len(voyages.times_s) - 1)
    stopped = voyages.speed_mps < np.float32(_WAITING * problem.cruise_mps)
    waited_s = np.cumsum(stopped * np.diff(voyages.times_s, prepend=0)[:, None], axis=0)
    return at, np.maximum(times_s[:, None] - waited_s[at], 0).astype(np.float32)


def _grounding_s(voyages: Voyages, run_s: Array, *, soon: bool) -> Array:
    short_m = shortfall_m(voyages) * ((run_s <= voyages.mendable_s) == soon)
    depth = (short_m > 0) * (1 + np.minimum(short_m / 20, 3)) * voyages.urgency(run_s) ** 2
    return voyages.tuning.aground_s * depth.max(0)


def _aground_s(voyages: Voyages) -> Array | None:
    if voyages.soundings[1].min() >= 0:
        return None
    return _grounding_s(voyages, _run_s(voyages)[1], soon=True)


def _shoal_s(voyages: Voyages) -> Array | None:
    problem, (times_s, clearance_m) = voyages.problem, voyages.soundings
    if clearance_m.min() > near_shoal_m(problem):
        return None
    at, run_s = _run_s(voyages)
    under_way = (times_s[:, None] >= voyages.rollouts.moored_s) & (
        times_s[:, None] <= voyages.ends_s
    )
    weight = under_way * voyages.urgency(run_s)
    least_m = problem.beam_m / 2 + 0.5 * voyages.speed_mps[at] + voyages.own_error_m[at]
    grazing = ((1 - clearance_m / least_m).clip(0, 1) ** 2 * weight)[1:].max(0)
    close = (1 - clearance_m / (least_m + 0.25 * problem.length_m)).clip(0, 3) ** 2
    cost_s = (
        voyages.tuning.grazing_s * grazing + (times_s[1:] - times_s[:-1]) @ (close * weight)[1:] / 2
    )
    # A turn that is early or late moves a fast ship a long way, and she never runs quite true.
    mistimed_m = voyages.own_error_m[at] - np.float32(problem.error_m - 0.1)
    margin_m = np.maximum(
        voyages.tuning.mistimed_errors * mistimed_m,
        voyages.tuning.straying_s * voyages.speed_mps[at],
    )
    squeezed = np.exp(-np.minimum(np.maximum(clearance_m, 0) / np.maximum(margin_m, 0.1), 20))
    cost_s += voyages.tuning.squeeze_s * (squeezed * weight * (margin_m > 1)).max(0)
    return cost_s + (_grounding_s(voyages, run_s, soon=False) if clearance_m.min() < 0 else 0)


AGROUND = Term("aground", "leaves the safe water", _aground_s, "gate", "keep off shoal water")
SHOAL = Term("water", "passes too near shoal water", _shoal_s, reason="keep off shoal water")
