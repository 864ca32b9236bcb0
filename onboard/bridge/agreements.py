"""Passings agreed by radio. Each lasts until the target is past or gone."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import cast, get_args

from onboard.advice.brief import Agreement
from onboard.bridge.risk import Risk
from onboard.picture.scene import Scene

SIDES = (*get_args(Agreement), "none")
PAST_S = 30  # opening for this long is more than a turn of own ship's explains
UNMET_S = 900  # a target that never closes
GONE_S = 60  # after a restart, a target under way is heard again within this time


def parse(value: object) -> tuple[int, str] | None:
    """The target's id and the side, from "ID:side"."""
    name, _, side = str(value).partition(":")
    try:
        return (int(name), side) if side in SIDES else None
    except ValueError:
        return None


@dataclass(slots=True)
class _Agreed:
    side: Agreement
    met: bool = False
    # The first slice after the command sets both.
    seen_s: float | None = None
    closing_s: float | None = None


class Agreements:
    def __init__(self) -> None:
        self._agreed: dict[int, _Agreed] = {}

    @property
    def sides(self) -> dict[int, Agreement]:
        return {name: agreed.side for name, agreed in self._agreed.items()}

    def agree(self, target_id: int, side: str) -> None:
        if side == "none":
            self._agreed.pop(target_id, None)
        else:
            self._agreed[target_id] = _Agreed(cast(Agreement, side))

    def update(self, time_s: float, scene: Scene, risk: Risk, to_pass: Collection[int]) -> None:
        """`to_pass` holds the targets that the plan has still to pass."""
        ids = scene.traffic.ids
        for name, agreed in list(self._agreed.items()):
            seen = name in ids
            tcpa_s = risk.tcpa_s[ids.index(name)] if seen else 0.0
            agreed.met |= bool(tcpa_s > 0)
            if seen or agreed.seen_s is None:
                agreed.seen_s = time_s
            # Without a fix nobody can say that the target is past.
            if tcpa_s > 0 or name in to_pass or scene.own is None or agreed.closing_s is None:
                agreed.closing_s = time_s
            past = time_s - agreed.closing_s >= (PAST_S if agreed.met else UNMET_S)
            if past or time_s - agreed.seen_s >= GONE_S:
                del self._agreed[name]
