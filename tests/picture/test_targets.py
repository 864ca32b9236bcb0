import random

import numpy as np
import pyais
import pytest
from pytest import approx

from onboard.events import Line
from onboard.geo import norm, vector
from onboard.nmea import encode
from onboard.picture.geometry.cpa import closest_approach
from onboard.picture.scene import mmsi_of
from tests.support.sensors import CROSSER, FRAME, MMSI, NOON, OWN, Vessel, error_m, usual, watch

FAR = Vessel(-3000, 500, 3, 45)  # with the crossing ship's MMSI


def with_own(script, seconds, **tables):
    return watch(lambda t: [OWN.rmc(t), *script(t)], seconds, **tables)


def test_the_closest_approach_is_steady_between_sparse_reports():
    scenes = with_own(lambda t: [CROSSER.ais(t, class_b=True)] * (t == 0), 140)
    for t, scene in scenes.items():
        relative_mps = scene.traffic.velocity_mps - vector(scene.own.speed_mps, 0)
        dcpa_m, tcpa_s = closest_approach(scene.traffic.position_m, relative_mps)
        assert (dcpa_m[0], tcpa_s[0] + t) == approx((312.3, 239.0), abs=2)
        assert scene.traffic.age_s[0] == t


def test_a_report_is_dated_by_its_second_or_its_stamp():
    by_second = with_own(lambda t: [CROSSER.ais(3, time_s=NOON + 3)] * (t == 20), 20)[20]
    by_stamp = with_own(lambda t: [Line("log", CROSSER.ais(3), NOON + 3)] * (t == 119), 120)[120]
    assert error_m(by_second, CROSSER, 20, 0) < 1 and by_second.traffic.age_s[0] == 17
    assert error_m(by_stamp, CROSSER, 120, 0) < 3 and by_stamp.traffic.age_s[0] == 117


def test_a_late_report_does_not_undo_a_newer_one():
    late = Line("log", CROSSER.ais(0, course_deg=200), NOON)
    scene = watch(lambda t: usual(t) + [late] * (t == 22), 25)[25]
    assert error_m(scene, CROSSER, 25, 0) < 1


def test_missing_motion_is_derived_from_the_fixes():
    scenes = with_own(
        lambda t: [CROSSER.ais(t, speed_mps=None, course_deg=None)] * (t % 10 == 0), 20
    )
    assert not scenes[5].traffic.motion_known[0] and scenes[10].traffic.motion_known[0]
    assert scenes[10].traffic.velocity_mps[0] == approx([-5, 0], abs=0.05)


def test_a_stopped_ship_needs_no_course():
    traffic = with_own(lambda t: [Vessel(0, 500, 0).ais(t, course_deg=None)], 0)[0].traffic
    assert traffic.motion_known[0] and not traffic.velocity_mps.any()


def test_noise_is_smoothed():
    rng, errors, raw = random.Random(2), [], []

    def script(t):
        if t % 10:
            return []
        speed_mps, course_deg = 5 + rng.gauss(0, 0.05), 270 + rng.gauss(0, 1)
        raw.append(norm(vector(speed_mps, course_deg) - [-5, 0]))
        noisy = Vessel(
            *CROSSER.metres(t) + np.array([rng.gauss(0, 3), rng.gauss(0, 3)]), speed_mps, course_deg
        )
        return [noisy.ais(0)]

    for t, scene in watch(script, 2000).items():
        errors.append(
            (norm(scene.traffic.velocity_mps[0] - [-5, 0]), error_m(scene, CROSSER, t, 0))
        )
    velocity_mps, place_m = np.mean(errors, axis=0)
    assert velocity_mps < 0.65 * np.mean(raw) and place_m < 2.8  # a report's own: 3.8 m


@pytest.mark.parametrize("every_s", [10, 30])
@pytest.mark.parametrize(
    ("before", "after"),
    [((28, 0), (28, 180)), ((0, 0), (28, 90)), ((28, 0), (0, 0)), ((4, 0), (4, 10))],
)
def test_an_abrupt_change_is_followed_at_its_first_report(every_s, before, after):
    first = Vessel(500, 500, *before)
    second = Vessel(*first.metres(121) - vector(121 * after[0], after[1]), *after)
    scenes = with_own(lambda t: [(first if t <= 121 else second).ais(t)] * (t % every_s == 0), 150)
    scene = scenes[120 + every_s]
    assert error_m(scene, second, 120 + every_s, 0) < 3
    assert scene.traffic.velocity_mps[0] == approx(vector(*after), abs=0.05)


def test_wild_fixes_are_not_followed():
    wild = {30: Vessel(1400, 1200, 5, 270), 90: Vessel(1000, 3000, 5, 270)}
    scenes = with_own(lambda t: [wild.get(t, CROSSER).ais(t)] * 2 * (t % 10 == 0), 100)
    assert all(len(s.traffic) == 1 and error_m(s, CROSSER, t, 0) < 1 for t, s in scenes.items())


