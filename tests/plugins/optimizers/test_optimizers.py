import itertools

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from clustevo import Evidence, PartitionSpace, SearchSpace, create


@pytest.mark.parametrize("name", ["ga", "ica", "local-search"])
@pytest.mark.parametrize(("n_genes", "n_values"), [(10, 2), (6, 3), (4, 5)])
@pytest.mark.parametrize("seed", range(3))
def test_finds_the_optimum_that_brute_force_finds(name, n_genes, n_values, seed):
    rng = np.random.default_rng(seed)
    prices = rng.normal(size=(n_genes, n_values))

    def objective(candidates):
        return prices[np.arange(n_genes), candidates].sum(axis=1)

    optimum = objective(list(itertools.product(range(n_values), repeat=n_genes))).min()
    result = create("optimizer", name).minimize(objective, SearchSpace(n_genes, n_values), rng)
    assert result.cost == pytest.approx(optimum)


@pytest.mark.parametrize("name", ["ga", "ica"])
@pytest.mark.parametrize("seed", range(3))
def test_finds_the_median_partition_that_brute_force_finds(name, seed):
    rng = np.random.default_rng(seed)
    objective = create("fitness", "hamming").bind(Evidence(ensemble=rng.integers(3, size=(5, 7))))
    every = [labels for labels in itertools.product(range(3), repeat=7) if len(set(labels)) == 3]
    result = create("optimizer", name).minimize(objective, PartitionSpace(7, 3), rng)
    assert result.cost == pytest.approx(objective(np.array(every)).min())


@pytest.mark.parametrize("name", ["ga", "ica"])
@given(st.integers(0, 999))
def test_never_loses_its_best_on_a_rugged_landscape(name, seed):
    rng, seen = np.random.default_rng(seed), []
    table = rng.normal(size=2**12)

    def objective(candidates):
        seen.append(table[candidates @ 2 ** np.arange(12)])
        return seen[-1]

    result = create("optimizer", name).minimize(objective, SearchSpace(12), rng)
    assert result.history.tolist() == np.minimum.accumulate(list(map(min, seen))).tolist()
    assert result.cost == result.history[-1] == objective(result.best[None])[0]


def test_the_ga_has_the_papers_sizes():
    sizes = []

    def objective(candidates):
        sizes.append(len(candidates))
        return candidates.sum(axis=1)

    result = create("optimizer", "ga").minimize(objective, SearchSpace(9), np.random.default_rng(0))
    assert sizes == [30] + [70] * 300
    assert result.cost == 0


def test_ica_stops_when_one_empire_is_left():
    ica = create("optimizer", "ica", countries=6, empires=2, rounds=10_000)
    result = ica.minimize(
        lambda masks: masks.sum(axis=1), SearchSpace(40), np.random.default_rng(0)
    )
    assert 1 < len(result.history) < 1_000
