"""A public shore log, seen from one of its vessels."""

import pytest

from onboard.feeds.logs import read_logs
from tests.support.sensors import replay


def test_a_public_shore_log_from_one_vessels_view(shared):
    log = [shared / "data/nmea/dma-aislib/replay_dump.txt"]
    ashore = replay(read_logs(log))[0][-1].traffic
    scene = replay(read_logs(log), ship={"mmsi": ashore.ids[0]})[0][-1]
    assert scene.traffic.ids == ashore.ids[1:]
    assert (scene.own.lat, scene.own.lon) == pytest.approx((ashore.lat[0], ashore.lon[0]), abs=1e-5)
