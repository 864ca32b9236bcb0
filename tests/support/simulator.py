"""Small scenarios, and voyages along given lines."""

import numpy as np

from onboard.config.vessel import Planner, Ship
from onboard.geo import KNOT_MPS, norm
from onboard.shore.simulation.ferry import Ferry, along
from onboard.shore.simulation.model import Scenario, Target, steady_track

SPEED_MPS = 5.0


def ship(east_m, north_m, course_deg, speed_mps=SPEED_MPS, mmsi=211000001, **static):
    track = steady_track(np.array([east_m, north_m], float), course_deg, speed_mps)
    return Target(mmsi, track, **{"length_m": 50, "beam_m": 10} | static)


def northbound(*targets, run_m=2000, rules="colreg", **fields):
    """A 50 m ferry with a domain of 100 m, bound due north at 5 m/s."""
    usual = {
        "name": "test",
        "start_m": np.zeros(2),
        "course_deg": 0.0,
        "speed_mps": SPEED_MPS,
        "destination_m": np.array([0.0, run_m]),
        "ship": Ship(length_m=50, beam_m=10, service_speed_kn=SPEED_MPS / KNOT_MPS),
        "planner": Planner(rules=rules, domain_lengths=2),
    }
    return Scenario(targets=targets, **usual | fields)


def by_way_of(scenario, *corners_m):
    """The voyage at service speed through these points."""
    points_m = np.array([scenario.start_m, *corners_m, scenario.destination_m])
    run_m = np.cumsum([0, *norm(np.diff(points_m, axis=0))])
    speed_mps = scenario.ship.handling.service_speed_mps
    return along(scenario, np.column_stack([run_m / speed_mps, points_m]))


def order(course_deg, speed_mps=SPEED_MPS, **more):
    said = {"course_deg": course_deg, "speed_kn": speed_mps / KNOT_MPS, "safe": True}
    return said | {"order_number": course_deg, "text": f"Steer {course_deg}"} | more


def steered(scenario, orders):
    ferry = Ferry(scenario)
    while True:
        if ferry.second in orders:
            ferry.hear(ferry.second, orders[ferry.second], "no fix")
        if outcome := ferry.step():
            return ferry.voyage(outcome, [])
