import asyncio
import shutil
import socket
import subprocess
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from functools import partial

import pytest

from onboard.assets import CONFIG
from onboard.config.service import Mqtt
from onboard.errors import UserError
from onboard.outputs.broker import embedded
from onboard.outputs.mqtt import PARTS, Publisher, first_of
from tests.support.service import HOST, MOSQUITTO, Mosquitto, Subscriber, free_port, soon


def record(time="now", **parts):
    return {"schema": 1, "time": time, "valid_until": "soon"} | dict.fromkeys(PARTS) | parts


@pytest.fixture(params=["embedded", "mosquitto"])
def broker(request, tmp_path, need):
    """Gives the settings for a broker, and a subscriber to it."""

    @asynccontextmanager
    async def serving(**settings):
        async with AsyncExitStack() as stack:
            if request.param == "embedded":
                mqtt = Mqtt(embedded_port=await stack.enter_async_context(embedded(0)), **settings)
            else:
                need(MOSQUITTO, "mosquitto")
                mqtt = Mqtt(url=stack.enter_context(Mosquitto(tmp_path)).start().url, **settings)
            yield mqtt, stack.enter_context(await asyncio.to_thread(Subscriber, mqtt.address[1]))

    return serving


@asynccontextmanager
async def running(mqtt):
    def obey(command):
        return None if command.name != "steer" and not obeyed.append(command) else "never"

    publisher, stop, obeyed = Publisher(mqtt), asyncio.Event(), []
    task = asyncio.create_task(publisher.run(obey, stop))
    await soon(lambda: publisher.fault is None)
    yield publisher, obeyed
    stop.set()
    await task


def test_only_the_newest_fresh_slice_is_sent_and_only_status_is_kept(broker):
    async def scenario():
        async with broker() as (mqtt, heard):
            async with running(mqtt) as (publisher, _):
                publisher.offer(record("stale"), late_s=6)
                await soon(lambda: not publisher._offered.is_set())
                publisher.offer(record("overtaken"))
                publisher.offer(record(advice={"text": "Port 18°"}))
                await soon(lambda: heard.bodies("targets"))
            await soon(lambda: heard.bodies("status") == ["online", "offline"])
            with await asyncio.to_thread(Subscriber, mqtt.address[1]) as latecomer:
                await soon(lambda: latecomer.messages)
            return heard, latecomer

    heard, latecomer = asyncio.run(scenario())
    assert heard.bodies("advice") == [
        {"schema": 1, "time": "now", "valid_until": "soon", "advice": {"text": "Port 18°"}}
    ]
    assert [message.topic for message in latecomer.messages] == ["status"]


def test_commands_are_answered_and_a_retained_one_is_never_obeyed(broker):
    async def scenario():
        async with broker(commands=True) as (mqtt, heard):
            heard.command(name="before", retain=True)
            heard.command(name="unheard")
            await soon(lambda: '{"name": "unheard"}' in heard.bodies("command"))
            async with running(mqtt) as (_, obeyed):
                heard.command(name="during", retain=True)
                heard.client.publish("ferrypilot/command", b"take_over", qos=1)
                heard.command(name="destination", value=["North"])
                heard.command(name="steer")
                heard.command(name="destination", value="North")
                await soon(lambda: any(reply["accepted"] for reply in heard.bodies("reply")))
            return obeyed, heard.bodies("reply")

    obeyed, replies = asyncio.run(scenario())
    assert obeyed == [("destination", "North", None, "mqtt")]
    assert [(reply["name"], (reply["reason"] or "")[:5]) for reply in replies[-4:]] == [
        (None, "write"),
        (None, "write"),
        ("steer", "never"),
        ("destination", ""),
    ]


