"""The water to keep out of round each target: her domain, and her outline with a clearance."""

from dataclasses import dataclass, fields
from typing import Any, Self

import numpy as np

from onboard.geo import Array, norm, vector
from onboard.picture.geometry.cpa import STOPPED_MPS, cross, dot
from onboard.picture.scene import Traffic

CLEAR_ROOM_S = 60.0  # the least of a ship's run to leave between her stem and own ship
MAKING_WAY_MPS = 1.2  # a slower ship has no bow to cut
_MORE_ROOM_S_PER_M = 0.1  # a ship longer than LARGE_M sees less ahead, and cannot stop
LARGE_M = 120.0
_CLEARANCE_M = 18.0  # between hulls under way
_MOORED_CLEARANCE_M = 6.0
_UNKNOWN_LENGTH_M = 20.0
_SWINGING_MPS = 1.0  # a ship that says she is moored is believed up to this speed
MOORED_STATUS, _TOWING_ASTERN = 5, 11  # AIS navigational status
_TOWING, _LONG_TOW, _TUG = 31, 32, 52  # AIS ship types
_TOW_M, _LONG_TOW_M = 200.0, 400.0  # type 32 means over 200 m, and AIS does not say by how much
_LONGEST_WIRE_M = 700.0


@dataclass(frozen=True, slots=True)
class Outlines:
    """One row for each target. Lengths are from her centre."""

    ahead: Array  # (ships, 2): unit vectors along her hull
    stem_m: Array
    stern_m: Array  # to the end of her tow, if she may have one
    half_beam_m: Array
    clearance_m: Array
    domain_m: Array  # nothing for a moored ship, which is an obstacle of her own shape
    room_ahead_m: Array  # own ship crosses ahead no nearer than this; nothing if she makes no way
    tow_m: Array
    moored: Array

    def __getitem__(self, rows: Any) -> Self:
        return type(self)(*(getattr(self, field.name)[rows] for field in fields(self)))

    def hull_reach_m(self, own_length_m: float) -> Array:
        """The furthest that own ship's centre can be from hers with the hulls too close."""
        corner_m = np.hypot(np.maximum(self.stem_m, self.stern_m), self.half_beam_m)
        return corner_m + self.clearance_m + own_length_m / 2

    def reach_m(self, own_length_m: float) -> Array:
        """The radius of a circle that holds all the water to keep out of."""
        return np.maximum(self.domain_m, self.hull_reach_m(own_length_m))


def _tow_m(traffic: Traffic, ahead: Array, length_m: Array, under_way: Array) -> Array:
    """How far astern of each ship a tow may reach: as she says, or to a barge in her wake."""
    kind = traffic.ship_type
    tow_m = np.where((kind == _TOWING) | (traffic.status == _TOWING_ASTERN), _TOW_M, 0.0)
    tow_m[kind == _LONG_TOW] = _LONG_TOW_M
    for tug in np.flatnonzero(((tow_m > 0) | (kind == _TUG)) & under_way).tolist():
        offset_m = traffic.position_m - traffic.position_m[tug]
        astern_m = -dot(offset_m, ahead[tug])
        in_wake = (astern_m > 0) & (astern_m < _LONGEST_WIRE_M)
        in_wake &= np.abs(cross(ahead[tug], offset_m)) < 20 + 0.15 * astern_m
        in_wake &= norm(traffic.velocity_mps - traffic.velocity_mps[tug]) < 0.5
        to_barge_m = astern_m[in_wake].min(initial=np.inf) - length_m[tug] / 2
        tow_m[tug] = max(tow_m[tug], to_barge_m if in_wake.any() else 0)
    return tow_m * under_way


def outlines(traffic: Traffic, berths_m: Array | None = None, berth_m: float = 0.0) -> Outlines:
    """A stopped ship is moored if she says so, or lies within `berth_m` of one of `berths_m`.

    Those are metres from own ship, as the traffic's positions are.
    """
    speed_mps = norm(traffic.velocity_mps)
    under_way, headed = speed_mps > STOPPED_MPS, ~np.isnan(traffic.heading_deg)
    length_m = np.where(np.isnan(traffic.length_m), _UNKNOWN_LENGTH_M, traffic.length_m)
    beam_m = np.where(np.isnan(traffic.beam_m), np.sqrt(length_m) * 1.5, traffic.beam_m)
    course = np.where(under_way[:, None], traffic.velocity_mps, [0, 1])
    ahead = course / norm(course)[:, None]
    bow = vector(1.0, np.nan_to_num(traffic.heading_deg))
    # A ship that goes astern, or a double-ender, leads with her other end.
    bow *= np.where(under_way & (dot(bow, ahead) < 0), -1, 1)[:, None]
    ahead = np.where(headed[:, None], bow, ahead)

    moored = (traffic.status == MOORED_STATUS) & (speed_mps < _SWINGING_MPS)
    if berths_m is not None and len(berths_m):
        to_berth_m = norm(traffic.position_m[:, None] - berths_m).min(1)
        moored |= ~under_way & (to_berth_m < berth_m + traffic.domain_m + length_m / 2)
    # With no heading and no course she may lie any way, so her outline is a disc.
    known = headed | under_way
    clearance_m = np.where(moored, _MOORED_CLEARANCE_M, _CLEARANCE_M) + ~known * length_m / 2
    half_m, tow_m = known * length_m / 2, _tow_m(traffic, ahead, length_m, under_way)
    room_s = CLEAR_ROOM_S + _MORE_ROOM_S_PER_M * np.maximum(length_m - LARGE_M, 0)
    room_m = (half_m + room_s * speed_mps) * (speed_mps > MAKING_WAY_MPS)
    domain_m = traffic.domain_m * ~moored
    figures = ahead, half_m, half_m + tow_m, known * beam_m / 2, clearance_m, domain_m, room_m
    return Outlines(*(figure.astype(np.float32) for figure in (*figures, tow_m)), moored)  # type: ignore[call-arg]
