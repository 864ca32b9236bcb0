"""Which situations become scenarios: one to score for each cluster, and others to train on."""

import math

import numpy as np

from onboard.geo import Array
from onboard.shore.testbed.scenarios.observed import LEAD_S, OVERTIME
from onboard.shore.testbed.situations import MINUTE_S


def representative(rows: Array, columns: dict[str, Array]) -> int:
    """The member with the median closest approach, among those that look fit to be sailed."""
    fit = rows[~columns["awkward"][rows]]
    rows = fit if len(fit) else rows
    return int(rows[np.argsort(columns["closest_m"][rows], kind="stable")[(len(rows) - 1) // 2]])


def for_training(scored: Array, columns: dict[str, Array], window_min: int, most: int) -> Array:
    """The closest situations whose scenarios share no vessel-time with a scored one."""
    situations = np.arange(len(columns["mmsi"]))
    situation = np.append(situations, situations.repeat(columns["targets"]))
    keys = np.append(columns["mmsi"], columns["target_mmsi"]).astype(np.int64) << 32
    keys += columns["minute"][situation]
    used = np.unique(keys[np.isin(situation, scored)])
    span_min = math.ceil(OVERTIME * window_min + LEAD_S / MINUTE_S)
    shared = np.searchsorted(used, keys - span_min) < np.searchsorted(used, keys + span_min + 1)
    free = ~columns["awkward"]
    free[situation[shared]] = False
    rows = np.flatnonzero(free)
    return rows[np.argsort(columns["closest_m"][rows], kind="stable")[:most]]