def test_commands_are_off_by_default_and_a_false_offline_is_put_right(broker):
    async def scenario():
        async with broker() as (mqtt, heard), running(mqtt) as (_, obeyed):
            heard.command(name="take_over")
            heard.client.publish("ferrypilot/status", "offline", qos=1, retain=True)
            await soon(lambda: heard.bodies("status") == ["online", "offline", "online"])
            return obeyed

    assert asyncio.run(scenario()) == []


def test_a_replay_sends_every_slice_or_fails(broker):
    async def scenario():
        async with broker() as (mqtt, heard):
            async with Publisher(mqtt).connected() as send:
                for number in range(30):
                    await send(record(number))
            await soon(lambda: "offline" in heard.bodies("status"))
        with pytest.raises(UserError, match="refused"):
            async with Publisher(Mqtt(url=f"mqtt://{HOST}:{free_port()}")).connected():
                pass
        return [body["time"] for body in heard.bodies("advice")]

    assert asyncio.run(scenario()) == list(range(30))


def test_the_embedded_broker_drops_a_subscriber_that_stops_reading():
    connect = b"\x10\x0d\x00\x04MQTT\x04\x02\x00\x00\x00\x01x"
    subscribe = b"\x82\x06\x00\x01\x00\x01#\x00"

    def broker_tasks(name=""):
        names = [task.get_coro().__qualname__ for task in asyncio.all_tasks()]
        return sum(f"ProtocolHandler.{name}" in each for each in names)

    async def scenario():
        async with embedded(0) as port:
            async with running(Mqtt(embedded_port=port)) as (publisher, _):
                with socket.create_connection((HOST, port)) as stalled:
                    stalled.send(connect + subscribe)
                    await soon(partial(flood, publisher, stalled))
                assert publisher.fault is None
            await soon(lambda: broker_tasks() == 0)

    def flood(publisher, stalled):
        backlogs.append(broker_tasks("mqtt_publish"))
        publisher.offer(record(targets="x" * 100_000))
        with suppress(OSError):
            stalled.send(b"\xc0\x00")  # a ping
            return False
        return True

    backlogs = []
    asyncio.run(scenario())
    assert max(backlogs) > 10 * len(PARTS)


def test_the_mosquitto_sample_with_tls_and_credentials_from_a_file(tmp_path, need, capsys):
    need(MOSQUITTO and shutil.which("openssl"), "mosquitto and openssl")
    shutil.copy(CONFIG / "mosquitto" / "ferrypilot.acl", tmp_path)
    (tmp_path / "certs").mkdir()
    (tmp_path / "ferrypilot.passwd").write_text("ferrypilot:hunter2\nviewer:look\n")
    for command in (
        "mosquitto_passwd -U ferrypilot.passwd",
        "openssl req -x509 -newkey ed25519 -nodes -subj /CN=bridge -keyout certs/bridge.key"
        f" -out certs/bridge.crt -addext subjectAltName=IP:{HOST}",
    ):
        subprocess.run(command.split(), cwd=tmp_path, check=True, capture_output=True)
    tls_port = free_port()
    sample = (CONFIG / "mosquitto" / "ferrypilot.conf").read_text()
    for old, new in {
        "/etc/mosquitto/": f"{tmp_path}/",
        "listener 1883": "listener {port}",
        "#listener 8883": f"listener {tls_port} {HOST}",
        "#certfile": "certfile",
        "#keyfile": "keyfile",
    }.items():
        sample = sample.replace(old, new)
    (secret := tmp_path / "mqtt.toml").write_text('username = "ferrypilot"\npassword = "hunter2"')
    good = {
        "url": f"mqtts://{HOST}:{tls_port}",
        "ca_file": tmp_path / "certs" / "bridge.crt",
        "credentials_file": secret,
    }

    async def scenario():
        assert "certificate" in await Publisher(Mqtt(**good | {"ca_file": None})).probe()
        assert "authorized" in await Publisher(Mqtt(**good | {"credentials_file": None})).probe()
        async with running(Mqtt(**good, commands=True)) as (publisher, obeyed):
            viewer.command(name="take_over")
            viewer.client.publish("ferrypilot/advice", "forged", qos=1).wait_for_publish(60)
            publisher.offer(record())
            await soon(lambda: viewer.bodies("targets"))
        return obeyed

    with (
        Mosquitto(tmp_path, sample).start() as broker,
        Subscriber(broker.port, login=("viewer", "look")) as viewer,
    ):
        assert asyncio.run(scenario()) == []
    assert [body["time"] for body in viewer.bodies("advice")] == ["now"]
    assert "hunter2" not in "".join(capsys.readouterr())


