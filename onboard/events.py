"""The stream of timed events that drives the engine, and that the recorder keeps.

`clock_s` is the daemon's own clock: UTC seconds when it started, plus monotonic time since, to the
millisecond. It never steps, and may be wrong by any amount. Other people's logs have none.
"""

from typing import NamedTuple

SLICE_S = 5
VALID_FOR_S = 10


class Line(NamedTuple):
    """One sentence, from its `$` or `!` to its checksum, or else whatever arrived in its place."""

    source: str
    text: str
    stamp_s: float | None = None  # the log's own stamp, in UTC seconds
    clock_s: float | None = None


class Tick(NamedTuple):
    """Live time has passed, whether or not anything arrived."""

    clock_s: float


class Command(NamedTuple):
    """A navigator's command.

    Names: take_over, hand_back, destination (a terminal's name), economy_weight (a number),
    visibility (good or restricted), agree ("ID:side"), acknowledge (an alert's id) and silence.
    """

    name: str
    value: str | float | None = None
    clock_s: float | None = None
    origin: str = "display"


class SourceChange(NamedTuple):
    """An input opened or failed."""

    source: str
    up: bool
    detail: str = ""
    clock_s: float | None = None


class ServiceFault(NamedTuple):
    """Something round the engine has failed, such as the disk or the broker. No text ends it."""

    key: str
    text: str | None
    clock_s: float | None = None


Event = Line | Tick | Command | SourceChange | ServiceFault
