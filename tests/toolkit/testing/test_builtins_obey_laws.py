from types import SimpleNamespace

import numpy as np
from sklearn.cluster import AgglomerativeClustering
from sklearn.preprocessing import StandardScaler

import clustevo
from clustevo.testing import parametrize_with_laws


@parametrize_with_laws("perturber")
def test_perturbers(component, law):
    law.check(component, max_examples=15)


@parametrize_with_laws("clusterer")
def test_clusterers(component, law):
    law.check(component, max_examples=15)


@parametrize_with_laws("fitness")
def test_fitness_functions(component, law):
    law.check(component, max_examples=15)


@parametrize_with_laws("optimizer")
def test_optimizers(component, law):
    law.check(component, max_examples=5)


@parametrize_with_laws("representation")
def test_representations(component, law):
    law.check(component, max_examples=10)


@parametrize_with_laws("consensus")
def test_consensus_functions(component, law):
    law.check(component, max_examples=10)


class RandomCosines:
    def fit(self, data, rng):
        waves, phases = rng.normal(size=(data.shape[1], 20)) / 50, rng.uniform(0, 6, 20)
        return SimpleNamespace(transform=lambda rows: np.cos(rows @ waves + phases))


@parametrize_with_laws("representation", RandomCosines(), StandardScaler())
def test_a_random_nonlinear_representation_and_one_of_scikit_learn(component, law):
    law.check(component, max_examples=10)


@parametrize_with_laws("perturber", clustevo.chain("bootstrap", "jitter", "shuffle"))
def test_a_chain(component, law):
    law.check(component, max_examples=15)


@parametrize_with_laws("fitness", clustevo.weighted_sum(("hamming", 1), ("radius", 0.5)))
def test_a_weighted_sum(component, law):
    law.check(component, max_examples=15)


@parametrize_with_laws(
    "clusterer",
    AgglomerativeClustering(),
    clustevo.create("clusterer", "cvqe", assignment="sequential"),
)
def test_clusterers_given_as_instances(component, law):
    law.check(component, max_examples=15)
