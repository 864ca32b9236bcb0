"""The fault suite. Deadlines are in slice times, which a busy machine does not stretch."""

import shutil
import signal
import socket
import subprocess
import sys
import time
from pathlib import Path
from urllib.parse import urlsplit

import pytest

from onboard.assets import MODELS
from onboard.events import SLICE_S, VALID_FOR_S, Line
from onboard.feeds.recording import read_recording, recorded_slices
from onboard.replay.playback import Playback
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

TWO_SLICES_S = 2 * SLICE_S
SABOTAGED = Path(__file__).parents[1] / "support" / "sabotaged.py"


def within_two_slices(heard, topic, wanted, detectable_s=None):
    """Call it as the fault begins or clears. Gives the first message that shows it."""
    now_s = time.time()
    body = heard.next(topic, wanted, after_s=now_s)
    assert utc_s(body["time"]) <= (detectable_s or now_s) + TWO_SLICES_S
    return body


def advice_at(heard, body):
    return heard.next("advice", after_s=utc_s(body["time"]) - 1)["advice"]


def unavailable(handover):
    return handover["state"] == "unavailable"


def advice_returns(heard):
    return heard.next("advice", bool, after_s=time.time())


def assert_nothing_stale(heard):
    advised = [message for message in heard.messages if message.topic == "advice"]
    assert all(m.arrived_s < utc_s(m.body["valid_until"]) for m in advised)


def alert_named(heard, name):
    body = heard.next("alerts", lambda alerts: name in [alert["id"] for alert in alerts])
    return next(alert for alert in body["alerts"] if alert["id"] == name)


def assert_replays_exactly(daemon):
    paths = sorted(daemon.recordings.iterdir())
    live = [record for path in paths for record in recorded_slices(path)]
    replayed = {item.record["time"]: item.record for item in Playback([daemon.recordings])}
    assert [replayed.get(record["time"]) for record in live] == live


def source(health, name):
    return next(row for row in health["sources"] if row["name"] == name)


@pytest.fixture
def under_way(keep):
    def start(daemon, **environment):
        bridge = keep(Bridge(udp(keep(daemon).port)))
        heard = keep(Subscriber(daemon.start(**environment).broker_port))
        return bridge, heard

    return start


def test_inputs_fail_one_by_one_and_the_watchdog_is_still_fed(tmp_path, keep):
    gps = keep(SerialPort(tmp_path / "gps"))
    daemon = keep(Daemon(tmp_path, f'{VESSEL}[[inputs]]\nurl = "serial://{gps.path}"'))
    bridge = keep(Bridge(gps.send, udp(daemon.port)))
    heard = keep(Subscriber(daemon.start().broker_port))
    absent = source(heard.next("health")["health"], "gps")
    assert (absent["state"], absent["detail"]) == ("down", "No such file or directory")
    gps.plug()
    advice_returns(heard)

    bridge.ais, ais_stopped_s = False, time.time()
    gps.close()
    unplugged_s = time.time()
    within_two_slices(heard, "health", lambda health: source(health, "gps")["state"] == "down")
    assert advice_at(heard, within_two_slices(heard, "handover", unavailable, unplugged_s)) is None
    gps.plug()
    advice_returns(heard)

    bridge.fix = False
    lost = within_two_slices(heard, "handover", unavailable)
    assert "fix" in lost["handover"]["reason"]
    assert advice_at(heard, lost) is None

    bridge.gps = False  # now nothing at all arrives
    fed = daemon.notices.count("WATCHDOG=1")
    within_two_slices(heard, "health", lambda health: health["ais_silent"], ais_stopped_s + 30)
    heard.next("alerts", lambda alerts: "ais_silent" in [alert["id"] for alert in alerts])
    until(lambda: daemon.notices.count("WATCHDOG=1") > fed)

    bridge.gps = bridge.fix = bridge.ais = True
    within_two_slices(heard, "health", lambda health: not health["ais_silent"])
    heard.next("advice", bool, after_s=utc_s(lost["time"]))
    times = sorted({utc_s(body["time"]) for body in heard.bodies("advice")})
    assert times == [times[0] + SLICE_S * n for n in range(len(times))]
    assert_nothing_stale(heard)


