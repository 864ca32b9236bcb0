"""Resident memory over seven days: the whole daemon, on a clock that runs as fast as it can.

A new ship passes every two minutes and is never seen again. The ferry crosses every four hours,
with advice, and otherwise lies at her berth taken over. The recorder's budget is small, so that it
rotates and deletes.
"""

import asyncio
import logging
import tempfile
import tomllib
from pathlib import Path

import psutil

from onboard.config import Settings
from onboard.config.vessel import Ship
from onboard.daemon import TICK_S, Daemon
from onboard.events import SLICE_S, Command, Line, Tick
from onboard.nmea import encode
from onboard.service.fitness import HANDLING
from onboard.service.systemd import start_log
from tests.support.service import HOST, free_port, place, terminal

START_S, DAY_S, TURN_S, CROSSING_S, SPEED_MPS = 1_780_000_000, 86_400, 14_400, 200, 3.0
ACROSS_M = CROSSING_S * SPEED_MPS


class FastClock:
    zero_s = started_s = now_s = float(START_S)

    def __call__(self):
        return self.now_s


def own_ship(at_s):
    turn, into_s = divmod(at_s, TURN_S)
    run_m = min(into_s, CROSSING_S) * SPEED_MPS
    where = place(0, ACROSS_M - run_m if turn % 2 else run_m)
    return encode.rmc(START_S + at_s, *where, SPEED_MPS * (into_s < CROSSING_S), 180 * (turn % 2))


def traffic(at_s):
    for ship in range(at_s // 120 - 4, at_s // 120 + 1):
        age_s, mmsi = at_s - 120 * ship, 212_000_010 + ship
        if age_s == 0:
            yield from encode.ais_static(mmsi, f"SHIP {ship}", 60, 10)
        if age_s % 10 == 0:
            yield encode.ais_position(mmsi, *place(1200 - 4 * age_s, 200 + ship % 5 * 50), 4, 270)


async def sail(folder, days):
    terminals = f"route.terminals = [{terminal('A', 0, 0)}, {terminal('B', 0, ACROSS_M)}]"
    settings = Settings(
        **tomllib.loads(terminals),
        ship={key: getattr(Ship(), key) for key in HANDLING},
        inputs=[{"name": "net", "url": f"udp://{HOST}:{free_port()}"}],
        mqtt={"embedded_port": 0},
        display={"listen": f"{HOST}:0"},
        recorder={"budget_mb": 10},
    )
    clock, slices, figures, advised = FastClock(), asyncio.Queue(), {}, 0
    daemon = Daemon(settings, folder, folder, clock)
    daemon.watchers.append(lambda made: slices.put_nowait(made.record))
    running = asyncio.create_task(daemon.run())
    await daemon.ready.wait()
    for at_s in range(0, round(days * DAY_S) + 1, SLICE_S):
        clock.now_s = float(START_S + at_s)
        for text in (own_ship(at_s), *traffic(at_s)):
            daemon.take(Line("net", text, None, clock()))
        clock.now_s += TICK_S
        daemon.take(Tick(clock()))
        advised += bool((await asyncio.wait_for(slices.get(), 60))["advice"])
        if name := {0: "hand_back", CROSSING_S: "take_over"}.get(at_s % TURN_S):
            daemon.take(Command(name, None, clock()))
            await slices.get()
        if at_s and at_s % round(days * DAY_S / 7) == 0:
            resident_mb = psutil.Process().memory_info().rss / 1e6
            figures[f"resident_mb, day {at_s / DAY_S:g}"] = round(resident_mb, 1)
    daemon.stop.set()
    await running
    return figures | {"slices": at_s // SLICE_S + 1, "slices_with_advice": advised}


def measure(days=7):
    start_log(logging.WARNING)
    with tempfile.TemporaryDirectory() as folder:
        return asyncio.run(sail(Path(folder), days))
