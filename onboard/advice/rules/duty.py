"""What a rule is shown of a meeting, and what it may ask of own ship."""

from dataclasses import dataclass

from onboard.advice.brief import Agreement
from onboard.picture.geometry.cpa import Encounter

DISCOURAGED, FORBIDDEN = 0.3, 1.0


@dataclass(frozen=True, slots=True)
class Meeting:
    kind: Encounter  # by aspect, as it was when risk of collision arose
    risk: bool  # without it, only an agreement or a signal binds own ship
    off_bow_deg: float  # her bearing then, positive to starboard
    crosses_to_port: bool  # she goes from own ship's starboard side to port
    status: int  # as AIS gives them
    ship_type: int
    length_m: float
    draught_m: float
    blue_sign: bool
    along_channel: bool
    agreed: Agreement | None
    restricted_visibility: bool
    inland: bool


@dataclass(frozen=True, slots=True)
class Duty:
    rule: str | None  # its number
    stands_on: bool = False
    anticlockwise: bool | None = None  # the way that her bearing must draw
    port_turn: float = 0.0  # how far a turn to port before she is past is ruled out
    starboard_turn: float = 0.0
    boldly: bool = True  # an alteration must be large enough for her to see
    keeps_out_of_way: bool = False  # she is not even to be hindered
    agreed: bool = False
    pending: bool = False  # no rule binds yet, so what can be put off should be
    overdue: bool = False  # she was to give way and has not, so own ship must act
    heading_deg: float = 0.0  # own ship's, when the duty arose
