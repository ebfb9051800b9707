import pickle
import subprocess
import sys

import pytest

import clustevo
from clustevo import ClustevoWarning, InputError, PluginError, Registry
from clustevo.registry.hooks import HOOKS
from clustevo.registry.resolve import resolve_clusterer


def offering(name, hook="register_clusterers"):
    return f"""
        class Mine:
            def cluster(self, sample, n_clusters, rng): ...

        @clustevo.hookimpl
        def {hook}(register):
            register({name!r}, Mine)
    """


BROKEN = {
    "import": ("import no_such_library", "No module named 'no_such_library'"),
    "syntax": ("def (", "SyntaxError"),
    "exit": ("raise SystemExit('no licence')", "no licence"),
    "misspelt hook": (offering("bad", "register_clusterer"), "Did you mean 'register_clusterers'"),
    "unmarked hook": (offering("bad").replace("@clustevo.hookimpl", ""), "@clustevo.hookimpl"),
    "misspelt argument": (offering("bad").replace("(register)", "(registry)"), "registry"),
    "raises midway": (offering("bad") + "        1 / 0", "ZeroDivisionError"),
    "instance": (offering("bad").replace(", Mine)", ", Mine())"), "with a class"),
    "bad name": (offering("a:b"), "without a colon"),
}


@pytest.mark.parametrize(("source", "cause"), BROKEN.values(), ids=BROKEN)
def test_a_broken_plugin_is_reported_and_harms_no_other(install_plugin, source, cause):
    before = Registry().available("clusterer")
    install_plugin("early", offering("early"))
    install_plugin("broken-one", source)
    install_plugin("late", offering("late"))
    with pytest.warns(ClustevoWarning, match="broken-one 1.2"):
        registry = Registry()
    [problem] = registry.problems
    assert problem.origin == ("broken-one", "1.2")
    assert cause in problem.cause
    assert registry.available("clusterer") == sorted([*before, "early", "late"])
    with pytest.raises(InputError, match=r"(?s)Unknown clusterer 'bad'.*broken-one"):
        registry.create("clusterer", "bad")


@pytest.mark.parametrize(("kind", "hook"), HOOKS.items())
def test_each_hook_registers_its_own_kind(install_plugin, kind, hook):
    install_plugin("third", offering("mine", hook))
    registry = Registry()
    assert [other for other in HOOKS if "mine" in registry.available(other)] == [kind]
    assert registry.entry(kind, "mine").origin == ("third", "1.2")


def test_a_component_given_as_text_fails_only_when_used(install_plugin):
    install_plugin("lazy", offering("mine").replace(", Mine)", ", 'missing.module:Mine')"))
    registry = Registry()
    assert "mine" in registry.available("clusterer")
    with pytest.raises(PluginError, match=r"'mine' of lazy 1\.2 failed to load.*missing"):
        registry.create("clusterer", "mine")


def test_a_clash_between_strangers_must_be_settled_by_the_user(install_plugin):
    install_plugin("one", offering("mine"))
    install_plugin("two", offering("mine"))
    with pytest.warns(ClustevoWarning, match="ambiguous"):
        registry = Registry()
    with pytest.raises(PluginError, match="'two:mine' or 'one:mine'"):
        registry.create("clusterer", "mine")
    assert {"one:mine", "two:mine"} <= set(registry.available("clusterer"))
    chosen = registry.create("clusterer", "one:mine")
    assert type(chosen).__module__ == "one"
    assert registry.name_of("clusterer", chosen) == "one:mine"
    assert type(Registry(blocked=["one"]).create("clusterer", "mine")).__module__ == "two"


def test_a_built_in_keeps_its_name_with_a_warning(install_plugin):
    install_plugin("rival", offering("kmeans"))
    with pytest.warns(ClustevoWarning, match="rival 1.2.*stays the built-in"):
        registry = Registry()
    assert type(registry.create("clusterer", "kmeans")).__name__ == "KMeans"
    assert type(registry.create("clusterer", "rival:kmeans")).__name__ == "Mine"


@pytest.mark.parametrize("listed", ["Noisy_One", "other, noisy_one-plugin"])
def test_a_blocked_plugin_is_never_imported(install_plugin, monkeypatch, listed):
    install_plugin("noisy-one", offering("mine"))
    monkeypatch.setenv("CLUSTEVO_BLOCK", listed)
    assert "mine" not in Registry().available("clusterer")
    assert "noisy_one" not in sys.modules


def test_built_ins_are_plugins_like_any_other():
    assert Registry(blocked="clustevo").available("perturber") == []


def test_an_installed_class_without_the_method_is_named(install_plugin):
    install_plugin("odd", offering("mine").replace("def cluster", "def clutser"))
    with clustevo.use_registry(), pytest.raises(PluginError, match="'mine' has no method"):
        resolve_clusterer("mine")


def test_a_registry_pickles():
    assert pickle.loads(pickle.dumps(Registry())).create("optimizer", "ga").parents == 30


def test_listing_names_imports_nothing_heavy():
    script = (
        "import sys, clustevo; assert 'ga' in clustevo.available('optimizer');"
        "assert not {'numpy', 'numba', 'sklearn'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", script], check=True)


def test_an_optional_hook_of_a_later_release_is_passed_over(install_plugin):
    later = """
        @clustevo.hookimpl(optionalhook=True)
        def register_novelties(register): ...
    """
    install_plugin("ahead", offering("mine") + later)
    assert "mine" in Registry().available("clusterer")
