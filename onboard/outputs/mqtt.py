"""Slices out over MQTT, and commands in. A slice is sent while it is fresh, or not at all."""

import asyncio
import logging
import socket
import ssl
import time
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, suppress
from functools import partial
from typing import Any

import aiomqtt
import orjson
import structlog
from paho.mqtt.subscribeoptions import SubscribeOptions

from onboard.config import checked, read_toml
from onboard.config.service import Mqtt
from onboard.config.table import Table
from onboard.errors import UserError
from onboard.events import SLICE_S, Command
from onboard.feeds.links import back_off, cause

PARTS = ("advice", "handover", "alerts", "health", "targets")
ANSWER_WITHIN_S = 3.0
UNHEARD_ALLOWED = 2
MAX_COMMAND_BYTES = 4096

Record = dict[str, Any]
log = structlog.get_logger()
_QUIET = logging.Logger("paho", logging.CRITICAL)  # each failure is reported once, from here


class Credentials(Table):
    username: str
    password: str | None = None


def _tls_context(mqtt: Mqtt) -> ssl.SSLContext:
    try:
        context = ssl.create_default_context(cafile=mqtt.ca_file)
        if mqtt.cert_file:
            context.load_cert_chain(mqtt.cert_file, mqtt.key_file, password="")
    except OSError as error:
        files = ", ".join(str(f) for f in (mqtt.ca_file, mqtt.cert_file, mqtt.key_file) if f)
        raise UserError(f"mqtt: cannot load {files}: {cause(error)}") from None
    return context


def _parse_command(payload: bytes) -> Command | None:
    with suppress(ValueError):
        content = orjson.loads(payload) if len(payload) <= MAX_COMMAND_BYTES else None
        if isinstance(content, dict) and isinstance(content.get("name"), str):
            value = content.get("value")
            if value is None or type(value) in (str, int, float):
                return Command(content["name"], value, origin="mqtt")
    return None


class _Client(aiomqtt.Client):
    def _on_socket_register_write(self, client: Any, userdata: Any, sock: Any) -> None:
        """aiomqtt would watch a socket that the broker has closed meanwhile, and raise."""

        def watch() -> None:
            if sock.fileno() >= 0:
                self._loop.add_writer(sock.fileno(), client.loop_write)

        self._loop.call_soon_threadsafe(watch)


