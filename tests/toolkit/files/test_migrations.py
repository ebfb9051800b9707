"""What saved runs hold in the present version, and what those of earlier versions become."""

import json
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import cdist
from sklearn.decomposition import PCA
from sklearn.neighbors import kneighbors_graph

from clustevo import ConstrainedClustering, InputError, RobustClustering, load, save
from shapes import blobs

SAMPLES = Path(__file__).parent / "samples"
EXPECTED = json.loads((SAMPLES / "expected-1.json").read_text())
X, TRUTH = blobs(60)
FRAME = pd.DataFrame(X, columns=["a", "b"]).assign(kind=np.array(list("xyz"))[TRUTH])
FRAME.iloc[::7, 1:] = None


@pytest.fixture
def path(tmp_path):
    return tmp_path / "run.clustevo"


@pytest.mark.parametrize("name", ["robust", "constrained", "selection"])
def test_a_run_of_version_1_does_all_that_a_new_one_does(name, path):
    model, new = load(SAMPLES / f"{name}-1.clustevo"), np.array(EXPECTED["new_rows"], float)
    fresh = type(model)(3, random_state=0).fit(X).__getstate__()
    assert set(vars(model)) >= set(fresh)
    assert model.predict_proba(new).argmax(axis=1).tolist() == EXPECTED[name]["predicted"]
    assert model.cluster_names_.tolist() == list(range(model.n_clusters_))
    assert -1 <= model.score(new) <= 1
    typical = model.donors_.rows
    assert np.median(model.outlier_score(typical)) < 1.5 < model.outlier_score(typical + 1e3).min()
    assert model.predict_proba(new[:1] * np.nan).max() < 0.6
    aligned = ConstrainedClustering(model.n_clusters_, random_state=0).fit(typical, align_to=model)
    assert (aligned.labels_ == model.predict(typical)).mean() > 0.7
    save(model, path)
    assert load(path).predict(new).tolist() == EXPECTED[name]["predicted"]


@pytest.mark.parametrize(
    ("data", "metric"),
    [
        (FRAME, "euclidean"),
        (X, "manhattan"),
        (np.radians(X), "haversine"),
        (cdist(X, X), "precomputed"),
        (kneighbors_graph(X, 5, mode="distance"), "precomputed"),
    ],
)
@pytest.mark.parametrize("estimator", [RobustClustering, ConstrainedClustering])
def test_every_kind_of_input_is_read_alike_after_loading(estimator, data, metric, path):
    names = np.where(np.arange(60) < 9, np.array(list("pqr"))[TRUTH], "")
    model = estimator(3, metric=metric, random_state=0).fit(data, partial_labels=names)
    save(model, path)
    loaded = load(path)
    assert np.array_equal(loaded.predict_proba(data), model.predict_proba(data))
    assert loaded.cluster_names_.tolist() == model.cluster_names_.tolist()


@pytest.mark.parametrize(
    ("settings", "name"),
    [({"representations": PCA(2)}, "PCA"), ({"metric": lambda a, b: abs(a - b).max()}, "<lambda>")],
)
def test_what_cannot_be_stored_is_named_and_no_file_is_left(settings, name, path):
    with pytest.raises(InputError, match=f"scaling_ holds '{name}'.*pickle"):
        save(ConstrainedClustering(3, **settings).fit(X), path)
    assert not list(path.parent.iterdir())


@pytest.mark.parametrize("version", [1, 2])
@pytest.mark.parametrize("name", ["predictor_", "confidence_", "support_"])
def test_a_run_that_lacks_an_attribute_is_refused(version, name, path, tmp_path):
    source = SAMPLES / "robust-1.clustevo"
    if version == 2:
        save(load(source), source := tmp_path / "whole.clustevo")
    with zipfile.ZipFile(source) as whole, zipfile.ZipFile(path, "w") as damaged:
        index = json.loads(whole.read("run.json"))
        del index["fitted"][name]
        for member in whole.namelist():
            damaged.writestr(
                member, json.dumps(index) if member == "run.json" else whole.read(member)
            )
    with pytest.raises(InputError, match=f"lacks the attribute '{name}'"):
        load(path)
