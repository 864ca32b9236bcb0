"""The trainer: a scenario in real time, to a running daemon over UDP, steered by its advice."""

import asyncio
import ipaddress
import socket
import time
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress
from datetime import datetime
from pathlib import Path
from typing import Any

import aiomqtt
import orjson

from onboard.config import Settings
from onboard.errors import UserError
from onboard.geo import norm
from onboard.nmea.encode import SIMULATED_TAG
from onboard.outputs.mqtt import Publisher
from onboard.shore.simulation.equipment import Equipment
from onboard.shore.simulation.ferry import Ferry, Voyage
from onboard.shore.simulation.model import WARM_UP_S, Scenario
from onboard.shore.simulation.scenario_file import toml_table
from onboard.shore.simulation.voyage import settings_for

PATIENCE_S = 20
# None of these is a default, so that a trainer and a ship's own daemon do not meet by accident.
TRAINER_TABLES: dict[str, dict[str, Any]] = {
    "[[inputs]]": {"url": "udp://127.0.0.1:10120"},
    "[mqtt]": {"prefix": "ferrypilot-trainer", "embedded_port": 1893},
    "[display]": {"listen": "127.0.0.1:8090"},
    "[recorder]": {"enabled": False},
}


def write_settings(scenario: Scenario, path: Path) -> None:
    """Settings with which `run` or `replay` sees what the simulator's engine sees."""
    water_file = path.with_name(f"{path.stem}-water.geojson")
    if taken := [file for file in (path, water_file) if file.exists()]:
        raise UserError(f"{taken[0]} exists already: choose another name")
    settings = settings_for(scenario, water_file.absolute())
    tables = settings.model_dump(mode="json", include={"ship", "planner", "models", "route"})
    terminals = tables["route"].pop("terminals")
    if water := settings.route.water:
        tables["route"]["water"] = water_file.name if water_file.exists() else str(water.absolute())
    text = [toml_table(f"[{name}]", values) for name, values in tables.items()]
    text += [toml_table("[[route.terminals]]", terminal) for terminal in terminals]
    text += [toml_table(header, values) for header, values in TRAINER_TABLES.items()]
    path.write_text("".join(text).rstrip() + "\n", encoding="utf-8")


def daemon_address(settings: Settings) -> tuple[str, int]:
    """Never a group or broadcast address: other equipment would take the fixes for real."""
    for feed in settings.inputs:
        if feed.scheme == "udp":
            host = ipaddress.ip_address(socket.gethostbyname(feed.host or "127.0.0.1"))
            if not (host.is_multicast or str(host).endswith(".255")):
                return "127.0.0.1" if host.is_unspecified else str(host), feed.port
    raise UserError("the settings have no unicast udp:// input to feed")


def _check_destination(scenario: Scenario, settings: Settings) -> None:
    for terminal in settings.route.terminals:
        place_m = scenario.frame.to_metres(terminal.lat, terminal.lon)
        if norm(place_m - scenario.destination_m) <= scenario.arrival_radius_m:
            return
    raise UserError(
        "the settings have no terminal at the scenario's destination; "
        "--write-config makes settings that fit"
    )


class _Listener(Publisher):
    @asynccontextmanager
    async def advice(self) -> AsyncIterator[aiomqtt.MessagesIterator]:
        try:
            async with self._client() as client:
                await client.subscribe(self._topic("advice"))
                yield client.messages
        except aiomqtt.MqttError as error:
            raise UserError(f"broker {self.url}: {error}; is the daemon running?") from None


def _warm_up_s(scenario: Scenario) -> int:
    """Long enough to hear every target once, since somebody is waiting."""
    conditions = scenario.conditions
    every_s = {"A": conditions.class_a_every_s, "B": conditions.class_b_every_s}
    return min(WARM_UP_S, 5 + max([0, *(every_s[t.ais_class] for t in scenario.targets)]))


async def feed_daemon(
    scenario: Scenario, settings: Settings, show: Callable[[int, str], object]
) -> Voyage:
    """`settings` are the daemon's. `show` gets each new piece of advice, with its second."""
    address, warm_up_s = daemon_address(settings), _warm_up_s(scenario)
    _check_destination(scenario, settings)
    async with _Listener(settings.mqtt.apart("trainer")).advice() as messages:
        began_s, now_s = time.monotonic(), time.time()
        start_s = int(now_s) + 1 + warm_up_s
        ferry, equipment = Ferry(scenario, warm_up_s), Equipment(scenario, start_s)
        heard = ferry.second
        with socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as port:
            while True:
                await asyncio.sleep(start_s + ferry.second - now_s - (time.monotonic() - began_s))
                for line in equipment.sentences(ferry):
                    port.sendto(f"{SIMULATED_TAG}{line}\r\n".encode(), address)
                shown = len(ferry.log)
                while len(messages):
                    heard = ferry.second
                    with suppress(ValueError, KeyError, TypeError):  # not the daemon's message
                        _hear(ferry, orjson.loads((await anext(messages)).payload), start_s)
                for entry in ferry.log[shown:]:
                    show(*entry)
                if ferry.second - heard > PATIENCE_S:
                    raise UserError(f"no slice from the daemon for {PATIENCE_S} s; is it running?")
                if outcome := ferry.step():
                    return ferry.voyage(outcome, [])


def _hear(ferry: Ferry, message: dict[str, Any], start_s: int) -> None:
    second = round(datetime.fromisoformat(message["time"]).timestamp()) - start_s
    ferry.hear(min(second, ferry.second), message["advice"], "the daemon gave none")
