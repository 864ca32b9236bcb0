"""A route's library, and the analogues that it holds for samples that it has not seen."""

from collections.abc import Callable

import numpy as np

from onboard.advice.predict.pattern.inputs import CROSSING_MPS
from onboard.advice.predict.pattern.library import Library
from onboard.advice.predict.pattern.runs import Runs
from onboard.errors import UserError
from onboard.geo import Array, norm
from onboard.shore.history import History
from onboard.shore.history.load import progress_bars
from onboard.shore.history.store import DAY_S
from onboard.shore.training.pattern.learned import day_of
from onboard.shore.training.pattern.samples import Crossings, Sailings, join, take
from onboard.shore.training.pattern.tracks import join_tracks

MOST_LIBRARY_FIXES = 150_000  # what the daemon can hold within its memory
_LIBRARY_STEP_S = 30.0
_CELL_DEG = 0.04
_BATCH = 256
_LAID_UP_S = 1200.0
FOLDS = 5


def _at_work(runs: Runs) -> Array:
    """The fixes near in time to a move. Ships that lie all day would crowd out the rest."""
    step_m, step_s = runs.steps()
    moves_s = runs.clock_s[:-1][runs.joined & (norm(step_m) >= CROSSING_MPS * step_s)]
    since_s = np.maximum(runs.clock_s - _LAID_UP_S, runs.clock_s[runs.first])
    until_s = np.minimum(runs.clock_s + _LAID_UP_S, runs.clock_s[runs.last])
    return np.searchsorted(moves_s, until_s, "right") > np.searchsorted(moves_s, since_s)


def build_library(history: History, crossings: Crossings) -> Library:
    """The tracks within a few miles of a crossing: the latest days', where there are too many."""

    def cells(lat: Array, lon: Array) -> Array:
        return lat // _CELL_DEG + 1j * (lon // _CELL_DEG)

    around = [north + 1j * east for north in (-1, 0, 1) for east in (-1, 0, 1)]
    waters = np.unique(np.unique(cells(crossings.own.lat, crossings.own.lon))[:, None] + around)
    parts: list[Array] = []
    for day_s in np.unique(day_of(crossings.time_s))[::-1]:
        runs, _ = join_tracks(history.tracks(day_s, day_s + DAY_S), _LIBRARY_STEP_S)
        fixes = np.array([runs.ids, runs.time_s, runs.lat, runs.lon])
        parts.append(fixes[:, np.isin(cells(runs.lat, runs.lon), waters) & _at_work(runs)])
        if sum(part.shape[1] for part in parts) >= MOST_LIBRARY_FIXES:
            break
    fixes = np.hstack(parts)
    fixes = fixes[:, np.argsort(fixes[1], kind="stable")[-MOST_LIBRARY_FIXES:]]
    ids, time_s, lat, lon = fixes[:, np.argsort(fixes[0], kind="stable")]
    return Library(Runs(ids.astype(np.int64), time_s, lat, lon))


def fold_starts_s(time_s: Array) -> Array:
    """The starts of up to FOLDS spans of whole days. One day's history is split by time."""
    spans = np.unique(day_of(time_s))
    if len(spans) == 1:
        spans = np.unique(time_s)
    return np.array([part[0] for part in np.array_split(spans, min(FOLDS, len(spans)))])


def fold_of(starts_s: Array, time_s: Array) -> Array:
    return np.maximum(np.searchsorted(starts_s, time_s, "right") - 1, 0)


class Folds:
    """A library that hides each sample's own fold, or each ship would be its own best analogue."""

    def __init__(self, library: Library, time_s: Array) -> None:
        self.library, self._starts_s = library, fold_starts_s(time_s)

    def of(self, time_s: Array) -> Array:
        return fold_of(self._starts_s, time_s)

    def ask[Table: (Crossings, Sailings), T](
        self, table: Table, question: Callable[[Library, Table], tuple[T, Array]]
    ) -> tuple[T, Array]:
        """The answers for every row, in order, found a batch at a time."""
        fold, batches, answers = self.of(table.time_s), [], []
        with progress_bars() as bars:
            bar = bars.add_task("Finding analogues", total=len(fold))
            for number in np.unique(fold):
                rows = np.flatnonzero(fold == number)
                others = self.library.without(table.time_s[rows].min(), table.time_s[rows].max())
                if not len(others):
                    raise UserError(
                        "a route model needs more history: several days of it,"
                        f" with under {MOST_LIBRARY_FIXES // 2:,} fixes a day near the route"
                    )
                for batch in np.array_split(rows, len(rows) // _BATCH + 1):
                    batches.append(batch)
                    answers.append(question(others, take(table, batch)))
                    bars.advance(bar, len(batch))
        order = np.argsort(np.concatenate(batches))
        found, known = (take(join(each), order) for each in zip(*answers, strict=True))
        return found, known
