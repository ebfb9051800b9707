import itertools
import tracemalloc

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from clustevo import Evidence, InputError, consensus, create
from shapes import same_partition


def test_identical_members_give_their_partition_with_full_confidence():
    member = [0] * 90 + [1] * 10
    result = consensus([member] * 10, 2, random_state=0)
    assert (result.labels.tolist(), result.cost) == (member, 0)
    assert result.confidence.tolist() == [1] * 100


def test_there_are_exactly_k_clusters_where_a_vote_would_give_fewer():
    assert len(set(consensus([[0, 0, 1, 2], [0, 2, 1, 1], [0, 0, 1, 1]], 3).labels)) == 3


@given(st.integers(0, 999))
def test_the_members_order_and_labels_change_nothing(seed):
    rng = np.random.default_rng(seed)
    members = rng.integers(3, size=(5, 12))
    renamed = [rng.permutation(3)[member] + 7 for member in rng.permutation(members)]
    first, second = (consensus(each, 3, random_state=0) for each in (members, renamed))
    assert first.labels.tolist() == second.labels.tolist()


@pytest.mark.parametrize("absent", [np.nan, None, -1, ""])
def test_text_labels_and_absences_make_no_extra_cluster(absent):
    members = [["a", "a", absent, "b", "b"], [absent, "x", "x", "y", absent], [1, 1, 1, absent, 2]]
    assert consensus(members).labels.tolist() == [0, 0, 0, 1, 1]


@pytest.mark.parametrize("seed", range(5))
def test_the_cost_is_the_least_that_brute_force_finds(seed):
    members = np.random.default_rng(seed).integers(2, size=(7, 10))
    every = np.array(list(itertools.product(range(2), repeat=10)))[1:-1]
    least = create("fitness", "hamming").bind(Evidence(ensemble=members))(every).min()
    assert consensus(members, 2, random_state=0).cost == pytest.approx(least)


def test_poor_members_of_unequal_k_add_up_to_the_truth():
    rng, truth = np.random.default_rng(0), np.arange(500) % 4
    members = [
        np.where(rng.random(500) < 0.4, rng.integers(-1, k, 500), truth) for k in [4, 6] * 15
    ]
    assert same_partition(consensus(members, 4, random_state=0).labels, truth)


def test_weights_can_outvote_a_majority():
    members = [[0, 0, 1, 1], [0, 0, 1, 1], [0, 1, 1, 1]]
    assert consensus(members, weights=[1, 1, 3]).labels.tolist() == [0, 1, 1, 1]


@pytest.mark.parametrize("method", ["median", "co-association", "mcla", "hbgf"])
def test_many_rows_need_no_square_matrix(method):
    members = np.random.default_rng(0).integers(3, size=(2, 40_000))
    tracemalloc.start()
    consensus(members, 3, method=method, random_state=0)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 40_000**2 / 8  # Less than even one bit a pair.


@pytest.mark.parametrize(
    ("members", "k", "cause"),
    [
        ([[0, 1, 1], [0, 1]], 2, "Member 1 labels 2 rows"),
        ([[0, -1, 1], [0, -1, 1]], 2, "No member labels row 1"),
        ([[0, 1]], 3, "3 clusters from 2 rows"),
    ],
)
def test_bad_members_are_named(members, k, cause):
    with pytest.raises(InputError, match=cause):
        consensus(members, k)


def test_a_large_ensemble_gives_the_vote_of_its_members_and_keeps_a_rare_cluster():
    rng, truth = np.random.default_rng(0), np.arange(50_000) % 3
    shape = (21, len(truth))
    members = np.where(rng.random(shape) < 0.5, rng.integers(-1, 3, shape), truth)
    members[:, 1] = 3  # The rows that are tried first, for the number of labels, miss this one.
    tally = (members[:, :, None] == np.arange(4)).sum(axis=0)
    clear = (tally == tally.max(axis=1, keepdims=True)).sum(axis=1) == 1
    result = consensus(members, 4, random_state=0)
    assert same_partition(result.labels[clear], tally.argmax(axis=1)[clear])
    assert result.confidence == pytest.approx(tally.max(axis=1) / tally.sum(axis=1))
