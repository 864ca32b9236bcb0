"""The span of time to replay."""

import math
from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta

from onboard.errors import UserError
from onboard.text import utc


@dataclass(frozen=True)
class Window:
    """Either end may be open, or a time of day that waits for the input to give it a date."""

    start: datetime | time | None = None
    end: datetime | time | None = None

    @classmethod
    def read(cls, start: str | None, end: str | None) -> Window:
        window = cls(_read("--from", start, 0), _read("--to", end, 1))
        if window.start_s >= window.end_s:
            raise UserError("--to must be later than --from")
        return window

    @property
    def start_s(self) -> float:
        return self.start.timestamp() if isinstance(self.start, datetime) else -math.inf

    @property
    def end_s(self) -> float:
        return self.end.timestamp() if isinstance(self.end, datetime) else math.inf

    def dated(self, first_s: float) -> Window:
        """For input that begins at `first_s`. The end is the first such time after the start."""
        first, start, end = datetime.fromtimestamp(first_s, UTC), self.start, self.end
        if isinstance(start, time):
            start = datetime.combine(end if isinstance(end, datetime) else first, start)
        if isinstance(end, time):
            end = datetime.combine(start or first, end)
            end += timedelta(days=end <= (start or first))
            if start and isinstance(self.start, time) and end <= first:
                start, end = start + timedelta(1), end + timedelta(1)
        return Window(start, end)

    def missed(self, first_s: float) -> str:
        return f"Nothing lies within --from and --to: it begins at {utc(first_s)} UTC."


def _read(option: str, text: str | None, days_on: int) -> datetime | time | None:
    """A bare date stands for its whole day."""
    if text is None:
        return None
    text = text.strip().removesuffix("UTC").strip()
    found: datetime | time
    try:
        if ":" in text[:3]:
            found = time.fromisoformat(text if text[2] == ":" else f"0{text}")
        elif len(text) <= len("2026-06-01"):
            found = datetime.combine(date.fromisoformat(text), time()) + timedelta(days_on)
        else:
            found = datetime.fromisoformat(text)
    except ValueError, IndexError, OverflowError:
        raise UserError(
            f"{option} {text!r}: write a UTC time as 2026-06-01T14:30, 2026-06-01 or 14:30"
        ) from None
    return found if found.tzinfo else found.replace(tzinfo=UTC)
