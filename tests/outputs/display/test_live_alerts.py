"""A new danger always sounds: real Chromium against the real daemon, on a hurried clock."""

import subprocess
import sys
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pytest
from playwright.sync_api import expect

from onboard.geo import KNOT_MPS, vector
from onboard.nmea import encode
from tests.support.display import NOTE_BEEPS
from tests.support.hurried import START_S
from tests.support.service import MOSQUITTO, Daemon, Mosquitto, place, udp, until, utc_s

HURRIED = (sys.executable, "-m", "tests.support.hurried")
OWN_MPS = 6 * KNOT_MPS
ALARM_HZ, WARNING_HZ = 1200, 880


@dataclass
class Ship:
    name: str
    place_m: np.ndarray
    velocity_mps: np.ndarray


class Watch:
    """Own ship runs north, and a page is open on her daemon."""

    def __init__(self, daemon, screen):
        self.daemon, self.fix, self.ais = daemon, True, True
        self._send, self._time_s, self._ships = udp(daemon.port), START_S, []
        self.meet("BYSTANDER", (3000, 0), 0, 6)
        self.sail(20)
        self.page = screen(daemon.url, NOTE_BEEPS)
        self.bar = self.page.locator("#alert-bar .cause")
        self.page.keyboard.press("2")

    def meet(self, name, offset_m, course_deg, speed_kn):
        place_m = np.add(offset_m, [0, OWN_MPS * (self._time_s - START_S)])
        self._ships.append(Ship(name, place_m, vector(speed_kn * KNOT_MPS, course_deg)))
        return self._ships[-1]

    def _heard(self):
        here = place(0, OWN_MPS * (self._time_s - START_S))
        yield from (encode.rmc(self._time_s, *here, OWN_MPS, 0, valid=self.fix), encode.hdt(0))
        for mmsi, ship in enumerate(self._ships, 211_000_002):
            speed_mps, course_deg = (
                np.hypot(*ship.velocity_mps),
                np.degrees(np.arctan2(*ship.velocity_mps)) % 360,
            )
            if self.ais and self._time_s % 2 == 0:
                motion = speed_mps, course_deg, course_deg
                yield encode.ais_position(mmsi, *place(*ship.place_m), *motion, time_s=self._time_s)
                yield from encode.ais_static(mmsi, ship.name, 80, 12)
            ship.place_m = ship.place_m + ship.velocity_mps

    def sail(self, seconds):
        for _ in range(seconds):
            self._send("".join(f"{line}\r\n" for line in self._heard()).encode())
            self._time_s += 1
            if self._time_s % 5 == 0:
                until(
                    lambda: (
                        (shown := self.daemon.shown()) and utc_s(shown["time"]) >= self._time_s - 5
                    )
                )

    def alert(self, text):
        return self.page.locator("#alerts .cause", has_text=text)

    def acknowledge_all(self):
        while waiting := [
            a for a in self.daemon.shown()["alerts"] if a["state"] not in ("acknowledged", "active")
        ]:
            self.page.click(f'#alerts [data-acknowledge="{waiting[0]["id"]}"]')
            until(lambda: waiting[0] not in self.daemon.shown()["alerts"])
        expect(self.page.locator("#silence")).to_be_disabled()
        self.page.evaluate("beeps.length = 0")

    def sounds(self, text, pitch_hz):
        expect(self.alert(text).first).to_have_attribute("data-state", "unacknowledged")
        until(lambda: pitch_hz in self.page.evaluate("beeps"))


@pytest.fixture
def watch(tmp_path, screen):
    with ExitStack() as stack:

        def start(command=(), **options):
            daemon = Daemon(tmp_path, command=(*command, *HURRIED), **options)
            return Watch(stack.enter_context(daemon).start(), screen)

        yield start


def test_a_ship_that_turns_in_again_sounds_again(watch):
    bridge = watch()
    ship = bridge.meet("ALMA", (200, 200), 270, 6)
    bridge.sail(20)
    bridge.sounds("ALMA", ALARM_HZ)
    bridge.acknowledge_all()
    ship.velocity_mps = vector(OWN_MPS, 0)
    bridge.sail(180)
    bridge.acknowledge_all()
    ship.velocity_mps = np.array([-2.5, OWN_MPS - 2.5])
    bridge.sail(20)
    bridge.sounds("ALMA", ALARM_HZ)


def test_the_nearest_danger_leads_outlasts_the_fix_and_mutes_no_other(watch):
    bridge = watch()
    bridge.meet("DISTANT", (-900, 900), 90, 6)
    bridge.sail(40)
    expect(bridge.bar).to_contain_text("DISTANT")
    bridge.meet("SUDDEN", (200, 200), 270, 6)
    bridge.sail(15)
    expect(bridge.bar).to_contain_text("SUDDEN")

    bridge.fix = False
    bridge.sail(20)
    bridge.sounds("No advice", ALARM_HZ)
    expect(bridge.alert("SUDDEN").first).to_have_attribute("data-state", "unacknowledged")
    bridge.acknowledge_all()
    bridge.fix, bridge.ais = True, False
    bridge.sail(70)
    expect(bridge.alert("AIS").first).to_have_attribute("data-state", "unacknowledged")
    until(lambda: bridge.page.evaluate("beeps"))


def test_no_safe_plan_sounds_for_a_second_ship(watch):
    bridge = watch()
    for name in ("FIRST", "SECOND"):
        bridge.meet(name, (0, 260), 180, 14)
        bridge.sail(15)
        bridge.sounds("No safe plan", ALARM_HZ)
        expect(bridge.alert("No safe plan").first).to_contain_text(name)
        bridge.acknowledge_all()
        bridge.sail(45)
        bridge.acknowledge_all()


def test_a_full_disk_and_a_broker_that_denies_everything_sound(watch, tmp_path, need):
    need(MOSQUITTO, "mosquitto")
    need(subprocess.run(["unshare", "-rm", "true"]).returncode == 0, "user namespaces")
    (state := tmp_path / "ferry.state").mkdir()
    small_disk = ("unshare", "-rm", "sh", "-c", 'mount -t tmpfs -o size=1m none "$0" && exec "$@"')
    (acl := tmp_path / "acl").write_text("topic read #\n")
    with Mosquitto(
        tmp_path, f"listener {{port}} 127.0.0.1\nallow_anonymous true\nacl_file {acl}"
    ).start() as broker:
        bridge = watch((*small_disk, state), mqtt=f'url = "{broker.url}"')
        with pytest.raises(OSError, match="No space"):
            Path(f"/proc/{bridge.daemon.process.pid}/root{state}/filler").write_bytes(
                bytes(2_000_000)
            )
        raised = {"service:broker", "service:recorder"}
        until(
            lambda: bridge.sail(5) or raised <= {a["id"] for a in bridge.daemon.shown()["alerts"]}
        )
        for text in ("broker", "record"):
            bridge.sounds(text, WARNING_HZ)
