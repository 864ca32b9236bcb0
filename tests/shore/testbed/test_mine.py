import csv
import json
import shutil
from collections import defaultdict
from datetime import datetime

import pytest
import shapely

from onboard.errors import UserError
from onboard.shore.simulation.scenario import load_scenarios
from onboard.shore.testbed import situations
from onboard.shore.testbed.finding import scan
from onboard.shore.testbed.store import load_bed
from tests.support.testbed import EPISODE_S, FISHER, NARROW_EAST_M, OWN, START_S, command


def contents(folder):
    return {file.relative_to(folder): file.read_bytes() for file in folder.rglob("*.*")}


def test_planted_clusters_are_recovered_from_tracks_and_a_chart(planted_bed):
    bed, recovered = planted_bed.bed, []
    for cluster in bed.clusters:
        episode = (datetime.fromisoformat(cluster.time).timestamp() - START_S) / EPISODE_S
        kind = east_m, weaving, target, meeting = planted_bed.kinds[int(episode)]
        assert cluster.situations == planted_bed.kinds.count(kind)
        assert cluster.area.startswith("more" if east_m == NARROW_EAST_M else "less")
        assert cluster.helm.startswith("steady") != weaving
        assert cluster.ship_types == ("small" if target == FISHER else "commercial")
        assert cluster.meetings == [meeting]
        recovered.append(kind)
    assert sorted(recovered) == sorted(set(planted_bed.kinds))
    assert (bed.counts["ordinary_clusters"], bed.counts["unique"]) == (16, 1)
    assert bed.counts["quadrant_mixed_clusters"] == 8


def test_each_cluster_is_a_scenario_weighted_by_its_frequency(planted_bed):
    weights = {s.name: s.weight for s in load_scenarios(planted_bed.folder / "scoring")}
    assert weights == {cluster.name: cluster.situations for cluster in planted_bed.bed.clusters}


def test_the_sentence_says_what_happened(planted_bed):
    cluster = next(
        c
        for c in planted_bed.bed.clusters
        if c.name.startswith("a2-h1") and (c.ship_types, c.meetings) == ("small", ["overtaking"])
    )
    assert cluster.sentence == (
        f"In more restricted water, {planted_bed.name} holds her course at 12 kn. "
        "She is overtaking a small craft (starboard bow to starboard quarter)."
    )


def test_no_cell_of_the_table_can_run_as_a_formula(planted_bed):
    with (planted_bed.folder / "clusters.csv").open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.reader(file))
    assert len(rows) == 18
    assert not any(cell.startswith(tuple("=+-@")) for row in rows for cell in row)


def test_the_same_seed_gives_the_same_files_however_the_history_is_cut_up(
    planted_bed, tmp_path, monkeypatch
):
    monkeypatch.setattr(scan, "STRETCH_ROWS", 170)
    monkeypatch.setattr(situations, "OWN_SHIPS_AT_ONCE", 2)
    command(*planted_bed.words, "--out", tmp_path)
    assert contents(tmp_path) == contents(planted_bed.folder)


def test_a_share_can_be_kept_for_training(planted_bed, tmp_path):
    command(*planted_bed.words, "--out", tmp_path, "--train-share", 0.5)
    bed = load_bed(tmp_path)
    assert bed.counts["situations"] == sum(cluster.situations for cluster in bed.clusters) == 33
    assert len(bed.training) == 65 - len(bed.clusters)
    halfway_s = START_S + 32 * EPISODE_S
    assert min(datetime.fromisoformat(c.time).timestamp() for c in bed.clusters) >= halfway_s


