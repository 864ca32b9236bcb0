"""The replay report. Its figures are those of `replay.figures`; here they are only laid out."""

import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any

from markupsafe import Markup

from onboard.events import SLICE_S
from onboard.record import Slice
from onboard.replay import summary
from onboard.replay.crossings import FOLLOWED_DEG, FOLLOWED_KN, Crossing, closest_of
from onboard.replay.encounters import Encounter
from onboard.replay.figures import Figures
from onboard.replay.playback import Playback
from onboard.shore import plots
from onboard.shore.report.files import replacing
from onboard.shore.report.templating import opening, pieces, render
from onboard.shore.report.tracks import Tracks

MOST_DRAWN = 100  # each drawing takes about a second


@dataclass
class Outage:
    start: str
    what: str
    why: str
    duration_s: int = 0


def _troubles(record: dict[str, Any]) -> dict[str, str]:
    health, handover = record["health"], record["handover"]
    found = {f"Input {s['name']}": s["state"] for s in health["sources"] if s["state"] != "ok"}
    found["Advice"] = handover["state"] == "unavailable" and handover["reason"]
    found["Traffic"] = health["blind"] or (health["ais_silent"] and "AIS is silent")
    return {what: why for what, why in found.items() if why}


def _listed(crossing: Crossing) -> list[Encounter]:
    """Those that mattered, and the nearest of the rest, which other tables may name."""
    nearest = closest_of(crossing.encounters, len(plots.COLOURS))
    return [e for e in crossing.encounters if e.notable or e in nearest]


class _Report:
    """Each crossing is drawn and written out as it ends, so that its tracks need not be kept."""

    def __init__(self, playback: Playback, sections: IO[str]) -> None:
        self._playback, self._sections = playback, sections
        self._figures = Figures()
        self._open: tuple[Crossing, Tracks] | None = None
        self._outages: list[Outage] = []
        self._going_on: dict[str, Outage] = {}

    def add(self, item: Slice) -> None:
        self._figures.add(item)
        self._note_outages(item.record)
        crossing = self._figures.crossing
        if self._open and self._open[0] is not crossing:
            self._write_crossing()
        if crossing:
            self._open = self._open or (crossing, Tracks(item))
            self._open[1].add(item)

    def _note_outages(self, record: dict[str, Any]) -> None:
        before, self._going_on = self._going_on, {}
        for what, why in _troubles(record).items():
            if (outage := before.get(what)) is None:
                self._outages.append(outage := Outage(record["time"], what, why))
            outage.duration_s += SLICE_S
            self._going_on[what] = outage

    def _write_crossing(self) -> None:
        ended, self._open, kept = self._open, None, self._figures.crossings
        if not (ended and kept and kept[-1] is ended[0]):
            return
        crossing, tracks = ended
        listed, water = _listed(crossing), self._playback.engine.water
        plot = tracks.plot(crossing, listed, water) if len(kept) <= MOST_DRAWN else None
        section = render(
            "report/templates/crossing.html",
            number=len(kept),
            crossing=crossing,
            encounters=listed,
            drawing=plot and plots.rendered(plots.draw_plot(plot), "svg"),
            most_drawn=MOST_DRAWN,
        )
        self._sections.write(section)

    def finish(self) -> Iterator[str]:
        figures, versions = self._figures, self._playback.engine.versions
        figures.finish()
        self._write_crossing()
        self._sections.seek(0)
        models = [f"{name} {version}" for name, version in versions.items() if version]
        return pieces(
            "report/templates/replay.html",
            lacks=self._playback.lacks,
            totals=[*summary.totals(figures), ("Models", models)],
            headings=summary.CROSSING_HEADINGS,
            crossings=[summary.crossing_row(crossing) for crossing in figures.crossings],
            followed=(FOLLOWED_DEG, FOLLOWED_KN),
            sections=map(Markup, self._sections),
            sources=figures.last["health"]["sources"],
            outages=self._outages,
        )


@contextmanager
def reporting(path: Path, playback: Playback) -> Iterator[Callable[[Slice], None]]:
    with (
        replacing(path, opening("replay")) as file,
        tempfile.TemporaryFile("w+", encoding="utf-8") as sections,
    ):
        report = _Report(playback, sections)
        yield report.add
        file.writelines(report.finish())
