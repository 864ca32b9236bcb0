"""The simulator's own CPU time, without the engine: python benchmarks/simulation.py"""

import time

import numpy as np

from onboard.shore.evaluation.score import score
from onboard.shore.simulation.equipment import Equipment
from onboard.shore.simulation.ferry import Ferry
from onboard.shore.simulation.model import Scenario, Target, steady_track


def crossing_s(seconds, ships):
    lanes_m = np.linspace(0, 3 * seconds, ships)
    targets = tuple(
        Target(n, steady_track(np.array([-1000, north_m]), 90, 4))
        for n, north_m in enumerate(lanes_m, 1)
    )
    scenario = Scenario("timed", np.zeros(2), 0, 3, np.array([0, 3 * seconds + 50]), targets)
    began_s = time.process_time()
    ferry, equipment, outcome = Ferry(scenario), Equipment(scenario, 1_800_000_000), None
    while outcome is None:
        equipment.sentences(ferry)
        outcome = ferry.step()
    score(ferry.voyage(outcome, []))
    return time.process_time() - began_s


if __name__ == "__main__":
    for seconds, ships in ((400, 10), (4000, 10), (400, 100)):
        print(
            f"{seconds} s, {ships} ships: {min(crossing_s(seconds, ships) for _ in range(3)):.3f} s"
        )
