"""The state that a navigator's commands act on, and the commands themselves."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import orjson

from onboard.bridge import agreements
from onboard.bridge.alerts import AlertList
from onboard.bridge.handover import Handover
from onboard.bridge.progress import RouteProgress
from onboard.config import Settings
from onboard.events import Command

if TYPE_CHECKING:
    from onboard.chart.water import Water

MEMORY = "memory"  # the origin of the commands that restore the state after a restart
VISIBILITIES = ("good", "restricted")


class Console:
    def __init__(self, settings: Settings, water: Water | None) -> None:
        self._settings = settings
        self.economy_weight = settings.planner.economy_weight
        self.visibility: str = settings.planner.visibility
        self.learned: dict[str, Any] = {}  # by the adviser, as last noted or restored
        self.handover = Handover(_unchecked(water))
        self.start_afresh()

    def start_afresh(self) -> None:
        """After a gap own ship may be anywhere. What the navigator has set for the day stands."""
        self.handover.start_afresh()
        route, ship = self._settings.route, self._settings.ship
        self.progress = RouteProgress(route, stops=route.approach_speed_kn < ship.service_speed_kn)
        self.alerts = AlertList(self._settings.alerts.escalate_s)
        self.agreements = agreements.Agreements()

    def check(self, command: Command, shown: Mapping[str, Any] | None) -> str | None:
        """Why a command is refused. Any thread may ask: it reads only the record last shown."""
        name, value, restored = command.name, command.value, command.origin == MEMORY
        match name:
            case "take_over" | "hand_back" | "silence":
                return None
            case "destination" | "resume" if restored or name == "destination":
                place = _destination(command)[0]
                if not any(terminal.name == place for terminal in self._settings.route.terminals):
                    return f"no terminal is named {place!r}"
                there = shown and shown["route"]["berth"] == place
                return f"own ship lies at {place} already" if there else None
            case "economy_weight":
                number = isinstance(value, int | float) and not isinstance(value, bool)
                fits = number and 0 <= float(value or 0) <= 1
                return None if fits else "economy_weight takes a number from 0 to 1"
            case "visibility":
                return None if value in VISIBILITIES else "visibility takes good or restricted"
            case "agree":
                if (agreed := agreements.parse(value)) is None:
                    return f"agree takes ID:SIDE, where SIDE is {', '.join(agreements.SIDES)}"
                known = restored or agreed[1] == "none" or agreed[0] in _ids(shown, "targets")
                return None if known else f"no target has the id {agreed[0]}"
            case "acknowledge":
                return None if value in _ids(shown, "alerts") else f"no alert has the id {value!r}"
            case "learned" if restored:
                return None if _learned(value) else "learned takes a JSON object"
        return f"no command is named {name!r}"

    def obey(self, command: Command) -> None:
        """Carry out a command that `check` has passed."""
        value = command.value
        match command.name:
            case "take_over" | "hand_back":
                self.handover.taken_over = command.name == "take_over"
            case "economy_weight":
                self.economy_weight = float(value or 0)
            case "visibility":
                self.visibility = str(value)
            case "agree" if agreed := agreements.parse(value):
                self.agreements.agree(*agreed)
            case "acknowledge":
                self.alerts.acknowledge(str(value))
            case "silence":
                self.alerts.silence()
            case "learned":
                self.learned = _learned(value)
            case _:
                self.progress.choose(*_destination(command))

    def remembered(self) -> list[Command]:
        kept: list[tuple[str, Any]] = []
        planner = self._settings.planner
        destination, source = self.progress.destination, self.progress.destination_from
        if destination is not None and source == "navigator":
            kept.append(("destination", destination.name))
        elif destination is not None and source != "settings":
            kept.append(("resume", f"{source}:{destination.name}"))
        if self.handover.taken_over:
            kept.append(("take_over", None))
        if self.economy_weight != planner.economy_weight:
            kept.append(("economy_weight", self.economy_weight))
        if self.visibility != planner.visibility:
            kept.append(("visibility", self.visibility))
        # After a restart a radar target's id may be another's.
        sides = self.agreements.sides.items()
        kept += [("agree", f"{name}:{side}") for name, side in sides if name > 0]
        if self.learned:
            kept.append(("learned", orjson.dumps(self.learned).decode()))
        return [Command(name, value, origin=MEMORY) for name, value in kept]


def _unchecked(water: Water | None) -> str | None:
    if water is None:
        return "land is not checked"
    return None if water.charted else "depths are not checked"


def _ids(shown: Mapping[str, Any] | None, part: str) -> list[Any]:
    return [item["id"] for item in shown[part]] if shown else []


def _learned(value: object) -> dict[str, Any]:
    try:
        content = orjson.loads(str(value))
    except orjson.JSONDecodeError:
        return {}
    return content if isinstance(content, dict) else {}


def _destination(command: Command) -> tuple[str, str]:
    """The terminal's name, and how it came to be the destination."""
    if command.name == "destination":
        return str(command.value), "navigator"
    source, _, place = str(command.value).partition(":")
    return place, source
