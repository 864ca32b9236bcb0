"""Leave room ahead of a ship's stem."""

import numpy as np

from onboard.advice.costs.term import Term, Voyages
from onboard.advice.rollout.plans import HELD
from onboard.geo import Array, norm
from onboard.picture.geometry.outlines import LARGE_M, MAKING_WAY_MPS


def room_to_spare_s(voyages: Voyages) -> tuple[Array, Array]:
    """(targets, plans): how much of her run is left beyond the room that she is owed, where a plan
    crosses ahead of her, and how far that is believed."""
    targets, (ahead_m, step, squareness) = voyages.targets, voyages.passes.bow_crossing
    room_m = targets.outlines.room_ahead_m[:, None]
    spare_s = (ahead_m - room_m) / np.maximum(norm(targets.velocity_mps), MAKING_WAY_MPS)[:, None]
    trust = np.take_along_axis(voyages.trust * voyages.cast_off, step[None], 0)[0]
    return spare_s, trust * squareness * (room_m > 0)


def _bow_s(voyages: Voyages) -> Array | None:
    targets, tuning, problem = voyages.targets, voyages.tuning, voyages.problem
    if not len(targets):
        return None
    spare_s, trust = room_to_spare_s(voyages)
    # Only under `inland`, and ahead of a small ship, are a few seconds less a small matter.
    strict = (targets.outlines.stem_m > LARGE_M / 2) | (problem.crossing.planner.rules == "colreg")
    shaved = np.where(strict | problem.berthed, tuning.bow_shaved_strictly, tuning.bow_shaved)[
        :, None
    ]
    short = -spare_s / tuning.bow_margin_s
    cut = shaved * (1 + short).clip(0, 1) + (1 - shaved) * short.clip(0, 1) + (short / 6).clip(0, 1)
    if problem.berthed:  # nor may the gap close as she casts off, unless she has been cleared
        # The longer she takes to back and swing, the less sure that time is.
        unsure_s = tuning.casting_off_s + (problem.start_s - problem.handling.helm_delay_s) / 3
        closing = (1.4 - spare_s / unsure_s).clip(0, 1)
        closing[:, HELD] *= voyages.rollouts.legs.ordered_mps[0, HELD] == 0
        cut += closing
    usually_astern = np.nan_to_num(1 - targets.bow_probability, nan=0.5)[:, None]
    habit_s = tuning.against_habit_s * usually_astern * (spare_s < 120)
    return (tuning.bow_cut_s * cut + habit_s) * trust


BOW = Term("bow", "crosses close ahead of a ship", _bow_s)
