"""The time of each line: from the daemon's clock, else the log's stamps, else GPS.

Ages are kept in steady time, which never steps or runs backwards. UTC is steady time plus an
offset, so that a correction changes the label on a slice and nothing else.
"""

import math
from collections import defaultdict, deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

from onboard.events import Event, Line
from onboard.nmea.ais import is_vessel
from onboard.nmea.decoder import Decoder
from onboard.nmea.delay import DAY_S, GAP_S, Delay
from onboard.nmea.reports import Gnss, Position, Report

_ROLLOVER_S = 1024 * 7 * DAY_S
_DISORDER_S = 30.0  # how far out of order a log's lines may be
_CONFIRM_S = 5.0  # how long a doubtful time must run on before it is believed
_DATE_WAIT_S = 10.0
_MAX_HELD = 20_000
_MAX_RECEIVERS = 64
_VOID, _GPS, _STAMP = range(3)  # where a time came from, least trusted first


class Timed(NamedTuple):
    """An event and its report. The time is steady, and None if the log has shown none yet."""

    time_s: float | None
    event: Event | None
    report: Report | None = None
    afresh: bool = False
    stray: bool = False  # its stamp is far from those of the lines around it


@dataclass(slots=True)
class _Claim:
    """What a line says the time is."""

    utc_s: float
    rank: int
    speaker: tuple[str, str] | None
    gps_s: float | None


