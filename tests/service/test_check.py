import asyncio
import json
import socket
import subprocess
import termios

import pytest

from onboard.config import Settings
from onboard.config.sensors import Input
from onboard.service import check
from tests.support.service import (
    FERRYPILOT,
    HOST,
    MOSQUITTO,
    VESSEL,
    Bridge,
    Mosquitto,
    SerialPort,
    free_port,
    place,
    udp,
)


@pytest.fixture
def water(tmp_path):
    corners = [(-500, -880), (2600, -880), (2600, 3100), (-500, 3100), (-500, -880)]
    ring = [place(*corner)[::-1] for corner in corners]
    (path := tmp_path / "water.geojson").write_text(
        json.dumps({"type": "Polygon", "coordinates": [ring]})
    )
    return path


def run_check(folder, url, nmea_url):
    (config := folder / "ferry.toml").write_text(
        f'{VESSEL}water = "water.geojson"\n[mqtt]\nurl = "{url}"\n[display]\nlisten = "{HOST}:0"\n'
        f'[[inputs]]\nname = "bridge"\nurl = "{nmea_url}"'
    )
    command = [*FERRYPILOT, "check", "--config", config]
    return subprocess.run(command, capture_output=True, text=True, timeout=120)


def test_a_sound_installation(tmp_path, water, need):
    need(MOSQUITTO, "mosquitto")
    port = free_port(socket.SOCK_DGRAM)
    with Mosquitto(tmp_path).start() as broker, Bridge(udp(port)):
        run = run_check(tmp_path, broker.url, f"udp://{HOST}:{port}")
    assert (run.returncode, run.stderr) == (0, ""), run.stdout
    found = dict(line[6:].split(": ", 1) for line in run.stdout.splitlines())
    assert found["terminal North"] == "lies in the water"
    assert found["terminal South"] == "lies 20 m from the water, within the arrival radius"
    assert found["broker"].endswith("answers")
    rates = dict(part.removesuffix("/s").split() for part in found["input bridge"].split(", "))
    assert float(rates["VDM"]) == pytest.approx(3 * float(rates["RMC"]), rel=0.3)
    assert found["targets"] == "1 tracked"


def test_a_wrong_baud_rate_and_an_absent_broker(tmp_path, water):
    def send_at_9600(data):
        matched = termios.tcgetattr(port.far_end)[4] == termios.B9600
        port.send(data if matched else b"\xf8\x80\xfe\x98\n" * 5)

    with SerialPort(tmp_path / "gps").plug() as port, Bridge(send_at_9600):
        run = run_check(tmp_path, f"mqtt://{HOST}:{free_port()}", f"serial://{port.path}")
    assert run.returncode == 1
    assert "bytes but no valid sentences at 38400 baud; it reads at 9600" in run.stdout
    assert "Connection refused" in run.stdout
    assert run.stderr == "ferrypilot: not ready: see broker, input bridge, own ship\n"


def test_terminals_on_land(water):
    inland, afloat = place(-800, 0), place(0, 0)
    terminals = [
        {"name": "A", "lat": inland[0], "lon": inland[1]},
        {"name": "B", "lat": afloat[1], "lon": afloat[0]},
    ]
    found = list(check.check_route(Settings(route={"water": water, "terminals": terminals})))
    assert found == [
        ("FAULT", "terminal A", "lies 300 m outside the water"),
        ("FAULT", "terminal B", "lies outside the water: its lat and lon are swapped"),
    ]


def test_a_corrupt_model(tmp_path):
    (tmp_path / "model.onnx").write_text("not a model")
    policy, pattern = check.check_models(Settings(models={"policy": tmp_path}))
    assert (policy.verdict, pattern.verdict) == ("FAULT", "ok")
    assert "corrupt" in policy.text


def test_a_port_that_the_daemon_holds():
    with socket.socket(type=socket.SOCK_DGRAM) as taken:
        taken.bind((HOST, 0))
        settings = Settings(inputs=[Input(url=f"udp://{HOST}:{taken.getsockname()[1]}")])
        found = asyncio.run(check.check_inputs(settings, 0))
    assert "if the daemon is running, stop it first" in found[0].text
