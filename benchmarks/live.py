"""The real daemon, measured from outside. `run.py` calls these."""

import re
import statistics
import subprocess
import tempfile
import threading
import time
import urllib.request
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import numpy as np
import psutil

from onboard.assets import REPLAY, SYSTEMD
from onboard.commands.demo_shows import SAILS_S
from onboard.feeds.logs import read_logs
from onboard.geo import vector
from onboard.nmea import encode
from tests.support.service import (
    FERRYPILOT,
    HOST,
    Bridge,
    Daemon,
    Mosquitto,
    Subscriber,
    place,
    udp,
    uninstalled,
    until,
    utc_s,
)

DEMO = REPLAY / "demo"
DEMO_VESSEL = (DEMO / "ferry.toml").read_text().replace('"water.', f'"{DEMO}/water.')
VESSELS, RATE_HZ, FLOOD_S, ORDINARY_S = 2000, 750, 100, 60


@contextmanager
def scratch():
    with tempfile.TemporaryDirectory() as folder, ExitStack() as stack:
        yield Path(folder), stack.enter_context


def peak_mb(pid):
    status = Path(f"/proc/{pid}/status").read_text()
    return round(int(re.search(r"VmHWM:\s+(\d+)", status)[1]) * 1024 / 1e6)


def send_paced(timed_lines, port):
    send, began_s = udp(port), time.monotonic()
    for at_s, text in timed_lines:
        time.sleep(max(0, began_s + at_s - time.monotonic()))
        send(f"{text}\r\n".encode())


def demo_lines(seconds):
    lines = [line for line in read_logs([DEMO / "crossing.nmea.gz"]) if line.stamp_s >= SAILS_S]
    timed = ((line.stamp_s - lines[0].stamp_s, line.text) for line in lines)
    return [line for line in timed if line[0] <= seconds]


def start():
    """From exec to READY=1, with both models and the water loaded."""
    figures = {}
    with scratch() as (folder, keep):
        broker = keep(Mosquitto(folder)).start()
        for name, mqtt in ("Mosquitto", f'url = "{broker.url}"'), ("embedded", "embedded_port = 0"):
            times, cpu_times = [], []
            for _ in range(5):
                with Daemon(folder, DEMO_VESSEL, mqtt) as daemon:
                    began_s = time.monotonic()
                    daemon.start()
                    times.append(time.monotonic() - began_s)
                    cpu_times.append(sum(psutil.Process(daemon.process.pid).cpu_times()[:2]))
            figures[f"ready_s, {name}"] = round(statistics.median(times), 2)
            figures[f"ready_cpu_s, {name}"] = round(statistics.median(cpu_times), 2)
    return figures


def watch_display(url):
    """Ask for each slice as the page does."""
    edition = ""
    with suppress(OSError):
        while answer := urllib.request.urlopen(f"{url}api/live?seen={edition}").read():
            edition = re.search(rb'"edition":(\d+)', answer)[1].decode()


def ordinary():
    """The demo crossing, with the recorder, the embedded broker, a subscriber and a page."""
    with scratch() as (folder, keep):
        daemon = keep(Daemon(folder, DEMO_VESSEL)).start()
        heard, process = keep(Subscriber(daemon.broker_port)), psutil.Process(daemon.process.pid)
        threading.Thread(target=watch_display, args=(daemon.url,), daemon=True).start()
        lines, cpu_s = demo_lines(ORDINARY_S), sum(process.cpu_times()[:2])
        send_paced(lines, daemon.port)
        recorded = sum(path.stat().st_size for path in daemon.recordings.iterdir())
        return {
            "targets": len(heard.bodies("targets")[-1]["targets"]),
            "lines_per_s": round(len(lines) / ORDINARY_S, 1),
            "slices_with_advice": sum(bool(body["advice"]) for body in heard.bodies("advice")),
            "percent_of_a_core": round(
                100 * (sum(process.cpu_times()[:2]) - cpu_s) / ORDINARY_S, 2
            ),
            "peak_resident_mb": peak_mb(process.pid),
            "recording_mb_per_day": round(recorded / 1e6 * 86400 / ORDINARY_S),
        }


