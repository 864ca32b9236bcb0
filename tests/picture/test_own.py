import random

import numpy as np
import pytest
from pytest import approx

from onboard.geo import signed_deg, vector
from onboard.nmea import encode
from tests.support.sensors import (
    CROSSER,
    FRAME,
    MMSI,
    NOON,
    OWN,
    OWN_MMSI,
    Vessel,
    error_m,
    say,
    usual,
    watch,
)

ELSEWHERE = Vessel(3000, 0, 6, 90)


def sail(rate_deg_s, noise_deg=0.5):
    """Errors of position and course at each slice, with a noisy GPS, turning from 60 s on."""
    rng, here, course, truth = random.Random(1), np.zeros(2), 0.0, {}

    def script(t):
        nonlocal here, course
        course += rate_deg_s * (t > 60)
        here = here + vector(8, course)
        truth[t] = Vessel(*here, 0, course)
        lat, lon = FRAME.to_degrees(here + np.array([rng.gauss(0, 1.5), rng.gauss(0, 1.5)]))
        return [encode.rmc(NOON + t, lat, lon, 8, course + rng.gauss(0, noise_deg))]

    scenes = [(scene, truth[t]) for t, scene in watch(script, 600).items() if t > 60]
    places = [error_m(scene, real, 0) for scene, real in scenes]
    courses = [signed_deg(scene.own.course_deg - real.course_deg) for scene, real in scenes]
    return np.sqrt(np.mean(np.square(places))), np.sqrt(np.mean(np.square(courses)))


def test_a_steady_ship_is_smoothed():
    place_m, course_deg = sail(0)
    assert place_m < 1.2 and course_deg < 0.35  # the fixes themselves: 2.1 m and 0.5°


def test_a_noisier_receiver_is_smoothed_too():
    assert sail(0, noise_deg=3)[1] < 2.1


@pytest.mark.parametrize("rate_deg_s", [0.5, 2, -6])
def test_a_turn_is_followed(rate_deg_s):
    place_m, course_deg = sail(rate_deg_s)
    assert place_m < 2.5 and course_deg < 0.8


def gga(vessel, t):
    return say(f"GPGGA,1200{t:02},{encode.place(*vessel.place(t))},1,9,1,0,M,0,M,,")


@pytest.mark.parametrize(
    "script",
    [
        lambda t: [gga(ELSEWHERE, t)],
        lambda t: [gga(ELSEWHERE, t), say("GPVTG,90.0,T,,M,11.66,N,,K,A")],
        lambda t: [gga(ELSEWHERE, t), ELSEWHERE.rmc(t)],
        lambda t: [ELSEWHERE.ais(t, own=True)],
        lambda t: [ELSEWHERE.rmc(t)] * (t % 10 == 1),
        lambda t: [ELSEWHERE.rmc(t + part / 5) for part in range(-4, 1)],
    ],
    ids=["GGA", "GGA and VTG", "GGA and RMC", "VDO", "every 10 s", "5 Hz"],
)
def test_own_ship_from_any_kind_of_fix(script):
    scene = watch(script, 40)[30]
    assert error_m(scene, ELSEWHERE, 30) < 3 and len(scene.traffic) == 0
    assert (scene.own.speed_mps, scene.own.course_deg) == approx((6, 90), abs=0.1)


def test_losing_the_fix_leaves_no_own_ship():
    scenes = watch(lambda t: [OWN.rmc(t, valid=not 10 <= t < 20), CROSSER.ais(t)], 20)
    assert [scene.own is not None for scene in scenes.values()] == [True, True, False, False, True]
    assert np.isnan(scenes[15].traffic.position_m).all() and error_m(scenes[15], CROSSER, 15, 0) < 1


def test_a_fix_that_is_only_repeated_is_no_fix():
    assert watch(lambda t: [OWN.rmc(min(t, 10))], 20)[20].distrust == "GPS lost"


def test_one_wild_fix_is_not_followed_and_a_lasting_change_only_in_the_end():
    scenes = watch(lambda t: [(ELSEWHERE if t == 10 or t > 20 else OWN).rmc(t)], 90)
    assert error_m(scenes[10], OWN, 10) < 1 and error_m(scenes[90], ELSEWHERE, 90) < 1
    assert all(scenes[t].distrust.startswith("GPS position jumped") for t in range(25, 85, 5))
    assert scenes[15].health["rejects"] == {"wild fix": 1}


