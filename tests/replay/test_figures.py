"""The figures, against the truth of a scripted river."""

import pytest

from onboard.engine import Engine
from onboard.events import SLICE_S
from onboard.geo import KNOT_MPS, signed_deg
from onboard.replay.figures import Figures
from onboard.replay.summary import crossing_row, totals
from tests.support.engine import River, Vessel

SPEED_MPS = 10 * KNOT_MPS


@pytest.fixture
def figures(monkeypatch):
    """They take in every slice that any engine makes."""
    found, feed = Figures(), Engine.feed

    def feeding(engine, event):
        slices = feed(engine, event)
        for item in slices:
            found.add(item)
        return slices

    monkeypatch.setattr(Engine, "feed", feeding)
    return found


def only_encounter(figures):
    figures.finish()
    (crossing,) = figures.crossings
    (encounter,) = crossing.encounters
    assert figures.closest() == [encounter] == [crossing.closest]
    return encounter


@pytest.mark.parametrize(
    ("target", "closest_m", "passed"),
    [
        (Vessel(-60, 630, 180, 10), 60, "port"),
        (Vessel(300, 500, 270, 10), 200 / 2**0.5, "astern"),
        (Vessel(500, 300, 270, 10), 200 / 2**0.5, "ahead"),
    ],
)
def test_the_closest_approach_falls_between_slices(figures, target, closest_m, passed):
    River(Vessel(0, 0, 0, 10), target).run(130)
    encounter = only_encounter(figures)
    assert encounter.closest_m == pytest.approx(closest_m, abs=1.5)
    assert (encounter.passed, encounter.seen, encounter.mmsi) == (passed, True, 366_000_001)
    assert encounter.grade == (1 if closest_m < 90 else 2)
    assert dict(totals(figures))["Closest"][0].startswith(f"{encounter.closest_m:.0f} m, MMSI 366")


def test_a_lost_ships_guessed_position_is_no_pass(figures):
    river = River(Vessel(0, 0, 0, 10), target := Vessel(-20, 1500, 180, 10))
    river.run(61)
    target.heard = False
    river.run(150)
    encounter = only_encounter(figures)
    assert encounter.closest_m == pytest.approx(1500 - 2 * 60 * SPEED_MPS, abs=2)
    assert (encounter.seen, encounter.passed, encounter.grade) == (False, None, 3)
    assert "when last seen" in dict(totals(figures))["Closest"][0]


def test_nothing_is_measured_across_a_loss_of_gps(figures):
    river = River(Vessel(0, 0, 0, 10), Vessel(-20, 600, 180, 10))
    river.run(30)
    river.gps = False
    river.run(55)
    river.gps = True
    river.run(30)
    encounter = only_encounter(figures)
    assert encounter.closest_m > 150
    assert not encounter.seen


def test_a_round_is_counted_as_the_slices_show_it(figures):
    own = Vessel(0, 1200, 0, 10)
    river = River(own, Vessel(400, 1600, 270, 10, "ALICE"), route=["South", "North"])
    river.run(144)
    for own.speed_kn in range(9, -1, -1):
        river.run(1)
    river.run(15)
    figures.finish()
    (crossing,) = figures.crossings
    under_way = [record for record in river.records if record["route"]["berth"] is None]
    advised = [record["advice"] for record in under_way if record["advice"]]
    assert (crossing.places, crossing.duration_s) == ("To North", SLICE_S * len(under_way))
    assert {order.number for order in crossing.orders} == {a["order_number"] for a in advised}
    assert sum(order.stood_s for order in crossing.orders) == SLICE_S * len(advised)
    said = [words for order in crossing.orders for _, words in order.reasons]
    assert all(any(advice["reason"] in words for words in said) for advice in advised)
    sounded = {a["id"] for record in under_way for a in record["alerts"] if a["audible"]}
    assert crossing.sounds == figures.sounds.total() == len(sounded) > 0
    in_the_open = [r for r in under_way if r["advice"] and r["route"]["to_go_m"] > 50 + 60]
    agreed = [r for r in in_the_open if abs(signed_deg(r["advice"]["course_deg"])) < 20]
    assert crossing.agreement == len(agreed) / len(in_the_open)
    assert crossing_row(crossing)[-1] == "0 m, ALICE"
