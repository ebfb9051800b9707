"""Each criterion against an example worked by hand, or an independent implementation."""

from math import asinh, log, sqrt, tanh

import numpy as np
import pytest
from scipy.stats import multivariate_normal
from sklearn.metrics import adjusted_rand_score

from clustevo import Evidence, Sample, create
from shapes import column

LINE, HALVES = column(0, 1, 2, 10, 12, 14), [0, 0, 0, 1, 1, 1]


def merit(name, labels, evidence, **parameters):
    return -create("fitness", name, **parameters).bind(evidence)(np.array([labels]))[0]


def test_stability_averages_jaccard_indices_over_the_replicates():
    evidence = Evidence(ensemble=[[0, 1, 0, 1, 0, 1]], replicates=[HALVES, [0, 0, 1, 1, 1, -1]])
    # In the second replicate the halves come back as 2 of 3 rows, and as 2 rows among 3.
    assert merit("stability", HALVES, evidence) == pytest.approx((1 + 2 / 3) / 2 * (1 - 1 / 9))


def test_agreement_takes_the_member_that_agrees_best():
    evidence = Evidence(ensemble=[[0, 1, 0, 1, 0, 1], [0, 0, 1, 1, 1, 1]])
    assert merit("agreement", HALVES, evidence) == pytest.approx((2 / 3 + 3 / 4) / 2 * (1 - 1 / 9))


def test_reproducibility_is_the_mean_adjusted_rand_index():
    replicates = [[0, 0, 1, 1, 1, 1], [0, 1, 0, 1, 1, 1]]
    expected = np.mean([adjusted_rand_score(HALVES, each) for each in replicates])
    evidence = Evidence(ensemble=[HALVES], replicates=replicates)
    assert merit("reproducibility", HALVES, evidence) == pytest.approx(expected)


def test_valley_compares_the_border_with_the_spacing():
    # Rows are 1 and 2 from their nearest others, and the halves are 8 apart.
    expected = (tanh(log(8 / 1)) + tanh(log(8 / 2))) / 2
    assert merit("valley", HALVES, Evidence(LINE), n_neighbours=1) == pytest.approx(expected)


def test_isolation_compares_the_gap_with_the_widest_step():
    # The gap of 2.2 is clear of the left half's steps of 1, but only 10% above the right's of 2.
    near = Evidence(column(0, 1, 2, 4.2, 6.2, 8.2))
    expected = (1 + log(1.1) / 0.25) / 2 * (1 - 1 / sqrt(3))
    assert merit("isolation", HALVES, near) == pytest.approx(expected)
    assert merit("isolation", [0, 1, 0, 1, 0, 1], near) == 0


def test_separation_compares_the_gap_with_the_usual_step():
    # The left steps are 1 and 4: in logs, a mean and a deviation of log 2. The right's are both 4.
    uneven = Evidence(column(0, 1, 5, 13, 17, 21))
    excesses = log(8) - log(2) - 1.5 * log(2), log(8) - log(4)
    expected = np.tanh(2.5 * np.array(excesses)).mean() * (1 - 1 / sqrt(3))
    assert merit("separation", HALVES, uneven) == pytest.approx(expected)


def test_balance_and_parsimony_see_the_sizes():
    labels = [0, 0, 0, 0, 1, 2]
    entropy = -(4 / 6 * log(4 / 6) + 2 / 6 * log(1 / 6))
    assert merit("balance", labels, Evidence(LINE)) == pytest.approx(entropy / log(3))
    assert merit("parsimony", labels, Evidence(LINE)) == pytest.approx(-log(3))


def test_modularity_and_conductance_agree_with_their_sums_over_the_matrix():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(60, 2))
    labels, weights = (X > 0).sum(axis=1), Sample(X).network(10).links().toarray()
    degrees, same = weights.sum(axis=1), labels[:, None] == labels
    modularity = ((weights - np.outer(degrees, degrees) / degrees.sum()) * same).sum()
    assert merit("modularity", labels, Evidence(X)) == pytest.approx(
        modularity / degrees.sum(), abs=1e-5
    )
    leaks = [(weights * ~same)[labels == c].sum() / degrees[labels == c].sum() for c in range(3)]
    assert merit("conductance", labels, Evidence(X)) == pytest.approx(
        -log(max(leaks) + 0.003), abs=1e-5
    )


def test_shape_counts_rows_that_are_nearer_another_mean():
    # A chain has its mean at 5, so its last row is nearer the pair's mean at 14.25.
    X, labels = column(*range(11), 14, 14.5), [0] * 11 + [1] * 2
    assert merit("shape", labels, Evidence(X), n_neighbours=1) == pytest.approx(1 / 13)


def test_gaussian_gain_agrees_with_scipy_s_densities():
    rng, labels = np.random.default_rng(0), np.arange(400) % 2
    X = rng.normal(size=(400, 2)) + 5 * labels[:, None]
    residuals = X - np.array([X[labels == c].mean(axis=0) for c in (0, 1)])[labels]
    one, two = (
        multivariate_normal(rows.mean(axis=0), np.cov(rows.T, bias=True)).logpdf(rows).mean()
        for rows in (X, residuals)
    )
    expected = asinh(two + log(1 / 2) - one - 3 * log(400) / 2 / 400)
    assert merit("gaussian-gain", labels, Evidence(X)) == pytest.approx(expected, abs=1e-3)
