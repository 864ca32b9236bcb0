"""Moved to `onboard.replay` and `onboard.text`."""

from onboard.replay.crossings import Entry
from onboard.replay.figures import Figures
from onboard.replay.summary import totals
from onboard.text import clock, count, duration, moment, printable

__all__ = ["Entry", "Summary", "clock", "count", "duration", "moment", "printable"]


class Summary(Figures):
    def totals(self) -> list[tuple[str, list[str]]]:
        self.finish()
        return totals(self)
