import numpy as np
import pytest
import shapely

from onboard.chart.grid import edges
from onboard.chart.sight import Sight
from onboard.geo import vector


@pytest.mark.parametrize("seed", range(20))
def test_it_sees_what_exact_geometry_sees_even_from_against_a_wall(seed):
    rng = np.random.default_rng(seed)
    rocks = shapely.buffer(shapely.points(rng.uniform(0, 500, (12, 2))), 25, quad_segs=1)
    water = shapely.box(0, 0, 500, 500) - shapely.union_all(rocks)
    eye = shapely.get_coordinates(water.buffer(-0.05).boundary.interpolate(rng.uniform(0, 3000)))[0]
    offsets = rng.uniform(0, 500, (400, 2)) - eye
    legs = shapely.linestrings([(eye, eye + offset) for offset in offsets])
    clear = shapely.covers(water, legs)
    wedges = [vector(1, [bearing, bearing - 150]) for bearing in range(0, 360, 45)]
    for right, left in [np.zeros((2, 2)), *wedges]:
        sight = Sight(eye, *edges(water), right, left)
        looked = sight.in_wedge(*offsets.T)
        assert (sight.sees(*offsets.T) == clear)[looked].all()
    assert clear.any()
