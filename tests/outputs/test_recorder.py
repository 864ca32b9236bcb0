import gzip
import random
import shutil
import time
from types import SimpleNamespace

from onboard.config import Settings
from onboard.events import Line, Tick
from onboard.feeds import recording
from onboard.outputs import recorder
from onboard.outputs.recorder import Recorder


def make(folder):
    return Recorder(folder, 1, lambda run: recording.header(run, Settings()))


def fill(keeper, seconds):
    """About 22 kB on disk each second."""
    noise, events = random.Random(1), []
    for second in range(seconds):
        for _ in range(40):
            events.append(Line("a", f"$P,{noise.randbytes(500).hex()}", None, second))
            keeper.add(events[-1])
        keeper.flush()
        assert sum(path.stat().st_size for path in keeper.folder.iterdir()) <= 1e6
    return events


def test_the_file_is_whole_gzip_after_every_flush(tmp_path):
    keeper = make(tmp_path)
    for count in (1, 2):
        fill(keeper, 1)
        (path,) = tmp_path.iterdir()
        assert gzip.decompress(path.read_bytes()).count(b"$P,") == 40 * count


def test_it_keeps_the_newest_within_budget_and_deletes_only_its_own(tmp_path):
    names = ["notes.txt", "ferrypilot-000001-20200101T000000Z.nmea.gz", "ferrypilot-incident.gz"]
    for name in names:
        (tmp_path / name).write_text("mine")
    events = fill(make(tmp_path), 100)
    assert [(tmp_path / name).read_text() for name in names] == ["mine"] * 3
    (run,) = recording.split_runs(sorted(p for p in tmp_path.iterdir() if p.name not in names))
    kept = [event for path in run.paths for event in recording.read_recording(path)]
    assert len(events) / 3 < len(kept) < len(events) / 2
    assert kept == events[-len(kept) :]


def test_it_gives_way_on_a_full_disk_but_not_with_everything(tmp_path, monkeypatch):
    keeper = make(tmp_path)
    fill(keeper, 40)
    monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=0))
    keeper.flush()
    assert 0.05e6 < sum(path.stat().st_size for path in tmp_path.iterdir()) <= 0.2e6


def test_it_recovers_from_an_unusable_or_deleted_folder(tmp_path):
    (folder := tmp_path / "log").touch()
    keeper = make(folder)
    keeper.flush()
    assert keeper.health()["state"] == "failed"
    for clear in (folder.unlink, lambda: shutil.rmtree(folder)):
        clear()
        events = fill(keeper, 1)
        assert list(recording.read_recording(*folder.iterdir())) == events
        assert keeper.health()["state"] == "recording"


def test_a_pause_of_the_whole_process_is_no_stuck_disk(tmp_path, monkeypatch):
    keeper = make(tmp_path)
    before = fill(keeper, 1)
    monkeypatch.setattr(time, "monotonic", lambda then_s=time.monotonic(): then_s + 40)  # noqa: B008
    after = fill(keeper, 1)
    assert list(recording.read_recording(*tmp_path.iterdir())) == before + after


def test_a_stuck_disk_costs_no_memory_and_starts_a_new_run(tmp_path):
    keeper = make(tmp_path)
    keeper.flush()
    for tick in range(10 * recorder.STUCK_TICKS):
        keeper.add(Tick(tick / 5))
    assert keeper.health()["detail"] == "the disk does not answer"
    keeper.flush()
    keeper.flush()
    runs = recording.split_runs(sorted(tmp_path.iterdir()))
    kept = [len(list(recording.read_recording(*run.paths))) for run in runs]
    assert kept == [recorder.STUCK_TICKS, 0]
