"""What the adviser hands to the bridge. Tracks are lists of [seconds from now, lat, lon]."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal, TypedDict

from onboard.motion import Handling
from onboard.picture.geometry.passes import Side

Track = list[list[float]]
SpeedChange = Literal["slow", "up", "stop"]
Hand = Literal["port", "starboard"]


class NextOrder(TypedDict):
    in_s: float
    course_deg: float
    change_deg: float
    speed_kn: float
    text: str


class Passing(TypedDict):
    """How a track passes one target: ahead or astern of her, or leaving her to one side."""

    id: int
    side: Side
    distance_m: float  # between the centres
    gap_m: float  # outside her domain, outline and tow
    clear: bool
    in_s: float
    lat: float  # where she is expected then
    lon: float
    agreed: bool


class Advice(TypedDict):
    """The `advice` part of the slice record."""

    course_deg: float
    change_deg: float
    speed_kn: float
    heading_deg: float | None
    water_speed_kn: float  # what makes that speed good in the present current
    turn_deg: int  # as in the text
    speed_change: SpeedChange | None
    depart_in_s: float | None
    manoeuvring: bool  # the master has her, and no course is ordered
    aside: Hand | None  # there, or on leaving for it: the side of the way that the plan keeps to
    safe: bool
    text: str  # the action, then the reason
    action: str  # "Steer 072° true (18° to port)"
    reason: str  # "pass astern of JIANG HAI 8 (Rule 15)"
    rule: str | None
    target_id: int | None  # the ship in the reason
    signal: str | None  # on the whistle
    order_number: int  # goes up with each new order
    next: NextOrder | None
    arrival_in_s: float
    track: Track
    passings: list[Passing]
    unsafe_courses_deg: list[list[float]]  # sectors, each [from, to] clockwise
    current: dict[str, float] | None  # set_deg and drift_kn


class Candidate(TypedDict):
    label: str
    source: str  # "held", "policy", "search" or "master"
    verdict: str  # "chosen", or why not
    cost_s: float
    costs_s: dict[str, int]  # by term
    arrival_s: float
    track: Track


class TermWords(TypedDict):
    name: str
    words: str
    gate: bool


class Why(TypedDict):
    summary: str
    terms: list[TermWords]
    q_values: dict[str, float]  # by action; empty with the policy off
    candidates: list[Candidate]


@dataclass(frozen=True, slots=True)
class Decision:
    advice: Advice
    unresolved: set[int]  # ids of the ships still to be passed, or kept clear of
    why: Callable[[], Why]  # worked out only if someone asks
    handling: Handling | None = None  # as learned by then
    followed: bool = False  # own ship is doing as the plan says
    own_way: bool = False  # the master steers as he thinks best, so the plan may never be sailed
    threat: int | None = None  # with no safe plan, the ship that comes closest
    broken: frozenset[int] = frozenset()  # ships whose agreed passing is no longer safe


class Trial(TypedDict):
    """The outcome of holding a course and speed, with the ship's own dynamics."""

    course_deg: float
    speed_kn: float
    heading_deg: float
    water_speed_kn: float
    safe: bool
    aground_in_s: float | None
    track: Track
    passings: list[Passing]
    text: str
