import copy
import re

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from matplotlib.figure import Figure
from scipy import sparse
from scipy.spatial.distance import cdist
from sklearn.datasets import load_digits
from sklearn.neighbors import KNeighborsClassifier

from clustevo import (
    ConstrainedClustering,
    InputError,
    Level,
    RobustClustering,
    load,
    save,
    write_report,
)
from clustevo.files.tables.table import Table
from clustevo.report import plots
from clustevo.report.page import render
from clustevo.report.thumbnails import image_side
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


def test_each_level_s_bars_lie_beneath_their_parents(model, ax):
    nested, labels = copy.copy(model), model.labels_
    nested.levels_ = (Level(2, labels % 2, 0), Level(3, labels, 1))
    bars = [(bar.get_x(), bar.get_width()) for bar in plots.plot_levels(nested, ax).patches]
    assert bars == [(0, 60), (60, 30), (0, 30), (30, 30), (60, 30)]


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


def test_the_page_leads_with_the_verdict_and_ends_with_the_workings(model, tmp_path):
    write_report(model, X, tmp_path / "report.html")
    sections = re.findall(r'<section id="(.*?)"', (tmp_path / "report.html").read_text())
    assert sections[:3] == ["verdict", "clusters", "picture"]
    assert sections.index("doubts") < sections.index("ranking")


def test_a_file_is_replaced_only_by_force(tmp_path):
    model, path = ConstrainedClustering(3).fit(X), tmp_path / "report.html"
    path.write_text("precious")
    with pytest.raises(InputError, match="force=True"):
        write_report(model, X, path)
    assert path.read_text() == "precious"
    write_report(model, X, path, force=True)
    assert "Found 3 clusters" in path.read_text()


@pytest.mark.parametrize("kind", [pd.DataFrame, pl.DataFrame, pa.table])
def test_a_frame_s_other_columns_are_shown_as_text(kind, tmp_path):
    features = {"x": X[:, 0], "y": X[:, 1], "half": np.where(TRUTH > 0, "a", "b")}
    others = {"name": [f"<i>{row}" for row in range(90)], "<u>": [f"<s>{c}" for c in TRUTH]}
    model = ConstrainedClustering(3, random_state=0).fit(kind(features))
    write_report(model, kind(others | features), tmp_path / "report.html", title="<q>")
    page = (tmp_path / "report.html").read_text()
    assert all(text in page for text in ("&lt;u&gt; is &lt;s&gt;2", "rows: &lt;i&gt;", "&lt;q&gt;"))
    assert not re.search("<[iusq]>", page)


@pytest.mark.parametrize(
    ("metric", "data"), [("precomputed", cdist(X, X)), ("cosine", sparse.csr_array(X.clip(0) + 1))]
)
def test_distances_and_sparse_rows_get_a_report(metric, data, tmp_path):
    model = ConstrainedClustering(3, metric=metric, random_state=0).fit(data)
    write_report(model, data, tmp_path / "report.html")
    assert (tmp_path / "report.html").read_text().count("Typical rows") == 3


def test_wide_data_is_drawn_so_that_neighbours_stay_together(ax):
    classes = np.arange(400) % 20  # No two directions show twenty corners of a simplex.
    wide = np.eye(40)[classes] + np.random.default_rng(0).normal(0, 0.1, (400, 40))
    model = ConstrainedClustering(2, random_state=0).fit(wide)
    points = plots.plot_clusters(model, wide, ax).collections[0].get_offsets()
    vote = KNeighborsClassifier(3).fit(points[:200], classes[:200])
    assert vote.score(points[200:], classes[200:]) > 0.95


def test_only_images_are_taken_for_images():
    digits, rng = load_digits().data, np.random.default_rng(0)
    assert image_side(digits) == 8
    assert image_side(rng.permutation(digits, axis=1)) is None
    assert image_side(rng.normal(size=(300, 256)).cumsum(axis=1)) is None
    assert image_side(rng.normal(size=(300, 256)) + rng.normal(size=(300, 1))) is None


def test_a_saved_run_gets_the_same_report_and_keeps_its_alignment(model, tmp_path):
    aligned = RobustClustering(2, random_state=0).fit(X, align_to=model)
    save(aligned, tmp_path / "run.clustevo")
    write_report(aligned, X, tmp_path / "fitted.html")
    write_report(load(tmp_path / "run.clustevo"), X, tmp_path / "loaded.html")
    assert "Merged: " in (page := (tmp_path / "loaded.html").read_text())
    assert page == (tmp_path / "fitted.html").read_text()
