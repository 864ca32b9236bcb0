"""Rule 17: keep course and speed for a ship that crosses from port. If she does not give way, act,
but not to port."""

from onboard.advice.rules.duty import FORBIDDEN, Duty, Meeting
from onboard.picture.geometry.cpa import Encounter


def duty(meeting: Meeting) -> Duty | None:
    if meeting.kind != Encounter.CROSSING_STAND_ON:
        return None
    return Duty("17", stands_on=True, port_turn=FORBIDDEN)
