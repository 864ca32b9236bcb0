import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from pyproj import Geod
from pytest import approx

from onboard.geo import norm, vector
from onboard.nmea import encode
from onboard.picture.geometry.cpa import Encounter, bow_crossing, closest_approach, encounter, grade
from tests.support.sensors import MMSI, NOON, watch

angles = st.floats(0, 359.9)
places = st.tuples(st.floats(10, 5000), angles)
motions = st.tuples(st.floats(0.5, 20), angles)


def at(*values):
    return np.array([values], float)


@given(places, motions, motions)
def test_closest_approach_agrees_with_a_search(place, own, her):
    position_m, relative_mps = vector(*place), vector(*her) - vector(*own)
    assume(norm(relative_mps) > 0.5)
    times_s = np.linspace(-1, 1, 200_001) * place[0] / norm(relative_mps)
    ranges_m = norm(position_m + relative_mps * times_s[:, None])
    expected = ranges_m.min(), times_s[ranges_m.argmin()]
    assert closest_approach(position_m, relative_mps) == approx(expected, abs=0.1)


@given(places, motions, motions, angles)
def test_rotation_and_changing_places_alter_nothing(place, own, her, turn_deg):
    def solve(turn_deg):
        position_m, own_mps, her_mps = (
            vector(size, deg + turn_deg) for size, deg in (place, own, her)
        )
        assume(norm(her_mps - own_mps) > 0.1)
        ours = closest_approach(position_m, her_mps - own_mps)
        assert closest_approach(-position_m, own_mps - her_mps) == approx(ours)
        return *ours, *bow_crossing(position_m, own_mps, her_mps)

    assert solve(turn_deg) == approx(solve(0), rel=1e-6, abs=1e-4, nan_ok=True)


@pytest.mark.parametrize(("lat", "lon"), [(0, 1), (-45, 170), (60, 179.9995), (78, -179.9995)])
@given(st.tuples(st.floats(200, 1852), angles), motions, motions)
def test_from_sentences_it_agrees_with_geodesics_anywhere(lat, lon, place, own, her):
    earth = Geod(ellps="WGS84")
    her_lon, her_lat, _ = earth.fwd(lon, lat, place[1], place[0])
    texts = [encode.rmc(NOON, lat, lon, *own), encode.ais_position(MMSI, her_lat, her_lon, *her)]
    scene = watch(lambda t: texts, 0)[0]
    relative_mps = scene.traffic.velocity_mps - vector(scene.own.speed_mps, scene.own.course_deg)
    (dcpa_m,), (tcpa_s,) = closest_approach(scene.traffic.position_m, relative_mps)
    assume(norm(relative_mps)[0] > 4)

    times_s = np.linspace(-500, 500, 4001)
    one = np.ones_like(times_s)
    ours = earth.fwd(lon * one, lat * one, own[1] * one, own[0] * times_s)
    hers = earth.fwd(her_lon * one, her_lat * one, her[1] * one, her[0] * times_s)
    ranges_m = earth.inv(*ours[:2], *hers[:2])[2]
    # AIS rounds a velocity by up to 0.03 m/s, and the search steps a quarter of a second.
    assert dcpa_m == approx(ranges_m.min(), abs=6 + 0.06 * abs(tcpa_s))
    assert tcpa_s == approx(times_s[ranges_m.argmin()], abs=2 + place[0] / 300)


def test_a_stopped_ship_has_a_cpa_and_equal_velocities_divide_by_nothing():
    with np.errstate(all="raise"):
        assert closest_approach(at(30, 400), at(0, -4)) == approx((30, 100))
        assert closest_approach(at(300, 400), at(0, 0)) == approx((500, 0))
        assert closest_approach(at(30, -400), at(0, -4)) == approx((30, -100))


def test_bow_crossing():
    assert bow_crossing(at(500, 1000), at(0, 4), at(-5, 0)) == approx((600, 100))
    assert bow_crossing(at(500, 100), at(0, 4), at(-5, 0)) == approx((-300, 100))
    assert np.isnan(bow_crossing(at(500, 100), at(0, 4), at(0, -5))).all()
    assert np.isnan(bow_crossing(at(500, 100), at(0, 0), at(-5, 0))).all()


def test_grades():
    assert grade(np.array([99, 100, 199, 200]), np.array(100), np.array(200)).tolist() == [
        1,
        2,
        2,
        3,
    ]


@pytest.mark.parametrize(
    ("position_m", "her_mps", "kind"),
    [
        ((20, 1000), (0, -5), Encounter.HEAD_ON),
        ((800, 800), (-4, 0), Encounter.CROSSING_GIVE_WAY),
        ((-800, 800), (4, 0), Encounter.CROSSING_STAND_ON),
        ((50, 500), (0, 2), Encounter.OVERTAKING),
        ((50, -500), (0, 8), Encounter.OVERTAKEN),
        ((50, 500), (0, 0), Encounter.STOPPED),
        ((50, -500), (0, -5), Encounter.NONE),
    ],
)
def test_encounters(position_m, her_mps, kind):
    assert encounter(at(*position_m), at(0, 4), at(*her_mps)) == kind
