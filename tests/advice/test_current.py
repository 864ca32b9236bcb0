import numpy as np
import pytest
from onboard.advice.current import Current

from onboard.geo import bearing_deg, norm, vector
from onboard.picture.scene import Own


def estimate(current_mps, headings, *, compass=True, current=None):
    rng, current = np.random.default_rng(0), current or Current()
    for n, heading in enumerate(headings):
        ground = vector(4.0, heading) + current_mps
        course = bearing_deg(ground) + rng.normal(0, 0.5)
        own = Own(0, 0, norm(ground), course, heading if compass else None, 79, 14)
        found = current.update(5 * n, own, None)
    return found


def test_two_headings_give_the_whole_current():
    assert estimate([0.8, -0.5], [0] * 8 + [50] * 8) == pytest.approx([0.8, -0.5], abs=0.1)


@pytest.mark.parametrize(("lay_s", "east_mps"), [(300, 0.7), (4 * 3600, 0)])
def test_it_is_remembered_over_a_call_at_the_berth_but_not_over_a_tide(lay_s, east_mps):
    current = Current()
    estimate([0.8, 0], [0] * 8 + [50] * 8, current=current)
    found = current.update(80 + lay_s, Own(0, 0, 0.0, 0, 0, 79, 14), None)
    assert found == pytest.approx([east_mps, 0], abs=0.1)


def test_noise_in_still_water_is_no_current():
    assert not estimate([0, 0], [0] * 20 + [30] * 20).any()


def test_without_a_compass_none_is_claimed():
    assert not estimate([1, 0], [0] * 20, compass=False).any()
