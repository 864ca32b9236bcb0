"""What a sentence says, checked and in SI units. None is unknown."""

from typing import NamedTuple


class Gnss(NamedTuple):
    """RMC, GGA, GLL, GNS or ZDA. Without a fix there is no position."""

    talker: str
    valid: bool | None  # None from ZDA, which does not say
    time_of_day_s: float | None
    midnight_s: float | None = None  # the date, in UTC seconds
    lat: float | None = None
    lon: float | None = None
    speed_mps: float | None = None
    course_deg: float | None = None
    variation_deg: float | None = None  # east is positive


class Velocity(NamedTuple):
    """VTG."""

    talker: str
    speed_mps: float
    course_deg: float | None


class Heading(NamedTuple):
    """HDT, THS or HDG."""

    talker: str
    heading_deg: float
    magnetic_compass: bool = False
    true: bool = True  # false when the variation is still to be added


class Turn(NamedTuple):
    """ROT. Starboard is positive."""

    rate_deg_s: float


class WaterSpeed(NamedTuple):
    """VHW or VBW. Astern is negative."""

    speed_mps: float


class Position(NamedTuple):
    """AIS types 1 to 3, 18, 19 and 27."""

    mmsi: int
    own: bool  # it came as VDO
    message_type: int
    lat: float | None
    lon: float | None
    speed_mps: float | None
    course_deg: float | None
    heading_deg: float | None
    second: int = 60  # of the UTC minute, when the position was fixed; 60 and over are unknown
    status: int = 15
    static: Static | None = None  # type 19 carries both
    blue_sign: bool = False


class Static(NamedTuple):
    """AIS types 5, 19 and 24, and the Inland size of a convoy."""

    mmsi: int
    own: bool
    name: str | None = None
    ship_type: int | None = None
    antenna_m: tuple[int, int, int, int] | None = None  # to bow, stern, port and starboard
    convoy_m: tuple[float, float] | None = None  # length and beam; 0 is unknown
    draught_m: float | None = None


class OtherAis(NamedTuple):
    """A sound message that describes no vessel. It shows that the receiver is alive."""

    own: bool


class Echo(NamedTuple):
    """A radar target: by range and bearing from TTM, or by position from TLL."""

    talker: str
    number: int
    name: str | None
    lost: bool
    lat: float | None = None
    lon: float | None = None
    range_m: float | None = None
    bearing_deg: float | None = None
    from_the_bow: bool = False  # the bearing is relative
    speed_mps: float | None = None
    course_deg: float | None = None


class Sweep(NamedTuple):
    """The targets of a TTD. OSD and RSD have none, and show that the radar is alive."""

    talker: str
    echoes: tuple[Echo, ...] = ()


class Alarm(NamedTuple):
    """ALR from an AIS transponder. With no number, it says that it has no alarms."""

    number: int | None
    active: bool
    text: str


class Reject(NamedTuple):
    cause: str


Report = (
    Gnss
    | Velocity
    | Heading
    | Turn
    | WaterSpeed
    | Position
    | Static
    | OtherAis
    | Echo
    | Sweep
    | Alarm
    | Reject
)
