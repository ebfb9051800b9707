import itertools
import math
import signal
import subprocess
import sys
import textwrap

import numpy as np
import pandas as pd
import pytest
from scipy import sparse, stats
from sklearn import metrics
from sklearn.cluster import DBSCAN, KMeans
from sklearn.datasets import load_wine
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import clustevo
from clustevo import ConstrainedClustering, InputError, compare
from clustevo.studies import Dataset, RandomPairs

WINE = load_wine(return_X_y=True)
LINE = ([[0], [1], [2], [10], [11], [12]], list("aaabbb"))


def test_scores_are_those_of_a_plain_loop():
    X, truth = StandardScaler().fit_transform(WINE[0]), WINE[1]
    study = compare({"wine": WINE}, {"k": KMeans(n_init=1)}, [3, 7], zscore=True)
    assert study.column("seed") == [3, 7]
    for row in study.rows:
        labels = KMeans(3, n_init=1, random_state=row["seed"]).fit_predict(X)
        assert row["ari"] == pytest.approx(metrics.adjusted_rand_score(truth, labels))
        assert row["nmi"] == pytest.approx(metrics.normalized_mutual_info_score(truth, labels))
        assert row["davies_bouldin"] == pytest.approx(metrics.davies_bouldin_score(X, labels))
        assert row["seconds"] > 0


@pytest.mark.parametrize(
    "dataset",
    [
        Dataset(LINE[0], [1, 1, 0, 0, 2, 2], noise=0),
        Dataset(LINE[0], ["a", "a", None, np.nan, "b", "b"]),
        Dataset(pd.DataFrame(LINE[0]), pd.array([1, 1, None, None, 2, 2], "Int64")),
    ],
)
def test_noise_and_unknown_rows_are_not_scored(dataset):
    [row] = compare({"line": dataset}, ["single"], 1).rows
    assert (row["ari"], row["n_clusters"]) == (1, 2)


def test_a_method_keeps_its_own_k_when_asked_or_without_truth():
    assert compare({"line": LINE}, {"k": KMeans(4)}, 1, true_k=False).mean("n_clusters") == 4
    [row] = compare({"line": LINE[0]}, {"k": KMeans(4)}, 1).rows
    assert row["n_clusters"] == 4
    assert math.isnan(row["ari"])


def test_every_kind_of_method_takes_categories_and_empty_cells():
    frame = pd.DataFrame({"x": [0, 0.1, np.nan, 1, 1.1, 1.2], "town": list("pppqqq")})
    methods = {"ours": ConstrainedClustering(), "scikit": KMeans(), "bare": "ward"}

    def measures(model, _):
        return {"columns": getattr(model, "n_features_in_", 0)}

    study = compare({"towns": (frame, LINE[1])}, methods, 1, measures=measures)
    assert (study.column("ari"), study.column("columns")) == ([1, 1, 1], [2, 3, 0])


@pytest.mark.parametrize("kind", [np.asarray, sparse.csr_array])
def test_a_data_set_s_metric_reaches_every_kind_of_method(kind):
    lengths, truth = np.tile([1, 2, 300.0], 8)[:, None], np.arange(24) % 2
    rays = kind(lengths * (np.eye(2)[truth] + 1 + np.arange(24)[:, None] / 200))
    methods = {"ours": ConstrainedClustering(), "scikit": KMeans(), "bare": "ward"}
    datasets = {metric: Dataset(rays, truth, metric=metric) for metric in ("cosine", "euclidean")}
    perfect = [ari == 1 for ari in compare(datasets, methods, 1).column("ari")]
    assert perfect[:3] == [True] * 3
    assert perfect[4:] == [False] * 2


def test_a_method_s_noise_joins_the_nearest_cluster():
    assert compare({"line": LINE}, {"own": lambda _: [0, -1, -1, -1, -1, 1]}, 1).mean("ari") == 1


