import numpy as np
import pytest
from scipy.spatial.distance import cdist
from sklearn.metrics import adjusted_rand_score, silhouette_score

from onboard.shore.testbed.grouping import clustering
from onboard.shore.testbed.grouping.clustering import (
    cluster,
    k_means,
    link,
    members,
    select,
    silhouette,
)


def labels_of(stages):
    return np.unique(stages, axis=0, return_inverse=True)[1]


@pytest.fixture
def planted():
    """Three kinds of water, two of helm, two mixes of ships and three encounters, and noise."""
    rng = np.random.default_rng(1)
    truth = np.column_stack([rng.integers(kinds, size=900) for kinds in (3, 2, 2, 3)])
    centres = np.array([[200, 1, 0, 0, 50], [900, 3, 0, 0, 400], [2000, 6, 0, 0, 900]])
    area = centres[truth[:, 0]] + rng.normal(0, [40, 0.2, 100, 1, 25], (900, 5))
    own = np.column_stack([rng.normal(3 + 30 * truth[:, 1], 1.5), rng.normal(3, 0.5, 900)])
    types = np.array([0b001, 0b011])[truth[:, 2]]
    encounters = np.array([1 << 1 | 1 << 16, 1 << 1 | 1 << 18, 1 << 3 | 1 << 17])[truth[:, 3]]
    return truth, (area, own, types, encounters)


def test_planted_clusters_are_recovered_at_every_stage(planted):
    truth, features = planted
    found = cluster(*features, seed=0)
    assert found.area.kept.tolist() == [0, 1, 4]
    assert found.own.kept.tolist() == [0]
    assert (found.stages[:, :2] == truth[:, :2]).all()
    for depth in (3, 4):
        assert adjusted_rand_score(*(labels_of(s[:, :depth]) for s in (truth, found.stages))) == 1
    assert len(members(found.stages)) == 36


def test_a_seed_fixes_a_result_that_chance_would_decide():
    rng = np.random.default_rng(2)
    features = (rng.random((300, 5)), 90 * rng.random((300, 2)), *rng.integers(8, size=(2, 300)))
    first, again, other = (cluster(*features, seed=seed).stages for seed in (7, 7, 8))
    assert (first == again).all()
    assert (first != other).any()


@pytest.mark.parametrize("count", [1, 2, 3])
def test_a_handful_of_like_situations_is_one_cluster(count):
    found = cluster(np.ones((count, 5)), np.ones((count, 2)), *np.ones((2, count), int), seed=0)
    assert not found.stages.any()
    assert not len(found.area.kept)


def test_a_feature_that_never_varies_is_never_selected():
    rng = np.random.default_rng(0)
    selection = select(np.column_stack([np.zeros(50), rng.random(50)]), 2, rng)
    assert selection.kept.tolist() == [1]
    assert np.isnan(selection.scores[0])


def test_noise_in_a_steady_course_is_not_split():
    rng = np.random.default_rng(0)
    assert not k_means(rng.random((200, 1)), rng, least_difference=2.0).any()


def test_the_silhouette_of_counted_points_agrees_with_scikit_learn():
    rng = np.random.default_rng(0)
    points, labels = rng.random((30, 2)), np.append(rng.integers(4, size=29), 9)
    counts = np.append(rng.integers(1, 5, 29), 1)
    expected = silhouette_score(points.repeat(counts, axis=0), labels.repeat(counts))
    assert silhouette(cdist(points, points), labels, counts) == pytest.approx(expected)


@pytest.mark.parametrize("sample", [2000, 6])
def test_linkage_joins_near_patterns_when_the_silhouette_gains(monkeypatch, sample):
    monkeypatch.setattr(clustering, "SAMPLE", sample)
    families = [[base | 1 << bit for bit in range(4)] for base in (0xFF0, 0xFF000)]
    labels = link(np.array([*families[0], *families[1], 0xFFF00000]))
    assert labels.tolist() == [0, 0, 0, 0, 1, 1, 1, 1, 2]


def test_linkage_never_joins_patterns_that_differ_in_a_decisive_bit():
    bits = np.array([0b110, 0b111, 0b11000, 0b111000])
    assert link(bits).tolist() == [0, 0, 1, 1]
    assert link(bits, decisive=0b1).tolist() == [1, 2, 0, 0]
