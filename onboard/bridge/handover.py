"""Who has the crossing: the five handover states."""

from dataclasses import dataclass

from onboard.advice.result import Decision
from onboard.bridge.expected import on_plan
from onboard.bridge.progress import RouteProgress
from onboard.picture.scene import FILLING

CLEAR_FOR_S = 10


@dataclass(frozen=True, slots=True)
class Status:
    time_s: float
    distrust: str | None
    doubt: str | None  # why the way cannot be called clear, whatever the plan
    outside_water: bool
    decision: Decision | None
    threats: frozenset[int] = frozenset()  # the ships with a collision warning or alarm

    @property
    def following(self) -> bool:
        """Whether own ship is on a detour, or waiting, because the plan asks for it."""
        if (decision := self.decision) is None:
            return False
        told = not decision.advice["speed_kn"] or decision.advice["aside"] is not None
        return (told and not decision.own_way) or (on_plan(decision) and bool(decision.unresolved))


class Handover:
    def __init__(self, unchecked: str | None) -> None:
        """`unchecked` says what the word "clear" does not cover."""
        self._caveat = f" ({unchecked})" if unchecked else ""
        self.taken_over = False
        self._clear_since_s: float | None = None

    def start_afresh(self) -> None:
        self._clear_since_s = None

    def state(self, now: Status, progress: RouteProgress, has_terminals: bool) -> tuple[str, str]:
        """The state and its reason."""
        clear_since_s, self._clear_since_s = self._clear_since_s, None
        if now.distrust:
            return "unavailable", now.distrust
        if self.taken_over:
            return "manual", "the navigator has taken over"
        if not has_terminals:
            return "manual", "no terminals are set: tracking only"
        if progress.berth is not None:
            return "berthed", f"at {progress.berth.name}"
        if progress.destination is None:
            return "manual", "choose a destination"
        if open_matter := _open_matter(now, progress.destination.name, progress.arrived):
            return "advising", open_matter
        if progress.straying:
            return "advising", f"not heading for {progress.destination.name}"
        self._clear_since_s = now.time_s if clear_since_s is None else clear_since_s
        if now.time_s - self._clear_since_s < CLEAR_FOR_S:
            return "advising", "making sure that the way is clear"
        if progress.arrived:
            return "handover_ready", f"at {progress.destination.name}: berth by hand"
        return "handover_ready", f"clear to {progress.destination.name}{self._caveat}"


def _open_matter(now: Status, destination: str, arrived: bool) -> str | None:
    """What stands in the way of a handover, the gravest first."""
    if now.decision is not None and not now.decision.advice["safe"]:
        return "no safe plan"
    if now.outside_water:
        return "outside the safe water"
    if now.doubt and now.doubt != FILLING:
        return now.doubt
    if now.decision is None and not arrived:
        return f"planning for {destination}"
    if ships := len(now.threats.union(now.decision.unresolved if now.decision else ())):
        return f"crossing {ships} ship{'s' * (ships > 1)}"
    return now.doubt
