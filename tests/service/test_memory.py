import time

import pytest

from onboard.errors import UserError
from onboard.events import Command
from onboard.service.memory import Memory

CHOSEN = [Command("destination", "Sør", None, "memory"), Command("take_over", None, None, "memory")]


def test_choices_come_back_but_not_an_old_destination(tmp_path, monkeypatch):
    assert Memory(tmp_path / "new").load() == []
    Memory(tmp_path / "new").save(CHOSEN)
    assert Memory(tmp_path / "new").load() == CHOSEN
    monkeypatch.setattr(time, "time", lambda now_s=time.time(): now_s + 3600)  # noqa: B008
    assert Memory(tmp_path / "new").load() == CHOSEN[1:]


@pytest.mark.parametrize("text", ["", "[]", '{"format": 1, "saved_s": 0, "commands": [1]}'])
def test_a_damaged_file_does_not_stop_the_start(tmp_path, text):
    (tmp_path / "state.json").write_text(text)
    assert Memory(tmp_path).load() == []


def test_what_was_learned_lasts_and_cannot_harm_the_choices(tmp_path, monkeypatch):
    learned = Command("learned", "x" * 20_000, None, "memory")
    Memory(tmp_path).save([*CHOSEN, learned])
    monkeypatch.setattr(time, "time", lambda now_s=time.time(): now_s + 86_400)  # noqa: B008
    assert Memory(tmp_path).load() == [CHOSEN[1], learned]
    (tmp_path / "learned.json").write_text('{"format": 1, "saved_s": 0, "comm')
    assert Memory(tmp_path).load() == [CHOSEN[1]]


def test_a_newer_file_is_refused(tmp_path):
    (tmp_path / "state.json").write_text('{"format": 2}')
    with pytest.raises(UserError, match="later ferrypilot"):
        Memory(tmp_path).load()


def test_a_failed_save_is_reported_and_tried_again(tmp_path):
    (folder := tmp_path / "state").touch()
    memory = Memory(folder)
    memory.save(CHOSEN)
    assert memory.health()["state"] == "failed"
    folder.unlink()
    memory.save(CHOSEN)
    assert (memory.health()["state"], memory.load()) == ("saved", CHOSEN)
