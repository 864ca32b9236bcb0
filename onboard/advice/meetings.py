"""How each plan passes each ship."""

from dataclasses import dataclass

import numpy as np

from onboard.advice.prediction import Ships
from onboard.advice.propose.policy_inputs import CLEAR_ROOM_S
from onboard.geo import Array, norm, pair

_STRAYS = 5  # beyond this many, crowding is under 1%


@dataclass(frozen=True, slots=True)
class Meetings:
    """Arrays are (ships, plans), or (steps, ships, plans) where they say so."""

    distance_m: Array  # by step: the least within the step, and very large after arrival
    share: Array  # by step: how far into the step that is
    crowding: Array  # from 0, well clear, to 1 at the domain's edge
    discomfort: Array  # from 0 at the wider berth that caution asks for, to 7 at that edge
    spare_m: Array  # the least gap to her domain, counted wider where the prediction is weak
    depth: Array  # how deep into the domain, as a share of it, as far as the prediction holds
    leaves_to_port: Array  # whether her bearing draws anticlockwise
    ahead_m: Array  # how far ahead of her the plan crosses her course; infinite if it does not
    ahead_trust: Array
    crosses: Array  # whether it crosses her course at all


def concerned(ships: Ships, east: Array, north: Array, comfort_m: Array) -> Array:
    """Whether each ship could add to any plan's cost. Own positions are (times, plans)."""
    low_m, high_m = pair(east.min(1), north.min(1)), pair(east.max(1), north.max(1))
    # In each step, a box holds every plan and another the ship with the water ahead of her.
    low_m, high_m = np.minimum(low_m[:-1], low_m[1:]), np.maximum(high_m[:-1], high_m[1:])
    first_m = ships.track_m[:, :-1]
    last_m = ships.track_m[:, 1:] + ships.velocity_mps[:, None] * (CLEAR_ROOM_S / 2)
    apart_m = np.maximum(low_m - np.maximum(first_m, last_m), np.minimum(first_m, last_m) - high_m)
    margin_m = np.maximum(_STRAYS * ships.stray_m, comfort_m[:, None])
    return (norm(np.maximum(apart_m, 0)) < ships.domain_m[:, None] + margin_m).any(1)


def meet(
    ships: Ships, east: Array, north: Array, under_way: Array, slowness: Array, comfort_m: Array
) -> Meetings:
    """Own positions are (times, plans). For each step, `under_way` is the share before arrival,
    and `slowness` runs from 0 at service speed to 1 when stopped."""
    # Own ship as seen from each of the others: along her course, and across it.
    ahead_east, ahead_north = ships.ahead.T[..., None]
    x, y = (
        east[:, None] - ships.track_m.T[0, ..., None],
        north[:, None] - ships.track_m.T[1, ..., None],
    )
    along, across = x * ahead_east + y * ahead_north, x * ahead_north - y * ahead_east
    along0, across0, going = along[:-1], across[:-1], under_way[:, None]
    run_along, run_across = along[1:] - along0, across[1:] - across0
    share = (along0 * run_along + across0 * run_across) / (-1e-6 - run_along**2 - run_across**2)
    share = np.minimum(np.maximum(share, 0, out=share), going, out=share)
    nearest_along = along0 + share * run_along
    squared = nearest_along**2 + (across0 + share * run_across) ** 2
    squared += np.where(going > 0, np.float32(1e-3), np.float32(1e10))
    distance_m = np.sqrt(squared)

    gap_m, trust = distance_m - ships.domain_m[:, None], ships.trust.T[..., None]
    # A ship's mistakes fall ahead of her more than in her wake, but a small one may stop short.
    moving = np.minimum(np.hypot(*ships.velocity_mps.T), 1)[:, None]
    before_her = moving * nearest_along / distance_m
    stopping = ships.small[:, None] * np.minimum(before_her, 0)
    stray_m = ships.stray_m.T[..., None] * (1 + before_her * (0.5 + stopping))
    # With little way on she is slow to get out of trouble, and so needs more room.
    stray_m *= (1 + 0.8 * slowness)[:, None]
    clear_m = np.maximum(gap_m, 0)
    room = clear_m / stray_m
    spare_m = (clear_m + 0.3 * (1 - trust) * ships.domain_m[:, None]).min(0)
    crowding = (np.exp(-np.minimum(room, 20)) * trust).max(0)
    discomfort = np.zeros_like(crowding)
    if comfort_m.any():
        short = np.maximum(1 - clear_m / comfort_m[:, None], 0)
        discomfort = (short * (3 + 4 * short) * trust).max(0)

    crossings = np.flatnonzero((across0 * across[1:] < 0) & (going > 0))
    step, ship, plan = where = np.unravel_index(crossings, across0.shape)
    crossed = -across0[where] / run_across[where]
    crossing_m = along0[where] + crossed * run_along[where]
    in_time = crossed <= under_way[step, plan]
    own_run_m = np.hypot(*(axis[step + 1, plan] - axis[step, plan] for axis in (east, north)))
    bow = in_time & (crossing_m > 0) & (np.abs(run_across[where]) > 0.4 * own_run_m)
    ahead_m = np.full(gap_m.shape[1:], np.inf, np.float32)
    ahead_trust, crosses = np.zeros_like(ahead_m), np.zeros(ahead_m.shape, bool)
    np.minimum.at(ahead_m, (ship[bow], plan[bow]), crossing_m[bow])
    np.maximum.at(ahead_trust, (ship[bow], plan[bow]), ships.trust[ship[bow], step[bow]])
    crosses[ship[in_time], plan[in_time]] = True
    return Meetings(
        distance_m=distance_m,
        share=share,
        crowding=crowding,
        discomfort=discomfort,
        spare_m=spare_m,
        depth=(np.maximum(-gap_m, 0) * trust).max(0) / ships.domain_m[:, None],
        leaves_to_port=((along0 * run_across - across0 * run_along) / squared).sum(0) < 0,
        ahead_m=ahead_m,
        ahead_trust=ahead_trust,
        crosses=crosses,
    )