class Clock:
    """Feed it events in order. It hands each back timed, in order, and at times a little later."""

    def __init__(self) -> None:
        self.now_s: float | None = None
        self.offset_s = 0.0  # UTC less steady time
        self.gps_offset_s: float | None = None  # a logger's stamps may be some way from GPS time
        self.dated = True
        self._live = False
        self._keeper = _Claim(0, _VOID, None, None)
        self._doubted: _Claim | None = None
        self._held: deque[tuple[Event, Report | None, _Claim | None]] = deque()
        self._dates: dict[tuple[str, str], float] = {}
        self._undated_from_s: float | None = None
        self._drifting: tuple[float, float] | None = None  # since when, by GPS and by the clock
        self._latest_gps_s = 0.0
        self._delays: defaultdict[tuple[str, str], Delay] = defaultdict(Delay)

    def plain_time(self, line: Line) -> float | None:
        """The time of a line with no GPS time in it, if it simply follows on. Most lines do.

        This spares them the cost of `feed`, which must take the line if this gives None.
        """
        _, _, stamp_s, time_s = line
        now_s = self.now_s
        if now_s is None or self._held or self._live == (time_s is None):
            return None
        if time_s is None:
            if stamp_s is None:
                return now_s
            if self._keeper.rank != _STAMP or self._keeper.speaker:
                return None
            time_s = stamp_s - self.offset_s
        if not 0 <= time_s - now_s <= GAP_S:
            return None
        self.now_s = time_s
        return time_s

    def feed(self, event: Event, report: Report | None) -> Iterable[Timed]:
        if event.clock_s is not None:
            return self._tick(event.clock_s, event, report)
        claim = self._claim(event, report) if type(event) is Line else None
        if not self._held and (self._fits(claim) if claim else self.now_s is not None):
            return (self._accept(event, report, claim),)
        return self._place(event, report, claim)

    def finish(self) -> Iterator[Timed]:
        return self._release()

    def _tick(self, clock_s: float, event: Event, report: Report | None) -> Iterator[Timed]:
        if self._held:
            yield from self._release()
        if self.now_s is None or not self._live or not -_CONFIRM_S < clock_s - self.now_s <= GAP_S:
            yield from self._restart(clock_s, live=True)
        now_s = self.now_s = max(clock_s, self.now_s or 0)
        if type(report) is Gnss and type(event) is Line:
            gps_s = self._gps_time(event.source, report)
            if len(self._delays) > _MAX_RECEIVERS:
                self._delays.clear()
            late = self._delays[event.source, report.talker].of(now_s, report)
            if gps_s is not None and report.valid and not late:
                self._discipline(gps_s, now_s)
        yield Timed(now_s, event, report)

    def _discipline(self, gps_s: float, now_s: float) -> None:
        """Follow GPS, but not one wrong time or a stopped one."""
        error_s = gps_s - now_s - self.offset_s
        if self.gps_offset_s is not None and abs(error_s) <= 1:
            self._drifting = None
        elif self.gps_offset_s is None or gps_s != self._latest_gps_s:
            since_gps_s, since_s = self._drifting = self._drifting or (gps_s, now_s)
            lasted = abs(gps_s - since_gps_s) >= 2 if error_s > 0 else now_s - since_s >= _CONFIRM_S
            if lasted or self.gps_offset_s is None:
                self.offset_s = self.gps_offset_s = round(gps_s - now_s, 3)
                self._drifting = None
        self._latest_gps_s = gps_s

    def _claim(self, line: Line, report: Report | None) -> _Claim | None:
        gps_s, valid = None, False
        if type(report) is Gnss:
            gps_s, valid = self._gps_time(line.source, report), bool(report.valid)
        if line.stamp_s is not None:
            return _Claim(line.stamp_s, _STAMP, None, gps_s if valid else None)
        if gps_s is None or type(report) is not Gnss:
            return None
        # ZDA may come from another clock than the fixes do, under the same talker.
        speaker = line.source, report.talker if report.valid is not None else "ZDA"
        return _Claim(gps_s, _GPS if valid else _VOID, speaker, gps_s)

    def _gps_time(self, source: str, report: Gnss) -> float | None:
        if (time_of_day_s := report.time_of_day_s) is None:
            return None
        receiver = source, report.talker
        utc_s = None if self.now_s is None else self.now_s + self.offset_s
        if report.midnight_s is not None:
            gps_s = report.midnight_s + time_of_day_s
            if utc_s is not None and not -DAY_S < (behind_s := utc_s - gps_s) < DAY_S:
                rolled_s = round(behind_s / _ROLLOVER_S) * _ROLLOVER_S
                gps_s += rolled_s if abs(behind_s - rolled_s) < DAY_S else 0
            if report.valid is not False:
                if len(self._dates) > _MAX_RECEIVERS:
                    self._dates.clear()
                self._dates[receiver] = gps_s
            return gps_s
        near_s = self._dates.get(receiver, utc_s)
        if near_s is None:  # wait a little for RMC or ZDA, then go on from 1 January 1970
            if self._undated_from_s is None:
                self._undated_from_s = time_of_day_s
            if (time_of_day_s - self._undated_from_s) % DAY_S < _DATE_WAIT_S:
                return None
            return time_of_day_s
        gps_s = time_of_day_s + round((near_s - time_of_day_s) / DAY_S) * DAY_S
        if receiver in self._dates:
            self._dates[receiver] = gps_s
        return gps_s

    def _place(self, event: Event, report: Report | None, claim: _Claim | None) -> Iterator[Timed]:
        if claim is not None and self._fits(claim):
            if self._held:
                yield from self._release()
            yield self._accept(event, report, claim)
            return
        self._held.append((event, report, claim))
        if claim is not None:
            doubted = self._doubted
            if doubted is None or not -_DISORDER_S <= claim.utc_s - doubted.utc_s <= GAP_S:
                while doubted and len(self._held) > 1:
                    yield self._stray(*self._held.popleft())
                doubted = self._doubted = claim
            if self._believes(doubted, claim):
                yield from self._jump(doubted)
        if len(self._held) > _MAX_HELD:
            yield self._stray(*self._held.popleft())

    def _fits(self, claim: _Claim) -> bool:
        if self.now_s is None or self._live:
            return False
        # A second receiver with a clock of its own must not drag the time forward.
        keeps_time = claim.speaker == self._keeper.speaker or claim.rank > self._keeper.rank
        ahead_s = claim.utc_s - self.offset_s - self.now_s
        return -_DISORDER_S <= ahead_s <= (GAP_S if keeps_time else _CONFIRM_S)

    def _believes(self, first: _Claim, latest: _Claim) -> bool:
        """Whether a time that does not follow on is the log's new time, or only a wild one."""
        if self.now_s is None or self._live or first.rank > self._keeper.rank:
            return True
        onward = first.speaker == self._keeper.speaker and first.utc_s > self.now_s + self.offset_s
        return latest.utc_s - first.utc_s >= (1 if onward else _CONFIRM_S)

    def _jump(self, first: _Claim) -> Iterator[Timed]:
        steady_s = None if self._live else self._steady_across(first)
        if steady_s is None:
            yield from self._restart(first.utc_s, live=False)
        else:
            self.offset_s = first.utc_s - steady_s
        self.dated = first.utc_s > 2 * DAY_S
        self._keeper, self._doubted = first, None
        while self._held:
            yield self._accept(*self._held.popleft())

    def _steady_across(self, first: _Claim) -> float | None:
        """The steady time of a jump that is no real gap: the logger's clock was set, say."""
        if self.now_s is None:
            return None
        if 0 < first.utc_s - self.offset_s - self.now_s <= GAP_S:
            return first.utc_s - self.offset_s
        for _, _, claim in self._held:
            if claim and claim.gps_s is not None and self.gps_offset_s is not None:
                ahead_s = claim.gps_s - self.gps_offset_s - self.now_s + first.utc_s - claim.utc_s
                ahead_s = ahead_s if self.dated else math.remainder(ahead_s, DAY_S)
                return self.now_s + ahead_s if abs(ahead_s) <= _CONFIRM_S else None
        return None

    def _restart(self, time_s: float, *, live: bool) -> Iterator[Timed]:
        yield Timed(time_s, None, afresh=True)
        self.now_s, self.offset_s, self.gps_offset_s = time_s, 0.0, None
        self._live, self._drifting = live, None
        self._delays.clear()

    def _accept(self, event: Event, report: Report | None, claim: _Claim | None) -> Timed:
        if claim is None or self.now_s is None:
            return Timed(self.now_s, event, report)
        time_s = claim.utc_s - self.offset_s
        if claim.rank > self._keeper.rank or time_s > self.now_s:
            rank = self._keeper.rank
            self._keeper = claim if claim.rank >= rank else replace(claim, rank=rank)
        if claim.gps_s is not None:
            self.gps_offset_s = claim.gps_s - time_s
        if time_s > self.now_s:
            self.now_s = time_s
        elif claim.rank != _STAMP and time_s < self.now_s - 2:
            time_s = self.now_s  # this receiver's clock is slow; its fix is not old
        return Timed(time_s, event, report)

    def _release(self) -> Iterator[Timed]:
        self._doubted = None
        while self._held:
            yield self._stray(*self._held.popleft())

    def _stray(self, event: Event, report: Report | None, claim: _Claim | None) -> Timed:
        if claim is None or claim.rank != _STAMP or self.now_s is None:
            return Timed(self.now_s, event, report)
        time_s = claim.utc_s - self.offset_s
        if 0 <= self.now_s - time_s <= GAP_S:  # only late, as reports through a network can be
            return Timed(time_s, event, report)
        return Timed(self.now_s, event, report, stray=True)


def timed_reports(events: Iterable[Event]) -> Iterator[tuple[float, Report]]:
    """Each report of a log with its UTC time. Those in a log that has no time are left out."""
    clock, decoder = Clock(), Decoder()

    def timed() -> Iterator[Timed]:
        for event in events:
            report = decoder.decode(event, clock.now_s or 0) if type(event) is Line else None
            yield from clock.feed(event, report)
        yield from clock.finish()

    for time_s, line, report, _, stray in timed():
        if type(report) is Position and not is_vessel(report):
            continue
        if time_s is not None and report is not None and type(line) is Line:
            yield (stray and line.stamp_s) or time_s + clock.offset_s, report
