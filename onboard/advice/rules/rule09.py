"""Rule 9: keep to starboard in a narrow channel, and do not impede a ship that needs it."""

import numpy as np

from onboard.advice.costs.bow import room_to_spare_s
from onboard.advice.costs.duties import bound
from onboard.advice.costs.term import Term, Voyages
from onboard.advice.rules.duty import Duty, Meeting
from onboard.geo import Array, pair
from onboard.picture.geometry.cpa import Encounter

ALONG_COSINE = 0.85  # within about 30° of its axis, a ship is following the channel
_BOUND_LENGTH_M, _BOUND_DRAUGHT_M, _CONSTRAINED = 100.0, 6.0, 4
_UNHINDERED_S = 120.0  # of her run, beyond the usual room ahead
_WELL_OVER = 0.3  # of the way from the middle to the starboard edge


def duty(meeting: Meeting) -> Duty | None:
    # Until her size is heard, she may be large.
    large = not meeting.length_m < _BOUND_LENGTH_M or meeting.draught_m >= _BOUND_DRAUGHT_M
    crossing = meeting.kind in (Encounter.CROSSING_GIVE_WAY, Encounter.CROSSING_STAND_ON)
    if crossing and meeting.along_channel and (large or meeting.status == _CONSTRAINED):
        return Duty("9", keeps_out_of_way=True)
    return None


def _impeding_s(voyages: Voyages) -> Array | None:
    if not (rows := [row for row, owed in bound(voyages) if owed.keeps_out_of_way]):
        return None
    spare_s, trust = room_to_spare_s(voyages)
    cost_s = np.zeros_like(spare_s)
    cost_s[rows] = voyages.tuning.impeding_s * (3 - 3 * spare_s / _UNHINDERED_S).clip(0, 1)[rows]
    return cost_s * trust


def _wrong_half_s(voyages: Voyages) -> Array | None:
    if (channels := voyages.problem.crossing.lanes.get("channel")) is None:
        return None
    if any(owed.anticlockwise is False for _, owed in bound(voyages)):
        return None  # she has been asked to take the other side
    channel = channels.at(pair(voyages.east_m, voyages.north_m))
    # Whether she follows it or crosses it is settled by where she is bound, and not by each plan.
    with_it = np.cos(np.radians(voyages.problem.home_deg - channel.direction_deg))
    wrong = ((_WELL_OVER - channel.across * np.sign(with_it)) / _WELL_OVER).clip(0, 2)
    wrong *= channel.inside & (np.abs(with_it) > ALONG_COSINE)
    return voyages.tuning.wrong_half * (wrong * voyages.under_way_s).sum(0)


IMPEDING = Term("impeding", "impedes a ship that needs the channel (Rule 9)", _impeding_s, rule="9")
WRONG_HALF = Term(
    "channel",
    "keeps to port in a narrow channel (Rule 9)",
    _wrong_half_s,
    reason="keep to the starboard side of the channel",
    rule="9",
)
