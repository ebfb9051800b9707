import pickle

import numpy as np
import pytest
from numpy.random import default_rng

import clustevo
from clustevo import Evidence, InputError, PluginError, Sample, chain, create, weighted_sum

SAMPLE = Sample(np.arange(20.0).reshape(10, 2))


class Forgetful:
    def perturb(self, sample, rng):
        return None


def test_a_chain_applies_its_steps_in_turn():
    rng, jitter = default_rng(0), create("perturber", "jitter", sigma=0.1)
    expected = jitter.perturb(create("perturber", "subsample").perturb(SAMPLE, rng), rng)
    found = chain("subsample", chain(jitter)).perturb(SAMPLE, default_rng(0))
    assert np.array_equal(found.X, expected.X)
    assert np.array_equal(found.rows, expected.rows)


def test_a_chain_carries_its_steps_and_their_names_out_of_the_registry():
    with clustevo.use_registry():
        clustevo.register("perturber", "forgetful", Forgetful)
        sent = pickle.dumps(chain("forgetful", "jitter"))
    with pytest.raises(PluginError, match="'forgetful'"):
        pickle.loads(sent).perturb(SAMPLE, default_rng(0))


def test_a_weighted_sum_of_a_worked_example():
    evidence = Evidence([[0], [2], [10], [12]], [[0, 0, 1, 1]])
    objective = weighted_sum(("hamming", 10), ("radius", 0.5)).bind(evidence)
    # Hamming distances of 0 and 2, and mean radii of 1 and 5.
    assert objective(np.array([[0, 0, 1, 1], [0, 1, 0, 1]])).tolist() == [0.5, 22.5]


def test_a_term_without_weight_needs_no_evidence():
    objective = weighted_sum(("hamming", 1), ("radius", 0)).bind(Evidence(ensemble=[[0, 1]]))
    assert objective(np.array([[0, 0]])).tolist() == [1]


@pytest.mark.parametrize(
    "terms",
    [(), ("ari",), (("ari", -1),), (("ari", 0),), (("ari", np.nan),), (("ari", "1"),), (("x", 1),)],
)
def test_bad_terms_are_refused(terms):
    with pytest.raises(InputError):
        weighted_sum(*terms)