def test_broker_absent_killed_and_frozen(tmp_path, keep, broker):
    daemon = keep(Daemon(tmp_path, mqtt=f'url = "{broker.url}"'))
    keep(Bridge(udp(daemon.port)))
    daemon.start()

    def shown_down():
        record = daemon.shown()
        return record and record["health"]["service"]["broker"]["state"] == "down" and record

    until(lambda: (record := shown_down()) and record["advice"])
    until(lambda: "service:broker" in [a["id"] for a in (shown_down() or {}).get("alerts", ())])
    heard = keep(Subscriber(broker.start().port))
    heard.next("advice", bool)

    broker.close()
    broker.start()
    advice_returns(heard)

    broker.process.send_signal(signal.SIGSTOP)
    frozen_s = time.time()
    assert utc_s(until(shown_down)["time"]) <= frozen_s + SLICE_S + TWO_SLICES_S
    until(lambda: time.time() > frozen_s + SLICE_S + VALID_FOR_S)  # long enough to go stale
    broker.process.send_signal(signal.SIGCONT)
    advice_returns(heard)
    until(lambda: heard.bodies("status")[-1] == "online")
    assert_nothing_stale(heard)


def test_a_slice_that_raises_or_hangs(tmp_path, under_way):
    daemon = Daemon(tmp_path, command=(sys.executable, SABOTAGED))
    _, heard = under_way(daemon, SABOTAGE=str(tmp_path))
    heard.next("advice", bool)

    (tmp_path / "raise").touch()
    failed = within_two_slices(heard, "handover", unavailable)
    assert "ZeroDivisionError" in failed["handover"]["reason"]
    assert advice_at(heard, failed) is None

    (tmp_path / "raise").rename(tmp_path / "stall")
    until((tmp_path / "stalled").exists)
    stalled_s, fed = time.time(), daemon.notices.count("WATCHDOG=1")
    until(lambda: time.time() > stalled_s + VALID_FOR_S + 1)
    assert daemon.notices.count("WATCHDOG=1") == fed
    assert daemon.shown() is None
    (recording,) = daemon.recordings.iterdir()
    read = [e.clock_s for e in read_recording(recording) if isinstance(e, Line)]
    assert read[-1] > stalled_s + SLICE_S  # reading and recording went on meanwhile

    (tmp_path / "stall").unlink()
    heard.next("advice", bool, after_s=stalled_s)
    assert heard.next("health", after_s=stalled_s)["health"]["service"]["late_slices"] >= 1
    assert_nothing_stale(heard)


def test_the_clock_steps_and_a_browser_stalls(tmp_path, keep, under_way, need):
    library = need(
        next(Path("/usr/lib").glob("*/faketime/libfaketimeMT.so.1"), None), "libfaketime"
    )
    (step := tmp_path / "step").write_text("+0")
    daemon = Daemon(tmp_path)
    _, heard = under_way(
        daemon,
        LD_PRELOAD=str(library),
        FAKETIME_TIMESTAMP_FILE=str(step),
        FAKETIME_CACHE_DURATION="1",
        FAKETIME_DONT_FAKE_MONOTONIC="1",
        FAKETIME_FORCE_MONOTONIC_FIX="0",
    )
    # It asks without end and never reads an answer.
    browser = keep(socket.create_connection((HOST, urlsplit(daemon.url).port)))
    browser.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 1024)
    last = heard.next("advice", bool)
    browser.send(f"GET /api/live HTTP/1.1\r\nHost: {HOST}\r\n\r\n".encode() * 1000)

    for offset in ("+3d", "-400d"):
        step.write_text(offset)
        body = heard.next("targets", after_s=utc_s(last["time"]))
        assert utc_s(body["time"]) == utc_s(last["time"]) + SLICE_S
        assert body["targets"][0]["age_s"] < SLICE_S
        assert advice_at(heard, body)
        last = body
    assert daemon.shown()["advice"]
    assert daemon.stop() == 0
    assert utc_s(daemon.log()[-1]["timestamp"]) < time.time() - 399 * 86400  # it really stepped
    assert_nothing_stale(heard)


