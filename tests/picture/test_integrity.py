"""Each kind of fault in own position and heading."""

import math

import pytest
from pytest import approx

from onboard.geo import vector
from onboard.nmea import encode
from onboard.picture.scene import FILLING
from tests.support.passage import (
    END_S,
    FROM_S,
    OTHERS,
    SHIP,
    after,
    ais,
    clear,
    compass,
    frozen,
    healthy,
    off,
    sail,
    sounding,
    vdo,
)
from tests.support.sensors import (
    FRAME,
    NOON,
    OWN,
    OWN_MMSI,
    Vessel,
    error_m,
    say,
    watch,
)


@pytest.mark.parametrize(
    "fault",
    [
        lambda t: {},
        lambda t: {"ais": []},
        lambda t: {"ais": ais(t, OTHERS[: 2 if t > FROM_S else 3])},
        lambda t: {"ais": ais(t, OTHERS[:2]) + [OTHERS[2].ais(t, time_s=t + 20)] * (t % 10 == 0)},
        lambda t: {"spare": [("spare", Vessel(0, -55).rmc(t, NOON - 18))]},
        lambda t: {"gps": [OWN.rmc(t, NOON + 18)]},
        lambda t: {"gps": [OWN.rmc(t, NOON + 16 * (t < 100))]},
        lambda t: {"gps": [OWN.rmc(t, NOON - 1024 * 7 * 86400)]},
        lambda t: {"gps": [off(70 * (t % 40 == 0)).rmc(t)]},
        lambda t: {"alarm": [say("AIALR,,035,A,V,AIS: no valid ROT information")]},
        compass(lambda t: 30 * math.sin(t / 130)),
    ],
    ids=[
        *("healthy", "empty river", "one ship fades", "one ship's clock", "a spare's clock"),
        *("the GPS's clock", "leap seconds", "rolled week", "outliers", "no ROT", "a stream"),
    ],
)
def test_a_healthy_bridge_fills_in_silence_and_is_then_clear(fault):
    scenes = sail(fault, from_s=0)
    assert all(scene.blind == FILLING for _, scene in after(scenes, 0, 185))
    assert not any(sounding(scene) or scene.distrust for scene in scenes.values())
    assert all(clear(s) and error_m(s, OWN, t) < 5 for t, s in after(scenes, 185))
    if len(scenes[230].traffic):
        assert (
            error_m(scenes[230], OTHERS[0], 230, scenes[230].traffic.ids.index(OTHERS[0].mmsi)) < 5
        )


POSITION_FAULTS = {
    "jumped 600 m": lambda t: off(600),
    "jumped 45 m": lambda t: off(45),
    "is drifting": lambda t: off(t - FROM_S),
    "is frozen": frozen,
}


@pytest.mark.parametrize("words", POSITION_FAULTS)
def test_a_faulty_gps_gives_way_to_a_source_that_is_sound(words):
    scenes = sail(lambda t: {"gps": [POSITION_FAULTS[words](t).rmc(t)]}, to_s=330)
    assert all(clear(s) and error_m(s, OWN, t) < 45 for t, s in after(scenes, FROM_S))
    assert [f.text for f in scenes[320].findings] == [
        f"GP on log: GPS position {words}. Using VDO on log"
    ]
    assert [(row["trust"], row["in_use"]) for row in scenes[320].health["sensors"][:2]] == [
        ("failed", False),
        ("good", True),
    ]
    assert scenes[345].health["gps"] == "GP on log" and not scenes[345].findings


@pytest.mark.parametrize("words", POSITION_FAULTS)
@pytest.mark.parametrize("every_s", [1, 5])
def test_a_transponder_that_copies_the_fault_is_no_witness(words, every_s):
    wrong = POSITION_FAULTS[words]
    scenes = sail(
        lambda t: {"gps": [wrong(t).rmc(t)], "vdo": vdo(t, wrong(t)) * (t % every_s == 0)}
    )
    assert all(s.distrust or error_m(s, OWN, t) < 60 for t, s in after(scenes, FROM_S))
    assert words in scenes[END_S].distrust and scenes[END_S].own is None


