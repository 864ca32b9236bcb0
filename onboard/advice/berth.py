"""Another ship lies on the destination. The ferry runs on while she can still stop, then waits."""

from dataclasses import replace

import numpy as np

from onboard.advice.prediction import UNDER_WAY_MPS, Ships
from onboard.advice.situation import Situation
from onboard.events import SLICE_S
from onboard.geo import norm
from onboard.picture.scene import Traffic

_STAND_OFF_DOMAINS = 2.5


def allow_for_occupant(
    situation: Situation, ships: Ships, traffic: Traffic
) -> tuple[Situation, Ships]:
    """Until it is time to stop for her, she is expected to leave."""
    domain_m = traffic.domain_m[ships.rows]
    within_m = domain_m - situation.arrival_radius_m  # then a waypoint cannot be reached at all
    if situation.berthing:  # then the two hulls would touch
        within_m = np.fmax(traffic.beam_m[ships.rows], situation.beam_m)
    occupies = (norm(ships.track_m[:, 0]) < within_m) & (norm(ships.velocity_mps) < UNDER_WAY_MPS)
    if not occupies.any():
        return situation, ships

    handling, row = situation.handling, int(occupies.argmax())
    speed_mps = max(handling.service_speed_mps, situation.start.speed_mps)
    stopping_m = speed_mps * (speed_mps / (2 * handling.acceleration_mps2) + 2 * SLICE_S)
    if norm(situation.start_m) > stopping_m + _STAND_OFF_DOMAINS * domain_m[row]:
        return situation, ships[~occupies]
    whole_m = np.where(occupies, domain_m, ships.domain_m).astype(np.float32)
    return replace(situation, waits_for=int(ships.ids[row])), replace(ships, domain_m=whole_m)
