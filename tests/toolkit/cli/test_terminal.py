import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

pty = pytest.importorskip("pty")


def test_a_terminal_shows_progress_and_ctrl_c_leaves_no_traceback(run):
    endless = "cluster data.csv -k 3 --optimizer ga --set optimizer.generations=1000000000 -o out"
    screen, terminal = pty.openpty()
    with subprocess.Popen(
        [sys.executable, "-m", "clustevo.cli", *endless.split()],
        stderr=terminal,
        env=os.environ | {"TERM": "xterm"},
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        os.close(terminal)
        shown = b""
        try:
            while b"clustering" not in shown:
                shown += os.read(screen, 4096)
        finally:
            process.send_signal(signal.SIGINT)
    os.close(screen)
    # Ended by the signal itself: no Python code ran after it, and no kernel was waited for.
    assert process.returncode == -signal.SIGINT
    assert list(Path().iterdir()) == [Path("data.csv")]


def test_help_imports_no_heavy_library():
    command = [sys.executable, "-X", "importtime", "-m", "clustevo.cli", "--help"]
    result = subprocess.run(command, capture_output=True, text=True, check=True)
    assert "new-plugin" in result.stdout
    assert "click" in result.stderr
    assert "numpy" not in result.stderr
