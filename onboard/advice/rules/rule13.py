"""Rule 13: a ship that overtakes keeps clear, on either side, whatever else the rules say."""

from onboard.advice.rules.duty import Duty, Meeting
from onboard.picture.geometry.cpa import Encounter


def duty(meeting: Meeting) -> Duty | None:
    if meeting.kind == Encounter.OVERTAKING:
        return Duty("13")
    return Duty("13", stands_on=True) if meeting.kind == Encounter.OVERTAKEN else None
