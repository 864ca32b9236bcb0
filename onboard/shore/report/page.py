"""The replay report: one HTML file that needs nothing else."""

import shutil
import tempfile
from base64 import b64encode
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from html import escape
from pathlib import Path
from typing import IO

from onboard.engine import Slice
from onboard.outputs.playback import Playback
from onboard.outputs.summary import Entry, Summary, clock, count, duration, moment, printable
from onboard.picture.scene import ship_label
from onboard.shore.report.crossing import Crossing, Order
from onboard.shore.report.encounters import Encounter
from onboard.shore.report.files import replacing

MOST_DRAWN = 100  # each drawing takes about a second
OPENING = '<!doctype html>\n<html lang="en" data-kind="ferrypilot replay report">\n'
HEAD = """<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy"
      content="default-src 'none'; style-src 'unsafe-inline'; img-src data:">
<title>ferrypilot replay report</title>
<style>
body { font: 15px/1.45 system-ui, sans-serif; color: #16202a; max-width: 76rem; margin: 2rem auto;
       padding: 0 1rem }
h2 { margin-top: 2.5rem; padding-top: 1rem; border-top: 2px solid #16202a }
h3 { margin-bottom: .3rem }
img { width: 100% }
table { border-collapse: collapse; font-variant-numeric: tabular-nums }
th, td { text-align: left; vertical-align: top; padding: .25rem 1.2rem .25rem 0;
         border-bottom: 1px solid #d9dee3 }
th, .note { color: #55616c }
.danger { color: #b00016; font-weight: 600 }
</style>
<h1>Replay report</h1>
<p class="note">From ferrypilot, which is uncertified decision support. Times are UTC.</p>
"""


def _text(value: object) -> str:
    return escape(printable("–" if value is None else str(value)))


def _table(
    title: str, headings: Sequence[str], rows: Iterable[tuple[bool, Sequence[object]]]
) -> str:
    """Each row says first whether to mark it as a danger. No rows, no table."""
    body = "".join(
        ('<tr class="danger">' if danger else "<tr>")
        + "".join(f"<td>{_text(cell)}" for cell in cells)
        + "\n"
        for danger, cells in rows
    )
    head = "".join(f"<th>{heading}" for heading in headings)
    return body and f"<h3>{title}</h3>\n<table><tr>{head}\n{body}</table>\n"


def _encounters(encounters: list[Encounter]) -> str:
    def row(e: Encounter) -> tuple[bool, Sequence[object]]:
        closest = f"{e.closest_m:.0f} m{', inside the domain' * (e.grade == 1)}"
        usual = e.pattern and f"{e.pattern} ({e.bow_probability:.0%} ahead)"
        kind = e.encounter and e.encounter.replace("_", " ")
        cells = (
            clock(e.closest_time),
            ship_label(e.name, e.id),
            kind,
            closest,
            f"{e.domain_m:.0f} m",
        )
        return e.grade == 1, (*cells, e.passed, e.plan_side, usual, e.alert)

    headings = "Closest at", "Ship", "Situation", "Closest", "Domain", "Passed", "Advised"
    return _table("Encounters", (*headings, "Masters usually", "Alert"), map(row, encounters))


def _orders(orders: list[Order]) -> str:
    def row(order: Order) -> tuple[bool, Sequence[object]]:
        advised = f"{round(order.course_deg) % 360:03d}°, {order.speed_kn:.1f} kn"
        steered = f"{round(order.steered_deg) % 360:03d}°, {order.steered_kn:.1f} kn"
        cells = clock(order.time), order.text, duration(order.held_s), advised, steered
        return False, (*cells, "yes" if order.followed else "no")

    headings = "Time", "Order", "Stood for", "Advised at its end", "Made good", "Agree"
    return _table("Advice against what was steered", headings, map(row, orders))


def _events(title: str, entries: list[Entry], when: Callable[[str], str]) -> str:
    rows = ((e.kind == "alarm", (when(e.time), e.kind.replace("_", " "), e.text)) for e in entries)
    return _table(title, ("Time", "What", "Why"), rows)


