"""The real process at its ordinary work."""

import gzip
import json
import socket
import subprocess
from itertools import pairwise

import psutil
import pytest

from onboard.feeds.recording import recorded_slices
from onboard.nmea.encode import SIMULATED_TAG
from onboard.outputs.mqtt import PARTS
from tests.support.service import (
    FERRYPILOT,
    HOST,
    VESSEL,
    Bridge,
    Daemon,
    SerialPort,
    Subscriber,
    udp,
    until,
    utc_s,
)


def test_serial_and_udp_in_advice_out_and_the_recording_replays_it(tmp_path, keep, broker):
    gps = keep(SerialPort(tmp_path / "gps").plug())
    serial = f'[[inputs]]\nurl = "serial://{gps.path}?baud=4800"'
    daemon = keep(Daemon(tmp_path, VESSEL + serial, f'url = "{broker.url}"\ncommands = true'))
    heard = keep(Subscriber(broker.start().port))
    keep(Bridge(gps.send, udp(daemon.port)))
    daemon.start()

    advised = heard.next("advice", lambda advice: advice and advice["passings"])
    assert advised["advice"]["safe"]
    assert utc_s(advised["valid_until"]) - utc_s(advised["time"]) == 10
    (target,) = heard.next("targets", lambda targets: targets and targets[0]["name"])["targets"]
    assert (target["mmsi"], target["name"], target["cpa_grade"]) == (211000002, "ALMA", 1)
    health = heard.next("health", after_s=utc_s(advised["time"]))["health"]
    assert {source["name"]: source["state"] for source in health["sources"]} == {
        "gps": "ok",
        "net": "ok",
    }
    assert health["service"]["recorder"]["state"] == "recording"
    links = psutil.Process(daemon.process.pid).net_connections()
    assert {link.laddr.ip for link in links} == {HOST}
    assert {link.raddr.port for link in links if link.raddr} == {broker.port}

    # A command shows on MQTT within the slice in which it was given.
    alert = heard.next("alerts", lambda alerts: alerts and alerts[0]["audible"])["alerts"][0]
    heard.command(name="acknowledge", value=alert["id"])
    quiet = heard.next("alerts", lambda alerts: alerts and alerts[0]["state"] == "acknowledged")
    same_slice = [body for body in heard.bodies("alerts") if body["time"] == quiet["time"]]
    assert [body["alerts"][0]["audible"] for body in same_slice] == [True, False]
    heard.command(name="economy_weight", value=0.2)
    heard.next("advice", after_s=utc_s(quiet["time"]))

    assert daemon.stop() == 0
    until(lambda: heard.bodies("status") == ["online", "offline"])
    assert daemon.notices[0] == "READY=1"
    assert {entry["level"] for entry in daemon.log()} == {"info"}
    with Subscriber(broker.port) as latecomer:
        assert [(m.body, m.retained) for m in until(lambda: latecomer.messages)] == [
            ("offline", True)
        ]

    (recording,) = daemon.recordings.iterdir()
    assert b"\\s:gps,c:" in gzip.decompress(recording.read_bytes())
    live = list(recorded_slices(recording))
    assert live[-1]["route"]["economy_weight"] == 0.2
    assert daemon.notices.count("WATCHDOG=1") == len(live)
    assert {utc_s(b["time"]) - utc_s(a["time"]) for a, b in pairwise(live)} == {5}
    replay = subprocess.run([*FERRYPILOT, "replay", recording, "--jsonl"], capture_output=True)
    assert [json.loads(line) for line in replay.stdout.splitlines()] == live
    by_time = {record["time"]: record for record in live}
    for part in set(PARTS) - {"health"}:
        assert heard.bodies(part)[0][part] == by_time[heard.bodies(part)[0]["time"]][part]


@pytest.mark.parametrize("trainer", [False, True])
def test_only_a_trainer_takes_simulated_sentences_and_it_never_passes_for_live(
    tmp_path, keep, trainer
):
    daemon = keep(Daemon(tmp_path))
    send, mark = udp(daemon.port), SIMULATED_TAG.encode()
    keep(Bridge(lambda data: send(b"".join(mark + line for line in data.splitlines(True)))))
    daemon.start(*["--trainer"] * trainer)
    heard = keep(Subscriber(daemon.broker_port, f"ferrypilot{'-trainer' * trainer}/#"))
    health = heard.next("health", lambda health: health["rejects"] or health["gps"])["health"]
    assert health["service"]["trainer"] == trainer
    assert (bool(health["gps"]), "simulated" in health["rejects"]) == (trainer, not trainer)
    assert daemon.stop() == 0
    kept = {path.name for path in (tmp_path / "ferry.state").iterdir()}
    assert ("state.json" in kept, (daemon.recordings / "trainer").exists()) == (
        not trainer,
        trainer,
    )


@pytest.mark.parametrize(
    ("kind", "settings", "complaint"),
    [
        (socket.SOCK_DGRAM, "mqtt.embedded_port = 0", "udp://127.0.0.1:{port}: the port is in use"),
        (socket.SOCK_STREAM, "mqtt.embedded_port = {port}", "change mqtt.embedded_port"),
        (socket.SOCK_STREAM, 'mqtt.url = "mqtt://me:secret@127.0.0.1"', "use credentials_file"),
        (socket.SOCK_STREAM, "planner.look_ahead = false", "unchecked advice"),
        (
            socket.SOCK_STREAM,
            'ship.turn_rate_deg_s = 3\nroute.terminals = [{{name = "A", lat = 1, lon = 1}}]',
            "set service_speed_kn, acceleration_mps2 from",
        ),
    ],
)
def test_a_start_that_cannot_work_gets_one_line(tmp_path, kind, settings, complaint):
    with socket.socket(type=kind) as taken:
        taken.bind((HOST, 0))
        if kind == socket.SOCK_STREAM:
            taken.listen()
        port = taken.getsockname()[1]
        config = tmp_path / "ferry.toml"
        config.write_text(
            f'{settings.format(port=port)}\ndisplay.listen = "{HOST}:0"\n'
            f'[[inputs]]\nurl = "udp://{HOST}:{port}"'
        )
        run = subprocess.run(
            [*FERRYPILOT, "run", "--config", config], capture_output=True, text=True, timeout=60
        )
    (line,) = run.stderr.splitlines()
    assert run.returncode == 1
    assert complaint.format(port=port) in line
    assert "secret" not in line