class Publisher:
    """`connected` serves a replay. The daemon keeps `run` going and calls `offer`.

    A broker may acknowledge a message that its rules deny, so we listen for our own to come back.
    """

    def __init__(self, mqtt: Mqtt) -> None:
        self.mqtt = mqtt
        self.address = mqtt.address
        self._down: str | None = "connecting"
        self._login: dict[str, Any] = {"tls_context": _tls_context(mqtt)} if mqtt.tls else {}
        if path := mqtt.credentials_file:
            self._login |= checked(Credentials, read_toml(path), path).model_dump()
        self._offered = asyncio.Event()
        self._latest: tuple[Record, float] = {}, 0.0
        self._unheard: dict[str, int] = {}  # messages on each topic since one last came back

    @property
    def url(self) -> str:
        return self.mqtt.url or "mqtt://{}:{}".format(*self.address)

    @property
    def fault(self) -> str | None:
        denied = [topic for topic, sent in self._unheard.items() if sent > UNHEARD_ALLOWED]
        return self._down or (self._denial(denied) if denied else None)

    def _denial(self, topics: list[str]) -> str:
        named = self._topic("#") if len(topics) >= len(PARTS) else ", ".join(topics)
        rule = f"topic readwrite {self._topic('#')}"
        return f"the broker denies {named}; its rules for this user need `{rule}`"

    def _topic(self, name: str) -> str:
        return f"{self.mqtt.prefix}/{name}"

    @asynccontextmanager
    async def _client(self, will: aiomqtt.Will | None = None) -> AsyncIterator[aiomqtt.Client]:
        # Only MQTT 5 tells a present subscriber that a message was published as retained.
        needs_5 = self.mqtt.commands and self.mqtt.url
        client = _Client(
            *self.address,
            protocol=aiomqtt.ProtocolVersion.V5 if needs_5 else aiomqtt.ProtocolVersion.V311,
            will=will,
            keepalive=SLICE_S + 1,  # the will follows a dead link after one and a half of these
            timeout=ANSWER_WITHIN_S,
            max_queued_incoming_messages=100,
            socket_options=[(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)],
            logger=_QUIET,
            **self._login,
        )
        try:
            await client.__aenter__()
            yield client
            await client.__aexit__(None, None, None)
        finally:
            # aiomqtt would wait on a frozen broker, and leaves a timed-out connection open.
            client._disconnected.add_done_callback(lambda end: end.cancelled() or end.exception())
            if isinstance(link := client._client.socket(), socket.socket):
                with suppress(OSError):
                    link.shutdown(socket.SHUT_RDWR)

    @asynccontextmanager
    async def _online(self) -> AsyncIterator[aiomqtt.Client]:
        will = aiomqtt.Will(self._topic("status"), "offline", qos=1, retain=True)
        async with self._client(will) as client:
            await self._say(client, "online")
            yield client
            await self._say(client, "offline")

    async def _say(self, client: aiomqtt.Client, status: str) -> None:
        await client.publish(self._topic("status"), status, qos=1, retain=True)

    async def _send(self, client: aiomqtt.Client, record: Record) -> None:
        stamp = {key: record[key] for key in ("schema", "time", "valid_until")}
        for part in PARTS:
            body = orjson.dumps(stamp | {part: record[part]}, option=orjson.OPT_SERIALIZE_NUMPY)
            # QoS 0, so that no broker keeps it for a subscriber who is away.
            await client.publish(self._topic(part), body)

    @asynccontextmanager
    async def connected(self) -> AsyncIterator[Callable[[Record], Awaitable[None]]]:
        """One connection that sends every record, or fails."""
        try:
            async with self._online() as client:
                if denial := await self._try_status(client):
                    raise aiomqtt.MqttError(denial)
                yield partial(self._send, client)
        except aiomqtt.MqttError as error:
            raise UserError(f"broker {self.url}: {error}") from None

    async def probe(self) -> str | None:
        """Why the broker does not let us in or pass our messages on, or None."""
        try:
            async with self._client() as client:
                return await self._try_status(client)
        except aiomqtt.MqttError as error:
            return str(error)

    async def _try_status(self, client: aiomqtt.Client) -> str | None:
        """Repeat the present status, which tells no subscriber anything new, and listen for it."""
        topic, status = self._topic("status"), b"offline"
        await client.subscribe(topic)
        await self._catch_up(client)
        while len(client.messages):
            status = (await anext(client.messages)).payload
        await client.publish(topic, status, qos=1)
        try:
            await asyncio.wait_for(anext(client.messages), ANSWER_WITHIN_S)
        except TimeoutError:
            return self._denial([topic])
        return None

    async def _catch_up(self, client: aiomqtt.Client) -> None:
        """Ask the broker something that it must answer, and that no subscriber sees."""
        await client.unsubscribe(self._topic("probe"))

    def offer(self, record: Record, late_s: float = 0.0) -> None:
        """Send this in place of anything still waiting. Never blocks."""
        self._latest = record, time.monotonic() + SLICE_S - late_s
        self._offered.set()

    async def run(self, obey: Callable[[Command], str | None], stop: asyncio.Event) -> None:
        """Keep connected until `stop`. `obey` takes a command and gives any reason to refuse it."""
        pauses = back_off()
        while not stop.is_set():
            try:
                async with self._online() as client:
                    await self._subscribe(client)
                    log.info("broker connected", broker=self.url)
                    self._down, pauses = None, back_off()
                    await first_of(self._relay(client), self._listen(client, obey), stop.wait())
            except aiomqtt.MqttError as error:
                if self._down != str(error):
                    log.warning("broker down", broker=self.url, cause=str(error))
                self._down = str(error)
                await first_of(asyncio.sleep(next(pauses)), stop.wait())

    async def _subscribe(self, client: aiomqtt.Client) -> None:
        await client.subscribe(self._topic("status"))
        if self.mqtt.url:  # the embedded broker has no rules
            self._unheard = {self._topic(part): 0 for part in PARTS} | self._unheard
            await client.subscribe([(topic, 0) for topic in self._unheard])
        if self.mqtt.commands:
            options = SubscribeOptions(qos=1, retainAsPublished=True) if self.mqtt.url else None
            await client.subscribe(self._topic("command"), options=options)

    async def _relay(self, client: aiomqtt.Client) -> None:
        while True:
            await self._offered.wait()
            # A frozen broker would take the advice now and deliver it when it thaws.
            await self._catch_up(client)
            self._offered.clear()
            record, fresh_until = self._latest
            if time.monotonic() < fresh_until:
                self._unheard = {topic: sent + 1 for topic, sent in self._unheard.items()}
                await self._send(client, record)

    async def _listen(self, client: aiomqtt.Client, obey: Callable[[Command], str | None]) -> None:
        async for message in client.messages:
            if message.topic.value in self._unheard:
                self._unheard[message.topic.value] = 0
            elif message.topic.value == self._topic("command") and self.mqtt.commands:
                await self._answer(client, message, obey)
            elif message.payload == b"offline":  # the late will of a connection that we gave up
                await self._say(client, "online")

    async def _answer(
        self,
        client: aiomqtt.Client,
        message: aiomqtt.Message,
        obey: Callable[[Command], str | None],
    ) -> None:
        command = _parse_command(message.payload)
        if message.retain:
            refusal: str | None = "a retained command is never obeyed"
        elif command is None:
            refusal = 'write a command as JSON, such as {"name": "take_over"}'
        else:
            refusal = obey(command)
        name = command.name if command else None
        reply = {"schema": 1, "name": name, "accepted": refusal is None, "reason": refusal}
        await client.publish(self._topic("reply"), orjson.dumps(reply))


async def first_of(*jobs: Awaitable[Any]) -> None:
    """Run jobs until one ends, and raise what it raised."""
    tasks = [asyncio.ensure_future(job) for job in jobs]
    try:
        done, _ = await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
    finally:
        # A library may swallow a cancellation, and the daemon must still stop.
        while running := [task for task in tasks if task.cancel()]:
            await asyncio.wait(running, timeout=0.2)
        await asyncio.gather(*tasks, return_exceptions=True)
    for task in done:
        task.result()
