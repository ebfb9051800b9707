import pickle
from types import SimpleNamespace

import numpy as np
import pytest
from numpy.random import default_rng

import clustevo
from clustevo import (
    ClustevoError,
    Evidence,
    InputError,
    PartitionSpace,
    PluginError,
    Sample,
    SearchResult,
    SearchSpace,
)
from clustevo.registry.guards import (
    GuardedClusterer,
    GuardedFitness,
    GuardedOptimizer,
    GuardedPerturber,
)
from clustevo.registry.hooks import HOOKS
from clustevo.registry.resolve import resolve

SAMPLE = Sample([[0.0], [1.0], [9.0], [10.0]])
POPULATION = np.array([[0, 0, 1, 1], [0, 1, 0, 1]])


def clustered(labels, sample=SAMPLE, **traits):
    component = SimpleNamespace(cluster=lambda *_: labels, **traits)
    return GuardedClusterer("mine", component).cluster(sample, 2, default_rng(0)).tolist()


def scoring(objective):
    return GuardedFitness("mine", SimpleNamespace(bind=lambda _: objective)).bind(Evidence())


def minimized(minimize, objective=lambda genes: genes.sum(axis=1), space=None):
    guard = GuardedOptimizer("mine", SimpleNamespace(minimize=minimize))
    return guard.minimize(objective, space or SearchSpace(4), default_rng(0))


@pytest.mark.parametrize(
    ("labels", "message"),
    [
        (None, "not NoneType"),
        ([0, 1, 1], r"of shape \(3,\)"),
        ([[0], [0], [1], [1]], r"of shape \(4, 1\)"),
        ([0, 0, 1, [1, 2]], "not object"),
        ([0, 0, 1, np.nan], "not float64"),
        (list("aabb"), "not <U1"),
        ([0, 1, 2, 2], "3 clusters, not 2"),
        ([5, 5, 5, -1], "1 clusters, not 2"),
        ([-1] * 4, "every row as noise"),
    ],
)
def test_bad_labels_name_the_clusterer(labels, message):
    with pytest.raises(PluginError, match=f"clusterer 'mine' .*{message}"):
        clustered(labels)


@pytest.mark.parametrize(
    "labels",
    [[True, True, False, False], [2**60, 2**60, 7, 7], np.uint8([1, 1, 2, 2]), [3, -1, -5, 0]],
)
def test_labels_come_out_canonical_and_without_noise(labels):
    assert clustered(labels) == [0, 0, 1, 1]


def test_noise_goes_by_the_given_distances():
    places = np.array([0, 9, 1, 10])
    sample = Sample(SAMPLE.X, given_distances=abs(places[:, None] - places))
    assert clustered([0, -1, -1, 1], sample) == [0, 1, 0, 1]


def test_traits_are_heeded():
    assert clustered([0, 1, 2, 2], chooses_k=True) == [0, 1, 2, 2]
    with pytest.raises(InputError, match="at most 3 rows, not 4"):
        clustered([0, 0, 1, 1], max_rows=3)


@pytest.mark.parametrize("returned", [POPULATION[:1], POPULATION])
def test_a_range_is_checked_for_each_count(returned):
    component = SimpleNamespace(cluster=print, cluster_range=lambda *_: returned)
    with pytest.raises(PluginError, match="'mine'"):
        GuardedClusterer("mine", component).cluster_range(SAMPLE, [2, 3], default_rng(0))


