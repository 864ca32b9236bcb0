"""The plan view and the target list."""

import json
import re

import numpy as np
from playwright.sync_api import expect

from onboard.geo import Frame
from tests.support.display import COLOUR, FRAME, TANKER
from tests.support.service import until

PIXEL = """([x, y]) => {
    const canvas = document.querySelector("#picture");
    const at = [x * canvas.width, y * canvas.height];
    const [...parts] = canvas.getContext("2d").getImageData(...at, 1, 1).data;
    return "#" + parts.slice(0, 3).map((part) => part.toString(16).padStart(2, "0")).join("");
}"""
# Each text of the latest picture as [x, y, half its width, half its height], and its leader lines.
NOTE_DRAWING = """
    window.drawn = { texts: {}, lines: [] };
    const pen = CanvasRenderingContext2D.prototype;
    const [{ clearRect, fillText, stroke }, { lineTo }] = [pen, Path2D.prototype];
    pen.clearRect = function (...box) {
        if (this.canvas.id === "picture") drawn = { texts: {}, lines: [] };
        clearRect.apply(this, box);
    };
    pen.fillText = function (text, x, y) {
        const size = this.measureText(text);
        drawn.texts[text] = [x, y, size.width / 2, size.actualBoundingBoxAscent];
        fillText.call(this, text, x, y);
    };
    Path2D.prototype.lineTo = function (...at) {
        (this.points ??= []).push(at);
        lineTo.apply(this, at);
    };
    pen.stroke = function (path) {
        if (path.points?.length === 2) drawn.lines.push(path.points);
        stroke.call(this, path);
    };
"""


def pixels(page, own, target):
    """Where a place is drawn, north up on the range of half a mile."""
    box = page.locator("#picture").bounding_box()
    middle = np.array([box["width"], box["height"]]) / 2
    offset_m = Frame(own["lat"], own["lon"]).to_metres(target["lat"], target["lon"])
    return middle + offset_m * [1, -1] * (middle.min() - 2.4 * 15) / 926


def distance_to(box, point):
    return np.hypot(*np.maximum(np.abs(point - np.array(box[:2])) - box[2:], 0))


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
    page.press("#trial-speed", "End")
    expect(page.locator("#trial output").last).to_have_text("8.0 kn")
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
    page.keyboard.type("pu")
    page.reload()
    for part, text in (("#range", "0.75 NM"), ("#orientation", "Course up"), ("#screen", "Dusk")):
        expect(page.locator(part)).to_have_text(text)


def test_in_a_crowd_the_ship_in_the_order_is_named_and_no_words_cover_a_ship(
    station, screen, patient
):
    crowd = [
        (f"SHIP {x}{y}", 20, (70 * x - 140, 830 + 70 * y), 0, 3) for x in range(5) for y in range(5)
    ]
    served = station(ships=[*crowd, ("FAR OFF", 20, (4000, 0), 0, 3)])
    item = served.advance(3)
    own, targets = item.record["own"], {each["name"]: each for each in item.record["targets"]}
    advice = item.record["advice"] | {"heading_deg": 0.0, "course_deg": 0.0, "water_speed_kn": 8}
    page = screen(served.url, NOTE_DRAWING)
    served.publish(item, advice=advice | {"target_id": targets["SHIP 22"]["id"]})
    texts, lines = until(lambda: page.evaluate("drawn.texts['SHIP 22'] && drawn")).values()
    places = {name: pixels(page, own, target) for name, target in targets.items()}
    named = [name for name in texts if name in targets]
    for text in [*named, "HDG 000°"]:
        assert min(distance_to(texts[text], place) for place in places.values()) > 5, text
    for name in named:
        nearest = min(places, key=lambda other: distance_to(texts[name], places[other]))
        led = any(
            np.hypot(*(start - places[name])) < 1 and distance_to(texts[name], end) < 6
            for start, end in lines
        )
        assert led or nearest == name, name

    served.publish(item, advice=advice | {"target_id": targets["FAR OFF"]["id"]})
    until(lambda: "FAR OFF 2.2 NM" in page.evaluate("drawn.texts"))


def test_a_scrolled_list_keeps_the_top_threat_in_view_with_the_plans_distance(
    station, screen, patient
):
    moored = [(f"HULK {n}", 20, (-900 - 40 * n, -500), 0, 0) for n in range(20)]
    served = station(ships=[*moored, TANKER])
    served.publish(item := served.advance(12))
    page = screen(served.url)
    page.hover("#listed")
    page.mouse.wheel(0, 5000)
    expect(page.locator("button.target").last).to_be_in_viewport()
    top = page.locator("button.target", has_text=TANKER[0])
    expect(top).to_be_in_viewport(ratio=1)
    [passing] = item.record["advice"]["passings"]
    expect(top.locator(".planned")).to_have_text(f"{passing['distance_m']:.0f} m")


def test_a_beacon_and_what_limits_the_advice_are_on_the_plan(station, screen, patient):
    served = station(ships=[])
    item = served.advance(3)
    own = item.record["own"]
    beacon = {
        "kind": "man overboard",
        "lat": own["lat"] + 0.003,
        "lon": own["lon"] + 0.003,
        "range_m": 418,
    }
    health = item.record["health"] | {"blind": "the AIS receiver is deaf"}
    served.publish(item, beacons=[beacon, {"kind": "EPIRB", "lat": None}], health=health)
    page = screen(served.url, NOTE_DRAWING)
    label = until(lambda: page.evaluate("drawn.texts['Man overboard 418 m']"))
    assert distance_to(label, pixels(page, own, beacon)) < 25
    expect(page.locator("#flags li")).to_have_text(
        ["Ships may be missing: the AIS receiver is deaf", "Land is not checked"]
    )


def test_in_a_current_heading_and_course_are_named_and_a_trial_starts_from_the_order(
    station, screen, patient
):
    served = station(ships=[("FAR OFF", 20, (4000, 0), 0, 3)])
    item = served.advance(3)
    order = {"heading_deg": 353.0, "course_deg": 0.0, "water_speed_kn": 8.0, "speed_kn": 7.94}
    served.publish(
        item, advice=item.record["advice"] | order | {"current": {"set_deg": 90, "drift_kn": 1.0}}
    )
    page = screen(served.url, NOTE_DRAWING)
    expect(page.locator(".figures")).to_contain_text("heading353°")
    until(lambda: "HDG 353° · COG 000°" in page.evaluate("drawn.texts"))
    with page.expect_response("**/api/trial*") as answer:
        page.keyboard.press("3")
    assert abs((answer.value.json()["course_deg"] + 180) % 360 - 180) < 0.5
    expect(page.locator("#trial label")).to_have_text(
        [re.compile("Heading 353°"), re.compile("Log speed 8.0 kn")]
    )
    expect(page.locator("#trial .verdict")).to_contain_text("Clear")
    expect(page.locator("#trial-speed")).to_have_attribute("max", "8.0")
