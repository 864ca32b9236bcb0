"""What a policy's outputs mean. A model carries its own list, so the list can change."""

import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np

from onboard.events import SLICE_S
from onboard.geo import Array


@dataclass(frozen=True)
class Actions:
    """Each action is an order, which stands for one step."""

    turns_deg: tuple[float | None, ...]  # from own heading; None: steer for the destination
    speeds: tuple[float, ...]  # as shares of service speed
    step_domains: float  # a step lasts while she runs this far at service speed
    least_step_s: float

    def __len__(self) -> int:
        return len(self.speeds)

    @classmethod
    def of(cls, metadata: Mapping[str, str]) -> Self | Actions:
        """A model that names no actions has the paper's."""
        if "actions" not in metadata:
            return PAPER_ACTIONS
        said = json.loads(metadata["actions"])
        return cls(**said | {key: tuple(said[key]) for key in ("turns_deg", "speeds")})

    @property
    def metadata(self) -> dict[str, str]:
        return {"actions": json.dumps(asdict(self))}

    @property
    def names(self) -> list[str]:
        courses = ("home" if turn is None else f"{turn:+.0f}" for turn in self.turns_deg)
        return [f"{course}_at_{speed}" for course, speed in zip(courses, self.speeds, strict=True)]

    @cached_property
    def shares(self) -> Array:
        return np.array(self.speeds, np.float32)

    @cached_property
    def _turns_deg(self) -> Array:
        return np.array(self.turns_deg, np.float32)

    def turned_deg(self, home_deg: Array) -> Array:
        """Each action's turn, as (n, actions), given the turn that would head her for home."""
        return np.where(np.isnan(self._turns_deg), home_deg[:, None], self._turns_deg)

    def step_s(self, domain_s: Any) -> Any:
        return np.maximum(self.step_domains * domain_s, self.least_step_s)


PAPER_ACTIONS = Actions((-18, 0, 18), (1, 1, 1), 0.3, SLICE_S)
_ORDERS = (
    *((turn, 1.0) for turn in (None, 0, -8, 8, -18, 18, -33, 33, -54, 54)),
    *((turn, 0.7) for turn in (None, 0)),
    *((turn, 0.4) for turn in (None, 0, -33, 33)),
    (0, 0.0),
)
ORDERS = Actions(tuple(turn for turn, _ in _ORDERS), tuple(speed for _, speed in _ORDERS), 0.75, 15)
