"""Frames, categories and empty cells, for either estimator."""

import datetime
import tracemalloc

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

from clustevo import ClustevoWarning, ConstrainedClustering, InputError, RobustClustering
from clustevo.methods.table import fit_table
from shapes import same_partition

RNG = np.random.default_rng(0)
TRUTH = np.arange(120) % 3
X = 10 * np.array([[0, 0, 0, 1], [1, 1, 0, 0], [0, 1, 1, 1]])[TRUTH] + RNG.normal(size=(120, 4))
GAPPED = np.where(np.arange(120)[:, None] % 20 == np.arange(4), np.nan, X)
CELLS = {
    "size": [1.5, None, 3.0, 4.0],
    "kind": ["b", "a", None, "b"],
    "member": [True, False, True, None],
    "joined": [datetime.date(1970, 1, day) for day in (1, 2, 3, 11)],
}


@pytest.fixture(params=[RobustClustering, ConstrainedClustering])
def model(request):
    return request.param(3, random_state=0)


def matrix(data):
    return fit_table(data, "euclidean")[0].X


@pytest.mark.parametrize(
    "frame",
    [
        pd.DataFrame(CELLS),
        pd.DataFrame(CELLS).convert_dtypes(),
        pd.DataFrame(CELLS).astype({"kind": "category", "joined": "datetime64[ns]"}),
        pd.DataFrame(CELLS, dtype=object),
        pl.DataFrame(CELLS),
        pl.DataFrame(CELLS, schema_overrides={"kind": pl.Enum(["z", "b", "a"])}),
        pl.DataFrame(CELLS, schema_overrides={"kind": pl.Categorical}),
        pa.table(CELLS),
    ],
)
def test_every_kind_of_frame_gives_the_same_matrix(frame):
    table, columns, _ = fit_table(frame, "euclidean")
    assert columns.output_names == ["size", "kind=a", "kind=b", "member", "joined"]
    assert table.X[:, [1, 2, 4]].tolist() == [[0, 1, 0], [1, 0, 1], [0, 0, 2], [0, 1, 10]]
    assert table.X[1, 0] in (1.5, 3, 4)
    assert table.missing.tolist() == [0, 0.25, 0.25, 0.25]


def test_lists_may_mix_numbers_and_text():
    assert matrix([[1, "a"], [2.5, "b"]]).tolist() == [[1, 1, 0], [2.5, 0, 1]]


def test_a_mask_marks_empty_cells():
    masked = np.ma.masked_array(np.nan_to_num(GAPPED, nan=-999), np.isnan(GAPPED))
    assert np.array_equal(matrix(masked), matrix(GAPPED))


def test_an_empty_cell_is_filled_from_its_own_cluster():
    empty = np.isnan(GAPPED)
    assert np.abs(matrix(GAPPED) - X)[empty].max() < 5  # A column's mean would be 3.3 or 6.7 off.
    assert np.isnan(GAPPED).sum() == 24  # The caller's array keeps its gaps.


def test_confidence_shows_what_is_missing_alike_in_fit_and_predict(model):
    data = np.vstack([GAPPED, [np.nan] * 4, [np.nan, np.nan, 0, np.nan]])
    model.fit(data)
    assert same_partition(model.labels_[:120], TRUTH)
    assert model.confidence_[:120].min() > 0.8
    assert model.confidence_[120] == pytest.approx(1 / 3, abs=0.02)
    assert model.confidence_[121] < 0.7  # Two of the clusters have a 0 there.
    gapped = np.isnan(data).any(axis=1)
    assert np.allclose(model.predict_proba(data).max(axis=1)[gapped], model.confidence_[gapped])
    assert np.array_equal(model.predict(data), model.labels_)


def test_a_model_of_complete_rows_places_incomplete_ones(model):
    assert np.array_equal(model.fit(X).predict(GAPPED), model.labels_)


def test_an_unseen_category_is_an_empty_cell(model):
    frame = pd.DataFrame(X).add_prefix("x").assign(kind=np.array(list("abc"))[TRUTH])
    model.fit(frame)
    unseen, empty = frame.assign(kind="new"), frame.assign(kind=None)
    assert np.array_equal(model.predict_proba(unseen), model.predict_proba(empty))
    assert np.array_equal(model.predict(unseen), model.labels_)
    assert np.array_equal(model.predict(pl.from_pandas(frame)), model.labels_)


def test_a_category_of_numbers_is_known_again_as_plain_numbers():
    frame = pd.DataFrame({"zone": pd.Categorical([10, 20, 30])})
    model = ConstrainedClustering(3).fit(frame)
    assert model.predict(pd.DataFrame({"zone": [30.0, 10.0]})).tolist() == [2, 0]


def test_ids_free_text_and_empty_columns_are_left_out_by_name():
    frame = pd.DataFrame(X).add_prefix("x")
    extra = {"id": [str(7000 + i) for i in range(120)], "note": [f"n {i}" for i in range(120)]}
    with pytest.warns(ClustevoWarning, match="'id', 'note', 'blank'"):
        assert np.array_equal(matrix(frame.assign(**extra, blank=np.nan)), X)
    with pytest.warns(ClustevoWarning, match="'4'"):
        assert np.array_equal(matrix(np.column_stack([X, np.full(120, np.nan)])), X)


def test_only_the_most_frequent_levels_get_indicators():
    levels = [f"level {i % 300}" for i in range(900)] + ["level 299"]
    _, columns, _ = fit_table(pd.DataFrame({"kind": levels}), "euclidean")
    assert len(columns.output_names) == 100
    assert "kind=level 299" in columns.output_names


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        ([*map(str, X[:29, 0]), "n/a"], "'a' holds numbers, but row 29 holds 'n/a'"),
        ([*X[:29, 0], "n/a"], "'a' holds numbers, but row 29 holds 'n/a'"),
        ([[1], [2]] * 15, "Column 'a' holds list"),
        ([1.0] * 29 + [np.inf], "inf at row 29, column 'a'"),
    ],
)
def test_a_bad_cell_is_placed(cells, message):
    with pytest.raises(InputError, match=message):
        matrix(pd.DataFrame({"kind": ["x", "y"] * 15, "a": cells}))


def test_a_float32_memory_map_is_not_copied(tmp_path):
    np.save(tmp_path / "X.npy", np.ones((100_000, 40), np.float32))
    mapped = np.load(tmp_path / "X.npy", mmap_mode="r")
    tracemalloc.start()
    read = fit_table(mapped, "cosine")[0].X
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert np.shares_memory(read, mapped)
    assert peak < mapped.nbytes / 4
