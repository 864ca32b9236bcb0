from types import SimpleNamespace

import pytest

from onboard.shore.testbed.store import load_bed
from tests.support.reports import browser, page  # noqa: F401
from tests.support.testbed import OWN, command, write_chart, write_traffic


@pytest.fixture(scope="session")
def planted_bed(tmp_path_factory):
    """The made-up harbour, mined. Tests that write copy it first."""
    root = tmp_path_factory.mktemp("harbour")
    name = "=</script><img src=x>"
    (tracks, kinds), chart, folder = write_traffic(root, name), write_chart(root), root / "bed"
    words = ("mine", tracks, "--chart", chart, "--own", OWN)
    printed = command(*words, "--out", folder)
    return SimpleNamespace(
        folder=folder, bed=load_bed(folder), kinds=kinds, words=words, name=name, printed=printed
    )