@pytest.mark.parametrize("witness", ["VDO", "log", "none"])
def test_a_gps_that_freezes_and_says_that_she_has_stopped(witness):
    def script(t):
        others = {"VDO": vdo(t), "log": [encode.vhw(4), *vdo(t, frozen(t, 0) if t > 240 else OWN)]}
        return [(frozen(t, 0) if t > 240 else OWN).rmc(t), *others.get(witness, []), *ais(t)]

    scene = watch(script, 270, ship=SHIP)[270]
    assert error_m(scene, OWN, 270) < 1 if witness == "VDO" else "frozen" in scene.distrust


def test_two_sources_that_part_too_slowly_to_blame_either_withhold_advice():
    scenes = sail(lambda t: {"gps": [off(0.15 * t).rmc(t)]}, from_s=0)
    assert all(s.distrust or error_m(s, OWN, t) < 45 for t, s in scenes.items())
    assert scenes[END_S].distrust == "GP on log and VDO on log disagree on the position"


def test_two_receivers_outvote_a_third():
    def fault(t):
        return {"gps": [off(300).rmc(t), ("b", OWN.rmc(t)), ("c", OWN.rmc(t))]}

    scene = sail(fault, from_s=0, end_s=20)[20]
    assert scene.distrust is None and error_m(scene, OWN, 20) < 1


@pytest.mark.parametrize("apart_m", [16, 50])
@pytest.mark.parametrize("stagger_s", [0, 0.5])
def test_one_of_two_antennas_on_one_talker_is_followed(apart_m, stagger_s):
    def script(t):
        both = [OWN.rmc(t), Vessel(0, -apart_m).rmc(t + stagger_s)]
        return both[1:] if t > 60 else both[:: -1 if t % 7 > 2 and not stagger_s else 1]

    scenes = watch(script, 80)
    assert not any(scene.distrust for scene in scenes.values())
    if apart_m > 25 or not stagger_s:
        assert all(error_m(scene, OWN, t) < 2 for t, scene in after(scenes, 0, 61))
        assert "two antennas" in scenes[25].findings[0].text


def test_a_zda_from_another_clock_does_not_keep_the_time():
    def script(t):
        return [OWN.rmc(t), say(f"GPZDA,1200{t + 18}.00,01,06,2026,00,00")]

    scenes = watch(script, 40, "gps")
    assert all(error_m(scenes[t], OWN, t) < 1 for t in range(0, 41, 5))


def test_another_ships_vdo_is_not_taken_when_the_gps_is_lost():
    scenes = watch(lambda t: [OWN.rmc(t)] * (t < 20) + vdo(t, OTHERS[0]), 400)
    assert all(s.own is None and len(s.traffic) == 1 for _, s in after(scenes, 25))


def test_own_ship_heard_in_vdm_is_no_target_but_a_boat_that_leaves_her_side_is():
    echo = watch(lambda t: [OWN.rmc(t), *ais(t, [Vessel(0, 30, mmsi=OWN_MMSI)])], 60)
    assert len(echo[60].traffic) == 0
    leaving = Vessel(20 - 240, 240, 4, 90)
    scenes = watch(lambda t: [OWN.rmc(t), *ais(t, [leaving if t > 60 else Vessel(20, 0)])], 90)
    assert len(scenes[90].traffic) == 1


