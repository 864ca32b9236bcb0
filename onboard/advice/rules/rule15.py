"""Rules 15 and 16: give way early to a ship that crosses from starboard, and pass astern of her."""

from onboard.advice.rules.duty import DISCOURAGED, Duty, Meeting
from onboard.picture.geometry.cpa import Encounter


def duty(meeting: Meeting) -> Duty | None:
    if meeting.kind != Encounter.CROSSING_GIVE_WAY:
        return None
    return Duty("15", anticlockwise=True, port_turn=DISCOURAGED)
