import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pyproj import Geod

from onboard.geo import Frame, bearing_deg, norm, signed_deg


@given(st.floats(-75, 75), st.sampled_from([-179.999, -74, 0, 179.999]), st.floats(0, 360))
def test_the_frame_agrees_with_the_geodesic(lat, lon, bearing):
    far_lon, far_lat, _ = Geod(ellps="WGS84").fwd(lon, lat, bearing, 2000)
    frame = Frame(lat, lon)
    place = frame.to_metres(far_lat, far_lon)
    assert norm(place) == pytest.approx(2000, abs=2)
    assert abs(signed_deg(bearing_deg(place) - bearing)) < 0.1
    assert frame.to_degrees(place) == pytest.approx((far_lat, far_lon))


def test_arrays_and_numbers_wrap_alike():
    angles = [-540.0, -180.0, -1.0, 179.0, 180.0, 725.0]
    wrapped = [-180, -180, -1, 179, -180, 5]
    assert signed_deg(np.array(angles)).tolist() == [signed_deg(a) for a in angles] == wrapped
