import numpy as np
import pytest

from onboard.shore.evaluation import ablation
from tests.support.simulator import northbound


def test_pairing_finds_a_small_loss_among_cases_that_differ_widely():
    rng = np.random.default_rng(0)
    whole = np.column_stack(
        [np.arange(300) < 10, np.zeros(300), rng.uniform(200, 900, 300), np.full((300, 2), 4)]
    )
    arm = whole * [1, 1, 1, 1.25, 1]
    arm[:, 2] *= rng.normal(1.02, 0.02, 300)
    arm[:10, 2], arm[10:30, 1] = 9999, 1
    row = ablation.compare(arm, whole)
    assert row["time_ratio"] == pytest.approx([1.02, 1.0175, 1.0225], abs=0.002)
    assert (row["trouble_ratio"][0], row["orders_ratio"]) == (3, [1.25] * 3)
    assert 10 < row["more_trouble"][1] < 20 < row["more_trouble"][2] < 30
    assert ablation.compare(whole[50:], whole[50:])["trouble_ratio"] == [None] * 3


def test_a_stopped_run_resumes_from_its_journal(tmp_path):
    cases, journal = [northbound(run_m=150), northbound(run_m=200, name="two")], tmp_path / "runs"
    arms = {"whole": [], "other": ["planner.policy=false"]}
    ablation.sail_arms(cases[:1], arms, 1, journal)
    journal.write_text(journal.read_text().replace('"orders": 0', '"orders": 77', 1)[:-20])
    figures = ablation.sail_arms(cases, arms, 1, journal)
    assert [arm[:, 3].tolist() for arm in figures.values()] == [[77, 0], [0, 0]]
    assert journal.read_text().count("}\n") == 3
