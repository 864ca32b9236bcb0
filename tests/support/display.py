"""A browser, and a river crossing for it to look at."""

import asyncio
import shutil
import subprocess
import sys
import threading
from contextlib import contextmanager
from dataclasses import replace

import numpy as np
from playwright.sync_api import sync_playwright

from onboard.engine import Engine
from onboard.events import SLICE_S, Command, Line
from onboard.geo import KNOT_MPS, Frame, vector
from onboard.nmea import encode
from onboard.outputs.display import Display

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
FRAME = Frame(40.70, -74.03)
START_S = 1_780_324_200  # 2026-06-01 14:30:00 UTC
FERRY_MPS = 8 * KNOT_MPS
WARM_UP_S = 200  # long enough for the traffic picture to fill
WIDTH_M = 2000
ROUND_TRIP_S = 2 * WIDTH_M / FERRY_MPS

# Name, length, where she is at the start, course and knots. The ferry starts north from (0, 0).
TANKER = ("NORTHERN STAR", 110, (-1000, 800), 90, 10)
TUG = ("<script>alert(1)", 30, (1500, 1300), 270, 9)

FOREVER_S = 1e6
COLOUR = """(name) => getComputedStyle(document.documentElement).getPropertyValue(`--${name}`)"""
NOTE_BEEPS = """
    window.beeps = [];
    const start = OscillatorNode.prototype.start;
    OscillatorNode.prototype.start = function (at) {
        beeps.push(this.frequency.value);
        start.call(this, at);
    };
"""


@contextmanager
def chromium(*flags):
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=CHROMIUM, args=list(flags))
        yield browser
        browser.close()


def route():
    """Settings for the ferry of `sentences`, ending in the [route] table."""
    lat, lon = FRAME.to_degrees(np.array([0, WIDTH_M]))
    south = f'{{ name = "South", lat = {FRAME.lat}, lon = {FRAME.lon} }}'
    return (
        "[ship]\nlength_m = 60\nbeam_m = 13\nservice_speed_kn = 8\n"
        "turn_rate_deg_s = 2\nacceleration_mps2 = 0.05\n"
        f'[route]\nterminals = [{south}, {{ name = "North", lat = {lat}, lon = {lon} }}]\n'
    )


def sentences(time_s, ships, start_s=START_S):
    """What is heard in one second: a ferry that shuttles without a care, and ships on straight
    courses, which start again with each of her round trips."""
    elapsed_s = time_s - start_s
    lap_s = min(elapsed_s, elapsed_s % ROUND_TRIP_S)
    course_deg = 0 if lap_s < ROUND_TRIP_S / 2 else 180
    lat, lon = FRAME.to_degrees(np.array([0, WIDTH_M - abs(WIDTH_M - lap_s * FERRY_MPS)]))
    yield encode.rmc(time_s, lat, lon, FERRY_MPS, course_deg)
    yield encode.hdt(course_deg)
    for number, (name, length_m, start_m, course_deg, knots) in enumerate(ships):
        mmsi = 366_000_001 + number
        if (elapsed_s + number) % 10 == 0 or elapsed_s == 0:
            velocity_mps = vector(knots * KNOT_MPS, course_deg)
            lat, lon = FRAME.to_degrees(start_m + velocity_mps * lap_s)
            motion = (knots * KNOT_MPS, course_deg, course_deg)
            yield encode.ais_position(mmsi, lat, lon, *motion, time_s=time_s)
        if elapsed_s % 360 == 0:
            yield from encode.ais_static(mmsi, name, length_m, length_m / 6)


def write_log(path, seconds, ships, start_s=START_S):
    with path.open("w") as log:
        for time_s in range(start_s, start_s + seconds):
            heard = sentences(time_s, ships, start_s)
            log.writelines(f"{encode.tag_block(time_s)}{text}\n" for text in heard)
    return path


def choose(page, select, text):
    """Pick from a list with the keyboard, as a navigator would."""
    names = page.locator(f"{select} option:enabled").all_text_contents()
    page.press(select, "Enter")
    for key in ["Home", *["ArrowDown"] * names.index(text), "Enter"]:
        page.keyboard.press(key)


def go_to(page, text):
    page.click("#go-to")
    page.keyboard.press("Control+a")
    page.keyboard.type(f"{text}\n")


class Station:
    """The real display on the real engine, in a thread, with time moved on by hand."""

    def __init__(self, settings, ships):
        self.engine, self.commands = Engine(settings), []
        self._ships, self._time_s = ships, START_S
        before = range(START_S - WARM_UP_S, START_S)
        self.engine.recall(Line("log", text, t) for t in before for text in sentences(t, ships))
        self.engine.feed(Command("destination", "North"))
        self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._loop.run_forever, daemon=True)
        self.display = Display(settings, self.engine, self._obey)

    def __enter__(self):
        self._thread.start()
        asyncio.run_coroutine_threadsafe(self.display.start(), self._loop).result()
        self.url = self.display.url
        return self

    def stop(self):
        asyncio.run_coroutine_threadsafe(self.display.stop(), self._loop).result(60)

    def __exit__(self, *_):
        self.stop()
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()

    def _obey(self, command):
        self.commands.append(command)
        self.engine.feed(command)

    def advance(self, slices=1):
        """The slice that many later, not yet published."""
        for _ in range(slices * SLICE_S):
            for text in sentences(self._time_s, self._ships):
                self.engine.feed(Line("log", text, self._time_s))
            self._time_s += 1
        return self.engine.latest

    def publish(self, item, late_s=0.0, **parts):
        """Returns once it is published. `parts` take the place of those of the record."""

        async def publish():
            self.display.publish(replace(item, record=item.record | parts), late_s)

        asyncio.run_coroutine_threadsafe(publish(), self._loop).result()


@contextmanager
def replaying(*arguments):
    """`ferrypilot replay --display` as a real process, and its page's address."""
    command = [sys.executable, "-m", "onboard", "replay", "--display", *map(str, arguments)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            yield process, process.stdout.readline().split()[2]
        finally:
            process.terminate()
