import shutil
import subprocess

import pytest

from onboard.assets import SYSTEMD
from tests.support.service import uninstalled


@pytest.fixture
def analyze(need):
    tool = need(shutil.which("systemd-analyze"), "systemd-analyze")
    return lambda *words: subprocess.run([tool, *words], capture_output=True, text=True)


@pytest.mark.parametrize("name", ["ferrypilot.service", "ferrypilot-kiosk.service"])
def test_units_verify(tmp_path, analyze, name):
    (tmp_path / name).write_text(uninstalled(SYSTEMD / name))
    run = analyze("verify", "--recursive-errors=no", tmp_path / name)
    assert (run.returncode, run.stdout + run.stderr) == (0, "")


def test_the_daemon_is_hardened(analyze):
    run = analyze("security", "--offline=true", "--threshold=25", SYSTEMD / "ferrypilot.service")
    assert run.returncode == 0, run.stdout
