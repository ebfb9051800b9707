import pytest
from sklearn.base import clone
from sklearn.cluster import KMeans

from clustevo import (
    ConstrainedClustering,
    InputError,
    RobustClustering,
    chain,
    create,
    weighted_sum,
)


class Plain:
    def __init__(self, depth=1, width=2):
        self.depth, self.width = depth, width

    def minimize(self, objective, space, rng): ...


def composed():
    return RobustClustering(
        clusterers=["single", create("clusterer", "kmeans"), KMeans(n_init=2)],
        perturbers=("jitter", "jitter", chain("subsample", "features")),
        fitness=weighted_sum(("hamming", 1), ("likelihood", 2)),
        optimizer="ga",
    )


@pytest.mark.parametrize(
    ("key", "before", "after"),
    [
        ("optimizer__generations", 300, 5),
        ("clusterers__single__metric", "euclidean", "cosine"),
        ("clusterers__kmeans__n_starts", create("clusterer", "kmeans").n_starts, 9),
        ("clusterers__KMeans__n_init", 2, 4),
        ("perturbers__1__sigma", None, 0.5),
        ("perturbers__Chain__steps__subsample__fraction", 0.8, 0.5),
        ("fitness__weights", (1, 2), (3, 4)),
    ],
)
def test_setting_one_parameter_changes_no_other(key, before, after):
    model = composed()
    old = model.get_params()
    new = clone(model.set_params(**{key: after})).get_params()
    assert (old[key], new[key]) == (before, after)
    leaves = [name for name in old if not any(other.startswith(f"{name}__") for other in old)]
    assert [name for name in leaves if old[name] != new[name]] == [key]


def test_the_caller_s_objects_stay_as_they_were():
    members = [KMeans(n_init=2), "ward"]
    model = RobustClustering(clusterers=members)
    model.set_params(clusterers__0__n_init=5, clusterers__1="single")
    assert (members[0].n_init, members[1]) == (2, "ward")
    assert (model.clusterers[0].n_init, model.clusterers[1]) == (5, "single")


def test_a_component_and_its_parameter_can_be_set_together():
    model = ConstrainedClustering().set_params(optimizer__depth=3, optimizer=Plain(width=7))
    assert vars(model.optimizer) == {"depth": 3, "width": 7}


def test_all_parameters_can_be_set_back():
    model = composed()
    assert (
        model.set_params(**model.get_params()).get_params().keys() == composed().get_params().keys()
    )


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"optimiser": "ga"}, "Did you mean 'optimizer'"),
        ({"optimizer__generation": 1}, "Did you mean 'generations'"),
        ({"optimizer__generations": -1}, "at least 0"),
        ({"clusterers__singel__metric": "cosine"}, "Did you mean 'single'"),
        ({"scale__size": 1}, "not a component"),
    ],
)
def test_a_bad_change_changes_nothing(change, message):
    model = composed()
    with pytest.raises(InputError, match=message):
        model.set_params(n_copies=99, **change)
    assert model.n_copies != 99


def test_an_unknown_name_waits_for_fit():
    model = ConstrainedClustering(clusterer="nonesuch")
    assert model.get_params()["clusterer"] == "nonesuch"
    with pytest.raises(InputError, match="Unknown clusterer"):
        model.fit([[0], [1], [2]])
