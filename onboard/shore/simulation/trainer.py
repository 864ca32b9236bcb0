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
from onboard.events import Command
from onboard.geo import norm
from onboard.nmea.encode import SIMULATED_TAG
from onboard.outputs.mqtt import Publisher
from onboard.picture.integrity.hearing import FILLS_S
from onboard.shore.simulation.equipment import Equipment
from onboard.shore.simulation.ferry import Ferry, Voyage
from onboard.shore.simulation.model import Scenario
from onboard.shore.simulation.scenario_file import toml_table
from onboard.shore.simulation.shuttle import heave_to
from onboard.shore.simulation.voyage import commands_for, settings_for

PATIENCE_S = 20
# None of these is a default, so that a trainer and a ship's own daemon do not meet by accident.
TRAINER_TABLES: dict[str, dict[str, Any]] = {
    "[[inputs]]": {"url": "udp://127.0.0.1:10120"},
    "[mqtt]": {"prefix": "ferrypilot-trainer", "embedded_port": 1893, "commands": True},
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


class _Link(Publisher):
    """The trainer's side of the daemon's broker."""

    @asynccontextmanager
    async def joined(self) -> AsyncIterator[aiomqtt.Client]:
        try:
            async with self._client() as client:
                await client.subscribe(self._topic("advice"))
                yield client
        except aiomqtt.MqttError as error:
            raise UserError(f"broker {self.url}: {error}; is the daemon running?") from None

    async def command(self, client: aiomqtt.Client, command: Command) -> None:
        body = orjson.dumps({"name": command.name, "value": command.value})
        await client.publish(self._topic("command"), body, qos=1)


class _Exercise:
    """Under way she starts at once, since a run up to the start might begin on land."""

    def __init__(self, scenario: Scenario, send: Callable[[list[str]], None]) -> None:
        self.ferry = Ferry(scenario, int(FILLS_S) if scenario.berthed else 0)
        self.start_s = int(time.time()) + 1 - self.ferry.second
        self._zero_s = time.monotonic() + self.start_s - time.time()
        self._equipment, self._send = Equipment(scenario, self.start_s), send
        self._greeting = self._equipment.roll_call(self.ferry.second)

    async def talk(self) -> None:
        """Wait for the ferry's present second, and send its sentences."""
        await asyncio.sleep(self._zero_s + self.ferry.second - time.monotonic())
        self._send(self._greeting + self._equipment.sentences(self.ferry))
        self._greeting = []

    def hear(self, payload: bytes) -> None:
        with suppress(ValueError, KeyError, TypeError):  # not the daemon's message
            message = orjson.loads(payload)
            second = round(datetime.fromisoformat(message["time"]).timestamp()) - self.start_s
            self.ferry.hear(
                min(second, self.ferry.second), message["advice"], "the daemon gave none"
            )


async def feed_daemon(
    scenario: Scenario,
    settings: Settings,
    show: Callable[[int, str], object],
    ended: Callable[[Voyage], object] | None = None,
) -> Voyage:
    """`settings` are the daemon's. `show` gets each new piece of advice, with its second.

    With `ended`, she is brought to rest afterwards and lies there until Ctrl-C, so that the
    bridge does not lose its GPS.
    """
    address = daemon_address(settings)
    _check_destination(scenario, settings)
    if scenario.commands and not settings.mqtt.commands:
        raise UserError("the scenario gives commands, so the daemon needs mqtt.commands = true")
    with socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as port:

        def send(lines: list[str]) -> None:
            for line in lines:
                port.sendto(f"{SIMULATED_TAG}{line}\r\n".encode(), address)

        link = _Link(settings.mqtt.apart("trainer"))
        async with link.joined() as client:
            exercise = _Exercise(scenario, send)
            voyage = await _sail(exercise, link, client, show)
        if ended:
            with suppress(asyncio.CancelledError):  # Ctrl-C
                await asyncio.gather(_lie_to(exercise), _conclude(voyage, ended))
    return voyage


async def _sail(
    exercise: _Exercise, link: _Link, client: aiomqtt.Client, show: Callable[[int, str], object]
) -> Voyage:
    ferry, heard = exercise.ferry, exercise.ferry.second
    commands = commands_for(ferry.scenario) if link.mqtt.commands else {}
    if ferry.second < 0:
        show(ferry.second, "At the berth while the traffic picture fills")
    while True:
        await exercise.talk()
        shown = len(ferry.log)
        while len(client.messages):
            heard = ferry.second
            exercise.hear((await anext(client.messages)).payload)
        for entry in ferry.log[shown:]:
            show(*entry)
        for second in sorted(second for second in commands if second <= ferry.second):
            for command in commands.pop(second):
                await link.command(client, command)
        if ferry.second - heard > PATIENCE_S:
            raise UserError(
                f"no slice from the daemon for {PATIENCE_S} s; is it running, with --trainer?"
            )
        if outcome := ferry.step():
            return ferry.voyage(outcome, [])


async def _lie_to(exercise: _Exercise) -> None:
    while True:
        heave_to(exercise.ferry)
        await exercise.talk()


async def _conclude(voyage: Voyage, ended: Callable[[Voyage], object]) -> None:
    await asyncio.to_thread(ended, voyage)  # drawing takes longer than GPS may be silent
    print("Own ship lies stopped. Ctrl-C ends the exercise.", flush=True)
