"""The days and the waters that a model learned from, as its card states them."""

import json
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import numpy as np

from onboard.errors import UserError
from onboard.geo import Array
from onboard.shore.history.store import DAY_S
from onboard.shore.training.export import CARD_FILE

_MARGIN_DEG = 0.1


def day_of(time_s: Array) -> Array:
    return time_s // DAY_S * DAY_S


def day_names(time_s: Array) -> list[str]:
    return [f"{datetime.fromtimestamp(at_s, UTC):%Y-%m-%d}" for at_s in np.unique(day_of(time_s))]


def on_days(time_s: Array, days: list[str]) -> Array:
    return np.isin(day_of(time_s), np.array(days, "datetime64[s]").astype(float))


def describe(time_s: Array, lat: Array, lon: Array) -> dict[str, Any]:
    south_west, north_east = np.round([[lat.min(), lon.min()], [lat.max(), lon.max()]], 3).tolist()
    return {"days": day_names(time_s), "south_west": south_west, "north_east": north_east}


def was_learned(folder: Path, time_s: Array, lat: Array, lon: Array) -> Array:
    """Which of these are from a day that the model trained on. That day elsewhere is new to it."""
    path, places = folder / CARD_FILE, np.column_stack([lat, lon])
    try:
        data = json.loads(path.read_bytes())["data"]
        low, high = np.array(data["south_west"]), np.array(data["north_east"])
        inside = (places >= low - _MARGIN_DEG) & (places <= high + _MARGIN_DEG)
        return on_days(time_s, data["days"]) & inside.all(axis=1)
    except ValueError, KeyError, TypeError:
        raise UserError(f"{path}: damaged, so the days that it trained on are unknown") from None
