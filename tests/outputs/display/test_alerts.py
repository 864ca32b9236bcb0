"""How the page shows, sounds and answers alerts."""

import time

from playwright.sync_api import expect

from tests.support.display import FOREVER_S, NOTE_BEEPS
from tests.support.service import until


def test_an_alarm_repeats_a_warning_sounds_once_and_a_caution_never(station, screen, patient):
    served = station()
    item = served.advance(2)
    page = screen(served.url, NOTE_BEEPS)
    page.keyboard.press("1")

    def raised(priority, state="unacknowledged", soundings=1):
        alert = {"id": "a", "priority": priority, "state": state, "soundings": soundings}
        text = f"{priority} {state} {soundings} {time.monotonic()}"
        served.publish(item, alerts=[alert | {"text": text, "audible": state == "unacknowledged"}])
        expect(page.locator("#alert-bar")).to_contain_text(text)

    raised("caution", "active")
    assert page.evaluate("beeps") == []
    raised("warning")
    until(lambda: page.evaluate("beeps"))
    raised("warning")
    assert page.evaluate("beeps.splice(0)") == [880] * 2
    raised("alarm", soundings=2)
    until(lambda: page.evaluate("beeps") == [1200] * 6)
    raised("alarm", "acknowledged", 2)
    expect(page.locator("#silence")).to_be_disabled()


def test_neither_a_held_key_nor_a_late_press_acknowledges_the_next_alert(station, screen, patient):
    served = station()
    item = served.advance(2)
    alarm = {"priority": "alarm", "state": "unacknowledged", "soundings": 1, "audible": True}
    alerts = [alarm | {"id": name, "text": f"{name} ship"} for name in ("first", "second")]
    served.publish(item, alerts=alerts)
    page = screen(served.url, timed=True)
    asked = []
    page.route(
        "**/api/command",
        lambda route: (
            asked.append(route.request.post_data_json["value"]),
            route.fulfill(status=202),
        ),
    )
    page.focus("#alert-bar button")
    page.keyboard.down("Enter")
    until(lambda: page.wait_for_timeout(20) or asked)
    served.publish(
        item, alerts=[alerts[1], alerts[0] | {"state": "acknowledged", "audible": False}]
    )
    expect(page.locator("#alert-bar")).to_contain_text("second ship")
    page.click("#alert-bar button", force=True)
    page.clock.run_for(2000)
    for _ in range(3):
        page.keyboard.down("Enter")
    page.keyboard.up("Enter")
    page.keyboard.press("s")
    until(lambda: page.wait_for_timeout(20) or None in asked)
    assert asked == ["first", None]
    page.keyboard.press("a")
    assert until(lambda: page.wait_for_timeout(20) or asked[2:]) == ["second"]


def test_no_data_keeps_sounding_and_returns_after_silence(station, screen, patient):
    served = station()
    served.publish(served.advance(2), alerts=[])
    page = screen(served.url, NOTE_BEEPS, timed=True)
    expect(page.locator("#alert-bar")).to_contain_text("no alerts")
    page.keyboard.press("1")
    served.stop()
    page.clock.fast_forward(int(1000 * (FOREVER_S)))
    until(lambda: page.evaluate("beeps.splice(0)"))

    def calls_within(seconds):
        page.clock.run_for(1000 * seconds)
        return len(page.evaluate("beeps.splice(0)")) // 2

    assert calls_within(25) == 2
    page.keyboard.press("s")
    expect(page.locator("#alert-bar .cause")).to_have_attribute("data-state", "silenced")
    assert (calls_within(29), calls_within(2), calls_within(10)) == (0, 1, 1)
    page.keyboard.press("a")
    assert calls_within(40) == 0
    expect(page.locator("#no-data")).to_contain_text("NO DATA")