def test_failures_are_counted_and_score_as_chance():
    def fragile(trial):
        return trial.truth + 0 * (1 // trial.seed)

    study = compare({"line": LINE}, {"fragile": fragile, "noise": DBSCAN(0.1)}, 3)
    fragile_row, noise_row = study.summary()
    assert (fragile_row["failures"], fragile_row["ari"], noise_row["failures"]) == (1, 2 / 3, 3)
    assert "fragile failed on line in 1 of 3 runs. Seed 0: ZeroDivision" in study.failures()[0]


def test_failing_on_the_hardest_data_set_improves_no_mean():
    def timid(trial):
        return np.arange(6) // (3 if trial.dataset == "easy" else None)

    datasets = {"easy": LINE, "hard": (LINE[0], list("aabbbb")), "unlabelled": LINE[0]}
    study = compare(datasets, {"brave": lambda _: np.arange(6) // 3, "timid": timid}, 2)
    assert study.mean("ari", method="timid") == 0.5 < study.mean("ari", method="brave")
    assert math.isnan(study.mean("davies_bouldin", method="timid"))
    assert study.ranks("davies_bouldin")[1]["losses"] == 2


@pytest.mark.parametrize("n_rows", [6, 7])
def test_pairs_are_distinct_and_can_be_all_of_them(n_rows):
    drawn, _ = RandomPairs(math.comb(n_rows, 2)).draw(np.arange(n_rows) % 2, 0)
    assert sorted(map(sorted, drawn.pairs.tolist())) == [
        list(pair) for pair in itertools.combinations(range(n_rows), 2)
    ]


def test_flips_are_the_wrong_marks_among_the_same_pairs():
    classes = np.arange(3000) % 4 - 1
    (clean, _), (noisy, flipped) = (RandomPairs(flip=p).draw(classes, 1) for p in (0, 0.2))
    assert len(clean) == 3000
    assert classes[clean.pairs].min() == 0
    assert not clean.violated(classes).any()
    assert np.array_equal(noisy.violated(classes), flipped)
    assert flipped.mean() == pytest.approx(0.2, abs=0.03)
    assert sorted(clean.pairs.tolist()) == sorted(noisy.pairs.tolist())
    assert not np.array_equal(clean.pairs, RandomPairs().draw(classes, 2)[0].pairs)


def test_pairs_reach_every_method_that_takes_them():
    hard = ConstrainedClustering(hard=True)
    methods = {"bare": "cop-kmeans", "hard": hard, "piped": make_pipeline(StandardScaler(), hard)}
    study = compare({"wine": WINE}, methods | {"blind": KMeans()}, 1, pairs=RandomPairs(60))
    assert [share > 0 for share in study.column("violations")] == [False, False, False, True]


def test_measures_see_the_fitted_model_and_its_trial():
    def measures(model, trial):
        return {"inertia": model.inertia_, "name": trial.dataset}

    study = compare({"line": LINE}, {"k": KMeans()}, 1, measures=measures)
    assert (study.mean("inertia"), study.column("name")) == (4, ["line"])
    with pytest.raises(InputError, match="own column 'ari'"):
        compare({"line": LINE}, ["kmeans"], 1, measures=lambda *_: {"ari": 2})


def test_intervals_are_student_s_over_seeds_or_over_data_sets():
    def measures(_, trial):
        return {"value": trial.seed**2 + len(trial.dataset)}

    def interval(values):
        return pytest.approx(stats.ttest_1samp(values, 0).confidence_interval())

    study = compare(dict.fromkeys(["a", "bb", "cccc"], LINE), ["single"], 3, measures=measures)
    first, overall = study.summary()[0], study.summary(["method"])[0]
    assert (first["value_low"], first["value_high"]) == interval([1, 2, 5])
    assert (overall["value_low"], overall["value_high"]) == interval(np.add([1, 2, 4], 5 / 3))


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"methods": ["kmean"]}, "Did you mean 'kmeans'"),
        ({"methods": [KMeans()]}, "dict of methods"),
        ({"methods": {"k": KMeans}}, "an instance"),
        ({"datasets": {}}, "at least one data set"),
        ({"datasets": {"odd": (LINE[0], [0, 1])}}, "'odd': The truth needs one class"),
        ({"datasets": {"odd": [[0], [np.inf]]}}, "'odd': .*inf"),
        ({"true_k": False}, "needs a number of clusters"),
        ({"pairs": RandomPairs(16)}, "16 pairs from 6 rows"),
        ({"pairs": 16}, "must be a RandomPairs"),
        ({"seeds": 0}, "seeds must be"),
        ({"seeds": [-1]}, "seeds must be"),
    ],
)
def test_a_mistake_stops_the_study_before_it_starts(changes, message):
    with pytest.raises(InputError, match=message):
        compare(**{"datasets": {"line": LINE}, "methods": ["kmeans"]} | changes)


