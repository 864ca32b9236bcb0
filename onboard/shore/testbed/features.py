"""The own-ship and target-ship features of the paper's Tables 4 and 5."""

from enum import IntEnum

import numpy as np

from onboard.geo import Array, bearing_deg, norm, signed_deg
from onboard.shore.testbed.situations import Samples, Situations

OWN_FEATURES = ("course_deviation_deg", "speed_deviation_kn")
SHIP_TYPES = ("commercial", "operation", "small", "other", "unknown")
QUADRANTS = ("starboard bow", "starboard quarter", "port quarter", "port bow")
QUADRANT_BITS = len(QUADRANTS) ** 2
STOPPED_KN = 1.0
SAME_SPEED_KN = 1.0
PARALLEL_DEG = 30.0

# Table 5, with each code that it leaves out or calls not available as "unknown".
_TABLE_5 = {
    "commercial": [*range(60, 90)],
    "operation": [*range(31, 36), *range(50, 60)],
    "small": [30, 36, 37],
    "other": [*range(20, 30), *range(40, 50), *range(90, 100)],
}
_TYPE_OF_CODE = {code: SHIP_TYPES.index(name) for name, codes in _TABLE_5.items() for code in codes}


class MeetingKind(IntEnum):
    """What quadrants cannot tell: a ship met head-on and one overtaken both draw aft."""

    HEAD_ON = 0
    CROSSING = 1
    OVERTAKING = 2
    OVERTAKEN = 3
    IN_COMPANY = 4
    STOPPED = 5


NEVER_MIXED = sum(
    1 << QUADRANT_BITS + meeting
    for meeting in (MeetingKind.HEAD_ON, MeetingKind.OVERTAKING, MeetingKind.OVERTAKEN)
)


def ship_type(code: int | None) -> int:
    """The index in `SHIP_TYPES` of an AIS ship type."""
    return _TYPE_OF_CODE.get(code or 0, SHIP_TYPES.index("unknown"))


def own_features(own: Samples) -> Array:
    """Standard deviations of course and speed. Steering across north is no alteration."""
    course_deg = np.unwrap(own.cog_deg, period=360, axis=1)
    return np.column_stack([course_deg.std(axis=1, ddof=1), own.sog_kn.std(axis=1, ddof=1)])


def quadrants(found: Situations) -> Array:
    """Each target's quadrant each minute, from own ship's head; -1 while out of reach."""
    relative_deg = bearing_deg(found.offset_m) - found.own.heading_deg[found.situation]
    return np.where(np.isnan(relative_deg), -1, np.floor(relative_deg / 90) % 4).astype(np.int64)


def quadrant_changes(quadrant: Array) -> Array:
    """For each target, bit 4a + b if she went from quadrant a to b, or 5a if she stayed in a."""
    before, after = quadrant[:, :-1], quadrant[:, 1:]
    changed = (before != after) & (before >= 0) & (after >= 0)
    changes = np.bitwise_or.reduce(changed << np.maximum(4 * before + after, 0), axis=1)
    return np.where(changes, changes, 1 << 5 * quadrant.max(axis=1))


def meetings(found: Situations) -> Array:
    """How each target is met, from both courses and speeds when she is nearest."""
    nearest = np.nanargmin(norm(found.offset_m), axis=1)
    hers, ours = (np.arange(len(nearest)), nearest), (found.situation, nearest)
    angle_deg = np.abs(signed_deg(found.targets.cog_deg[hers] - found.own.cog_deg[ours]))
    gain_kn = found.own.sog_kn[ours] - found.targets.sog_kn[hers]
    rules = {
        MeetingKind.STOPPED: found.targets.sog_kn[hers] < STOPPED_KN,
        MeetingKind.HEAD_ON: angle_deg >= 180 - PARALLEL_DEG,
        MeetingKind.CROSSING: angle_deg > PARALLEL_DEG,
        MeetingKind.OVERTAKING: gain_kn > SAME_SPEED_KN,
        MeetingKind.OVERTAKEN: gain_kn < -SAME_SPEED_KN,
    }
    return np.select(list(rules.values()), list(rules), MeetingKind.IN_COMPANY)


def encounter_bits(found: Situations) -> Array:
    """For each target, the paper's quadrant changes, and above them how she is met."""
    return quadrant_changes(quadrants(found)) | 1 << (QUADRANT_BITS + meetings(found))


def per_situation(combine: np.ufunc, found: Situations, values: Array) -> Array:
    """Values of targets, combined over each situation."""
    return combine.reduceat(values, np.flatnonzero(np.diff(found.situation, prepend=-1)))
