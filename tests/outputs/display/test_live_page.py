"""Real Chromium against the real daemon. A slice takes a real 5 s, so each test tells a story."""

import re
import signal
import time
from contextlib import ExitStack
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

from onboard.events import VALID_FOR_S, Command
from onboard.feeds.logs import read_logs
from tests.support.display import NOTE_BEEPS, choose
from tests.support.service import Bridge, Daemon, udp, until, utc_s

NAME = "<SCRIPT>ALERT(1)"
# Hours wrong, and running backwards.
WRONG_CLOCK = "const now = Date.now; Date.now = () => 3e12 - now();"
NOTE_CHANGES = """
    window.changes = [];
    const realNow = () => (performance.timeOrigin + performance.now()) / 1000;
    new MutationObserver(() => {
        const advice = Boolean(document.querySelector("#instruction .figures"));
        changes.push({ at_s: realNow(), advice });
    }).observe(document, { subtree: true, childList: true });
"""


@pytest.fixture
def daemon(tmp_path):
    with ExitStack() as stack:
        running = stack.enter_context(Daemon(tmp_path)).start()
        stack.enter_context(Bridge(udp(running.port), name=NAME))
        yield running


def test_two_screens_share_advice_alerts_and_the_helm(daemon, screen):
    first, second = screen(daemon.url, NOTE_BEEPS), screen(daemon.url, has_touch=True)
    first.keyboard.press("1")  # a page is mute until it has been touched

    expect(first.locator("#handover")).to_have_text("Advising")
    expect(first.locator("#instruction .figures")).to_contain_text(
        re.compile(r"STEERheading\d{3}°")
    )
    for part in ("#targets .name", "#alert-bar", "#instruction .reason"):
        expect(first.locator(part)).to_contain_text(NAME)
    expect(first.locator("body script")).to_have_count(0)

    alert = second.locator("#alert-bar .cause")
    expect(alert).to_have_attribute("data-state", "unacknowledged")
    until(lambda: first.evaluate("beeps.length") >= 2)
    second.tap("#silence")
    expect(first.locator("#alert-bar .cause")).to_have_attribute("data-state", "silenced")
    first.keyboard.press("a")
    expect(alert).to_have_attribute("data-state", "acknowledged")
    expect(alert.locator("button")).to_have_count(0)

    first.get_by_role("button", name="Take over").click()
    expect(second.locator("#handover")).to_have_text("Manual")
    expect(second.locator("#instruction .figures")).to_have_count(0)
    expect(second.locator("#targets .name")).to_have_text(NAME)
    choose(first, "#destination", "East")
    choose(first, "#caution", "Wider")
    expect(second.locator("#destination")).to_have_value("East")
    expect(second.locator("#caution")).to_have_value("0.3")
    second.get_by_role("button", name="Hand back").tap()
    expect(first.locator("#instruction h1")).to_contain_text("Starboard")

    first.keyboard.press("4")
    expect(first.locator("#health tr", has_text="RMC")).to_contain_text("ok")
    expect(first.locator("#health tr", has_text="Broker")).to_contain_text("connected")
    expect(first.locator("#health tr", has_text="Disk")).to_contain_text("free")
    expect(first.locator("#health tr", has_text="Slice time")).to_contain_text("ms")

    assert daemon.stop() == 0  # with two pages still asking
    events = read_logs([daemon.recordings])
    assert [(e.name, e.value) for e in events if isinstance(e, Command)] == [
        ("silence", None),
        ("acknowledge", "collision:211000002"),
        ("take_over", None),
        ("destination", "East"),
        ("economy_weight", 0.3),
        ("hand_back", None),
    ]


def test_advice_ends_with_its_validity_when_the_daemon_is_killed_then_returns(daemon, screen):
    page = screen(daemon.url, WRONG_CLOCK + NOTE_CHANGES + NOTE_BEEPS)
    page.keyboard.press("1")
    expect(page.locator("#instruction .figures")).to_be_visible()
    daemon.kill()

    expect(page.locator("#no-data")).to_contain_text("NO DATA")
    expect(page.locator("#instruction")).to_contain_text("No contact")
    expect(page.locator("#instruction .figures, #targets .name, #own dd")).to_have_count(0)
    expect(page.locator("#helm")).to_be_disabled()
    last_slice = re.search(r"\d\d:\d\d:\d\d", page.inner_text("#no-data"))[0]
    last_s = [change["at_s"] for change in page.evaluate("changes") if change["advice"]][-1]
    shown_for_s = (last_s - utc_s(f"1970-01-01T{last_slice}Z")) % 86_400
    assert shown_for_s < VALID_FOR_S
    assert page.evaluate("beeps.length") >= 2
    page.click("#alert-bar button")
    expect(page.locator("#alert-bar .cause")).to_have_attribute("data-state", "acknowledged")

    port = urlsplit(daemon.url).port
    listen = daemon.config.read_text().replace('127.0.0.1:0"', f'127.0.0.1:{port}"')
    daemon.config.write_text(listen)
    daemon.start()
    expect(page.locator("#instruction .figures")).to_be_visible()
    expect(page.locator("#no-data")).to_be_hidden()


def test_a_stalled_page_holds_nothing_up_and_never_shows_what_waited_for_it(daemon, screen):
    stalled, other = screen(daemon.url, NOTE_CHANGES), screen(daemon.url)
    expect(stalled.locator("#instruction .figures")).to_be_visible()
    debugger = stalled.context.new_cdp_session(stalled)
    debugger.send("Debugger.enable")
    debugger.send("Debugger.pause")

    # Whatever was answered to the stalled page has expired by the time of this slice.
    later_s = time.time() + 2 + VALID_FOR_S
    until(lambda: utc_s(daemon.shown()["valid_until"]) > later_s + 5)
    expect(other.locator("#instruction .figures")).to_be_visible()
    daemon.process.send_signal(signal.SIGSTOP)
    until(lambda: time.time() > later_s)
    woken_s = time.time()
    debugger.send("Debugger.resume")

    for page in (stalled, other):
        expect(page.locator("#no-data")).to_contain_text("NO DATA")
    assert not [c for c in stalled.evaluate("changes") if c["at_s"] > woken_s and c["advice"]]
    daemon.process.send_signal(signal.SIGCONT)
    expect(stalled.locator("#instruction .figures")).to_be_visible()