def test_a_killed_study_neither_repeats_nor_loses_a_run(tmp_path):
    script = """
        import os, signal, clustevo

        def method(trial):
            print(trial.seed, flush=True)
            if trial.seed == int(os.environ["FATAL"]):
                os.kill(os.getpid(), signal.SIGKILL)
            return trial.truth

        study = clustevo.compare({"d": ([[0], [1]], [0, 1])}, {"m": method}, 5, journal="journal")
        assert study.column("ari") == [1] * 5
    """
    command = [sys.executable, "-c", textwrap.dedent(script)]
    killed, resumed = (
        subprocess.run(command, cwd=tmp_path, env={"FATAL": seed}, capture_output=True, text=True)
        for seed in ("3", "-1")
    )
    assert (killed.returncode, killed.stdout.split()) == (-signal.SIGKILL, ["0", "1", "2", "3"])
    assert (resumed.returncode, resumed.stdout.split()) == (0, ["3", "4"])


def runs_made(journal, **changes):
    steps = []
    arguments = {"datasets": {"line": LINE}, "methods": {"m": KMeans()}, "seeds": 2} | changes
    compare(**arguments, journal=journal, progress=lambda _, done, total: steps.append(done))
    return steps[-1] - steps[0]


@pytest.mark.parametrize(
    ("changes", "due"),
    [
        ({}, 0),
        ({"seeds": 3}, 1),
        ({"methods": {"m": KMeans(), "new": "single"}}, 2),
        ({"methods": {"m": KMeans(max_iter=5)}}, 2),
        ({"datasets": {"line": (LINE[0][::-1], LINE[1])}}, 2),
        ({"datasets": {"line": (LINE[0], list("aabbbb"))}}, 2),
        ({"zscore": True}, 2),
        ({"pairs": RandomPairs()}, 2),
    ],
)
def test_only_what_changed_runs_again(tmp_path, changes, due):
    assert runs_made(tmp_path / "journal") == 2
    assert runs_made(tmp_path / "journal", **changes) == due


def test_a_function_is_known_by_its_code_and_what_it_captures(tmp_path):
    def shifted(by):
        return {"m": lambda trial: np.roll(trial.truth, by)}

    variants = [shifted(0), shifted(0), shifted(1), {"m": lambda trial: trial.truth}]
    assert [runs_made(tmp_path / "journal", methods=m) for m in variants] == [2, 0, 2, 2]


def test_an_edited_plugin_runs_again(tmp_path, install_plugin):
    source = """
        class Mine:
            def cluster(self, sample, n_clusters, rng):
                return sample.X[:, 0] > LIMIT

        @clustevo.hookimpl
        def register_clusterers(register):
            register("mine", Mine)
    """
    made = []
    for limit in ("5", "5", "1"):
        sys.modules.pop("edited", None)
        install_plugin("edited", source.replace("LIMIT", limit))
        with clustevo.use_registry():
            method = ConstrainedClustering(clusterer="mine")
            made.append(runs_made(tmp_path / "journal", methods={"m": method}))
    assert made == [2, 0, 2]


def test_a_file_that_is_no_journal_is_left_alone(tmp_path):
    (tmp_path / "notes").write_text("precious " * 50)
    with pytest.raises(InputError, match=r"journal in .*notes"):
        runs_made(tmp_path / "notes")
    assert (tmp_path / "notes").read_text() == "precious " * 50
