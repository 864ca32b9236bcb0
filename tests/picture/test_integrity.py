"""Each kind of sensor fault, from 240 s into a passage among three ships."""

import math

import pytest
from pytest import approx

from onboard.events import Line, SourceChange, Tick
from onboard.geo import KNOT_MPS, bearing_deg, norm, vector
from onboard.nmea import encode
from onboard.picture.scene import FILLING
from tests.support.sensors import (
    FRAME,
    NOON,
    OWN,
    OWN_MMSI,
    Vessel,
    error_m,
    lines,
    lookout_for,
    say,
    watch,
)

SHIP = {"mmsi": OWN_MMSI, "length_m": 60, "service_speed_kn": 4 / KNOT_MPS}
OTHERS = [Vessel(1500, 0, 4, 5, 219_000_011), Vessel(-1400, 3000, 5, 185, 219_000_013)]
OTHERS.append(Vessel(2200, 2500, 4, 175, 219_000_016))
FROM_S, END_S = 240, 400
THREAT = Vessel(2500, 2000, 5, 270)  # she meets own ship at 500 s


def ais(t, ships=OTHERS, seconds=True):
    due = [ship for ship in ships if (t + ship.mmsi) % 10 == 0]
    return [ship.ais(t, time_s=NOON + t if seconds else None) for ship in due]


def vdo(t, own=OWN, heading_deg=0):
    return [own.ais(t, own=True, heading_deg=heading_deg, time_s=NOON + t)]


def healthy(t):
    return {"gps": [OWN.rmc(t)], "gyro": [encode.hdt(0)], "vdo": vdo(t), "ais": ais(t)}


def sail(fault, from_s=FROM_S, to_s=math.inf, end_s=END_S, timing="stamp", **ship):
    """`fault(t)` names the parts of a healthy second that it replaces or adds."""

    def script(t):
        parts = healthy(t) | (fault(t) if from_s <= t < to_s else {})
        return [text for part in parts.values() for text in part]

    return watch(script, end_s, timing, ship=SHIP | ship)


def after(scenes, start_s, end_s=math.inf):
    return [(t, scene) for t, scene in scenes.items() if start_s <= t < end_s]


def sounding(scene):
    return [finding.key for finding in scene.findings if finding.sounds]


def clear(scene):
    return not (scene.blind or scene.distrust or sounding(scene))


def off(east_m):
    return Vessel(east_m, 0, mmsi=OWN_MMSI)


def frozen(t, speed_mps=4):
    return Vessel(0, 4 * FROM_S - speed_mps * t, speed_mps, mmsi=OWN_MMSI)


def compass(heading_deg):
    return lambda t: {"gyro": [encode.hdt(heading_deg(t))], "vdo": vdo(t, OWN, heading_deg(t))}


def ttm(vessel, t, status="T", number=7):
    offset_m = vessel.metres(t) - OWN.metres(t)
    place = f"{norm(offset_m) / 1852:.3f},{bearing_deg(offset_m):.1f},T"
    motion = f"{vessel.speed_mps / KNOT_MPS:.1f},{vessel.course_deg},T"
    return say(f"RATTM,{number},{place},{motion},,,N,,{status},,,A")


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


def test_a_deaf_receiver_sounds_until_it_hears_again():
    scenes = sail(lambda t: {"ais": []}, to_s=700, end_s=890)
    assert all(sounding(s) == ["ais_deaf"] and s.blind for _, s in after(scenes, 280, 700))
    assert scenes[870].blind == FILLING and clear(scenes[890])


def test_a_multiplexer_that_repeats_old_reports_is_deaf_too():
    assert sounding(sail(lambda t: {"ais": ais(230 + t % 10)})[280]) == ["ais_deaf"]


def test_one_ship_that_falls_silent_alone_leaves_a_doubt_but_makes_no_sound():
    scenes = sail(lambda t: {"ais": ais(t, OTHERS[:1]) * (t < FROM_S)}, from_s=0)
    assert scenes[300].blind and not scenes[300].findings


def test_a_receiver_that_hears_only_the_nearest_ship_is_deaf():
    near = Vessel(200, 0)
    scenes = sail(lambda t: {"ais": ais(t, [near, *OTHERS * (t < FROM_S)])}, from_s=0)
    assert sounding(scenes[310]) == ["ais_deaf"]


