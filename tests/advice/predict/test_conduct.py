import pytest

from onboard.advice.predict.conduct import conduct
from onboard.picture.scene import Fix


def trail(velocities, every_s=10):
    return [
        Fix(every_s * (n + 1 - len(velocities)), 0, 0, mps.real, mps.imag)
        for n, mps in enumerate(velocities)
    ]


def test_noise_is_averaged_out_and_is_not_unsteadiness():
    found = conduct(trail([3 - 0.05j, 3 + 0.05j] * 4, every_s=15), 3 + 0.05j, 0)
    assert (found.unsteady_mps, found.every_s) == (0, 15)
    assert found.to_mean_mps == pytest.approx(-0.05j)


def test_an_alteration_is_not_averaged_with_what_went_before():
    found = conduct(trail([3j] * 5 + [3] * 2), 3, 0)
    assert found.to_mean_mps == 0
    assert found.unsteady_mps > 3


def test_an_old_alteration_is_forgotten():
    assert conduct(trail([3j] * 5 + [3] * 16), 3, 0).unsteady_mps == 0
