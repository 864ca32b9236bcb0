"""Rule 10: cross a traffic lane on a heading as nearly square to its flow as can be."""

import numpy as np

from onboard.advice.costs.term import Term, Voyages
from onboard.geo import Array, pair, signed_deg

_SQUARE_DEG = 5.0  # this near to a right angle is square
_FOLLOWING_DEG = 25.0  # a ship that is bound this nearly with the flow uses the lane


def _oblique_s(voyages: Voyages) -> Array | None:
    if (lanes := voyages.problem.crossing.lanes.get("lane")) is None:
        return None
    lane = lanes.at(pair(voyages.east_m, voyages.north_m))
    using = np.abs(signed_deg(voyages.problem.home_deg - lane.direction_deg)) < _FOLLOWING_DEG
    off_flow_deg = np.abs(signed_deg(voyages.heading_deg - lane.direction_deg))
    oblique = np.maximum(np.abs(off_flow_deg - 90) - _SQUARE_DEG, 0) / 90 * (lane.inside & ~using)
    return voyages.tuning.oblique * (oblique * voyages.under_way_s).sum(0)


OBLIQUE = Term(
    "lane",
    "crosses a traffic lane at a slant (Rule 10)",
    _oblique_s,
    reason="cross the lane at right angles",
    rule="10",
)
