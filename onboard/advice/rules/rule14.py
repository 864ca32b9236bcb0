"""Rule 14: ships that meet head-on each turn to starboard, and pass port to port."""

from onboard.advice.rules.duty import DISCOURAGED, FORBIDDEN, Duty, Meeting
from onboard.picture.geometry.cpa import Encounter


def duty(meeting: Meeting) -> Duty | None:
    if meeting.kind == Encounter.STOPPED:  # she may get under way, and would then be head-on
        return Duty(None, port_turn=DISCOURAGED, boldly=False, pending=True)
    if meeting.kind != Encounter.HEAD_ON:
        return None
    # In narrow water there is no room for a bold turn, and she expects none.
    boldly = not (meeting.inland or meeting.along_channel)
    return Duty("14", anticlockwise=True, port_turn=FORBIDDEN, boldly=boldly)
