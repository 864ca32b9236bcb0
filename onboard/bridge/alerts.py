"""The life of an alert, after IMO MSC.302(87): raise, sound, silence, acknowledge, escalate."""

import math
from collections.abc import Hashable, Iterable
from dataclasses import dataclass, field
from functools import lru_cache
from time import gmtime, strftime
from typing import Any, NamedTuple

CAUTION, WARNING, ALARM = 1, 2, 3
PRIORITIES = {CAUTION: "caution", WARNING: "warning", ALARM: "alarm"}
SILENCE_S = 30
# An alert that has ended is kept this long. A warning that returns meanwhile is the same situation,
# and keeps its acknowledgement.
SAME_SITUATION_S = 60


@lru_cache(maxsize=8)  # the time until which one slice is valid is that of a later one
def iso_time(time_s: float) -> str:
    return strftime("%Y-%m-%dT%H:%M:%SZ", gmtime(round(time_s)))


class Cause(NamedTuple):
    id: str
    level: int
    text: str
    target_id: int | None = None
    grave: bool = False  # as a warning, it becomes an alarm if nobody answers
    subject: Hashable = None  # what it is about, where that can change: a new one sounds anew
    due_s: float = math.inf  # the time left, which orders alerts of one priority


@dataclass(slots=True)
class _Alert:
    cause: Cause
    since: str
    seen_s: float
    loud_s: float = -math.inf  # when it was last above a caution
    subjects: set[Hashable] = field(default_factory=set)  # those that have sounded
    called_s: float = 0.0
    silent_until_s: float = 0.0
    peak: int = CAUTION
    acknowledged: int = CAUTION  # the level up to which it needs no more attention
    escalated: bool = False
    soundings: int = 0

    @property
    def level(self) -> int:
        return ALARM if self.escalated and self.cause.level == WARNING else self.cause.level

    def renew(self, cause: Cause, time_s: float) -> bool:
        """Take up this slice's cause, and say whether it is a new danger."""
        new = False
        if cause.level > CAUTION:
            if time_s - self.loud_s > SAME_SITUATION_S:
                self.subjects.clear()
            # However soon an alarm returns, the answer to the last one does not cover it.
            returns = cause.level == ALARM and self.cause.level < ALARM
            new = returns or cause.subject not in self.subjects
            self.subjects.add(cause.subject)
            self.loud_s = time_s
        if new:
            self.peak, self.acknowledged, self.escalated = CAUTION, CAUTION, False
        self.cause, self.seen_s = cause, time_s
        return self.level > self.peak

    def call(self, time_s: float) -> None:
        self.peak = max(self.peak, self.level)
        self.called_s, self.silent_until_s = time_s, 0.0
        self.soundings += 1

    def state(self, time_s: float) -> str | None:
        """None once there is nothing to show."""
        if self.seen_s < time_s:
            return "rectified" if self.peak > self.acknowledged else None
        if self.level == CAUTION:
            return "active"
        if self.level <= self.acknowledged:
            return "acknowledged"
        return "silenced" if time_s < self.silent_until_s else "unacknowledged"


class AlertList:
    def __init__(self, escalate_s: float) -> None:
        self._escalate_s = escalate_s
        self._alerts: dict[str, _Alert] = {}
        self._time_s = 0.0

    def update(self, time_s: float, utc_s: float, causes: Iterable[Cause]) -> None:
        """`time_s` runs steadily even when UTC is corrected."""
        before_s, self._time_s = self._time_s, time_s
        self._alerts = {
            name: alert
            for name, alert in self._alerts.items()
            if time_s - alert.seen_s <= SAME_SITUATION_S
        }
        for cause in causes:
            alert = self._alerts.get(cause.id)
            if alert is None:
                alert = self._alerts[cause.id] = _Alert(cause, iso_time(utc_s), time_s)
            elif alert.seen_s < before_s:
                alert.cause = alert.cause._replace(level=CAUTION)
            if alert.renew(cause, time_s):
                alert.since = iso_time(utc_s)
                alert.call(time_s)
            elif alert.state(time_s) == "unacknowledged":
                if alert.level == WARNING and time_s - alert.called_s >= self._escalate_s:
                    alert.escalated = cause.grave
                    alert.call(time_s)
                elif alert.silent_until_s:
                    alert.soundings += 1
                    alert.silent_until_s = 0.0

    def acknowledge(self, name: str) -> None:
        alert = self._alerts[name]
        # An alarm that only stood for an unanswered warning must leave room for the real one.
        if alert.escalated:
            alert.escalated, alert.peak = False, max(alert.cause.level, WARNING)
        alert.acknowledged = alert.peak

    def silence(self) -> None:
        for alert in self._alerts.values():
            if alert.state(self._time_s) in ("unacknowledged", "silenced"):
                alert.silent_until_s = self._time_s + SILENCE_S

    def target_levels(self) -> dict[int, int]:
        """The highest level among each target's present alerts."""
        levels: dict[int, int] = {}
        for alert in self._alerts.values():
            if (name := alert.cause.target_id) is not None and alert.seen_s == self._time_s:
                levels[name] = max(alert.level, levels.get(name, CAUTION))
        return levels

    def listed(self) -> list[dict[str, Any]]:
        """The `alerts` part of the record, most urgent first."""
        rows = []
        for name, alert in self._alerts.items():
            if (state := alert.state(self._time_s)) is None:
                continue
            level = alert.peak if state == "rectified" else alert.level
            row = {
                "id": name,
                "kind": name.partition(":")[0],
                "priority": PRIORITIES[level],
                "state": state,
                "text": alert.cause.text,
                "target_id": alert.cause.target_id,
                "since": alert.since,
                "audible": state == "unacknowledged",
                "soundings": alert.soundings,
            }
            # A warning that only went unanswered never hides a danger that is nearer.
            urgency = -level, -alert.cause.level, state == "acknowledged", alert.cause.due_s
            rows.append(((state == "rectified", *urgency), row))
        return [row for _, row in sorted(rows, key=lambda pair: pair[0])]
