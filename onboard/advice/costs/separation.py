"""Keep out of the water round each target, by a margin that suits both ships' errors."""

import numpy as np

from onboard.advice.costs.term import Term, Voyages
from onboard.geo import Array, norm

BELIEVED = 0.1  # an entry is unsafe while the forecast is trusted this much


def _entry_s(voyages: Voyages) -> Array | None:
    targets, gap_m = voyages.targets, voyages.passes.gap_m
    if not len(targets):
        return None
    believed = np.where(voyages.trust > BELIEVED, voyages.trust, 0)
    # Own ship cannot help where she already is, so long as she comes no closer.
    alongside_m = np.minimum(gap_m[0] - 2, 0) * targets.outlines.moored[:, None]
    depth = (np.maximum(alongside_m - gap_m, 0) * believed).max(0) / targets.size_m[:, None]
    # One deep entry is a collision, and far worse than two shallow ones.
    return voyages.tuning.entry_s * (np.minimum(depth * 20, 1) + depth * (4 + 20 * depth))


def _closeness_s(voyages: Voyages) -> Array | None:
    targets, passes, tuning = voyages.targets, voyages.passes, voyages.tuning
    if not len(targets):
        return None
    # A ship's errors fall ahead of her more than in her wake.
    moving = np.minimum(norm(targets.velocity_mps), 1)[:, None]
    hers_m = targets.error_m.T[..., None] * (1 + 0.4 * moving * passes.along_m / passes.distance_m)
    # With little way on, own ship is slow to get out of trouble.
    slowness = np.maximum(1 - voyages.speed_mps[:-1] / np.float32(voyages.problem.cruise_mps), 0)
    hers_m *= (1 + 0.8 * slowness)[:, None]
    margin_m = tuning.margin_errors * np.sqrt(
        hers_m**2 + (voyages.own_error_m[1:, None] ** 2 + tuning.fix_error_m**2)
    )
    clear_m = np.maximum(passes.gap_m, 0)
    crowding = (np.exp(-np.minimum(clear_m / margin_m, 20)) * voyages.trust).max(0)
    cost_s = tuning.crowding_s * (1 + min(voyages.caution, 0)) * crowding
    cost_s += tuning.squeeze_s * np.square(np.square(crowding))
    if voyages.comfort_sizes:
        comfort_m = voyages.comfort_sizes * targets.outlines.domain_m[:, None] + 1e-3
        short = np.maximum(1 - clear_m / comfort_m, 0)
        cost_s += tuning.discomfort_s * (short * (3 + 4 * short) * voyages.trust).max(0)
    return cost_s


ENTRY = Term("domain", "enters a ship's domain, or comes too near her hull", _entry_s, "gate")
CLOSENESS = Term("close", "passes too close for the errors of both ships", _closeness_s)
