"""A replay in words: what changed as it goes, and the scorecard at the end."""

from collections import Counter

from onboard.events import SLICE_S
from onboard.record import Slice
from onboard.replay.crossings import AGREED_DEG, Crossing
from onboard.replay.encounters import Encounter
from onboard.replay.figures import Figures, Record
from onboard.text import clock, count, duration, moment, printable

KINDS_SHOWN = 5
CROSSING_HEADINGS = ("Left", "Crossing", "Took", "Orders", "Sounds", "Agreed", "Closest")
SIZE_SOURCES = {
    "settings": "from the settings",
    "ais": "from AIS",
    "default": "the paper's ferry, since neither the settings nor AIS give one",
}


def own_size(own: Record) -> str:
    return f"{own['length_m']:.0f} m by {own['beam_m']:.0f} m, {SIZE_SOURCES[own['size_from']]}"


def crossing_row(crossing: Crossing) -> tuple[str, ...]:
    """Its cells under `CROSSING_HEADINGS`."""
    closest, agreement = crossing.closest, crossing.agreement
    return (
        clock(crossing.start),
        crossing.places,
        duration(crossing.duration_s),
        str(len(crossing.orders)),
        str(crossing.sounds),
        "" if agreement is None else f"{agreement:.0%}",
        f"{closest.closest_m:,.0f} m, {closest.label}" if closest else "",
    )


def _passing(encounter: Encounter) -> str:
    known_by = f" ({encounter.mmsi})" if encounter.name and encounter.mmsi else ""
    how = {"port": "left to port", "starboard": "left to starboard", None: "when last seen"}.get(
        encounter.passed, f"passed {encounter.passed}"
    )
    when = moment(encounter.closest_time)
    return f"{encounter.closest_m:,.0f} m, {encounter.label}{known_by}, {how}, {when}"


def _advice(crossings: list[Crossing]) -> list[tuple[str, list[str]]]:
    orders = sum(len(crossing.orders) for crossing in crossings)
    on_passage_s = sum(crossing.on_passage_s for crossing in crossings)
    advised_s = sum(crossing.advised_s for crossing in crossings)
    agreed_s = sum(crossing.agreed_s for crossing in crossings)
    if not (orders or on_passage_s):
        return [("Orders", ["none"])]
    given = [f"{orders:,} under way, {orders / len(crossings):.1f} in each crossing"]
    if unsafe := sum(crossing.unsafe for crossing in crossings):
        given.append(f"no safe plan for a time in {count(unsafe, 'crossing')}")
    agreement = []
    if advised_s:
        agreement.append(
            f"the master was within {AGREED_DEG:.0f}° of the advised course"
            f" for {agreed_s / advised_s:.0%} of the advised time"
        )
    if advised_s < on_passage_s:
        agreement.append(f"no advice for {1 - advised_s / on_passage_s:.0%} of the time on passage")
    return [("Orders", given), ("Agreement", agreement)]


def _sounds(figures: Figures) -> str:
    if not (total := figures.sounds.total()):
        return "none"
    kinds = ", ".join(count(figures.sounds[kind], kind) for kind in ("alarm", "warning"))
    quiet = sum(not crossing.sounds for crossing in figures.crossings)
    crossings = count(len(figures.crossings), "crossing")
    return f"{total:,} ({kinds})" + f"; none in {quiet:,} of {crossings}" * bool(figures.crossings)


def totals(figures: Figures) -> list[tuple[str, list[str]]]:
    """Headings, each with its lines."""
    if figures.first is None:
        return []
    span = f"{moment(figures.first['time'])} to {moment(figures.last['time'])} UTC"
    slices, crossings = figures.states.total(), figures.crossings
    states = [f"{state} {duration(n * SLICE_S)}" for state, n in figures.states.most_common()]
    under_way = duration(sum(crossing.duration_s for crossing in crossings))
    routed = bool(figures.last["route"]["terminals"])
    rows = [
        ("Replayed", [f"{span}: {duration(slices * SLICE_S)}, {count(slices, 'slice')}"]),
        ("Own ship", [own_size(figures.own) if figures.own else "never had a fix"]),
        ("Targets", [f"at most {figures.most_targets:,} at once"]),
        *_input_health(figures.last["health"]),
        ("Handover", [", ".join(states)]),
        ("Crossings", [f"{len(crossings):,}, {under_way} in all"] * routed),
        ("Sounds", [_sounds(figures)]),
        *_advice(crossings),
        ("Closest", [_passing(encounter) for encounter in figures.closest()]),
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
    """Prints the news of each slice, and then the scorecard."""

    def __init__(self) -> None:
        self._figures = Figures()
        self._day = ""

    def show(self, item: Slice) -> None:
        for time, kind, text in self._figures.add(item):
            if time[:10] != self._day:
                self._day = time[:10]
                print(f"{self._day} (UTC)")
            label = kind.upper() if kind == "alarm" else kind
            print(f"  {clock(time)}  {label:<14}  {printable(text)}", flush=True)

    def finish(self) -> None:
        figures = self._figures
        figures.finish()
        if figures.crossings and figures.last["route"]["terminals"]:
            rows = [CROSSING_HEADINGS, *map(crossing_row, figures.crossings)]
            widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
            print()
            for row in rows:
                print(printable("  ".join(map(str.ljust, row, widths, strict=True)).rstrip()))
        print()
        for heading, lines in totals(figures):
            for number, line in enumerate(lines):
                print(f"{'' if number else heading:<11}{printable(line)}")