@pytest.mark.parametrize("moves_at", [10, 50])
def test_a_ship_that_is_really_elsewhere_is_not_lost_to_the_gate(moves_at):
    scenes = with_own(lambda t: [(CROSSER if t < moves_at else FAR).ais(t)] * (t % 10 == 0), 60)
    scene = scenes[moves_at + 10]
    assert scene.traffic.ids == [MMSI] and error_m(scene, FAR, moves_at + 10, 0) < 1


@pytest.mark.parametrize("every_s", [2, 10, 30])
def test_two_ships_with_one_mmsi_are_both_kept(every_s):
    scenes = watch(lambda t: usual(t) + [FAR.ais(t)] * (t > 30 and t % every_s == 1), 150)
    assert all(error_m(scene, CROSSER, t, 0) < 1 for t, scene in scenes.items())
    ids = scenes[150].traffic.ids
    assert len(set(ids)) == 2 and {mmsi_of(one) for one in ids} == {MMSI}
    assert error_m(scenes[150], FAR, 150, 1) < 1


@pytest.mark.parametrize(
    ("speed_mps", "options", "lost_s"),
    [
        (5, {}, 60),
        (12, {}, 40),
        (5, {"class_b": True}, 150),
        (0.5, {"class_b": True}, 540),
        (1, {"status": 1}, 540),
    ],
)
def test_a_silent_ship_is_lost_and_carried_on_before_she_is_dropped(speed_mps, options, lost_s):
    ship = Vessel(1000, 0, speed_mps)
    scenes = with_own(lambda t: [ship.ais(t, **options)] * (t == 0), range(0, lost_s + 310, 5))
    found = [scenes[lost_s + later_s].traffic.lost.tolist() for later_s in (0, 5, 300, 305)]
    assert found == [[False], [True], [True], []]
    assert error_m(scenes[lost_s + 100], ship, lost_s + 100, 0) < 15


def test_a_thinned_feed_does_not_lose_ships_between_reports():
    scenes = with_own(lambda t: [CROSSER.ais(t)] * (t % 70 == 0), 400)
    assert not any(scene.traffic.lost[0] for t, scene in scenes.items() if t >= 140)


def test_the_position_is_the_hulls_centre_and_a_convoy_has_its_true_size():
    static = encode.ais_static(MMSI, "PUSHER", 40, 10, to_bow_m=30, to_port_m=2)
    convoy = {"type": 8, "mmsi": MMSI, "dac": 200, "fid": 10, "length": 190, "beam": 22.8}
    inland = pyais.encode_dict(convoy, sentence_type="VDM")
    scenes = watch(lambda t: {0: static, 7: inland, 12: static}.get(t, []) + usual(t), 15)
    assert (
        scenes[5].traffic.names == ["PUSHER"]
        and error_m(scenes[5], Vessel(990, 1203, 5, 270), 5, 0) < 1
    )
    assert error_m(scenes[15], Vessel(915, 1203, 5, 270), 15, 0) < 1
    traffic = scenes[15].traffic
    assert (traffic.length_m[0], traffic.beam_m[0], traffic.domain_m[0]) == (190, 22.8, 1.5 * 79)


def test_the_trail_is_the_last_five_minutes():
    scene = with_own(lambda t: [CROSSER.ais(t)], 400)[400]
    for trail, vessel in [(scene.traffic.trails[0], CROSSER), (scene.own.trail, OWN)]:
        assert [fix.time_s - NOON for fix in trail] == list(range(100, 401, 5))
        assert FRAME.to_metres(*trail[0][1:3]) == approx(vessel.metres(100), abs=0.3)


def test_at_the_limit_the_nearest_and_most_dangerous_are_kept():
    ships = [Vessel(2000 + 100 * n, 0, 0, mmsi=1000 + n) for n in range(20)]
    ships += [Vessel(0, 9000, 10, 180, mmsi=1), Vessel(200, 0, mmsi=2)]
    scene = with_own(lambda t: [ship.ais(t) for ship in ships], 5, tracking={"max_targets": 4})[5]
    assert sorted(scene.traffic.ids) == [1, 2, 1000, 1001]
    assert scene.health["targets_dropped"] == 18


def test_a_target_across_the_date_line_is_near():
    def script(t):
        her_lon = (179.9999 + t * 1e-4 + 180) % 360 - 180
        ais = encode.ais_position(MMSI, 60.0, her_lon, None, None)
        return [encode.rmc(NOON + t, 60.0, 179.99, 0, 0)] + [ais] * (t % 10 == 0)

    traffic = watch(script, 25)[25].traffic
    assert traffic.position_m[0] == approx([692, 0], abs=1)
    assert traffic.lon[0] == approx(-179.9976, abs=2e-5)


def test_what_she_says_of_herself_reaches_the_picture():
    static = encode.ais_static(MMSI, "TUG", 30, 9, ship_type=52, draught_m=3.4)
    report = CROSSER.ais(0, heading_deg=265, status=3, blue_sign=True)
    traffic = with_own(lambda t: [*static, report], 0)[0].traffic
    said = traffic.heading_deg, traffic.status, traffic.ship_type, traffic.draught_m
    assert np.concatenate(said) == approx([265, 3, 52, 3.4]) and traffic.blue_sign[0]
