"""The places where ferries stop time after time, and which ferries share them."""

from collections.abc import Sequence

import numpy as np
from scipy.spatial import KDTree

from onboard.geo import Array, norm
from onboard.shore.history import Vessel
from onboard.shore.survey.calls import LAID_UP_S
from onboard.shore.survey.sailing import Sailing

LEAST_STAYS = 2
SHOWS_SPEED_M = 10_000.0  # less than this may all be shifting berth
SHARED_BERTH_M = 120.0
SISTER_LENGTH_RATIO = 1.7
SISTER_SPEED_RATIO = 2.0  # the same boat runs far slower on a short crossing


def berth_m(length_m: float) -> float:
    """How far apart her stays at one berth may lie."""
    return max(35.0, 0.6 * length_m)


def terminal_m(length_m: float) -> float:
    """Berths nearer to each other than this belong to one terminal."""
    return max(180.0, 3 * length_m)


def busiest_berths(stays_m: Array, length_m: float, taken_m: Array) -> Array:
    """The berth most used at each terminal, after those in `taken_m`.

    A ferry that waits off a terminal drifts to a new place each time, so it makes no berth.
    """
    found = list(taken_m)
    if len(stays_m):
        tree, within_m = KDTree(stays_m), berth_m(length_m)
        counts = tree.query_ball_point(stays_m, within_m, return_length=True)
        for place_m in found:
            counts[tree.query_ball_point(place_m, terminal_m(length_m))] = 0
        while counts.max() >= LEAST_STAYS:
            found.append(
                np.median(stays_m[tree.query_ball_point(stays_m[counts.argmax()], within_m)], 0)
            )
            counts[tree.query_ball_point(found[-1], terminal_m(length_m))] = 0
    return np.reshape(found, (-1, 2))


def _alike(one: float | None, other: float | None, ratio: float) -> bool:
    return not (one and other) or max(one, other) <= ratio * min(one, other)


def sisters_of(
    own: Sailing,
    others: Sequence[Sailing],
    vessels: dict[int, Vessel],
    length_m: float,
    known_m: Array,
) -> list[Sailing]:
    """Ferries of about her size and speed that use one of her berths, or a known terminal."""
    berths_m, cruise_mps = busiest_berths(own.stays.place_m, length_m, known_m), own.cruise_mps
    # One night at the company's yard is enough to show whose fleet she is in.
    berths_m = np.vstack([berths_m, own.stays.place_m[own.stays.lasted_s > LAID_UP_S]])
    if own.step_m.sum() < SHOWS_SPEED_M:
        cruise_mps = 0.0
    found = []
    for other in others:
        vessel = vessels[other.mmsi]
        if vessel.category is not None and not vessel.ferry:
            continue
        apart_m = norm(other.stays.place_m[:, None] - berths_m)
        shared = (apart_m < max(SHARED_BERTH_M, 2 * berth_m(length_m))).any(
            axis=1
        ).sum() > LEAST_STAYS
        if (
            shared
            and other.cruise_mps
            and _alike(cruise_mps, other.cruise_mps, SISTER_SPEED_RATIO)
            and _alike(length_m, vessel.length_m, SISTER_LENGTH_RATIO)
        ):
            found.append(other)
    return found
