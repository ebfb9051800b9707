"""Every component in plain values, for `clustevo plugins` and the catalogue in the docs."""

import math
from typing import Any

from clustevo.errors import PluginError
from clustevo.registry.catalogue import Registry
from clustevo.registry.entries import Entry, Problem
from clustevo.registry.hooks import HOOKS
from clustevo.registry.parameters import REQUIRED, Parameter

Described = dict[str, Any]


def listing(registry: Registry) -> tuple[list[Described], list[Problem]]:
    """Load and describe each component. One that fails to load joins the registry's problems."""
    components, problems = [], list(registry.problems)
    for kind in HOOKS:
        for entry in registry.entries(kind):
            try:
                components.append(_described(registry.usable_name(entry), entry))
            except PluginError as error:
                problems.append(Problem(entry.origin, str(error)))
    return components, problems


def as_text(components: list[Described]) -> str:
    lines = []
    for component in components:
        origin = f"{component['origin']} {component['version']}".strip()
        lines += [f"{component['kind']} {component['name']} ({origin})"]
        lines += [f"    {component['summary']}"] if component["summary"] else []
        lines += [f"    - {_in_words(parameter)}" for parameter in component["parameters"]]
    return "\n".join(lines)


def as_markdown(components: list[Described]) -> str:
    lines = ["# Catalogue of components", "", "`clustevo plugins --markdown` writes this page."]
    for kind in dict.fromkeys(component["kind"] for component in components):
        lines += ["", f"## Kind `{kind}`", "", "| Name | Summary | Parameters |", "|---|---|---|"]
        for component in components:
            if component["kind"] == kind:
                parameters = "<br>".join(_in_words(p, "`") for p in component["parameters"])
                cells = (f"`{component['name']}`", component["summary"], parameters)
                lines.append("| " + " | ".join(cell.replace("|", r"\|") for cell in cells) + " |")
    return "\n".join(lines)


def _described(name: str, entry: Entry) -> Described:
    return {
        "kind": entry.kind,
        "name": name,
        "origin": entry.origin.distribution,
        "version": entry.origin.version,
        "summary": entry.summary,
        "parameters": [_described_parameter(parameter) for parameter in entry.parameters],
    }


def _described_parameter(parameter: Parameter) -> Described:
    name, default, valid = parameter
    if default is REQUIRED:
        return {"name": name, "valid": valid}
    in_json = isinstance(default, str | int | None) or (
        isinstance(default, float) and math.isfinite(default)
    )
    return {"name": name, "default": default if in_json else repr(default), "valid": valid}


def _in_words(parameter: Described, quote: str = "") -> str:
    value = f"={parameter['default']!r}" if "default" in parameter else ""
    setting = f"{quote}{parameter['name']}{value}{quote}"
    return f"{setting}: {parameter['valid']}" if parameter["valid"] else setting
