"""Tables that tempt a method to find clusters that are not there, or to miss those that are."""

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.metrics import adjusted_rand_score

from benchmarks import noise
from clustevo import ConstrainedClustering, RobustClustering
from shapes import blobs, marked, same_partition

X, TRUTH = blobs(300, spread=2.0)


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def fit(X, k="auto", **settings):
    return RobustClustering(k, random_state=0, **settings).fit(X)


def finds(truth, model, least=0.9):
    found = adjusted_rand_score(truth, model.labels_)
    assert (model.n_clusters_, found > least) == (len(set(truth)), True), (model.n_clusters_, found)
    return True


@pytest.mark.parametrize(
    "kind",
    [
        "lognormal",
        "exponential",
        "ratings",
        "coin flips",
        "counts with zeros",
        "related lognormal",
        "cloud and rating",
        "rounded cloud",
        "repeated rows",
        "people",
    ],
)
def test_a_table_without_clusters_gets_one(kind, rng):
    model = fit(noise.KINDS[kind](rng, 200, 3))
    assert (model.n_clusters_, model.structure_found_) == (1, False)


@pytest.mark.parametrize("n_rows", range(4, 11))
def test_a_few_rows_of_noise_get_one_cluster(n_rows, rng):
    assert fit(rng.normal(size=(n_rows, 2))).n_clusters_ == 1


@pytest.mark.parametrize("n_columns", [2, 8])
def test_filling_empty_cells_makes_no_clusters(n_columns, rng):
    table = rng.lognormal(size=(300, n_columns))
    assert not fit(np.where(rng.random(table.shape) < 0.2, np.nan, table), 1).structure_found_


UNRELATED = {
    "coin flip": lambda rng: rng.integers(0, 2, 300),
    "year": lambda rng: rng.integers(2015, 2020, 300),
    "category": lambda rng: rng.choice(["red", "green", "blue", "grey"], 300),
}


@pytest.mark.parametrize("k", [3, "auto"])
@pytest.mark.parametrize("column", UNRELATED)
def test_an_unrelated_column_destroys_no_clusters(column, k, rng):
    frame = pd.DataFrame(X / 20, columns=["x", "y"]).assign(other=UNRELATED[column](rng))
    model = fit(frame, k)
    assert finds(TRUTH, model)
    assert model.predict(frame).tolist() == model.labels_.tolist()


@pytest.mark.parametrize("estimator", [RobustClustering, ConstrainedClustering])
def test_hints_bring_an_unrelated_column_back(estimator, rng):
    flips = rng.integers(0, 2, 300)
    model = estimator(2, random_state=0).fit(np.c_[X, flips], **marked(flips, 150)[0])
    assert same_partition(model.labels_, flips)


def test_repeated_visits_make_no_clusters(rng):
    addresses, towns = blobs(24)
    visits = rng.integers(0, 24, 600)
    assert finds(towns[visits], fit(addresses[visits]), least=0.999)


def test_many_copies_of_one_text_make_no_cluster(rng):
    topics = np.arange(200) % 5
    words = rng.dirichlet([0.05] * 300, 5) / 2 + 0.5 / 300
    rows = np.r_[:200, [0] * 900]
    texts = sparse.csr_array(rng.multinomial(40, words[topics]))[rows]
    assert finds(topics[rows], fit(texts, metric="cosine"))


@pytest.mark.parametrize("n_columns", [2, 4])
def test_rounding_to_ratings_makes_no_clusters(n_columns, rng):
    clouds = np.arange(400) % 2
    ratings = rng.normal(2 + 2 * clouds[:, None], 0.6, (400, n_columns)).round().clip(1, 5)
    model = fit(ratings)
    assert finds(clouds, model, least=0.8)
    assert model.predict(ratings).tolist() == model.labels_.tolist()


@pytest.mark.parametrize(("side", "offset"), [(4, [20, 0]), (10, [30, 0]), (6, [30, 30])])
def test_two_lattices_are_two_clusters(side, offset):
    lattice = np.indices((side, side)).reshape(2, -1).T
    assert finds(np.repeat([0, 1], side**2), fit(np.r_[lattice, lattice + offset]), least=0.999)


def test_long_parallel_clouds_are_found_when_tilted(rng):
    clouds = np.arange(450) % 3
    upright = np.c_[rng.normal(0, 10, 450), rng.normal(4 * clouds, 0.5)]
    assert finds(clouds, fit(upright @ [[0.8, 0.6], [-0.6, 0.8]]))


def test_a_skewed_cluster_beside_others_stays_whole(rng):
    others, kinds = blobs(200, k=2)
    table = np.r_[rng.lognormal(size=(300, 2)) * 2, others - 20]
    assert finds(np.r_[[2] * 300, kinds], fit(table))


def test_clusters_of_amounts_are_found_in_logarithms():
    assert finds(TRUTH, fit(np.exp(X / 4)), least=0.8)


def test_kinds_of_row_are_found_from_categories_and_amounts(rng):
    kinds = np.arange(300) % 3
    levels = np.where(rng.random((5, 300)) < 0.7, kinds, rng.integers(0, 4, (5, 300)))
    frame = pd.DataFrame(np.array([*"abcd"])[levels.T], columns=[*"vwxyz"])
    model = fit(frame.assign(income=rng.lognormal(kinds)))
    assert finds(kinds, model)
    assert model.representation_ == "table"
