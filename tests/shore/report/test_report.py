import csv
import re
from base64 import b64decode

import pytest

from onboard.shore.report.encounters import Encounters
from tests.support.engine import River, Vessel, ferrypilot


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    """Berth to berth, close astern of one ship and close ahead of another."""
    first, second = Vessel(520, 600, 270, 10, "<SCRIPT>X"), Vessel(-1600, 1300, 90, 10, "=1+$2$")
    river = River(Vessel(0, 0, 0, 0), first, second, route=("South", "North"))
    for speed_kn, seconds in ((0, 10), (10, 386), (0, 20)):
        river.own.speed_kn = speed_kn
        river.run(seconds)
    folder = tmp_path_factory.mktemp("report")
    log, config = river.save(folder)
    page, table = folder / "report.html", folder / "encounters.csv"
    result = ferrypilot("replay", log, "--config", config, "--report", page, "--csv", table)
    assert result.returncode == 0, result.stderr
    return page, table, log


def test_the_report_has_the_crossing_its_plots_and_the_health(results):
    page = results[0].read_text()
    assert page.count('<h2 id="crossing-') == 1
    assert "South to North, 2026-06-01 12:00:1" in page
    for heading in ("Encounters", "Advice against what was steered", "Input health"):
        assert f">{heading}</h" in page
    drawing = b64decode(re.search(r'base64,([^"]+)', page)[1]).decode()
    for label in ("DCPA (m)", "TCPA (s)", "Distance (m)", "Advised", "=1+$2$"):
        assert label in drawing


def test_the_report_needs_nothing_else_and_names_stay_text(results):
    page = results[0].read_text()
    assert "&lt;SCRIPT&gt;X" in page
    assert "<script" not in page.lower()
    assert not re.search(r'(src|href)="(?!data:|#)', page)


def test_the_csv_has_one_row_for_each_encounter(results):
    with results[1].open(newline="") as file:
        rows = list(csv.DictReader(file))
    assert [(row["name"], row["passed"], row["encounter"]) for row in rows] == [
        ("<SCRIPT>X", "astern", "crossing_give_way"),
        ("'=1+$2$", "ahead", "crossing_stand_on"),
    ]
    assert [float(row["closest_m"]) for row in rows] == pytest.approx([92.9, 175.8], abs=1.5)


def test_an_earlier_result_is_replaced_only_by_a_whole_new_one(results, tmp_path):
    table = tmp_path / "again.csv"
    table.write_bytes(before := results[1].read_bytes())
    assert ferrypilot("replay", "-", "--csv", table, input="").returncode == 1
    assert table.read_bytes() == before
    assert ferrypilot("replay", results[2], "--csv", table).returncode == 0
    assert table.read_bytes() != before
    assert list(tmp_path.iterdir()) == [table]


@pytest.mark.parametrize(
    ("target", "side"),
    [
        (Vessel(200, 300, 270, 10), "astern"),
        (Vessel(-200, 300, 90, 10), "astern"),
        (Vessel(300, 200, 270, 10), "ahead"),
        (Vessel(-300, 200, 90, 10), "ahead"),
        (Vessel(-100, 500, 180, 10), "port"),
        (Vessel(100, 200, 0, 0), "starboard"),
    ],
)
def test_the_side_on_which_a_ship_was_passed(target, side):
    river, encounters = River(Vessel(0, 0, 0, 10), target), Encounters()
    for _ in range(16):
        river.run(5)
        assert encounters.add(river.engine.latest) == []
    assert [encounter.passed for encounter in encounters.finish()] == [side]
