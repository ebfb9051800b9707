import re

from click.testing import CliRunner

from clustevo.cli import main


def reproduce(*arguments):
    """The cells of each printed row, by its first cell; of rows with one name, the first."""
    result = CliRunner().invoke(main, ["reproduce", *arguments])
    assert result.exit_code == 0, result.output
    rows = [[cell.strip() for cell in line.split("|")[1:-1]] for line in result.stdout.splitlines()]
    return {row[0]: row[1:] for row in reversed(rows) if row}, result.stdout


def means(cells):
    return [float(cell.split()[0]) for cell in cells if cell]


def test_the_spirals_are_recovered_by_single_linkage():
    rows, _ = reproduce("spirals")
    recovered, _, named, fitness, published = rows["spirals"]
    assert int(recovered.removesuffix(" of 20")) >= 18
    assert int(re.match(r"single: (\d+)", named)[1]) >= 18
    assert all(0.03 < float(end) < 0.05 for end in fitness.split(" to "))
    assert published == "0.0393 to 0.0410"
    assert "clouds" in rows


def test_more_linkages_outvote_the_right_one():
    rows, _ = reproduce("spirals", "--seeds=2", "--clusterers=single,average,complete,ward")
    assert rows["spirals"][0] == "0 of 2"


def test_selection_lowers_the_radius_on_the_bundled_sets():
    rows, text = reproduce("selection", "--runs=2")
    assert re.findall(r"(?m)^\w+$", text) == ["iris", "wine"]
    with_ica, without, _ = means(rows["mean radius"])
    assert with_ica < without
    assert means(rows["share of pairs violated"])[2] == 0
    assert len(means(rows["Davies–Bouldin"] + rows["ARI"] + rows["seconds"])) == 9


def test_a_run_that_gives_up_counts_all_its_attempts(tmp_path):
    # Greedy order is all but sure to fail on so many pairs among classes that the data hides.
    lines = [f"{row * 37 % 101},{'abc'[row % 3]}" for row in range(300)]
    (tmp_path / "mine.csv").write_text("\n".join(["x,class", *lines]))
    options = ["--runs=2", "--attempts=3", "--pairs-per-row=1.5"]
    rows, text = reproduce("selection", str(tmp_path / "mine.csv"), *options)
    assert rows["runs without a result"] == ["0 of 2", "0 of 2", "2 of 2"]
    assert means(rows["failed attempts"]) == [3]
    assert "paper" not in text
