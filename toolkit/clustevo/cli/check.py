"""`clustevo check`."""

import tempfile
import textwrap

import click

from clustevo.errors import InputError, unknown_name
from clustevo.registry.hooks import HOOKS


@click.command("check")
@click.argument("name")
@click.option("--kind", type=click.Choice(list(HOOKS)), help="[default: each that has the name]")
@click.option(
    "--examples",
    type=click.IntRange(min=1),
    default=50,
    show_default=True,
    help="How many examples to try for each law.",
)
def command(name: str, kind: str | None, examples: int) -> None:
    """Test the component NAME against the laws of its protocol.

    A broken law is shown with the smallest example found, and the exit status is 1.
    """
    try:
        from hypothesis.configuration import set_hypothesis_home_dir
    except ImportError as error:
        raise InputError("The laws need Hypothesis: install clustevo's 'testing' extra.") from error

    kinds = [kind] if kind else _kinds_of(name)
    with tempfile.TemporaryDirectory() as scratch:
        set_hypothesis_home_dir(scratch)  # Or it would leave a folder wherever this is run.
        try:
            obeys = [_obeys(kind, name, examples) for kind in kinds]
        finally:
            set_hypothesis_home_dir(None)
    if not all(obeys):
        raise click.exceptions.Exit(1)


def _kinds_of(name: str) -> list[str]:
    from clustevo.registry.active import active_registry

    entries = [entry for kind in HOOKS for entry in active_registry().entries(kind)]
    kinds = [entry.kind for entry in entries if name in (entry.name, entry.qualified_name)]
    if not kinds:
        raise unknown_name("component", name, {entry.name for entry in entries})
    return list(dict.fromkeys(kinds))


def _obeys(kind: str, name: str, examples: int) -> bool:
    from clustevo.testing import laws_for

    laws, n_broken = laws_for(kind, name), 0
    for law in laws:
        try:
            law.check(name, examples)
        except AssertionError as error:
            n_broken += 1
            click.echo(f"FAILED {law.name}\n{textwrap.indent(str(error), '       ')}")
        else:
            click.echo(f"ok     {law.name}")
    click.echo(f"The {kind} {name!r} obeys {len(laws) - n_broken} of {len(laws)} laws.")
    return not n_broken
