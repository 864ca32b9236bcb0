"""Every public log replays, or says what it lacks."""

import pytest

from onboard.feeds.logs import read_logs
from tests.support.sensors import replay

SHORT, OWN, TARGETS = "Too short", "No own ship", "No targets"
LOGS = {
    "avnav/20130801.nmea": (2658, []),
    "avnav/20160815.nmea": (404, []),
    "dma-aislib/replay_dump.txt": (5, [OWN]),
    "dma-aislib/small_cb_example.txt": (1, [OWN]),
    "gpsd-oracle/ais-nmea.log": (33, []),
    "gpsd-oracle/ait250.log": (7, []),
    "gpsd-oracle/saab-r4.log": (2, []),
    "gpsd-oracle/sample.aivdm": (0, [SHORT, OWN]),
    "iec61162-450-pcap/iec-61162-450-nmea-multisentence.pcap": (0, [SHORT, TARGETS]),
    "iec61162-450-pcap/iec-61162-450-nmea-multitag.pcap": (0, [SHORT, OWN, TARGETS]),
    "iec61162-450-pcap/iec-61162-450-nmea.pcap": (0, [SHORT, OWN, TARGETS]),
    "libais-tagblock/tagblock.nmea": (0, [SHORT, OWN]),
    "norway-tagblock/norwegian.raw": (1, [OWN]),
    "openrvdas-iso-prefix/first-2000-lines.log": (49, [TARGETS]),
    "pyais/nmea_data_sample.txt": (0, ["No time", OWN]),
    "signalk-multiplexed/first-3000-lines.log": (46, [TARGETS]),
    "signalk-samples/gofree-merrimac.log": (29, []),
    "signalk-samples/nais400-merrimac.log": (3, []),
    "vdr-plugin/Hakefjord-Sweden-1m.txt": (263, []),
    "vdr-plugin/test_recording.csv": (1, [OWN]),
}


@pytest.mark.parametrize("name", LOGS)
def test_a_public_log(shared, name):
    slices, lacks = LOGS[name]
    scenes, lookout = replay(read_logs([shared / "data/nmea" / name]))
    assert [lack.partition(":")[0] for lack in lookout.lacks()] == lacks
    assert [scene.time_s - scenes[0].time_s for scene in scenes] == list(range(0, 5 * slices, 5))
    assert all((scene.distrust is None) == (OWN not in lacks) for scene in scenes)


def test_a_public_shore_log_from_one_vessels_view(shared):
    log = [shared / "data/nmea/dma-aislib/replay_dump.txt"]
    ashore = replay(read_logs(log))[0][-1].traffic
    scene = replay(read_logs(log), ship={"mmsi": ashore.ids[0]})[0][-1]
    assert scene.traffic.ids == ashore.ids[1:]
    assert (scene.own.lat, scene.own.lon) == pytest.approx((ashore.lat[0], ashore.lon[0]), abs=1e-5)
