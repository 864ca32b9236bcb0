"""The days and the waters that a model learned from, as its card states them."""

from datetime import UTC, datetime
from typing import Any

import numpy as np

from onboard.geo import Array
from onboard.shore.training.pattern.crossings import Samples

_MARGIN_DEG = 0.1


def day_names(samples: Samples) -> list[str]:
    return [f"{datetime.fromtimestamp(day_s, UTC):%Y-%m-%d}" for day_s in np.unique(samples.day_s)]


def on_days(samples: Samples, days: list[str]) -> Array:
    return np.isin(samples.day_s, np.array(days, "datetime64[s]").astype(float))


def describe(samples: Samples) -> dict[str, Any]:
    corners = samples.point.min(axis=0), samples.point.max(axis=0)
    south_west, north_east = np.round(corners, 3).tolist()
    return {"days": day_names(samples), "south_west": south_west, "north_east": north_east}


def was_learned(samples: Samples, data: dict[str, Any]) -> Array:
    """The samples from a day that the model trained on. The same day elsewhere is new to it."""
    low, high = np.array(data["south_west"]), np.array(data["north_east"])
    inside = (samples.point >= low - _MARGIN_DEG) & (samples.point <= high + _MARGIN_DEG)
    return on_days(samples, data["days"]) & inside.all(axis=1)
