import shutil

import pytest
from playwright.sync_api import sync_playwright

from tests.support.testbed import command

OWN_SHIP_PIXELS = """canvas => {
  const { data } = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
  return data.filter((red, n) => n % 4 === 0 && red === 0x0b && data[n + 2] === 0xad).length;
}"""


@pytest.fixture
def page(need):
    with sync_playwright() as playwright:
        chromium = need(shutil.which("chromium"), "chromium")
        page, faults = playwright.chromium.launch(executable_path=chromium).new_page(), []
        page.on("pageerror", lambda error: faults.append(error))
        page.on("console", lambda message: faults.append(message.text))
        yield page
    assert not faults


def test_the_report_draws_and_filters_the_clusters_and_shows_a_run(planted_bed, page, tmp_path):
    page.goto((planted_bed.folder / "report.html").as_uri())
    cards = page.locator("article")
    assert cards.count() == 17
    assert planted_bed.name in cards.first.inner_text()
    assert page.locator("img").count() == 0
    assert cards.first.locator("canvas").evaluate(OWN_SHIP_PIXELS) > 100
    assert "50.8%" in page.locator("#areas").inner_text()
    page.locator("#tree button", has_text="more restricted").click()
    assert cards.count() == 8
    page.select_option("[name=meeting]", "overtaking")
    assert cards.count() == 4

    folder = shutil.copytree(planted_bed.folder, tmp_path / "bed")
    unique = planted_bed.bed.clusters[-1].name
    command("run", folder, "--cluster", unique)
    page.goto((folder / "run-1.html").as_uri())
    assert "Safe, weighted by frequency" in page.locator("#totals").inner_text()
    assert all(words in cards.first.inner_text() for words in (unique, "Adviser:", "Recorded:"))
