import sys
import textwrap

import pytest
from hypothesis import HealthCheck, settings

import clustevo

# No deadline: the first example of a test may compile a kernel.
settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=40,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("seeded")


@pytest.fixture
def registry():
    """A registry that is active for this test alone."""
    with clustevo.use_registry() as private:
        yield private


@pytest.fixture
def install_plugin(tmp_path_factory, monkeypatch):
    """Put a distribution of one module on the path, as an installer would leave it."""
    modules = []

    def install(distribution, source):
        site, module = tmp_path_factory.mktemp("site"), distribution.replace("-", "_")
        (site / f"{module}.py").write_text("import clustevo\n" + textwrap.dedent(source))
        info = site / f"{module}-1.2.dist-info"
        info.mkdir()
        (info / "METADATA").write_text(f"Name: {distribution}\nVersion: 1.2\n")
        (info / "entry_points.txt").write_text(f"[clustevo]\n{module}-plugin = {module}\n")
        monkeypatch.syspath_prepend(site)
        modules.append(module)

    yield install
    for module in modules:
        sys.modules.pop(module, None)
