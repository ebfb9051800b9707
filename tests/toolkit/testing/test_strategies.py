import numpy as np
from hypothesis import Phase, find, given, settings
from hypothesis import strategies as st

from clustevo import testing


@given(testing.data(n_rows=5, n_columns=3))
def test_data_has_the_shape_asked_for(X):
    assert X.shape == (5, 3)
    assert X.dtype == np.float64
    assert np.isfinite(X).all()


@given(testing.partitions(n_clusters=3))
def test_partitions_use_every_label(labels):
    assert set(labels) == {0, 1, 2}


@given(testing.ensembles(n_rows=6, n_clusters=2, absent=False))
def test_ensembles_can_be_complete(ensemble):
    assert all(len(member) == 6 and set(member) == {0, 1} for member in ensemble.labels)


def test_ensembles_reach_absent_rows_and_unequal_k():
    def is_ragged(ensemble):
        return ensemble.labels.min() < 0 and np.ptp(ensemble.labels.max(axis=1)) > 0

    assert find(testing.ensembles(), is_ragged, settings=settings(phases=[Phase.generate]))


@given(testing.partitions(), st.data())
def test_only_noisy_constraints_break_their_partition(labels, data):
    def holds(constraints):
        marks = zip(constraints.pairs, constraints.must, strict=True)
        return all((labels[a] == labels[b]) == must for (a, b), must in marks)

    assert holds(data.draw(testing.satisfiable_constraints(labels)))
    assert not holds(data.draw(testing.noisy_constraints(labels)))


@given(testing.samples(4))
def test_samples_have_enough_distinct_rows(sample):
    assert len(np.unique(sample.X, axis=0)) >= 4


@given(testing.planted())
def test_planted_clusters_are_far_apart(planted):
    distances = np.linalg.norm(planted.X[:, None] - planted.X, axis=2)
    together = planted.labels[:, None] == planted.labels
    assert 10 * distances[together].max() < distances[~together].min()
