"""For each criterion, a data set that the default gets right and that goes wrong without it."""

import attrs
import pytest

from benchmarks import generated
from clustevo import Criteria, RobustClustering
from clustevo.kit.partitions import adjusted_rand


@pytest.mark.parametrize(
    ("criterion", "setting", "family", "seed", "step"),
    [
        ("reproducibility", "weighting", "shapes", 214, None),
        ("ari", "weighting", "shapes", 214, None),
        ("isolation", "weighting", "windings", 219, 1),
        ("separation", "weighting", "windings", 200, None),
        ("shape", "k_score", "noisy_shapes", 215, None),
        ("stability", "k_score", "noisy_shapes", 219, None),
        ("agreement", "k_score", "windings", 204, 1),
        ("valley", "k_score", "noisy_shapes", 216, None),
        ("modularity", "k_score", "mixed_units", 203, None),
        ("parsimony", "k_score", "windings", 219, 1),
        ("balance", "k_score", "mixed_units", 230, None),
        ("gaussian-gain", "k_score", "skewed", 205, None),
        ("conductance", "k_score", "mixture", 238, None),
    ],
)
def test_a_criterion_matters(criterion, setting, family, seed, step):
    (dataset,) = generated.generated([seed], [getattr(generated, family)]).values()
    rows = slice(None, None, step or len(dataset.X) // 200 + 1)
    X, truth = dataset.X[rows], dataset.classes()[rows]
    criteria = Criteria.default(for_k=setting == "k_score")
    if criterion in criteria.finer:
        without = attrs.evolve(criteria, finer={})
    else:
        without = criteria.with_weights({criterion: 0})
    n_clusters = "auto" if setting == "k_score" else int(truth.max()) + 1
    models = (RobustClustering(n_clusters, random_state=0, **s) for s in ({}, {setting: without}))
    by_default, ablated = (adjusted_rand(truth, model.fit_predict(X)).item() for model in models)
    assert by_default > 0.95 and ablated < 0.85
