import numpy as np
import pytest
import shapely
from shapely import LineString, Point, box

from onboard.chart.fairway import Fairway
from onboard.chart.water import Water
from onboard.geo import Frame, norm

FRAME = Frame(60.0, 5.0)
BASIN = box(0, 0, 2000, 1000)
WEST, EAST = (200.0, 500.0), (1800.0, 500.0)


def fairway(water_m, start=WEST, end=EAST, berth_radius_m=50):
    water = water_m and Water(
        shapely.transform(water_m, lambda points: np.column_stack(FRAME.to_degrees(points)[::-1]))
    )
    return Fairway(
        water, FRAME, np.array([start, end]), np.array(end), start_m=np.array(start),
        length_m=40, beam_m=10, berth_radius_m=berth_radius_m,
    )  # fmt: skip


def at(*points):
    return np.array(points, np.float32)


def follow(way, start=WEST, end=EAST):
    """The track of a point that always steers for the aim, as far as the arrival radius."""
    track = [at(*start)]
    while norm(track[-1] - end) > 50:
        assert len(track) < 8000, f"stuck at {track[-1]}"
        towards = way.aim(track[-1]) - track[-1]
        track.append(track[-1] + 5 * towards / norm(towards))
    return LineString(track)


def skerries(seed):
    rng = np.random.default_rng(seed)
    centres = shapely.points(rng.uniform((350, 0), (1650, 1000), (25, 2)))
    rocks = shapely.buffer(centres, rng.choice([0.3, 2, 30, 90], 25), quad_segs=2)
    return BASIN - shapely.union_all(rocks) - box(700, 0, 700.5, 400)


def test_with_no_chart_the_way_is_straight_and_the_water_wide():
    way, points = fairway(None), np.zeros((3, 4, 2), np.float32)
    assert way.clearance_m(points).min() > 10_000
    assert way.to_go_m(points) == pytest.approx(np.full((3, 4), np.hypot(*EAST)))
    assert (way.aim(points) == EAST).all()
    assert way.no_way(points[0, 0]) is None


@pytest.mark.parametrize("seed", range(4))
def test_clearance_is_close_and_never_optimistic(seed):
    water_m = skerries(seed)
    rng = np.random.default_rng(seed)
    edge = shapely.get_coordinates(water_m.segmentize(20))
    points = np.vstack([rng.uniform(0, (2000, 1000), (5000, 2)), edge, rng.normal(edge, 4)])
    exact_m = shapely.distance(water_m.boundary, shapely.points(points))
    wet = shapely.contains_xy(water_m, *points.T)
    clearance_m = fairway(water_m).clearance_m(points.astype(np.float32))
    assert (clearance_m <= exact_m * wet + 0.1).all()
    error_m = np.abs(clearance_m - np.where(wet, exact_m, -exact_m))
    assert error_m.max() < 8.5  # a cell's diagonal
    assert error_m[exact_m > 9].max() < 4.3  # half of it, where a hull can be


@pytest.mark.parametrize("seed", range(4))
def test_the_aim_leads_through_rocks_in_the_distance_promised(seed):
    water_m = skerries(seed)
    way = fairway(water_m)
    track = follow(way)
    assert water_m.covers(track.buffer(way.least_m))
    assert track.length + 50 == pytest.approx(way.to_go_m(at(*WEST)), rel=0.02)


def test_in_clear_sight_the_way_is_exactly_straight():
    way = fairway(BASIN - box(900, 0, 1100, 100))
    points = np.random.default_rng(0).uniform((100, 300), (1900, 980), (30, 50, 2)).astype("f4")
    assert way.to_go_m(points) == pytest.approx(norm(points - EAST), abs=0.01)
    assert (way.aim(points) == EAST).all()
    assert way.to_go_m(points).dtype == way.clearance_m(points).dtype == np.float32


def test_an_island_is_rounded_on_the_shorter_side_at_an_offing_in_few_legs():
    island = box(900, 350, 1100, 800)
    way = fairway(BASIN - island)
    track = follow(way)
    assert track.bounds[3] < 510
    assert 35 < track.distance(island) < 70
    assert track.length + 50 < 1.03 * LineString([WEST, (900, 350), (1100, 350), EAST]).length
    assert len(way.way_m(at(*WEST))) <= 5


