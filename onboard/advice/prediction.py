"""Where each ship is expected to be, and how far she may stray from that."""

from dataclasses import dataclass, fields, replace
from typing import Self

import numpy as np

from onboard.advice.predict.conduct import conduct
from onboard.advice.predict.pattern.outlook import FORECAST_S, Outlook
from onboard.advice.situation import Situation
from onboard.geo import Array, norm, pair
from onboard.picture.scene import Traffic

MOST_SHIPS = 150  # more than can be near one ferry's track; past it, the furthest are left out
UNDER_WAY_MPS = 0.5
_FIX_M = 3.0
_ANSWERING_S = 25.0
_LEAST_TRUSTED_S = 90.0


@dataclass(frozen=True, slots=True)
class Ships:
    """The ships that she could meet, one to a row of each array's first axis."""

    rows: Array  # in the scene's traffic
    ids: Array
    track_m: Array  # (ships, times, 2), at the situation's times
    velocity_mps: Array
    ahead: Array  # (ships, 2), unit vectors
    domain_m: Array
    small: Array  # from 0 at 50 m long to 1 at 30 m
    stray_m: Array  # (ships, times - 1): the scale of her error before own ship could answer
    trust: Array  # (ships, times - 1): falls from 1 to 0 as the prediction loses its meaning
    bow_probability: Array

    def __len__(self) -> int:
        return len(self.rows)

    def __getitem__(self, chosen: Array) -> Self:
        return type(self)(*(getattr(self, field.name)[chosen] for field in fields(self)))

    def until(self, times: int) -> Self:
        """The same ships, for the first of the check times only."""
        stray_m, trust = self.stray_m[:, : times - 1], self.trust[:, : times - 1]
        return replace(self, track_m=self.track_m[:, :times], stray_m=stray_m, trust=trust)


def _within_reach(situation: Situation, traffic: Traffic) -> Array:
    """Rows of the ships that some plan could come near, nearest first."""
    times_s = situation.times_s[::3]
    reach_m = (situation.handling.service_speed_mps + norm(situation.current_mps)) * times_s
    later_m = traffic.position_m[:, None] + traffic.velocity_mps[:, None] * times_s[:, None]
    gap_m = (norm(later_m) - reach_m).min(1) - 3 * traffic.domain_m
    rows = np.flatnonzero(gap_m < 100 + 40 * norm(traffic.velocity_mps))
    homeward = -situation.here_m / max(norm(situation.here_m), 1)
    off_track_m = norm(later_m[rows] - homeward * reach_m[:, None]) + 0.3 * reach_m
    return rows[np.argsort(off_track_m.min(1), kind="stable")[:MOST_SHIPS]]


def _agility_mps(speed_mps: Array, small: Array, unsteady_mps: Array) -> Array:
    """How fast each ship may depart from her prediction."""
    moving, unsteady_mps = speed_mps > UNDER_WAY_MPS, np.minimum(unsteady_mps, 4)
    # Where the others twist and turn, so may a ship that has been steady so far.
    local_mps = unsteady_mps[moving].sum() / (moving.sum() + 2)
    altering_mps = 0.45 * np.minimum(unsteady_mps, 0.8) + 0.1 * unsteady_mps
    return 0.06 + speed_mps * (0.012 + 0.045 * small) + altering_mps + 0.2 * local_mps


def predict(
    situation: Situation, traffic: Traffic, now_s: float, outlook: Outlook | None, berths_m: Array
) -> Ships:
    rows, times_s = _within_reach(situation, traffic), situation.times_s
    position_m = traffic.position_m[rows] + situation.here_m
    velocity_mps, age_s = traffic.velocity_mps[rows], traffic.age_s[rows, None]
    speed_mps = norm(velocity_mps)
    track_m = position_m[:, None] + velocity_mps[:, None] * times_s[:, None]
    records = [
        conduct(traffic.trails[row], complex(*velocity), now_s)
        for row, velocity in zip(rows.tolist(), velocity_mps.tolist(), strict=True)
    ]
    unsteady, every_s, to_mean_mps = np.array(records, complex).reshape(-1, 3).T
    unsteady, every_s = unsteady.real, every_s.real[:, None]
    # The tracker follows each report closely, and its noise would shake a plan made far ahead.
    off_m = to_mean_mps[:, None] * np.maximum(times_s - 60, 0)
    track_m += pair(off_m.real, off_m.imag)
    for n, row in enumerate(rows.tolist() if outlook and outlook.forecasts else ()):
        if outlook and (forecast := outlook.forecasts.get(row)) is not None:
            # What she is doing now rules the first minute, and the route's habits the rest.
            off_m = forecast - velocity_mps[n] * FORECAST_S[:, None]
            share = np.minimum(times_s / 90, 1)
            for axis in (0, 1):
                track_m[n, :, axis] += share * np.interp(times_s, FORECAST_S, off_m[:, axis])

    moving = speed_mps > UNDER_WAY_MPS
    length_m = traffic.length_m[rows]
    small = np.where(np.isnan(length_m), 0.3, np.clip((50 - length_m) / 20, 0, 1))
    agility_mps = _agility_mps(speed_mps, small, unsteady)[:, None]
    agility_mps += 0.15 * norm(situation.current_mps) + ~traffic.motion_known[rows, None]
    ahead_s = times_s[1:] + age_s
    # She can alter unseen for as long as it takes to hear from her, and to answer.
    heard_s = np.maximum(age_s, np.minimum(every_s, 60))
    blind_s = heard_s + situation.handling.helm_delay_s + _ANSWERING_S
    unseen_s = np.minimum(ahead_s, blind_s) * np.minimum(blind_s / 40, 2)
    stray_m = _FIX_M + agility_mps * unseen_s + 0.01 * ahead_s

    domain_m = traffic.domain_m[rows]
    if len(berths_m):
        # A ship lying at the next berth cannot be given a whole domain, or no ferry would get in.
        to_berth_m = norm(position_m[:, None] - berths_m).min(1)
        alongside = ~moving & (to_berth_m < domain_m + situation.arrival_radius_m)
        least_m = np.minimum(domain_m, 1.5 * situation.beam_m)
        domain_m = np.where(alongside, np.clip(0.5 * to_berth_m, least_m, domain_m), domain_m)
        stray_m[alongside] = _FIX_M
    trusted_s = np.maximum(_LEAST_TRUSTED_S, 2 * domain_m[:, None] / agility_mps)
    ahead = np.where(speed_mps[:, None] > 0.01, velocity_mps, [0, 1])
    return Ships(
        rows=rows,
        ids=np.array([traffic.ids[row] for row in rows.tolist()], np.int64),
        track_m=track_m.astype(np.float32),
        velocity_mps=velocity_mps.astype(np.float32),
        ahead=(ahead / norm(ahead)[:, None]).astype(np.float32),
        domain_m=domain_m.astype(np.float32),
        small=small.astype(np.float32),
        stray_m=stray_m.astype(np.float32),
        trust=(1 / (1 + (times_s[1:] / trusted_s) ** 4)).astype(np.float32),
        bow_probability=outlook.bow_probability[rows] if outlook else np.full(len(rows), np.nan),
    )
