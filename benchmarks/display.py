"""The display's speed in real Chromium, among 300 targets and over the demo's chart.

python -m benchmarks.display [live] [drag] [seek]
"""

import sys
import tempfile
import threading
import time
from pathlib import Path

import numpy as np
import psutil

from onboard.assets import REPLAY
from onboard.config import load_settings
from tests.support import display
from tests.support.service import Daemon, udp, until

TARGETS = 300
SLICES = 8
HOURS = 4
LOG_TARGETS = 50

# The task after an animation frame runs once that frame has been handed over for display.
PAINTED = "() => new Promise((done) => requestAnimationFrame(() => setTimeout(done)))"
NOTE_SLICES = f"""async () => {{
    const {{ watch }} = await import("./static/state.js");
    window.painted = [];
    watch(["record"], ({{ record }}) => record && ({PAINTED})().then(() =>
        painted.push([Date.parse(record.time), Date.now(), record.targets.length])));
}}"""
NOTE_FRAMES = """() => {
    window.frames_ms = [];
    const note = (at) => { frames_ms.push(at); requestAnimationFrame(note); };
    requestAnimationFrame(note);
}"""
SEEK = f"""async (index) => {{
    const {{ watch }} = await import("./static/state.js");
    const [seek, began] = [document.querySelector("#seek"), performance.now()];
    seek.value = index;
    seek.dispatchEvent(new Event("input"));
    await new Promise((done) => watch(["index"], (state) => state.index === index && done()));
    await ({PAINTED})();
    return performance.now() - began;
}}"""


def ships():
    """All on the screen at the start, and two thirds of them under way."""
    rng = np.random.default_rng(1)
    places, courses = rng.uniform(-900, 900, (TARGETS, 2)), rng.uniform(0, 360, TARGETS)
    knots = rng.choice([0, 3, 6], TARGETS)
    return [(f"SHIP {n}", 30, places[n], courses[n], knots[n]) for n in range(TARGETS)]


def settings():
    return f'{display.route()}water = "{REPLAY / "demo" / "water.geojson"}"\n'


def report(name, values_ms):
    median, high, worst = np.percentile(values_ms, [50, 95, 100])
    print(f"{name:44} median {median:4.0f} ms  p95 {high:4.0f}  worst {worst:4.0f}", flush=True)


def live(page, folder):
    """The real daemon over UDP: from a slice's own time, through the models, to the screen."""
    stop, traffic, start_s = threading.Event(), ships(), int(time.time()) + 3

    def sail(send):
        for time_s in range(start_s, start_s + 3600):
            lines = list(display.sentences(time_s, traffic, start_s))
            if stop.wait(time_s - time.time()):
                return
            for first in range(0, len(lines), 20):
                send("".join(f"{line}\r\n" for line in lines[first : first + 20]).encode())

    with Daemon(folder, settings()).start() as daemon:
        threading.Thread(target=sail, args=(udp(daemon.port),), daemon=True).start()
        page.goto(daemon.url)
        page.evaluate(NOTE_SLICES)
        full = []
        while len(full) <= SLICES:
            time.sleep(2.5)
            full = [note for note in page.evaluate("painted") if note[2] == TARGETS]
        stop.set()
    report("slice time to screen, real daemon", [at - due for due, at, _ in full[1:]])


def drag(page, folder):
    """From a finished slice to the screen; then frame times while a trial course is dragged."""
    (folder / "station.toml").write_text(f'{settings()}[display]\nlisten = "127.0.0.1:0"')
    with display.Station(load_settings(folder / "station.toml"), ships()) as station:
        station.publish(station.advance(3))
        page.goto(station.url)
        page.wait_for_selector(".target .name")
        page.evaluate(NOTE_SLICES)
        meter = page.context.new_cdp_session(page)
        meter.send("Performance.enable", {"timeDomain": "threadTicks"})

        def busy_s():
            metrics = meter.send("Performance.getMetrics")["metrics"]
            return next(each["value"] for each in metrics if each["name"] == "TaskDuration")

        delays_ms, before_s = [], busy_s()
        for _ in range(30):
            item = station.advance()
            page.evaluate("painted.length = 0")
            published_s = time.time()
            station.publish(item)
            time.sleep(0.3)  # asking the page any sooner would slow it
            painted_ms = until(lambda: page.evaluate("painted.at(-1)?.[1]"))
            delays_ms.append(painted_ms - 1000 * published_s)
        report("finished slice to screen", delays_ms)
        print(f"the page's own CPU time for a slice: {1000 * (busy_s() - before_s) / 30:.0f} ms")

        page.keyboard.press("3")
        page.mouse.move(600, 200)
        page.mouse.down()
        page.evaluate(NOTE_FRAMES)
        page.mouse.move(1000, 800, steps=120)
        report("time between frames while dragging a trial", np.diff(page.evaluate("frames_ms")))
        page.mouse.up()


def seek(page, folder):
    (config := folder / "replay.toml").write_text(settings())
    log = display.write_log(folder / "log.nmea", HOURS * 3600, ships()[:LOG_TARGETS])
    with display.replaying(log, "--config", config) as (process, url):
        while not page.request.get(f"{url}api/timeline?start=99999&episodes=0").json()["loaded"]:
            time.sleep(1)
        server = psutil.Process(process.pid)
        cpu_s, megabytes = sum(server.cpu_times()[:2]), server.memory_info().rss / 1e6
        print(f"{HOURS}-hour log loaded in {cpu_s:.0f} s of CPU, {megabytes:.0f} MB resident")
        page.goto(url)
        page.wait_for_selector("#player[data-loaded]")
        places = np.random.default_rng(2).choice(HOURS * 720 - 1, 40, replace=False)
        report("seek to screen", [page.evaluate(SEEK, place) for place in places.tolist()])


def main():
    parts = {"live": live, "drag": drag, "seek": seek}
    with tempfile.TemporaryDirectory() as folder, display.chromium() as browser:
        for name in sys.argv[1:] or parts:
            with browser.new_page(viewport={"width": 1920, "height": 1080}) as page:
                parts[name](page, Path(folder))


if __name__ == "__main__":
    main()
