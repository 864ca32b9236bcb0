"""The real daemon, fed the demo's sentences over loopback UDP in real time."""

import asyncio
import logging
import socket
import tempfile
import time
from pathlib import Path

from onboard.commands.demo_shows import FOLDER, WARM_UP_S, Show
from onboard.config import Settings, checked, read_toml
from onboard.config.display import Display
from onboard.config.service import Mqtt
from onboard.daemon import Daemon
from onboard.errors import UserError
from onboard.feeds.wrappers import unwrap
from onboard.nmea.encode import SIMULATED_TAG
from onboard.record import Slice
from onboard.replay.summary import Terminal
from onboard.service.clock import Clock
from onboard.service.recent import Recent
from onboard.service.systemd import start_log

HOST = "127.0.0.1"
INPUT = "demo"


class _ShowClock(Clock):
    """The show's own time. It stands still until the daemon is ready, however long that takes."""

    def __init__(self, start_s: float) -> None:
        self.started_s, self.zero_s, self._going = start_s, 0.0, False

    def go(self) -> None:
        self.zero_s, self._going = self.started_s - time.monotonic(), True

    def skip(self, seconds: float) -> None:
        """A demo that was held up is still the same exercise."""

    def __call__(self) -> float:
        return super().__call__() if self._going else self.started_s


def _free_port(usual: int, kind: int = socket.SOCK_STREAM) -> int:
    with socket.socket(type=kind) as probe:
        if kind == socket.SOCK_STREAM:  # as the servers do, or a demo just stopped would block it
            probe.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        try:
            probe.bind((HOST, usual))
        except OSError:
            probe.bind((HOST, 0))
        return int(probe.getsockname()[1])


def _settings(*, usual_ports: bool) -> Settings:
    usual = (Mqtt().embedded_port, Display().address[1]) if usual_ports else (0, 0)
    wiring = {
        # Never the usual NMEA port: a chart plotter may be about to use it, or be sending there.
        "inputs": [{"name": INPUT, "url": f"udp://{HOST}:{_free_port(0, socket.SOCK_DGRAM)}"}],
        "mqtt": {"embedded_port": _free_port(usual[0])},
        "display": {"listen": f"{HOST}:{_free_port(usual[1])}"},
        "recorder": {"enabled": False},
    }
    path = FOLDER / "ferry.toml"
    return checked(Settings, read_toml(path) | wiring, path)


def _warm_up(show: Show, state: Path, clock: Clock) -> None:
    """Leave the minutes before the start where the daemon will take them up, as at a restart."""
    recent = Recent(state, clock)
    for time_s in range(show.start_s - WARM_UP_S, show.start_s):
        for text in show.sentences(time_s):
            if line := unwrap(SIMULATED_TAG + text, INPUT, float(time_s)):
                recent.add(line)
        recent.save()


class _Demo:
    def __init__(self, show: Show, settings: Settings, state: Path, clock: _ShowClock) -> None:
        self._show, self._clock, self._port = show, clock, settings.inputs[0].port
        self._terminal, self._shown_s = Terminal(), 0.0
        self.daemon = Daemon(settings, state, state, clock, trainer=True)
        self.daemon.watchers.append(self._watch)

    async def run(self, browser: bool) -> None:
        sender = asyncio.create_task(self._send(browser))
        sender.add_done_callback(lambda _: self.daemon.stop.set())
        try:
            await self.daemon.run()
        finally:
            finished = not sender.cancel()
        if finished:
            sender.result()
        self._terminal.finish()

    def _watch(self, item: Slice) -> None:
        self._show.hear(item.record)
        if item.time_s > self._shown_s:  # a command shows the same slice again
            self._shown_s = item.time_s
            self._terminal.show(item)

    async def _send(self, browser: bool) -> None:
        daemon, show, time_s = self.daemon, self._show, self._show.start_s
        await daemon.ready.wait()
        print(
            f"{show.about} Ctrl-C stops it.\n\n"
            f"  Display  {daemon.display.url}\n"
            f"  MQTT     mosquitto_sub -h {HOST} -p {daemon.publisher.address[1]}"
            " -t ferrypilot/advice\n",
            flush=True,
        )
        if browser:
            daemon.display.open_in_browser()
        self._clock.go()
        with socket.socket(type=socket.SOCK_DGRAM) as link:
            while not show.ending:
                await asyncio.sleep(time_s - self._clock())
                for text in show.sentences(time_s):
                    link.sendto(f"{SIMULATED_TAG}{text}\r\n".encode(), (HOST, self._port))
                time_s += 1
        print(show.ending)


async def run_demo(show: Show, *, browser: bool) -> None:
    start_log(logging.WARNING)
    with tempfile.TemporaryDirectory(prefix="ferrypilot-demo-") as scratch:
        state, clock = Path(scratch), _ShowClock(show.start_s)
        _warm_up(show, state, clock)
        demo = _Demo(show, _settings(usual_ports=True), state, clock)
        try:
            await demo.run(browser)
        except UserError:
            if demo.daemon.ready.is_set():
                raise
            # Another program took a port while the models were loading.
            await _Demo(show, _settings(usual_ports=False), state, clock).run(browser)
