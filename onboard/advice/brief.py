"""What the bridge asks of the adviser in one slice."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

from onboard.config.route import Leg, Terminal

# The side on which own ship leaves the target, where own ship crosses her, or her promise.
Agreement = Literal["port", "starboard", "ahead", "astern", "keeps_clear"]


@dataclass(frozen=True, slots=True)
class Brief:
    destination: Terminal
    leg: Leg | None = None  # the company's track to it
    berth: Terminal | None = None  # where own ship lies
    economy_weight: float | None = None  # absent: as in the settings
    restricted_visibility: bool = False
    agreed: Mapping[int, Agreement] = field(default_factory=dict)  # by target id
    wants_unsafe_courses: bool = True
