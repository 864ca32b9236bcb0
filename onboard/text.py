"""Times, counts and outside text, as people read them."""

from time import gmtime, strftime


def printable(text: str) -> str:
    """Outside text must not move the cursor or change the terminal."""
    return text if text.isprintable() else "".join(c if c.isprintable() else "?" for c in text)


def clock(time: str) -> str:
    return time[11:19]


def moment(time: str) -> str:
    return f"{time[:10]} {clock(time)}"


def utc(time_s: float) -> str:
    return strftime("%Y-%m-%d %H:%M:%S", gmtime(time_s))


def duration(seconds: float) -> str:
    minutes, seconds = divmod(round(seconds), 60)
    if minutes >= 60:
        return f"{minutes // 60} h {minutes % 60:02d} min"
    return f"{minutes} min {seconds:02d} s" if minutes else f"{seconds} s"


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"
