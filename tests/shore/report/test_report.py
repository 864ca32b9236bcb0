import csv
import re
from base64 import b64decode
from types import SimpleNamespace
from xml.etree import ElementTree

import numpy as np
import pytest

from onboard.replay.figures import Figures
from onboard.shore.report.table import cell
from onboard.shore.report.tracks import Tracks
from onboard.text import clock, duration
from tests.support.engine import River, Vessel, ferrypilot

NAME, FORMULA, SILENT = "<SCRIPT>X", "=1+$2$", "FALLS SILENT"


@pytest.fixture(scope="module")
def replayed(tmp_path_factory):
    """Berth to berth past three ships. One falls silent and turns away, and the GPS fails once."""
    silent = Vessel(-1300, 1700, 90, 8, SILENT)
    ships = Vessel(520, 600, 270, 10, NAME), Vessel(-1600, 1300, 90, 10, FORMULA), silent
    river = River(Vessel(0, 0, 0, 0), *ships, route=("South", "North"))
    figures, tracks = Figures(), None
    for second in range(420):
        river.own.speed_kn = 10 * (10 <= second < 396)
        river.gps = not 150 <= second < 190
        if second == 230:
            silent.heard, silent.course_deg = False, 0
        if river.run(1):
            figures.add(item := river.engine.latest)
            if figures.crossing:
                (tracks := tracks or Tracks(item)).add(item)
    figures.finish()
    folder = tmp_path_factory.mktemp("report")
    log, config = river.save(folder)
    report, table = folder / "report.html", folder / "encounters.csv"
    result = ferrypilot("replay", log, "--config", config, "--report", report, "--csv", table)
    assert result.returncode == 0, result.stderr
    with table.open(newline="") as file:
        rows = list(csv.DictReader(file))
    [crossing] = figures.crossings
    plot = tracks.plot(crossing, crossing.encounters, None)
    return SimpleNamespace(
        report=report, table=table, rows=rows, log=log, records=river.records, plot=plot,
        printed=result.stdout,
    )  # fmt: skip


@pytest.fixture
def report(replayed, page):
    page.goto(replayed.report.as_uri())
    return page


def rows_of(report, table):
    return [row.split("\t") for row in report.locator(f"{table} tbody tr").all_inner_texts()]


def test_a_ship_has_one_closest_approach_wherever_it_is_told(replayed, report):
    svg = b64decode(report.get_attribute("img", "src").split(",")[1])
    drawn = list(ElementTree.fromstring(svg).itertext())
    listed = {row[1]: row for row in rows_of(report, ".encounters")}
    in_table = {row["name"].lstrip("'"): row for row in replayed.rows}
    for name, mmsi, true_m, side in (
        (NAME, "366000001", 92.9, "astern"),
        (FORMULA, "366000002", 175.8, "ahead"),
    ):
        row = in_table[name]
        assert float(row["closest_m"]) == pytest.approx(true_m, abs=1.5)
        closest = f"{float(row['closest_m']):.0f} m"
        assert listed[name][:4] == [clock(row["closest_time"]), name, mmsi, closest]
        assert listed[name][5] == row["passed"] == side
        assert f"{name}: {closest}" in drawn
        for summary in (report.inner_text("#totals"), replayed.printed):
            assert f"{closest}, {name} ({mmsi})" in summary
    assert rows_of(report, ".crossings")[0][-1] == f"{listed[NAME][3]}, {NAME}"
    assert {"Time (UTC); grey: no trusted fix", "12:02"} <= set(drawn)


def test_a_lost_ship_is_not_passed_where_she_was_only_guessed_to_be(replayed, report):
    guessed_m = min(
        target["range_m"] or np.inf
        for record in replayed.records
        for target in record["targets"]
        if target["name"] == SILENT
    )
    [row] = [row for row in rows_of(report, ".encounters") if row[1] == SILENT]
    assert guessed_m < 150
    assert float(row[3].removesuffix(" m")) > 600
    assert row[5] == "not seen"
    [trace] = [trace for trace in replayed.plot.targets if SILENT in trace.label]
    assert np.nanmin(replayed.plot.ranges_m(trace)) > 600


def test_the_orders_cover_the_advised_slices_with_every_reason(replayed, report):
    advised = [r for r in replayed.records if r["advice"] and not r["route"]["berth"]]
    rows = rows_of(report, ".orders")
    starts = [row[0] for row in rows]
    assert rows_of(report, ".crossings")[0][4] == str(len(rows))
    for row, until in zip(rows, [*starts[1:], "24"], strict=True):
        hers = [r["advice"] for r in advised if row[0] <= clock(r["time"]) < until]
        assert row[1].startswith(hers[0]["text"])
        assert all(advice["reason"] in row[1] for advice in hers)
        assert row[2] == duration(5 * len(hers))
    assert starts[0] == clock(advised[0]["time"])


def test_an_outage_is_listed_and_nothing_is_drawn_through_it(replayed, report):
    out = [r for r in replayed.records if r["handover"]["state"] == "unavailable"]
    assert len(out) >= 4
    [row] = [row for row in rows_of(report, ".outages") if row[2] == "Advice"]
    assert (row[0][11:], row[1]) == (clock(out[0]["time"]), duration(5 * len(out)))
    plot = replayed.plot
    times = plot.times_s.astype("datetime64[s]").astype(str)
    during = np.isin(times, [record["time"][:19] for record in out])
    assert during.sum() == len(out)
    assert np.isnan(plot.advised_mps[during]).all()
    assert np.isnan(plot.own.position_m[during]).all()
    assert np.isfinite(plot.advised_mps[~during]).sum() > 50


def test_the_keyboard_leads_to_a_crossing_and_back(report):
    report.set_viewport_size({"width": 420, "height": 700})
    for key in ("Tab", "Tab", "Enter"):  # the table that scrolls may take the first stop
        if key == "Enter" or report.evaluate("document.activeElement.hash") != "#crossing-1":
            report.keyboard.press(key)
    assert report.inner_text(":target h2").startswith("1. South to North, 2026-06-01 12:00:1")
    assert report.locator("img").evaluate("image => image.naturalWidth") > 500
    report.get_by_role("link", name="All crossings").press("Enter")
    assert report.inner_text(":target") == "Crossings"
    assert report.evaluate("document.documentElement.scrollWidth") <= 420


def test_the_report_needs_nothing_else_and_names_stay_text(replayed):
    text = replayed.report.read_text()
    assert "&lt;SCRIPT&gt;X" in text
    assert "<script" not in text.lower()
    assert not re.search(r'(src|href)="(?!data:|#)', text)
    assert f"'{FORMULA}" in [row["name"] for row in replayed.rows]
    assert [cell(text) for text in ("A\x1b[2J\x00", "\t=1", " @A")] == ["A?[2J?", "?=1", "' @A"]


def test_an_earlier_result_is_replaced_only_by_a_whole_new_one(replayed, tmp_path):
    table = tmp_path / "again.csv"
    # As the first release began its table.
    before = b"start,end,id,mmsi,name,length_m,encounter,closest_m,closest_time,lat,lon\r\n"
    table.write_bytes(before)
    assert ferrypilot("replay", "-", "--csv", table, input="").returncode == 1
    assert table.read_bytes() == before
    assert ferrypilot("replay", replayed.log, "--csv", table).returncode == 0
    assert NAME in table.read_text()
    assert list(tmp_path.iterdir()) == [table]
