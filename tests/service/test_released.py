"""Files that release 0.1.0 stored."""

import shutil
import time
from pathlib import Path

import orjson

from onboard.feeds.recording import recorded_slices
from onboard.replay.playback import Playback
from onboard.service.memory import Memory

FOLDER = Path(__file__).parent / "released"


def gist(record):
    route, targets = record["route"], [(t["mmsi"], t["name"]) for t in record["targets"]]
    choices = route["destination"], route["economy_weight"], record["handover"]["taken_over"]
    return record["time"], record["own"]["lat"], targets, choices, record["advice"] is None


def test_a_recording_replays_with_its_settings_water_and_commands():
    playback = Playback([path := FOLDER / "recording.nmea.gz"])
    assert [gist(item.record) for item in playback] == [*map(gist, recorded_slices(path))]
    assert playback.engine.water.contains(54.0, 10.0)
    assert playback.engine.latest.record["handover"]["taken_over"]


def test_saved_state_is_taken_up(tmp_path, monkeypatch):
    saved_s = orjson.loads(Path(shutil.copy(FOLDER / "state.json", tmp_path)).read_bytes())[
        "saved_s"
    ]
    monkeypatch.setattr(time, "time", lambda: saved_s + 5)
    assert [command[:2] for command in Memory(tmp_path).load()] == [
        ("destination", "East"),
        ("take_over", None),
        ("economy_weight", 0.4),
    ]