@pytest.mark.parametrize("timing", ["stamp", "gps", "live"])
@pytest.mark.parametrize("fault", ["void", "silent"])
def test_two_receivers_fail_over_and_stay(timing, fault):
    aft = Vessel(0, -60)

    def script(t):
        working = not 10 < t <= 30
        main = [("main", OWN.rmc(t, valid=working))] * (working or fault == "void")
        return [*main, ("spare", aft.rmc(t))]

    scenes = watch(script, 40, timing)
    assert [scene.health["gps"] for scene in scenes.values()] == ["GP on main"] * 3 + [
        "GP on spare"
    ] * 6
    assert error_m(scenes[10], OWN, 10) < 1 and error_m(scenes[15], aft, 15) < 1


@pytest.mark.parametrize("talker", ["GP", "GN"])
def test_a_receiver_that_talks_without_a_fix_is_passed_over(talker):
    void = say(f"{talker}RMC,000012,V,,,,,,,060180,,,N")
    scenes = watch(lambda t: [void, OWN.rmc(t), void], 20, "gps")
    assert all(error_m(scenes[t], OWN, t) < 1 for t in (5, 10, 15, 20))


def test_the_transponder_stands_in_for_the_gps():
    scenes = watch(lambda t: [OWN.ais(t, own=True)] + [OWN.rmc(t)] * (not 10 < t < 22), 25)
    assert [scenes[t].health["gps"] for t in (10, 15, 25)] == [
        "GP on log",
        "VDO on log",
        "GP on log",
    ]


@pytest.mark.parametrize("ship", [{}, {"mmsi": OWN_MMSI}], ids=["learned", "set"])
def test_own_ship_is_never_a_target_and_never_another_vessel(ship):
    def script(t):
        echo = Vessel(900, 0, mmsi=OWN_MMSI).ais(t)
        ours = [OWN.rmc(t), OWN.ais(t, own=True)] * (t <= 20)
        return [ELSEWHERE.ais(t, own=True), echo, *ours]

    scenes = watch(script, 40, ship=ship)
    assert error_m(scenes[20], OWN, 20) < 1 and scenes[20].traffic.ids == [MMSI]
    assert scenes[40].own is None and scenes[40].traffic.ids == [MMSI]


def test_a_wrong_mmsi_in_the_settings_does_not_make_own_ship_a_target():
    scene = watch(lambda t: [*usual(t), OWN.ais(t, own=True)], 10, ship={"mmsi": 5})[10]
    assert scene.traffic.ids == [MMSI]


def test_a_shore_log_is_seen_from_any_vessel():
    def script(t):
        return [OWN.ais(t), CROSSER.ais(t)] * (t % 10 == 0 and t <= 30) + [encode.hdt(1)]

    for own, other in [(OWN, CROSSER), (CROSSER, OWN)]:
        scenes = watch(script, 100, ship={"mmsi": own.mmsi})
        assert scenes[25].traffic.ids == [other.mmsi] and error_m(scenes[25], own, 25) < 1
        assert scenes[100].own is None and str(own.mmsi) in scenes[100].distrust


def test_a_double_ender_with_her_heading_reversed_is_going_the_other_way():
    for heading_deg in (10, 190):
        own = watch(lambda t, h=heading_deg: [OWN.rmc(t), encode.hdt(h)], 10)[10].own
        assert own.heading_deg == approx(10)


def test_the_best_compass_is_used_until_it_stops():
    def script(t):
        rmc = say(OWN.rmc(t)[1:-3].replace(",,,A", ",4.0,E,A"))
        return [rmc] + [encode.hdt(3)] * (t <= 10) + [say("HCHDG,5.0,,,,")] * (t <= 20)

    scenes = watch(script, 30)
    assert [scenes[t].own.heading_deg for t in (10, 20, 30)] == [3, 9, None]


def test_rate_of_turn_brings_the_heading_up_to_the_slice():
    scenes = watch(lambda t: [OWN.rmc(t), say("TIROT,120,A")] + [encode.hdt(20)] * (t == 4), 5)
    assert scenes[5].own.heading_deg == approx(22)


def test_size_and_antenna_come_from_settings_else_ais_else_the_paper():
    static = encode.ais_static(OWN_MMSI, "FERRY", 100, 20, to_bow_m=20, to_port_m=4, own=True)

    def scene(texts, **ship):
        return watch(lambda t: [OWN.rmc(t), OWN.ais(t, own=True), *texts], 5, ship=ship)[5]

    for found, size, centre in [
        (scene([]), (79, 14, "default"), OWN),
        (scene(static), (100, 20, "ais"), Vessel(6, -30)),
        (scene([], length_m=60, beam_m=12, gps_to_bow_m=50), (60, 12, "settings"), Vessel(0, 20)),
    ]:
        assert (found.own.length_m, found.own.beam_m, found.health["own_size_from"]) == size
        assert error_m(found, centre, 5) < 0.5
