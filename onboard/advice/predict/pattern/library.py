"""A route's own history, searched for vessels that were in the same place doing the same thing."""

import copy
import hashlib
import io
from pathlib import Path
from typing import Any, NamedTuple, Self

import numpy as np

from onboard.advice.predict.pattern.runs import LEGS, Runs, Sightings, offset_m, on_globe_m
from onboard.errors import UserError
from onboard.geo import Array, norm
from onboard.picture.geometry.cpa import dot

LIBRARY_FILE = "route.npz"
PATH_STEP_S = 60.0
PATH_S = np.arange(12) * PATH_STEP_S
ANALOGUES = 24
KNOWN_WITHIN_M = 400.0  # further than this from any analogue is outside the waters learned

_CANDIDATES = 192
_CHUNK = 8192
_LEAST_FUTURE_S = 120.0
_FADE_S = 80.0  # how soon a ship that is off an analogue's track is taken to rejoin it
# Unlikeness is in units of log likelihood. The weights were fitted on New York, to put the weight
# on the analogues whose next six minutes came closest to what the ship then did.
_LEG_WEIGHTS = np.array([0.2, 0.14, 0.22], np.float32)  # for each m/s
_VELOCITY_WEIGHT = 0.6
_KEY_M, _KEY_LEG_MPS = 60.0, np.array([[1.5], [3.0], [4.0]])


class Analogues(NamedTuple):
    """For each of n ships, what the vessels most like it went on to do."""

    paths_m: Array  # (n, ANALOGUES, times, 2) from its latest fix
    weights: Array  # (n, ANALOGUES), summing to 1
    unlikeness: Array  # (n,) of the best analogue, in place and motion alone
    same_vessel: Array  # (n,) the share of the weight that is on the ship's own past
    known: Array  # (n,) it is in the waters learned


def _keys(ships: Sightings) -> Array:
    """Points whose distance is a first guess at unlikeness."""
    legs = (ships.legs_mps / _KEY_LEG_MPS).reshape(len(ships.ids), -1)
    return np.hstack([on_globe_m(ships.lat, ships.lon) / _KEY_M, legs])


def _index(keys: Array) -> Any:
    from scipy.spatial import KDTree  # slow to import, and only a route model needs it

    return KDTree(keys, leafsize=48, balanced_tree=False)


def _apart_s(difference_s: Array, period_s: float) -> Array:
    return np.abs(difference_s - period_s * np.rint(difference_s / period_s))