def test_the_distance_to_go_has_no_steps_in_open_water():
    way = fairway(BASIN - box(900, 350, 1100, 800))
    line = np.linspace((600, 100), (600, 900), 801, dtype=np.float32)
    assert np.abs(np.diff(way.to_go_m(line))).max() < 1.01 * 8  # a cell's half-diagonal


def test_a_narrow_channel_is_used_only_where_it_is_the_only_way():
    canal, mole = box(800, 485, 1200, 515), box(800, 0, 1200, 1000)
    only = BASIN - mole | canal
    assert only.covers(follow(fairway(only)).buffer(9))
    assert not follow(fairway(only | box(800, 0, 1200, 200))).intersects(canal)


def test_it_says_when_there_is_no_way():
    slit = BASIN - box(800, 0, 1200, 1000) | box(800, 494, 1200, 506)
    assert "wide enough" in fairway(slit).no_way(at(*WEST))
    assert fairway(slit).no_way(at(1500, 100)) is None
    for inland in [(2300.0, 500.0), (20_000.0, 500.0)]:
        way = fairway(BASIN, (inland[0] - 300, 500.0), inland)
        assert "destination is not in" in way.no_way(at(*WEST))
        assert way.clearance_m(at(inland)) < 0


@pytest.mark.parametrize("beyond_m", [-3, 0, 25])
def test_a_berth_on_the_edge_can_be_left_and_reached(beyond_m):
    start, end = (300.0, -beyond_m), (1700.0, -beyond_m)
    way = fairway(BASIN, start, end)
    track = shapely.get_coordinates(follow(way, start, end))
    assert way.clearance_m(np.vstack([track, end])).min() >= way.least_m


def test_a_berth_is_reached_from_its_own_side_of_a_pier():
    pier, end = box(1500, 0, 1503, 400), (1504.0, 100.0)
    way = fairway(BASIN - pier, end=end)
    assert way.clearance_m(at(1500.5, 100)) <= 0
    track = follow(way, end=end)
    assert track.distance(pier) > 9
    assert track.coords[-1][0] > 1503


def test_a_wide_arrival_radius_hides_no_rock():
    way = fairway(BASIN - Point(1500, 500).buffer(5), berth_radius_m=500)
    assert way.clearance_m(at(1500, 500)) < 0


@pytest.mark.parametrize("start", [(300.0, -120.0), (-40.0, 500.0), (950.0, 360.0)])
def test_from_outside_the_way_leads_back_in(start):
    water_m = BASIN - box(900, 350, 1100, 800)
    track = follow(fairway(water_m, WEST), start)
    assert track.difference(water_m).length < 3 * water_m.distance(Point(start)) + 20


def test_the_way_round_may_lie_far_from_the_direct_line():
    water_m = box(0, 0, 2000, 5000) - box(900, 0, 1100, 4500)
    way = fairway(water_m)
    assert way.no_way(at(*WEST)) is None
    assert water_m.covers(follow(way))


def test_a_long_passage_takes_in_only_the_water_round_it():
    end, rock = (25_000.0, 0.0), Point(12_000, 0).buffer(3)
    way = fairway(box(-9e4, -9e4, 9e4, 9e4) - rock, (0.0, 0.0), end)
    assert LineString(way.way_m(at(0, 0))).distance(rock) > 35
    assert way.to_go_m(at(0, 0)) == pytest.approx(25_000, abs=5)
    assert way.covers(at(12_000, 2000))
    assert not way.covers(at(12_000, 20_000))


@pytest.mark.parametrize("seed", range(25))
def test_the_aim_leads_through_winding_reaches_of_every_width(seed):
    rng = np.random.default_rng(seed)
    bends = rng.uniform(0, 800, (5, 2))
    reaches = shapely.linestrings(np.stack([bends[:-1], bends[1:]], axis=1))
    water_m = shapely.union_all(shapely.buffer(reaches, rng.choice([18, 30, 150], 4), quad_segs=2))
    way = fairway(water_m, bends[0], bends[-1])
    assert water_m.covers(LineString(way.way_m(bends[0])).buffer(5))
    assert water_m.covers(follow(way, bends[0], bends[-1]))


def test_a_creek_that_is_too_narrow_is_no_way_out():
    start = (1000.0, 1400.0)
    assert "wide enough" in fairway(BASIN | box(994, 900, 1006, 1500), start).no_way(at(*start))
