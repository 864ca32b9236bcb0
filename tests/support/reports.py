"""A browser for the reports, which are opened as files."""

import shutil

import pytest
from playwright.sync_api import sync_playwright


# Playwright runs an event loop while it lives, so it must end before another module's tests begin.
@pytest.fixture(scope="module")
def browser(need):
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=need(shutil.which("chromium"), "chromium"))


@pytest.fixture
def page(browser):
    """A script error, a breach of the page's policy or a request to a network fails the test."""
    page, faults = browser.new_page(), []
    page.on("pageerror", faults.append)
    page.on("console", lambda message: faults.append(message.text))
    page.on("request", lambda asked: asked.url.startswith("file:") or faults.append(asked.url))
    yield page
    page.close()
    assert not faults
