"""The same page on a log. The page keeps its own place; this hands it any slice that it asks for.

Slices are worked out once, in the background, and kept in a temporary file, so seeking costs the
same anywhere and a long log takes no more memory than its timeline.
"""

import asyncio
import pickle
import signal
import sys
import tempfile
import threading
import zlib
from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import datetime
from typing import IO, Any, NamedTuple

import numpy as np
from aiohttp import web

from onboard.bridge.alerts import PRIORITIES
from onboard.config.display import Display
from onboard.engine import Engine, Slice
from onboard.errors import UserError
from onboard.events import SLICE_S
from onboard.geo import Array, norm
from onboard.outputs.display.site import Site, number, reply
from onboard.picture.geometry.cpa import STOPPED_MPS
from onboard.picture.scene import Fix
from onboard.replay.crossings import Crossing
from onboard.replay.figures import Figures
from onboard.replay.playback import Playback
from onboard.text import duration

MAX_TRAILS = 32
LEVELS = {name: level for level, name in PRIORITIES.items()}


class _Place(NamedTuple):
    offset: int
    size: int
    chart: int  # which engine's: a recording's settings may change at a restart


class _Moment(NamedTuple):
    """A slice on the timeline."""

    time_s: float
    marks: list[str]  # "order" for a new one, and the priority of each alert that begins or rises
    alert: str | None  # the highest priority in force


class Replay(Site):
    mode = "replay"

    def __init__(self, display: Display, playback: Playback, spool: IO[bytes]) -> None:
        super().__init__(display)
        self._playback, self._spool, self._spool_lock = playback, spool, threading.Lock()
        self._engines = [playback.engine]
        self._places: list[_Place] = []
        self._timeline: list[_Moment] = []
        self._episodes: list[dict[str, Any]] = []
        self._loaded = False
        self._app.add_routes(
            [web.get("/api/timeline", self._more), web.get("/api/slice", self._slice)]
        )

    def load(self, stop: threading.Event) -> None:
        figures = Figures()
        levels: dict[str, int] = {}
        for item in self._playback:
            engine = self._playback.engine
            if engine.settings != self._engines[-1].settings:
                self._engines.append(engine)
            packed = zlib.compress(pickle.dumps(_storable(item)), 1)
            with self._spool_lock:
                offset = self._spool.seek(0, 2)
                self._spool.write(packed)
            self._places.append(_Place(offset, len(packed), len(self._engines) - 1))
            ordered = any(entry.kind == "order" for entry in figures.add(item))
            before, levels = levels, _alert_levels(item)
            risen = {PRIORITIES[n] for name, n in levels.items() if n > before.get(name, 0)}
            highest = PRIORITIES.get(max(levels.values(), default=0))
            self._timeline.append(
                _Moment(item.time_s, sorted(risen) + ["order"] * ordered, highest)
            )
            self._list_crossings(figures, len(self._timeline) - 1)
            if len(self._places) == 1:
                self._announce()
            if stop.is_set():
                return
        if not self._places:
            raise UserError("nothing to show: " + " ".join(self._playback.lacks))
        figures.finish()
        self._list_crossings(figures, len(self._timeline))
        self._loaded = True

    def _list_crossings(self, figures: Figures, end: int) -> None:
        """List those that have just ended, before the slice at index `end`."""
        while figures.crossings:
            crossing = figures.crossings.pop()
            first = end - crossing.duration_s // SLICE_S
            times_s = np.array([moment.time_s for moment in self._timeline[first:end]])
            self._episodes += _episodes(crossing, first, times_s)

    def _announce(self) -> None:
        print(f"Replay at {self.url} (Ctrl-C stops it)", flush=True)
        if sys.stdout.isatty():
            self.open_in_browser()

    def _place(self, request: web.Request) -> _Place:
        return self._places[int(number(request, "index", 0, len(self._places) - 1))]

    def _engine(self, request: web.Request) -> Engine:
        return self._engines[self._place(request).chart if "index" in request.query else 0]

    def _shown(self, request: web.Request) -> Slice:
        place = self._place(request)
        with self._spool_lock:
            self._spool.seek(place.offset)
            packed = self._spool.read(place.size)
        return pickle.loads(zlib.decompress(packed))

    async def _more(self, request: web.Request) -> web.Response:
        # The loader only appends, and in this order every episode's slice is in the answer.
        loaded = self._loaded
        episodes = self._episodes[int(number(request, "episodes", 0, sys.maxsize)) :]
        slices = self._timeline[int(number(request, "start", 0, sys.maxsize)) :]
        return reply(
            {"run": self._run, "loaded": loaded, "lacks": self._playback.lacks}
            | {"slices": list(map(list, slices)), "episodes": episodes}
        )

    async def _slice(self, request: web.Request) -> web.Response:
        shown = self._shown(request)
        return reply(
            {"run": self._run, "chart": self._place(request).chart}
            | {"record": shown.record, "why": shown.why}
        )


