import numpy as np
import pytest

from onboard.advice.route.limits import Limits
from onboard.geo import KNOT_MPS, pair
from onboard.motion import Handling
from tests.support.advice import HERE_M, judged, leg_through, problem_of

DOGLEG = leg_through((400, 800), (400, 1400), port_m=50, starboard_m=100)


def at(*points_m):
    return (np.array(points_m) + HERE_M).astype(np.float32)


def test_the_limits_differ_by_side():
    track = problem_of(leg=DOGLEG).crossing.track
    assert track.outside_m(at((320, 1100), (480, 1100))) == pytest.approx([30, -20], abs=0.1)


def test_on_the_track_she_aims_for_the_next_corner_and_off_it_to_rejoin():
    track = problem_of(leg=leg_through((0, 1800))).crossing.track
    on, off = track.aim(at((20, 300), (200, 300))) - HERE_M
    assert on == pytest.approx([0, 1800], abs=0.1)
    assert off[0] == pytest.approx(0, abs=0.1)
    assert 800 < off[1] < 1100


def test_the_direct_run_follows_the_track_and_a_detour_comes_back_to_it():
    problem = problem_of(leg=DOGLEG)
    voyages = judged([(330, 5, 60)], problem=problem).voyages
    sailed = voyages.times_s < voyages.arrival_s[1]
    direct, detour = (
        problem.crossing.track.outside_m(
            pair(voyages.east_m[sailed, n], voyages.north_m[sailed, n])
        )
        for n in (1, 2)
    )
    assert direct.max() < 0
    assert detour.max() > 100 > 0 > detour[-1]


def test_a_limit_begins_in_time_for_her_to_slow_and_the_lowest_holds():
    limits = Limits([(500, 1000, 3.0), (-np.inf, 600, 2.0), (0, 9000, 7.0)], Handling(5, 2, 0.1, 5))
    speeds_mps, holds_m = limits.at(np.array([2000.0, 1050, 700]))
    assert speeds_mps.tolist() == [np.inf, 3, 2]
    assert holds_m[0] == pytest.approx(2000 - 1000 - 80 - 25)


def test_she_is_down_to_a_zones_limit_at_its_edge():
    problem = problem_of(zone={"zone_m": 400, "zone_speed_kn": 4}, approach_kn=4)
    voyages = judged(problem=problem).voyages
    inside = (voyages.off_m[:, 1] < 400) & (voyages.times_s < voyages.arrival_s[1])
    assert voyages.speed_mps[inside, 1] / KNOT_MPS == pytest.approx(4, abs=0.01)
    assert voyages.speed_mps[voyages.off_m[:, 1] > 600, 1] == pytest.approx(5)


def test_she_keeps_the_legs_usual_speed():
    assert problem_of(leg=leg_through(speed_kn=6)).cruise_mps == pytest.approx(6 * KNOT_MPS)
