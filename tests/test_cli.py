import subprocess
import sys

import pytest

from onboard.cli import COMMANDS
from onboard.config import load_settings


def ferrypilot(*words):
    command = [sys.executable, "-m", "onboard", *map(str, words)]
    return subprocess.run(command, capture_output=True, text=True, stdin=subprocess.DEVNULL)


def test_help_lists_every_command():
    shown = ferrypilot("--help").stdout
    assert [name for name in COMMANDS if f" {name} " not in shown] == []


@pytest.mark.parametrize(
    ("settings", "named"),
    [
        ("[ship]\nlenght_m = 79", "ship.lenght_m: unknown key"),
        ("[ship]\nlength_m = -3", "ship.length_m"),
        ("[ship]\nlength_m = nan", "ship.length_m"),
        ('[planner]\nrules = "mine"', "planner.rules"),
        ("[planner]\npolicy = false\nlook_ahead = false", "cannot both be false"),
        ('[route]\nterminals = [{name = "A", lat = 95, lon = 0}]', "route.terminals.0.lat"),
        ("[ship", "not TOML"),
        (None, "No such file"),
    ],
)
def test_bad_settings_get_one_line(tmp_path, settings, named):
    if settings:
        (tmp_path / "ferry.toml").write_text(settings)
    done = ferrypilot("replay", "-", "--config", tmp_path / "ferry.toml")
    assert done.returncode == 1
    assert done.stderr.count("\n") == 1
    assert named in done.stderr


def test_settings_saved_by_notepad_load_with_paths_beside_the_file(tmp_path):
    path = tmp_path / "ferry.toml"
    path.write_bytes(b'\xef\xbb\xbf[route]\r\nwater = "water.geojson"\r\n')
    assert load_settings(path).route.water == tmp_path / "water.geojson"


def test_the_daemon_loads_no_shore_library():
    code = (
        "import sys, onboard.daemon, onboard.advice.adviser, onboard.advice.predict.pattern\n"
        "from onboard.cli import SHORE_PACKAGES, build\n"
        "build()\n"
        "print(sorted((SHORE_PACKAGES | {'onboard.shore'}) & set(sys.modules)))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "[]\n"
