"""A replay in words: what changed as it goes, and the totals at the end."""

from collections import Counter
from collections.abc import Iterator
from typing import Any, NamedTuple

from onboard.events import SLICE_S
from onboard.picture.scene import ship_label
from onboard.record import Slice
from onboard.text import clock, count, duration, moment, printable

Record = dict[str, Any]

CLOSEST_SHOWN = 5
KINDS_SHOWN = 5
SIZE_SOURCES = {
    "settings": "from the settings",
    "ais": "from AIS",
    "default": "the paper's ferry, since neither the settings nor AIS give one",
}


def own_size(own: Record) -> str:
    return f"{own['length_m']:.0f} m by {own['beam_m']:.0f} m, {SIZE_SOURCES[own['size_from']]}"


class Entry(NamedTuple):
    time: str
    kind: str  # a handover state, an alert's priority, or "order"
    text: str


class Summary:
    def __init__(self) -> None:
        self.first: Record | None = None
        self.last: Record = {}
        self.own: Record | None = None
        self.states: Counter[str] = Counter()
        self.entries: Counter[str] = Counter()
        self._most_targets = 0
        self._closest: dict[int, tuple[float, str, str]] = {}
        self._shown_within_m = float("inf")
        self._state: object = None
        self._order: int | None = None
        self._heard: dict[str, set[str]] = {}

    def add(self, item: Slice) -> list[Entry]:
        """Take in one slice, and give what is new in it."""
        record = item.record
        self.first, self.last, self.own = self.first or record, record, record["own"] or self.own
        self.states[record["handover"]["state"]] += 1
        self._most_targets = max(self._most_targets, len(item.scene.traffic))
        self._note_closest(item)
        news = [Entry(record["time"], kind, text) for kind, text in self._news(record)]
        self.entries.update(entry.kind for entry in news)
        return news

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
        self._heard = {
            alert["id"]: self._heard.get(alert["id"], set()) for alert in record["alerts"]
        }
        for alert in record["alerts"]:
            if alert["audible"] and alert["priority"] not in self._heard[alert["id"]]:
                self._heard[alert["id"]].add(alert["priority"])
                yield alert["priority"], alert["text"]

    def _note_closest(self, item: Slice) -> None:
        if item.risk is None:
            return
        traffic, passing_m = item.scene.traffic, item.risk.passing_m
        for row in (passing_m < self._shown_within_m).nonzero()[0].tolist():
            name = traffic.ids[row]
            seen = float(passing_m[row]), ship_label(traffic.names[row], name), item.record["time"]
            self._closest[name] = min(seen, self._closest.get(name, seen))
            if len(self._closest) > CLOSEST_SHOWN:
                del self._closest[max(self._closest, key=self._closest.__getitem__)]
                self._shown_within_m = max(self._closest.values())[0]

    def totals(self) -> list[tuple[str, list[str]]]:
        """Headings, each with its lines."""
        if self.first is None:
            return []
        span = f"{moment(self.first['time'])} to {moment(self.last['time'])} UTC"
        slices = self.states.total()
        states = [f"{state} {duration(n * SLICE_S)}" for state, n in self.states.most_common()]
        closest = [
            f"{range_m:,.0f} m, {label}, at {clock(time)}"
            for range_m, label, time in sorted(self._closest.values())
        ]
        sounded = [count(self.entries[kind], kind) for kind in ("alarm", "warning")]
        rows = [
            ("Replayed", [f"{span}: {duration(slices * SLICE_S)}, {count(slices, 'slice')}"]),
            ("Own ship", [own_size(self.own) if self.own else "never had a fix"]),
            ("Handover", [", ".join(states)]),
            ("Advice", [count(self.entries["order"], "order")]),
            ("Alerts", [", ".join(sounded)]),
            ("Targets", [f"at most {self._most_targets:,} at once"]),
            ("Closest", closest),
            *_input_health(self.last["health"]),
        ]
        return [row for row in rows if row[1]]


def _input_health(health: Record) -> list[tuple[str, list[str]]]:
    inputs = []
    for source in health["sources"]:
        kinds = Counter(source["sentences"])
        common = ", ".join(f"{kind} {n:,}" for kind, n in kinds.most_common(KINDS_SHOWN))
        listed = f" ({common}{', ...' * (len(kinds) > KINDS_SHOWN)})" if kinds else ""
        inputs.append(f"{source['name']}: {count(kinds.total(), 'sentence')}{listed}")
    rejects = [f"{n:,} {cause}" for cause, n in Counter[str](health["rejects"]).most_common()]
    return [("Inputs", inputs), ("Rejected", [", ".join(rejects) or "nothing"])]


class Terminal:
    """Prints a summary."""

    def __init__(self) -> None:
        self.summary = Summary()
        self._day = ""

    def show(self, item: Slice) -> None:
        for time, kind, text in self.summary.add(item):
            if time[:10] != self._day:
                self._day = time[:10]
                print(f"{self._day} (UTC)")
            label = kind.upper() if kind == "alarm" else kind
            print(f"  {clock(time)}  {label:<14}  {printable(text)}", flush=True)

    def finish(self) -> None:
        if totals := self.summary.totals():
            print()
        for heading, lines in totals:
            for number, line in enumerate(lines):
                print(f"{'' if number else heading:<10}{printable(line)}")
