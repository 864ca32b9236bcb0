"""Rule 18: a power-driven ship keeps out of the way of one that is hampered, fishing or sailing."""

from onboard.advice.rules.duty import Duty, Meeting

# AIS status: at anchor, not under command, restricted in her ability to manoeuvre, constrained by
# her draught, aground, fishing, sailing and towing astern. One that says she is at anchor or
# aground, and yet moves, may be dragging.
_STATUSES = frozenset({1, 2, 3, 4, 6, 7, 8, 11})
# AIS type: fishing, towing, a long tow, dredging, diving and sailing. A type says only what she may
# be doing, and class B sends no status, so it counts unless her status says otherwise.
_TYPES = frozenset({30, 31, 32, 33, 34, 36})
_MOTORING, _AT_WORK = 0, frozenset({31, 32, 33, 34})


def duty(meeting: Meeting) -> Duty | None:
    by_type = _AT_WORK if meeting.status == _MOTORING else _TYPES
    return Duty("18") if meeting.status in _STATUSES or meeting.ship_type in by_type else None
