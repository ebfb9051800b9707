"""From the weighted ensemble to one partition of the representatives."""

import numpy as np
from numpy.random import Generator
from scipy import sparse

from clustevo.kit.centres import fill_empty
from clustevo.kit.partitions import canonical
from clustevo.methods.robust.repeats import first_duplicate
from clustevo.protocols.components import FitnessFunction, Optimizer
from clustevo.protocols.consensus import Combination, SearchConsensus
from clustevo.registry.guards import without_noise
from clustevo.values.ensemble import Ensemble
from clustevo.values.evidence import Evidence
from clustevo.values.sample import Sample


def decide(
    sample: Sample,
    ensemble: Ensemble,
    n_clusters: int,
    decision: SearchConsensus,
    fitness: FitnessFunction,
    optimizer: Optimizer | None,
    rng: Generator,
) -> Combination:
    """Label every row of `sample`, in exactly `n_clusters` clusters, with identical rows together.

    A row that the consensus function leaves open joins its nearest labelled row. There are fewer
    clusters only if there are fewer distinct rows.
    """
    evidence = Evidence(sample.X, ensemble, sample.constraints)
    combination = decision.search(evidence, n_clusters, fitness, optimizer, rng)
    labels = without_noise(combination.labels, sample)
    distinct, duplicates = np.unique(first_duplicate(sample.X), return_inverse=True)
    votes = sparse.csr_array((np.ones(len(labels)), (duplicates, labels)))
    labels = votes.toarray().argmax(axis=1) if len(distinct) < len(labels) else labels
    n_possible = min(n_clusters, len(distinct))
    if len(np.unique(labels)) < n_possible:
        labels = canonical(labels)
        fill_empty(labels, sample.spacing(1)[distinct], n_possible)
    return combination._replace(labels=canonical(labels[duplicates]))
