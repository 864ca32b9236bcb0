"""The real daemon as a process, and the equipment round it: a bridge, a serial port, a broker."""

import asyncio
import json
import os
import re
import shutil
import signal
import socket
import subprocess
import sys
import threading
import time
import tty
import urllib.request
from contextlib import AbstractContextManager, suppress
from datetime import datetime
from typing import Any, NamedTuple

import numpy as np
import paho.mqtt.client as paho

from onboard.geo import Frame
from onboard.nmea import encode

HOST = "127.0.0.1"
PATIENCE_S = 60
FRAME = Frame(54.0, 10.0)
MOSQUITTO = shutil.which("mosquitto", path=f"{os.environ['PATH']}:/usr/sbin")
FERRYPILOT = (sys.executable, "-m", "onboard")


def place(east_m, north_m):
    return tuple(float(part) for part in FRAME.to_degrees(np.array([east_m, north_m])))


def terminal(name, east_m, north_m):
    return '{{name = "{}", lat = {:.6f}, lon = {:.6f}}}'.format(name, *place(east_m, north_m))


VESSEL = f"""
[ship]
mmsi = 211000001
length_m = 60
beam_m = 12
service_speed_kn = 6
turn_rate_deg_s = 2
acceleration_mps2 = 0.05
[route]
terminals = [
    {terminal("North", 0, 3000)}, {terminal("South", 0, -900)}, {terminal("East", 2500, 0)}
]
"""


def free_port(kind=socket.SOCK_STREAM):
    with socket.socket(type=kind) as probe:
        probe.bind((HOST, 0))
        return probe.getsockname()[1]


def until(condition, seconds=PATIENCE_S):
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.02)
    return found


async def soon(condition):
    async with asyncio.timeout(PATIENCE_S):
        while not condition():
            await asyncio.sleep(0.01)


def utc_s(text):
    return datetime.fromisoformat(text).timestamp()


def uninstalled(unit):
    """A systemd unit's text, with a program that exists here in place of each of its own."""
    return re.sub(r"(?m)^(ExecStart\w*=\+?)\S+", r"\1/bin/true", unit.read_text())


def udp(port):
    def send(data):
        link.sendto(data, (HOST, port))

    link = socket.socket(type=socket.SOCK_DGRAM)
    return send


class Closing(AbstractContextManager):
    def __exit__(self, *_):
        self.close()


class Bridge(Closing):
    """A ferry going north at 6 kn, with a ship crossing from starboard. Times are the present."""

    def __init__(self, send_gps, send_ais=None, name="ALMA"):
        self.fix = self.gps = self.ais = True
        self.sent = 0
        self._send_gps, self._send_ais, self._name = send_gps, send_ais or send_gps, name
        self._stop = threading.Event()
        self._thread = threading.Thread(target=self._sail, daemon=True)
        self._thread.start()

    def _sail(self):
        began_s = int(time.time())
        while not self._stop.wait(1 - time.time() % 1):
            now_s = round(time.time(), 2)
            run_m = 3.09 * (now_s - began_s)
            own = [encode.rmc(now_s, *place(0, run_m), 3.09, 0, valid=self.fix), encode.hdt(0)]
            other = [
                encode.ais_position(
                    211000002, *place(800 - run_m, 800), 3.09, 270, 270, time_s=now_s
                ),
                *encode.ais_static(211000002, self._name, 80, 12),
            ]
            for on, send, lines in (
                (self.gps, self._send_gps, own),
                (self.ais, self._send_ais, other),
            ):
                if on:
                    send("".join(f"{line}\r\n" for line in lines).encode())
                    self.sent += len(lines)

    def close(self):
        self._stop.set()
        self._thread.join()


class SerialPort(Closing):
    """A pty behind a link, as /dev/serial/by-id has for a USB adapter."""

    def __init__(self, path):
        self.path, self.far_end = path, None
        self._lock = threading.Lock()

    def plug(self):
        self.far_end, near_end = os.openpty()
        tty.setraw(near_end)
        os.set_blocking(self.far_end, False)
        self.path.symlink_to(os.ttyname(near_end))
        os.close(near_end)
        return self

    def send(self, data):
        with self._lock, suppress(OSError):
            if self.far_end is not None:
                os.write(self.far_end, data)

    def close(self):
        with self._lock:
            if self.far_end is not None:
                self.path.unlink()
                os.close(self.far_end)
            self.far_end = None


