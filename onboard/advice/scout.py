"""Look widely for new plans, in the idle time between one slice and the next."""

from collections.abc import Callable
from functools import cache

import numpy as np

from onboard.advice import proposals
from onboard.advice.plans import Plans
from onboard.advice.prediction import Ships
from onboard.advice.sieve import sift
from onboard.advice.situation import Situation

SCATTERED = 450


class Scout:
    """The policy and a random search take turns. When they run makes no difference to the plans."""

    def __init__(self) -> None:
        self._errand: Callable[[], Plans] | None = None
        self._sent_s, self._errands = 0.0, 0

    def send(
        self,
        situation: Situation,
        ships: Ships,
        now_s: float,
        wait_s: float,
        rng: np.random.Generator,
        ask_policy: Callable[[], Plans] | None,
    ) -> None:
        """`wait_s` is how long she must stand on."""

        def search() -> Plans:
            fan = proposals.fan(situation, rng, wait_s)
            if wait_s:
                return fan  # the sieve knows nothing of the rules
            return sift(
                situation, ships, Plans.join([fan, proposals.scatter(situation, rng, SCATTERED)])
            )

        self._errand = cache(ask_policy if ask_policy and self._errands % 2 == 0 else search)
        self._sent_s, self._errands = now_s, self._errands + 1

    def work(self) -> None:
        if self._errand:
            self._errand()

    def report(self, situation: Situation, now_s: float) -> Plans | None:
        errand, self._errand = self._errand, None
        return errand().after(now_s - self._sent_s, berthed=situation.berthed) if errand else None
