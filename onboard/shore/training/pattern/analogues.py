"""A route's library, and the analogues that it holds for samples that it has not seen."""

from collections.abc import Iterator

import numpy as np

from onboard.advice.predict.pattern.inputs import UNDER_WAY_MPS
from onboard.advice.predict.pattern.library import Analogues, Library
from onboard.advice.predict.pattern.runs import Runs
from onboard.errors import UserError
from onboard.geo import Array, norm
from onboard.shore.history import History
from onboard.shore.history.load import progress_bars
from onboard.shore.history.store import DAY_S
from onboard.shore.training.pattern.crossings import Samples, join_tracks

MOST_LIBRARY_FIXES = 150_000  # what the daemon can hold within its memory
_LIBRARY_STEP_S = 30.0
_CELL_DEG = 0.04
_BATCH = 256
_LAID_UP_S = 1200.0


def _at_work(runs: Runs) -> Array:
    """The fixes near in time to a move. Ships that lie all day would crowd out the rest."""
    step_m, step_s = runs.steps()
    moves_s = runs.clock_s[:-1][runs.joined & (norm(step_m) >= UNDER_WAY_MPS / 2 * step_s)]
    since_s = np.maximum(runs.clock_s - _LAID_UP_S, runs.clock_s[runs.first])
    until_s = np.minimum(runs.clock_s + _LAID_UP_S, runs.clock_s[runs.last])
    return np.searchsorted(moves_s, until_s, "right") > np.searchsorted(moves_s, since_s)


def build_library(history: History, samples: Samples) -> Library:
    """The tracks within a few miles of a crossing: the latest days', where there are too many."""

    def cells(lat: Array, lon: Array) -> Array:
        return lat // _CELL_DEG + 1j * (lon // _CELL_DEG)

    around = [north + 1j * east for north in (-1, 0, 1) for east in (-1, 0, 1)]
    waters = np.unique(np.unique(cells(*samples.point.T))[:, None] + around)
    parts: list[Array] = []
    for day_s in np.unique(samples.day_s)[::-1]:
        runs, _ = join_tracks(history.tracks(day_s, day_s + DAY_S), _LIBRARY_STEP_S)
        fixes = np.array([runs.ids, runs.time_s, runs.lat, runs.lon])
        parts.append(fixes[:, np.isin(cells(runs.lat, runs.lon), waters) & _at_work(runs)])
        if sum(part.shape[1] for part in parts) >= MOST_LIBRARY_FIXES:
            break
    fixes = np.hstack(parts)
    fixes = fixes[:, np.argsort(fixes[1], kind="stable")[-MOST_LIBRARY_FIXES:]]
    ids, time_s, lat, lon = fixes[:, np.argsort(fixes[0], kind="stable")]
    return Library(Runs(ids.astype(np.int64), time_s, lat, lon))


def analogues_of(
    samples: Samples, folds: list[Array], library: Library
) -> Iterator[tuple[Array, Samples, Analogues, Analogues]]:
    """Rows, their samples, and the analogues of the ferry and the target, a batch at a time.

    A fold's own hours are hidden from the library, or each ship would be her own best analogue.
    """
    with progress_bars() as bars:
        bar = bars.add_task("Finding analogues", total=len(samples.ahead))
        for fold in folds:
            others = library.without(samples.time_s[fold].min(), samples.time_s[fold].max())
            if not len(others):
                raise UserError(
                    "a route model needs more history: several days of it,"
                    f" with under {MOST_LIBRARY_FIXES // 2:,} fixes a day near the route"
                )
            for rows in np.array_split(fold, len(fold) // _BATCH + 1):
                batch = samples.take(rows)
                ours = others.analogues(batch.own, batch.destination)
                yield rows, batch, ours, others.analogues(batch.target)
                bars.advance(bar, len(rows))
