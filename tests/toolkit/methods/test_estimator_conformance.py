import pickle

import numpy as np
import pandas as pd
import polars as pl
import pytest
import sklearn
from sklearn.base import clone
from sklearn.datasets import make_blobs
from sklearn.metrics import adjusted_rand_score
from sklearn.model_selection import GridSearchCV, KFold, cross_validate
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks

from clustevo import ConstrainedClustering, RobustClustering

# Whole numbers, so that every dtype holds the same data.
X, TRUTH = make_blobs(60, centers=[[30, 30], [90, 30], [30, 90]], cluster_std=4, random_state=0)
X = X.round()
PAIRS = {"must_link": [(0, 1)], "cannot_link": [(2, 3), (4, 5)]}


@pytest.fixture(params=[RobustClustering, ConstrainedClustering])
def model(request):
    return request.param(3, random_state=0)


# test_front_end.py has the counterparts of these checks.
SHUFFLES = "It shuffles the rows, which renumbers the clusters, as with KMeans."
CLASSIFIES = "It takes any estimator with predict_proba for a classifier."
UNFIT_CHECKS = {
    "check_sample_weight_equivalence_on_dense_data": SHUFFLES,
    "check_sample_weight_equivalence_on_sparse_data": SHUFFLES,
    "check_estimator_sparse_array": CLASSIFIES,
    "check_estimator_sparse_matrix": CLASSIFIES,
}


@parametrize_with_checks(
    [RobustClustering(), ConstrainedClustering()], expected_failed_checks=lambda _: UNFIT_CHECKS
)
def test_scikit_learn_s_checks(estimator, check):
    check(estimator)


def read_only(array):
    array.flags.writeable = False
    return array


FORMS = {
    "float32": lambda: X.astype(np.float32),
    "int64": lambda: X.astype(np.int64),
    "uint8": lambda: X.astype(np.uint8),
    "big-endian": lambda: X.astype(">f8"),
    "read-only": lambda: read_only(X.copy()),
    "fortran": lambda: np.asfortranarray(X),
    "strided": lambda: X.repeat(2, axis=0).repeat(2, axis=1)[::2, ::2],
    "lists": X.tolist,
    "pandas": lambda: pd.DataFrame(X, index=range(60, 0, -1), columns=["a", "b"]),
    "pandas nullable": lambda: pd.DataFrame(X, columns=["a", "b"]).convert_dtypes(),
    "polars": lambda: pl.DataFrame(X, schema=["a", "b"]),
}


def test_every_form_of_the_data_gives_the_same_result(model, subtests):
    plain = clone(model).fit(X)
    assert adjusted_rand_score(TRUTH, plain.labels_) == 1
    for name, make in FORMS.items():
        with subtests.test(name):
            data = make()
            model.fit(data)
            assert np.array_equal(model.labels_, plain.labels_)
            assert np.allclose(model.confidence_, plain.confidence_)
            assert np.array_equal(model.predict(data), plain.labels_)
            assert np.array_equal(np.asarray(data, float), X)


@pytest.mark.parametrize("form", ["pandas", "polars"])
def test_a_frame_s_columns_must_come_in_the_fitted_order(model, form):
    frame = FORMS[form]()
    assert model.fit(frame).feature_names_in_.tolist() == ["a", "b"]
    with pytest.raises(ValueError, match="feature names"):
        model.predict(frame[["b", "a"]])


def test_a_pickle_keeps_the_fit_and_a_clone_repeats_it(model):
    model.fit(X, **PAIRS)
    assert not hasattr(clone(model), "labels_")
    for twin in pickle.loads(pickle.dumps(model)), clone(model).fit(X, **PAIRS):
        assert np.array_equal(twin.labels_, model.labels_)
        assert np.array_equal(twin.suspicion_, model.suspicion_)
        assert np.array_equal(twin.predict(X + 1), model.predict(X + 1))


def test_constraints_pass_through_a_pipeline(model):
    pipeline = make_pipeline(StandardScaler(), model)
    step = pipeline.steps[-1][0]
    labels = pipeline.fit_predict(X, **{f"{step}__{name}": PAIRS[name] for name in PAIRS})
    assert len(model.violated_) == 3
    assert np.array_equal(labels, model.labels_)


@sklearn.config_context(enable_metadata_routing=True)
@pytest.mark.parametrize("method", ["fit", "fit_predict"])
def test_constraints_are_routed(model, method):
    model.set_fit_request(must_link=True, cannot_link="apart")
    pipeline = make_pipeline(StandardScaler(), model)
    getattr(pipeline, method)(X, must_link=PAIRS["must_link"], apart=PAIRS["cannot_link"])
    assert model.constraints_.must.tolist() == [True, False, False]


@sklearn.config_context(enable_metadata_routing=True)
def test_cross_validation_slices_partial_labels(model):
    known = np.where(np.arange(60) % 5 == 0, TRUTH, -1)
    results = cross_validate(
        model.set_fit_request(partial_labels=True),
        X,
        TRUTH,
        cv=KFold(2),
        scoring="adjusted_rand_score",
        params={"partial_labels": known},
        return_estimator=True,
    )
    assert results["test_score"].tolist() == [1, 1]
    assert np.array_equal(results["estimator"][0].constraints_.partial_labels < 0, known[30:] < 0)


def test_a_grid_search_reaches_into_components(model):
    grid = {"n_clusters": [2, 3], "optimizer": ["ga"], "optimizer__generations": [2]}
    search = GridSearchCV(model, grid, scoring="adjusted_rand_score", cv=KFold(2)).fit(X, TRUTH)
    assert search.best_estimator_.n_clusters == 3
    assert search.best_estimator_.optimizer.generations == 2
