import csv
import re
import shutil

import numpy as np
import pytest
import shapely
from playwright.sync_api import expect

from onboard.chart.water import Water
from onboard.geo import Frame, vector
from onboard.shore.simulation.scenario import load_scenarios
from onboard.shore.testbed.reporting.terminal import beside_the_recorded
from tests.support.testbed import command

OWN_SHIP_PIXELS = """canvas => {
  const { data } = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
  return data.filter((red, n) => n % 4 === 0 && red === 0x0b && data[n + 2] === 0xad).length;
}"""


def cards_listed(page):
    """How many there are, which the line above them must agree with."""
    count = page.locator("article").count()
    assert page.inner_text("#shown").startswith(f"{count} clusters")
    return count


@pytest.fixture(scope="module")
def sailed(planted_bed, tmp_path_factory):
    """A run in which one ship grazes a pile before her helm can answer, and avoids the next."""
    folder = shutil.copytree(planted_bed.folder, tmp_path_factory.mktemp("run") / "bed")
    clusters = planted_bed.bed.clusters
    crossing, grazing = clusters[-1], next(c for c in clusters if c.name.startswith("a2-h1"))
    water = Water.load(folder / "water.geojson")
    [scenario] = load_scenarios(folder / grazing.scenario)
    piles_m = scenario.start_m + vector(np.array([150.0, 1200.0]), scenario.course_deg) + (4, 0)
    lat, lon = Frame(*scenario.origin).to_degrees(piles_m)
    piles = shapely.multipoints(shapely.points(lon, lat)).buffer(1e-5)
    (folder / "water.geojson").write_bytes(Water(water.geometry - piles).to_bytes())
    slow = ("--set", "ship.helm_delay_s=30")
    command(
        "run", folder, "--cluster", crossing.name, "--cluster", grazing.name, "--jobs", 1, *slow
    )
    return folder


def test_the_report_draws_the_clusters_and_names_stay_text(planted_bed, page):
    page.goto((planted_bed.folder / "report.html").as_uri())
    first = page.locator("article").first
    assert cards_listed(page) == 17
    assert planted_bed.name in first.inner_text()
    assert page.locator("img").count() == 0
    assert first.locator("canvas").evaluate(OWN_SHIP_PIXELS) > 100
    assert "50.8%" in page.inner_text(".areas")


def test_the_filters_and_the_list_stay_together_through_back_and_reload(sailed, page):
    page.goto((sailed / "report.html").as_uri())
    page.locator("#tree button", has_text="more restricted").press("Enter")
    assert cards_listed(page) == 8
    assert "more restricted" in page.inner_text(":focus")
    page.focus("[name=meeting]")
    page.keyboard.press("End")
    assert (page.input_value("[name=meeting]"), cards_listed(page)) == ("overtaking", 4)
    for _ in range(2):
        page.keyboard.press("Tab")
    page.keyboard.type("small craft")
    page.keyboard.press("Enter")

    def is_as_left():
        expect(page.locator("article")).to_have_count(2)
        fields = [page.input_value(f"[name={name}]") for name in ("meeting", "words")]
        return fields == ["overtaking", "small craft"] and cards_listed(page) == 2

    assert is_as_left()
    page.get_by_role("link", name="Run 1").press("Enter")
    expect(page.locator("h1")).to_have_text("Run 1 of the test bed")
    page.go_back()
    assert is_as_left()
    page.reload()
    assert is_as_left()
    page.go_back()
    expect(page.locator("article")).to_have_count(8)
    assert page.input_value("[name=meeting]") == page.input_value("[name=words]") == ""


def test_a_runs_totals_cards_and_table_agree(sailed, page):
    with (sailed / "run-1.csv").open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file))
    page.goto((sailed / "run-1.html").as_uri())
    lines = page.locator(".totals tbody tr").all_inner_texts()
    totals = {label: adviser for label, adviser, _ in (line.split("\t") for line in lines)}
    assert (totals["Failed"], totals["Hull left the water"]) == ("1", "1")
    assert totals["Safe, weighted by frequency"] == "20.0%"
    for number, row in enumerate(rows):
        card = page.locator("article").nth(number)
        text = card.inner_text()
        assert row["cluster"] in text
        assert ("Adviser: failed" in text) == (row["adviser_safe"] == "False")
        closest = [row["adviser_closest_m"], row["recorded_closest_m"]]
        assert re.findall(r"closest (\d+)\sm", text) == closest
        assert f"; {row['orders']} order" in text
        assert card.locator("details p").count() == int(row["orders"])
    assert any(int(row["orders"]) for row in rows)
    page.get_by_role("link", name="Go to the situations").press("Enter")
    page.keyboard.press("End")
    assert cards_listed(page) == 1
    assert "hull left the water" in page.inner_text("article")


def test_one_failure_in_thousands_is_not_rounded_away():
    safe, nearly = {"safe_share": 1.0, "failed": 0}, {"safe_share": 1.0, "failed": 1}
    assert beside_the_recorded({"adviser": nearly, "recorded": safe})[0][1:] == ("99.9%", "100.0%")
