"""Whether the radars work, and whether a ship that matters has been lost."""

import math

import numpy as np

from onboard.geo import NAUTICAL_MILE_M, norm, vector
from onboard.picture.geometry.cpa import STOPPED_MPS, closest_approach
from onboard.picture.integrity.assessment import Assessment, name_of
from onboard.picture.radar import LOST_AFTER_S, Radar
from onboard.picture.scene import Own, Traffic

THREAT_M = 500.0  # how close a lost ship's reckoning may pass before she is a threat
_THREAT_S, _REACH_M = 720.0, 4 * NAUTICAL_MILE_M
# A radar that sends only targets may have had its last one cancelled without a word.
_CANCELLED_S = 600.0


def judge_radars(now_s: float, radar: Radar, found: Assessment) -> None:
    for sensor, one in radar.sets.items():
        name, quiet_s = name_of(sensor), now_s - one.heard_s
        key, text = f"radar:{name}", f"Radar {name} has stopped"
        if one.unplaced_s > now_s - LOST_AFTER_S and one.unplaced_s >= one.placed_s + 5:
            reason = "its targets cannot be placed without own position and heading"
            found.rate("radar", name, "doubtful", reason, False)
            found.withhold_clear(f"Radar {name}: {reason}")
        elif quiet_s <= LOST_AFTER_S:
            found.rate("radar", name, "good", "", True)
        elif one.talks_unasked or (one.holding and quiet_s < _CANCELLED_S):
            found.rate("radar", name, "failed", "has stopped", False)
            found.warn(key, f"{text}: ships without AIS are unseen", one.heard_s)
        else:
            found.rate("radar", name, "doubtful", "sends nothing: it may have no targets", False)
            if one.holding:
                found.note(key, text)


def lost_within(traffic: Traffic, range_m: float) -> list[int]:
    """Their rows. Most ships are lost far off, so this spares most slices any more work."""
    rows = traffic.lost.nonzero()[0].tolist()
    return [row for row in rows if math.hypot(*traffic.position_m[row].tolist()) < range_m]


def lost_threats(own: Own, traffic: Traffic) -> list[int]:
    """The rows of the lost ships that are still closing to pass near."""
    if not (near := lost_within(traffic, _REACH_M)):
        return []
    rows = np.array(near)
    relative_mps = traffic.velocity_mps[rows] - vector(own.speed_mps, own.course_deg)
    dcpa_m, tcpa_s = closest_approach(traffic.position_m[rows], relative_mps)
    closing = (tcpa_s > 0) & (tcpa_s < _THREAT_S) & (norm(relative_mps) > STOPPED_MPS)
    return list(rows[closing & (dcpa_m < np.maximum(THREAT_M, traffic.domain_m[rows]))])


def judge_threats(traffic: Traffic, rows: list[int], found: Assessment) -> None:
    """One that was lost at rest is where she was, so she leaves no doubt."""
    for row in rows:
        if norm(traffic.velocity_mps[row]) > STOPPED_MPS:
            found.withhold_clear(f"{traffic.label(traffic.ids[row])} is lost and may be closing")
