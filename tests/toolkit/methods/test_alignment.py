import itertools

import numpy as np
import pytest

from clustevo import InputError
from clustevo.methods.alignment import Reference, align


def aligned(before, after):
    ids, alignment = align(np.array(after), Reference.of(before, None, len(after), ""))
    return ids[after].tolist(), alignment


@pytest.mark.parametrize("seed", range(5))
def test_no_numbering_keeps_more_rows(seed):
    rng = np.random.default_rng(seed)
    before = rng.integers(4, size=80)
    after = np.where(rng.random(80) < 0.4, rng.integers(4, size=80), rng.permutation(4)[before])
    best = max((np.array(ids)[after] == before).sum() for ids in itertools.permutations(range(4)))
    labels, alignment = aligned(before, after)
    assert (labels == before).sum() == best
    assert alignment.moved.tolist() == np.flatnonzero(labels != before).tolist()


def test_a_merge_retires_an_id_and_renumbers_no_other_cluster():
    labels, alignment = aligned([0, 0, 0, 1, 1, 2, 2], [1, 1, 1, 1, 1, 0, 0])
    assert labels == [0, 0, 0, 0, 0, 2, 2]
    assert (alignment.merged, alignment.split, alignment.retired) == ({0: (0, 1)}, {}, (1,))
    assert alignment.flows[1] == {"before": 1, "after": 0, "rows": 2}


def test_the_larger_part_of_a_split_keeps_the_id():
    labels, alignment = aligned([5, 5, 5, 5, 5, 2, 2], [0, 0, 1, 1, 1, 2, 2])
    assert labels == [6, 6, 5, 5, 5, 2, 2]
    assert (alignment.split, alignment.merged, alignment.new) == ({5: (5, 6)}, {}, (6,))


def test_a_stray_row_hands_no_id_to_an_unrelated_cluster():
    before = [0] * 20 + [1] * 10 + [-1] * 9
    labels, alignment = aligned(before, [0] * 29 + [1] * 10)
    assert (set(labels), alignment.retired, alignment.unplaced.tolist()) == ({0, 2}, (1,), [0, 9])


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ("out/run.clustevo", "clustevo.load"),
        ([0, 1], "each of the 3 rows"),
        ([0.5, 1, 1], "whole number"),
        ([-1, -1, -1], "no row"),
    ],
)
def test_what_cannot_be_aligned_to_is_named(given, message):
    with pytest.raises(InputError, match=message):
        aligned(given, [0, 0, 1])
