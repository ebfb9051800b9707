import json

import pytest
from click.testing import CliRunner

import clustevo
from clustevo.cli import main
from clustevo.registry.hooks import HOOKS

THIRD_PARTY = '''
    print("Welcome!")

    class Mine:
        """Does little,
        but well.

        More words.
        """

        def __init__(self, needed, limit=float("inf")): ...

    @clustevo.hookimpl
    def register_optimizers(register):
        register("mine", Mine)
        register("lost", "nowhere:Lost")
'''


def listed():
    result = CliRunner().invoke(main, ["plugins", "--json"])
    assert result.exit_code == 0
    document = json.loads(result.stdout, parse_constant=pytest.fail)
    return {(c["kind"], c["name"]): c for c in document["components"]}, document["problems"]


def test_every_built_in_is_listed_with_a_summary():
    components, problems = listed()
    assert list(components) == [(kind, name) for kind in HOOKS for name in clustevo.available(kind)]
    assert all(component["summary"] for component in components.values())
    assert problems == []
    parents = {"name": "parents", "default": 30, "valid": "an integer of at least 2"}
    assert parents in components["optimizer", "ga"]["parameters"]


@pytest.mark.filterwarnings("ignore::clustevo.ClustevoWarning")
def test_strangers_and_their_problems_are_listed(install_plugin):
    install_plugin("third", THIRD_PARTY)
    install_plugin("broken", "1 / 0")
    with clustevo.use_registry():
        components, problems = listed()
        text = CliRunner().invoke(main, ["plugins"])
    mine = components["optimizer", "mine"]
    assert (mine["origin"], mine["version"]) == ("third", "1.2")
    assert mine["summary"] == "Does little, but well."
    assert [problem["origin"] for problem in problems] == ["broken", "third"]
    assert "optimizer mine (third 1.2)\n    Does little, but well.\n    - needed\n" in text.stdout
    assert "ZeroDivisionError" in text.stderr
    assert "No module named 'nowhere'" in text.stderr
