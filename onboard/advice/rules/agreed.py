"""A passing agreed by radio comes before every rule."""

from onboard.advice.rules.duty import Duty, Meeting
from onboard.picture.geometry.cpa import Encounter


def duty(meeting: Meeting) -> Duty | None:
    if meeting.agreed is None:
        return None
    if meeting.agreed == "keeps_clear":
        return Duty(None, stands_on=True, agreed=True) if meeting.risk else None
    if meeting.agreed in ("ahead", "astern"):
        anticlockwise = meeting.crosses_to_port == (meeting.agreed == "astern")
    else:  # a ship that overtakes draws forward, and any other draws aft
        anticlockwise = (meeting.kind == Encounter.OVERTAKEN) != (meeting.agreed == "port")
    return Duty(None, anticlockwise=anticlockwise, boldly=False, agreed=True)
