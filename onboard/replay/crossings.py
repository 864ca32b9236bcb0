"""One crossing of a replay: its orders, sounds and encounters, and how the master agreed."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

from onboard.bridge.alerts import iso_time
from onboard.events import SLICE_S
from onboard.geo import KNOT_MPS, Frame, signed_deg
from onboard.picture.geometry.cpa import STOPPED_MPS
from onboard.picture.scene import Own
from onboard.record import Slice
from onboard.replay.encounters import Encounter, Encounters
from onboard.text import clock, moment

LONGEST_S = 3 * 3600
LONGEST_WITHOUT_DESTINATION_S = 30 * 60
FOLLOWED_DEG, FOLLOWED_KN = 5.0, 1.0
AGREED_DEG = 20.0
ON_PASSAGE_MPS = 3 * KNOT_MPS  # any slower, and her course says little of where she is going


class Entry(NamedTuple):
    time: str
    kind: str  # a handover state, an alert's priority, or "order"
    text: str


def _near(course_deg: float, speed_kn: float, other_deg: float, other_kn: float) -> bool:
    on_course = abs(signed_deg(course_deg - other_deg)) <= FOLLOWED_DEG
    return on_course and abs(speed_kn - other_kn) <= FOLLOWED_KN


@dataclass
class Order:
    """An order, and what own ship was making good when it ended."""

    time: str
    number: int
    text: str
    # Each new reason with its time; the whole text where the course or speed has moved as well.
    reasons: list[tuple[str, str]] = field(default_factory=list)
    stood_s: int = 0
    course_deg: float = 0.0
    speed_kn: float = 0.0
    steered_deg: float = 0.0
    steered_kn: float = 0.0
    _reason: str | None = None
    _worded: tuple[float, float] | None = None  # the course and speed when last given in full

    @property
    def followed(self) -> bool:
        return _near(self.steered_deg, self.steered_kn, self.course_deg, self.speed_kn)

    def stand(self, time: str, advice: dict[str, Any], own: Own) -> None:
        """For one more slice."""
        asked = advice["course_deg"], advice["speed_kn"]
        moved = self._worded is not None and not _near(*asked, *self._worded)
        if moved or advice["reason"] != self._reason:
            self.reasons.append((time, advice["text" if moved else "reason"]))
        self._worded = asked if moved else self._worded or asked
        self._reason = advice["reason"]
        self.stood_s += SLICE_S
        self.course_deg, self.speed_kn = advice["course_deg"], advice["speed_kn"]
        self.steered_deg, self.steered_kn = own.course_deg, own.speed_mps / KNOT_MPS


def closest_of(encounters: list[Encounter], most: int) -> list[Encounter]:
    """A ship at her berth is no passing."""
    afloat = (encounter for encounter in encounters if not encounter.moored)
    return sorted(afloat, key=lambda encounter: encounter.closest_m)[:most]


class Crossing:
    """From leaving a terminal to the next. Where there are none, half an hour of the log."""

    def __init__(self, first: Slice, origin: str | None) -> None:
        own = first.record["own"]
        self.origin, self.destination = origin, first.record["route"]["destination"]
        self.start = self.end = first.record["time"]
        self.start_s, self.duration_s = first.time_s, 0
        self.orders: list[Order] = []
        self.events: list[Entry] = []
        self.encounters: list[Encounter] = []  # filled by `finish`
        self.sounds = 0
        self.moved = False
        self.on_passage_s = self.advised_s = self.agreed_s = 0
        self.unsafe = False  # whether the advice ever had no safe plan
        self.called_at: str | None = None  # the terminal at which own ship last lay or passed
        self._finder: Encounters | None = Encounters(Frame(own["lat"], own["lon"]))

    @property
    def places(self) -> str:
        if self.origin:
            return f"{self.origin} to {self.destination}" if self.destination else self.origin
        return f"To {self.destination}" if self.destination else "Under way"

    @property
    def title(self) -> str:
        return f"{self.places}, {moment(self.start)} to {clock(self.end)}"

    @property
    def closest(self) -> Encounter | None:
        return next(iter(closest_of(self.encounters, 1)), None)

    @property
    def agreement(self) -> float | None:
        """The share of the advised time on passage for which she was near the advised course."""
        return self.agreed_s / self.advised_s if self.advised_s else None

    def goes_on(self, item: Slice) -> bool:
        route = item.record["route"]
        longest_s = LONGEST_S if self.destination else LONGEST_WITHOUT_DESTINATION_S
        # A short call may show no stop. A new destination in open water is the same crossing.
        called = self.called_at is not None and route["destination"] != self.destination
        over = item.scene.afresh or route["berth"] is not None or called
        return not over and item.time_s - self.start_s < longest_s

    def add(self, item: Slice, news: list[Entry], sounds: int, terminal: str | None) -> None:
        """`terminal` is the one that own ship is at, moving or not."""
        record, own = item.record, item.scene.own
        self.end = iso_time(item.time_s + SLICE_S)
        self.duration_s = round(item.time_s + SLICE_S - self.start_s)
        self.events += [entry for entry in news if entry.kind != "order"]
        self.sounds += sounds
        self.destination = record["route"]["destination"] or self.destination
        if terminal and terminal != self.origin and self.duration_s > SLICE_S:
            self.called_at = terminal
        if self._finder:
            self._finder.add(item)
        if own is None:
            return
        self.moved |= own.speed_mps > 2 * STOPPED_MPS
        if advice := record["advice"]:
            if not self.orders or any(entry.kind == "order" for entry in news):
                self.orders.append(Order(record["time"], advice["order_number"], advice["text"]))
            self.orders[-1].stand(record["time"], advice, own)
            self.unsafe |= not advice["safe"]
        manoeuvring = terminal or record["route"].get("zone")
        if record["route"]["terminals"] and own.speed_mps >= ON_PASSAGE_MPS and not manoeuvring:
            self.on_passage_s += SLICE_S
            if advice:
                off_deg = abs(signed_deg(advice["course_deg"] - own.course_deg))
                self.advised_s += SLICE_S
                self.agreed_s += SLICE_S * (off_deg < AGREED_DEG)

    def finish(self, berth: str | None) -> None:
        """It is named by where she went, wherever she was thought to be bound."""
        self.called_at = berth or self.called_at
        self.destination = self.called_at or self.destination
        if self._finder:
            self.encounters = self._finder.finish(cut_short=self.called_at is None)
            self._finder = None
