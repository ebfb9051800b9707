"""These need the package installed, as they find its components through its entry point."""

import subprocess
import sys
from pathlib import Path

import clustevo
import numpy as np

SETTINGS = Path(__file__).parents[1] / "settings.toml"
GROUP = np.repeat([0, 1, 2], 30)
# Each group is low in one column, middling in another and high in the third, on a log scale.
X = np.exp(
    8 * ((GROUP[:, None] + np.arange(3)) % 3) + np.random.default_rng(0).normal(size=(90, 3))
)


def test_from_python():
    model = clustevo.RobustClustering(
        range(2, 6),
        representations=["mid-ranks"],
        weighting=clustevo.Criteria({"stability": 14, "median-silhouette": 3}),
        k_score="median-silhouette",
        decision="k-modes",
        random_state=0,
    ).fit(X)
    assert model.representation_ == "mid-ranks"
    assert model.labels_.tolist() == model.predict(X).tolist() == GROUP.tolist()


def test_from_toml(tmp_path):
    np.savetxt(tmp_path / "data.csv", X, delimiter=",", header="a,b,c", comments="")
    command = ["cluster", tmp_path / "data.csv", "-k", "2-5", "--config", SETTINGS]
    printed = subprocess.check_output([sys.executable, "-m", "clustevo.cli", *command], text=True)
    labels = np.genfromtxt(printed.splitlines(), delimiter=",", names=True)["cluster"]
    assert labels.tolist() == GROUP.tolist()
