import json
import sys
import zipfile
from pathlib import Path

import attrs
import numpy as np
import pytest
from sklearn.cluster import Birch

import clustevo
from clustevo import ConstrainedClustering, InputError, RobustClustering, load, save
from shapes import blobs, marked

SAMPLES = Path(__file__).parent / "samples"
X, TRUTH = blobs(90, spread=3)
PAIRS = marked(TRUTH, 40, flip=0.1)[0]
NEW = blobs(200, spread=5, seed=1)[0]


def plain(value):
    """`value` as nested lists and dicts, which compare with ==."""
    if attrs.has(type(value)):
        return plain(attrs.asdict(value, recurse=False))
    if isinstance(value, dict):
        return {key: plain(each) for key, each in value.items()}
    if isinstance(value, tuple | list):
        return list(map(plain, value))
    return value.tolist() if isinstance(value, np.ndarray) else value


def edit(path, change):
    with zipfile.ZipFile(path) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    index = json.loads(members["run.json"])
    change(index)
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in (members | {"run.json": json.dumps(index)}).items():
            archive.writestr(name, content)


@pytest.fixture
def path(tmp_path):
    return tmp_path / "run.clustevo"


@pytest.mark.parametrize(
    "model",
    [
        RobustClustering(),
        RobustClustering(range(2, 5), perturbers=[clustevo.chain("subsample", "jitter")]),
        RobustClustering(3, clusterers=[Birch(threshold=0.7), "ward"], metric="cosine"),
        ConstrainedClustering(3),
        ConstrainedClustering(3, clusterer="cvqe", optimizer=clustevo.create("optimizer", "ica")),
    ],
)
def test_a_run_comes_back_whole_and_runs_again_alike(model, path):
    save(model.set_params(random_state=3).fit(X, **PAIRS), path, X)
    loaded = load(path)
    fitted = [name for name in vars(model) if name.endswith("_")]
    assert [plain(getattr(loaded, n)) for n in fitted] == [plain(getattr(model, n)) for n in fitted]
    assert loaded.predict(NEW).tolist() == model.predict(NEW).tolist()
    assert loaded.fit(X, **PAIRS).labels_.tolist() == model.labels_.tolist()


def test_predict_needs_no_plugin(path):
    model = RobustClustering(3, clusterers=[clustevo.create("clusterer", "genie")]).fit(X)
    save(model, path)
    with clustevo.use_registry(clustevo.Registry(blocked=["clustevo"])):
        assert clustevo.available("clusterer") == []
        assert load(path).predict(NEW).tolist() == model.predict(NEW).tolist()


def test_nothing_named_in_a_file_is_imported(path, tmp_path, monkeypatch):
    (tmp_path / "bystander.py").write_text("class Thing: ...")
    monkeypatch.syspath_prepend(tmp_path)
    save(RobustClustering(3, optimizer=clustevo.create("optimizer", "ga")).fit(X), path)
    edit(path, lambda index: index["settings"]["optimizer"].update(name="bystander:Thing"))
    assert load(path).n_clusters_ == 3
    edit(path, lambda index: index["fitted"]["search_"].update({"class": "bystander.Thing"}))
    with pytest.raises(InputError, match="unknown type"):
        load(path)
    assert "bystander" not in sys.modules


def test_a_newer_or_damaged_file_gets_a_message(path):
    save(ConstrainedClustering(3).fit(X), path)
    edit(path, lambda index: index.update(version=99))
    with pytest.raises(InputError, match="version 99"):
        load(path)
    path.write_bytes(path.read_bytes()[:500])
    with pytest.raises(InputError, match="as a saved run"):
        load(path)


def test_save_replaces_a_file_only_by_force(path):
    save(ConstrainedClustering(3).fit(X), path)
    with pytest.raises(InputError, match="force=True"):
        save(ConstrainedClustering(2).fit(X), path)
    assert load(path).n_clusters_ == 3


@pytest.mark.parametrize("name", ["robust", "constrained", "selection"])
def test_version_1_samples_open_whole(name):
    """These files were written by the first release. They must never be made again."""
    expected = json.loads((SAMPLES / "expected-1.json").read_text())
    model = load(SAMPLES / f"{name}-1.clustevo")
    assert set(vars(model)) >= set(expected[name]["attributes"])
    assert model.labels_.tolist() == expected[name]["labels"]
    assert model.suspicion_.round(4).tolist() == expected[name]["suspicion"]
    assert model.predict(expected["new_rows"]).tolist() == expected[name]["predicted"]
    assert model.suggest(3).shape == (3, 2)
