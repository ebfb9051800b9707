import itertools

import numpy as np
import pytest

from clustevo import Constraints, infer_beliefs
from clustevo.models.beliefs import best_sharpness
from shapes import marked


def test_beliefs_on_a_tree_are_the_posterior_by_brute_force():
    chances = np.random.default_rng(0).dirichlet(np.ones(3), 6)
    hints = Constraints.of(6, must_link=[(0, 1), (1, 2)], cannot_link=[(1, 3), (4, 3)])
    beliefs = infer_beliefs(np.log(chances), hints)

    worlds = np.array(list(itertools.product(range(3), repeat=6)))
    broken = hints.violated(worlds)
    posterior = chances[np.arange(6), worlds].prod(axis=1)
    posterior *= np.where(broken, beliefs.error_rate, 1 - beliefs.error_rate).prod(axis=1)
    posterior /= posterior.sum()
    expected = np.einsum("w,wrc->rc", posterior, np.eye(3)[worlds])
    assert beliefs.probabilities == pytest.approx(expected, abs=0.01)
    assert beliefs.suspicion == pytest.approx(posterior @ broken, abs=0.01)


@pytest.mark.parametrize("flip", [0, 0.1, 0.3])
def test_the_error_rate_is_learned(flip):
    truth = np.arange(900) % 3
    pairs, flipped = marked(truth, 2_000, flip)
    beliefs = infer_beliefs(8.0 * np.eye(3)[truth], Constraints.of(900, **pairs))
    assert beliefs.error_rate == pytest.approx(flipped.mean(), abs=0.01)
    assert np.array_equal(beliefs.suspicion > 0.5, flipped)


def test_must_links_alone_are_not_called_wrong_for_being_many():
    truth = np.arange(1000) % 10
    rng = np.random.default_rng(0)
    guesses = np.where(rng.random(1000) < 0.7, truth, rng.integers(10, size=1000))
    hints = Constraints.of(1000, marked(truth, 2000)[0]["must_link"])
    too_sure = 6.0 * np.eye(10)[guesses]
    sharpness = best_sharpness(too_sure, hints)
    assert hints.violated(guesses).mean() > 0.4
    assert sharpness < 1 and infer_beliefs(sharpness * too_sure, hints).suspicion.max() < 0.5
