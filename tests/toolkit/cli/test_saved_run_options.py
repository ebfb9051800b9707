"""`--rerun`, `--align-to`, `--force` and `predict`: all that builds on an earlier result."""

import csv
from pathlib import Path

import numpy as np
import pyarrow as pa
import pytest

import clustevo
from shapes import blobs, same_partition

X, TRUTH = blobs(60)
A, B = np.flatnonzero(TRUTH == 0)[:2]
OTHER = np.flatnonzero(TRUTH == 1)[0]
QUICK = "-k 3 --clusterer kmeans"


def cells(text, name="cluster"):
    return [row[name] for row in csv.DictReader(text.splitlines())]


def edit_data(change, name="data.csv"):
    header, *lines = Path("data.csv").read_text().splitlines()
    Path(name).write_text("\n".join([header, *change(lines), ""]))


@pytest.mark.parametrize(
    ("command", "options"),
    [
        ("cluster", "-k 5 --exclude y --missing drop --constraints pairs.txt --id name"),
        ("cluster", "-k 5 --missing impute --categories kind"),
        ("constrained", "pairs.txt -k 3 --hard --id name --partial-labels kind --columns x"),
    ],
)
def test_a_rerun_repeats_the_reading_and_the_hints(run, command, options):
    edit_data(lambda lines: ["gap,,1,", *(line[:-2] for line in lines[:50]), *lines[50:]])
    Path("pairs.txt").write_text(f"CL r{A} r{B}\nML r{A} r{OTHER}\n")
    first = run(f"{command} data.csv {options} --out out")
    Path("pairs.txt").unlink()
    again = run(f"{command} data.csv --rerun out")
    assert again.stdout == first.stdout
    assert again.stderr == first.stderr.partition("Wrote")[0]


def test_saved_hints_follow_their_ids_and_are_never_moved_to_other_rows(run):
    Path("pairs.txt").write_text(f"ML {A} {OTHER}\n")
    run("constrained data.csv pairs.txt -k 3 --hard --id name --out named")
    run("constrained data.csv pairs.txt -k 3 --hard --out counted")
    edit_data(reversed)
    labels = cells(run("constrained data.csv --rerun named").stdout)[::-1]
    assert labels[A] == labels[OTHER]
    assert "Give the pairs again" in run("constrained data.csv --rerun counted", fails=True).stderr


@pytest.mark.parametrize(
    "options", ["", "--id name", "--columns y,x", "--id name --categories all"]
)
def test_aligned_clusters_keep_their_numbers(run, options):
    first = cells(run(f"cluster data.csv {QUICK} --id name --out first").stdout)
    start = first.index("2")
    edit_data(lambda lines: lines[start:] + lines[:start])
    expected = first[start:] + first[:start]
    aligned = run(f"cluster data.csv {QUICK} {options} --align-to first --out second")
    assert cells(aligned.stdout) == expected
    assert cells(run("cluster data.csv --rerun second").stdout) == expected


def test_force_removes_only_what_the_earlier_run_wrote(run):
    Path("pairs.txt").write_text(f"ML {A} {B}\n")
    run(f"cluster data.csv {QUICK} --id name --constraints pairs.txt --out out")
    Path("out/constraints.csv").write_text("mine")
    run(f"cluster data.csv {QUICK} --out out --force")
    assert Path("out/constraints.csv").read_text() == "mine"
    assert not Path("out/labels.xlsx").exists()


def test_a_model_that_cannot_be_saved_still_gives_its_labels(run):
    run("cluster data.csv -k 2 --clusterer kmeans --out out")
    result = run(f"cluster data.csv {QUICK} --representation sklearn.PCA --out out --force")
    assert "run.clustevo is not written" in result.stderr
    assert same_partition(cells(Path("out/labels.csv").read_text()), TRUTH)
    assert not Path("out/run.clustevo").exists()


def test_predict_takes_gaps_and_unseen_categories_and_marks_far_rows(run):
    fitted = run(f"cluster data.csv {QUICK} --categories all --out out")
    assert "Used as categories: kind." in fitted.stderr
    assert same_partition(cells(fitted.stdout), TRUTH)
    x, y = X[A]
    Path("new.csv").write_text(f"kind,y,x\nk0,{y},{x}\nnovel,{y},{x}\n,,\nk0,900,900\n")
    result = run("predict out new.csv")
    assert cells(result.stdout)[:2] == [cells(fitted.stdout)[A]] * 2
    confidence, scores = (
        np.array(cells(result.stdout, name), float) for name in ("confidence", "outlier_score")
    )
    assert confidence[2] < 0.5 < confidence[0]
    assert scores[0] < 3 < scores[3]
    assert "Far from everything fitted" in result.stderr


def test_each_level_has_a_column_and_can_be_predicted(run):
    centres = np.repeat([[0, 0], [8, 0], [60, 0], [68, 0]], 40, axis=0)
    np.save("nested.npy", np.random.default_rng(0).normal(centres))
    run("cluster nested.npy --out out")
    levels, written = clustevo.load("out").levels_, Path("out/labels.csv").read_text()
    assert {2, 4} <= {level.n_clusters for level in levels}
    for index, level in enumerate(levels):
        assert cells(written, f"level_{index}") == list(map(str, level.labels))
        if level.n_clusters in (2, 4):
            predicted = run(f"predict out nested.npy --level {index}").stdout
            assert cells(predicted) == cells(written, f"level_{index}")
    assert "levels 0 to" in run("predict out nested.npy --level 9", fails=True).stderr


def test_predict_reads_the_dates_of_a_run_saved_from_python(run):
    days = np.datetime64("2024-01-01") + 100 * TRUTH + np.arange(60) % 5
    table = pa.table({"seen": days, "x": X[:, 0]})
    model = clustevo.ConstrainedClustering(3, random_state=0).fit(table)
    clustevo.save(model, "run.clustevo", table)
    Path("new.csv").write_text("x,seen\n" + "".join(map("{},{}\n".format, X[:, 0], days)))
    assert cells(run("predict run.clustevo new.csv").stdout) == list(map(str, model.labels_))
