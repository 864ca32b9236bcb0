"""How far a target strays from a straight forecast, from the signs that can be seen of it.

Each sign adds to the rate at which the error grows, at once, soon or late. The weights were
fitted to real tracks by `onboard.shore.training.forecast.prior`.
"""

import json
from functools import cache
from typing import NamedTuple

import numpy as np

from onboard.assets import MODELS
from onboard.geo import Array
from onboard.picture.geometry.cpa import STOPPED_MPS

PRIOR_FILE = MODELS / "forecast" / "prior.json"
ONSETS_S = np.array([1.0, 60.0, 600.0])  # when each part of the rate has reached half its size
FIX_M = 7.0


class Seen(NamedTuple):
    """What bears on each target's error. Its AIS status does not: many sail with it stale."""

    speed_mps: Array
    length_m: Array  # NaN where unknown
    motion_known: Array
    recent_mps: Array  # these four are from `Handled`
    past_mps: Array
    watched_s: Array
    every_s: Array
    liveliness: Array  # of the ships round about


def liveliness(speed_mps: Array, past_mps: Array) -> float:
    """From 0 where the ships under way hold their courses, towards 1 where all twist and turn."""
    active = np.maximum(speed_mps, past_mps) > 4 * STOPPED_MPS
    altered = np.minimum(past_mps / (0.5 + 0.25 * speed_mps), 1)
    return float(altered[active].sum() / (active.sum() + 1))


def signs(seen: Seen) -> dict[str, Array]:
    """None is ever negative."""
    speed_mps, lively = seen.speed_mps, seen.liveliness
    # A moored ship's reported speed wanders, so "under way" comes in by degrees.
    under_way = (speed_mps / STOPPED_MPS - 1).clip(0, 1)
    stopped = 1 - under_way
    small = np.where(np.isnan(seen.length_m), 0.8, ((50 - seen.length_m) / 20).clip(0, 1))
    recent_mps, past_mps = np.minimum(seen.recent_mps, 4), np.minimum(seen.past_mps, 6)
    new_mps = speed_mps * np.exp(-seen.watched_s / 20)
    sparse = (seen.every_s / 30 - 1).clip(0, 1)
    return {
        "under_way": under_way,
        "speed": speed_mps,
        "fast_small": np.maximum(speed_mps - 5.5, 0) * small,
        "new": new_mps,
        "new_lively": new_mps * lively,
        "recent": under_way * recent_mps,
        "past": under_way * past_mps,
        "past_sparse": under_way * past_mps * sparse,
        "sparse_lively": speed_mps * lively * sparse,
        "lively": under_way * lively**2,
        "lively_speed": speed_mps * lively,
        "stopped": stopped,
        "stopped_lately": stopped * (past_mps - 0.2).clip(0, 2),
        "motion_unknown": ~seen.motion_known,
    }


@cache
def _weights() -> Array:
    """(signs, ONSETS_S)"""
    return np.array(list(json.loads(PRIOR_FILE.read_bytes())["weights"].values()))


def rates_mps(seen: Seen) -> Array:
    """(targets, ONSETS_S)"""
    return np.array(list(signs(seen).values())).T @ _weights()


def stray_m(rates_mps: Array, speed_mps: Array, since_s: Array) -> Array:
    """(targets, times): the 90% bound `since_s` after a report."""
    rate_mps = since_s * sum(
        rates_mps[:, n, None] / (since_s + onset_s) for n, onset_s in enumerate(ONSETS_S)
    )
    # However wild the signs, a ship can do little worse than go back the way that it came.
    most_mps = 5 + 1.5 * speed_mps[:, None]
    return FIX_M + since_s * most_mps * np.tanh(rate_mps / most_mps)
