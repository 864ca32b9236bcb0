from contextlib import ExitStack

import pytest
from playwright.sync_api import expect

from onboard.config import load_settings
from tests.support.display import CHROMIUM, FOREVER_S, TANKER, TUG, Station, chromium, route
from tests.support.service import PATIENCE_S

expect.set_options(timeout=1000 * PATIENCE_S)


# Playwright runs an event loop while it lives, so it must end before another module's tests begin.
@pytest.fixture(scope="module")
def browser(need):
    need(CHROMIUM, "Chromium")
    with chromium() as launched:
        yield launched


@pytest.fixture
def screen(browser):
    """Opens a page. A script error, a policy violation or a request elsewhere fails the test."""
    contexts, faults = [], []

    def open_page(url, script=None, size=(1024, 600), timed=False, **options):
        """A `timed` page's timers run only when the test moves `page.clock`."""
        viewport = {"width": size[0], "height": size[1]}
        contexts.append(browser.new_context(viewport=viewport, **options))
        page = contexts[-1].new_page()
        page.set_default_timeout(1000 * PATIENCE_S)
        page.on("pageerror", faults.append)
        page.on("dialog", faults.append)
        page.on("console", lambda said: "Security Policy" in said.text and faults.append(said.text))
        page.on("request", lambda asked: asked.url.startswith(url) or faults.append(asked.url))
        if script:
            page.add_init_script(script)
        if timed:
            page.clock.install(time=0)
            page.clock.pause_at(3600)
        page.goto(url)
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert not faults


@pytest.fixture
def station(tmp_path):
    """Starts a display in this process, with more lines for its [route] and [display] tables."""
    with ExitStack() as stack:

        def start(route_lines="", display_lines="", ships=(TANKER, TUG), port=0):
            path = tmp_path / "ferry.toml"
            listen = f'listen = "127.0.0.1:{port}"'
            path.write_text(f"{route()}{route_lines}\n[display]\n{listen}\n{display_lines}")
            return stack.enter_context(Station(load_settings(path), ships))

        yield start


@pytest.fixture
def patient(monkeypatch):
    """Slices that outlast the test, however slow the machine."""
    monkeypatch.setattr("onboard.outputs.display.live.VALID_FOR_S", FOREVER_S)
