"""The state that a navigator's commands act on, and the commands themselves."""

from collections.abc import Collection
from typing import Any

from onboard.bridge.alerts import AlertList
from onboard.bridge.handover import Handover
from onboard.bridge.progress import RouteProgress
from onboard.config import Settings
from onboard.events import Command

MEMORY = "memory"  # the origin of the commands that restore the state after a restart


class Console:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self.economy_weight = settings.planner.economy_weight
        self.handover = Handover()
        self.passage = RouteProgress(settings.route)
        self.alerts = AlertList(settings.alerts.escalate_s)

    def start_afresh(self) -> None:
        """After a gap she may be anywhere. A takeover and the caution setting stand."""
        self.handover.start_afresh()
        self.passage = RouteProgress(self._settings.route)
        self.alerts = AlertList(self._settings.alerts.escalate_s)

    def check(self, command: Command, alert_ids: Collection[str]) -> str | None:
        name, value = command.name, command.value
        if name in ("take_over", "hand_back", "silence"):
            return None
        if name == "destination" or (name == "resume" and command.origin == MEMORY):
            place = _destination(command)[0]
            return None if self.passage.named(place) else f"no terminal is named {place!r}"
        if name == "economy_weight":
            if isinstance(value, int | float) and not isinstance(value, bool) and 0 <= value <= 1:
                return None
            return "economy_weight takes a number from 0 to 1"
        if name == "acknowledge":
            return None if value in alert_ids else f"no alert has the id {value!r}"
        return f"no command is named {name!r}"

    def obey(self, command: Command) -> None:
        """Carry out a command that `check` has passed."""
        if command.name in ("take_over", "hand_back"):
            self.handover.taken_over = command.name == "take_over"
        elif command.name == "economy_weight":
            self.economy_weight = float(command.value or 0)
        elif command.name == "acknowledge":
            self.alerts.acknowledge(str(command.value))
        elif command.name == "silence":
            self.alerts.silence()
        else:
            place, source = _destination(command)
            if terminal := self.passage.named(place):
                self.passage.choose(terminal, source)

    def remembered(self) -> list[Command]:
        kept: list[tuple[str, Any]] = []
        destination, source = self.passage.destination, self.passage.destination_from
        if destination is not None and source == "navigator":
            kept.append(("destination", destination.name))
        elif destination is not None and source != "settings":
            kept.append(("resume", f"{source}:{destination.name}"))
        if self.handover.taken_over:
            kept.append(("take_over", None))
        if self.economy_weight != self._settings.planner.economy_weight:
            kept.append(("economy_weight", self.economy_weight))
        return [Command(name, value, origin=MEMORY) for name, value in kept]


def _destination(command: Command) -> tuple[object, str]:
    """The terminal's name, and how it came to be the destination."""
    if command.name == "destination":
        return command.value, "navigator"
    source, _, place = str(command.value).partition(":")
    return place, source
