import numpy as np
import pytest
from scipy import sparse
from sklearn.datasets import load_iris, make_circles, make_moons

from benchmarks import generated, noise
from clustevo.kit.centres import kmeans
from clustevo.methods.robust.repeats import thin_repeats
from clustevo.methods.robust.splits import join_pieces
from clustevo.methods.robust.structure import structure_score
from clustevo.studies.spirals import spirals
from shapes import blobs, same_partition


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.mark.parametrize("n_rows", [30, 300])
def test_few_tables_without_clusters_show_structure(n_rows, rng):
    tables = noise.structureless(n_rows, range(200, 205))
    assert np.mean([structure_score(X, rng) > 0 for _, X in tables]) <= 0.03


def answers(rng):
    """Two kinds of people, and twenty yes/no questions."""
    return rng.random((300, 20)) < np.tile([[0.2, 0.8], [0.8, 0.2]], (150, 10))


def categories(rng):
    levels = np.where(rng.random((3, 300)) < 0.7, np.arange(300) % 3, rng.integers(0, 3, (3, 300)))
    return np.hstack(np.eye(3)[levels])


STRUCTURED = {
    "iris": lambda rng: load_iris().data,
    "moons": lambda rng: make_moons(100, noise=0.08, random_state=0)[0],
    "rings": lambda rng: make_circles(200, noise=0.05, factor=0.5, random_state=0)[0],
    "spirals": lambda rng: spirals().X,
    "six rows": lambda rng: rng.normal(size=(6, 2)) + np.tile([[0], [30]], (3, 1)),
    "rounded ages": lambda rng: rng.normal(np.tile([30, 55], 200), 5).round()[:, None],
    "a rare group": lambda rng: np.r_[rng.normal(size=(1000, 2)), rng.normal(12, 1, (8, 2))],
    "skewed blobs": lambda rng: np.exp(blobs(300)[0] / 2),
    "wide blobs": lambda rng: blobs(90, 300)[0],
    "answers": answers,
    "blurred windings": lambda rng: (
        generated.generated([18], [generated.windings])["windings/18"].X
    ),
    "dozens, wide": lambda rng: generated.generated([22], [generated.many_wide])["many_wide/22"].X,
    "categories": categories,
}


@pytest.mark.parametrize("name", STRUCTURED)
def test_clusters_of_any_kind_show_structure(name, rng):
    assert structure_score(np.asarray(STRUCTURED[name](rng), float), rng) > 0


def test_any_finite_matrix_gets_a_score(rng):
    for _ in range(150):
        n_rows, n_columns = rng.choice([1, 2, 6, 7, 12, 40, 120]), rng.choice([1, 2, 3, 12])
        X = rng.normal(size=(n_rows, n_columns)) * rng.choice([0, 0.3, 1, 1e9], n_columns)
        X = X.round(rng.choice([0, 9]))[:, rng.integers(0, n_columns, n_columns)]
        with np.errstate(divide="raise", invalid="raise"):
            assert np.isfinite(structure_score(X, rng))


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array])
def test_repeats_are_thinned_but_a_double_row_stays_double(form, rng):
    origins = np.repeat(np.arange(8), [4, 4, 4, 4, 4, 1, 8, 900])
    kept = thin_repeats(form(rng.normal(size=(8, 3))[origins]))
    assert np.bincount(origins[kept]).tolist() == [1, 1, 1, 1, 1, 1, 2, 3]


def test_ratings_keep_their_repeats(rng):
    assert len(thin_repeats(rng.integers(1, 6, (500, 2)).astype(float))) == 500


@pytest.mark.parametrize("side", [1, -1])
def test_the_pieces_of_a_skewed_cluster_are_joined(side, rng):
    skewed = side * rng.lognormal(size=(300, 2))
    X = np.r_[skewed, blobs(200, k=2)[0] + 60]
    others = blobs(200, k=2)[1]
    joined = join_pieces(X, np.r_[kmeans(skewed, 3, rng)[0], 3 + others], rng)
    assert same_partition(joined, np.r_[np.full(300, 2), others])


def test_classes_that_overlap_are_not_joined(rng):
    X, species = load_iris(return_X_y=True)
    assert same_partition(join_pieces(X, species, rng), species)
    sizes = np.repeat([0, 1, 2], [450, 50, 100])  # A small class looks like a large one's tail.
    X = rng.normal(size=(600, 2)) + np.array([[0, 0], [4, 0], [0, 30]])[sizes]
    assert same_partition(join_pieces(X, sizes, rng), sizes)