def _storable(item: Slice) -> Slice:
    """Trails are most of a scene's bulk, and a trial reads only those of ships under way nearby."""
    traffic = item.scene.traffic
    under_way = np.flatnonzero(norm(traffic.velocity_mps) > STOPPED_MPS)
    trails: list[Sequence[Fix]] = [()] * len(traffic)
    for row in under_way[np.argsort(norm(traffic.position_m[under_way]))[:MAX_TRAILS]].tolist():
        trails[row] = traffic.trails[row]
    own = item.scene.own and replace(item.scene.own, trail=())
    scene = replace(item.scene, own=own, traffic=replace(traffic, trails=trails))
    return replace(item, scene=scene)


def _alert_levels(item: Slice) -> dict[str, int]:
    lasting = (alert for alert in item.record["alerts"] if alert["state"] != "rectified")
    return {alert["id"]: LEVELS[alert["priority"]] for alert in lasting}


def _episodes(crossing: Crossing, first: int, times_s: Array) -> Iterator[dict[str, Any]]:
    """A crossing whose slices start at index `first`, then each encounter at its closest."""
    text = f"{crossing.places}, {duration(crossing.duration_s)}"
    yield {"kind": "crossing", "index": first, "text": text, "target_id": None}
    for encounter in crossing.encounters:
        if encounter.notable:
            closest_s = datetime.fromisoformat(encounter.closest_time).timestamp()
            yield {
                "kind": "encounter",
                "index": first + int(np.abs(times_s - closest_s).argmin()),
                "text": encounter.label + ("" if encounter.seen else ", passing not seen"),
                "target_id": encounter.id,
                "closest_m": encounter.closest_m,
                "alert": encounter.alert,
            }


def serve_replay(playback: Playback, display: Display | None = None) -> None:
    """Serve until interrupted. `display` is the user's own setting, never a recording's.

    Unless it names an address, a free port on loopback is used: no bridge screen looks there.
    """
    if display is None or "listen" not in display.model_fields_set:
        display = Display(listen="127.0.0.1:0")
    with tempfile.TemporaryFile(prefix="ferrypilot-") as spool:
        asyncio.run(_serve(Replay(display, playback, spool)))


async def _serve(replay: Replay) -> None:
    loop, stop = asyncio.get_running_loop(), threading.Event()
    ended: asyncio.Queue[Exception | None] = asyncio.Queue()

    def load() -> None:
        try:
            replay.load(stop)
        except Exception as error:
            if not stop.is_set():
                loop.call_soon_threadsafe(ended.put_nowait, error)

    for signal_number in (signal.SIGINT, signal.SIGTERM):
        loop.add_signal_handler(signal_number, ended.put_nowait, None)
    await replay.start()
    # A daemon thread, because a log on standard input may never end.
    loader = threading.Thread(target=load, daemon=True)
    loader.start()
    error = await ended.get()
    stop.set()
    await replay.stop()
    loader.join(1)
    if error:
        raise error
