"""From the weighted ensemble to one partition of the representatives."""

from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from clustevo.errors import InputError
from clustevo.kit.arrays import ABSENT, Labels
from clustevo.kit.centres import fill_empty
from clustevo.kit.matching import agreements
from clustevo.kit.partitions import canonical
from clustevo.methods.consensus import median_partition
from clustevo.methods.robust.recipe import Recipe
from clustevo.methods.robust.representatives import first_twins
from clustevo.registry.guards import without_noise
from clustevo.values.ensemble import Ensemble
from clustevo.values.evidence import Evidence
from clustevo.values.sample import Sample
from clustevo.values.search import PartitionSpace, SearchResult, SearchSpace


class Verdict(NamedTuple):
    """The partition, the search behind it, and the nearest members' makers if they decided."""

    labels: Labels
    search: SearchResult
    nearest: frozenset[str] = frozenset()


def decide(
    sample: Sample, ensemble: Ensemble, n_clusters: int, recipe: Recipe, rng: Generator
) -> Verdict:
    """Exactly `n_clusters` clusters, with identical rows together."""
    evidence = Evidence(sample.X, ensemble, sample.constraints)
    if recipe.decision == "nearest":
        verdict = _nearest_member(evidence, ensemble, n_clusters, recipe, rng)
    else:
        search = median_partition(evidence, n_clusters, recipe.fitness, recipe.optimizer, rng)
        seen = (ensemble.labels != ABSENT).any(axis=0)
        verdict = Verdict(np.where(seen, search.best, ABSENT), search)
        if callable(recipe.decision):
            verdict = Verdict(
                _checked(recipe.decision(search.best, ensemble), len(sample), n_clusters), search
            )
    labels = without_noise(canonical(verdict.labels), sample)
    distinct, twins = np.unique(first_twins(sample.X), return_inverse=True)
    labels = labels[distinct]
    fill_empty(labels, sample.spacing(1)[distinct], min(n_clusters, len(distinct)))
    return verdict._replace(labels=canonical(labels[twins]))


def _nearest_member(
    evidence: Evidence, ensemble: Ensemble, n_clusters: int, recipe: Recipe, rng: Generator
) -> Verdict:
    """The paper's rule: search from random candidates, then take the member nearest the best."""
    if recipe.optimizer is None:
        search = median_partition(evidence, n_clusters, recipe.fitness, None, rng)
    else:
        space = (SearchSpace if n_clusters == 2 else PartitionSpace)(ensemble.n_rows, n_clusters)
        search = recipe.optimizer.minimize(recipe.fitness.bind(evidence), space, rng)
    n_seen = (ensemble.labels != ABSENT).sum(axis=1)
    closeness = agreements(search.best[None], ensemble.labels)[0] / n_seen
    eligible = ensemble.cluster_counts == n_clusters
    if not eligible.any():
        raise InputError(f"decision='nearest' needs a member with {n_clusters} clusters: none has.")
    nearest = np.flatnonzero(eligible & (closeness == closeness[eligible].max()))
    makers = frozenset(ensemble.clusterers[member] for member in nearest)
    return Verdict(ensemble.labels[nearest[0]], search, makers)


def _checked(returned: object, n_rows: int, n_clusters: int) -> Labels:
    labels = np.asarray(returned)
    if (
        labels.shape != (n_rows,)
        or labels.dtype.kind not in "iub"
        or canonical(labels).max() + 1 != n_clusters
    ):
        raise InputError(f"decision must return {n_rows} integer labels in {n_clusters} clusters.")
    return labels
