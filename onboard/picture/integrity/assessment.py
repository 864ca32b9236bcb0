"""What the checks have found at one slice, and what may therefore not be claimed."""

import math
from collections.abc import Collection
from typing import Any, Literal

from onboard.picture.scene import Finding

Sensor = tuple[str, str]  # source and talker
Trust = Literal["good", "doubtful", "failed"]

TRANSPONDER = "VDO"  # stands for the talker of own ship's AIS reports
MAX_SENSORS = 32  # of one kind
_ONE_CAUSE_S = 6.0  # what fell silent this close together has one cause, such as a cable


def name_of(sensor: Sensor) -> str:
    return f"{sensor[1]} on {sensor[0]}"


class Assessment:
    """Of several reasons the first stands. `heard_s` is given where the fault is a silence."""

    def __init__(self) -> None:
        self.distrust: str | None = None
        self.blind: str | None = None
        self.sensors: list[dict[str, Any]] = []
        self._found: list[tuple[Finding, float]] = []
        self._distrust_heard_s = math.nan

    def rate(self, kind: str, name: str, trust: Trust, reason: str, in_use: bool) -> None:
        self.sensors.append(
            {"kind": kind, "name": name, "trust": trust, "reason": reason, "in_use": in_use}
        )

    def withhold_advice(self, reason: str, heard_s: float = math.nan) -> None:
        if self.distrust is None:
            self.distrust, self._distrust_heard_s = reason, heard_s

    def withhold_clear(self, reason: str) -> None:
        self.blind = self.blind or reason

    def note(self, key: str, text: str) -> None:
        """A fault that leaves the picture whole."""
        self._found.append((Finding(key, text, False), math.nan))

    def warn(self, key: str, text: str, heard_s: float = math.nan, *, blinds: bool = True) -> None:
        self._found.append((Finding(key, text, True), heard_s))
        if blinds:
            self.withhold_clear(text)

    def findings(self, sounding: Collection[str]) -> list[Finding]:
        """One cause makes one sound: that of withheld advice, else the one already `sounding`."""
        causes_s, findings = [self._distrust_heard_s], {}
        for finding, heard_s in sorted(self._found, key=lambda found: found[0].key not in sounding):
            repeats = any(abs(heard_s - cause_s) <= _ONE_CAUSE_S for cause_s in causes_s)
            findings[finding.key] = finding._replace(sounds=False) if repeats else finding
            if not repeats:
                causes_s.append(heard_s)
        return [findings[finding.key] for finding, _ in self._found]
