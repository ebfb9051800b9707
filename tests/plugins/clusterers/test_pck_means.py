import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse.csgraph import connected_components
from sklearn.datasets import load_iris
from sklearn.metrics import adjusted_rand_score
from sklearn.preprocessing import scale

from clustevo import Constraints, Sample
from clustevo_plugins.clusterers.constrained import neighbourhoods
from clustevo_plugins.clusterers.constrained.mpck_means import MPCKMeans
from clustevo_plugins.clusterers.constrained.neighbourhoods import Links
from clustevo_plugins.clusterers.constrained.pck_means import PCKMeans
from shapes import blobs, marked, same_partition


def sample_of(X, **pairs):
    return Sample(X, constraints=Constraints.of(len(X), **pairs))


def labels_of(clusterer, sample, k, seed=0):
    return clusterer.cluster(sample, k, np.random.default_rng(seed))


def as_matrix(ends, votes, n_rows):
    matrix = np.zeros((n_rows, n_rows))
    np.add.at(matrix, tuple(ends.T), votes)
    return matrix + matrix.T


def closed(sample):
    """+1 for each entailed must-link, and -1 for each entailed cannot-link."""
    hints, n_rows = sample.constraints, len(sample)
    group = connected_components(as_matrix(hints.pairs, hints.must, n_rows))[1]
    together = (group[:, None] == group).astype(float)
    apart = together @ as_matrix(hints.pairs, ~hints.must, n_rows) @ together > 0
    return together - np.eye(n_rows) - apart


def links_of(sample, blind, closure="always"):
    links = Links.of(sample, blind, closure, np.random.default_rng(0))
    return as_matrix(links.ends, links.votes, len(sample))


@given(st.integers(0, 999), st.integers(1, 60))
def test_the_closure_is_that_of_matrix_products(seed, n_pairs):
    X, truth = blobs(30, seed=seed)
    sample = sample_of(X, **marked(truth, n_pairs, seed=seed)[0])
    assert np.array_equal(links_of(sample, truth), closed(sample))


def test_a_sample_of_a_large_closure_weighs_about_as_much_for_each_row(monkeypatch):
    monkeypatch.setattr(neighbourhoods, "_MOST_LINKS", 1)
    X, truth = blobs(300)
    sample = sample_of(X, **marked(truth, 3_000)[0])
    found, due = links_of(sample, truth), closed(sample)
    assert np.count_nonzero(found) < np.count_nonzero(due) / 5
    assert (found * due >= 0).all()
    assert abs(found).sum(axis=1) == pytest.approx(abs(due).sum(axis=1), rel=0.1)


def test_a_heavy_pair_keeps_its_weight_and_a_contradiction_stops_the_closure():
    X, blind = np.eye(3), np.array([0, 0, 1])
    chain = {"must_link": [(0, 1), (1, 2)]}
    assert links_of(sample_of(X, **chain, pair_weights=[5, 2]), blind)[0].tolist() == [0, 5, 2]
    assert links_of(sample_of(X, **chain, cannot_link=[(0, 2)]), blind)[0].tolist() == [0, 1, -1]


def test_pairs_that_seem_wrong_are_closed_only_on_demand():
    X, truth = blobs(200)
    sample = sample_of(X, must_link=[(row, row + 1) for row in range(20)])
    assert np.count_nonzero(links_of(sample, truth, "auto")) == 2 * 20
    assert np.count_nonzero(links_of(sample, truth, "always")) == 21 * 20


def test_seeds_are_large_neighbourhoods_far_apart():
    X = np.array([[0.0], [1], [2], [1], [2], [3], [10], [12], [50]])
    links = Links(np.empty((0, 2), int), np.empty(0), np.array([0, 0, 0, 1, 1, 1, 2, 2, 3]))
    assert links.seeds(X, 2).tolist() == [[1], [11]]
    assert links.seeds(X, 4) is None


@given(st.integers(0, 999))
def test_no_single_move_improves_pck_means(seed):
    X, truth = blobs(40, spread=4, seed=seed)
    sample = sample_of(X, **marked(truth, 30, seed=seed)[0])
    clusterer, due = PCKMeans(tolerance=0, closure="always"), closed(sample)
    start = labels_of(clusterer, Sample(X), 3, seed)
    price = sum(X[start == c].var(axis=0).sum() * (start == c).mean() for c in range(3))
    labels = labels_of(clusterer, sample, 3, seed)
    centres = np.array([X[labels == c].mean(axis=0) for c in range(3)])

    def objective(labels):
        violated = np.where(labels[:, None] == labels, due < 0, due > 0)
        return ((X - centres[labels]) ** 2).sum() + price * violated.sum() / 2

    moves = (np.where(np.arange(40) == row, c, labels) for row in range(40) for c in range(3))
    assert min(map(objective, moves)) >= objective(labels) * (1 - 1e-3)


def test_on_iris_the_closure_gains_and_so_does_the_metric():
    X, truth = load_iris(return_X_y=True)
    samples = [sample_of(scale(X), **marked(truth, 150, seed=seed)[0]) for seed in range(8)]
    plain, with_closure, with_metric = (
        np.mean([adjusted_rand_score(truth, labels_of(clusterer, each, 3)) for each in samples])
        for clusterer in (PCKMeans(closure="never"), PCKMeans(), MPCKMeans())
    )
    assert plain + 0.05 < with_closure < with_metric - 0.03


def test_mpck_means_learns_that_the_wide_column_is_noise():
    rng, truth = np.random.default_rng(0), np.arange(200) % 2
    X = np.column_stack([truth + rng.normal(0, 0.1, 200), rng.normal(0, 2, 200)])
    sample = sample_of(X, **marked(truth, 200)[0])
    fit = MPCKMeans(closure="always").fit_model(sample, 2, rng)
    assert same_partition(fit.labels, truth)
    assert same_partition(fit.model.predict(X), truth)
    # With no pair violated, the paper's metric is the inverse of the variance within clusters.
    within = (X[::2].var(axis=0) + X[1::2].var(axis=0)) / 2
    assert np.diag(fit.model.axes) ** 2 == pytest.approx(1 / within)
