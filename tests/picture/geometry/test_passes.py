import numpy as np
import pytest
import shapely
from shapely import affinity

from onboard.geo import vector
from onboard.picture.geometry.outlines import outlines
from onboard.picture.geometry.passes import OwnTracks, Passes
from tests.support.advice import DOMAIN_M, LENGTH_M, SPEED_MPS, Other, meeting, traffic_of

TIMES_S = np.arange(0, 301, 25, dtype=np.float32)


def passes(*others, course_deg=0.0, ends_s=300):
    traffic, own_m = traffic_of(*others), vector(SPEED_MPS * TIMES_S, course_deg)
    headings = np.full((len(TIMES_S), 1), course_deg)
    own = OwnTracks(own_m[:, :1], own_m[:, 1:], headings, LENGTH_M, 10, TIMES_S, np.array([ends_s]))
    their_m = traffic.position_m[:, None] + traffic.velocity_mps[:, None] * TIMES_S[:, None]
    return Passes(outlines(traffic), own, their_m)


def hull(place_m, heading_deg, length_m, beam_m):
    box = shapely.box(-beam_m / 2, -length_m / 2, beam_m / 2, length_m / 2)
    return affinity.translate(affinity.rotate(box, -heading_deg), *place_m)


@pytest.mark.parametrize("seed", range(40))
def test_the_gap_is_never_more_than_the_hulls_leave_and_not_much_less(seed):
    rng = np.random.default_rng(seed)
    size = {"length_m": rng.uniform(80, 350), "beam_m": rng.uniform(10, 50)}
    course_deg, speed_mps = rng.uniform(0, 360), rng.uniform(1, 8)
    other = meeting(course_deg, speed_mps, east_m=rng.uniform(-350, 350), **size)
    found, times_s = passes(other), np.arange(0, 300, 0.5)
    hers_m = np.array([other.east_m, other.north_m]) + vector(speed_mps * times_s, course_deg)
    own_m = vector(SPEED_MPS * times_s, 0.0)
    hulls_m = min(
        hull(ours, 0, LENGTH_M, 10).distance(hull(hers, course_deg, *size.values()))
        for ours, hers in zip(own_m, hers_m, strict=True)
    )
    domain_m = np.hypot(*(hers_m - own_m).T).min() - DOMAIN_M
    true_m, gap_m = min(hulls_m - found.outlines.clearance_m[0], domain_m), found.one(0, 0).gap_m
    assert gap_m <= true_m + 0.5
    assert gap_m > true_m - LENGTH_M / 2 or hulls_m == 0


def test_a_long_ship_is_long_and_narrow():
    alongside = meeting(180, east_m=70, length_m=300, beam_m=40)
    across_her_stem = Other(160, 700, heading_deg=270, length_m=300, beam_m=40)
    found = passes(alongside, across_her_stem)
    assert found.one(0, 0).gap_m == pytest.approx(10, abs=0.1)
    assert (found.one(1, 0).distance_m, found.one(1, 0).gap_m) == pytest.approx((160, -13), abs=0.1)


@pytest.mark.parametrize(
    ("other", "side"),
    [
        (meeting(270, east_m=200), "ahead"),
        (meeting(270, east_m=-200), "astern"),
        (meeting(90, east_m=200), "astern"),
        (meeting(180, east_m=-90), "port"),
        (meeting(180, east_m=90), "starboard"),
        (meeting(0, 8, east_m=-90), "port"),  # overtaking own ship
        (meeting(0, 2, east_m=90), "starboard"),
        (Other(-100, 500), "port"),
    ],
)
def test_the_side(other, side):
    assert passes(other).one(0, 0).side == side


def test_a_shallow_crossing_of_the_bow_is_not_called_astern():
    found = passes(meeting(345, 3, east_m=15, in_s=100))
    assert found.crossings[1] > 0
    assert found.one(0, 0).side != "astern"


def test_room_ahead_and_the_time_of_the_closest():
    found = passes(meeting(270, east_m=200))
    assert found.bow_crossing.ahead_m[0, 0] == pytest.approx(200, abs=0.1)
    assert found.one(0, 0).in_s == pytest.approx(150 + 200 * 4 / 41, abs=0.1)


def test_nothing_counts_after_the_track_ends():
    assert passes(meeting(270), ends_s=100).one(0, 0).distance_m == pytest.approx(320.2, abs=0.1)
