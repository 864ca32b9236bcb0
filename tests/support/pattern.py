"""A small harbour with a timetable, and scenes made from its tracks."""

import numpy as np

from onboard.config.route import Terminal
from onboard.geo import Frame, bearing_deg, norm, vector
from onboard.picture.scene import Fix, Own, Scene, Traffic

FRAME = Frame(54.3, 10.1)
MIDNIGHT_S = 1_780_272_000  # 2026-06-01
FERRY, BUS = 211_000_001, 211_000_002
VESSELS = f"mmsi,category\n{FERRY},passenger\n{BUS},other\n"
EAST_BERTH_M = (1000, 0)
_EAST = FRAME.to_degrees(np.array(EAST_BERTH_M))
EAST = Terminal(name="East", lat=_EAST[0], lon=_EAST[1])
ROUND_S = 2400
LATER_TRIP_S = MIDNIGHT_S + 9 * 86_400 + ROUND_S  # the start of one on a day not in `harbour`


def ferry_plan(start_s):
    """Rows of time, east and north. She crosses the bus's track 300 s after the start."""
    rows = [(-120, -1000, 0), (100, -1000, 0), (500, *EAST_BERTH_M), (700, *EAST_BERTH_M)]
    return np.add(rows, [start_s, 0, 0])


def bus_plan(start_s, late_s=0):
    """The water bus looks set to cross 200 s after the start, but calls at a pier for 240 s."""
    rows = [(-300, 0, -2500), (160, 0, -200), (400, 0, -200), (700, 0, 1300)]
    return np.add(rows, [start_s + late_s, 0, 0])


def place_m(plan, time_s):
    return np.stack([np.interp(time_s, plan[:, 0], plan[:, axis]) for axis in (1, 2)], axis=-1)


def write_tracks(path, plans, step_s=30, first_s=7):
    """`plans` are (mmsi, plan) pairs."""
    lines = ["mmsi,time,lat,lon"]
    for mmsi, plan in plans:
        times_s = np.arange(plan[0, 0] + first_s, plan[-1, 0] + 1, step_s)
        for time_s, lat, lon in zip(
            times_s, *FRAME.to_degrees(place_m(plan, times_s)), strict=True
        ):
            lines.append(f"{mmsi},{time_s:.0f},{lat:.6f},{lon:.6f}")
    path.write_text("\n".join(lines) + "\n")
    return path


def harbour(days):
    """Thirty crossings a day, with the bus early or late enough that either may be first."""
    rng = np.random.default_rng(0)
    for day, trip in np.ndindex(days, 30):
        start_s = MIDNIGHT_S + 86_400 * day + ROUND_S * (trip + 1)
        yield FERRY, ferry_plan(start_s)
        yield BUS, bus_plan(start_s, rng.integers(-280, 60))


def steady(east_m, north_m, course_deg, speed_mps, now_s=MIDNIGHT_S):
    """The plan of a ship that is at a place now, and holds her course."""
    run_m = 1000 * vector(speed_mps, course_deg)
    return np.array([[now_s + 1000 * way, *([east_m, north_m] + way * run_m)] for way in (-1, 1)])


def scene_of(own_plan, *plans, now_s=MIDNIGHT_S, frame=FRAME, trail_s=300):
    """What the bridge sees at `now_s`, with a fresh fix every 5 s."""
    times_s = now_s + np.arange(5 - trail_s, 1, 5.0)
    ships = (own_plan, *plans)
    where_m = np.array([place_m(plan, now_s) for plan in ships])
    velocity = where_m - [place_m(plan, now_s - 1) for plan in ships]
    lat, lon = frame.to_degrees(where_m)
    trails = [
        [
            Fix(*fix, *moving)
            for fix in zip(times_s, *frame.to_degrees(place_m(plan, times_s)), strict=True)
        ]
        for plan, moving in zip(ships, velocity, strict=True)
    ]
    count = len(plans)
    own = Own(lat[0], lon[0], norm(velocity[0]), bearing_deg(velocity[0]), None, 60, 12, trails[0])
    traffic = Traffic(
        ids=[BUS + row for row in range(count)],
        names=[None] * count,
        lat=lat[1:],
        lon=lon[1:],
        position_m=where_m[1:] - where_m[0],
        velocity_mps=velocity[1:],
        length_m=np.full(count, 50.0),
        age_s=np.zeros(count),
        lost=np.zeros(count, bool),
        domain_m=np.full(count, 90.0),
        trails=trails[1:],
        motion_known=np.ones(count, bool),
    )
    return Scene(now_s, own, traffic)
