import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from benchmarks.plain_cvqe import cvqe
from clustevo import Constraints, Sample, UnmetConstraintsError, create
from shapes import blobs, column, marked, same_partition

SOFT = ["cvqe", "lcvqe", "pck-means", "constrained-gmm"]


def sample_of(X, **pairs):
    return Sample(X, constraints=Constraints.of(len(X), **pairs))


def labels_of(name, sample, k, seed=0, **parameters):
    return create("clusterer", name, **parameters).cluster(sample, k, np.random.default_rng(seed))


@pytest.mark.parametrize("assignment", ["pairs", "sequential"])
@given(seed=st.integers(0, 999), k=st.integers(2, 5), iterations=st.sampled_from([1, 2, 30]))
def test_cvqe_agrees_with_a_plain_transcription(assignment, seed, k, iterations):
    X, truth = blobs(50, 3, k, spread=5, seed=seed)
    sample = sample_of(X, **marked(truth, 60, flip=0.2, seed=seed)[0])
    masks, hints = np.random.default_rng(seed).random((3, 60)) < 0.7, sample.constraints
    expected = [
        cvqe(X, X[:k], hints.pairs[m], hints.must[m], assignment, iterations) for m in masks
    ]
    assume(all(len(set(labels)) == k for labels in expected))
    clusterer = create("clusterer", "cvqe", assignment=assignment, max_iterations=iterations)
    assert np.array_equal(clusterer.bind_centres(sample, X[:k])(masks), expected)


@pytest.mark.parametrize(
    ("pairs", "expected"),
    [
        # Apart: 1 + 0 + (100 + 81) / 2. Together at the far centre: 81 + 0, which is least.
        ({"must_link": [(1, 3)]}, [0, 1, 1, 1]),
        # The row farther from the shared centre leaves for the next.
        ({"cannot_link": [(2, 3)]}, [0, 0, 0, 1]),
        # At a small weight, the violation is the cheaper.
        ({"must_link": [(1, 3)], "pair_weights": [0.5]}, [0, 0, 1, 1]),
    ],
)
def test_one_step_of_lcvqe_worked_by_hand(pairs, expected):
    lcvqe = create("clusterer", "lcvqe", max_iterations=1)
    decode = lcvqe.bind_centres(sample_of(column(0, 1, 8, 10), **pairs), column(0, 10))
    assert decode(np.ones((1, 1), bool))[0].tolist() == expected


@pytest.mark.parametrize("name", SOFT)
def test_constraints_lower_the_violations(name):
    X, truth = blobs(200, spread=5)
    sample = sample_of(X, **marked(truth, 200)[0])
    blind, guided = (labels_of(name, each, 3) for each in (Sample(X), sample))
    assert (
        sample.constraints.violated(guided).sum() < 0.8 * sample.constraints.violated(blind).sum()
    )


@pytest.mark.parametrize("groups", [[0, 0, 1, 1], [0, 1, 0, 1], [0, 1, 1, 0]])
def test_constrained_spectral_joins_the_blobs_that_noisy_pairs_ask_for(groups):
    X, blob = blobs(400, k=4)
    wanted = np.array(groups)[blob]
    sample = sample_of(X, **marked(wanted, 150, flip=0.1)[0])
    assert same_partition(labels_of("constrained-spectral", sample, 2), wanted)


@given(st.integers(0, 999))
def test_cop_kmeans_breaks_no_constraint(seed):
    X, truth = blobs(60, spread=4, seed=seed)
    sample = sample_of(X, **marked(truth, 40, seed=seed)[0])
    assert not sample.constraints.violated(labels_of("cop-kmeans", sample, 3, seed)).any()


def test_cop_kmeans_counts_its_failed_attempts():
    triangle = sample_of(column(0, 1, 2, 3), cannot_link=[(0, 1), (1, 2), (0, 2)])
    with pytest.raises(UnmetConstraintsError, match="not found in 7 attempts") as caught:
        labels_of("cop-kmeans", triangle, 2, max_attempts=7)
    assert len(caught.value.failures) == 7
