import numpy as np
import pytest
import shapely
from shapely import LineString, Point, box

from onboard.geo import bearing_deg, vector
from onboard.shore.charting import read_chart
from onboard.shore.charting.lanes import lanes
from tests.support.s57 import FRAME, sea, write_cell


def lanes_of(tmp_path, *objects):
    return lanes(
        read_chart([write_cell(tmp_path / "X.000", [*sea(box(-5e3, -5e3, 5e3, 5e3)), *objects])])
    )


def at(found, point_m):
    lat, lon = FRAME.to_degrees(np.array(point_m, float))
    return [lane for lane in found if lane.area.intersects(Point(lon, lat))]


def off_deg(lane, axis_deg):
    return abs((lane.direction_deg - axis_deg + 90) % 180 - 90)


def test_a_lane_keeps_the_direction_of_its_traffic(tmp_path):
    [lane] = lanes_of(
        tmp_path,
        ("TSSLPT", box(0, 0, 500, 2000), {"ORIENT": 183.5}),
        ("TSSLPT", box(0, 2000, 500, 2500), {}),
    )
    assert (lane.kind, lane.direction_deg) == ("lane", 183.5)
    assert at([lane], (250, 1000))


def test_each_piece_of_a_bending_channel_runs_with_it(tmp_path):
    angles_deg = np.linspace(10, 260, 80)
    bend = LineString(vector(np.full(80, 900.0), angles_deg)).buffer(80, cap_style="flat")
    found = lanes_of(tmp_path, ("FAIRWY", bend, {"OBJNAM": "Oxbow"}))
    for angle_deg in angles_deg[1:-1]:
        for radius_m in (830, 900, 970):
            [piece] = at(found, vector(radius_m, angle_deg))
            assert (piece.kind, piece.name) == ("channel", "Oxbow")
            # The axis stops short of each end, and runs straight on from there.
            assert off_deg(piece, angle_deg + 90) < (9 if 20 < angle_deg < 250 else 13)


def test_strips_that_are_dredged_side_by_side_are_one_channel(tmp_path):
    strips = [("DRGARE", box(0, y, 2000, y + 49.5), {"DRVAL1": 9}) for y in (0, 50, 100, 150)]
    [piece] = lanes_of(tmp_path, *strips)
    assert off_deg(piece, 90) < 1
    assert all(at([piece], corner) for corner in [(5, 5), (1995, 195)])


def test_a_side_channel_takes_nothing_out_of_the_main_one(tmp_path):
    side = LineString([(1500, 150), (2200, 1500)])
    found = lanes_of(
        tmp_path, ("FAIRWY", box(0, 0, 3000, 300), {}), ("FAIRWY", side.buffer(40, 1), {})
    )
    for east_m in range(110, 3000, 50):
        for north_m in (20, 150, 280):
            assert off_deg(at(found, (east_m, north_m))[0], 90) < 5
    [piece] = at(found, (1850, 825))
    assert off_deg(piece, bearing_deg(np.array([700, 1350]))) < 2


@pytest.mark.parametrize(
    "area", [box(0, 0, 400, 500), Point(0, 0).buffer(300), box(-4900, 0, 4900, 2000)]
)
def test_a_basin_or_a_wide_fairway_is_no_narrow_channel(tmp_path, area):
    assert not lanes_of(tmp_path, ("FAIRWY", area, {}))


def test_tacoma(shared):
    found = lanes(read_chart([shared / "data/charts/tacoma"]))
    assert [lane.direction_deg for lane in found if lane.kind == "lane"] == [50]
    [blair] = [lane for lane in found if shapely.contains_xy(lane.area, -122.4118, 47.277)]
    assert blair.name == "Blair Waterway"
    assert off_deg(blair, 133) < 3  # its charted track