@pytest.mark.parametrize("ends", ["AIALR,,003,V,V,AIS: Rx channel 1", "AIALR,,,V,V,"])
def test_the_transponders_own_alarm_is_passed_on(ends):
    alarms = {240: "AIALR,,003,A,V,AIS: Rx channel 1", 340: ends}
    scenes = sail(lambda t: {"alarm": [say(alarms[t])] if t in alarms else []})
    assert sounding(scenes[335]) == ["ais_alarm:3"] and "Rx channel 1" in scenes[335].blind
    assert clear(scenes[370])


@pytest.mark.parametrize(("late_s", "seconds"), [(20, True), (45, True), (120, True), (45, False)])
def test_late_ais_sounds_and_is_dated_truly(late_s, seconds):
    scenes = sail(lambda t: {"ais": ais(t - late_s, seconds=seconds)}, to_s=390, end_s=440)
    for t, scene in after(scenes, 270, 390):
        assert scene.blind == f"AIS arrives about {late_s} s late" and sounding(scene) == [
            "ais_late"
        ]
        rows = [scene.traffic.ids.index(ship.mmsi) for ship in OTHERS]
        assert max(map(error_m, [scene] * 3, OTHERS, [t] * 3, rows)) < 20
    assert clear(scenes[440]) and len(scenes[440].traffic) == 3


@pytest.mark.parametrize("by", ["radar", "AIS"])
def test_a_lost_threat_is_kept_until_she_is_past(by):
    def fault(t):
        echoes = [ttm(THREAT, t, "L" if t == 60 else "T")] if by == "radar" else ais(t, [THREAT])
        return {"threat": echoes}

    scenes = sail(fault, 0, 61, end_s=560)
    assert all("is lost" in s.blind and len(s.traffic) == 4 for _, s in after(scenes, 130, 495))
    assert len(scenes[560].traffic) == 3 and clear(scenes[560])


