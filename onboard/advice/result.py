"""What the adviser hands to the bridge. Tracks are lists of [seconds from now, lat, lon]."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal, TypedDict

Track = list[list[float]]
Side = Literal["ahead", "astern", "port", "starboard"]


class Order(TypedDict):
    in_s: float
    course_deg: float
    change_deg: float
    speed_kn: float
    text: str


class Passing(TypedDict):
    """How the plan passes one ship: ahead or astern of her, or leaving her to port or starboard."""

    id: int
    side: Side
    distance_m: float
    in_s: float


class Advice(TypedDict):
    """The `advice` part of the slice record."""

    course_deg: float
    change_deg: float
    speed_kn: float
    heading_deg: float | None
    water_speed_kn: float  # what makes that speed good in the present current
    depart_in_s: float | None
    safe: bool
    text: str  # the action, then the reason
    action: str  # "Port 18° to 072°"
    reason: str  # "pass astern of JIANG HAI 8"
    order_number: int  # goes up with each new order
    next: Order | None
    arrival_in_s: float
    track: Track
    passings: list[Passing]
    unsafe_courses_deg: list[list[float]]  # sectors, each [from, to] clockwise
    current: dict[str, float] | None  # set_deg and drift_kn


class Candidate(TypedDict):
    label: str  # "Starboard 30° for 60 s"
    source: str  # "held", "policy" or "search"
    verdict: str  # "chosen", or why not
    cost_s: float
    track: Track


class Why(TypedDict):
    q_values: dict[str, float]  # by action; empty with the policy off
    candidates: list[Candidate]


@dataclass(frozen=True, slots=True)
class Decision:
    advice: Advice
    unresolved: set[int]  # ids of the ships still to be passed, or kept clear of
    why: Callable[[], Why]  # worked out only if someone asks
    followed: bool = False  # own ship is doing as the plan says
    threat: int | None = None  # with no safe plan, the ship that comes closest
    broken: frozenset[int] = frozenset()  # ships whose agreed passing is no longer safe


class Trial(TypedDict):
    """The outcome of holding a course and speed, with the ship's own dynamics."""

    course_deg: float
    speed_kn: float
    safe: bool
    aground_in_s: float | None
    track: Track
    passings: list[Passing]
    text: str
