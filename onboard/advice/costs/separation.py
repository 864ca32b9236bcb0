"""Keep out of the water round each target, by a margin that suits both ships' errors."""

import numpy as np

from onboard.advice.costs.term import Term, Voyages
from onboard.geo import Array, norm

BELIEVED = 0.1  # an entry is unsafe while the forecast is trusted this much


def _entry_s(voyages: Voyages) -> Array | None:
    targets, gap_m = voyages.targets, voyages.passes.gap_m
    if not len(targets):
        return None
    # While she lies at her berth, it is for others to keep clear.
    believed = np.where(voyages.trust > BELIEVED, voyages.trust, 0) * voyages.cast_off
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
    # To start from close alongside a moored ship is no fault of any plan.
    excused_m = np.maximum(tuning.fix_error_m - passes.gap_m[0], 0)
    clear_m = np.maximum(passes.gap_m + excused_m * targets.outlines.moored[:, None], 0)
    crowding = np.exp(-np.minimum(clear_m / margin_m, 20))
    if voyages.problem.made_fast:  # but a ship that comes so close may be in need of the berth
        crowding *= np.where(voyages.cast_off, np.float32(1), np.float32(tuning.crowding_berthed))
    cost_s = tuning.crowding_s * (1 + min(voyages.caution, 0)) * (crowding * voyages.trust).max(0)
    cost_s += tuning.squeeze_s * (crowding * voyages.trust ** (2 / 3)).max(0) ** 3
    if voyages.comfort_sizes:
        comfort_m = voyages.comfort_sizes * targets.outlines.domain_m[:, None] + 1e-3
        short = np.maximum(1 - clear_m / comfort_m, 0)
        cost_s += tuning.discomfort_s * (short * (3 + 4 * short) * voyages.trust).max(0)
    return cost_s


def _exposure_s(voyages: Voyages) -> Array | None:
    """One time in ten a ship leaves her bound, and then by far. The risk of that grows with the
    time that own ship spends where a swerve would reach her before she could get away."""
    targets, passes, problem = voyages.targets, voyages.passes, voyages.problem
    if not len(targets):
        return None
    speed_mps = np.minimum(voyages.speed_mps[:-1], np.float32(problem.cruise_mps))
    gathering_s = problem.handling.changing_s(speed_mps, np.float32(problem.cruise_mps)) / 2
    aside_mps = np.minimum(
        norm(targets.velocity_mps) * voyages.tuning.swerve, voyages.tuning.most_swerve_mps
    )
    reach_m = aside_mps[:, None] * (targets.blind_s[:, None] + gathering_s[:, None]) + 1
    within = np.square((1 - passes.gap_m / reach_m).clip(0, 1))
    within *= voyages.cast_off
    within *= (1 + passes.along_m / passes.distance_m).clip(0, 1)  # not in her wake
    return voyages.tuning.exposure * (
        within * voyages.under_way_s[:-1, None] * np.sqrt(voyages.trust)
    ).sum(0)


ENTRY = Term("domain", "enters a ship's domain, or comes too near her hull", _entry_s, "gate")
CLOSENESS = Term("close", "passes too close for the errors of both ships", _closeness_s)
EXPOSURE = Term("swerve", "stays where a swerve would reach own ship", _exposure_s)
