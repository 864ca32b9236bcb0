"""How each ship was passed, and whether COLREG allows it.

This judges true tracks after the event, and on purpose shares no logic with the adviser.
"""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from onboard.geo import Array, bearing_deg, norm, signed_deg
from onboard.shore.simulation.model import Target

Situation = Literal["head-on", "give-way", "stand-on", "overtaking", "overtaken"]

CLEAR_ROOM_S = 60
MAKING_WAY_MPS = 1.5  # a slower ship has no bow to cut
UNDER_WAY_MPS = 0.25
STERN_SECTOR_DEG = 112.5
RECIPROCAL_DEG = 6.0
RISK_LASTS_S = 30  # a turn sweeps through collision courses that are no encounter
PORT_TURN_DEG = 10.0


@dataclass(frozen=True)
class Motion:
    """One ship, each second. NaN while she is not there."""

    position_m: Array
    velocity_mps: Array


@dataclass(frozen=True)
class Passing:
    mmsi: int
    label: str
    closest_m: float
    at_s: int
    domain_m: float
    side: str  # ahead or astern of her; or, never crossing her course, left to port or starboard
    bow_cut: bool
    situation: Situation | None  # under COLREG, where there was a risk of collision
    breach: str | None
    gap_m: float  # the least water between the hulls, counting a tow
    left_to: str  # port or starboard, at the closest approach
    crossed: str | None  # ahead or astern of her, at the crossing nearest to that


def judge_passing(
    target: Target,
    domain_m: float,
    gap_m: float,
    own: Motion,
    other: Motion,
    direct_deg: Array | None,
) -> Passing:
    """`direct_deg` is own ship's bearing to her destination; without it COLREG is not judged."""
    offset_m = other.position_m - own.position_m
    at = int(np.nanargmin(norm(offset_m)))
    crossed, ahead_m, steep = _crossings(own, other)
    speed_mps = norm(other.velocity_mps[crossed])
    close = (ahead_m > 0) & (ahead_m - target.length_m / 2 < CLEAR_ROOM_S * speed_mps)
    close &= speed_mps >= MAKING_WAY_MPS
    off_bow_deg = signed_deg(bearing_deg(offset_m) - bearing_deg(own.velocity_mps))
    side = left_to = "starboard" if off_bow_deg[at] > 0 else "port"
    onset = None if direct_deg is None else _risk_begins(own, other, domain_m)
    situation = None if onset is None else _situation(own, other, onset)
    breach = None
    if situation == "head-on" and side == "starboard":
        breach = "Rule 14: passed starboard to starboard"
    elif situation == "give-way" and _crossed_ahead(crossed, ahead_m, onset, at):
        breach = "Rule 15: crossed ahead of a ship on the starboard side"
    elif situation == "stand-on" and onset is not None and direct_deg is not None:
        course_deg = bearing_deg(own.velocity_mps)
        # Coming back to the direct line after a turn to starboard is no turn for her.
        to_port_deg = np.minimum(
            signed_deg(course_deg[onset] - course_deg), signed_deg(direct_deg - course_deg)
        )
        if _turned_to_port(to_port_deg[onset:at], off_bow_deg[onset:at]):
            breach = "Rule 17: turned to port for a ship on the port side"
    way = None
    if len(crossed):
        nearest = np.abs(crossed - at).argmin()
        way = "ahead" if ahead_m[nearest] > 0 else "astern"
        if situation in ("give-way", "stand-on") or (situation is None and steep[nearest]):
            side = way
    closest_m, bow_cut = float(norm(offset_m[at])), bool((close & steep).any())
    return Passing(
        *(target.mmsi, target.label, closest_m, at, domain_m, side, bow_cut),
        *(situation, breach, gap_m, left_to, way),
    )


def _crossed_ahead(crossed: Array, ahead_m: Array, onset: int | None, at: int) -> bool:
    """The first crossing counts even after the closest approach, which a faster ship can lead."""
    since = crossed >= onset
    counted = since & ((crossed <= at) | (since.cumsum() == 1))
    return bool((ahead_m[counted] > 0).any())


def _turned_to_port(to_port_deg: Array, off_bow_deg: Array) -> bool:
    """Whether she came round to port before the other ship had left her port side."""
    still_to_port = np.logical_and.accumulate(off_bow_deg < 0)
    return bool(((to_port_deg > PORT_TURN_DEG) & still_to_port).any())


def _crossings(own: Motion, other: Motion) -> tuple[Array, Array, Array]:
    """When own ship crosses the other's course, how far ahead of her, and if at 30° or more."""
    speed_mps = norm(other.velocity_mps[:-1])
    along = (
        other.velocity_mps[:-1] / np.where(speed_mps > UNDER_WAY_MPS, speed_mps, np.nan)[:, None]
    )
    across = along[:, ::-1] * (1, -1)
    before_m, after_m = (own.position_m[part] - other.position_m[:-1] for part in np.s_[:-1, 1:])
    from_m, to_m = np.vecdot(before_m, across), np.vecdot(after_m, across)
    crossed = np.flatnonzero(((from_m > 0) & (to_m <= 0)) | ((from_m <= 0) & (to_m > 0)))
    steep = np.abs(to_m - from_m) > 0.5 * norm(after_m - before_m)
    return crossed, np.vecdot(after_m, along)[crossed], steep[crossed]


def _risk_begins(own: Motion, other: Motion, domain_m: float) -> int | None:
    """The first second at which both are under way on courses that would enter the domain."""
    offset_m, closing_mps = other.position_m - own.position_m, own.velocity_mps - other.velocity_mps
    off_line = np.radians(bearing_deg(offset_m) - bearing_deg(closing_mps))
    risk = (np.cos(off_line) > 0) & (np.abs(np.sin(off_line)) * norm(offset_m) < domain_m)
    risk &= np.minimum(norm(own.velocity_mps), norm(other.velocity_mps)) > UNDER_WAY_MPS
    if risk[0]:
        return 0
    lasting = np.flatnonzero(np.convolve(risk, np.ones(RISK_LASTS_S)) == RISK_LASTS_S)
    return int(lasting[0]) - RISK_LASTS_S + 1 if len(lasting) else None


def _situation(own: Motion, other: Motion, second: int) -> Situation:
    line_deg = bearing_deg(other.position_m[second] - own.position_m[second])
    she_bears_deg = signed_deg(line_deg - bearing_deg(own.velocity_mps[second]))
    we_bear_deg = signed_deg(line_deg + 180 - bearing_deg(other.velocity_mps[second]))
    if abs(we_bear_deg) > STERN_SECTOR_DEG:
        return "overtaking"
    if abs(she_bears_deg) > STERN_SECTOR_DEG:
        return "overtaken"
    if max(abs(she_bears_deg), abs(we_bear_deg)) <= RECIPROCAL_DEG:
        return "head-on"
    return "give-way" if she_bears_deg > 0 else "stand-on"
