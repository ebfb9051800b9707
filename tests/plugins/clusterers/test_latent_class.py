import numpy as np
import pytest
from sklearn.metrics import adjusted_rand_score

from clustevo import Sample
from clustevo_plugins.clusterers.latent_class import LatentClass


@pytest.mark.parametrize("seed", range(3))
def test_it_does_about_as_well_as_the_true_model(seed):
    rng = np.random.default_rng(seed)
    classes = rng.choice(3, 600, p=(shares := [0.5, 0.3, 0.2]))
    chances, means = rng.dirichlet([0.7] * 4, (6, 3)), np.array([0, 1, 2])
    levels = (rng.random((6, 600, 1)) > chances[:, classes].cumsum(axis=2)).sum(axis=2)
    size = rng.normal(means[classes])
    log_densities = np.log(shares) - (size[:, None] - means) ** 2 / 2
    log_densities += sum(np.log(p[:, each].T) for p, each in zip(chances, levels, strict=True))
    best = adjusted_rand_score(classes, log_densities.argmax(axis=1))

    sample = Sample(np.c_[size, np.hstack(np.eye(4)[levels])])
    alone, ranged = LatentClass().cluster(sample, 3, rng), LatentClass().cluster_range
    assert adjusted_rand_score(classes, alone) > best - 0.05
    assert adjusted_rand_score(classes, ranged(sample, [2, 3], rng)[1]) > best - 0.1
