"""Which terminal comes next, from the calling patterns and from the calls made so far."""

from collections import deque
from collections.abc import Iterator, Sequence

import numpy as np

from onboard.config.route import Route
from onboard.geo import Array, Frame, norm

REMEMBERED_CALLS = 60
MATCHED_CALLS = 3  # how far back a pattern is compared with the calls made
# Each is a factor on the weight of a guess.
MATCH = 10.0  # for each earlier call that fits the pattern
LATER_PATTERN = 0.6  # for each pattern listed before it
STRANGER = 0.1  # for each recent call that is not in the pattern at all
TODAY = 3.0  # for what own ship did the last time
OLDER = 0.93  # for each call since then
SKIP = 0.06  # for each stop left out
UNLIKELY = 0.25  # for the inferred pattern that the terminals' layout speaks against
ANYWHERE = 0.01  # the share left to a terminal that nothing speaks for
STRUNG_OUT = 0.8  # the ends of a route that is worked out and back lie this share of it apart


def _inferred(route: Route) -> list[tuple[list[int], float]]:
    """With no `calls`, the terminals are worked as listed: in a loop, or out and back."""
    terminals = route.terminals
    loop = list(range(len(terminals)))
    if len(loop) < 3:
        return [(loop, 1.0)]
    frame = Frame(terminals[0].lat, terminals[0].lon)
    places_m = frame.to_metres([t.lat for t in terminals], [t.lon for t in terminals])
    strung_out = norm(places_m[-1]) > STRUNG_OUT * norm(np.diff(places_m, axis=0)).sum()
    there_and_back = loop + loop[-2:0:-1]
    likely, other = (there_and_back, loop) if strung_out else (loop, there_and_back)
    return [(likely, 1.0), (other, UNLIKELY), (loop[::-1], UNLIKELY**2)]


class Calls:
    """Terminals are numbered as the settings list them."""

    def __init__(self, route: Route) -> None:
        number = {terminal.name: n for n, terminal in enumerate(route.terminals)}
        self._count = len(number)
        self._patterns = [
            ([number[name] for name in pattern], LATER_PATTERN**rank)
            for rank, pattern in enumerate(route.calls)
        ] or _inferred(route)
        self.made: deque[int] = deque(maxlen=REMEMBERED_CALLS)

    def call(self, terminal: int) -> None:
        if not self.made or self.made[-1] != terminal:
            self.made.append(terminal)

    def chances(self) -> Array:
        """For each terminal, the chance that it is the next call."""
        weights = np.zeros(self._count)
        for following, weight in self._guesses() if self.made else ():
            for skipped, terminal in enumerate(following):
                weights[terminal] += weight * SKIP**skipped
        if self.made:
            weights[self.made[-1]] = 0
        return weights / (weights.sum() or 1) + ANYWHERE

    def _guesses(self) -> Iterator[tuple[Sequence[int], float]]:
        """The calls that follow each place in a pattern, or in the day, that fits the present."""
        made = list(self.made)
        for pattern, weight in self._patterns:
            rounds = pattern * 5
            weight *= STRANGER ** len(set(made[-MATCHED_CALLS - 1 :]).difference(pattern))
            for at in range(2 * len(pattern), 3 * len(pattern)):
                if rounds[at] == made[-1]:
                    yield rounds[at + 1 : at + 4], weight * _fit(rounds[:at], made[:-1])
        for at, terminal in enumerate(made[:-1]):
            if terminal == made[-1]:
                weight = TODAY * OLDER ** (len(made) - at)
                yield made[at + 1 : at + 3], weight * _fit(made[:at], made[:-1])


def _fit(expected: Sequence[int], made: Sequence[int]) -> float:
    """How well the calls that lead up to a place agree with those that were made."""
    fit = 1.0
    for back in range(1, min(len(expected), len(made), MATCHED_CALLS) + 1):
        if expected[-back] != made[-back]:
            # Only a stop was left out: own ship still came from that direction.
            return fit * (MATCH / 3 if made[-back] in expected[-back - 1 : -back] else 1)
        fit *= MATCH
    return fit
