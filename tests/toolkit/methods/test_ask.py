import pickle

import numpy as np
import pandas as pd
import pytest

from clustevo import ConstrainedClustering, InputError, RobustClustering, ask
from shapes import blobs, same_partition

X, BLOB = blobs(160, k=4)


def oracle(classes, asked=None):
    def answer(first, second):
        if asked is not None:
            asked.append(frozenset((first, second)))
        return classes[first] == classes[second]

    return answer


def test_suggestions_look_inside_a_cluster_that_holds_two_blobs():
    model = RobustClustering(2, random_state=0).fit(X)
    first, second = model.suggest(10).T
    assert ((model.labels_[first] == model.labels_[second]) & (BLOB[first] != BLOB[second])).any()


def test_answers_join_clusters_however_far_apart():
    model = ask(RobustClustering(random_state=0), X, oracle(BLOB % 2), 30)
    assert same_partition(model.labels_, BLOB % 2)


def test_answers_split_a_cluster_with_no_gap():
    cloud = np.random.default_rng(0).uniform(size=(300, 2))
    half = cloud[:, 0] > 0.5
    model = ask(RobustClustering(random_state=0), cloud, oracle(half), 40, round_size=20)
    assert model.n_clusters_ == 2
    assert max(np.mean(model.labels_ == half), np.mean(model.labels_ != half)) > 0.9


def test_no_pair_is_asked_twice_and_a_second_call_goes_on():
    asked, frame = [], pd.DataFrame(X, index=np.arange(160)[::-1])
    known = np.where(np.arange(160) < 4, np.array(list("wxyz"))[BLOB], "")

    def unsure(first, second):
        same = oracle(BLOB, asked)(first, second)
        return None if len(asked) % 3 == 0 else same

    model = ConstrainedClustering(4, random_state=0)
    assert ask(model, frame, unsure, 9, round_size=4, partial_labels=known) is model
    assert len(set(asked)) == len(asked) == 9 and len(model.constraints_) == 6
    ask(model, frame, oracle(BLOB), 4)
    assert len(model.constraints_) == 10 and set(known[:4]) <= set(model.cluster_names_)
    assert not model.constraints_.violated(BLOB).any()


def test_answers_outlast_an_interruption_and_the_kept_work_does_not():
    replies = iter([True, False, "no"])
    model = RobustClustering(4, random_state=0)
    with pytest.raises(InputError, match="must return True, False or None, not 'no'"):
        ask(model, X, lambda *_: next(replies), 10)
    assert model.constraints_.must.tolist() == [True, False]
    assert len(pickle.loads(pickle.dumps(model)).fit(X[:50]).labels_) == 50


def test_asking_ends_when_the_pairs_run_out():
    asked = []
    ask(ConstrainedClustering(2, random_state=0), X[:5], oracle(BLOB % 2, asked), 100)
    assert len(asked) == 10
