"""The terminals that she and her sisters serve, and every passage between them."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from onboard.geo import Array, norm
from onboard.shore.survey import berths
from onboard.shore.survey.calls import (
    LAID_UP_S,
    Pair,
    Passage,
    Pattern,
    find_calls,
    find_passages,
    find_patterns,
    lasted_s,
)
from onboard.shore.survey.sailing import Sailing, Stays

LEAST_PASSAGES = 3  # of a leg that is in no pattern
LEAST_CALLS = 10  # at a terminal that is in no pattern
LATEST_PASSAGES = 6  # of hers, which may be the start of a new route
ENOUGH_OF_HER_OWN = 8


@dataclass(frozen=True)
class Network:
    terminals_m: Array
    passages: dict[Pair, list[Passage]]  # of each leg, the busiest first
    patterns: list[Pattern]

    @property
    def all_passages(self) -> list[Passage]:
        return [passage for leg in self.passages.values() for passage in leg]


def _lay_ups(fleet: Sequence[Sailing], places_m: Array, within_m: float) -> Array:
    """Where ferries come to lie for hours, and seldom for anything else."""
    visits, long_visits = np.zeros((2, len(places_m)))
    for ship in fleet:
        for call in find_calls(ship, places_m, within_m):
            visits[call.terminal] += 1
            long_visits[call.terminal] += lasted_s(ship, call) > LAID_UP_S
    idle = long_visits > 0.4 * visits
    # On a route with one sailing a day she lies for hours at every terminal.
    return idle & (visits < 0.5 * visits.max()) if (~idle).sum() < 2 else idle


def _passages(fleet: Sequence[Sailing], places_m: Array, within_m: float) -> list[list[Passage]]:
    return [find_passages(ship, find_calls(ship, places_m, within_m)) for ship in fleet]


def _best_seen(passages: list[Passage]) -> list[Passage]:
    whole = [passage for passage in passages if passage.seen_at_ends]
    return whole if len(whole) >= LEAST_PASSAGES else passages


def _her_berth(own: Sailing, places_m: Array, number: int, length_m: float) -> Array:
    """At a terminal with several berths she has her own."""
    stays, within_m = own.stays, berths.terminal_m(length_m)
    near = norm(stays.place_m - places_m[number]) < within_m
    hers_m = stays.place_m[near & (stays.lasted_s < LAID_UP_S)]
    others_m = np.delete(places_m, number, axis=0)
    found_m = berths.busiest_berths(hers_m, length_m, others_m)[len(others_m) :]
    return found_m[0] if len(hers_m) >= ENOUGH_OF_HER_OWN and len(found_m) else places_m[number]


def find_network(
    own: Sailing, sisters: Sequence[Sailing], length_m: float, known_m: Array
) -> Network:
    """The terminals in `known_m` come first, as they are. The rest are in order of calling."""
    fleet, known = [own, *sisters], len(known_m)
    within_m = berths.terminal_m(length_m) / 2
    stays = Stays.join([ship.stays for ship in fleet])
    places_m = berths.busiest_berths(stays.place_m, length_m, known_m)
    if len(places_m) < 2:
        return Network(places_m, {}, [])
    for number in range(known, len(places_m)):
        places_m[number] = _her_berth(own, places_m, number, length_m)
    idle = _lay_ups(fleet, places_m, within_m)
    idle[:known] = False
    # A trip to the yard is no leg, and it breaks the round.
    sailed = [
        [passage for passage in passages if not idle[list(passage.pair)].any()]
        for passages in _passages(fleet, places_m, within_m)
    ]
    patterns = find_patterns(sailed, own.mmsi)
    calls = Counter(passage.pair[1] for passages in sailed for passage in passages)
    served = dict.fromkeys(
        [*range(known), *(call for each in patterns for call in each.calls)]
        + [terminal for terminal, count in calls.most_common() if count >= LEAST_CALLS]
    )
    # Where she was only held up on the way, the passage goes on.
    kept = [*served, *np.flatnonzero(idle).tolist()]
    number_of = {old: new for new, old in enumerate(served)}
    patterns = [
        each._replace(calls=tuple(map(number_of.__getitem__, each.calls))) for each in patterns
    ]
    if len(served) < 2:
        return Network(places_m[list(served)], {}, [])
    by_pair, hers = defaultdict(list), []
    for passages in _passages(fleet, places_m[kept], within_m):
        for passage in passages:
            if max(passage.pair) < len(served) and passage.seen_throughout:
                by_pair[passage.pair].append(passage)
                hers += [passage.pair] * (passage.ship is own)
    regular = {pair for each in patterns for pair in each.pairs} | {*hers[-LATEST_PASSAGES:]}
    counts = Counter({pair: len(passages) for pair, passages in by_pair.items()})
    legs = {
        pair: _best_seen(by_pair[pair])
        for pair, count in counts.most_common()
        if pair in regular or count >= LEAST_PASSAGES
    }
    return Network(places_m[list(served)], legs, patterns)