def test_boston_on_its_charts_shares_no_vessel_time_between_training_and_scoring(shared, tmp_path):
    tracks, chart = shared / "data/tracks/boston-2020-06-30", shared / "data/charts/boston"
    printed = command("mine", tracks, "--chart", chart, "--out", tmp_path, "--train-share", 0.3)
    assert "10 of 10 vessels have no length" in printed.stderr
    assert "10 of 10 vessels have no ship type" in printed.stderr
    assert None not in load_bed(tmp_path).laplacian.values()

    def vessel_minutes(part):
        minutes = defaultdict(set)
        for scenario in load_scenarios(tmp_path / part):
            start = int(datetime.fromisoformat(scenario.description[:16] + "Z").timestamp() // 60)
            for mmsi in (scenario.mmsi, *(target.mmsi for target in scenario.targets)):
                minutes[mmsi] |= set(range(start - 2, start + 10))
        return minutes

    scoring, training = vessel_minutes("scoring"), vessel_minutes("training")
    assert scoring.keys() & training.keys()
    assert not any(scoring[mmsi] & training[mmsi] for mmsi in training)


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (("--own-length", "150-200"), "matches --own or --own-length"),
        (("--own-length", "long"), "such as 150-200"),
        (("--min-speed", 30), "no vessel kept over 30 kn for 6 minutes"),
        (("--window", 5), "even number"),
    ],
)
def test_a_search_that_cannot_succeed_says_why_and_leaves_nothing(
    planted_bed, tmp_path, words, cause
):
    with pytest.raises(UserError, match=cause):
        command(*planted_bed.words, "--out", tmp_path / "bed", *words)
    assert not any(tmp_path.iterdir())


def test_a_chart_of_other_waters_is_named_as_the_cause(planted_bed, tmp_path):
    chart = tmp_path / "elsewhere.geojson"
    chart.write_text(shapely.to_geojson(shapely.box(10, 10, 10.1, 10.1)))
    with pytest.raises(UserError, match="is it of these waters"):
        command(*planted_bed.words[:2], "--chart", chart, "--out", tmp_path / "bed")


def test_a_frozen_position_is_no_ship_under_way(planted_bed, tmp_path):
    rows = [
        f"{mmsi},{START_S + second},50.0,{lon},12,90"
        for mmsi, lon in ((OWN, -4.0), (FISHER, -4.005))
        for second in range(0, 900, 30)
    ]
    (tmp_path / "frozen.csv").write_text("\n".join(["mmsi,time,lat,lon,sog,cog", *rows]))
    with pytest.raises(UserError, match="no vessel kept over 5 kn"):
        command("mine", tmp_path / "frozen.csv", *planted_bed.words[2:], "--out", tmp_path / "bed")


def test_a_folder_of_other_files_is_left_alone(planted_bed, tmp_path):
    (tmp_path / "report.html").write_text("mine")
    with pytest.raises(UserError, match="not empty"):
        command(*planted_bed.words, "--out", tmp_path, "--replace")
    assert (tmp_path / "report.html").read_text() == "mine"


def test_a_test_bed_is_replaced_only_when_asked_and_only_its_own_files(planted_bed, tmp_path):
    folder = shutil.copytree(planted_bed.folder, tmp_path / "bed")
    (folder / "scoring/own.toml").write_text("# mine")
    before = contents(folder)
    for words, cause in (((), "give --replace"), (("--replace", "--min-speed", 30), "no situ")):
        with pytest.raises(UserError, match=cause):
            command(*planted_bed.words, "--out", folder, *words)
        assert contents(folder) == before
    command(*planted_bed.words, "--out", folder, "--replace", "--train-share", 0.9)
    assert set(map(str, contents(folder))) == {
        "scoring/own.toml",
        *map(str, load_bed(folder).files()),
    }


@pytest.mark.parametrize(
    ("change", "cause"),
    [({"format": 2}, "needs a newer ferrypilot"), ({"training": ["../../x"]}, "damaged")],
)
def test_a_newer_or_damaged_index_is_refused(planted_bed, tmp_path, change, cause):
    (tmp_path / "testbed.json").write_text(json.dumps(planted_bed.bed.model_dump() | change))
    with pytest.raises(UserError, match=cause):
        load_bed(tmp_path)
