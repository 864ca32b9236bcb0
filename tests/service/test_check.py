import asyncio
import json
import socket
import subprocess
import termios

import pytest

from onboard.config import Settings
from onboard.config.sensors import Input
from onboard.events import Line
from onboard.nmea import encode
from onboard.picture.lookout import Lookout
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

START_S = 1_780_315_200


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
    command = [*FERRYPILOT, "check", "--config", config, "--seconds", "3"]
    return subprocess.run(command, capture_output=True, text=True, timeout=120)


def test_a_sound_installation(tmp_path, water, need):
    need(MOSQUITTO, "mosquitto")
    port = free_port(socket.SOCK_DGRAM)
    with Mosquitto(tmp_path).start() as broker, Bridge(udp(port)):
        run = run_check(tmp_path, broker.url, f"udp://{HOST}:{port}")
    assert (run.returncode, run.stderr) == (0, ""), run.stdout
    found = dict(line[6:].split(": ", 1) for line in run.stdout.splitlines() if ": " in line)
    assert found["terminal North"] == "lies in the water"
    assert found["terminal South"] == "lies 20 m from the water, within the arrival radius"
    assert found["broker"].endswith("passes our messages on")
    address, carried = found["input bridge"].split(": ")
    assert address == f"udp://{HOST}:{port}"
    rates = dict(part.removesuffix("/s").split() for part in carried.split(", "))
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
    assert run.stderr == "ferrypilot: not ready: see broker, input bridge, own ship, targets\n"


def listened(ship=None, terminal=None, compass_deg=0, speed_mps=4.0, other_ships=True):
    """The lines that `check` gives after 30 s of a ferry going north."""
    lat, lon = terminal or place(0, 3000)
    ship = {"mmsi": 211000001, "length_m": 60, "beam_m": 12} | (ship or {})
    lookout = Lookout(
        Settings(ship=ship, route={"terminals": [{"name": "A", "lat": lat, "lon": lon}]})
    )
    scenes = []
    for time_s in range(START_S, START_S + 32):
        fix = *place(0, speed_mps * (time_s - START_S)), speed_mps, 0
        lines = [encode.rmc(time_s, *fix), encode.hdt(compass_deg)]
        lines.append(encode.ais_position(211000001, *fix, compass_deg, own=True))
        lines += [encode.ais_position(211000002, *place(900, 900), 0, 0)] * other_ships
        scenes += [s for text in lines for s in lookout.feed(Line("gps", text, None, time_s))]
    return list(check.judge_sensors(scenes[-1], 30))


def test_sound_sensors_pass_and_a_compass_at_rest_is_not_vouched_for():
    assert [finding.verdict for finding in listened()] == ["ok"] * 3
    assert ("note", "compass") in [finding[:2] for finding in listened(speed_mps=0.0)]


@pytest.mark.parametrize(
    ("installed", "part", "words"),
    [
        ({"terminal": place(0, 3000)[::-1]}, "own ship", "lat and lon are swapped"),
        ({"ship": {"gps_to_bow_m": 75}}, "own ship", "ship.gps_to_bow_m = 75"),
        ({"compass_deg": 90}, "compass", "90° off the track"),
        ({"other_ships": False}, "targets", "no other ship's AIS (VDM)"),
    ],
)
def test_the_integrity_monitor_finds_a_bad_installation(installed, part, words):
    (fault,) = [finding for finding in listened(**installed) if finding.verdict == "FAULT"]
    assert fault.part == part
    assert words in fault.text


def test_it_names_the_settings_that_run_would_refuse():
    settings = Settings(route={"terminals": [{"name": "A", "lat": 1, "lon": 1}]})
    no_input, guessed = check.check_settings(settings)
    assert "[[inputs]]" in no_input.text
    assert "service_speed_kn, turn_rate_deg_s, acceleration_mps2" in guessed.text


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
