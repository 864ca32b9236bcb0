"""What each near target's approach calls for in this slice.

There are three grounds for a sound. A conflict is *sure* when both the expected and the present
courses enter the water to keep out of, by more than either ship may stray. A collision is *likely*
when the time to act has come, and the expected tracks leave less room between the hulls than the
ships may stray. It is *imminent* when the hulls meet very soon unless one of the ships alters.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from onboard.bridge.alerts import ALARM, CAUTION, WARNING
from onboard.bridge.conflicts import Approach, Conflicts
from onboard.config import Settings
from onboard.geo import NAUTICAL_MILE_M, Array
from onboard.picture.geometry.cpa import STOPPED_MPS
from onboard.picture.geometry.outlines import MAKING_WAY_MPS, Outlines

RELEASE = 1.3  # an alert ends only beyond this multiple of its limits
SWERVE_DEG = 30.0  # the time to act allows for the helm and for a turn of this size
NOTICE_S = 32.0  # and for the navigator to look, and decide
LAST_NOTICE_S = 10.0
CLOSING = 0.85  # a target that will come no nearer than this share of her range is not closing
# These were chosen on recorded ferries' days with planted collisions.
ERROR_SHARE = 0.8  # of the forecast's error
MOST_ERROR_M = 100.0
OWN_STRAY = 0.08  # of own ship's run
SURE_ERROR_SHARE, SURE_OWN_STRAY = 0.5, 0.015  # where present courses bear the conflict out
FULL_MARGIN_S = 20.0  # a passing sooner than this is plain to the eye, and its margin shrinks
GRAZING = 0.25  # at the time limit, a CPA must be this share inside `cpa_nm` to sound


class Limits(NamedTuple):
    cpa_m: float  # nothing, unless the bridge has set one
    horizon_s: float
    alarm_s: float
    swerve_s: float

    @classmethod
    def of(cls, settings: Settings) -> Limits:
        alerts, ship = settings.alerts, settings.ship
        swerve_s = ship.helm_delay_s + SWERVE_DEG / ship.turn_rate_deg_s
        cpa_m = (alerts.cpa_nm or 0.0) * NAUTICAL_MILE_M
        return cls(cpa_m, alerts.tcpa_min * 60, alerts.alarm_s, swerve_s)

    @property
    def act_s(self) -> float:
        return self.swerve_s + NOTICE_S


@dataclass(frozen=True, slots=True)
class Near:
    """What is known of the near targets now, one entry for each."""

    outlines: Outlines
    range_m: Array
    speed_mps: Array
    lost: Array
    level: Array  # of the alert that each has, or 0


class Grounds(NamedTuple):
    """One entry for each near target."""

    level: Array  # 0 for none
    pressing: Array  # too urgent to wait for the danger to last, or to be ruled out by land
    expected: Array  # the expected tracks conflict


def grounds(found: Conflicts, near: Near, limits: Limits, beam_m: float, on_plan: bool) -> Grounds:
    """`on_plan` says that own ship is following a safe plan, which answers for the target."""
    expected, held, in_zone = found.expected, found.held, found.in_zone
    moored, under_way = near.outlines.moored, near.speed_mps > STOPPED_MPS
    closing, held_closing = (way.distance_m < CLOSING * near.range_m for way in (expected, held))
    slack = np.where(near.level > CAUTION, RELEASE, 1.0)
    domain_m = near.outlines.domain_m

    def room_m(way: Approach, limit_m: Array) -> Array:
        return np.minimum(way.distance_m - limit_m, way.clear_m)

    # Ships at their moorings line every fairway, so a stopped one sounds later.
    horizon_s = slack * np.where(under_way, limits.horizon_s, 2 * limits.alarm_s)
    conflict = (room_m(expected, slack * domain_m) < 0) & closing & (expected.in_s <= horizon_s)
    held_conflict = ((room_m(held, slack * domain_m) < 0) & held_closing).any(0)
    doubt_m = SURE_ERROR_SHARE * found.error_m + SURE_OWN_STRAY * found.own_mps * expected.in_s
    sure = conflict & ~in_zone & held_conflict
    sure &= room_m(expected, slack * domain_m) < -doubt_m * (near.level <= CAUTION)

    stray_m = ERROR_SHARE * np.minimum(found.error_m, MOST_ERROR_M)
    stray_m += OWN_STRAY * found.own_mps * expected.in_s
    stray_m *= np.minimum(expected.in_s / FULL_MARGIN_S, 1) ** 2
    making_way = np.minimum(found.own_mps / MAKING_WAY_MPS, 1)
    making_way = making_way * np.minimum(near.speed_mps / MAKING_WAY_MPS, 1)
    # By a berth the master goes close on purpose, and slowly enough to stop.
    margin_m = np.where(found.by_berth, np.where(making_way < 1, -np.inf, 0), making_way * stray_m)
    likely = (expected.hulls_m < margin_m) & closing & (expected.in_s <= limits.act_s)

    imminent = (held.hulls_m < -beam_m / 2 * in_zone[0]) & held_closing
    imminent &= held.in_s <= limits.swerve_s + LAST_NOTICE_S

    alarm = (imminent | (likely & conflict) | (sure & (expected.in_s <= limits.alarm_s))).any(0)
    pressing = (alarm | likely.any(0)) & (not on_plan)
    warning = sure.any(0) & (not on_plan)
    lost = near.lost & under_way & (held_conflict | conflict.any(0))
    if limits.cpa_m:  # the bridge has asked for a plotter's rule too
        limit_m = slack * limits.cpa_m * (under_way & ~moored)
        inside = (held.distance_m < limit_m * (1 - GRAZING * held.in_s / horizon_s)) & held_closing
        warning |= (inside & (held.in_s <= horizon_s) & ~in_zone).any(0)

    hold = np.where(near.level > 0, RELEASE, 1.0)
    limit_m = hold * np.maximum(domain_m, limits.cpa_m * ~moored)
    within = (room_m(held, limit_m) < 0) & (held.in_s <= hold * limits.horizon_s)
    caution = (within | conflict).any(0)
    level = np.where(pressing | warning | lost, WARNING, CAUTION * caution)
    return Grounds(np.where(pressing & alarm, ALARM, level), pressing | lost, conflict.max(0))
