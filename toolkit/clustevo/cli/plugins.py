"""`clustevo plugins`."""

import json
import sys
import warnings
from contextlib import redirect_stdout

import click

from clustevo.cli.terminal import tell
from clustevo.errors import ClustevoWarning


@click.command("plugins")
@click.option("--json", "form", flag_value="json", help="Write JSON: components and problems.")
@click.option("--markdown", "form", flag_value="markdown", help="Write a page of tables.")
def command(form: str | None) -> None:
    """List each component with its kind, origin, summary and parameters.

    Plugins that fail to load and names that clash are reported on standard error. To block a
    plugin, name its distribution in the environment variable CLUSTEVO_BLOCK.
    """
    from clustevo.registry.active import active_registry
    from clustevo.registry.listing import as_markdown, as_text, listing

    # A plugin that prints as it is imported must not spoil the JSON.
    with warnings.catch_warnings(), redirect_stdout(sys.stderr):
        warnings.simplefilter("ignore", ClustevoWarning)  # They are told below.
        components, problems = listing(active_registry())
    if form == "json":
        causes = [
            {"origin": origin.distribution, "version": origin.version, "cause": cause}
            for origin, cause in problems
        ]
        click.echo(json.dumps({"components": components, "problems": causes}, indent=2))
    else:
        click.echo(as_markdown(components) if form == "markdown" else as_text(components))
    for problem in problems:
        tell(f"Problem: {problem}")
