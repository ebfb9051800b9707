from click.testing import CliRunner

import clustevo
from clustevo.cli import main


class Unconstrained:
    def perturb(self, sample, rng):
        return sample.with_constraints(None)


def check(*arguments):
    return CliRunner().invoke(main, ["check", *arguments, "--examples", "10"])


def test_a_lawful_component_passes_and_leaves_no_files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    result = check("shuffle")
    assert result.exit_code == 0
    assert "obeys 5 of 5 laws" in result.stdout
    assert list(tmp_path.iterdir()) == []


def test_a_broken_law_is_shown_with_its_example(registry):
    clustevo.register("perturber", "kmeans", Unconstrained)
    result = check("kmeans")
    assert result.exit_code == 1
    assert "FAILED constraints-follow-rows" in result.stdout
    assert "Smallest example" in result.stdout
    assert check("kmeans", "--kind", "clusterer").exit_code == 0


def test_an_unknown_name_gets_the_nearest():
    result = check("haming")
    assert result.exit_code == 1
    assert "Did you mean 'hamming'" in result.stderr
