"""The figures of a replay. The terminal, the reports and the display all take them from here."""

import math
from collections import Counter
from collections.abc import Iterator
from typing import Any

from onboard.geo import metres_per_degree, signed_deg
from onboard.record import Slice
from onboard.replay.crossings import Crossing, Entry, closest_of
from onboard.replay.encounters import Encounter

Record = dict[str, Any]

CLOSEST_KEPT = 5
SHORTEST_RETURN_S = 120  # a shorter move that ends where it began is a shift along the berth


class Figures:
    """`add` each slice, then `finish`."""

    def __init__(self) -> None:
        self.first: Record | None = None
        self.last: Record = {}
        self.own: Record | None = None
        self.states: Counter[str] = Counter()  # slices in each handover state
        self.sounds: Counter[str] = (
            Counter()
        )  # alerts that sounded, by the priority that they reached
        self.most_targets = 0
        self.crossing: Crossing | None = None  # the one that holds the latest slice
        self.crossings: list[Crossing] = []
        self._origin: str | None = None
        self._state: object = None
        self._order: int | None = None
        self._heard: dict[str, str | None] = {}

    def add(self, item: Slice) -> list[Entry]:
        """Take in one slice, and give what is new in it."""
        record, sounds = item.record, self.sounds.total()
        self.first, self.last, self.own = self.first or record, record, record["own"] or self.own
        self.states[record["handover"]["state"]] += 1
        self.most_targets = max(self.most_targets, len(item.scene.traffic))
        news = [Entry(record["time"], kind, text) for kind, text in self._news(record)]
        berth, terminal = record["route"]["berth"], _terminal_at(record)
        if self.crossing and not self.crossing.goes_on(item):
            self.finish(None if item.scene.afresh else berth)
        if berth or item.scene.afresh:
            self._origin = berth
        if self.crossing is None and not berth and record["own"]:
            self.crossing = Crossing(item, terminal or self._origin)
        if self.crossing:
            self.crossing.add(item, news, self.sounds.total() - sounds, terminal)
        return news

    def finish(self, berth: str | None = None) -> None:
        crossing, self.crossing = self.crossing, None
        if crossing is None:
            return
        crossing.finish(berth)
        self._origin = crossing.called_at
        shifted = berth and berth == crossing.origin and crossing.duration_s < SHORTEST_RETURN_S
        eventful = crossing.sounds or any(encounter.notable for encounter in crossing.encounters)
        if eventful or (crossing.moved and not shifted):
            self.crossings.append(crossing)

    def closest(self) -> list[Encounter]:
        return closest_of([e for c in self.crossings for e in c.encounters], CLOSEST_KEPT)

    def _news(self, record: Record) -> Iterator[tuple[str, str]]:
        handover, advice = record["handover"], record["advice"]
        state = handover["state"], record["route"]["destination"]
        if state != self._state:
            bound = f", bound for {state[1]}" if state[1] and state[0] == "advising" else ""
            yield handover["state"], handover["reason"] + bound
        order = advice and advice["order_number"]
        if advice and order != self._order:
            yield "order", advice["text"]
        self._state, self._order = state, order
        before, self._heard = self._heard, {}
        for alert in record["alerts"]:
            if alert["state"] == "rectified":
                continue
            heard, priority = before.get(alert["id"]), alert["priority"]
            if alert["audible"] and heard not in (priority, "alarm"):
                self.sounds.update([priority])
                self.sounds.subtract([heard] if heard else [])
                heard = priority
                yield priority, alert["text"]
            self._heard[alert["id"]] = heard


def _terminal_at(record: Record) -> str | None:
    """A ship may lie with her end at the terminal, and her centre a little outside its radius."""
    own, route = record["own"], record["route"]
    if own is None or not route["terminals"]:
        return None
    east_m, north_m = metres_per_degree(own["lat"])
    range_m, name = min(
        (
            math.hypot(
                signed_deg(t["lon"] - own["lon"]) * east_m, (t["lat"] - own["lat"]) * north_m
            ),
            t["name"],
        )
        for t in route["terminals"]
    )
    return name if range_m <= route["arrival_radius_m"] + own["length_m"] else None
