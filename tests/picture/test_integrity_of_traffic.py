"""Each kind of fault in AIS, radar, the inputs and the settings."""

import math

import pytest
from pytest import approx

from onboard.events import Line, SourceChange, Tick
from onboard.geo import vector
from onboard.nmea import encode
from onboard.picture.scene import FILLING
from tests.support.passage import (
    END_S,
    FROM_S,
    OTHERS,
    SHIP,
    THREAT,
    after,
    ais,
    clear,
    healthy,
    sail,
    sounding,
    ttm,
    vdo,
)
from tests.support.sensors import (
    NOON,
    OWN,
    Vessel,
    error_m,
    lines,
    lookout_for,
    say,
    watch,
)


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
        assert max(map(error_m, [scene] * 3, OTHERS, [t] * 3, rows, strict=True)) < 20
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


def test_a_guessed_size_is_noted_once_ais_could_have_given_it():
    route = {"terminals": [{"name": "A", "lat": 54, "lon": 10}]}
    scenes = watch(lambda t: [OWN.rmc(t), *vdo(t)], 425, route=route)
    assert not scenes[400].findings and scenes[425].findings[0].key == "own_size"
