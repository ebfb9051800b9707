import csv
from pathlib import Path

import numpy as np
import openpyxl
import pytest
from scipy.spatial.distance import cdist

import clustevo
from shapes import blobs, same_partition

X, TRUTH = blobs(60)
A, B, C = np.flatnonzero(TRUTH == 0)[:3]
OTHER = np.flatnonzero(TRUTH == 1)[0]


def cells(text, name="cluster"):
    return [row[name] for row in csv.DictReader(text.splitlines())]


def test_cluster_writes_labels_and_a_summary(run):
    result = run("cluster data.csv --id name --truth kind")
    assert same_partition(cells(result.stdout), TRUTH)
    assert cells(result.stdout, "id") == [f"r{row}" for row in range(60)]
    for words in ("Used 2 columns: x and y", "kind (truth)", "not scaled", "3 clusters", "ARI 1.0"):
        assert words in result.stderr


def test_the_command_gives_what_the_api_gives(run):
    model = clustevo.RobustClustering(5, random_state=4).fit(X.round(3))
    result = run("cluster - -k 5 --seed 4", stdin=Path("data.csv").read_bytes())
    assert cells(result.stdout) == list(map(str, model.labels_))


def test_distances_come_from_a_file_too(run):
    np.save("distances.npy", cdist(X, X))
    assert same_partition(cells(run("cluster distances.npy --metric precomputed").stdout), TRUTH)


def test_options_override_a_toml_file(run):
    Path("settings.toml").write_text(
        'n_clusters = 2\nclusterers = ["ward", { name = "genie", threshold = 0.1 }]\n'
        '[optimizer]\nname = "ga"\ngenerations = 4\n'
    )
    run("cluster data.csv --config settings.toml -k 3 --set optimizer.parents=5 --out out")
    model = clustevo.load("out")
    assert (model.n_clusters_, model.clusterers[1].threshold) == (3, 0.1)
    assert model.optimizer == clustevo.create("optimizer", "ga", generations=4, parents=5)


def test_a_dropped_row_keeps_its_place_and_pairs_keep_their_rows(run):
    lines = Path("data.csv").read_text().splitlines()
    Path("gap.csv").write_text("\n".join([lines[0], "gap,,1,k0", *lines[1:]]))
    Path("pairs.txt").write_text(f"ML {A + 1} {B + 1}\nCL {A + 1} {OTHER + 1}\n")
    assert "--missing" in run("cluster gap.csv --missing error", fails=True).stderr
    kept = run("cluster gap.csv -k 3")
    assert "Empty cells: 1, in 1 of 61 rows" in kept.stderr
    assert same_partition(cells(kept.stdout)[1:], TRUTH)
    result = run("cluster gap.csv --missing drop --constraints pairs.txt")
    first, *rest = cells(result.stdout)
    assert first == ""
    assert same_partition(rest, TRUTH)
    assert "keep 2 of 2 pairs" in result.stderr


def test_constrained_lists_the_most_suspect_pair_first(run):
    Path("pairs.csv").write_text(f"a,b,link\nr{A},r{B},must\nr{C},r{OTHER},must\n")
    result = run("constrained data.csv pairs.csv -k 3 --id name --out out")
    assert same_partition(cells(result.stdout), TRUTH)
    assert cells(Path("out/constraints.csv").read_text(), "b") == [f"r{OTHER}", f"r{B}"]
    hard = cells(run("constrained data.csv pairs.csv -k 3 --id name --hard").stdout)
    assert hard[C] == hard[OTHER]


def test_impossible_pairs_are_shown_by_id(run):
    Path("pairs.txt").write_text("ML r0 r1\nML r1 r2\nCL r0 r2\n")
    error = run("constrained data.csv pairs.txt -k 3 --id name --hard", fails=True).stderr
    assert "0 - 1 - 2" in error
    assert "row 2 is 'r2'" in error


def test_partial_labels_need_no_pairs(run):
    result = run("constrained data.csv --partial-labels kind -k 3")
    assert cells(result.stdout) == [f"k{kind}" for kind in TRUTH]


def test_a_partly_answered_file_of_questions_is_accepted(run):
    Path("answers.csv").write_text(f"a,b,link\n{A},{B},same\n{A},{C},\n{B},{C},don't know\n")
    summary = run("constrained data.csv answers.csv -k 3").stderr
    assert "without an answer are not used: 2 in answers.csv, on lines 3, 4" in summary
    assert "1 of 1 pair" in summary


def test_representations_and_the_consensus_function_are_set_by_name(run):
    Path("settings.toml").write_text(
        'representations = ["raw", { name = "sklearn.PCA", n_components = 1 }]\n'
    )
    run("cluster data.csv -k 3 --config settings.toml --decision hbgf --out out")
    model = clustevo.load("out")
    assert (model.representations[1].n_components, model.decision) == (1, "hbgf")
    run("constrained data.csv --partial-labels kind -k 3 --representation standard --out other")
    assert clustevo.load("other").representation_ == "standard"


