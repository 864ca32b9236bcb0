"""The trainer against the real daemon, as a navigator would see it."""

import asyncio
import time

import numpy as np

from onboard.config import load_settings
from onboard.config.vessel import Ship
from onboard.shore.simulation.model import Scenario, Target, steady_track
from onboard.shore.simulation.trainer import feed_daemon, write_settings
from tests.support.service import Daemon, Subscriber, free_port


def test_she_starts_where_the_scenario_does_and_ends_at_rest_with_her_gps(tmp_path, keep):
    scenario = Scenario(
        name="sprint",
        start_m=np.zeros(2),
        course_deg=0.0,
        speed_mps=5.0,
        destination_m=np.array([0.0, 110.0]),
        targets=(Target(413100001, steady_track(np.array([900.0, 0.0]), 90, 3), "ALMA"),),
        ship=Ship(length_m=20, beam_m=6, service_speed_kn=10, acceleration_mps2=1),
    )
    write_settings(scenario, written := tmp_path / "written.toml")
    vessel = written.read_text().partition("[[inputs]]")[0]
    daemon = keep(Daemon(tmp_path, vessel, f"embedded_port = {free_port()}")).start("--trainer")
    heard = keep(Subscriber(daemon.broker_port, "ferrypilot-trainer/#"))
    seen = []

    async def exercise():
        def ended(voyage):
            seen.append(voyage)
            heard.next("health", after_s=time.time() + 10)
            seen.append(daemon.shown())
            loop.call_soon_threadsafe(feeding.cancel)

        loop, settings = asyncio.get_running_loop(), load_settings(daemon.config)
        feeding = asyncio.create_task(feed_daemon(scenario, settings, lambda *_: None, ended))
        await feeding

    for _ in range(2):  # the second must not be haunted by the first
        began_s = time.time()
        asyncio.run(exercise())
        voyage, later = seen[-2:]
        assert voyage.outcome == "arrived"
        body = heard.next("targets", lambda found: found and found[0]["range_m"], began_s + 2)
        (first,) = body["targets"]
        assert first["name"] == "ALMA"
        assert 89 < first["bearing_deg"] < 93  # abeam, so own ship is at the start
        assert (later["own"]["sog_kn"], later["health"]["distrust"]) == (0, None)
        assert not [alert for alert in later["alerts"] if alert["state"] != "rectified"]
