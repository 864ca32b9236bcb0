"""Events in, a scene out for each slice. No I/O and no clock."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import replace

from onboard.config import Settings
from onboard.events import SLICE_S, Event, Line, SourceChange
from onboard.nmea.clock import Clock, Timed
from onboard.nmea.decoder import NO_CHECKSUM, Decoder
from onboard.nmea.delay import DAY_S, JITTER_S
from onboard.nmea.reports import Echo, Gnss, OtherAis, Position, Reject, Report, Static, Sweep
from onboard.picture.scene import Scene
from onboard.picture.sources import Sources
from onboard.picture.tracker import Tracker

_STRAY = Reject("stray time")


class Lookout:
    def __init__(self, settings: Settings) -> None:
        lenient = {feed.name for feed in settings.inputs if not feed.require_checksum}
        self._settings = settings
        self._decoder = Decoder(settings.tracking.require_checksum, lenient)
        self._clock = Clock()
        self._sources = Sources({feed.name: feed.url for feed in settings.inputs})
        self._tracker = Tracker(settings)
        self._next_s = self._due_s = math.inf  # the next slice, in UTC and in steady time
        self._offset_s = self._stepped_s = self._now_s = 0.0
        self._afresh = True
        self._missing = {"own", "targets"}
        self._sliced = self._gps_talks = self._recalled = False
        self._unread: list[str] = []

    @property
    def due_clock_s(self) -> float:
        """The next slice comes out with the first event that is later than this."""
        return self._due_s

    def feed(self, event: Event) -> Iterable[Scene]:
        """The slices that fall due. Use each before drawing the next, and draw them all."""
        clock, report = self._clock, None
        if type(event) is Line:
            report = self._decoder.decode(event, self._now_s)
            time_s = None if type(report) is Gnss else clock.plain_time(event)
            if time_s is not None and time_s <= self._due_s:
                self._now_s = time_s
                self._take(time_s, event, report)
                return ()
            if self._recalled and type(report) is Gnss:
                self._check_recall(event, report)
        return self._run(self._clock.feed(event, report))

    def recall(self, events: Iterable[Event]) -> None:
        """Take up the picture from before a restart. It gives no slices."""
        for event in events:
            for _ in self.feed(event):
                pass
        self._afresh, self._recalled = True, self._clock.gps_offset_s is not None

    def _check_recall(self, line: Line, report: Gnss) -> None:
        """If the computer's clock was set while it was down, every recalled age is wrong."""
        if report.valid and report.time_of_day_s is not None and line.clock_s is not None:
            self._recalled = False
            error_s = line.clock_s + self._clock.offset_s - report.time_of_day_s
            if abs(math.remainder(error_s, DAY_S)) > JITTER_S:
                self._clock, self._due_s = Clock(), math.inf

    def finish(self) -> Iterator[Scene]:
        yield from self._run(self._clock.finish())
        yield from self._last_slice()

    def _run(self, steps: Iterable[Timed]) -> Iterator[Scene]:
        for time_s, event, report, afresh, stray in steps:
            if time_s is not None:
                if afresh:
                    yield from self._last_slice()
                    self._restart(time_s)
                elif self._clock.offset_s != self._offset_s:
                    self._follow_utc()
                while self._due_s < time_s:
                    yield self._slice()
                if time_s > self._now_s:
                    self._now_s = time_s
            if type(event) is Line:
                if stray:
                    self._note(report)
                self._take(time_s, event, _STRAY if stray else report)
            elif type(event) is SourceChange:
                self._change(time_s, event)

    def _last_slice(self) -> Iterator[Scene]:
        if self._due_s <= self._now_s:
            yield self._slice()

    def _restart(self, time_s: float) -> None:
        self._tracker = Tracker(self._settings, time_s)
        self._sources.restart(time_s)
        self._afresh, self._offset_s, self._stepped_s = True, 0.0, 0.0
        self._now_s = time_s
        self._next_s = self._due_s = math.ceil(time_s / SLICE_S) * SLICE_S

    def _follow_utc(self) -> None:
        step_s = self._clock.offset_s - self._offset_s
        self._offset_s = self._clock.offset_s
        if abs(step_s) > SLICE_S or self._afresh:  # a small step neither skips nor repeats a slice
            next_s = math.ceil(round(self._now_s + self._offset_s, 3) / SLICE_S) * SLICE_S
            self._stepped_s += 0 if self._afresh else next_s - self._next_s
            self._next_s = next_s
        self._due_s = round(self._next_s - self._offset_s, 3)

    def _change(self, time_s: float | None, event: SourceChange) -> None:
        self._sources.change(time_s or 0.0, event)
        if event.clock_s is None and not event.up:
            self._unread.append(event.detail)

    def _take(self, time_s: float | None, line: Line, report: Report | None) -> None:
        sender, text, _, _ = line
        source, cause = self._sources[sender], None
        if report is None:
            pass
        elif type(report) is Reject:
            cause = report.cause
        else:
            if type(report) is Position:
                source.hear_ais(time_s or 0.0, report.own)
            elif type(report) is Static or type(report) is OtherAis:
                source.hear_ais(time_s or 0.0, False)
            if self._missing:
                self._note(report)
            if time_s is not None:
                cause = self._tracker.take(time_s, time_s + self._offset_s, sender, report)
        source.hear(time_s or 0.0, text, cause)

    def _note(self, report: Report | None) -> None:
        if type(report) is Position and report.lat is not None:
            mmsi = self._settings.ship.mmsi
            own = report.own if mmsi is None else report.mmsi == mmsi
            self._missing.discard("own" if own else "targets")
        elif type(report) is Gnss and report.valid is not None:
            self._gps_talks = True
            if report.valid:
                self._missing.discard("own")
        elif type(report) is Echo or (type(report) is Sweep and report.echoes):
            self._missing.discard("targets")

    def _slice(self) -> Scene:
        time_s, now_s, afresh, stepped_s = self._next_s, self._due_s, self._afresh, self._stepped_s
        # Move on first, so that a fault below costs one slice and no more.
        self._next_s += SLICE_S
        self._due_s = round(self._next_s - self._offset_s, 3) if self._offset_s else self._next_s
        self._afresh, self._stepped_s = False, 0.0
        self._sliced = True
        scene = self._tracker.scene(time_s, now_s, self._offset_s, self._sources)
        return replace(scene, afresh=afresh, stepped_s=stepped_s) if afresh or stepped_s else scene

    def lacks(self) -> list[str]:
        """What the input has been missing so far, in sentences."""
        notes = [f"{detail}." for detail in self._unread]
        sources = self._sources.by_name.values()
        for source in sources:
            if source.rejects and not source.kinds:
                notes.append(f"{source.name}: {source.garbage()}.")
            elif source.rejects[NO_CHECKSUM.cause] > 1 and self._missing:
                notes.append(f"{source.name}: some sentences have {source.checksum_advice()}.")
        if not any(source.kinds for source in sources):
            return notes or ["The input holds no NMEA 0183 sentences."]
        if self._clock.now_s is None:
            notes.append(
                "No time: no line has a stamp (a tag block, Unix time or a date with the year"
                " first), and no RMC or ZDA gives the date and time."
            )
        elif not self._clock.dated:
            notes.append("No date: there is no RMC or ZDA, so times count from 1 January 1970.")
        elif not self._sliced:
            notes.append(
                f"Too short: no unbroken stretch of the log reaches a multiple of {SLICE_S} s."
            )
        if "own" in self._missing:
            notes.append(f"No own ship: {self._why_no_own_ship()}.")
        if "targets" in self._missing:
            notes.append(
                "No targets: there is no AIS position (VDM) or radar target (TTM, TLL, TTD)."
            )
        return notes

    def _why_no_own_ship(self) -> str:
        gps = "the GPS never has a fix"
        if not self._gps_talks:
            gps = "there is no GPS position (RMC, GGA, GLL, GNS)"
        if (mmsi := self._settings.ship.mmsi) is not None:
            return f"{gps}, and no AIS position from MMSI {mmsi}"
        return f"{gps}, and no VDO. To see a shore log from one vessel, give her MMSI as ship.mmsi"
