"""scikit-learn's clusterers and mixtures, accepted as they are."""

from typing import Any

import attrs
import numpy as np
from numpy.random import Generator

from clustevo.kit.arrays import Labels
from clustevo.values.sample import Sample


def is_scikit_clusterer(candidate: object) -> bool:
    methods = ("get_params", "fit_predict")
    return not isinstance(candidate, type) and all(hasattr(candidate, name) for name in methods)


def final_step(estimator: Any) -> tuple[str, Any]:
    """The prefix of the parameters of the step that clusters, and that step."""
    if not hasattr(estimator, "steps"):
        return "", estimator
    name, step = estimator.steps[-1]
    prefix, clusterer = final_step(step)
    return f"{name}__{prefix}", clusterer


def configured(estimator: Any, n_clusters: int | None, seed: int) -> Any:
    """An unfitted copy with every step seeded, set to `n_clusters` if it takes a number."""
    from sklearn.base import clone

    settings = {key: seed for key in estimator.get_params() if key.endswith("random_state")}
    count = _count_parameter(estimator)
    if count and n_clusters is not None:
        settings[count] = n_clusters
    return clone(estimator).set_params(**settings)


def _count_parameter(estimator: Any) -> str | None:
    prefix, clusterer = final_step(estimator)
    parameters = clusterer.get_params(deep=False)
    # Spectral clustering has both, and its n_components counts eigenvectors.
    name = "n_clusters" if "n_clusters" in parameters else "n_components"
    return None if parameters.get(name) is None else prefix + name


def _takes_distances(estimator: Any) -> bool:
    """Whether the step that gets the data, a pipeline's first, wants it as distances."""
    if not hasattr(estimator, "steps"):
        return getattr(estimator, "metric", None) == "precomputed"
    steps = (step for _, step in estimator.steps if step not in (None, "passthrough"))
    return _takes_distances(next(steps))


@attrs.frozen
class ScikitClusterer:
    """A scikit-learn estimator behind the Clusterer protocol."""

    estimator: Any

    @property
    def chooses_k(self) -> bool:
        return _count_parameter(self.estimator) is None

    def cluster(self, sample: Sample, n_clusters: int, rng: Generator) -> Labels:
        estimator = configured(self.estimator, n_clusters, int(rng.integers(2**31)))
        data = sample.distances if _takes_distances(estimator) else sample.X
        return np.asarray(estimator.fit_predict(data.copy()))  # Some estimators work in place.
