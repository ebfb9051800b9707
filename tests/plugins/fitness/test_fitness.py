import itertools

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import entropy
from sklearn.metrics import adjusted_rand_score, davies_bouldin_score

from clustevo import Constraints, Evidence, InputError, available, create
from clustevo.models.constraint_likelihood import ConstraintLikelihood
from clustevo.testing import ensembles, partitions
from shapes import blobs, column, marked


def costs(name, candidates, **evidence):
    return create("fitness", name).bind(Evidence(**evidence))(np.atleast_2d(candidates))


@given(st.integers(0, 999), st.sampled_from([1, 5, 63, 64, 65, 200]))
def test_hamming_is_the_papers_formula_for_two_clusters(seed, n_rows):
    members, candidates = np.random.default_rng(seed).integers(2, size=(2, 6, n_rows))
    differ = (candidates[:, None] != members).sum(axis=2)
    expected = np.minimum(differ, n_rows - differ).mean(axis=1)
    assert costs("hamming", candidates, ensemble=members) == pytest.approx(expected)


@given(ensembles(n_rows=7), partitions(n_rows=7))
def test_hamming_is_brute_force_over_permutations(ensemble, candidate):
    n_labels = max(candidate.max(), ensemble.labels.max()) + 1
    renamed = np.array(list(itertools.permutations(range(n_labels))))[:, candidate]
    distances = [
        (renamed != member)[:, member >= 0].mean(axis=1).min() * 7 for member in ensemble.labels
    ]
    expected = np.average(distances, weights=ensemble.weights)
    assert costs("hamming", candidate, ensemble=ensemble) == pytest.approx([expected])


@given(ensembles(n_rows=12), partitions(n_rows=12))
def test_ari_agrees_with_scikit_learn(ensemble, candidate):
    scores = [adjusted_rand_score(m[m >= 0], candidate[m >= 0]) for m in ensemble.labels]
    expected = 1 - np.average(scores, weights=ensemble.weights)
    assert costs("ari", candidate, ensemble=ensemble) == pytest.approx([expected])


@given(st.integers(0, 999), st.integers(2, 8).flatmap(lambda k: partitions(20, k)))
def test_davies_bouldin_agrees_with_scikit_learn(seed, labels):
    X = np.random.default_rng(seed).normal(size=(20, 3))
    expected = davies_bouldin_score(X, labels)
    assert costs("davies-bouldin", labels, X=X) == pytest.approx([expected], rel=1e-5)


def test_radius_worked_by_hand():
    # The means are 2, 11 and 30, and the farthest members lie 3, 1 and 0 from them.
    assert costs("radius", [0, 0, 0, 1, 1, 2], X=column(0, 1, 5, 10, 12, 30)) == pytest.approx(
        4 / 3
    )


@given(partitions(n_rows=30, n_clusters=3))
def test_likelihood_is_that_of_one_shrunk_covariance(labels):
    X, truth = blobs(30, 4, spread=3)
    hints = Constraints.of(30, **marked(truth, 20)[0])
    total = np.cov(X.T, bias=True)
    within = np.cov((X - [X[labels == label].mean(axis=0) for label in labels]).T, bias=True)
    volumes = [
        np.linalg.det(0.7 * s + 0.3 * total.trace() / 4 * np.eye(4)) for s in (within, total)
    ]
    expected = np.log(volumes[0] / volumes[1]) / 1.4 + entropy(np.bincount(labels))
    expected -= ConstraintLikelihood.of(hints).log_ratios(labels[None])[0] / 30
    assert costs("likelihood", labels, X=X, constraints=hints) == pytest.approx([expected])


@pytest.mark.parametrize("name", sorted(set(available("fitness")) - {"constraints"}))
def test_missing_evidence_is_named_at_bind(name):
    with pytest.raises(InputError, match=f"'{name}' needs"):
        create("fitness", name).bind(Evidence())
