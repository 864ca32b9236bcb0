"""Join the policy's run of orders into the few legs that a plan may have."""

from functools import cache
from itertools import combinations

import numpy as np

from onboard.advice.rollout.plans import LEGS
from onboard.geo import Array

_FITS = (2, 2, 1)  # how many of the closest fits to keep, with one leg, two and three


@cache
def _cuts(steps: int) -> tuple[Array, list[Array]]:
    """Each way to end the legs after whole steps, and which of those ways use one leg, two..."""
    ends = np.array(
        [
            (0, *ends, *ends[-1:] * (LEGS - len(ends)))
            for used in range(1, LEGS + 1)
            for ends in combinations(range(1, steps + 1), used)
        ]
    )
    used = (np.diff(ends) > 0).sum(1)
    return ends, [np.flatnonzero(used == count) for count in range(1, LEGS + 1)]


def as_legs(
    heading_deg: Array, share: Array, home_deg: Array, steps_s: Array, telegraph: Array
) -> Array:
    """Legs of heading, share of speed and duration, as (plans, LEGS, 3), from (tracks, steps).

    A leg is the mean of the orders that it stands for, at the nearest of the telegraph's speeds.
    After her legs she makes for home, so a fit is judged against that too.
    """
    ordered = share * np.exp(1j * np.radians(heading_deg))
    off_home = np.abs(ordered - np.exp(1j * np.radians(home_deg))) ** 2
    ends, by_legs = _cuts(len(steps_s))
    sums = np.zeros((4, len(share), len(steps_s) + 1), complex)
    sums[..., 1:] = np.cumsum(np.array([ordered, share, share**2, off_home]) * steps_s, axis=-1)
    lasts_s = np.diff(np.concatenate([[0], steps_s.cumsum()])[ends])
    run, way = np.diff(sums[:2, :, ends]) / np.maximum(lasts_s, 1e-6)
    squares, homing = sums[2:].real
    misfit = squares[:, ends[:, -1]] - (np.abs(run) ** 2 * lasts_s).sum(-1)
    misfit += homing[:, -1:] - homing[:, ends[:, -1]]
    best = [cuts[misfit[:, cuts].argsort()[:, :n]] for cuts, n in zip(by_legs, _FITS, strict=True)]
    cut, track = np.hstack(best), np.arange(len(share))[:, None]
    speeds = telegraph[np.abs(way.real[track, cut, :, None] - telegraph).argmin(-1)]
    legs = np.stack([np.angle(run[track, cut], deg=True) % 360, speeds, lasts_s[cut]], axis=-1)
    return legs.reshape(-1, LEGS, 3)
