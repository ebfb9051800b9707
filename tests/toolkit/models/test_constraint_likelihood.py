import numpy as np
import pytest
from scipy.stats import chi2_contingency

from clustevo import Constraints, Evidence
from clustevo.models.constraint_likelihood import ConstraintLikelihood
from clustevo_plugins.fitness.constraints import ConstraintsMet

TRUTH = np.arange(600) % 3
FINE = np.arange(600) % 30
MERGED = TRUTH.clip(max=1)


def ratios(hints, *partitions):
    return ConstraintLikelihood.of(hints).log_ratios(np.array(partitions))


def drawn(n_must, n_cannot, seed=0, first_rows=range(600)):
    rng = np.random.default_rng(seed)
    pairs = np.column_stack([rng.choice(first_rows, 5000), rng.integers(600, size=5000)])
    pairs = pairs[np.sort(np.unique(np.sort(pairs), axis=0, return_index=True)[1])]
    same = TRUTH[pairs[:, 0]] == TRUTH[pairs[:, 1]]
    must = pairs[same & (pairs[:, 0] != pairs[:, 1])]
    return Constraints.of(600, must[:n_must], pairs[~same][:n_cannot])


def blurred(labels, seed=0):
    rng = np.random.default_rng(seed)
    return np.where(rng.random(600) < 0.1, rng.permutation(labels), labels)


def test_many_pairs_of_both_kinds_give_the_g_test():
    hints, labels = drawn(500, 900), blurred(TRUTH)
    broken = hints.violated(labels)
    table = np.bincount(2 * hints.must + (broken != hints.must)).reshape(2, 2)
    g = chi2_contingency(table, correction=False, lambda_="log-likelihood").statistic
    assert ratios(hints, labels) == pytest.approx([g / 2 - 25 * broken.mean()], rel=2e-3)


@pytest.mark.parametrize("counts", [(100, 0), (0, 100), (97, 3), (3, 97), (50, 50)])
def test_whatever_the_mix_neither_many_clusters_nor_few_win(counts):
    for seed in range(5):
        rivals = blurred(FINE, seed), blurred(MERGED, seed), np.zeros(600, int), np.arange(600)
        right, *wrong = ratios(drawn(*counts, seed), blurred(TRUTH, seed), *rivals)
        assert right > max(wrong)


def test_pairs_about_one_class_say_nothing_of_the_others():
    hints = drawn(200, 400, first_rows=np.flatnonzero(TRUTH == 0))
    scores = ratios(hints, TRUTH, MERGED, np.where(TRUTH == 0, 0, FINE))
    assert scores.min() > 100 and np.ptp(scores) < 1


def test_a_heavy_wrong_pair_counts_as_one():
    heavy, light = (Constraints.of(600, [(0, 1)], pair_weights=[w]) for w in (100, 1))
    assert ratios(heavy, TRUTH) == ratios(light, TRUTH)


def test_partial_labels_prefer_their_own_classes():
    hints = Constraints.of(600, partial_labels=np.where(np.arange(600) < 12, TRUTH, -1))
    right, *wrong = ratios(hints, TRUTH, MERGED, FINE, np.zeros(600, int))
    assert right > max(wrong) + 3


def test_hints_follow_their_rows_to_the_representatives():
    hints = drawn(20, 20)
    moved = ConstraintLikelihood.of(hints, np.arange(600) % 30).log_ratios(TRUTH[None, :30])
    assert moved == pytest.approx(ratios(hints, TRUTH))


def test_the_fitness_function_is_zero_without_hints_and_lower_for_the_truth():
    assert ConstraintsMet().bind(Evidence())(np.array([TRUTH, FINE])) == pytest.approx([0, 0])
    costs = ConstraintsMet().bind(Evidence(constraints=drawn(20, 20)))(np.array([TRUTH, FINE]))
    assert costs[0] < costs[1]
