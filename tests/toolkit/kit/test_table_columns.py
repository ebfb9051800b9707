import numpy as np
import pytest
from scipy import stats
from scipy.stats.contingency import association, crosstab

from clustevo.kit.dependence import Dependence, related_columns
from clustevo.kit.discrete import spread_ties
from clustevo.kit.margins import bell_shaped, normal_scores, straightened
from shapes import blobs

X, TRUTH = blobs(600)


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def test_the_strength_of_an_association_is_cramers_v(rng):
    noisy = np.where(rng.random(600) < 0.5, TRUTH, rng.integers(0, 3, 600))
    found = Dependence.of(np.c_[np.eye(3)[TRUTH], np.eye(3)[noisy]])
    assert [len(each) for each in found.variables] == [3, 3]
    assert found.strongest == pytest.approx(association(crosstab(TRUTH, noisy).count), abs=0.01)


def test_independent_flips_years_categories_and_zeros_are_left_out(rng):
    amounts = rng.lognormal(size=600) * rng.integers(0, 2, 600)
    unrelated = rng.integers(0, 2, 600), rng.integers(2007, 2012, 600), amounts
    table = np.column_stack([X, *unrelated, np.eye(5)[rng.integers(0, 5, 600)]])
    assert related_columns(table).tolist() == [0, 1]
    assert related_columns(table[:, 2:]).tolist() == list(range(8))


def test_a_dependence_without_a_trend_counts(rng):
    size = rng.normal(size=300)
    assert related_columns(np.c_[size, abs(size) > 0.7]).tolist() == [0, 1]


def test_only_coarse_rounding_is_spread_and_no_further_than_its_step(rng):
    fine = X.round(1)
    assert spread_ties(fine, rng) is fine
    coarse = np.c_[(X / 3).round(), TRUTH == 0]
    moved = abs(spread_ties(coarse, rng) - coarse).max(axis=0)
    assert moved == pytest.approx([0.5, 0.5, 0], abs=0.01)


def test_normal_scores_keep_the_order_and_break_ties_independently(rng):
    ratings = rng.integers(1, 3, (1000, 2)).astype(float)
    ratings[:, 1] = 1
    scores = normal_scores(ratings, rng)
    assert scores[ratings[:, 0] == 1, 0].max() < scores[ratings[:, 0] == 2, 0].min()
    assert abs(np.corrcoef(scores.T)[0, 1]) < 0.1
    assert stats.kstest(scores[:, 1], "norm").statistic < 0.001


def test_margins_become_bells_but_keep_a_valley(rng):
    amounts = rng.lognormal(size=1000)
    margins = np.c_[amounts, -amounts, rng.beta(0.5, 0.5, 1000), rng.standard_t(2, 1000)]
    assert stats.kstest(bell_shaped(margins), "norm").statistic.max() < 0.06
    two = bell_shaped(rng.normal(np.tile([0, 8], 500))[:, None])
    assert (abs(two) < 0.3).mean() < 0.02


def test_a_curve_is_straightened_and_clusters_are_not(rng):
    along, scatter = rng.normal(size=(2, 500))
    straight = straightened(stats.zscore(np.c_[along, along**2 + scatter / 3]))
    assert np.corrcoef(straight[:, 1], scatter)[0, 1] > 0.98
    steps = stats.zscore(rng.normal(size=(600, 2)) + np.outer(TRUTH == 0, [3, 12]))
    assert straightened(steps) is steps
