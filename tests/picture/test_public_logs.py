"""Public logs of real bridges and shore stations."""

import pytest

from onboard.feeds.logs import read_logs
from tests.support.sensors import replay


def test_a_public_shore_log_from_one_vessels_view(shared):
    log = [shared / "data/nmea/dma-aislib/replay_dump.txt"]
    ashore = replay(read_logs(log))[0][-1].traffic
    scene = replay(read_logs(log), ship={"mmsi": ashore.ids[0]})[0][-1]
    assert scene.traffic.ids == ashore.ids[1:]
    assert (scene.own.lat, scene.own.lon) == pytest.approx((ashore.lat[0], ashore.lon[0]), abs=1e-5)


@pytest.mark.parametrize(
    "name",
    [
        "avnav/20160815.nmea",
        "vdr-plugin/Hakefjord-Sweden-1m.txt",
        "signalk-samples/gofree-merrimac.log",
    ],
)
def test_real_sensors_that_work_make_no_sound(shared, name):
    scenes, _ = replay(read_logs([shared / "data/nmea" / name]))
    assert not any(scene.distrust for scene in scenes)
    assert not any(finding.sounds for scene in scenes for finding in scene.findings)
