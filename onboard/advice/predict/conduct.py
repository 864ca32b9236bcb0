"""How a ship has been handled lately, as her reports show it. Velocities are complex numbers."""

from collections.abc import Sequence
from typing import NamedTuple

from onboard.picture.scene import Fix

_REMEMBERED_S = 150.0


class Conduct(NamedTuple):
    unsteady_mps: float  # the most that her velocity has lately differed from the present
    every_s: float  # the time between her reports
    to_mean_mps: complex  # from her present velocity to her mean since she last altered


def conduct(trail: Sequence[Fix], now_mps: complex, now_s: float) -> Conduct:
    reports = [
        (now_s - fix.time_s, complex(fix.east_mps, fix.north_mps) - now_mps)
        for fix in trail
        if now_s - fix.time_s < _REMEMBERED_S
    ][::-1]
    if len(reports) < 2:
        return Conduct(0.0, 30.0, 0j)
    noise_mps = 0.12 + 0.03 * abs(now_mps)
    most_mps = max(abs(mps) * (1 - (age_s / _REMEMBERED_S) ** 2) for age_s, mps in reports)
    steady = next((n for n, (_, mps) in enumerate(reports) if abs(mps) > noise_mps), None)
    lately, since = reports[:5], reports[:steady]
    return Conduct(
        unsteady_mps=max(most_mps - 0.75 * noise_mps, 0),
        every_s=(lately[-1][0] - lately[0][0]) / (len(lately) - 1),
        to_mean_mps=sum(mps for _, mps in since) / max(len(since), 1),
    )
