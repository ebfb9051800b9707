from pathlib import Path

import pytest
from click.testing import CliRunner

from clustevo.cli import main
from shapes import blobs


@pytest.fixture
def run(tmp_path, monkeypatch):
    """Runs a command in a folder that holds `data.csv`, and checks how it ends."""
    monkeypatch.chdir(tmp_path)
    X, truth = blobs(60)
    lines = (f"r{row},{x:.3f},{y:.3f},k{truth[row]}\n" for row, (x, y) in enumerate(X))
    Path("data.csv").write_text("name,x,y,kind\n" + "".join(lines))

    def run(command, *, fails=False, stdin=None):
        result = CliRunner().invoke(main, command, input=stdin, catch_exceptions=False)
        assert (result.exit_code != 0) == fails, result.output
        return result

    return run
