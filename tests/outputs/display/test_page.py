"""What the page makes of slices, in real Chromium."""

import json
import re
import time
from dataclasses import replace

import numpy as np
import pytest
from playwright.sync_api import expect

from onboard.events import VALID_FOR_S, Command
from tests.support.display import FRAME, TANKER, TUG
from tests.support.service import until

FOREVER = 1e6
COLOUR = """(name) => getComputedStyle(document.documentElement).getPropertyValue(`--${name}`)"""
PIXEL = """([x, y]) => {
    const canvas = document.querySelector("#picture");
    const at = [x * canvas.width, y * canvas.height];
    const [...parts] = canvas.getContext("2d").getImageData(...at, 1, 1).data;
    return "#" + parts.slice(0, 3).map((part) => part.toString(16).padStart(2, "0")).join("");
}"""
NOTE_BEEPS = """
    window.beeps = [];
    const start = OscillatorNode.prototype.start;
    OscillatorNode.prototype.start = function (at) {
        beeps.push(this.frequency.value);
        start.call(this, at);
    };
"""


@pytest.fixture
def patient(monkeypatch):
    """Slices that outlast the test, however slow the machine."""
    monkeypatch.setattr("onboard.outputs.display.live.VALID_FOR_S", FOREVER)


def test_an_answer_that_was_held_up_on_its_way_is_never_shown(station, screen):
    served = station()
    page = screen(served.url, "Date.now = () => 0;")
    held = []
    page.route("**/api/live*", lambda route: held.append(route))
    until(lambda: page.wait_for_timeout(20) or held)
    served.publish(served.advance(3), late_s=VALID_FOR_S - 2)
    answer = held[0].fetch()
    until(lambda: page.wait_for_timeout(20) or not served.display._shown(None))
    held[0].fulfill(response=answer)
    until(lambda: page.wait_for_timeout(20) or len(held) > 1)
    assert page.locator("#instruction .figures, #targets .name").count() == 0
    held[1].abort()
    page.unroute_all(behavior="ignoreErrors")


def test_advice_goes_when_its_time_is_up_though_the_daemon_still_answers(station, screen):
    served = station()
    page = screen(served.url)
    expect(page.locator("#no-data")).to_contain_text(re.compile("update", re.I))
    item, published_s = served.advance(3), time.monotonic()
    served.publish(item)
    expect(page.locator("#instruction .figures")).to_be_visible()
    expect(page.locator("#no-data")).to_contain_text("NO DATAUpdates have stopped")
    assert time.monotonic() - published_s > VALID_FOR_S - 1
    assert page.locator("#instruction .figures").count() == 0


def test_advice_goes_after_a_sleep_that_stopped_the_steady_clock(station, screen, patient):
    served = station()
    served.publish(served.advance(3))
    page = screen(served.url)
    expect(page.locator("#instruction .figures")).to_be_visible()
    served.stop()
    page.evaluate(f"const now = Date.now; Date.now = () => now() + {1000 * FOREVER}")
    expect(page.locator("#no-data")).to_contain_text("NO DATA")


def test_the_instruction_says_what_the_adviser_said(station, screen, patient):
    served = station(ships=[TANKER, ("ZULU", 80, (60, 1500), 180, 8)])
    page = screen(served.url)
    turns = 0
    for _ in range(6):
        served.publish(item := served.advance(4))
        advice = item.record["advice"]
        expect(page.locator("#clock")).to_contain_text(item.record["time"][11:19])
        steer = f"{round(advice['heading_deg']) % 360:03d}°"
        expect(page.locator("#instruction .figures")).to_contain_text(steer)
        expect(page.locator("#instruction .reason")).to_contain_text(advice["reason"][-12:])
        if advice["speed_kn"] and abs(advice["change_deg"]) >= 4:
            turns += 1
            side = "Port" if advice["change_deg"] < 0 else "Starboard"
            expect(page.locator("h1")).to_have_text(f"{side} {abs(advice['change_deg']):.0f}°")
        names = [target["name"] for target in item.record["targets"]]
        expect(page.locator("#targets .name")).to_have_text(names)
    assert turns


