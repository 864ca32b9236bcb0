"""The real daemon, fed a recorded crossing over loopback UDP at the pace at which it happened."""

import asyncio
import logging
import socket
import tempfile
from pathlib import Path
from typing import Any

from onboard.assets import REPLAY
from onboard.config import Settings, checked, read_toml
from onboard.daemon import Daemon
from onboard.events import Line
from onboard.feeds.logs import read_logs
from onboard.service.systemd import start_log

FOLDER = REPLAY / "demo"
HOST = "127.0.0.1"


def _free_port(usual: int, kind: int = socket.SOCK_STREAM) -> int:
    with socket.socket(type=kind) as probe:
        if kind == socket.SOCK_STREAM:  # as the servers do, or a demo just stopped would block it
            probe.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        try:
            probe.bind((HOST, usual))
        except OSError:
            probe.bind((HOST, 0))
        return int(probe.getsockname()[1])


def _settings(folder: Path, nmea_port: int) -> Settings:
    path = folder / "ferry.toml"
    wiring = {
        "inputs": [{"name": "demo", "url": f"udp://{HOST}:{nmea_port}"}],
        "mqtt": {"embedded_port": _free_port(1883)},
        "display": {"listen": f"{HOST}:{_free_port(8080)}"},
    }
    return checked(Settings, read_toml(path) | wiring, path)


def _show(record: dict[str, Any]) -> None:
    handover, advice = record["handover"], record["advice"]
    text = advice["text"] if advice else handover["reason"]
    print(f"{record['time'][11:19]}  {handover['state']:<14}  {text}", flush=True)


def _introduce(daemon: Daemon, minutes: float, browser: bool) -> None:
    print(
        f"A recorded New York ferry crossing, {minutes:.0f} minutes long. Ctrl-C stops it.\n"
        "She sails as her master sailed her, and does not follow the advice.\n\n"
        f"  Display  {daemon.display.url}\n"
        f"  MQTT     mosquitto_sub -h {HOST} -p {daemon.publisher.address[1]}"
        " -t ferrypilot/advice\n",
        flush=True,
    )
    if browser:
        daemon.display.open_in_browser()


async def _send(daemon: Daemon, folder: Path, port: int, browser: bool) -> None:
    events = read_logs([folder / "crossing.nmea.gz"])
    lines = [(e.stamp_s, e.text) for e in events if isinstance(e, Line) and e.stamp_s is not None]
    # A fix sets the clock, which may bring a slice at once: let the traffic come before it.
    lines.sort(key=lambda line: (line[0], line[1][3:6] == "RMC"))
    await daemon.ready.wait()
    _introduce(daemon, (lines[-1][0] - lines[0][0]) / 60, browser)
    loop = asyncio.get_running_loop()
    shift_s = loop.time() - lines[0][0]
    with socket.socket(type=socket.SOCK_DGRAM) as link:
        for stamp_s, text in lines:
            await asyncio.sleep(stamp_s + shift_s - loop.time())
            link.sendto(f"{text}\r\n".encode(), (HOST, port))
    print("The crossing is over.")


async def run_demo(folder: Path = FOLDER, *, browser: bool) -> None:
    start_log(logging.WARNING)
    # Never the usual NMEA port: a chart plotter may be about to use it, or be sending there.
    port = _free_port(0, socket.SOCK_DGRAM)
    with tempfile.TemporaryDirectory(prefix="ferrypilot-demo-") as scratch:
        daemon = Daemon(_settings(folder, port), Path(scratch), Path(scratch))
        daemon.watchers.append(_show)
        sender = asyncio.create_task(_send(daemon, folder, port, browser))
        sender.add_done_callback(lambda _: daemon.stop.set())
        await daemon.run()
        if sender.done():
            sender.result()
