"""What the live display and the replay both serve: the page, the chart and trial manoeuvres."""

import asyncio
import logging
import os
import secrets
import sys
import threading
import webbrowser
from abc import ABC, abstractmethod
from pathlib import Path
from typing import Any

import orjson
from aiohttp import web
from aiohttp.http import HttpProcessingError
from aiohttp.typedefs import Handler

from onboard.config.display import Display
from onboard.engine import Engine, Slice
from onboard.errors import UserError
from onboard.outputs.display.access import Access

STATIC = Path(__file__).with_name("static")
MAX_REQUEST_BYTES = 4096
MAX_TRIAL_KN = 60
HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
        "connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
        "require-trusted-types-for 'script'"
    ),
    "Cache-Control": "no-store",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}

# aiohttp's complaint about a malformed request quotes its headers, which may hold the token.
_log = logging.getLogger(__name__)
_log.addFilter(
    lambda entry: not (entry.exc_info and isinstance(entry.exc_info[1], HttpProcessingError))
)


def reply(body: Any) -> web.Response:
    encoded = orjson.dumps(body, option=orjson.OPT_SERIALIZE_NUMPY | orjson.OPT_NON_STR_KEYS)
    return web.Response(body=encoded, content_type="application/json")


def number(request: web.Request, name: str, low: float, high: float) -> float:
    try:
        if low <= (value := float(request.query[name])) <= high:
            return value
    except KeyError, ValueError:
        pass
    raise web.HTTPBadRequest(text=f"{name} must be a number from {low} to {high}.")


class Site(ABC):
    mode: str
    url = ""  # known once started

    def __init__(self, settings: Display) -> None:
        self._settings = settings
        self._access = Access(settings)
        self._run = secrets.token_hex(4)  # tells an open page that the server has restarted
        self._app = web.Application(middlewares=[self._guard], client_max_size=MAX_REQUEST_BYTES)
        self._app.on_response_prepare.append(_add_headers)
        self._app.add_routes(
            [
                web.get("/", _page),
                web.static("/static", STATIC),
                web.get("/api/setup", self._setup),
                web.get("/api/chart", self._chart),
                web.get("/api/trial", self._trial),
            ]
        )
        self._runner = web.AppRunner(self._app, access_log=None, logger=_log, shutdown_timeout=0.1)

    async def start(self) -> None:
        host, port = self._settings.address
        await self._runner.setup()
        try:
            await web.TCPSite(self._runner, host, port).start()
        except OSError as error:
            await self._runner.cleanup()
            cause = os.strerror(error.errno) if error.errno and error.errno > 0 else error.strerror
            raise UserError(
                f"display.listen: cannot listen on {self._settings.listen}: {cause}"
            ) from None
        host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
        self.url = f"http://{f'[{host}]' if ':' in host else host}:{self._runner.addresses[0][1]}/"

    async def stop(self) -> None:
        await self._runner.cleanup()

    def open_in_browser(self) -> None:
        # With no screen, `webbrowser` would take over the terminal with a text browser.
        if sys.platform != "linux" or {"DISPLAY", "WAYLAND_DISPLAY"} & set(os.environ):
            threading.Thread(target=webbrowser.open, args=(self.url,), daemon=True).start()

    @abstractmethod
    def _engine(self, request: web.Request) -> Engine:
        """The engine that made what the asking page has on its screen."""

    @abstractmethod
    def _shown(self, request: web.Request) -> Slice | None:
        """The slice that the asking page has on its screen."""

    @web.middleware
    async def _guard(self, request: web.Request, handler: Handler) -> web.StreamResponse:
        self._access.admit(request)
        return await handler(request)

    async def _setup(self, request: web.Request) -> web.Response:
        ship = self._engine(request).settings.ship
        return reply(
            {"mode": self.mode, "run": self._run, "service_speed_kn": ship.service_speed_kn}
        )

    async def _chart(self, request: web.Request) -> web.Response:
        water = self._engine(request).water
        return reply(water and await asyncio.to_thread(water.geojson))  # it may be large

    async def _trial(self, request: web.Request) -> web.Response:
        through_water = "heading_deg" in request.query
        names = ("heading_deg", "water_speed_kn") if through_water else ("course_deg", "speed_kn")
        asked = number(request, names[0], 0, 360), number(request, names[1], 0, MAX_TRIAL_KN)
        shown, engine = self._shown(request), self._engine(request)
        return reply(shown and engine.trial(*asked, at=shown, through_water=through_water))


async def _page(request: web.Request) -> web.FileResponse:
    return web.FileResponse(STATIC / "index.html")


async def _add_headers(request: web.Request, response: web.StreamResponse) -> None:
    response.headers.update(HEADERS)
