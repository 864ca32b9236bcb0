import json
import shutil
from pathlib import Path

from tests.support.testbed import command


def test_a_bed_of_the_first_release_runs_and_keeps_its_scores(tmp_path):
    folder = shutil.copytree(Path(__file__).parent / "released", tmp_path / "bed")
    earlier = (folder / "run-1.csv").read_bytes()
    scores = json.loads(command("run", folder, "--closest", 1, "--jobs", 1, "--json").stdout)
    assert scores["clusters"] == 3
    assert [result["recorded_closest_m"] for result in scores["results"]] == [350]
    assert (folder / "run-1.csv").read_bytes() == earlier
    assert "; closest 350 m)" not in (folder / "run-2.html").read_text()
    assert "3 traffic situations" in command("export", folder, "--out", tmp_path / "dnv").stdout
