import pytest
from pytest import approx

from onboard.geo import KNOT_MPS, bearing_deg, norm
from onboard.nmea import encode
from onboard.picture.scene import mmsi_of
from tests.support.sensors import CROSSER, MMSI, OWN, Vessel, error_m, say, usual, watch

BOAT, AWAY = Vessel(-600, 800, 3, 120), Vessel(-600, 800, 3, 300)


def ttm(vessel, t, number=1, status="T", bow_deg=None, vector="T"):
    offset_m = vessel.metres(t) - OWN.metres(t)
    bearing = f"{(bearing_deg(offset_m) - (bow_deg or 0)) % 360:.1f},{'R' if bow_deg else 'T'}"
    motion = f"{vessel.speed_mps / KNOT_MPS:.1f},{vessel.course_deg},{vector}"
    return say(f"RATTM,{number},{norm(offset_m) / 1852:.3f},{bearing},{motion},,,N,,{status},,,A")


def tll(vessel, t):
    return say(f"RATLL,1,{encode.place(*vessel.place(t))},SKIFF,,T,")


@pytest.mark.parametrize(
    "echo",
    [
        lambda t: [ttm(BOAT, t)],
        lambda t: [encode.hdt(15), ttm(BOAT, t, bow_deg=15)],
        lambda t: [ttm(BOAT, t, vector="R")],
        lambda t: [tll(BOAT, t)],
        lambda t: [ttm(BOAT, t), tll(BOAT, t)],
    ],
    ids=["true", "relative bearing", "relative vector", "TLL", "both"],
)
def test_a_boat_without_ais_is_tracked(echo):
    scene = watch(lambda t: usual(t) + echo(t) * (t % 3 == 0), 40)[40]
    assert [mmsi_of(one) for one in scene.traffic.ids] == [MMSI, None]
    assert scene.traffic.classes == ["A", "radar"] and error_m(scene, BOAT, 40, 1) < 3
    assert scene.traffic.velocity_mps[1] == approx([2.6, -1.5], abs=0.15)


def test_an_echo_that_cannot_be_placed_is_counted():
    scene = watch(lambda t: [OWN.rmc(t), ttm(BOAT, t, bow_deg=15)], 5)[5]
    assert len(scene.traffic) == 0
    assert scene.health["rejects"] == {"radar without own position or heading": 6}


def test_radar_and_ais_are_one_ship_and_a_boat_beside_her_is_another():
    echo, beside = Vessel(1020, 1190, 5, 272), Vessel(1000, 1260, 5, 270)
    scene = watch(lambda t: [*usual(t), ttm(beside, t, 1), ttm(echo, t, 2)], 20)[20]
    assert len(scene.traffic) == 2 and scene.traffic.on_radar.all()
    assert error_m(scene, CROSSER, 20, 0) < 1 and error_m(scene, beside, 20, 1) < 3


def test_a_boat_passing_close_on_another_course_is_not_merged():
    scenes = watch(lambda t: [*usual(t), ttm(Vessel(900, 1210, 5, 90), t)], 20)
    assert {len(scene.traffic) for scene in scenes.values()} == {2}


def test_radar_holds_a_ship_whose_ais_falls_silent():
    turned = Vessel(500, 1700, 5, 180)  # she turns south 100 s in

    def script(t):
        return [*usual(t)[: 2 if t <= 10 else 1], ttm(CROSSER if t < 100 else turned, t)]

    scene = watch(script, 420)[420]
    assert scene.traffic.ids == [MMSI] and not scene.traffic.lost[0]
    assert error_m(scene, turned, 420, 0) < 5


@pytest.mark.parametrize(("last", "lost_s"), [([ttm(AWAY, 11, status="L")], 15), ([], 35)])
def test_a_lost_echo_is_carried_on_and_then_dropped(last, lost_s):
    scenes = watch(lambda t: [OWN.rmc(t), *([ttm(AWAY, t)] if t <= 10 else last)], 160)
    assert [scenes[t].traffic.lost.tolist() for t in (lost_s - 5, lost_s, 160)] == [
        [False],
        [True],
        [],
    ]


def test_a_number_given_to_another_ship_starts_a_new_track():
    scenes = watch(lambda t: [OWN.rmc(t), ttm(BOAT if t < 10 else CROSSER, t)], 15)
    assert error_m(scenes[10], BOAT, 10, 0) < 3 and error_m(scenes[15], CROSSER, 15, 0) < 3
    assert scenes[10].traffic.ids != scenes[15].traffic.ids


def test_a_sea_stabilised_vector_is_put_over_ground():
    def script(t):
        through_the_water = ttm(Vessel(-600, 800, 3, 90), t).replace(",5.8,90,", ",2.9,90,")
        return [OWN.rmc(t), say(through_the_water[1:-3])]

    assert watch(script, 150)[150].traffic.velocity_mps[0] == approx([3, 0], abs=0.1)