def test_a_corrupt_model_and_a_full_disk(tmp_path, under_way, need):
    need(subprocess.run(["unshare", "-rm", "true"]).returncode == 0, "a mount namespace")
    model = Path(shutil.copytree(MODELS / "policy", tmp_path / "policy")) / "model.onnx"
    model.write_bytes(model.read_bytes()[:1000])
    (state := tmp_path / "ferry.state").mkdir()
    small_disk = ("unshare", "-rm", "sh", "-c", 'mount -t tmpfs -o size=1m none "$0" && exec "$@"')
    daemon = Daemon(
        tmp_path,
        f'{VESSEL}[models]\npolicy = "policy"',
        "embedded_port = 0\ncommands = true",
        (*small_disk, state, *FERRYPILOT),
    )
    _, heard = under_way(daemon)
    refused = heard.next("handover", lambda handover: "corrupt" in handover["reason"])
    assert unavailable(refused["handover"])
    assert advice_at(heard, refused) is None
    assert heard.next("targets", bool)["targets"][0]["mmsi"] == 211000002

    disk = Path(f"/proc/{daemon.process.pid}/root{state}")
    until((disk / "state.json").exists)
    until(lambda: any(recorded_slices(min((disk / "recordings").iterdir()))))
    with pytest.raises(OSError, match="No space"):
        (disk / "filler").write_bytes(bytes(2_000_000))
    shutil.copy(MODELS / "policy" / "model.onnx", model)
    within_two_slices(heard, "advice", bool)

    def recorder_is(state):
        return lambda health: health["service"]["recorder"]["state"] == state

    full = heard.next("health", recorder_is("failed"))
    assert full["health"]["service"]["recorder"]["detail"] == "No space left on device"
    assert advice_at(heard, full)
    alert = alert_named(heard, "service:recorder")
    assert (alert["priority"], alert["audible"]) == ("warning", True)
    assert "No space left on device" in alert["text"]
    heard.command(name="take_over")
    until(lambda: "take_over" in (disk / "state.json").read_text())

    (disk / "filler").unlink()
    within_two_slices(heard, "health", recorder_is("recording"))
    before, after = sorted((disk / "recordings").iterdir())
    assert next(recorded_slices(before))["handover"]["state"] == "unavailable"
    assert next(read_recording(after)).origin == "memory"


def test_sigkill_and_restart_in_mid_crossing(tmp_path, broker, under_way):
    daemon = Daemon(tmp_path, mqtt=f'url = "{broker.start().url}"\ncommands = true')
    bridge, heard = under_way(daemon)
    heard.next("advice", bool)
    heard.command(name="destination", value="East")
    heard.command(name="take_over")
    heard.next("handover", lambda handover: handover["state"] == "manual")
    (recording,) = daemon.recordings.iterdir()
    until(lambda: any(getattr(e, "name", "") == "take_over" for e in read_recording(recording)))

    bridge.ais = False  # so whatever is known of her after the restart was taken up
    daemon.kill()
    killed_s = time.time()
    until(lambda: heard.bodies("status")[-1] == "offline")
    daemon.start()
    first = heard.next("handover", after_s=killed_s)
    assert first["handover"]["taken_over"]
    assert advice_at(heard, first) is None
    (target,) = heard.next("targets", after_s=killed_s)["targets"]
    assert (target["name"], target["length_m"], target["cog_deg"]) == ("ALMA", 80, 270)
    assert heard.bodies("status")[-1] == "online"
    bridge.ais = True
    heard.command(name="hand_back")
    advice_returns(heard)
    route = daemon.shown()["route"]
    assert (route["destination"], route["destination_from"]) == ("East", "navigator")

    assert daemon.stop() == 0
    assert_replays_exactly(daemon)


def test_a_long_pause_of_the_process(tmp_path, broker, under_way):
    daemon = Daemon(tmp_path, mqtt=f'url = "{broker.start().url}"')
    _, heard = under_way(daemon)
    heard.next("advice", bool)
    daemon.process.send_signal(signal.SIGSTOP)
    time.sleep(40)
    daemon.process.send_signal(signal.SIGCONT)
    advice_returns(heard)
    assert daemon.stop() == 0
    assert "Traceback" not in daemon.log_path.read_text()
    assert_nothing_stale(heard)
    assert_replays_exactly(daemon)
