"""A recording made aboard, replayed where none of the files that it names exist."""

import shutil

import pytest

from onboard.assets import MODELS
from onboard.config import Settings
from onboard.feeds import attachments, recording
from onboard.replay.playback import Playback
from tests.support.engine import terminals


@pytest.mark.parametrize("carried", [True, False])
def test_the_operators_own_model_comes_with_it_or_a_shipped_one_stands_in(tmp_path, carried):
    own = shutil.copytree(MODELS / "policy", tmp_path / "aboard")
    (own / "mqtt.toml").write_text('password = "hunter2"')
    settings = Settings(route={"terminals": terminals("North")}, models={"policy": own})
    files = attachments.models_of(settings) if carried else {}
    (path := tmp_path / "recording").write_bytes(recording.header("r", settings, own_models=files))
    shutil.rmtree(own)
    said = []
    used = Playback([path], warn=said.append).engine.settings.models.policy
    if carried:
        assert (sorted(file.name for file in used.iterdir()), said) == (
            ["card.json", "model.onnx"],
            [],
        )
    else:
        assert used is None
        assert "the shipped models stand in" in said[0]