@pytest.mark.parametrize(
    ("perturb", "message"),
    [
        (lambda sample: sample.X, "must return a Sample"),
        (lambda sample: Sample(sample.X, [0, 1, 2, 4]), "row 4"),
        (lambda sample: Sample(sample.X, [0, 1, 2, -1]), "row -1"),
        (lambda sample: sample.with_X(sample.X * np.nan), "NaN"),
        (lambda sample: sample.with_X(sample.X[:, :0]), "empty"),
        (lambda sample: sample.with_X(sample.X[1:]), "one row number for each row"),
        (lambda sample: sample.take([4]), "IndexError"),
        (lambda sample: sample.X.fill(0), "read-only"),
    ],
)
def test_bad_copies_name_the_perturber(perturb, message):
    guard = GuardedPerturber("mine", SimpleNamespace(perturb=lambda sample, _: perturb(sample)))
    with pytest.raises(ClustevoError, match=f"perturber 'mine' .*{message}"):
        guard.perturb(SAMPLE, default_rng(0))


@pytest.mark.parametrize(
    ("objective", "message"),
    [
        (lambda _: [0.0, np.nan], "NaN"),
        (lambda _: [-np.inf, 1.0], "-inf"),
        (lambda _: 1.0, "not float"),
        (lambda _: [[1.0], [2.0]], r"\(2, 1\)"),
        (lambda _: [1j, 2j], "complex"),
        (lambda candidates: candidates.fill(0), "read-only"),
        (None, "a function from bind"),
    ],
)
def test_bad_costs_name_the_fitness_function(objective, message):
    with pytest.raises(PluginError, match=f"fitness function 'mine' .*{message}"):
        scoring(objective)(POPULATION)


def test_costs_are_the_caller_s_own_and_may_be_infinite():
    buffer = np.array([1.0, np.inf])
    costs = scoring(lambda _: buffer)(POPULATION)
    buffer[:] = 0
    assert costs.tolist() == [1.0, np.inf]


@pytest.mark.parametrize(
    ("candidates", "message"),
    [
        ([[0, 0, 2, 0]], "a gene of 2, outside 0 to 1"),
        (np.int8([[0, -1, 0, 0]]), "a gene of -1"),
        ([[0, 0, 0]], r"\(1, 3\)"),
        ([0, 0, 0, 0], r"\(4,\)"),
        ([[0.5, 0, 0, 0]], "float64"),
    ],
)
def test_bad_candidates_never_reach_the_objective(candidates, message):
    with pytest.raises(PluginError, match=f"optimizer 'mine' passed the objective .*{message}"):
        minimized(lambda objective, *_: objective(candidates), objective=pytest.fail)


@pytest.mark.parametrize(
    ("result", "message"),
    [
        (([0, 0, 1, 1], 0.0), "a SearchResult, not tuple"),
        (SearchResult([0, 1, 1], 0), r"\(1, 3\)"),
        (SearchResult([0, 1, 1, 7], 0), "a gene of 7"),
        (SearchResult([1, 1, 1, 1], 0), "infeasible"),
        (SearchResult([0, 0, 1, 1], np.nan), "NaN"),
        (SearchResult([0, 0, 1, 1], 0, [np.nan]), "NaN"),
    ],
)
def test_a_bad_result_names_the_optimizer(result, message):
    with pytest.raises(PluginError, match=f"optimizer 'mine' .*{message}"):
        minimized(lambda *_: result, space=PartitionSpace(4, 2))


@pytest.mark.parametrize("error", [KeyError("cancelled"), InputError("no"), PluginError("other")])
def test_an_optimizer_is_not_blamed_for_its_objective(error):
    def failing(_):
        raise error

    with pytest.raises(type(error)) as raised:
        minimized(lambda objective, *_: objective(POPULATION), failing)
    assert raised.value is error


@pytest.mark.parametrize("kind", HOOKS)
def test_guarded_built_ins_pickle_and_know_their_names(kind):
    for name in clustevo.available(kind):
        guard = resolve(kind, clustevo.create(kind, name))
        assert guard.name == name
        assert pickle.loads(pickle.dumps(guard)) == guard


@pytest.mark.parametrize("spec", [None, 3, SimpleNamespace, clustevo.create("optimizer", "ga")])
def test_what_is_no_clusterer_is_refused(spec):
    with pytest.raises(InputError, match="an instance with a method 'cluster'"):
        resolve("clusterer", spec)