class Library:
    def __init__(self, runs: Runs) -> None:
        self.runs = runs
        self._entries = np.flatnonzero(runs.time_s[runs.last] - runs.time_s >= _LEAST_FUTURE_S)
        self._stops = runs.next_stops().astype(np.float32)
        self._legs_mps = np.zeros((len(runs), LEGS, 2), np.float32)
        keys = np.empty((len(self), 3 + 2 * LEGS))
        for start in range(0, len(self), _CHUNK):  # a little at a time, to spare memory
            fixes = self._entries[start : start + _CHUNK]
            ships = runs.sightings(fixes, 0.0, np.full((len(fixes), 2), np.nan))
            self._legs_mps[fixes], keys[start : start + _CHUNK] = ships.legs_mps, _keys(ships)
        self._tree = _index(keys)

    def __len__(self) -> int:
        return len(self._entries)

    def without(self, start_s: float, end_s: float) -> Self:
        """The same library, knowing nothing of what happened between two times."""
        time_s = self.runs.time_s[self._entries]
        kept = (time_s < start_s - 2 * PATH_S[-1]) | (time_s > end_s + PATH_S[-1])
        other = copy.copy(self)
        other._entries = self._entries[kept]
        other._tree = _index(self._tree.data[kept])
        return other

    def pack(self) -> tuple[bytes, str]:
        """The content of LIBRARY_FILE, and the digest that ties a model to it."""
        file, runs = io.BytesIO(), self.runs
        np.savez_compressed(file, ids=runs.ids, time_s=runs.time_s, lat=runs.lat, lon=runs.lon)
        return file.getvalue(), hashlib.sha256(file.getvalue()).hexdigest()

    @classmethod
    def load(cls, folder: Path, digest: str) -> Self:
        path = folder / LIBRARY_FILE
        try:
            content = path.read_bytes()
        except OSError as error:
            raise UserError(f"{path}: {error.strerror}") from None
        if hashlib.sha256(content).hexdigest() != digest:
            raise UserError(f"{path}: corrupt, or not the one that this model was trained with")
        with np.load(io.BytesIO(content)) as arrays:
            return cls(Runs(**arrays))

    def analogues(self, ships: Sightings, destinations: Array | None = None) -> Analogues:
        """Paths at PATH_S from now. `destinations` is for own ship, and NaN where unknown."""
        runs, lat, lon = self.runs, ships.lat[:, None], ships.lon[:, None]
        nearest = self._tree.query(_keys(ships), np.arange(min(_CANDIDATES, len(self))) + 1)[1]
        found = self._entries[nearest]
        apart_m = offset_m(lat, lon, runs.lat[found], runs.lon[found])
        velocity = ships.legs_mps[:, :1]
        # At rest a few metres tell one berth from the next; under way they hardly matter.
        motion = norm(apart_m) * (0.0036 + 0.018 / (1 + norm(velocity)))
        motion += norm(self._legs_mps[found] - ships.legs_mps[:, None]) @ _LEG_WEIGHTS
        # Ferries keep a timetable: the same minute of the hour, and the same time of day.
        since_s = runs.time_s[found] - ships.time_s[:, None]
        of_day_s = _apart_s(since_s, 86_400)
        unlike = motion + 1.3 * np.minimum(_apart_s(since_s, 3600) / 200, 1)
        unlike += 0.5 * np.minimum(of_day_s / 300, 1) + 0.55 * np.minimum(of_day_s / 7200, 1)
        unlike += 0.7 * (runs.ids[found] != ships.ids[:, None])
        if destinations is not None:
            stops = self._stops[found]
            off_m = offset_m(destinations[:, :1], destinations[:, 1:], stops[..., 0], stops[..., 1])
            unlike += 3.2 * np.fmin(norm(off_m) / 400, 1)

        best = np.arange(len(found))[:, None], np.argsort(unlike, axis=1)[:, :ANALOGUES]
        found, apart_m, unlike = found[best], apart_m[best], unlike[best]
        # Slide each analogue along its track until it is abreast, then fade out what is left.
        slide_s = -dot(apart_m, velocity) / (dot(velocity, velocity) + 4.0)
        abeam_m = apart_m + velocity * slide_s[..., None]
        after_s = PATH_S + ships.age_s[:, None, None]
        times_s = (after_s + slide_s[..., None]).reshape(-1, len(PATH_S))
        paths_m = runs.moved_m(found.ravel(), times_s)[0].reshape(*found.shape, -1, 2)
        paths_m += apart_m[:, :, None] - abeam_m[:, :, None] * np.exp(-after_s / _FADE_S)[..., None]
        # The legs are a minute old. A fresh velocity shows which way the ship has since gone.
        first_mps = (paths_m[:, :, 1] - paths_m[:, :, 0]) / PATH_STEP_S
        fresh = ~ships.velocity_lags[:, None]
        unlike += _VELOCITY_WEIGHT * fresh * norm(first_mps - ships.velocity_mps[:, None])
        weights = np.exp(unlike.min(axis=1, keepdims=True) - unlike)
        weights /= weights.sum(axis=1, keepdims=True)
        return Analogues(
            paths_m.astype(np.float32),
            weights,
            motion.min(axis=1),
            (weights * (runs.ids[found] == ships.ids[:, None])).sum(axis=1),
            norm(apart_m).min(axis=1) <= KNOWN_WITHIN_M,
        )
