from itertools import product

import numpy as np
import pytest
from clustevo import SearchSpace

from clustevo_cultural.optimizer import CulturalOptimizer


@pytest.mark.parametrize("seed", range(5))
def test_finds_the_optimum_that_brute_force_finds(seed):
    rng = np.random.default_rng(seed)
    prices = rng.random((9, 3))

    def objective(candidates):
        return prices[np.arange(9), candidates].sum(axis=1)

    optimum = objective(np.array(list(product(range(3), repeat=9)))).min()
    result = CulturalOptimizer().minimize(objective, SearchSpace(9, 3), rng)
    assert result.cost == pytest.approx(optimum)
