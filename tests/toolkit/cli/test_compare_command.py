import csv
from pathlib import Path

import pytest
from click.testing import CliRunner

from clustevo.cli import main

STUDY = """
seeds = 2

[datasets]
iris = "sklearn:iris"
line = { path = "line.csv", truth = "kind", constraints = "pairs.txt" }

[methods]
"=single" = { name = "single", metric = "cityblock" }
birch = "sklearn.Birch"
hard = { estimator = "constrained", hard = true, clusterer = { name = "cvqe", n_starts = 1 } }
"""


@pytest.fixture
def compare(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("study").mkdir()
    Path("study/line.csv").write_text("x,kind\n0,a\n1.5,a\n2,\n10,b\n11,b\n12,b\n")
    Path("study/pairs.txt").write_text("ML 0 5\n")

    def run(*options, study=STUDY):
        Path("study/first.toml").write_text(study)
        return CliRunner().invoke(main, ["compare", "study/first.toml", "-j1", *options])

    return run


def test_a_study_gives_a_tidy_table_and_a_summary(compare):
    result = compare()
    rows = list(csv.DictReader(result.stdout.splitlines()))
    assert len(rows) == 2 * 3 * 2
    line = {row["method"]: row for row in rows if row["dataset"] == "line"}
    assert (line["'=single"]["ari"], line["'=single"]["violations"]) == ("1", "1")
    assert line["hard"]["violations"] == "0"
    assert rows[0]["violations"] == ""
    assert "1.000 ± 0.000" in result.stderr


def test_a_second_call_repeats_no_run(compare):
    assert compare().stdout == compare().stdout  # Even the times.


def test_the_ranks_are_printed_and_written(compare):
    result = compare("--out", "out", "--measure", "nmi")
    assert "Ranked by nmi over 2 data sets." in result.stderr
    assert Path("out/ranks.md").read_text() in result.stderr
    for name in ("ranks.csv", "differences.csv", "ranks.tex", "ranks.svg"):
        assert "=single" in Path("out", name).read_text()


def test_files_are_replaced_only_by_force(compare):
    assert compare("--out", "out").stdout == Path("out/runs.csv").read_text()
    assert "ari_low,ari_high" in Path("out/summary.csv").read_text()
    assert "already exists" in compare("--out", "out").stderr
    assert compare("--out", "out", "--force").exit_code == 0


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("seeds = 2", "seeds = ", "TOML"),
        ("seeds = 2", "seed = 2", "Did you mean 'seeds'"),
        ("seeds = 2", "zscore = 'no'", "zscore must be of type bool"),
        ("seeds = 2", "pairs = { flip = 2 }", "flip must be a number"),
        ("sklearn:iris", "sklearn:irs", "datasets.iris: Unknown"),
        ('path = "line.csv",', "", "datasets.line: The key 'path' is missing"),
        ("line.csv", "lost.csv", "lost.csv"),
        ('"kind"', '"knd"', "kind"),
        ('"constrained"', '"constraint"', "methods.hard: Unknown estimator"),
        ("hard = true", "optimizer = 'ika'", "Did you mean 'ica'"),
        ("hard = true", "hart = true", "Did you mean 'hard'"),
        ("n_starts = 1", "n_starts = 0", "at least 1"),
    ],
)
def test_a_mistake_is_named(compare, old, new, message):
    result = compare(study=STUDY.replace(old, new))
    assert (result.exit_code, result.stdout) == (1, "")
    assert message in result.stderr
