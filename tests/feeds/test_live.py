import asyncio
import socket
import subprocess
import sys
import termios
from contextlib import asynccontextmanager
from pathlib import Path

import pytest

from onboard.config.sensors import Input
from onboard.events import Line, SourceChange, Tick
from onboard.feeds import live
from onboard.nmea.encode import SIMULATED_TAG
from onboard.service.clock import Clock
from tests.support.sensors import replay
from tests.support.service import HOST, SerialPort, free_port, soon, udp

SENTENCE = "$HEHDT,1.0,T*2E"
DATA = f"{SENTENCE}\r\n".encode()


class Heard(list):
    @property
    def lines(self):
        return [(event.source, event.text) for event in self if isinstance(event, Line)]

    @property
    def changes(self):
        return [event.detail or "up" for event in self if isinstance(event, SourceChange)]


@asynccontextmanager
async def listening(url, clock=None):
    heard = Heard()
    heard.feed = live.Feed(Input(url=url, name="in"), heard.append, clock or Clock())
    task = asyncio.create_task(heard.feed.run())
    await heard.feed.tried.wait()
    yield heard
    task.cancel()
    await asyncio.wait([task])


def test_serial_absent_plugged_unplugged_and_replugged(tmp_path):
    async def scenario():
        async with listening(f"serial://{port.path}?baud=4800") as heard:
            for times in (1, 2):
                port.plug()
                await soon(lambda: heard.changes[-1] == "up")
                port.send(DATA)
                await soon(lambda times=times: len(heard.lines) == times)
                port.close()
                await soon(lambda: heard.changes[-1] == absent)
        return heard

    absent = "No such file or directory"
    with SerialPort(tmp_path / "gps") as port:
        heard = asyncio.run(scenario())
    assert heard.lines == [("in", SENTENCE)] * 2
    assert heard.changes == [absent, *["up", "unplugged", absent] * 2]


def test_a_serial_port_has_one_reader(tmp_path):
    async def scenario():
        async with listening(f"serial://{port.path}"), listening(f"serial://{port.path}") as second:
            return second.changes

    with SerialPort(tmp_path / "gps").plug() as port:
        assert asyncio.run(scenario()) == ["another program has the port open"]


def test_any_failure_to_open_is_an_outage_and_not_a_crash(monkeypatch):
    async def fail(spec):
        raise termios.error("the adapter is resetting")

    async def scenario():
        async with listening("serial:///dev/null") as heard:
            return heard.changes

    monkeypatch.setattr(live.links, "open_stream", fail)
    assert asyncio.run(scenario()) == ["the adapter is resetting"]


def test_tcp_refused_closed_and_silently_dead(monkeypatch):
    monkeypatch.setattr(live, "REOPEN_AFTER_S", 0.2)
    port, writers = free_port(), []

    def serve(_, writer):
        writers.append(writer)
        writer.write(DATA + DATA[:5])
        if len(writers) == 1:
            writer.close()

    async def scenario():
        async with listening(f"tcp://{HOST}:{port}") as heard:
            server = await asyncio.start_server(serve, HOST, port)
            await soon(lambda: len(heard.lines) >= 3)
            server.close()
        return heard

    heard = asyncio.run(scenario())
    assert set(heard.lines) == {("in", SENTENCE)}  # half a line never joins the next connection's
    assert heard.changes == ["Connection refused", "up", "closed by the other end", "up"]


def test_udp_senders_stay_apart_and_a_flood_is_counted(monkeypatch):
    monkeypatch.setattr(live, "BURST_LINES", 10)
    port = free_port(socket.SOCK_DGRAM)

    async def scenario():
        async with listening(f"udp://{HOST}:{port}", clock=lambda: 1.0) as heard:
            first, second = udp(port), udp(port)
            first(DATA[:5])
            second(DATA[:9])
            first(DATA[5:])
            second(DATA[9:] + DATA * 20)
            await soon(lambda: heard.feed.dropped)
        return heard

    heard = asyncio.run(scenario())
    assert heard.lines == [("in", SENTENCE)] + [("in/2", SENTENCE)] * 9
    assert heard.feed.dropped == 12


async def hear_on_a_private_network(url, address):
    def ip(words):
        subprocess.run(["ip", *words.split()], check=True)

    # Two listeners, as when a chart plotter shares the computer. Both start before the network.
    async with listening(url) as one, listening(url) as other:
        ip("link add bridge0 type veth peer name far0")
        ip("address add 192.0.2.1/24 broadcast + dev bridge0")
        ip("link set far0 up")
        ip("link set bridge0 up")
        ip("route add default dev bridge0")
        await soon(lambda: one.changes[-1] == other.changes[-1] == "up")
        with socket.socket(type=socket.SOCK_DGRAM) as talker:
            talker.setsockopt(socket.SOL_SOCKET, socket.SO_BROADCAST, 1)
            talker.sendto(b"UdPbC\0\\s:HE0001*45\\" + DATA, (address, 60004))
        await soon(lambda: one.lines and other.lines)
    print(*one.lines[0], *other.lines[0])


@pytest.mark.parametrize(
    ("address", "option"),
    [("239.192.0.4", ""), ("239.192.0.4", "?interface=bridge0"), ("192.0.2.255", "")],
)
def test_multicast_and_broadcast(need, address, option):
    need(subprocess.run(["unshare", "-rn", "ip", "link"]).returncode == 0, "a network namespace")
    call = f"hear_on_a_private_network('udp://{address}:60004{option}', '{address}')"
    script = f"from tests.feeds.test_live import *; asyncio.run({call})"
    run = subprocess.run(
        ["unshare", "-rn", sys.executable, "-c", script],
        cwd=Path(__file__).parents[2],
        capture_output=True,
        text=True,
    )
    assert run.stdout.split() == ["in/HE0001", SENTENCE] * 2, run.stderr


def test_a_wrong_baud_rate_reads_garbled_and_a_simulator_is_refused(tmp_path):
    async def scenario(data):
        port.plug()
        async with listening(f"serial://{port.path}?baud=38400") as heard:
            port.send(data)
            await soon(lambda: heard.lines)
        port.close()
        inputs = [{"name": "in", "url": f"serial://{port.path}"}]
        scenes, _ = replay([*heard, Tick(heard[-1].clock_s + 25)], inputs=inputs)
        return {(row["state"], row["detail"]) for s in scenes[1:] for row in s.health["sources"]}

    with SerialPort(tmp_path / "gps") as port:
        assert asyncio.run(scenario(b"\0\x80\xf8x\0" * 9)) == {
            ("garbled", "bytes but no valid sentences: check the baud rate and the wiring")
        }
        assert asyncio.run(scenario(SIMULATED_TAG.encode() + DATA)) == {
            ("garbled", "simulated sentences are refused: only a trainer takes them")
        }
