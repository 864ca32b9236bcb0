import gzip
import json
import queue
import shutil
import subprocess
import sys
import threading

import pytest

from onboard.assets import REPLAY
from onboard.config import Settings
from onboard.config.service import Mqtt
from onboard.events import Command, Line
from onboard.feeds import recording
from onboard.nmea import encode
from onboard.replay import playback
from onboard.replay.mqtt import replay_broker
from onboard.text import printable
from tests.support.engine import START_S, River, Vessel, ferrypilot
from tests.support.service import Mosquitto, Subscriber, free_port, until


@pytest.fixture(scope="module")
def river():
    river = River(Vessel(0, 200, 0, 10), Vessel(700, 900, 270, 10, "ALICE"), route=["North"])
    river.run(62)
    return river


@pytest.fixture(scope="module")
def files(river, tmp_path_factory):
    return river.save(tmp_path_factory.mktemp("replay"))


def records(result):
    assert result.returncode == 0, result.stderr
    return [json.loads(line) for line in result.stdout.splitlines()]


def test_json_lines_are_the_engines_slices_and_the_same_every_time(river, files):
    log, config = files
    first = ferrypilot("replay", log, "--config", config, "--jsonl")
    piped = ferrypilot("replay", "-", "--config", config, "--jsonl", input=log.read_text())
    assert first.stdout == piped.stdout
    assert records(first) == json.loads(json.dumps(river.records))
    assert [record["time"][14:19] for record in river.records[:2]] == ["00:00", "00:05"]


def test_a_master_who_never_saw_the_advice_is_advised_all_the_way_without_a_fault():
    log, config = REPLAY / "demo" / "crossing.nmea.gz", REPLAY / "demo" / "ferry.toml"
    slices = records(ferrypilot("replay", log, "--config", config, "--jsonl"))
    assert not any(record["health"]["faults"] for record in slices)
    assert sum(bool(record["advice"]) for record in slices) > len(slices) / 2
    assert slices[-1]["route"]["berth"] == "Paulus Hook"
    for record in filter(lambda record: record["advice"], slices):
        advice = record["advice"]
        # Her speed is the master's choice, and no sign of a current.
        assert advice["current"] is None or advice["current"]["drift_kn"] < 0.3
        assert abs(advice["change_deg"]) <= 5 or "stand on" not in advice["reason"]
        named = [t for t in record["targets"] if (t["name"] or str(t["mmsi"])) in advice["reason"]]
        assert all(target["range_m"] < 1500 for target in named)


def test_a_terminal_with_no_degree_sign_still_gets_the_orders(files, monkeypatch):
    monkeypatch.setenv("PYTHONIOENCODING", "ascii")
    result = ferrypilot("replay", files[0], "--config", files[1])
    assert result.returncode == 0, result.stderr
    assert "pass astern of ALICE" in result.stdout


def test_a_slice_is_flushed_on_the_next_seconds_line_without_waiting_for_more(river):
    command = [sys.executable, "-m", "onboard", "replay", "-", "--jsonl"]
    with subprocess.Popen(
        command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
    ) as pilot:
        answers = queue.Queue()
        threading.Thread(target=lambda: answers.put(pilot.stdout.readline()), daemon=True).start()
        last = next(at for at, line in enumerate(river.log) if f"c:{START_S + 1}" in line)
        pilot.stdin.write("".join(river.log[: last + 1]))
        pilot.stdin.flush()
        try:
            assert json.loads(answers.get(timeout=120))["time"] == "2026-06-01T12:00:00Z"
        finally:
            pilot.kill()


def test_the_summary_tells_the_story(river, files):
    log, config = files
    text = ferrypilot("replay", log, "--config", config).stdout
    assert f"12:00:00  order           {river.records[0]['advice']['text']}" in text
    sounded = next(r for r in river.records if any(alert["audible"] for alert in r["alerts"]))
    assert f"{sounded['time'][11:19]}  warning         {sounded['alerts'][0]['text']}" in text
    assert "2026-06-01 12:00:00 to 2026-06-01 12:01:00 UTC" in text
    assert "60 m by 12 m, from the settings" in text


def test_it_says_whose_size_it_took(files):
    assert "79 m by 14 m, the paper's" in ferrypilot("replay", files[0], "--jsonl").stderr


