"""Suites that the project makes for itself. A case's name, such as `river-7`, fixes all of it."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from onboard.shore.simulation.generated import crossings, meetings
from onboard.shore.simulation.model import Scenario

KINDS: dict[str, Callable[[np.random.Generator], Scenario]] = crossings.KINDS | meetings.KINDS
SUITES = {**{kind: (kind,) for kind in KINDS}, "seamanship": tuple(meetings.KINDS)}
USUAL_CASES = 40


def case(kind: str, number: int) -> Scenario:
    rng = np.random.default_rng([number, *kind.encode()])
    return replace(KINDS[kind](rng), name=f"{kind}-{number}", seed=int(rng.integers(2**31)))


def suite(name: str, numbers: range) -> list[Scenario]:
    """A suite of several kinds takes them in turn."""
    kinds = SUITES[name]
    return [case(kinds[number % len(kinds)], number // len(kinds)) for number in numbers]


def named(name: str, numbers: range | None = None) -> list[Scenario]:
    """The suite or the one case of this name; nothing if there is none."""
    if name in SUITES:
        return suite(name, numbers or range(USUAL_CASES))
    kind, _, number = name.rpartition("-")
    return [case(kind, int(number))] if kind in KINDS and number.isdecimal() else []
