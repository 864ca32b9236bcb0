"""Who has the crossing: the five handover states."""

from dataclasses import dataclass

from onboard.advice.result import Decision
from onboard.bridge.progress import RouteProgress

CLEAR_FOR_S = 10
PICTURE_FILLS_S = 30  # a class B transponder under way reports this seldom


@dataclass(frozen=True, slots=True)
class Status:
    time_s: float
    distrust: str | None
    doubt: str | None  # why the way cannot be called clear, whatever the plan
    outside_water: bool
    decision: Decision | None
    threats: frozenset[int] = frozenset()  # the ships with a collision warning or alarm


class Handover:
    def __init__(self, unchecked: str | None) -> None:
        """`unchecked` says what the word "clear" does not cover."""
        self._caveat = f" ({unchecked})" if unchecked else ""
        self.taken_over = False
        self._started_s: float | None = None
        self._clear_since_s: float | None = None

    def start_afresh(self) -> None:
        self._started_s = self._clear_since_s = None

    def state(self, now: Status, progress: RouteProgress, has_terminals: bool) -> tuple[str, str]:
        """The state and its reason."""
        if self._started_s is None:
            self._started_s = now.time_s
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
        self._clear_since_s = now.time_s if clear_since_s is None else clear_since_s
        if now.time_s - self._started_s <= PICTURE_FILLS_S:
            return "advising", "building the traffic picture"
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
    if now.doubt:
        return now.doubt
    if now.decision is None:
        return None if arrived else f"planning for {destination}"
    if ships := len(now.threats.union(now.decision.unresolved)):
        return f"crossing {ships} ship{'s' * (ships > 1)}"
    return None
