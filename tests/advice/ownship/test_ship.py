"""What is learned of own ship, from a plain simulation that is stepped ten times a second."""

import json
from dataclasses import dataclass, field

import numpy as np
import pytest

from onboard.advice.ownship.helm import Way
from onboard.advice.ownship.ship import OwnShip
from onboard.geo import KNOT_MPS, Frame, bearing_deg, norm, signed_deg, vector
from onboard.motion import Handling
from onboard.picture.scene import Own

SETTINGS, FRAME, WIDTH_M = Handling(5.0, 2.0, 0.05, 5.0), Frame(50.0, 0.0), 1500
ENDS = tuple(map(float, FRAME.to_degrees(np.zeros(2)))), (50.0 + WIDTH_M / 111_229, 0.0)
ZIGZAG = [(20, 50), (110, 340), (200, 40), (290, 330), (380, 20)]


@dataclass
class Real:
    rate: float = 2.0
    yaw_s: float = 0.1
    slide_s: float = 0.1
    delay_s: float = 5.0
    stream: object = field(default=lambda share: np.zeros(2))
    conning: object = None  # the heading that the master steers at each time, whatever is ordered
    compass: bool = True
    log: bool = False


def sailed(real, orders=(), seconds=470, ship=None, start_s=0):
    ship, rng = ship or OwnShip(SETTINGS, 80), np.random.default_rng(1)
    ship.cross(start_s, FRAME, *ENDS)
    heading = path = swing = 0.0
    place_m, currents = np.zeros(2), []

    def ordered(time_s):
        return next((deg for at_s, deg in reversed(orders) if at_s <= time_s), 0)

    for tick in range(seconds * 10):
        time_s, stream_mps = tick / 10, real.stream(place_m[1] / WIDTH_M)
        ground = vector(5.0, path) + stream_mps
        if tick % 50 == 0:
            course = bearing_deg(ground) + rng.normal(0, 0.4)
            shown = heading % 360 if real.compass else None
            own = Own(
                0, 0, norm(ground), course, shown, 80, 14, water_speed_mps=5.0 if real.log else None
            )
            ship.watch(start_s + time_s, own, place_m, by_eye=False)
            ship.helm.give(ship.handling, start_s + time_s, ship.motion, Way(ordered(time_s), 5.0))
            currents.append((ship.current_mps, stream_mps))
        wanted = real.conning(time_s) if real.conning else ordered(time_s - real.delay_s)
        helm = np.clip(signed_deg(wanted - heading - swing * real.yaw_s), -real.rate, real.rate)
        swing += (helm - swing) * 0.1 / real.yaw_s
        heading += swing * 0.1
        path += (heading - path) * 0.1 / real.slide_s
        place_m = place_m + ground * 0.1
    return ship, np.array(currents)


def midstream(share):
    return np.array([4 * KNOT_MPS * np.sin(np.pi * np.clip(share, 0, 1)), 0])


@pytest.mark.parametrize("real", [Real(), Real(1.5, 7, 6), Real(2.3, 3, 9, 9)])
def test_her_handling_is_learned_and_shows_no_current(real):
    ship, currents = sailed(real, ZIGZAG)
    learned = ship.handling
    assert learned.turn_rate_deg_s == pytest.approx(real.rate, rel=0.1)
    assert learned.slide_lag_s == pytest.approx(real.slide_s, abs=1.6)
    assert learned.yaw_lag_s + learned.helm_delay_s == pytest.approx(
        real.yaw_s + real.delay_s, abs=2
    )
    assert norm(currents[:, 0]).max() < 0.25
    assert not ship.helm.own_way


def test_what_is_learned_outlasts_a_restart_unless_the_settings_change():
    ship, _ = sailed(Real(1.5, 7, 6), ZIGZAG)
    saved = json.loads(json.dumps(ship.learned()))
    restarted, refitted = OwnShip(SETTINGS, 80), OwnShip(Handling(5.0, 3.0, 0.05, 5.0), 80)
    restarted.restore(saved)
    refitted.restore(saved)
    assert restarted.health() == ship.health()
    assert ship.health()["settings"]["turn_rate_deg_s"] == 2
    assert refitted.handling.turn_rate_deg_s == pytest.approx(3, rel=0.1)


def test_a_helm_is_taken_as_slow_only_once_it_is_slow_twice_running():
    once, often = (sailed(Real(delay_s=16), ZIGZAG[:count])[0] for count in (1, 5))
    assert once.handling.helm_delay_s == 5
    assert often.handling.helm_delay_s > 11


@pytest.mark.parametrize("log", [False, True])
def test_a_four_knot_stream_that_varies_across_the_river_is_followed(log):
    _, currents = sailed(Real(2, 5, 5, stream=midstream, log=log), [(10, 340), (150, 325)], 300)
    assert norm(currents[:, 0] - currents[:, 1]).max() < KNOT_MPS
    strongest = currents[norm(currents[:, 1]).argmax(), 0]
    assert bearing_deg(strongest) == pytest.approx(90, abs=8)


@pytest.mark.parametrize(("lay_s", "kept"), [(300, 0.8), (6 * 3600, 0)])
def test_the_stream_is_expected_on_the_next_crossing_but_not_after_a_tide(lay_s, kept):
    ship, _ = sailed(Real(stream=midstream), seconds=290)
    restarted = OwnShip(SETTINGS, 80)
    restarted.restore(json.loads(json.dumps(ship.learned())))
    for each in (ship, restarted):
        sailed(Real(), seconds=1, ship=each, start_s=290 + lay_s)
        expected_mps = each.current_along_mps(np.array([0, WIDTH_M / 2]))
        assert expected_mps == pytest.approx(kept * midstream(0.5), abs=0.45)


def test_without_a_compass_no_current_is_claimed():
    assert not sailed(Real(stream=midstream, compass=False), seconds=150)[1][:, 0].any()


def test_a_master_who_cons_her_himself_has_his_own_way_but_one_who_is_late_does_not():
    assert sailed(Real(conning=lambda time_s: -0.3 * time_s), [(10, 30)], 70)[0].helm.own_way
    late = sailed(Real(conning=lambda time_s: 30 * (time_s > 70)), [(10, 30)], 120)[0]
    assert not late.helm.own_way


def test_he_is_following_again_once_he_comes_to_an_order():
    real = Real(conning=lambda time_s: -0.3 * time_s if time_s < 85 else 40)
    assert not sailed(real, [(10, 30), (80, 40)], 140)[0].helm.own_way
