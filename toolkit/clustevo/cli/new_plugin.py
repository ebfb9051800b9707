"""`clustevo new-plugin`."""

import importlib.resources
import importlib.util
import re
from pathlib import Path
from string import Template

import click

from clustevo.errors import InputError
from clustevo.registry.hooks import HOOKS

_NAME = re.compile(r"[A-Za-z][A-Za-z0-9]*([-_][A-Za-z0-9]+)*")

# Each file of the new package, and its template.
_FILES = {
    "pyproject.toml": "pyproject",
    "README.md": "readme",
    "src/$package/__init__.py": "hook",
    "src/$package/$kind.py": "$kind",
    "tests/test_$kind.py": "tests",
}

# The estimator's argument that puts each kind to use.
_ARGUMENTS = {
    "perturber": 'perturbers=["$name"]',
    "clusterer": 'clusterers=["$name", "kmeans"]',
    "fitness": 'fitness="$name"',
    "optimizer": 'optimizer="$name"',
    "representation": 'representations=["$name"]',
    "consensus": 'decision="$name"',
}


@click.command("new-plugin")
@click.argument("name")
@click.option("--kind", type=click.Choice(list(HOOKS)), required=True)
@click.option(
    "--folder",
    type=click.Path(file_okay=False, path_type=Path),
    help="Where to write it.  [default: NAME]",
)
def command(name: str, kind: str, folder: Path | None) -> None:
    """Write an installable package with a working component called NAME, and its tests.

    No file is ever overwritten.
    """
    words = _words(name, kind)
    folder = folder or Path(name)
    files = {
        folder / Template(path).substitute(words): _render(template, words)
        for path, template in _FILES.items()
    }
    for path in files:
        if path.exists() or path.is_symlink():
            raise InputError(f"{path} already exists. Choose another name or --folder.")
    _check_unused(words)
    for path, text in files.items():
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("x", encoding="utf-8") as file:
            file.write(text)
        click.echo(f"Wrote {path}")
    click.echo(f'Next, in {folder}: pip install -e ".[test]", and then pytest.')


def _words(name: str, kind: str) -> dict[str, str]:
    """What the templates' placeholders stand for."""
    if not _NAME.fullmatch(name):
        raise InputError(
            f"A plugin's name is letters and digits, starts with a letter, and may have hyphens "
            f"between its words, such as 'my-idea'. {name!r} is not."
        )
    name = re.sub("^clustevo[-_](?=[A-Za-z])", "", name)
    parts = re.split("[-_]", name.lower())
    return {
        "name": name,
        "kind": kind,
        "hook": HOOKS[kind],
        "distribution": "-".join(["clustevo", *parts]),
        "package": "_".join(["clustevo", *parts]),
        "cls": "".join(map(str.capitalize, [*parts, kind])),
        "argument": Template(_ARGUMENTS[kind]).substitute(name=name),
    }


def _check_unused(words: dict[str, str]) -> None:
    from clustevo.registry.active import available

    if words["name"] in available(words["kind"]):
        raise InputError(f"The {words['kind']} {words['name']!r} exists. Choose another name.")
    if importlib.util.find_spec(words["package"]):
        raise InputError(f"A package {words['package']!r} is installed. Choose another name.")


def _render(template: str, words: dict[str, str]) -> str:
    file_name = f"{Template(template).substitute(words)}.txt"
    source = importlib.resources.files("clustevo.cli") / "templates" / file_name
    return Template(source.read_text(encoding="utf-8")).substitute(words)
