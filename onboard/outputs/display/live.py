"""The daemon's display: the newest slice out, the navigator's commands in.

Pages ask and the daemon answers; it pushes nothing. A page that stalls stops asking, so nothing
queues up for it, and when it wakes it gets the newest slice or none.
"""

import asyncio
import time
from collections.abc import Callable
from contextlib import suppress

from aiohttp import web
from pydantic import BaseModel, ConfigDict, ValidationError

from onboard.config import Settings
from onboard.engine import Engine, Slice
from onboard.events import VALID_FOR_S, Command
from onboard.outputs.display.site import Site, reply

HOLD_S = 2.0  # a page with nothing new to hear is answered after this long, as a sign of life


class _Request(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True, allow_inf_nan=False)

    name: str
    value: str | float | None = None


class Display(Site):
    mode = "live"

    def __init__(
        self, settings: Settings, engine: Engine, submit: Callable[[Command], None]
    ) -> None:
        super().__init__(settings.display)
        self._source, self._submit = engine, submit
        self._latest: Slice | None = None
        self._edition = 0
        self._expires_s = 0.0
        self._published = asyncio.Event()
        self._app.add_routes(
            [web.get("/api/live", self._live), web.post("/api/command", self._command)]
        )

    def publish(self, latest: Slice, late_s: float = 0.0) -> None:
        """Show a slice whose time was `late_s` ago. Showing it again does not lengthen its life."""
        if self._latest is None or latest.time_s != self._latest.time_s:
            self._expires_s = time.monotonic() + VALID_FOR_S - max(late_s, 0.0)
        self._latest = latest
        self._edition += 1
        self._published.set()
        self._published.clear()

    def _engine(self, request: web.Request) -> Engine:
        return self._source

    def _shown(self, request: web.Request) -> Slice | None:
        return self._latest if time.monotonic() < self._expires_s else None

    async def _live(self, request: web.Request) -> web.Response:
        asked_s = time.monotonic()
        seen = request.query.get("seen")
        if seen == str(self._edition):
            with suppress(TimeoutError):
                await asyncio.wait_for(self._published.wait(), HOLD_S)
        fresh = self._shown(request) if seen != str(self._edition) else None
        return reply(
            {
                "run": self._run,
                "edition": self._edition,
                # Counted from the request, which the page can time itself. However long the answer
                # then lies in a buffer, the page cannot take it for fresher than it is.
                "expires_in_s": max(self._expires_s - asked_s, 0.0),
                "record": fresh.record if fresh else None,
                "why": fresh.why if fresh else None,
            }
        )

    async def _command(self, request: web.Request) -> web.Response:
        self._access.admit_command(request)
        # A form on another site cannot send this type.
        if request.content_type != "application/json":
            raise web.HTTPUnsupportedMediaType(text="A command must be application/json.")
        try:
            asked = _Request.model_validate_json(await request.read())
        except ValidationError:
            raise web.HTTPBadRequest(text='A command is {"name": ..., "value": ...}.') from None
        command = Command(asked.name, asked.value)
        if refusal := self._source.check(command):
            raise web.HTTPUnprocessableEntity(text=refusal)
        self._submit(command)
        return web.Response(status=202)
