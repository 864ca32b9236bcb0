"""One pass over a history, a stretch at a time, that keeps only each situation's features."""

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

import numpy as np

from onboard.geo import KNOT_MPS, Array, norm
from onboard.shore.history import History, Track
from onboard.shore.testbed import features
from onboard.shore.testbed.finding.fleet import Fleet
from onboard.shore.testbed.finding.waters import Waters
from onboard.shore.testbed.situations import (
    LONGEST_GAP_S,
    MINUTE_S,
    Samples,
    Situations,
    offset_m,
    resample,
    windows,
    with_targets,
)

STRETCH_ROWS = 200_000
MARGIN_S = 2 * LONGEST_GAP_S


@dataclass(frozen=True, slots=True)
class Criteria:
    """Which vessels count as own ship, for how long, and which situations are clustered."""

    slowest_kn: float = 5.0
    length_m: tuple[float, float] | None = None
    mmsi: tuple[int, ...] = ()
    window_min: int = 6
    training_share: float = 0.0  # of the situations, the earliest: kept out of the clusters

    def __str__(self) -> str:
        who = f"MMSI {', '.join(map(str, self.mmsi))}" if self.mmsi else "any vessel"
        size = " of {:g} to {:g} m".format(*self.length_m) if self.length_m else ""
        told = f"{who}{size} over {self.slowest_kn:g} kn for {self.window_min} minutes"
        kept = f"; the earliest {self.training_share:.0%} of situations are kept for training"
        return told + kept * (self.training_share > 0)


@dataclass(frozen=True, slots=True)
class Stretch:
    """The windows that start in one span of time, and the fixes in and around them."""

    fixes: dict[str, Array]
    windows: Samples


@dataclass
class Scan:
    """A row of each column for every situation, in order of time and then of own ship."""

    columns: dict[str, Array] = field(default_factory=dict)
    funnel: Counter[str] = field(default_factory=Counter)  # the windows left after each test


def spans(history: History) -> list[tuple[int, int]]:
    """First and last minutes of stretches that each hold about `STRETCH_ROWS` fixes."""
    query = f"SELECT floor(time_s / {MINUTE_S})::BIGINT AS minute, count(*) AS fixes FROM fixes"
    minute, fixes = history.db.execute(f"{query} GROUP BY 1 ORDER BY 1").fetchnumpy().values()
    starts = minute[np.unique(np.cumsum(fixes) // STRETCH_ROWS, return_index=True)[1]]
    return list(zip(starts.tolist(), [*(starts[1:] - 1).tolist(), int(minute[-1])], strict=True))


def stretches(
    history: History, window_min: int, done: Callable[[], None] = lambda: None
) -> Iterator[Stretch]:
    for span in spans(history):
        yield _read(history, span, window_min)
        done()


def _read(history: History, span: tuple[int, int], window_min: int) -> Stretch:
    first, last = span
    end_s = (last + 2 * window_min) * MINUTE_S + MARGIN_S
    tracks = list(history.tracks(first * MINUTE_S - MARGIN_S, end_s))
    fixes = {
        name: np.concatenate([getattr(track, name) for track in tracks])
        for name in Track._fields[1:]
    }
    fixes["mmsi"] = np.repeat([t.mmsi for t in tracks], [len(t.time_s) for t in tracks])
    everyone = windows(resample(fixes), window_min)
    low, high = np.searchsorted(everyone.minute, [first, last + 1])
    return Stretch(fixes, everyone[low:high])


def scan(source: Iterator[Stretch], fleet: Fleet, waters: Waters, criteria: Criteria) -> Scan:
    result = Scan()
    batches = []
    for stretch in source:
        own_rows = _own_ships(stretch.windows, fleet, waters, criteria, result.funnel)
        for found in with_targets(stretch.windows, own_rows):
            result.funnel["with_targets"] += len(found.own.mmsi)
            if len(found.own.mmsi):
                batches.append(_describe(found, fleet, waters))
    for name in list(batches[0]) if batches else ():
        result.columns[name] = np.concatenate([batch.pop(name) for batch in batches])
    result.funnel["with_obstacles"] = len(result.columns.get("mmsi", ()))
    return result


def _own_ships(
    everyone: Samples, fleet: Fleet, waters: Waters, criteria: Criteria, funnel: Counter[str]
) -> Array:
    rows = np.flatnonzero((everyone.sog_kn > criteria.slowest_kn).all(axis=1))
    # A frozen GPS goes on reporting its last speed.
    lat, lon = everyone.lat[rows], everyone.lon[rows]
    farthest_m = norm(offset_m(lat[:, :1], lon[:, :1], lat, lon)).max(axis=1)
    rows = rows[farthest_m > criteria.slowest_kn * KNOT_MPS * MINUTE_S]
    funnel["under_way"] += len(rows)
    if criteria.mmsi:
        rows = rows[np.isin(everyone.mmsi[rows], criteria.mmsi)]
    if criteria.length_m:
        length_m = fleet.length_m[fleet.rows(everyone.mmsi[rows])]
        rows = rows[(criteria.length_m[0] <= length_m) & (length_m <= criteria.length_m[1])]
    funnel["own_ships"] += len(rows)
    rows = rows[waters.covers(everyone.lat[rows], everyone.lon[rows]).all(axis=1)]
    funnel["on_chart"] += len(rows)
    return rows


def _describe(found: Situations, fleet: Fleet, waters: Waters) -> dict[str, Array]:
    own, targets, middle = found.own, found.targets, found.own.lat.shape[1] // 2
    range_m = norm(found.offset_m)
    room_m = fleet.room_m(own.mmsi[found.situation], targets.mmsi)
    crowded = (range_m[:, [0, -1]] < room_m[:, None]).any(axis=1)
    of_targets = {
        "types": (np.bitwise_or, 1 << fleet.ship_type[fleet.rows(targets.mmsi)]),
        "encounters": (np.bitwise_or, features.encounter_bits(found)),
        "closest_m": (np.minimum, np.nanmin(range_m, axis=1)),
        "targets": (np.add, np.ones(len(range_m), np.int64)),
        "awkward": (np.logical_or, crowded),
    }
    columns = {
        name: features.per_situation(combine, found, values)
        for name, (combine, values) in of_targets.items()
    }
    columns["awkward"] |= ~waters.afloat(own.lat, own.lon).all(axis=1)
    columns |= {
        "mmsi": own.mmsi,
        "minute": own.minute,
        "lat": own.lat[:, middle],
        "lon": own.lon[:, middle],
        "area": waters.obstacles.features(own.lat, own.lon),
        "own": features.own_features(own),
    }
    charted = columns["area"][:, 0] > 0
    kept = {name: values[charted] for name, values in columns.items()}
    # The one column with a row for every target: `targets` says how many belong to each.
    return kept | {"target_mmsi": targets.mmsi[charted[found.situation]].astype(np.int32)}
