import numpy as np
import pytest
from matplotlib.figure import Figure

from clustevo import ConstrainedClustering, InputError, RobustClustering
from clustevo.files.tables.table import Table
from clustevo.report import plots
from clustevo.report.page import render
from shapes import blobs, column, marked

X, TRUTH = blobs(90)
PAIRS, FLIPPED = marked(TRUTH, 60, flip=0.1)


def report(model, X, **pairs):
    names = tuple(f"c{column}" for column in range(X.shape[1]))
    table = Table("data.csv", X, names, np.ones(len(X), bool))
    return render(model.set_params(random_state=0).fit(X, **pairs), table)


@pytest.fixture(scope="module")
def model():
    return RobustClustering(random_state=0).fit(X, **PAIRS)


@pytest.fixture
def ax():
    return Figure().add_subplot()


def test_the_clusters_are_drawn_where_the_rows_are(model, ax):
    assert plots.plot_clusters(model, X, ax) is ax
    assert np.array_equal(ax.collections[0].get_offsets(), X)


def test_the_ranking_is_drawn_by_weight(model, ax):
    bars = plots.plot_ranking(model, ax).patches
    assert [bar.get_width() for bar in bars] == [rank.weight for rank in model.ranking_]


def test_each_k_is_drawn_at_its_score(model, ax):
    assert dict(plots.plot_k_scores(model, ax).lines[0].get_xydata()) == model.k_scores_


def test_the_heat_map_shows_a_block_for_each_cluster(model, ax):
    heat = plots.plot_consensus(model, ax).images[0].get_array()
    assert np.array_equal(heat > 0.5, np.kron(np.eye(3), np.ones((30, 30))))


def test_each_wrong_pair_gets_a_line(model, ax):
    lines = plots.plot_suspects(model, X, ax).collections[1:]
    assert sum(len(each.get_segments()) for each in lines) == FLIPPED.sum()


def test_a_plot_says_what_the_model_lacks(ax):
    with pytest.raises(InputError, match="needs ranking_"):
        plots.plot_ranking(ConstrainedClustering(3).fit(X), ax)


@pytest.mark.parametrize(
    ("model", "X", "headline"),
    [
        (RobustClustering(2), column(0, 0.1, 0.2, 9), "2 clusters of 3 and 1 rows"),
        (ConstrainedClustering(2), np.eye(3)[[0, 0, 0, 1]], "2 clusters of 3 and 1 rows"),
        (RobustClustering(), np.ones((5, 3)), "5 rows form 1 cluster"),
    ],
)
def test_a_cluster_of_one_row_or_of_all(model, X, headline):
    assert headline in report(model, X)


def test_a_million_rows_stay_under_5_mb():
    assert len(report(RobustClustering(8), blobs(10**6, 3, 8, spread=3)[0]).encode()) < 5e6
