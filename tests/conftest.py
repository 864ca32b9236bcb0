import os
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def need():
    """Skip a test that lacks something on a developer's machine, but fail it in CI."""

    def check(found, what):
        if not found:
            (pytest.fail if os.environ.get("CI") else pytest.skip)(f"needs {what}")
        return found

    return check


@pytest.fixture(scope="session")
def shared(need):
    """The folder of public logs, tracks and charts that lies beside the checkout."""
    folder = Path(__file__).parents[2] / "shared"
    need(folder.is_dir(), "the public test data in ../shared")
    return folder
