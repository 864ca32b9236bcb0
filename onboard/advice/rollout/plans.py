"""Plans: up to three legs that a person can steer, then on to the destination."""

from collections.abc import Iterable
from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property
from typing import Any, Self

import numpy as np

from onboard.events import SLICE_S
from onboard.geo import Array

LEGS = 3
HELD, DIRECT = 0, 1  # every batch begins with the plan in force, and then the direct run
HOME = np.nan  # in place of a heading: steer for the destination
HEADING, SPEED, DURATION = range(3)


class Source(IntEnum):
    POLICY = 0
    SEARCH = 1
    MASTER = 2


@dataclass(frozen=True)
class Plans:
    legs: Array  # (plans, LEGS, 3): heading, speed through the water, duration (0 if unused)
    source: Array
    # The point that each steers for at the last, in arrival radii from the destination: east, and
    # north as the imaginary part. A ship may lie so near that only one side is open.
    aim: Array

    @classmethod
    def tidy(cls, legs: Array, source: Any, aim: Any = 0) -> Self:
        """Round to whole degrees and slices, join like legs, and move the unused to the end."""
        legs = legs.astype(np.float32)
        legs[..., HEADING] = np.rint(legs[..., HEADING])
        legs[..., DURATION] = SLICE_S * np.rint(np.maximum(legs[..., DURATION], 0) / SLICE_S)
        for n in range(LEGS - 1, 0, -1):
            leg, before = legs[:, n], legs[:, n - 1]
            like = (np.abs(leg[:, HEADING] - before[:, HEADING]) < 4) | (leg[:, SPEED] == 0)
            moved_s = leg[:, DURATION] * (like & (leg[:, SPEED] == before[:, SPEED]))
            before[:, DURATION] += moved_s
            leg[:, DURATION] -= moved_s
        used_first = np.argsort(legs[..., DURATION] == 0, axis=1, kind="stable")
        legs = legs[np.arange(len(legs))[:, None], used_first[:, :LEGS]]
        return cls(legs, np.full(len(legs), source, np.int8), np.full(len(legs), aim, np.complex64))

    @classmethod
    def of(cls, source: Source, *legs: tuple[Any, Any, Any]) -> Self:
        """Plans from legs of (heading, speed, duration), whose values broadcast together."""
        shape = np.broadcast_shapes(*(np.shape(value) for leg in legs for value in leg))
        table = np.zeros((*shape, LEGS, 3), np.float32)
        for n, leg in enumerate(legs):
            for field, value in enumerate(leg):
                table[..., n, field] = value
        return cls.tidy(table.reshape(-1, LEGS, 3), source)

    @classmethod
    def join(cls, parts: Iterable[Self]) -> Self:
        arrays = zip(*((part.legs, part.source, part.aim) for part in parts), strict=True)
        return cls(*map(np.concatenate, arrays))

    @cached_property
    def used(self) -> Array:
        """How many legs each plan has."""
        return (self.legs[..., DURATION] > 0).sum(1)

    def __len__(self) -> int:
        return len(self.legs)

    def __getitem__(self, rows: Any) -> Self:
        return type(self)(self.legs[rows], self.source[rows], self.aim[rows])

    def within(self, most_mps: float) -> Self:
        legs = self.legs.copy()
        np.minimum(legs[..., SPEED], most_mps, out=legs[..., SPEED])
        return type(self)(legs, self.source, self.aim)

    def after(self, seconds: float, *, berthed: bool = False) -> Self:
        """What is left of each plan. At the berth, only a wait runs down."""
        legs = self.legs.copy()
        run_s: Array | float = seconds
        if berthed:
            run_s = np.minimum(legs[:, :1, DURATION] * (legs[:, :1, SPEED] == 0), seconds)
        ends_s = np.maximum(np.cumsum(legs[..., DURATION], axis=1) - run_s, 0)
        legs[..., DURATION] = np.minimum(legs[..., DURATION], ends_s)
        return self.tidy(legs, self.source, self.aim)
