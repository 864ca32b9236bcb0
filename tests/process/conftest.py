from contextlib import ExitStack

import pytest

from tests.support.service import MOSQUITTO, Mosquitto


@pytest.fixture
def keep():
    """Close this at the end of the test."""
    with ExitStack() as stack:
        yield stack.enter_context


@pytest.fixture
def broker(tmp_path, keep, need):
    need(MOSQUITTO, "mosquitto")
    return keep(Mosquitto(tmp_path))
