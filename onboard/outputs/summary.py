"""Moved to `onboard.replay.summary` and `onboard.text`."""

from onboard.replay.summary import Entry, Summary
from onboard.text import clock, count, duration, moment, printable

__all__ = ["Entry", "Summary", "clock", "count", "duration", "moment", "printable"]
