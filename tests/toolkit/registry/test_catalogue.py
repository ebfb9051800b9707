import pytest

import clustevo
from clustevo import InputError, PluginError


class Plain:
    def __init__(self, size, shade="red"):
        self.size, self.shade = 1 / size, shade


def defined_afresh():
    class Cell: ...

    return Cell


@pytest.mark.parametrize(
    ("arguments", "parameters", "message"),
    [
        (("clusterer", "kmean"), {}, "Unknown clusterer 'kmean'. Did you mean 'kmeans'"),
        (("clusterer", "zzz"), {}, "Known: average, "),
        (("clusterer", 3), {}, "Unknown clusterer 3"),
        (("clusterers", "kmeans"), {}, "Did you mean 'clusterer'"),
        (("perturber", "jitter"), {"sigm": 1}, "jitter parameter 'sigm'. Did you mean 'sigma'"),
        (("perturber", "jitter"), {"sigma": -1}, "sigma must be a number of at least 0"),
    ],
)
def test_a_mistake_gets_the_way_out(arguments, parameters, message):
    with pytest.raises(InputError, match=message):
        clustevo.create(*arguments, **parameters)


def test_any_class_can_be_registered(registry):
    clustevo.register("perturber", "plain", Plain)
    assert clustevo.create("perturber", "plain", size=2).size == 0.5
    with pytest.raises(InputError, match="needs a value for size"):
        clustevo.create("perturber", "plain")
    with pytest.raises(PluginError, match="'plain' of run-time could not be made: ZeroDivision"):
        clustevo.create("perturber", "plain", size=0)


def test_a_private_registry_leaves_no_trace():
    with pytest.raises(KeyError), clustevo.use_registry():
        clustevo.register("clusterer", "mine", Plain)
        with clustevo.use_registry():
            assert "mine" not in clustevo.available("clusterer")
        assert "mine" in clustevo.available("clusterer")
        raise KeyError
    assert "mine" not in clustevo.available("clusterer")


def test_a_taken_name_needs_replace(registry):
    with pytest.raises(InputError, match=r"already registered \(clustevo .*replace=True"):
        clustevo.register("clusterer", "kmeans", Plain)
    clustevo.register("clusterer", "kmeans", Plain, replace=True)
    assert isinstance(clustevo.create("clusterer", "kmeans", size=1), Plain)


def test_a_notebook_cell_can_run_again(registry):
    for _ in range(2):
        latest = defined_afresh()
        clustevo.register("clusterer", "cell", latest)
    assert type(clustevo.create("clusterer", "cell")) is latest
    with pytest.raises(InputError, match="already registered"):
        clustevo.register("clusterer", "cell", Plain)
