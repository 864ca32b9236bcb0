"""Rule 19: in restricted visibility nobody stands on. Do not turn to port for a ship forward of the
beam, unless overtaking her, nor towards one abeam or abaft it."""

from onboard.advice.rules.duty import FORBIDDEN, Duty, Meeting
from onboard.picture.geometry.cpa import Encounter


def duty(meeting: Meeting) -> Duty | None:
    if not meeting.restricted_visibility:
        return None
    if meeting.kind == Encounter.OVERTAKING:
        return Duty("19")
    if meeting.off_bow_deg >= 90:
        return Duty("19", starboard_turn=FORBIDDEN)
    side = True if meeting.kind == Encounter.HEAD_ON else None
    return Duty("19", anticlockwise=side, port_turn=FORBIDDEN)