def test_each_kind_of_instruction_fits_every_screen(station, screen, patient):
    served = station()
    item = served.advance(3)
    advice, route = item.record["advice"], item.record["route"]
    advice = advice | {"safe": True, "reason": f"pass astern of {'W' * 20}", "water_speed_kn": 28.5}
    berthed = {"route": route | {"berth": "South"}}
    cases = [
        ({"action": "Starboard 178° to 178°, slow to 28.5 kn"}, {}, "Starboard 178°.*SLOW TO28.5"),
        ({"action": "Steady on 000°, slow to 3 kn"}, {}, "Slow down"),
        ({"action": "Stop", "water_speed_kn": 0}, {}, "^Stop"),
        ({"action": "Steady on COG 010°", "heading_deg": None, "course_deg": 10}, {}, "COG010°"),
        ({"action": "Port 90° to 270°", "safe": False}, {}, "Port 90°.*NO SAFE PLAN"),
        ({"depart_in_s": 40}, berthed, "Leave in 0:40"),
        ({"depart_in_s": 0}, berthed, "Clear to leave"),
        ({"safe": False}, berthed, "Stay berthed"),
        ({"next": {"in_s": 75, "text": "Port 20° to 340°"}}, {}, "NEXTPort 20° to 340°in1:15"),
    ]
    page = screen(served.url)
    overflowing = """() => [...document.querySelectorAll(
        "body, header, #instruction, .order, .order h1, .figures, nav, #controls, .target"
    )].filter((each) => each.scrollWidth > each.clientWidth + 1).map((each) => each.outerHTML)"""
    for change, parts, text in cases:
        served.publish(item, advice=advice | change, **parts)
        expect(page.locator("#instruction")).to_contain_text(re.compile(text))
        assert page.evaluate(overflowing) == []
    served.publish(item, advice=advice | cases[0][0])
    expect(page.locator("h1")).to_contain_text("178")
    # The widest face that a bare Debian is likely to fall back on.
    page.evaluate("document.documentElement.style.fontFamily = 'DejaVu Sans'")
    for width, height in (
        (1024, 600),
        (1920, 1080),
        (1180, 820),
        (1024, 768),
        (768, 1024),
        (390, 844),
    ):
        page.set_viewport_size({"width": width, "height": height})
        assert page.evaluate(overflowing) == [], (width, height)
        for part in ("#handover", "h1", "#helm", "#picture"):
            expect(page.locator(part)).to_be_in_viewport(ratio=0.99)


def test_a_drag_round_the_ring_is_a_trial_and_orders_nothing(station, screen, patient):
    served = station()
    served.publish(served.advance(12))
    page = screen(served.url)
    expect(page.locator("#targets .name").first).to_be_visible()
    advice = page.inner_text("#instruction")
    box = page.locator("#picture").bounding_box()
    x, y = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
    page.evaluate("new Promise(requestAnimationFrame)")
    page.mouse.move(x, y - min(box["width"], box["height"]) / 2 + 36)
    page.mouse.down()
    expect(page.locator("#trial-flag")).to_have_text("TRIAL · not advice")
    expect(page.locator("#trial .verdict")).to_contain_text(f"Unsafe: {TANKER[0]}")
    page.mouse.move(x + 150, y + 150, steps=5)
    page.mouse.up()
    expect(page.locator("#trial output").first).to_have_text("135°")
    expect(page.locator("#trial .verdict")).to_contain_text("Clear")
    page.press("#trial-speed", "Home")
    expect(page.locator("#trial output").last).to_have_text("0.0 kn")
    page.keyboard.press("Escape")
    expect(page.locator("#trial-flag")).to_be_hidden()
    assert (page.inner_text("#instruction"), served.commands) == (advice, [])


def test_the_chart_is_drawn_where_it_lies_and_turns_with_course_up(
    station, screen, patient, tmp_path
):
    def at(east_m, north_m):
        return [float(part) for part in FRAME.to_degrees(np.array([east_m, north_m]))][::-1]

    shore = [at(*corner) for corner in ((-300, -9e3), (9e3, -9e3), (9e3, 9e3), (-300, 9e3))]
    parts = [
        ({"type": "Polygon", "coordinates": [[*shore, shore[0]]]}, {}),
        ({"type": "Point", "coordinates": at(231.5, -231.5)}, {"kind": "buoy", "colour": "green"}),
    ]
    features = [{"type": "Feature", "geometry": g, "properties": p} for g, p in parts]
    water = {"type": "FeatureCollection", "features": features}
    (tmp_path / "water.geojson").write_text(json.dumps(water))
    served = station('water = "water.geojson"', ships=[])
    item = served.advance(2)
    own = item.record["own"] | {"lat": FRAME.lat, "lon": FRAME.lon, "cog_deg": 90}
    served.publish(item, own=own, advice=None)
    page = screen(served.url)
    expect(page.locator("#range")).to_have_text("0.5 NM")

    def shows(name, x, y):
        return until(lambda: page.evaluate(PIXEL, [x, y]) == page.evaluate(COLOUR, name))

    box = page.locator("#picture").bounding_box()
    quarter = (min(box["width"], box["height"]) / 2 - 2.4 * 15) / 4  # of the range, in pixels
    assert shows("land", 0.25, 0.6) and shows("water", 0.6, 0.75)
    assert shows("mark-green", 0.5 + quarter / box["width"], 0.5 + quarter / box["height"])
    page.keyboard.press("o")  # east is now up, so the west bank is astern
    assert shows("land", 0.6, 0.75) and shows("water", 0.25, 0.6)
    page.keyboard.press("-")
    page.keyboard.press("p")
    page.reload()
    for part, text in (("#range", "0.75 NM"), ("#orientation", "Course up"), ("#palette", "Dusk")):
        expect(page.locator(part)).to_have_text(text)


