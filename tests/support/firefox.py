"""Debian's Firefox, driven over WebDriver BiDi. Playwright drives only its own build."""

import asyncio
import itertools
import json
import shutil
import subprocess
from contextlib import contextmanager

import aiohttp

from tests.support.service import until

FIREFOX = shutil.which("firefox-esr") or shutil.which("firefox")
ENTER, END = "\ue007", "\ue010"


class Page:
    """The browser's one tab. `errors` gathers those of its scripts."""

    def __init__(self, run, link):
        self._run, self._link, self._ids, self.errors = run, link, itertools.count(), []
        self._ask("session.new", capabilities={})
        self._ask("session.subscribe", events=["log.entryAdded"])
        self._tab = self._ask("browsingContext.create", type="tab")["context"]
        size = {"width": 1024, "height": 600}
        self._ask("browsingContext.setViewport", context=self._tab, viewport=size)

    def _ask(self, method, **params):
        number = next(self._ids)
        self._run(self._link.send_json({"id": number, "method": method, "params": params}))
        while (answer := self._run(self._link.receive_json())).get("id") != number:
            if answer["params"]["level"] == "error":
                self.errors.append(answer["params"]["text"])
        assert answer["type"] == "success", answer
        return answer["result"]

    def _act(self, kind, actions):
        source = {"type": kind, "id": kind, "actions": actions}
        self._ask("input.performActions", context=self._tab, actions=[source])

    def goto(self, url):
        self._ask("browsingContext.navigate", context=self._tab, url=url, wait="complete")

    def evaluate(self, expression):
        script = {"expression": f"JSON.stringify(({expression}) ?? null)", "awaitPromise": False}
        answer = self._ask("script.evaluate", target={"context": self._tab}, **script)
        return json.loads(answer["result"]["value"])

    def _part(self, selector, reading):
        return self.evaluate(f"document.querySelector({json.dumps(selector)})?.{reading}")

    def expect(self, selector, text):
        until(lambda: text in (self._part(selector, "textContent") or ""))

    def click(self, selector):
        box = until(lambda: self._part(selector, "getClientRects()[0]"))
        x, y = round(box["x"] + box["width"] / 2), round(box["y"] + box["height"] / 2)
        press = [{"type": step, "button": 0} for step in ("pointerDown", "pointerUp")]
        self._act("pointer", [{"type": "pointerMove", "x": x, "y": y}, *press])

    def type(self, keys):
        self._act("key", [{"type": t, "value": key} for key in keys for t in ("keyDown", "keyUp")])


@contextmanager
def firefox(profile):
    (profile / "user.js").write_text('user_pref("network.dns.disabled", true);')  # stay offline
    command = [
        FIREFOX,
        "--headless",
        "--no-remote",
        "--profile",
        profile,
        "--remote-debugging-port=0",
    ]
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}

    async def connect(address):
        session = aiohttp.ClientSession()
        return session, await session.ws_connect(
            "ws://{ws_host}:{ws_port}/session".format(**address)
        )

    with subprocess.Popen(command, **quiet) as process, asyncio.Runner() as runner:
        try:
            announced = profile / "WebDriverBiDiServer.json"
            address = json.loads(until(lambda: announced.exists() and announced.read_text()))
            session, link = runner.run(connect(address))
            try:
                yield Page(runner.run, link)
            finally:
                runner.run(session.close())
        finally:
            process.terminate()
