"""A mixture model that learns the clusters' shapes and the constraints' error rate together."""

import attrs
from numpy.random import Generator

from clustevo import ClusterFit, Mixture, Sample, infer_beliefs
from clustevo.kit import fields
from clustevo.kit.centres import fill_empty, kmeans
from clustevo_plugins.clusterers.constrained.base import ConstrainedClusterer


@attrs.frozen
class ConstrainedMixture(ConstrainedClusterer):
    """A mixture model that takes each constraint as a noisy observation."""

    n_starts: int = fields.integer(8, low=1)

    def fit_model(self, sample: Sample, n_clusters: int, rng: Generator) -> ClusterFit:
        labels = kmeans(sample.X, n_clusters, rng, self.n_starts)[0]
        for _ in range(5):
            model = Mixture.round(sample.X, labels, n_clusters)
            beliefs = infer_beliefs(model.log_likelihoods(sample.X), sample.constraints)
            labels = beliefs.probabilities.argmax(axis=1)
            fill_empty(labels, -beliefs.probabilities.max(axis=1), n_clusters)
        return ClusterFit(labels, model)
