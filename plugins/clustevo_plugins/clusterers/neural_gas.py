"""Neural gas (Martinetz, Berkovich and Schulten), in the batch form of Cottrell and others."""

import attrs
import numpy as np
from numpy.random import Generator

from clustevo import Sample
from clustevo.kit import fields
from clustevo.kit.arrays import Labels
from clustevo.kit.centres import lloyd
from clustevo.kit.neighbours import distances_between


@attrs.frozen
class NeuralGas:
    """Each row pulls every centre, less with each rank, over a reach that shrinks to k-means."""

    epochs: int = fields.integer(30, low=1)
    final_reach: float = fields.real(0.1, low=0.01)

    def cluster(self, sample: Sample, n_clusters: int, rng: Generator) -> Labels:
        X = sample.X
        centres = X[rng.choice(len(X), n_clusters, replace=False)]
        for reach in np.geomspace(n_clusters / 2, self.final_reach, self.epochs):
            ranks = distances_between(X, centres).argsort(axis=1, kind="stable").argsort(axis=1)
            # Counting from each centre's best rank keeps its pulls from all underflowing.
            pulls = np.exp((ranks.min(axis=0) - ranks) / reach)
            centres = (pulls / pulls.sum(axis=0)).T @ X
        return lloyd(X, centres)[0]
