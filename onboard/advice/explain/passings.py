"""A judged plan as the display draws it: its track, and how it passes each target."""

import math

import numpy as np

from onboard.advice.costs.separation import BELIEVED
from onboard.advice.costs.term import Voyages
from onboard.advice.problem import Problem
from onboard.advice.result import Passing, Track
from onboard.geo import Array, pair
from onboard.picture.geometry.outlines import MAKING_WAY_MPS

_MEETING_COSINE = -0.88
_NEAR_SIZES, _CROSSED_SIZES = 1.2, 2.5  # times the policy radius


def reciprocal(problem: Problem, velocity_mps: Array) -> bool:
    """Whether a target is coming the other way, so that own ship meets her and does not cross."""
    through_mps, home = velocity_mps - problem.current_mps, math.radians(problem.home_deg)
    along_mps = through_mps[0] * math.sin(home) + through_mps[1] * math.cos(home)
    under_way = math.hypot(*velocity_mps) > MAKING_WAY_MPS
    return bool(under_way and along_mps < _MEETING_COSINE * math.hypot(*through_mps))


def track(voyages: Voyages, plan: int) -> Track:
    """As far as its arrival or the horizon."""
    arrival_s = voyages.passes.own.ends_s[plan]
    times_s = np.minimum(voyages.times_s[: voyages.times_s.searchsorted(arrival_s) + 1], arrival_s)
    axes_m = [
        np.interp(times_s, voyages.times_s, m[:, plan]) for m in (voyages.east_m, voyages.north_m)
    ]
    lat, lon = voyages.problem.crossing.frame.to_degrees(pair(*axes_m))
    return np.array([times_s.astype(float).round(1), lat.round(6), lon.round(6)]).T.tolist()


def passings(voyages: Voyages, plan: int, named: set[int]) -> list[Passing]:
    """The targets that the plan has yet to cross or to pass close by, and any that are `named`
    and not yet past, soonest first."""
    passes, targets, crossing = voyages.passes, voyages.targets, voyages.problem.crossing
    gaps = passes.gap_m[:, :, plan].min(0) / targets.size_m + 1
    near = gaps / crossing.planner.policy_radius_domains
    found = []
    for row, ship in enumerate(targets.ids.tolist()):
        if near[row] > _CROSSED_SIZES and ship not in named:
            continue
        met = passes.one(row, plan)
        velocity_mps, ahead_m = targets.velocity_mps[row], passes.bow_crossing.ahead_m[row, plan]
        cut = ahead_m < targets.outlines.room_ahead_m[row]
        if reciprocal(voyages.problem, velocity_mps) and not cut:
            met = met._replace(side=met.hand)
        crosses = met.side in ("ahead", "astern")
        still_near = met.in_s > 0 or gaps[row] < _NEAR_SIZES
        believed = targets.trust[row, passes.closest_step[row, plan]] > BELIEVED
        if not (believed or ship in named):
            continue
        if not (still_near and (ship in named or crosses or near[row] < _NEAR_SIZES)):
            continue
        then_m = [np.interp(met.in_s, voyages.times_s, axis) for axis in targets.track_m[row].T]
        lat, lon = crossing.frame.to_degrees(np.array(then_m))
        duty = voyages.commitments.duties.get(ship)
        found.append(
            Passing(
                id=ship,
                side=met.side,
                distance_m=round(met.distance_m),
                gap_m=round(met.gap_m),
                clear=met.gap_m >= 0,
                in_s=round(met.in_s),
                lat=round(float(lat), 6),
                lon=round(float(lon), 6),
                agreed=bool(duty and duty.agreed),
            )
        )
    return sorted(found, key=lambda passing: passing["in_s"])
