"""Laplacian-score selection, and the paper's four stages of clustering."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.spatial.distance import cdist, pdist, squareform
from sklearn.cluster import KMeans
from sklearn.neighbors import kneighbors_graph

from onboard.geo import Array
from onboard.shore.testbed.features import NEVER_MIXED

AREA_FEATURES_KEPT = 3
MOST_MEANS = 6
NEIGHBOURS = 10
MOST_BITS_APART = 3  # what one more target adds; a wider cluster has no member that stands for it
# Silhouettes and linkage cost the square of their input, so they see at most this many points.
SAMPLE = 2000
FITTED = 50_000
# A silhouette cannot say "one cluster", and would split steady ships by their instruments' noise.
LEAST_DIFFERENCE = np.array([2.0, 0.5])  # in the units of OWN_FEATURES


@dataclass(frozen=True, slots=True)
class Selection:
    scores: Array  # lower is better; NaN for a feature that never varies
    kept: Array


@dataclass(frozen=True, slots=True)
class Clustering:
    """`stages` has a column for each stage: the situation's cluster within the one before."""

    area: Selection
    own: Selection
    stages: Array


def cluster(area: Array, own: Array, types: Array, encounters: Array, seed: int) -> Clustering:
    """The first two stages number their clusters from least to most, the others by frequency."""
    rng = np.random.default_rng(seed)
    by_area, by_own = select(area, AREA_FEATURES_KEPT, rng), select(own, 1, rng)
    steps: list[Callable[[Array], Array]] = [
        lambda rows: k_means(_standard(area[rows][:, by_area.kept]), rng),
        lambda rows: k_means(own[rows][:, by_own.kept], rng, LEAST_DIFFERENCE[by_own.kept].sum()),
        lambda rows: link(types[rows]),
        lambda rows: link(encounters[rows], NEVER_MIXED),
    ]
    stages = np.zeros((len(area), len(steps)), np.int64)
    for stage, step in enumerate(steps):
        for rows in members(stages):
            stages[rows, stage] = step(rows)
    return Clustering(by_area, by_own, stages)


def members(stages: Array) -> list[Array]:
    """The situations of each cluster, in the order of the tree."""
    order = np.lexsort(stages.T[::-1])
    return np.split(order, np.flatnonzero(np.diff(stages[order], axis=0).any(axis=1)) + 1)


def select(features: Array, wanted: int, rng: np.random.Generator) -> Selection:
    """The features that best keep neighbours together, by He, Cai and Niyogi's Laplacian score."""
    sample = features[rng.permutation(len(features))[:SAMPLE]]
    varied = np.flatnonzero(np.ptp(sample, axis=0) > 1e-6)
    scores = np.full(features.shape[1], np.nan)
    if len(varied):
        points = _standard(sample[:, varied])
        graph = kneighbors_graph(points, min(NEIGHBOURS, len(points) - 1)).tocoo()
        a, b = np.append(graph.row, graph.col), np.append(graph.col, graph.row)
        squares = (points[a] - points[b]) ** 2
        weight = np.exp(-squares.sum(axis=1))
        spread = (points[a] - np.average(points[a], axis=0, weights=weight)) ** 2
        scores[varied] = (weight @ squares / 2) / (weight @ spread)
    return Selection(scores, np.sort(varied[np.argsort(scores[varied], kind="stable")[:wanted]]))


def silhouette(distance: Array, labels: Array, counts: Array) -> float:
    """The mean silhouette of points that each occur `counts` times. A lone point scores 0."""
    order = np.argsort(labels, kind="stable")
    _, starts, cluster_of = np.unique(labels[order], return_index=True, return_inverse=True)
    counts, points = counts[order], np.arange(len(order))
    totals = np.add.reduceat(distance[np.ix_(order, order)] * counts, starts, axis=1)
    sizes = np.add.reduceat(counts, starts)
    others = sizes[cluster_of] - 1
    within = totals[points, cluster_of] / np.maximum(others, 1)
    totals[points, cluster_of] = np.inf
    beyond = (totals / sizes).min(axis=1)
    scores = (beyond - within) / np.maximum(np.maximum(within, beyond), 1e-12)
    return float(np.average(np.where(others > 0, scores, 0), weights=counts))


def k_means(points: Array, rng: np.random.Generator, least_difference: float = 0.0) -> Array:
    """K-means with the k of the best silhouette."""
    if not points.size:
        return np.zeros(len(points), np.int64)
    fitted = points[rng.permutation(len(points))[:FITTED]]
    sample = fitted[:SAMPLE]
    distance, once = cdist(sample, sample), np.ones(len(sample))
    best, centres = 0.0, sample[:1]
    for k in range(2, min(MOST_MEANS, len(np.unique(sample.round(6), axis=0))) + 1):
        model = KMeans(k, n_init=4, random_state=rng.integers(2**31)).fit(fitted)
        labels = model.labels_[:SAMPLE]
        if pdist(model.cluster_centers_).min() < least_difference or np.ptp(labels) == 0:
            continue
        if (score := silhouette(distance, labels, once)) > best:
            best, centres = score, model.cluster_centers_
    return cdist(points, centres[np.argsort(centres.sum(axis=1))]).argmin(axis=1)


def link(bits: Array, decisive: int = 0) -> Array:
    """Complete linkage of logical arrays by Hamming distance, cut at the best silhouette.

    Arrays that differ in a `decisive` bit never share a cluster.
    """

    def hamming(a: Array, b: Array) -> tuple[Array, Array]:
        differing = a[:, None] ^ b
        distance = np.bitwise_count(differing).astype(float)
        return distance, np.where(differing & decisive, MOST_BITS_APART + 1, distance)

    patterns, pattern_of, counts = np.unique(bits, return_inverse=True, return_counts=True)
    labels = np.arange(len(patterns))
    order = np.argsort(-counts, kind="stable")
    common, rare = order[:SAMPLE], order[SAMPLE:]
    if len(common) > 2:
        distance, barred = hamming(patterns[common], patterns[common])
        tree = linkage(squareform(barred), "complete")
        # Distances tie, so only a cut at a whole height is the same whatever the input's order.
        heights = np.unique([0, *tree[:, 2]])[:-1]
        cuts = {h: fcluster(tree, h, "distance") for h in heights[heights <= MOST_BITS_APART]}
        height = max(cuts, key=lambda h: silhouette(distance, cuts[h], counts[common]))
        labels[common] = len(patterns) + cuts[height]
        for batch in np.array_split(rare, len(rare) // SAMPLE + 1) if height else ():
            _, away = hamming(patterns[batch], patterns[common])
            joins = away.min(axis=1) <= height
            labels[batch[joins]] = labels[common[away.argmin(axis=1)[joins]]]
    _, first, cluster_of = np.unique(labels, return_index=True, return_inverse=True)
    rank = np.argsort(np.lexsort((first, -np.bincount(cluster_of, counts))))
    return rank[cluster_of][pattern_of]


def _standard(features: Array) -> Array:
    return (features - features.mean(axis=0)) / features.std(axis=0)
