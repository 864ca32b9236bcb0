import numpy as np
import pytest

from onboard.picture.geometry.outlines import outlines
from tests.support.advice import DOMAIN_M, Other, traffic_of


def of(*others, **berths):
    return outlines(traffic_of(*others), **berths)


def test_room_ahead_is_from_the_stem_and_more_for_a_larger_or_faster_ship():
    sizes = [(40, 4), (40, 8), (300, 4), (40, 0.5)]
    small, fast, large, idle = of(*(Other(0, 900, 90, v, m) for m, v in sizes)).room_ahead_m
    assert (small, fast, idle) == (20 + 240, 20 + 480, 0)
    assert large > 150 + 240


@pytest.mark.parametrize(
    ("said", "tow_m"),
    [
        ({"ship_type": 31}, 200),
        ({"ship_type": 32}, 400),
        ({"status": 11}, 200),
        ({"ship_type": 52}, 0),
    ],
)
def test_a_ship_that_says_she_is_towing_has_a_tow_while_under_way(said, tow_m):
    assert of(Other(0, 900, 90, 3, **said), Other(0, 99, **said)).tow_m.tolist() == [tow_m, 0]


def test_a_tow_reaches_a_barge_in_a_tugs_wake_but_not_a_passer_by():
    tug = Other(0, 900, 90, 3, ship_type=52)
    assert of(tug, Other(-500, 910, 90, 3)).stern_m[0] == pytest.approx(500)
    assert of(tug, Other(-500, 910, 90, 6), Other(-300, 700, 90, 3)).tow_m[0] == 0


def test_a_moored_ship_is_her_own_shape_and_one_at_anchor_keeps_her_domain():
    lying = {"heading_deg": 90, "length_m": 200}
    found = of(
        Other(0, 900, status=5, **lying),
        Other(900, 0, status=1, **lying),
        Other(-900, 0, **lying),
        Other(0, -900, 0, 4, status=5),  # she has forgotten to change it
        berths_m=np.array([[-950.0, 0]]),
        berth_m=50,
    )
    assert found.domain_m.tolist() == [0, DOMAIN_M, 0, DOMAIN_M]
    assert found.stem_m[:3].tolist() == [100] * 3


def test_a_stopped_ship_with_no_heading_may_lie_any_way():
    found = of(Other(0, 900, length_m=200))
    assert found.stem_m[0] == 0 < found.clearance_m[0] - 100


def test_a_ship_going_astern_leads_with_her_stern():
    assert of(Other(0, 900, 270, 2, heading_deg=90)).ahead[0] == pytest.approx([-1, 0], abs=1e-6)