def test_a_shore_log_lacks_own_ship_until_an_mmsi_is_given(river, tmp_path):
    log = tmp_path / "shore.nmea"
    log.write_text("".join(line for line in river.log if "AIVDM" in line))
    blind = ferrypilot("replay", log, "--jsonl")
    assert "No own ship" in blind.stderr
    assert {record["handover"]["state"] for record in records(blind)} == {"unavailable"}
    last = records(ferrypilot("replay", log, "--jsonl", "--mmsi", 366_000_001))[-1]
    assert (last["own"]["cog_deg"], last["own"]["length_m"], last["targets"]) == (270, 40, [])


def test_a_recording_brings_its_settings_and_commands_unless_config_is_given(river, tmp_path):
    settings, text = Settings(**river.tables), []
    for line in river.log:
        stamp_s = int(line[3:13])
        text.append(recording.encode(Line("gps", line.rsplit("\\", 1)[1].strip(), None, stamp_s)))
    text.insert(len(text) // 2, recording.encode(Command("take_over")))
    path = tmp_path / "recording.nmea.gz"
    header = recording.header("run", settings, models={"policy": "0123"})
    path.write_bytes(gzip.compress(header + b"".join(text)))
    result = ferrypilot("replay", path, "--jsonl")
    first, *_, last = records(result)
    assert first["advice"] is not None
    assert (last["route"]["destination"], last["handover"]["state"]) == ("North", "manual")
    assert "recorded with policy model 0123" in result.stderr
    (tmp_path / "bare.toml").touch()
    bare = records(ferrypilot("replay", path, "--jsonl", "--config", tmp_path / "bare.toml"))
    assert bare[0]["route"]["terminals"] == []


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["absent.nmea"], "absent.nmea: no such file"),
        (["untimed.nmea"], "No time"),
        (["LOG", "--speed", "0"], "--speed"),
        (["LOG", "--display", "--jsonl"], "--display"),
        (["LOG", "--mqtt", "http://127.0.0.1"], "mqtt://HOST:PORT"),
        (["LOG", "--csv", "untimed.nmea"], "untimed.nmea is not an earlier result"),
        (["LOG", "--csv", "absent/out.csv"], "absent/out.csv: No such file"),
    ],
)
def test_bad_input_gets_one_line_and_harms_no_file(files, tmp_path, words, message):
    untimed = encode.ais_position(1, 40, -74, 1, 90) + "\n"
    (tmp_path / "untimed.nmea").write_text(untimed)
    result = ferrypilot("replay", *(files[0] if w == "LOG" else w for w in words), cwd=tmp_path)
    assert result.returncode == 1
    assert message in result.stderr
    assert (result.stderr.count("\n"), result.stdout) == (1, "")
    assert [path.read_text() for path in tmp_path.iterdir()] == [untimed]


def test_pacing_gives_each_slice_its_share_of_real_time(monkeypatch):
    now = [100.0]
    monkeypatch.setattr(playback.time, "monotonic", lambda: now[0])
    monkeypatch.setattr(playback.time, "sleep", lambda seconds: now.append(now.pop() + seconds))
    assert [now[0] for _ in playback.paced(range(3), speed=10)] == [100, 100.5, 101]


def test_outside_text_cannot_drive_the_terminal():
    assert printable("A\x1b[2J\r\n°") == "A?[2J??°"


def test_the_live_brokers_password_goes_to_no_other(tmp_path):
    live = Mqtt(url="mqtt://127.0.0.1:1", credentials_file=tmp_path / "secret")
    assert replay_broker("mqtt://127.0.0.1:1", live).credentials_file == tmp_path / "secret"
    assert replay_broker("mqtt://127.0.0.1:2", live).credentials_file is None


def test_a_replay_publishes_every_slice_under_its_own_prefix(river, files, tmp_path, need):
    need(shutil.which("mosquitto"), "mosquitto")
    with Mosquitto(tmp_path).start() as broker, Subscriber(broker.port, "#") as client:
        live = []
        client.client.message_callback_add("ferrypilot/#", lambda *message: live.append(message))
        result = ferrypilot("replay", files[0], "--config", files[1], "--mqtt", broker.url)
        until(lambda: "offline" in client.bodies("status"))
        advice = client.bodies("advice")
    assert (result.returncode, live) == (0, [])
    assert "under ferrypilot-replay/" in result.stderr
    assert [message["time"] for message in advice] == [record["time"] for record in river.records]
    absent = ferrypilot("replay", files[0], "--mqtt", f"mqtt://127.0.0.1:{free_port()}")
    assert (absent.returncode, absent.stderr.count("\n")) == (1, 1)