class _Report:
    """Each crossing is written out as it ends, so a long log takes no more memory."""

    def __init__(self, playback: Playback, sections: IO[str]) -> None:
        self._playback, self._sections = playback, sections
        self._summary = Summary()
        self._crossing: Crossing | None = None
        self._berth: str | None = None
        self._contents: list[str] = []
        self._troubles: list[Entry] = []
        self._trouble: dict[str, str] = {}

    def add(self, item: Slice) -> None:
        record, news = item.record, self._summary.add(item)
        self._note_inputs(item)
        if self._crossing and not self._crossing.goes_on(item):
            self.end_crossing()
        berth = record["route"]["berth"]
        if berth or item.scene.afresh:
            self._berth = berth
        if self._crossing is None and not berth and record["own"]:
            self._crossing = Crossing(item, self._berth, self._playback.engine.water)
            self._berth = None
        if self._crossing:
            self._crossing.add(item, news)

    def _note_inputs(self, item: Slice) -> None:
        health, handover = item.record["health"], item.record["handover"]
        now = {s["name"]: s["state"] for s in health["sources"] if s["state"] != "ok"}
        if health["ais_silent"]:
            now["AIS"] = "silent"
        if handover["state"] == "unavailable":
            now["advice"] = f"unavailable: {handover['reason']}"
        for name in sorted(now.keys() ^ self._trouble.keys()):
            self._troubles.append(Entry(item.record["time"], name, now.get(name, "back")))
        self._trouble = now

    def end_crossing(self) -> None:
        crossing, self._crossing = self._crossing, None
        if crossing is None or not ((encounters := crossing.encounters()) or crossing.moved):
            return
        number, title = len(self._contents) + 1, _text(crossing.title)
        closest_m = min((encounter.closest_m for encounter in encounters), default=None)
        gist = "" if closest_m is None else f", closest {closest_m:.0f} m"
        self._contents.append(
            f'<li><a href="#crossing-{number}">{title}</a>: '
            f"{count(len(encounters), 'encounter')}{gist}\n"
        )
        picture = f'<p class="note">Only the first {MOST_DRAWN} crossings are drawn.</p>'
        if number <= MOST_DRAWN:
            svg = b64encode(crossing.drawing()).decode()
            alt = "Tracks, course, speed, distance, DCPA and TCPA"
            picture = f'<img alt="{alt}" src="data:image/svg+xml;base64,{svg}">'
        self._sections.write(
            f'<h2 id="crossing-{number}">{number}. {title}</h2>\n{picture}\n'
            + _encounters(encounters)
            + _orders(crossing.orders)
            + _events("Handover and alerts", crossing.events, clock)
        )

    def overview(self) -> str:
        versions = self._playback.engine.versions.items()
        totals = [
            *self._summary.totals(),
            ("Models", [f"{name} {version}" for name, version in versions if version]),
            ("Lacks", self._playback.lacks),
        ]
        rows = "".join(
            f"<tr><th>{heading}<td>{'<br>'.join(map(_text, lines))}\n"
            for heading, lines in totals
            if lines
        )
        contents = f"<ol>\n{''.join(self._contents)}</ol>" if self._contents else "<p>None.</p>"
        return f"<table>{rows}</table>\n<h3>Crossings</h3>\n{contents}\n"

    def input_health(self) -> str:
        def listed(counts: dict[str, int]) -> str | None:
            return ", ".join(f"{name}: {number:,}" for name, number in counts.items()) or None

        rows = [
            (False, (s["name"], s["state"], listed(s["sentences"]), listed(s["rejects"])))
            for s in self._summary.last["health"]["sources"]
        ]
        sources = _table("Sources", ("Input", "At the end", "Sentences", "Rejected"), rows)
        outages = _events("Outages", self._troubles, moment) or "<p>No outages.</p>"
        return f"<h2>Input health</h2>\n{sources}{outages}\n"


@contextmanager
def reporting(path: Path, playback: Playback) -> Iterator[Callable[[Slice], None]]:
    with (
        replacing(path, OPENING) as file,
        tempfile.TemporaryFile("w+", encoding="utf-8") as sections,
    ):
        report = _Report(playback, sections)
        yield report.add
        report.end_crossing()
        file.write(HEAD + report.overview())
        sections.seek(0)
        shutil.copyfileobj(sections, file)
        file.write(report.input_health() + "</html>\n")