@pytest.mark.parametrize("timing", ["stamp", "live"])
@pytest.mark.parametrize(
    "said_s",
    [lambda t: [t - 36], lambda t: [t - 36] * (t >= 276), lambda t: [120 + t // 2] * (t % 2 == 0)],
    ids=["steps back", "stalls", "creeps"],
)
def test_a_whole_feed_that_falls_behind_is_not_fresh(timing, said_s):
    def script(t):
        seconds = said_s(t) if FROM_S <= t < 330 else [t]
        return [text for second in seconds for part in healthy(second).values() for text in part]

    scenes = watch(script, END_S, timing, ship=SHIP)
    assert list(scenes) == list(range(0, END_S + 1, 5))
    assert all(scene.distrust for _, scene in after(scenes, 255, 330))
    assert scenes[310].distrust == "GPS arrives 36 s late" or "35" in scenes[310].distrust
    assert clear(scenes[END_S]) and len(scenes[END_S].traffic) == 3


def test_the_backlog_after_a_pause_of_the_process_is_dated_truly():
    def script(t):
        seconds = [] if 240 <= t < 280 else range(240 if t == 280 else t, t + 1)
        return [
            (name[0], text)
            for name in ("gps", "vdo", "ais")
            for second in seconds
            for text in healthy(second)[name]
        ]

    scenes = watch(script, 320, "live", ship=SHIP)
    assert list(scenes) == list(range(0, 321, 5))
    for t, scene in after(scenes, 280):
        assert not (scene.distrust or scene.findings) and error_m(scene, OWN, t) < 5
        assert error_m(scene, OTHERS[0], t, scene.traffic.ids.index(OTHERS[0].mmsi)) < 10
    assert clear(scenes[320])


@pytest.mark.parametrize(
    ("fault", "by_s", "words"),
    [
        (compass(lambda t: 60), 255, "has slipped"),
        (compass(lambda t: 340), 255, "has slipped"),
        (compass(lambda t: (t - FROM_S) / 2), 325, "off the track"),
        (lambda t: {"gyro": [say("HETHS,,V")], "vdo": vdo(t, OWN, None)}, 255, "no heading"),
    ],
)
def test_a_failed_compass_sounds_and_gives_no_heading(fault, by_s, words):
    scenes = sail(fault, to_s=360, end_s=420)
    for _, scene in after(scenes, by_s, 360):
        assert sounding(scene) == ["compass"] and words in scene.blind
        assert scene.own.heading_deg is None and scene.distrust is None
    assert scenes[245].own.heading_deg in (None, approx(2.5))
    assert clear(scenes[420]) and scenes[420].own.heading_deg == 0


def test_a_compass_that_is_out_from_the_start_is_found_under_way():
    assert "90° off the track" in sail(compass(lambda t: 90), 0, end_s=25)[25].findings[0].text
    astern = sail(compass(lambda t: 180), 0, end_s=90, double_ended=False)[90]
    assert "points astern" in astern.findings[0].text


def test_a_compass_that_sticks_is_found_in_a_turn():
    place_m = [vector(0, 0)]

    def script(t):
        course_deg = min(max(t - 30, 0), 30)
        place_m.append(place_m[-1] + vector(4, course_deg))
        return [Vessel(*place_m[-1], 4, course_deg).rmc(0, NOON + t), encode.hdt(0), *ais(t)]

    assert "is stuck" in watch(script, 80, ship=SHIP)[80].findings[0].text


def test_a_second_compass_takes_over_in_silence():
    def fault(t):
        return {
            "gyro": [encode.hdt(max(t - FROM_S, 0) / 4), say("HCHDG,3.0,,,0.0,E")],
            "vdo": vdo(t, OWN, None),
        }

    scene = sail(fault, from_s=0)[END_S]
    assert clear(scene) and scene.own.heading_deg == 3 and scene.health["compass"] == "HC on log"


@pytest.mark.parametrize(
    ("double_ended", "astern_mps", "berthed", "heading_deg"),
    [
        (None, 1.5, True, 180),
        (False, 3, True, 180),
        (True, 1.4, False, 180),  # a stream sets her astern
        (True, 1.0, True, 0),
        (True, 4, False, 0),
        (None, 4, False, 0),
    ],
)
def test_the_heading_is_that_of_the_bow_or_of_a_double_enders_leading_end(
    double_ended, astern_mps, berthed, heading_deg
):
    def script(t):
        own = Vessel(0, -10 * astern_mps, astern_mps) if t > 10 else Vessel(0, 0, 0)
        return [own.rmc(t), encode.hdt(180)]

    lat, lon = FRAME.to_degrees(vector(0 if berthed else 900, 0))
    route = {"terminals": [{"name": "A", "lat": lat, "lon": lon}]}
    scene = watch(script, 25, ship=SHIP | {"double_ended": double_ended}, route=route)[25]
    assert scene.own.heading_deg == heading_deg


def test_the_log_and_the_rate_of_turn_reach_own_ship():
    own = sail(lambda t: {"more": [encode.vhw(3.5), encode.rot(-0.5)]}, 0, end_s=5)[5].own
    assert (own.water_speed_mps, own.turn_deg_s) == approx((3.5, -0.5), abs=0.01)
