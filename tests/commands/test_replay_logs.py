"""Every public log goes through the command: it replays, or says exactly what it lacks."""

import json
import re
from datetime import datetime

import pytest
from typer.testing import CliRunner

from onboard.commands.replay import app
from tests.support.schemas import validate

OWN, TARGETS, TIME, SHORT = "No own ship", "No targets", "No time", "Too short"
# The slices that each gives, and what it lacks.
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
    "pyais/nmea_data_sample.txt": (0, [TIME, OWN]),
    "signalk-multiplexed/first-3000-lines.log": (46, [TARGETS]),
    "signalk-samples/gofree-merrimac.log": (29, []),
    "signalk-samples/nais400-merrimac.log": (3, []),
    "vdr-plugin/Hakefjord-Sweden-1m.txt": (263, []),
    "vdr-plugin/test_recording.csv": (1, [OWN]),
}


def test_no_log_is_left_out(shared):
    files = (f"{path.parent.name}/{path.name}" for path in shared.glob("data/nmea/*/*"))
    assert {name for name in files if not re.search(r"LICENSE|COPYING|\.chk|\.json", name)} == set(
        LOGS
    )


@pytest.mark.parametrize("name", LOGS)
def test_it_replays_or_says_what_it_lacks(shared, name):
    result = CliRunner().invoke(app, [str(shared / "data/nmea" / name), "--jsonl"])
    lines = result.stdout.splitlines()
    said = re.findall("|".join((OWN, TARGETS, TIME, SHORT)), f"{result.stderr}{result.exception}")
    assert (len(lines), said) == LOGS[name]
    assert (result.exit_code == 0) == bool(lines)
    times_s = [datetime.fromisoformat(json.loads(line)["time"]).timestamp() for line in lines]
    assert [time_s - times_s[0] for time_s in times_s] == list(range(0, 5 * len(lines), 5))
    states = {json.loads(line)["handover"]["state"] for line in lines}
    assert states <= {"unavailable" if OWN in said else "manual"}
    assert "internal fault" not in result.stdout
    for line in lines[:: 1 + len(lines) // 4]:
        validate("slice", json.loads(line))