def test_criteria_are_a_name_or_weights(run):
    Path("settings.toml").write_text("[weighting]\nstability = 2\ndavies-bouldin = 0.5\n")
    run("cluster data.csv --config settings.toml --k-score davies-bouldin --out toml")
    run("cluster data.csv -k 3 --weighting stability=2,davies-bouldin=0.5 --out option")
    expected = clustevo.Criteria({"stability": 2, "davies-bouldin": 0.5})
    assert clustevo.load("toml").weighting == clustevo.load("option").weighting == expected
    assert clustevo.load("toml").k_score == "davies-bouldin"


def test_sizes_are_kept_without_any_hint(run):
    labels = cells(run("constrained data.csv -k 4 --min-size 15 --max-size 15").stdout)
    assert np.unique(labels, return_counts=True)[1].tolist() == [15] * 4


def test_many_one_hot_levels_get_a_report(run):
    np.save("levels.npy", np.repeat(np.eye(30), 10, axis=0))
    assert len(cells(run("cluster levels.npy --out out").stdout)) == 300


def test_labels_go_to_a_terminal_only_without_out(run, monkeypatch):
    monkeypatch.setattr("clustevo.cli.fitting.stdout_is_terminal", lambda: True)
    assert run("cluster data.csv -k 3 --out out").stdout == ""
    assert len(cells(run("cluster data.csv -k 3").stdout)) == 60


def test_predict_matches_columns_by_name(run):
    fitted = cells(run("cluster data.csv --out out").stdout)
    Path("new.csv").write_text("y;note;x\n" + "".join(f"{y:.2f};hi;{x:.2f}\n" for x, y in X[:9]))
    assert cells(run("predict out new.csv").stdout) == fitted[:9]
    Path("less.csv").write_text("x,z\n1,2\n3,4\n")
    assert "'y'" in run("predict out less.csv", fails=True).stderr


def test_suggested_pairs_can_be_answered_and_read_back(run):
    run("cluster data.csv --id name --out out")
    Path("answers.csv").write_text(run("suggest out -n 4").stdout.replace(",\n", ",must\n"))
    assert "4 of 4 pairs" in run("cluster data.csv --id name --constraints answers.csv").stderr


def test_consensus_reads_text_labels_and_gaps(run):
    Path("members.csv").write_text("item,p,q,r\nu,a,x,\nv,a,x,1\nw,b,,2\nz,b,y,2\n")
    for options in ("", "--method co-association"):
        result = run(f"consensus members.csv --id item {options}")
        assert (cells(result.stdout, "id"), cells(result.stdout)) == (list("uvwz"), list("0011"))


def test_a_rerun_gives_the_same_labels(run):
    first = run("cluster data.csv -k 7 --seed 9 --clusterer kmeans --out out").stdout
    assert run("cluster data.csv --rerun out").stdout == first


def test_nothing_is_overwritten_without_force(run):
    run("cluster data.csv -k 3 --out out")
    assert "--force" in run("cluster data.csv -k 2 --out out", fails=True).stderr
    assert clustevo.load("out").n_clusters_ == 3
    run("cluster data.csv -k 2 --out out --force")
    assert clustevo.load("out").n_clusters_ == 2


def test_ids_and_names_stay_text(run):
    ids = ["=1+1", "007", "[red]", "<script>", "$x^$", "plain"]
    rows = (f"{name},{row % 2 * 9 + row / 10},{row % 2}\n" for row, name in enumerate(ids))
    Path("odd.csv").write_text("id,[red]$x^$,<script>\x1b[2J\n" + "".join(rows))
    result = run("cluster odd.csv -k 2 --id id --out out")
    assert cells(result.stdout, "id") == ["'=1+1", *ids[1:]]
    assert "[red]$x^$" in result.stderr
    assert "\x1b" not in result.stderr
    assert "<script>" not in Path("out/report.html").read_text()
    written = openpyxl.load_workbook("out/labels.xlsx").active["A"][1:]
    assert [(cell.value, cell.data_type) for cell in written] == [(name, "s") for name in ids]


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("cluster nowhere.csv", "does not exist"),
        ("cluster data.csv -k 0", "at least 1"),
        ("cluster data.csv -k many", "a range such as 2-10"),
        ("cluster data.csv -k 99", "99 clusters from 60 distinct rows"),
        ("cluster data.csv --id nmae", "'name'"),
        ("cluster data.csv --clusterer wart", "Did you mean 'ward'"),
        ("cluster data.csv --optimizer ga --set optimizer.mutation=2", "at most 1"),
        ("cluster data.csv --set colour=red", "Unknown RobustClustering parameter"),
        ("cluster data.csv --weighting stability=lots", "weights such as"),
        ("cluster data.csv --representation sklearn.PCB", "sklearn.PCA"),
        ("cluster data.csv --config data.csv", "as TOML"),
        ("constrained data.csv --partial-labels kind", "-k"),
        ("constrained data.csv -k 2", "PAIRS"),
        ("predict data.csv data.csv", "as a saved run"),
    ],
)
def test_a_mistake_gets_one_clear_message(run, command, cause):
    result = run(command, fails=True)
    assert cause in result.stderr
    assert (result.stderr.count("Error:"), result.stdout) == (1, "")