class Mosquitto(Closing):
    def __init__(self, folder, settings="listener {port} 127.0.0.1\nallow_anonymous true"):
        self.port, self.process = free_port(), None
        self.url = f"mqtt://{HOST}:{self.port}"
        self._path = folder / "mosquitto.conf"
        # As root it would become a user who cannot read the test's files.
        self._path.write_text(f"user root\n{settings.replace('{port}', str(self.port))}\n")

    def start(self):
        self.process = subprocess.Popen([MOSQUITTO, "-c", self._path], stderr=subprocess.DEVNULL)
        until(self._listening)
        return self

    def _listening(self):
        assert self.process.poll() is None, "mosquitto refused its settings"
        with socket.socket() as probe:
            return probe.connect_ex((HOST, self.port)) == 0

    def close(self):
        if self.process:
            self.process.kill()
            self.process.wait()


class Message(NamedTuple):
    topic: str
    body: Any
    arrived_s: float
    retained: bool


class Subscriber(Closing):
    def __init__(self, port, topic="ferrypilot/#", login=None):
        self.messages = []
        subscribed = threading.Event()
        self.client = paho.Client(paho.CallbackAPIVersion.VERSION2)
        self.client.on_connect = lambda client, *_: client.subscribe(topic)
        self.client.on_subscribe = lambda *_: subscribed.set()
        self.client.on_message = self._hear
        self.client.reconnect_delay_set(1, 1)
        if login:
            self.client.username_pw_set(*login)
        self.client.connect(HOST, port)
        self.client.loop_start()
        assert subscribed.wait(PATIENCE_S)

    def _hear(self, _client, _data, message):
        text = message.payload.decode()
        body = json.loads(text) if text.startswith('{"schema"') else text
        self.messages.append(
            Message(message.topic.split("/")[-1], body, time.time(), message.retain)
        )

    def bodies(self, topic):
        return [message.body for message in list(self.messages) if message.topic == topic]

    def next(self, topic, wanted=lambda part: True, after_s=0.0):
        """The first body on a topic, for a slice later than `after_s`, whose part is wanted."""

        def look():
            fits = (
                b for b in self.bodies(topic) if utc_s(b["time"]) > after_s and wanted(b[topic])
            )
            return next(fits, None)

        return until(look)

    def command(self, retain=False, **content):
        self.client.publish("ferrypilot/command", json.dumps(content), qos=1, retain=retain)

    def close(self):
        self.client.disconnect()
        self.client.loop_stop()


class Daemon(Closing):
    """`ferrypilot run` on free ports, listening on UDP `port`, with this class as its systemd."""

    def __init__(self, folder, settings=VESSEL, mqtt="embedded_port = 0", command=FERRYPILOT):
        self.port = free_port(socket.SOCK_DGRAM)
        self.config, self.log_path = folder / "ferry.toml", folder / "daemon.log"
        self.recordings = folder / "ferry.state" / "recordings"
        self.config.write_text(
            f'{settings}\n[[inputs]]\nname = "net"\nurl = "udp://{HOST}:{self.port}"\n'
            f'[mqtt]\n{mqtt}\n[display]\nlisten = "{HOST}:0"\n'
        )
        self.command, self.process = command, None
        self._systemd = socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM)
        self._systemd.bind("")
        self.notices = []
        threading.Thread(target=self._hear_notices, daemon=True).start()

    def _hear_notices(self):
        with suppress(OSError):
            while notice := self._systemd.recv(4096):
                self.notices.extend(notice.decode().split("\n"))

    def start(self, *options, **environment):
        environment["NOTIFY_SOCKET"] = "@" + self._systemd.getsockname()[1:].decode()
        with self.log_path.open("w") as log:
            self.process = subprocess.Popen(
                [*self.command, "run", "--config", self.config, *options],
                stderr=log,
                env=os.environ | environment,
            )
        ready = until(self._ready)
        self.url, self.broker_port = ready["display"], int(ready["broker"].rpartition(":")[2])
        return self

    def _ready(self):
        assert self.process.poll() is None, self.log_path.read_text()
        return next((entry for entry in self.log() if entry["event"] == "ready"), None)

    def log(self):
        lines = self.log_path.read_text().split("\n")[:-1]
        return [json.loads(line) for line in lines if line.startswith("{")]

    def shown(self):
        """The record on the display."""
        with urllib.request.urlopen(f"{self.url}api/live", timeout=PATIENCE_S) as answer:
            return json.load(answer)["record"]

    def stop(self):
        self.process.send_signal(signal.SIGTERM)
        return self.process.wait(PATIENCE_S)

    def kill(self):
        self.process.kill()
        self.process.wait()

    def close(self):
        if self.process:
            self.kill()
        self._systemd.shutdown(socket.SHUT_RD)
        self._systemd.close()
