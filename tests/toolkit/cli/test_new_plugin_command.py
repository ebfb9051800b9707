import os
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest
from click.testing import CliRunner

from clustevo.cli import main
from clustevo.registry.hooks import HOOKS


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def new_plugin(name, kind="clusterer"):
    return CliRunner().invoke(main, ["new-plugin", name, "--kind", kind])


def test_the_tests_of_each_kind_pass_at_once():
    folders = [f"my-{kind}" for kind in HOOKS]
    for folder, kind in zip(folders, HOOKS, strict=True):
        assert new_plugin(folder, kind).exit_code == 0
    sources = os.pathsep.join(f"{folder}/src" for folder in folders)
    command = [sys.executable, "-m", "pytest", "-q", "--rootdir=.", *folders]
    result = subprocess.run(command, env=os.environ | {"PYTHONPATH": sources}, capture_output=True)
    assert result.returncode == 0, result.stdout.decode()


def test_the_package_declares_its_entry_point():
    new_plugin("clustevo-Big_idea")
    project = tomllib.loads(Path("clustevo-Big_idea/pyproject.toml").read_text())["project"]
    assert project["name"] == "clustevo-big-idea"
    assert project["entry-points"] == {"clustevo": {"Big_idea": "clustevo_big_idea"}}


def test_nothing_is_written_where_a_file_is_in_the_way():
    mine = Path("idea/tests/test_clusterer.py")
    mine.parent.mkdir(parents=True)
    mine.write_text("mine")
    result = new_plugin("idea")
    assert result.exit_code == 1
    assert "already exists" in result.stderr
    assert [path for path in Path().rglob("*") if path.is_file()] == [mine]
    assert mine.read_text() == "mine"


@pytest.mark.parametrize("name", ["../up", "two words", "2nd", 'a"b', "", "kmeans", "plugins"])
def test_a_name_that_would_not_work_is_refused(name):
    result = new_plugin(name)
    assert result.exit_code == 1
    assert result.stderr.startswith("Error: ")
    assert list(Path().iterdir()) == []
