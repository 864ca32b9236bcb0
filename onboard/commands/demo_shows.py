"""What the demo plays: the sentences of each second, with no clock and no I/O but its files."""

from collections import defaultdict
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, Protocol

from onboard.assets import REPLAY
from onboard.config import load_settings
from onboard.events import Line
from onboard.feeds.logs import read_logs
from onboard.shore.simulation.shuttle import Shuttle

FOLDER = REPLAY / "demo"
WARM_UP_S = 360  # heard before the start, so that the picture has filled and every ship has a name
SAILS_S = int(datetime(2020, 12, 2, 14, 37, 0, tzinfo=UTC).timestamp())
ALONGSIDE_S = 15  # shown at the end


class Show(Protocol):
    start_s: int
    about: str
    ending: str | None  # set once it is over

    def sentences(self, time_s: int) -> list[str]:
        """Ask for each second in turn, from `WARM_UP_S` before the start."""

    def hear(self, record: dict[str, Any]) -> None: ...


def _by_second(path: Path) -> dict[int, list[str]]:
    seconds = defaultdict(list)
    for event in read_logs([path]):
        if type(event) is Line and event.stamp_s is not None:
            seconds[int(event.stamp_s)].append(event.text)
    return dict(seconds)


class RoundTrip:
    about = (
        "A simulated ferry follows the advice across the Hudson and back, among recorded traffic.\n"
        "It takes about twelve minutes."
    )

    def __init__(self, start_s: int = SAILS_S) -> None:
        self.start_s = start_s
        self.ending: str | None = None
        self._traffic = _by_second(FOLDER / "traffic.nmea.gz")
        self._end_s = max(self._traffic)
        self._shuttle = Shuttle(load_settings(FOLDER / "ferry.toml"), start_s, WARM_UP_S)

    def sentences(self, time_s: int) -> list[str]:
        shuttle = self._shuttle
        lines = [*self._traffic.get(time_s, ()), *shuttle.sentences()]
        shuttle.step()
        if shuttle.calls >= 2:
            self._end_s = min(self._end_s, time_s + ALONGSIDE_S)
        if shuttle.mishap:
            self.ending = f"The ferry is {shuttle.mishap}, and the demo is over."
        elif time_s >= self._end_s:
            self.ending = f"The {'round trip' if shuttle.calls >= 2 else 'traffic'} is over."
        return lines

    def hear(self, record: dict[str, Any]) -> None:
        if self._shuttle.calls < 2:
            self._shuttle.hear(record)


class Recorded:
    about = (
        "A recorded crossing of the Hudson, about seven minutes long.\n"
        "The ferry sails as her master sailed her, and does not follow the advice."
    )

    def __init__(self) -> None:
        crossing = _by_second(FOLDER / "crossing.nmea.gz")
        self._lines = _by_second(FOLDER / "traffic.nmea.gz") | crossing
        self.start_s, self._end_s = SAILS_S, max(crossing)
        self.ending: str | None = None

    def sentences(self, time_s: int) -> list[str]:
        if time_s >= self._end_s:
            self.ending = "The crossing is over."
        return self._lines.get(time_s, [])

    def hear(self, record: dict[str, Any]) -> None:
        """Her master never saw it."""
