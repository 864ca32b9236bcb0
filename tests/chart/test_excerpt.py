import numpy as np
import pytest
import shapely

from onboard.chart import excerpt as excerpts
from onboard.chart.fairway import Fairway
from tests.support.ragged import FRAME, as_water, river_m

ENDS_M = np.array([[-400.0, -300.0], [400.0, 300.0]])
SHIP = {"length_m": 30, "beam_m": 8, "berth_radius_m": 20}


@pytest.fixture
def little_time(monkeypatch):
    monkeypatch.setattr(excerpts, "_MOST_WORK", 5000)


def fairway(water, start_m=ENDS_M[0]):
    return Fairway(water, FRAME, ENDS_M, ENDS_M[1], start_m=start_m, **SHIP)


@pytest.mark.parametrize("seed", range(3))
def test_a_redrawn_shore_is_plainer_and_gains_no_water(little_time, seed):
    water_m = shapely.affinity.rotate(river_m(6000, 150, 2000, 900, seed=seed), 20 * seed)
    window_m = np.array([[-900.0, -3000.0], [3000.0, 3000.0]])
    taken = excerpts.excerpt(as_water(water_m), FRAME, window_m, ENDS_M, 8)
    assert water_m.buffer(0).covers(taken.water_m)
    assert shapely.get_num_coordinates(taken.water_m) < 1500
    direct = shapely.LineString(ENDS_M).buffer(50) & water_m
    assert (direct & taken.water_m).area > 0.95 * direct.area


def test_the_corridor_follows_the_way_round_a_mole(little_time):
    water_m = river_m(6000, 100, 3000, 1600) - shapely.box(0, -1000, 1, 550)
    way = fairway(as_water(water_m))
    assert way.no_way(ENDS_M[0]) is None
    track = shapely.LineString(way.way_m(ENDS_M[0]))
    assert track.bounds[3] > 550
    assert water_m.covers(track.buffer(4))
    assert all(way.covers(point_m) for point_m in shapely.get_coordinates(track))
    assert not way.covers(np.array([-1300.0, 500.0]))


def test_far_detail_is_dropped_before_near_detail_is_redrawn(little_time):
    gap = shapely.box(-5, -11, 5, 11)
    water_m = shapely.box(-2500, -2500, 2500, 2500) - (shapely.box(-5, -900, 5, 900) - gap)
    piles = shapely.points(np.mgrid[-2400:2400:40, 2000:2400:80].reshape(2, -1).T)
    water_m -= shapely.union_all(shapely.buffer(piles, 2, quad_segs=1))
    taken = excerpts.excerpt(as_water(water_m), FRAME, np.array([[-3e3] * 2, [3e3] * 2]), ENDS_M, 8)
    assert taken.within_m is not None
    assert (gap & taken.water_m).area == pytest.approx(gap.area, rel=1e-3)


def test_each_departure_from_a_berth_shares_one_survey():
    water = as_water(shapely.box(-1000, -1000, 1000, 1000))
    first, again, midway = (fairway(water, ENDS_M[0] + off_m) for off_m in (3, -20, 300))
    assert first._ways is again._ways is not midway._ways