def test_text_stands_out_in_every_palette_and_night_is_dark(station, screen):
    def luminance(name):
        parts = np.frombuffer(bytes.fromhex(page.evaluate(COLOUR, name)[1:]), np.uint8) / 255
        linear = np.where(parts <= 0.04045, parts / 12.92, ((parts + 0.055) / 1.055) ** 2.4)
        return linear @ [0.2126, 0.7152, 0.0722]

    page = screen(station().url)
    for palette in ("Day", "Dusk", "Night"):
        expect(page.locator("#palette")).to_have_text(palette)
        for ink in ("ink", "muted", "advice", "trial", "alarm", "warning-ink", "target"):
            for ground in ("surface", "water"):
                low, high = sorted(map(luminance, (ink, ground)))
                assert (high + 0.05) / (low + 0.05) >= 4.5, (palette, ink, ground)
        assert palette != "Night" or max(map(luminance, ("surface", "land", "shallow"))) < 0.01
        page.click("#palette")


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


def test_a_screen_elsewhere_is_asked_for_the_token(station, screen, patient, tmp_path):
    (tmp_path / "token").write_text(token := "correct-horse-battery")
    served = station(display_lines='token_file = "token"\nhost_names = ["wing.localhost"]')
    served.publish(served.advance(3))
    page = screen(served.url.replace("127.0.0.1", "wing.localhost"))
    page.click("#helm")
    page.get_by_role("button", name="Cancel").click()
    expect(page.locator("#notice")).to_contain_text("Refused")
    page.click("#helm")
    for offer, prompt in (("wrong", ""), (token, "That token was wrong")):
        expect(page.locator("#token[open] input")).to_have_attribute("placeholder", prompt)
        assert served.commands == []
        page.fill("#token input", offer)
        page.keyboard.press("Enter")
    until(lambda: served.commands)
    page.select_option("#destination", "South")
    until(lambda: len(served.commands) == 2)
    assert served.commands == [Command("take_over"), Command("destination", "South")]
    # The engine's answer has not been published, so the page must not pretend.
    expect(page.locator("#destination")).to_have_value("North")


def test_a_stray_key_or_a_double_tap_gives_no_command(station, screen, patient):
    served = station()
    served.publish(served.advance(3))
    page = screen(served.url)
    expect(page.locator("#destination")).to_have_value("North")
    page.press("#destination", "s")  # meant as Silence, not as South
    page.press("#caution", "End")
    page.dblclick("#helm")
    page.select_option("#caution", "0.1")
    until(lambda: Command("economy_weight", 0.1) in served.commands)
    until(lambda: Command("take_over") in served.commands)
    names = [command.name for command in served.commands if command.name != "silence"]
    assert sorted(names) == ["economy_weight", "take_over"]


def test_every_panel_bears_a_lost_fix_and_a_faulty_input(station, screen, patient):
    served = station(ships=[TUG])
    item = served.advance(3)
    source = {"name": "gps", "state": "down", "detail": "unplugged", "rate_hz": 0}
    health = {
        "sources": [source | {"rejects": {"bad checksum": 3}}],
        "rejects": {"bad checksum": 3},
    }
    kept = ("id", "mmsi", "name", "class", "lat", "lon", "sog_kn", "cog_deg", "age_s")
    targets = [{k: v if k in kept else None for k, v in item.record["targets"][0].items()}]
    served.publish(
        replace(item, why=None, scene=replace(item.scene, own=None)),
        **{"own": None, "advice": None, "targets": targets},
        handover={"state": "unavailable", "reason": "no position fix", "taken_over": False},
        health=item.record["health"] | health,
    )
    page = screen(served.url)
    expect(page.locator("#instruction")).to_have_text("No adviceNo position fix")
    expect(page.locator("#own")).to_contain_text("NO FIX")
    expect(page.locator("nav [data-tab=health] b")).to_have_text("1")
    for key, panel, text in (
        ("1", "#targets", TUG[0].upper()),
        ("3", "#trial", "A trial needs own ship's position"),
        ("4", "#health", "downunplugged"),
        ("4", "#health", "Bad checksum3"),
        ("5", "#why", "None: no position fix"),
    ):
        page.keyboard.press(key)
        expect(page.locator(panel)).to_contain_text(text)
