import numpy as np
import pytest
from scipy import stats

from clustevo_plugins.representations.table import Table


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def test_only_skewed_columns_are_logged_and_new_rows_may_lie_below_them(rng):
    normal = rng.normal(size=(500, 2))
    fitted = Table().fit(X := np.c_[normal[:, 0], np.exp(normal[:, 1])], rng)
    points = fitted.transform(X)
    assert points[:, 0] == pytest.approx(stats.zscore(normal[:, 0]))
    assert np.corrcoef(points[:, 1], normal[:, 1])[0, 1] > 0.98
    below = fitted.transform(np.array([[0, -50.0], [0, -1], [0, 0]]))[:, 1]
    assert (np.diff(below) > 0).all()


def test_a_category_counts_by_its_association_whatever_its_levels(rng):
    size = rng.normal(size=2000)
    quarter = np.digitize(size, np.quantile(size, [0.25, 0.5, 0.75]))
    weak, unrelated = rng.normal(size / 3) > 0, rng.integers(0, 2, 2000)
    fitted = Table().fit(X := np.c_[np.eye(4)[quarter], size, weak, unrelated], rng)
    steps = np.ptp(fitted.transform(X), axis=0)
    assert len(steps) == 6
    assert np.linalg.norm(steps[:2]) == pytest.approx(np.sqrt(2), abs=0.01)
    assert 0.5 < steps[5] < 0.8
