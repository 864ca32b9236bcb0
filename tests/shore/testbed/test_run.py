import json
import shutil

import numpy as np
import pytest

from onboard.errors import UserError
from onboard.shore.simulation.model import position_at
from onboard.shore.simulation.scenario import load_scenarios
from onboard.shore.testbed.run import choose
from tests.support.testbed import command

NO_CHOICE = {"names": (), "most_frequent": 0, "closest": 0, "sample": 0, "seed": 0}


def test_the_adviser_is_scored_beside_the_recorded_ship_worst_first(planted_bed, tmp_path):
    folder = shutil.copytree(planted_bed.folder, tmp_path / "bed")
    ordinary, unique = planted_bed.bed.clusters[0], planted_bed.bed.clusters[-1]
    # A domain so wide that she starts within it makes a failure whatever the adviser does.
    path = folder / unique.scenario
    path.write_text(path.read_text().replace("weight =", "domain_m = 3000\nweight ="))
    words = "run", folder, "--jobs", 1, "--cluster", ordinary.name
    scores = json.loads(command(*words, "--cluster", unique.name, "--json").stdout)
    worst, best = scores["results"]
    assert (worst["cluster"], worst["adviser_safe"]) == (unique.name, False)
    assert (best["cluster"], best["adviser_safe"]) == (ordinary.name, True)
    assert best["recorded_closest_m"] == ordinary.closest_m
    assert scores["adviser"]["safe_share"] == 4 / 5
    assert not best["outlasted_traffic"]

    first = (folder / "run-1.csv").read_bytes()
    assert ordinary.name in command(*words).stdout
    assert (folder / "run-1.csv").read_bytes() == first
    assert (folder / "run-2.html").exists()


def test_clusters_are_chosen_by_frequency_nearness_or_lot_and_never_when_set_aside(planted_bed):
    bed = planted_bed.bed.model_copy(deep=True)
    aside, *fair = bed.clusters
    aside.set_aside = "starts inside a domain"

    def chosen(**choice):
        return choose(bed, **NO_CHOICE | choice)

    assert chosen() == fair
    assert chosen(most_frequent=3) == fair[:3]
    assert chosen(closest=1) == [min(fair, key=lambda cluster: cluster.closest_m)]
    assert len(chosen(sample=5)) == 5
    assert chosen(sample=5) == chosen(sample=5) != chosen(sample=5, seed=1)
    assert chosen(names=[aside.name]) == [aside]
    with pytest.raises(UserError, match="no cluster is named 'x'"):
        chosen(names=["x"])


def test_a_folder_that_is_no_test_bed_is_refused(tmp_path):
    with pytest.raises(UserError, match="not a test bed"):
        command("run", tmp_path)


def test_exported_traffic_situations_come_back_with_the_same_tracks(planted_bed, tmp_path):
    command("export", planted_bed.folder, "--out", tmp_path)
    pairs = zip(
        load_scenarios(planted_bed.folder / "scoring"), load_scenarios(tmp_path), strict=True
    )
    times_s = np.arange(0, 360, 30)
    for mined, back in pairs:
        before_m, after_m = (
            position_at(s.targets[0].track, times_s) - s.start_m for s in (mined, back)
        )
        assert after_m == pytest.approx(before_m, abs=2)
    with pytest.raises(UserError, match="not empty"):
        command("export", planted_bed.folder, "--out", tmp_path)
