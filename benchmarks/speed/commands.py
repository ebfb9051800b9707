"""Whole processes."""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
from sklearn.datasets import load_iris

from benchmarks.speed.timing import Race, once, warm

_PEER = "import sklearn.cluster"


def clustevo(*arguments, **environment):
    return _run(Path(sys.executable).with_name("clustevo"), *arguments, **environment)


def _run(*command, **environment):
    return subprocess.run(command, env=os.environ | environment, check=True, capture_output=True)


def start_up():
    them = warm(lambda: _run(sys.executable, "-c", _PEER))
    with tempfile.TemporaryDirectory() as folder:
        iris = Path(folder, "iris.csv")
        np.savetxt(iris, load_iris().data, "%g", ",")
        first = once(lambda: clustevo("cluster", iris, NUMBA_CACHE_DIR=folder))
        later = warm(lambda: clustevo("cluster", iris, NUMBA_CACHE_DIR=folder))
    for work, us, target in (
        ("clustevo cluster, iris", later, 2),
        ("The same, on the first run", first, 12),
    ):
        yield Race(work, _PEER, us.seconds, them.seconds, 1 / target, "")
    yield Race("clustevo --help", _PEER, warm(lambda: clustevo("--help"))[0], them.seconds, 4, "")
