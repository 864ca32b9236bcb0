from dataclasses import replace
from itertools import islice

import numpy as np
import pytest

from onboard.advice.predict.forecast import Forecast, Predictor
from onboard.geo import bearing_deg, norm, signed_deg
from tests.support.watch import TIMES_S, scenes, ship, weaving

FIRST = np.array([0])
AHEAD_S = np.array([30.0, 60, 120, 300])


def after(seconds, *ships):
    return Forecast(next(islice(scenes(*ships, step_s=5), seconds // 5, None)))


def errors_m(seconds, *ships):
    return after(seconds, *ships).error_m(FIRST, AHEAD_S)[0]


@pytest.mark.parametrize(("every_s", "length_m"), [(10, 80), (30, 20)])
def test_a_minute_of_steady_reports_on_a_river_gives_small_errors(every_s, length_m):
    forecast = after(65, ship(every_s=every_s, length_m=length_m), ship(270), ship(270, 4))
    assert (forecast.error_m(FIRST, AHEAD_S)[0] < [15, 20, 35, 100]).all()
    assert forecast.heard_every_s(FIRST) == pytest.approx([every_s])


@pytest.mark.parametrize(
    "ships",
    [
        [weaving()],
        [ship(), weaving(), weaving(1), weaving(2)],
        [ship(speed_mps=10, length_m=25)],
        [ship(np.where(TIMES_S < 50, 90, 120))],
    ],
    ids=["weaving", "among weavers", "fast and small", "just swerved"],
)
def test_errors_are_large_where_ships_may_well_alter(ships):
    assert (errors_m(65, *ships) > 2 * errors_m(65, ship())).all()


def test_a_moored_ship_stays_put_even_in_a_lively_harbour():
    assert (errors_m(200, ship(speed_mps=0), weaving(), weaving(1)) < 25).all()


def test_an_unheard_ships_error_grows_with_its_silence():
    scene = after(100, ship()).scene
    silent = replace(scene.traffic, age_s=scene.traffic.age_s + 180)
    later = Forecast(replace(scene, time_s=scene.time_s + 180, traffic=silent))
    assert later.error_m(FIRST, AHEAD_S) == pytest.approx(
        Forecast(scene).error_m(FIRST, AHEAD_S + 180)
    )


def test_a_velocity_that_the_positions_belie_is_not_trusted():
    forecast = after(100, ship())
    traffic = forecast.scene.traffic
    stuck = [[fix._replace(east_mps=1.0, north_mps=0.0) for fix in traffic.trails[0]]]
    scene = replace(forecast.scene, traffic=replace(traffic, trails=stuck))
    assert Forecast(scene).error_m(FIRST, AHEAD_S)[0, 1] > 100  # it is out by 2 m/s


def test_errors_rise_from_now_to_twenty_minutes():
    forecast = after(200, ship(), weaving(), ship(speed_mps=0))
    error_m = forecast.error_m(np.arange(3), np.arange(0.0, 1201, 10))
    assert (error_m[:, 0] > 0).all()
    assert (np.diff(error_m) > 0).all()


def test_a_steady_ships_noise_is_kept_out_of_its_far_track():
    far_s, ends_m, plain_m = np.array([600.0]), [], []
    for scene in islice(scenes(ship(), step_s=10), 20, 60):
        ends_m.append(Forecast(scene).track_m(FIRST, far_s)[0, 0, 1])
        plain_m.append(scene.traffic.position_m[0, 1] + 600 * scene.traffic.velocity_mps[0, 1])
    assert np.std(ends_m) < 0.5 * np.std(plain_m)


def test_an_alteration_is_not_averaged_with_what_went_before():
    forecast = after(125, ship(np.where(TIMES_S < 105, 90, 0)))
    start_m, end_m = forecast.track_m(FIRST, np.array([0, 300.0]))[0]
    assert norm(end_m - start_m - [0, 900]) < 50


@pytest.mark.parametrize("every_s", [3, 10])
def test_a_turn_that_is_going_on_is_carried_on_a_little(every_s):
    forecast = after(130, ship(90 - 2 * np.clip(TIMES_S - 100, 0, 90), every_s=every_s))
    near_m, far_m = forecast.track_m(FIRST, np.array([100, 101.0]))[0]
    reported_deg = bearing_deg(forecast.scene.traffic.velocity_mps[0])
    assert signed_deg(bearing_deg(far_m - near_m) - reported_deg) == pytest.approx(-40, abs=12)
    assert norm(far_m - near_m) == pytest.approx(3, abs=0.5)


def test_only_an_eager_track_carries_on_an_alteration_that_has_shown_once():
    forecast = after(110, ship(np.where(TIMES_S < 105, 90, 70)))
    straight_m = forecast.track_m(FIRST, np.zeros(1)) + 60 * forecast.scene.traffic.velocity_mps
    plain_m, eager_m = (
        (forecast.track_m(FIRST, np.array([60.0]), eager) - straight_m)[0, 0]
        for eager in (False, True)
    )
    assert norm(plain_m) < 15
    assert eager_m[1] > 60


@pytest.mark.parametrize("eager", [False, True])
def test_a_ship_that_is_slowing_stops_and_does_not_go_astern(eager):
    forecast = after(130, ship(speed_mps=np.clip(6 - (TIMES_S - 100) / 6, 0, 6)))
    east_m = forecast.track_m(FIRST, np.array([0, 200, 300.0]), eager)[0, :, 0]
    assert 0 < east_m[1] - east_m[0] < 40
    assert east_m[2] == pytest.approx(east_m[1], abs=0.1)


def test_no_rows_and_times_for_each_row_are_both_answered():
    forecast, none = after(65, ship(), weaving()), np.empty(0, int)
    assert forecast.track_m(none, AHEAD_S).shape == (0, 4, 2)
    assert forecast.error_m(none, AHEAD_S).shape == (0, 4)
    each = forecast.error_m(np.arange(2), AHEAD_S[:2, None])[:, 0]
    assert each == pytest.approx(forecast.error_m(np.arange(2), AHEAD_S[:2]).diagonal())


def sailed(*ships, asks=False):
    predictor = Predictor()
    for scene in islice(scenes(*ships, step_s=10), 120):
        forecast = predictor.predict(scene, None)
        if asks:
            forecast.error_m(np.arange(len(ships)), AHEAD_S)
    return forecast.error_m(FIRST, AHEAD_S)[0] / Forecast(scene).error_m(FIRST, AHEAD_S)[0]


def test_errors_widen_where_ships_swerve_without_warning_and_narrow_only_so_far_in_calm():
    swerving = [ship(90 + 40 * ((TIMES_S + 70 * n) // 400 % 2)) for n in range(2)]
    assert sailed(*swerving, ship(), ship())[2:].min() > 1.1
    calm = sailed(*[ship()] * 8)
    assert (calm[2:] < 1).all()
    assert (calm > 0.69).all()


def test_what_is_learned_does_not_depend_on_who_asked():
    ships = weaving(), ship()
    assert (sailed(*ships, asks=True) == sailed(*ships)).all()
