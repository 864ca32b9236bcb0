import time

import pytest

from onboard.events import Line, Tick
from onboard.service import recent
from onboard.service.clock import Clock
from onboard.service.recent import Recent


@pytest.fixture
def computer(monkeypatch):
    """Its monotonic and wall clocks, for a test to move."""
    now = {"monotonic": 1000.0, "time": 1_780_000_000.0}
    for name in now:
        monkeypatch.setattr(time, name, lambda name=name: now[name])
    return now


def hear(folder, computer, seconds):
    kept = Recent(folder, clock := Clock())
    for second in range(0, seconds, 5):
        for name in computer:
            computer[name] += 5
        kept.add(Line("ais", f"${second}", None, clock()))
        kept.save()


def test_lines_keep_their_ages_though_the_clock_was_set_between_two_runs(tmp_path, computer):
    hear(tmp_path, computer, 10)
    computer.update(monotonic=computer["monotonic"] + 3, time=1e9)
    assert Recent(tmp_path, Clock()).load() == [
        Line("ais", "$0", None, 1e9 - 8),
        Line("ais", "$5", None, 1e9 - 3),
        Tick(1e9),
    ]


def test_only_the_last_minutes_are_kept_across_several_runs_and_a_torn_line(tmp_path, computer):
    hear(tmp_path, computer, 2000)
    with max(tmp_path.iterdir()).open("ab") as file:
        file.write(b'\n[1.0, [["ais", "$to')
    hear(tmp_path, computer, 20)
    *lines, now = Recent(tmp_path, Clock()).load()
    assert [now.clock_s - line.clock_s for line in lines] == list(range(recent.KEPT_S, -1, -5))
    assert len(list(tmp_path.iterdir())) == 2


def test_nothing_is_taken_up_after_a_reboot(tmp_path, computer, monkeypatch):
    hear(tmp_path, computer, 10)
    (tmp_path / "boot").write_text("another")
    monkeypatch.setattr(recent, "BOOT_ID", tmp_path / "boot")
    assert Recent(tmp_path, Clock()).load() == []
