import numpy as np
import pytest

from clustevo import Sample, create

SAMPLE = Sample(np.random.default_rng(0).normal(size=(2_000, 5)))


def perturbed(name, sample=SAMPLE, **parameters):
    return create("perturber", name, **parameters).perturb(sample, np.random.default_rng(1))


@pytest.mark.parametrize(("distribution", "bounded"), [("gaussian", False), ("uniform", True)])
def test_sigma_is_the_standard_deviation(distribution, bounded):
    noise = perturbed("jitter", sigma=0.3, distribution=distribution).X - SAMPLE.X
    assert noise.std() == pytest.approx(0.3, rel=0.03)
    assert (np.abs(noise).max() <= 0.3 * np.sqrt(3)) == bounded


def test_default_jitter_follows_the_local_spacing():
    X = np.concatenate([np.arange(5_000) * 0.01, 100 + np.arange(5_000.0)])[:, None]
    dense, sparse = np.split(perturbed("jitter", Sample(X)).X - X, 2)
    assert sparse.std() / dense.std() == pytest.approx(100, rel=0.15)


@pytest.mark.parametrize(
    ("name", "n_rows", "distinct", "in_order"),
    [
        ("subsample", 1_600, 1_600, True),
        ("bootstrap", 2_000, pytest.approx(2_000 * (1 - 1 / np.e), rel=0.05), False),
        ("shuffle", 2_000, 2_000, False),
        ("identity", 2_000, 2_000, True),
    ],
)
def test_rows_are_drawn_as_described(name, n_rows, distinct, in_order):
    copy = perturbed(name)
    assert (len(copy), len(set(copy.rows))) == (n_rows, distinct)
    assert (np.diff(copy.rows) > 0).all() == in_order
    assert np.array_equal(copy.X, SAMPLE.X[copy.rows])


@pytest.mark.parametrize(("fraction", "n_columns"), [(0.8, 4), (0.01, 1)])
def test_features_keeps_whole_columns(fraction, n_columns):
    kept = {values.tobytes() for values in perturbed("features", fraction=fraction).X.T}
    assert len(kept & {values.tobytes() for values in SAMPLE.X.T}) == n_columns