def flood_lines():
    """Vessels on straight courses at up to 15 kn, spread over a square 12 NM across."""
    chance = np.random.default_rng(1)
    starts = chance.uniform(-11_112, 11_112, (VESSELS, 2))
    speeds, courses = chance.uniform(0, 7.7, VESSELS), chance.uniform(0, 360, VESSELS)
    velocities = vector(speeds, courses)
    for count in range(RATE_HZ * FLOOD_S):
        at_s, n = count / RATE_HZ, count % VESSELS
        where = place(*(starts[n] + velocities[n] * at_s))
        yield at_s, encode.ais_position(212_000_000 + n, *where, speeds[n], courses[n], courses[n])


def flood():
    """One message to a datagram, with the ferry under way and advised."""
    lines = list(flood_lines())
    with scratch() as (folder, keep):
        broker = keep(Mosquitto(folder)).start()
        daemon = keep(Daemon(folder, mqtt=f'url = "{broker.url}"')).start()
        heard, process = keep(Subscriber(broker.port)), psutil.Process(daemon.process.pid)
        keep(Bridge(udp(daemon.port))).ais = False
        heard.next("advice", bool)
        began_s, cpu_s = time.time(), sum(process.cpu_times()[:2])
        send_paced(lines, daemon.port)
        ended_s, cpu_s = time.time(), sum(process.cpu_times()[:2]) - cpu_s
        last = heard.next("health", after_s=ended_s + 1)["health"]
        during = [
            message
            for message in heard.messages
            if message.topic != "status" and began_s < utc_s(message.body["time"]) <= ended_s
        ]
        slice_ms = [m.body["health"]["service"]["slice_ms"] for m in during if m.topic == "health"]
        return {
            "messages_per_s": round(len(lines) / (ended_s - began_s)),
            "targets": len(heard.bodies("targets")[-1]["targets"]),
            "messages_lost": len(lines) - last["sources"][0]["sentences"]["VDM"],
            "slices": len(slice_ms),
            "slices_with_advice": sum(bool(m.body.get("advice")) for m in during),
            "late_slices": last["service"]["late_slices"],
            "slice_median_ms": round(statistics.median(slice_ms), 1),
            "slice_p99_ms": round(float(np.percentile(slice_ms, 99)), 1),
            "worst_delay_to_subscriber_s": round(
                max(m.arrived_s - utc_s(m.body["time"]) for m in during), 2
            ),
            "percent_of_a_core": round(100 * cpu_s / (ended_s - began_s), 1),
            "peak_resident_mb": peak_mb(process.pid),
        }


def network():
    """Every IP address that the process binds, connects or sends to, from start to stop."""
    with scratch() as (folder, keep):
        broker, trace = keep(Mosquitto(folder)).start(), folder / "trace"
        calls = "trace=bind,connect,sendto,sendmsg,sendmmsg"
        strace = ("strace", "-D", "-f", "--seccomp-bpf", "-e", calls, "-o", trace, *FERRYPILOT)
        daemon = keep(Daemon(folder, DEMO_VESSEL, f'url = "{broker.url}"', strace)).start()
        heard = keep(Subscriber(broker.port))
        send_paced(demo_lines(10), daemon.port)
        heard.next("advice", bool)
        daemon.stop()
        until(lambda: "exited" in trace.read_text())
        found = re.findall(r'(\w+)\(.*AF_INET.*htons\((\d+)\).*?"(.*?)"', trace.read_text())
        configured = {
            ("bind", str(daemon.port), HOST): "input",
            ("bind", "0", HOST): "display",
            ("connect", str(broker.port), HOST): "broker",
            ("bind", "0", "0.0.0.0"): "broker",  # paho picks its own end before it connects
        }
        return {
            "configured_addresses_used": sorted({configured[f] for f in found if f in configured}),
            "other_addresses": sorted(set(found) - set(configured)),
        }


def systemd():
    def analyze(*words):
        return subprocess.run(["systemd-analyze", *words], capture_output=True, text=True)

    with scratch() as (folder, _):
        units = [Path(folder, unit.name) for unit in SYSTEMD.glob("*.service")]
        for unit in units:
            unit.write_text(uninstalled(SYSTEMD / unit.name))
        verified = analyze("verify", "--recursive-errors=no", *units)
    report = analyze("security", "--offline=true", SYSTEMD / "ferrypilot.service").stdout
    return {
        "verify": verified.stderr.strip() or "clean",
        "security_exposure": float(re.search(r"exposure level for \S+ ([\d.]+)", report)[1]),
    }
