"""What the page makes of slices, in real Chromium."""

import re
import time
from dataclasses import replace

from playwright.sync_api import expect

from onboard.events import VALID_FOR_S
from tests.support.display import FOREVER_S, TANKER, TUG
from tests.support.service import until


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
    page.evaluate(f"const now = Date.now; Date.now = () => now() + {1000 * FOREVER_S}")
    expect(page.locator("#no-data")).to_contain_text("NO DATA")


def test_the_instruction_says_what_the_adviser_said(station, screen, patient):
    steering = "[planner]\nspeed_advice = false"
    served = station(steering, ships=[TANKER, ("ZULU", 80, (60, 1500), 180, 8)])
    page = screen(served.url)
    turns = 0
    for _ in range(6):
        served.publish(item := served.advance(4))
        advice = item.record["advice"]
        expect(page.locator("#clock")).to_contain_text(item.record["time"][11:19])
        steer = f"{round(advice['heading_deg']) % 360:03d}°"
        expect(page.locator("#instruction .figures")).to_contain_text(steer)
        expect(page.locator("#instruction .reason")).to_contain_text(advice["reason"][-12:])
        if turn_deg := advice["turn_deg"]:
            turns += 1
            side = "Port" if turn_deg < 0 else "Starboard"
            expect(page.locator("h1")).to_have_text(f"{side} by {abs(turn_deg)}°")
        names = [target["name"] for target in item.record["targets"]]
        expect(page.locator("#targets .name")).to_have_text(names)
    assert turns


def test_each_kind_of_instruction_fits_every_screen(station, screen, patient):
    served = station()
    item = served.advance(3)
    advice, route = item.record["advice"], item.record["route"]
    advice = advice | {"safe": True, "reason": f"pass astern of {'W' * 20}", "water_speed_kn": 28.5}
    advice |= {"turn_deg": 0, "speed_change": None, "signal": None}
    berthed = {"route": route | {"berth": "South"}}
    turn = {
        "turn_deg": 178,
        "speed_change": "slow",
        "signal": "one prolonged blast every 2 minutes",
    }
    by_eye = {"manoeuvring": True, "action": "Manoeuvre by eye at 4 kn or less"}
    cases = [
        (turn, {}, "Starboard by 178°STEERheading.*SLOW TO.*28.5.*WHISTLEOne prolonged"),
        ({"speed_change": "slow"}, {}, "Slow down"),
        ({"speed_change": "stop", "water_speed_kn": 0}, {}, "^Stop engines[^°]*Pass"),
        ({"heading_deg": None, "course_deg": 10}, {}, "SteadySTEERCOG010°"),
        ({"turn_deg": -90, "safe": False}, {}, "Port by 90°.*NO SAFE PLAN"),
        (by_eye | {"aside": "port"}, {}, "^Keep to portManoeuvre by eye"),
        (by_eye | {"next": None}, {}, "^By eyeManoeuvre by eye at 4 kn or less[^°]*$"),
        ({"depart_in_s": 40}, berthed, "Leave in 0:40"),
        ({"depart_in_s": 0}, berthed, "Clear to leave"),
        ({"depart_in_s": None}, berthed, "Stay berthed"),
        ({"next": {"in_s": 75, "text": "Steer 340° true"}}, {}, "NEXTSteer 340°in1:15"),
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


def test_every_panel_bears_a_lost_fix_and_a_faulty_input(station, screen, patient):
    served = station(ships=[TUG])
    item = served.advance(3)
    source = {"name": "gps", "state": "down", "detail": "unplugged", "rate_hz": 0}
    health = {
        "sources": [source | {"rejects": {"bad checksum": 3}}],
        "rejects": {"bad checksum": 3},
    }
    kept = ("id", "mmsi", "name", "label", "class", "lat", "lon", "sog_kn", "cog_deg", "age_s")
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
