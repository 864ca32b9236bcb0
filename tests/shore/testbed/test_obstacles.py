from dataclasses import replace

import numpy as np
import pytest
import shapely
from sklearn.cluster import DBSCAN

from onboard.shore.charting import Chart, Needs, Objects
from onboard.shore.testbed.finding import obstacles
from onboard.shore.testbed.finding.obstacles import AREA_FEATURES, Obstacles
from onboard.shore.testbed.finding.waters import Waters
from onboard.shore.testbed.situations import REACH_M, on_globe_m
from tests.support.testbed import FRAME, in_degrees

NOTHING = np.array([], object)


def around(charted, east_m=0.0, north_m=0.0):
    lat, lon = FRAME.to_degrees(np.array([[[east_m, north_m]]]))
    return dict(zip(AREA_FEATURES, charted.features(lat, lon)[0], strict=True))


def test_lands_are_counted_as_scikit_learns_dbscan_counts_them():
    rng = np.random.default_rng(3)
    islands = in_degrees(shapely.buffer(shapely.points(rng.uniform(-2500, 2500, (150, 2))), 90))
    points_m = obstacles.data_points_m(islands)
    centre_m = (on_globe_m(FRAME.lat, FRAME.lon) / obstacles.CELL_M).round() * obstacles.CELL_M
    near_m = points_m[np.linalg.norm(points_m - centre_m, axis=1) <= REACH_M]
    labels = DBSCAN(obstacles.DBSCAN_RADIUS_M + 1e-3, min_samples=1).fit_predict(near_m)
    found = around(Obstacles(islands, NOTHING, NOTHING))
    assert 20 < found["lands"] == labels.max() + 1
    assert found["land_points"] == found["chart_points"] == len(near_m)


def test_banks_that_join_out_of_reach_are_two_lands_and_far_off_there_is_nothing():
    river = in_degrees(shapely.LineString([(-300, -4000), (-300, 4000), (300, 4000), (300, -4000)]))
    charted = Obstacles(np.array([river]), NOTHING, NOTHING)
    assert around(charted)["lands"] == 2
    assert around(charted, north_m=3500)["lands"] == 1
    assert not any(around(charted, east_m=2400).values())


def test_the_count_does_not_depend_on_how_finely_a_shore_was_drawn():
    shore = shapely.LineString([(-1000, 300), (1000, 500)])
    coarse, fine = (
        around(Obstacles(np.array([in_degrees(line)]), NOTHING, NOTHING))["land_points"]
        for line in (shore, shore.segmentize(8))
    )
    assert fine == pytest.approx(coarse, rel=0.1)


@pytest.mark.parametrize(("depth_m", "contours"), [(1.0, 0), (3.0, 1), (15.0, 2)])
def test_contours_count_down_to_the_draught_and_the_charts_edge_is_no_shore(depth_m, contours):
    def objects(shapes_m, depths_m):
        plain = Objects.plain(in_degrees(np.array(shapes_m)))
        return replace(plain, depth_m=np.array(depths_m))

    lines = [shapely.LineString([(east, -900), (east, 900)]) for east in (200, 600)]
    classes = {
        "DEPARE": objects([shapely.box(-1000, -1000, 900, 1000)], [20.0]),
        "DEPCNT": objects(lines, [2.0, 10.0]),
        "LNDARE": objects([shapely.box(900, -1000, 1000, 1000)], [np.nan]),
        "BOYLAT": objects([shapely.Point(-100, 0)], [np.nan]),
    }
    chart = Chart(classes, in_degrees(shapely.box(-1000, -1000, 1000, 1000)), [])
    found = around(Waters(chart, Needs(depth_m)).obstacles)
    assert (found["contours"], found["lands"]) == (contours, 1)
    assert found["land_points"] < 2 * 2000 / obstacles.SPACING_M
    assert found["chart_points"] == found["land_points"] + found["contour_points"] + 1