@pytest.fixture
def ruled(tmp_path, need):
    """Starts Mosquitto with these rules, and gives settings that log in as the daemon."""
    need(MOSQUITTO, "mosquitto")
    (tmp_path / "passwd").write_text("ferrypilot:hunter2\n")
    subprocess.run(["mosquitto_passwd", "-U", tmp_path / "passwd"], check=True, capture_output=True)
    (secret := tmp_path / "mqtt.toml").write_text('username = "ferrypilot"\npassword = "hunter2"')
    settings = f"listener {{port}} {HOST}\npassword_file {tmp_path}/passwd\nacl_file {tmp_path}/acl"
    with Mosquitto(tmp_path, settings) as broker:

        def start(rules):
            (tmp_path / "acl").write_text(rules)
            return Mqtt(url=broker.start().url, credentials_file=secret)

        yield start


async def offer_slices(publisher, number):
    for _ in range(number):
        publisher.offer(record())
        await soon(lambda: not publisher._offered.is_set())


def test_the_sample_rules_allow_a_replay_and_another_prefix_and_a_denial_is_found(ruled):
    live = ruled((CONFIG / "mosquitto" / "ferrypilot.acl").read_text())

    async def scenario():
        for prefix in ("ferrypilot", "york", "ferrypilot/york"):
            mqtt = live.model_copy(update={"prefix": prefix})
            for allowed in (mqtt, mqtt.apart("replay"), mqtt.apart("trainer")):
                assert await Publisher(allowed).probe() is None
            async with running(mqtt) as (publisher, _):
                await offer_slices(publisher, 5)
                await soon(lambda: publisher.fault is None)
        denied = Publisher(live.model_copy(update={"prefix": "fleet/york"}))
        assert "need `topic readwrite fleet/york/#`" in await denied.probe()
        with pytest.raises(UserError, match="denies fleet/york/status"):
            async with denied.connected():
                pass

    asyncio.run(scenario())


def test_the_daemon_notices_which_topics_are_denied(ruled):
    mqtt = ruled("user ferrypilot\ntopic deny ferrypilot/advice\ntopic readwrite ferrypilot/#\n")

    async def scenario():
        async with running(mqtt) as (publisher, _):
            await offer_slices(publisher, 3)
            await soon(lambda: "the broker denies ferrypilot/advice;" in (publisher.fault or ""))

    asyncio.run(scenario())


def test_a_job_that_swallows_its_cancellation_does_not_block_the_stop():
    async def deaf_once():
        with suppress(asyncio.CancelledError):
            await asyncio.Future()
        await asyncio.Future()

    async def scenario():
        await asyncio.wait_for(first_of(deaf_once(), asyncio.sleep(0)), 60)
        return asyncio.all_tasks()

    assert len(asyncio.run(scenario())) == 1


@pytest.mark.parametrize(
    "settings",
    [
        {"url": "localhost:1883"},
        {"url": "mqtt://host:99999"},
        {"url": "mqtt://a..b"},
        {"url": "mqtt://host", "ca_file": "ca.crt"},
        {"prefix": "ferry/#"},
        {"credentials_file": "mqtt.toml"},
    ],
)
def test_settings_that_cannot_work_are_refused(settings):
    with pytest.raises(ValueError, match="1 validation error"):
        Mqtt(**settings)
