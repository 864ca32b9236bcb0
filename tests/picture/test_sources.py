import pytest

from onboard.events import SourceChange
from tests.support.sensors import CROSSER, NOON, OWN, lines, replay, usual, watch


def source(scene, name):
    return next(row for row in scene.health["sources"] if row["name"] == name)


def test_health_gives_each_inputs_rate_and_rejects():
    def script(t):
        bad = [("ais/2", CROSSER.ais(t)[:-2] + "00"), ("ais", "noise")] * (t == 7)
        return [("gps", OWN.rmc(t)), ("ais", CROSSER.ais(t)), *bad]

    scene = watch(script, 15, "live")[15]
    assert scene.health["rejects"] == {"wrong checksum": 1, "not a sentence": 1}
    assert source(scene, "gps") == {
        **{"name": "gps", "state": "ok", "detail": "", "rate_hz": 1.0},
        **{"sentences": {"RMC": 16}, "rejects": {}, "address": "", "reject_share": 0},
    }


def test_silent_ais_is_not_a_clear_river():
    scenes = watch(lambda t: usual(t)[: 2 if t <= 10 or t >= 50 else 1], 50)
    assert [t for t, scene in scenes.items() if scene.ais_silent] == [40, 45]
    assert not any(scene.distrust for scene in scenes.values())
    assert watch(lambda t: [OWN.rmc(t)], 30)[30].ais_silent


def test_vdo_shows_a_quiet_river_and_its_end_a_dead_transponder():
    scenes = watch(lambda t: [OWN.rmc(t)] + [("ais", OWN.ais(t, own=True))] * (not 40 < t < 80), 80)
    assert not scenes[65].ais_silent and scenes[65].distrust is None
    assert scenes[70].distrust == "AIS on ais has stopped" and scenes[80].distrust is None
    assert source(scenes[70], "ais")["state"] == "silent"


def test_an_outage_is_published_at_once():
    def script(t):
        change = SourceChange("ais", t != 12, "unplugged" * (t == 12), NOON + t + 0.25)
        vdo = [("ais", OWN.ais(t, own=True))] * (t < 12 or t > 21)
        return [OWN.rmc(t)] + [change] * (t in (0, 12, 21)) + vdo

    scenes = watch(script, 25, "live")
    assert [source(scenes[t], "ais")["state"] for t in (10, 15, 25)] == ["ok", "down", "ok"]
    assert source(scenes[15], "ais")["detail"] == "unplugged"
    assert scenes[15].distrust and not scenes[25].distrust


def test_a_wrong_baud_rate_is_bytes_but_no_valid_sentences():
    row = source(watch(lambda t: [("ttyS0", "\x8f\xfe$~x")], 5, "live")[5], "ttyS0")
    assert (row["state"], row["detail"]) == ("garbled", "bytes but no valid sentences")


def test_a_source_without_checksums_is_named_with_the_setting_that_accepts_it():
    def script(t):
        return [("old", OWN.rmc(t)[:-3]), ("ais", CROSSER.ais(t))]

    scenes, lookout = replay(lines(script, 10))
    assert (
        scenes[-1].own is None and "require_checksum = false" in source(scenes[-1], "old")["detail"]
    )
    assert lookout.lacks()[0].startswith("old: sends no checksums")
    lenient = {"url": "udp://:10110", "name": "old", "require_checksum": False}
    assert watch(script, 10, inputs=[lenient])[10].own
    assert watch(script, 10, tracking={"require_checksum": False})[10].own


@pytest.mark.parametrize(
    ("script", "timing", "ship", "expected"),
    [
        (usual, "gps", {}, []),
        (lambda t: [], "gps", {}, ["no NMEA 0183 sentences"]),
        (lambda t: [OWN.rmc(t)], "gps", {}, ["No targets"]),
        (lambda t: [CROSSER.ais(t)], "stamp", {}, ["give her MMSI"]),
        (lambda t: [CROSSER.ais(t)], "stamp", {"mmsi": 7}, ["no AIS position from MMSI 7"]),
        (lambda t: [CROSSER.ais(t)], "gps", {}, ["No time", "No own ship"]),
        (lambda t: [CROSSER.ais(t), OWN.ais(t, own=True)], "gps", {}, ["No time"]),
        (lambda t: [CROSSER.ais(t), OWN.rmc(t, valid=False)], "gps", {}, ["never has a fix"]),
    ],
)
def test_what_a_log_lacks_is_said(script, timing, ship, expected):
    lacks = replay(lines(script, 10, timing), ship=ship)[1].lacks()
    assert len(lacks) == len(expected)
    assert all(words in lack for words, lack in zip(expected, lacks, strict=True))
