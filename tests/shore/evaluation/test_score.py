import json
from dataclasses import replace

import numpy as np
import pytest
import shapely

from onboard.shore.evaluation.score import order_seconds, score, summarise
from onboard.shore.evaluation.suite import ABLATIONS
from onboard.shore.simulation.model import Target
from onboard.shore.simulation.scenario import load_scenarios, save_scenario
from onboard.shore.simulation.voyage import as_recorded
from tests.support.engine import ferrypilot
from tests.support.simulator import by_way_of, northbound, ship


@pytest.mark.parametrize(
    ("target", "gap_m", "faults"),
    [
        (ship(110, 500, 0, 0, heading_deg=0), 100, []),
        (ship(90, 500, 0, 0, heading_deg=0), 80, ["domain entered"]),
        (ship(160, 500, 0, 0, heading_deg=90, length_m=300), 5, ["hulls too close"]),
        (ship(160, 500, 0, 0, heading_deg=0, length_m=300), 150, []),
        (ship(20, 500, 0, 0, heading_deg=0, status=5), 10, []),
        (ship(12, 500, 0, 0, heading_deg=0, status=5), 2, ["hulls too close"]),
        (ship(0, 500, 90, 2, tow_m=250), 0, ["hulls too close"]),
    ],
)
def test_hulls_and_tows_count_beside_the_domain(target, gap_m, faults):
    result = score(by_way_of(northbound(target, rules="inland")))
    assert result.passings[0].gap_m == pytest.approx(gap_m, abs=0.1)
    assert (result.faults, result.safe) == (faults, not faults)


def test_a_ship_counts_only_while_she_exists():
    gone = Target(2, np.array([[0.0, 0, 1000], [100, 0, 1000]]))
    never = Target(3, np.array([[5000.0, 0, 0], [6000, 0, 0]]))
    result = score(by_way_of(northbound(gone, never)))
    assert (result.safe, result.closest_m, len(result.passings)) == (True, pytest.approx(500), 1)


@pytest.mark.parametrize(("warned_from_s", "unwarned"), [(170, False), (190, True)])
def test_a_warning_must_come_before_the_domain_is_entered(warned_from_s, unwarned):
    voyage = by_way_of(northbound(ship(0, 1000, 0, 0)))
    voyage.warned[:warned_from_s] = False
    assert score(voyage).entered_unwarned is unwarned


@pytest.mark.parametrize(
    ("rock_m", "touched"), [((4, 1000), True), ((7, 1000), False), ((4, 20), False)]
)
def test_the_whole_hull_must_stay_afloat_except_at_a_berth(rock_m, touched):
    water = shapely.box(-500, -10, 500, 2010) - shapely.Point(rock_m).buffer(1)
    assert score(by_way_of(northbound(water=water))).hull_aground is touched


def test_small_changes_make_an_order_once_they_add_up():
    voyage = by_way_of(northbound())
    voyage.ordered[10:15] = [(358, 5), (356, 5), (354, 5), (354, 4.9), (354, 4.7)]
    assert order_seconds(voyage) == [12, 14]


def test_means_are_weighted_and_times_are_of_safe_cases():
    def scored(*targets, weight, master_s):
        return score(
            by_way_of(northbound(*targets, weight=weight, reference={"master_s": master_s}))
        )

    scores = [
        scored(weight=3, master_s=390),
        scored(ship(0, 1000, 0, 0), weight=4, master_s=10),
        scored(weight=1, master_s=195),
    ]
    summary = summarise(scores)
    assert (summary["failed"], summary["safe_share"], summary["time_over_master"]) == (1, 0.5, 1.25)
    assert sorted(scores, key=lambda s: s.badness) == [scores[0], scores[2], scores[1]]


def test_the_recorded_masters_score_as_the_suite_says(shared):
    for scenario in load_scenarios(shared / "suites/oresund.json"):
        result = score(as_recorded(scenario))
        assert result.time_s == pytest.approx(scenario.reference["master_s"], abs=1)
        assert result.closest_m == pytest.approx(scenario.reference["master_closest_m"], abs=1)


@pytest.fixture
def suite(tmp_path):
    """One easy case, and one in which a ship appears alongside."""
    easy = northbound(ship(900, 200, 90), run_m=300, name="easy")
    sudden = Target(2, np.array([[20.0, 30, 100], [40, 30, 100]]), name="[red]\x1b[2J$x^$")
    save_scenario(easy, tmp_path / "1.toml")
    save_scenario(replace(easy, name="../hopeless", targets=(sudden,)), tmp_path / "2.toml")
    return tmp_path


def test_evaluate_lists_and_draws_the_worst_case(suite):
    done = ferrypilot("evaluate", suite, "--jobs", 1, "--worst", 1, "--plots", suite / "plots")
    assert "../hopeless   domain entered" in done.stdout
    assert [file.name for file in (suite / "plots").iterdir()] == ["hopeless.png"]


def test_jobs_do_not_change_the_result(suite):
    one, two = (
        json.loads(ferrypilot("evaluate", suite, "--json", "--jobs", n).stdout) for n in (1, 2)
    )
    assert one["results"] == two["results"]
    assert [result["safe"] for result in one["results"]] == [True, False]


def test_the_ablation_has_a_row_for_each_mix(suite):
    done = ferrypilot("evaluate", suite, "--every", 2, "--ablation", "--json", "--jobs", 1)
    rows = json.loads(done.stdout)
    assert {name: (row["cases"], row["failed"]) for name, row in rows.items()} == dict.fromkeys(
        ABLATIONS, (1, 0)
    )
