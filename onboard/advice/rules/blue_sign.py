"""On inland waterways, a ship that shows the blue sign is met starboard to starboard."""

from onboard.advice.rules.duty import Duty, Meeting
from onboard.picture.geometry.cpa import Encounter

SIGN = "blue sign"


def duty(meeting: Meeting) -> Duty | None:
    if meeting.blue_sign and meeting.kind == Encounter.HEAD_ON:
        return Duty(SIGN, anticlockwise=False, boldly=False)
    return None