def test_a_threat_that_the_radar_finds_again_is_one_ship():
    scenes = sail(
        lambda t: {"radar": [ttm(THREAT, t, number=1 + t // 200)] * (not 150 < t < 200)}, 0
    )
    assert len(scenes[230].traffic) == 4 and clear(scenes[230])


@pytest.mark.parametrize("last", ["L", "T"])
def test_an_echo_dropped_for_its_ais_ship_leaves_no_ghost(last):
    turned = Vessel(*THREAT.metres(205) - vector(205 * 5, 150), 5, 150)

    def fault(t):
        echo = [ttm(THREAT, t, last if t == 200 else "T")] * (t <= 200)
        return {"threat": ais(t, [turned if t > 205 else THREAT]) + echo}

    assert {len(s.traffic) for _, s in after(sail(fault, 100), 110)} == {4}


@pytest.mark.parametrize(
    ("talk", "sounds"),
    [
        (lambda t: ttm(Vessel(900, 0), t), True),
        (lambda t: say("RAOSD,0.0,A,0.0,P,8.0,P,,,N"), True),
        (lambda t: ttm(Vessel(900, 0), t, "L" if t > 230 else "T"), False),
    ],
    ids=["holding a target", "with its own status", "with no target left"],
)
def test_a_radar_that_falls_silent(talk, sounds):
    scene = sail(lambda t: {"radar": [("radar", talk(t))]}, 0, FROM_S)[END_S]
    assert len(sounding(scene)) == sounds == bool(scene.blind)


def test_ttd_gives_each_target_even_across_two_sentences():
    def target(number, status, test=0):
        return [
            (0, 2),
            (number, 10),
            (900, 12),
            (97, 12),
            (2700, 12),
            (4095, 12),
            (status, 3),
            (test, 1),
            (50 * number, 14),
            (0, 12),
        ]

    fields = [*target(1, 4), *target(2, 6), *target(3, 4, test=1), *target(4, 0)]
    payload = encode.ais_sentences(fields)[0].split(",")[5]
    parts = [f"RATTD,02,01,3,{payload[:20]},0", f"RATTD,02,02,3,{payload[20:]},0"]
    traffic = watch(lambda t: [OWN.rmc(t), *(encode.sentence(p, "!") for p in parts)], 0)[0].traffic
    assert traffic.position_m.ravel() == approx([926, 0, 1852, 0], abs=1)
    assert traffic.velocity_mps[1] == approx([-5, 0], abs=0.05)


def test_a_ship_under_way_is_a_ship_whatever_her_mmsi():
    ships = [
        Vessel(500, 300 * n, mmsi=mmsi)
        for n, mmsi in enumerate((4_139_002, 992_191_234, 970_000_001))
    ]
    buoy = Vessel(-500, 0, 0, mmsi=992_191_235)
    assert set(watch(lambda t: ais(t, [*ships, buoy]), 15)[10].traffic.ids) == {
        s.mmsi for s in ships
    }


@pytest.mark.parametrize(
    ("prefix", "kind"), [(970, "SART"), (972, "man overboard"), (974, "EPIRB")]
)
def test_an_active_beacon_is_reported_and_a_test_is_not(prefix, kind):
    beacon = Vessel(400, 0, 0, mmsi=prefix * 10**6 + 123)
    sent = {
        0: beacon.ais(0, status=15),
        10: encode.ais_position(beacon.mmsi, None, None, None, None, status=14),
        20: beacon.ais(0, status=14),
    }
    scenes = watch(lambda t: [OWN.rmc(t), sent.get(t, "")], [*range(30), 615, 625])
    assert not scenes[5].beacons and len(scenes[5].traffic) == 0
    assert math.isnan(scenes[10].beacons[0].lat) and not scenes[625].beacons
    assert scenes[25].beacons == [approx((beacon.mmsi, kind, *beacon.place(0), 5))]


def test_one_pulled_cable_makes_one_sound_and_a_later_fault_another():
    def script(t):
        parts = healthy(t)
        down = [SourceChange("gyro", False, "unplugged", NOON + t)] * (t == 20)
        return [*down, *parts["gps"], *[("gyro", *parts["gyro"])] * (t < 20), *ais(t) * (t < 50)]

    scenes = watch(script, 90, "live")
    assert [sounding(scenes[t]) for t in (20, 45, 90)] == [["input:gyro"]] * 2 + [
        ["ais_silent", "input:gyro"]
    ]


def test_any_input_that_falls_silent_is_noticed():
    scene = sail(lambda t: {"log": [("doppler", encode.vhw(4))]}, 0, FROM_S)[270]
    assert sounding(scene) == ["input:doppler"] and scene.blind is None


def test_a_feed_that_is_mostly_damaged_is_not_ok():
    def script(t):
        return [OWN.rmc(t), ("ais", vdo(t)[0] if t % 10 == 0 else vdo(t)[0][:-2] + "ZZ")]

    scene = watch(script, 60, inputs=[{"name": "ais", "url": "serial:///dev/ttyS0"}])[60]
    row = scene.health["sources"][1]
    assert (row["state"], row["address"]) == ("garbled", "serial:///dev/ttyS0")
    assert row["reject_share"] == approx(0.9, abs=0.05) and "baud rate" in row["detail"]
    assert sounding(scene) == ["input:ais"]


@pytest.mark.parametrize(
    ("lat", "lon", "words"),
    [(54, -10, "lon has the wrong sign"), (-54, 10, "lat has the wrong"), (10, 54, "swapped")],
)
def test_a_terminal_on_the_other_side_of_the_world_withholds_advice(lat, lon, words):
    terminals = [{"name": "A", "lat": 54, "lon": 10}, {"name": "B", "lat": lat, "lon": lon}]
    distrust = watch(lambda t: [OWN.rmc(t)], 0, route={"terminals": terminals})[0].distrust
    assert distrust.startswith("terminal B is") and words in distrust


@pytest.mark.parametrize(("down_s", "clock_error_s"), [(8, 0), (60, 0), (8, 90), (8, -90)])
def test_a_restart_takes_up_the_picture_unless_the_clock_was_set(down_s, clock_error_s):
    def script(t):
        return [text for part in healthy(t).values() for text in part]

    lookout, back_s = lookout_for(ship=SHIP), 200 + down_s
    lookout.recall([*lines(script, 200, "live"), Tick(NOON + back_s + clock_error_s)])
    later = lines(script, range(back_s, back_s + 40), "live", NOON + clock_error_s)
    scenes = [scene for event in later for scene in lookout.feed(event)]
    assert scenes[0].afresh and not any(scene.distrust for scene in scenes)
    assert (scenes[1].blind is None) == (down_s < 30 and not clock_error_s)
    assert clear(scenes[-1]) == (not clock_error_s)
    assert error_m(scenes[-1], OWN, scenes[-1].time_s - NOON) < 3


def test_simulated_sentences_that_were_refused_sound():
    scene = watch(lambda t: [Line("net", "(simulated)", NOON + t)], 5)[5]
    assert "simulated sentences are refused" in scene.findings[0].text and sounding(scene)
