"""The docs' examples run, and their lists match the code.

`pycon` blocks are doctests. In `console` blocks each `$` line is run, and must print the lines that
follow it. A block whose first line is `# name.ext` is saved as that file.
"""

import doctest
import inspect
import re
import shutil
from pathlib import Path

import pytest
from click.testing import CliRunner

import clustevo
from clustevo.cli import main
from clustevo.registry.hooks import HOOKS
from clustevo.testing import LAWS

ROOT = Path(__file__).parents[2]
PAGES = [*ROOT.glob("*.md"), *sorted(ROOT.glob("docs/**/*.md"))]


def text(name):
    return (ROOT / name).read_text(encoding="utf-8")


def blocks(page):
    return re.findall(r"^```(\w+)\n(.*?)^```$", text(page), re.MULTILINE | re.DOTALL)


@pytest.mark.parametrize(
    "page",
    [page for page in PAGES if {"pycon", "console"} & dict(blocks(page)).keys()],
    ids=lambda page: page.name,
)
def test_examples_run(page, tmp_path, monkeypatch, registry):
    shutil.copytree(ROOT / "examples/data", tmp_path / "examples/data")
    monkeypatch.chdir(tmp_path)
    for language, code in blocks(page):
        if named := re.match(r"# (\S+\.\w+)\n", code):
            Path(named[1]).write_text(code[named.end() :])
        elif language == "console":
            for command, expected in re.findall(r"\$ clustevo ([^>\n]*).*\n([^$]*)", code):
                result = CliRunner().invoke(main, command, catch_exceptions=False)
                assert result.exit_code == 0, result.output
                assert all(line in result.output for line in expected.splitlines()), result.stderr
    examples = "\n".join(code for language, code in blocks(page) if language == "pycon")
    test = doctest.DocTestParser().get_doctest(examples, {"__name__": "docs"}, page.name, None, 0)
    assert doctest.DocTestRunner(verbose=False).run(test).failed == 0


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\(([^)#]+)[^)]*\)", re.sub(r"(?s)```.*?```", "", text(page)))
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_the_catalogue_matches_the_registry():
    with clustevo.use_registry(clustevo.Registry(blocked=["clustevo-cultural"])):
        assert CliRunner().invoke(main, "plugins --markdown").stdout == text("docs/catalogue.md")


def test_the_reference_has_every_public_name_and_each_estimators_parameters():
    estimators = (clustevo.RobustClustering, clustevo.ConstrainedClustering)
    parameters = [p for cls in estimators for p in inspect.signature(cls).parameters.values()]
    wanted = [*clustevo.__all__, *(f"{p.name}={p.default!r}".replace("'", '"') for p in parameters)]
    assert [name for name in wanted if name not in text("docs/api.md")] == []


def test_every_hook_and_law_is_described():
    assert all(hook in text("docs/plugins.md") for hook in HOOKS.values())
    rows = (f"| {law.kind} | `{law.name}` |" for laws in LAWS.values() for law in laws)
    assert all(row in text("docs/validation.md") for row in rows)


@pytest.mark.parametrize("name", ["src/clustevo_cultural/optimizer.py", "study.toml"])
def test_the_tutorial_shows_the_example_as_it_is(name):
    assert text(f"examples/clustevo-cultural/{name}") in text("docs/tutorial.md")
