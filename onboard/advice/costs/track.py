"""Take little time, and keep to the company's track."""

import numpy as np

from onboard.advice.costs.term import Term, Voyages
from onboard.advice.rollout.plans import DIRECT
from onboard.geo import Array, pair


def _time_s(voyages: Voyages) -> Array:
    arrival_s, problem = voyages.arrival_s, voyages.problem
    if problem.guide is problem.crossing.track:  # nothing is gained by cutting its corners
        arrival_s = np.maximum(arrival_s, arrival_s[DIRECT])
    return arrival_s / np.float32(problem.time_scale)  # the one cost that is not scaled up


def _off_track_s(voyages: Voyages) -> Array | None:
    if (track := voyages.problem.crossing.track) is None:
        return None
    places_m = pair(voyages.east_m[1::2], voyages.north_m[1::2])
    outside_m = track.outside_m(places_m.reshape(-1, 2)).reshape(places_m.shape[:2])
    outside = (outside_m / np.float32(2 * voyages.problem.length_m + 50)).clip(0, 1)
    return 2 * voyages.tuning.off_track * (outside * voyages.under_way_s[1::2]).sum(0)


TIME = Term("time", "takes longer", _time_s, "effort")
OFF_TRACK = Term("track", "leaves the company's track", _off_track_s, "effort")
