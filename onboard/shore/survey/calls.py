"""A ferry's calls at terminals, her passages between them, and the order in which they repeat."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import pairwise, zip_longest
from typing import NamedTuple

import numpy as np
import shapely
from scipy.spatial import KDTree

from onboard.geo import Array, norm
from onboard.shore.history.store import DAY_S
from onboard.shore.survey.sailing import LONGEST_STEP_S, STILL_MPS, UNDER_WAY_MPS, Sailing

CALLING_SHARE = 0.3  # of her cruising speed: slower than this by a terminal, she called there
SHORTEST_CALL_S = 60.0
LAID_UP_S = 2 * 3600.0
LONGEST_PATTERN = 40
LEAST_ROUNDS = 1.5
VARIANT_SHARE = 0.3  # of a pattern's use, which a variant of it needs to count as another
HALF_LIFE_S = 2.0 * DAY_S  # what she did lately is the best guess at what she will do next

Pair = tuple[int, int]


class Call(NamedTuple):
    terminal: int
    first: int  # fixes; `first` is after `last` where the whole call fell between two
    last: int


@dataclass(frozen=True, eq=False)
class Passage:
    """From the last fix at one terminal to the first at the next."""

    ship: Sailing
    pair: Pair
    fixes: slice
    seen_at_ends: bool

    @property
    def time_s(self) -> Array:
        return self.ship.time_s[self.fixes]

    @property
    def place_m(self) -> Array:
        return self.ship.place_m[self.fixes]

    @property
    def seen_throughout(self) -> bool:
        """Whether she was heard all the way, and did not stop on it."""
        steps = slice(self.fixes.start, self.fixes.stop - 1)
        step_s, speed_mps = self.ship.step_s[steps], self.ship.speed_mps[steps]
        heard = len(step_s) > 1 and step_s.max() <= LONGEST_STEP_S
        return bool(heard and step_s[speed_mps < STILL_MPS].sum() <= LONGEST_STEP_S)


class Pattern(NamedTuple):
    calls: tuple[int, ...]
    own_rounds: float
    rounds: float  # hers and her sisters'

    @property
    def pairs(self) -> list[Pair]:
        return list(pairwise((*self.calls, self.calls[0])))


def _unseen_call(
    ship: Sailing, terminals_m: Array, within_m: float, left: Call, reached: Call
) -> Call | None:
    """A call that fell in a silence: she went out of her way, and had time to reach a terminal."""
    ends_m, steps = terminals_m[[left.terminal, reached.terminal]], slice(left.last, reached.first)
    if steps.stop - steps.start < 2:
        return None
    range_m = norm(ship.place_m[steps.start : steps.stop + 1, None] - terminals_m)
    by_way_of_s = (range_m[:-1] + range_m[1:]) / max(ship.cruise_mps, UNDER_WAY_MPS)
    # She must have been seen much nearer to it than the direct line goes.
    off_line_m = shapely.distance(shapely.LineString(ends_m), shapely.points(terminals_m))
    likely = (by_way_of_s + SHORTEST_CALL_S < ship.step_s[steps, None]) & (
        off_line_m > 3 * within_m
    )
    likely &= np.minimum(range_m[:-1], range_m[1:]) < off_line_m / 2
    if not likely.any():
        return None
    step, terminal = divmod(int(np.where(likely, by_way_of_s, np.inf).argmin()), len(terminals_m))
    return Call(terminal, steps.start + step + 1, steps.start + step)


def find_calls(ship: Sailing, terminals_m: Array, within_m: float) -> list[Call]:
    """A call may be shorter than the time between fixes. It then shows as time to spare."""
    range_m, nearest = KDTree(terminals_m).query(ship.place_m)
    slow_mps = max(CALLING_SHARE * ship.cruise_mps, UNDER_WAY_MPS)
    slow = ship.speed_mps < slow_mps
    there = (range_m <= within_m) & (np.append(slow, False) | np.append(False, slow))
    seen = [Call(int(nearest[fix]), fix, fix) for fix in np.flatnonzero(there).tolist()]
    by_way_of_m = np.maximum(range_m[:-1] + range_m[1:] - within_m, ship.step_m)
    between = (nearest[:-1] == nearest[1:]) & ~there[:-1] & ~there[1:]
    between &= by_way_of_m < slow_mps * np.minimum(ship.step_s, LONGEST_STEP_S / 2)
    seen += [Call(int(nearest[fix]), fix + 1, fix) for fix in np.flatnonzero(between).tolist()]
    calls: list[Call] = []
    for call in sorted(seen, key=lambda call: call.first + call.last):
        again = calls and calls[-1].terminal == call.terminal
        if again and range_m[calls[-1].last : call.first + 1].max() < 5 * within_m:
            calls[-1] = calls[-1]._replace(last=call.last)
        else:
            calls.append(call)
    unseen = [_unseen_call(ship, terminals_m, within_m, *ends) for ends in pairwise(calls)]
    return [call for both in zip_longest(calls, unseen) for call in both if call]


def lasted_s(ship: Sailing, call: Call) -> float:
    """Counts a silence on either side, since a ferry that is laid up switches her AIS off."""
    before, after = max(call.first - 1, 0), min(call.last + 1, len(ship.time_s) - 1)
    return float(ship.time_s[after] - ship.time_s[before])


def find_passages(ship: Sailing, calls: Sequence[Call]) -> list[Passage]:
    passages = []
    for left, reached in pairwise(calls):
        start, end = max(left.first, left.last), min(reached.first, reached.last)
        if left.terminal != reached.terminal:
            fixes = slice(start, max(end, start) + 1)
            seen_at_ends = left.first <= left.last and reached.first <= reached.last
            passages.append(Passage(ship, (left.terminal, reached.terminal), fixes, seen_at_ends))
    return passages


def _rounds(passages: Sequence[Passage]) -> Iterable[tuple[tuple[int, ...], Passage]]:
    """For each passage, the calls that she made before she sailed it again."""
    for start, first in enumerate(passages):
        calls = [first.pair[0]]
        for before, passage in pairwise(passages[start : start + LONGEST_PATTERN + 1]):
            if before.pair[1] != passage.pair[0]:
                break
            if passage.pair == first.pair:
                yield min(tuple(calls[n:] + calls[:n]) for n in range(len(calls))), first
                break
            calls.append(passage.pair[0])


def find_patterns(fleet: Sequence[Sequence[Passage]], own_mmsi: int) -> list[Pattern]:
    """The rounds that are sailed time after time, with the one that she most likely works first."""
    rounds: Counter[tuple[int, ...]] = Counter()
    own_rounds: Counter[tuple[int, ...]] = Counter()
    lately: dict[tuple[int, ...], float] = {}
    end_s = max((passages[-1].time_s[-1] for passages in fleet if passages), default=0.0)
    for passages in fleet:
        for calls, passage in _rounds(passages):
            rounds[calls] += 1
            if passage.ship.mmsi == own_mmsi:
                own_rounds[calls] += 1
                weight = 0.5 ** ((end_s - passage.time_s[0]) / HALF_LIFE_S)
                lately[calls] = lately.get(calls, 0.0) + weight
    kept: list[Pattern] = []
    for calls, passages_in in rounds.most_common():
        # A round shows only once the next has begun, so the first of a spell is not counted.
        pattern = Pattern(calls, own_rounds[calls] / len(calls), passages_in / len(calls))
        related = [other for other in kept if set(other.pairs) & set(pattern.pairs)]
        known = {pair for other in related for pair in other.pairs}
        variant = 2 * len(known & set(pattern.pairs)) > len(calls)
        least = VARIANT_SHARE * max(other.rounds for other in related) if variant else 0.0
        hers = pattern.own_rounds > 0 and not any(other.own_rounds for other in kept)
        if pattern.rounds >= max(least, LEAST_ROUNDS) or (hers and not variant):
            kept.append(pattern)
    return sorted(kept, key=lambda pattern: -lately.get(pattern.calls, 0.0))
