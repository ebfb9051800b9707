"""COP-k-means."""

import math

import attrs
import numpy as np
from numpy.random import Generator

from clustevo import ClusterFit, LinkedGroups, Mixture, Sample, UnmetConstraintsError
from clustevo.kit import fields
from clustevo.kit.arrays import ABSENT, Floats, Ints, Labels
from clustevo.kit.centres import cluster_means, fill_empty, nearest_centres, seed_centres
from clustevo.kit.compiled import kernel
from clustevo_plugins.clusterers.constrained.base import ConstrainedClusterer

_SEED_ROWS, _SEED_ROWS_PER_CLUSTER = 1_500, 100  # The first centres are picked among so many.


@attrs.frozen
class CopKMeans(ConstrainedClusterer):
    """k-means that breaks no constraint, and starts again in a new row order at a dead end.

    Rows joined by must-links go together to the centre nearest their mean, where in the paper the
    first of them decides for the rest. The paper also starts from random rows, not by k-means++,
    and makes a single attempt. Weights play no part.

    References
    ----------
    Wagstaff, Cardie, Rogers and Schrödl (2001), "Constrained k-means clustering with background
    knowledge".
    """

    max_attempts: int = fields.integer(100, low=1)
    max_iterations: int = fields.integer(100, low=1)
    tolerance: float = fields.real(1e-4, low=0)

    def cluster(self, sample: Sample, n_clusters: int, rng: Generator) -> Labels:
        return self._first_success(sample, n_clusters, rng).labels

    def fit_model(self, sample: Sample, n_clusters: int, rng: Generator) -> ClusterFit:
        fit = self._first_success(sample, n_clusters, rng)
        return attrs.evolve(fit, model=Mixture.round(sample.X, fit.labels, n_clusters))

    def _first_success(self, sample: Sample, n_clusters: int, rng: Generator) -> ClusterFit:
        groups = LinkedGroups.of(sample.constraints, len(sample), n_clusters)
        failures: list[str] = []
        rows: list[int] = []
        for _ in range(self.max_attempts):
            try:
                labels = self._attempt(sample.X, groups, n_clusters, rng)
            except UnmetConstraintsError as dead_end:
                failures.append(str(dead_end))
                rows.extend(dead_end.rows)
            else:
                return ClusterFit(labels, failures=tuple(failures))
        raise UnmetConstraintsError(
            f"A partition that keeps every constraint was not found in {self.max_attempts} "
            f"attempts of COP-k-means. In the last: {failures[-1]} "
            "The default clusterer with hard=True searches further.",
            sorted(set(rows)),
            failures,
        )

    def _attempt(self, X: Floats, groups: LinkedGroups, n_clusters: int, rng: Generator) -> Labels:
        sizes = np.bincount(groups.group_of_row).astype(np.float64)
        means = cluster_means(X, groups.group_of_row, len(groups))
        starts, rivals = (
            part.astype(np.int64) for part in (groups.rivals.indptr, groups.rivals.indices)
        )
        # A group's turn comes with the first of its rows.
        order = rng.permutation(len(X))
        turns = groups.group_of_row[order]
        turns = turns[(np.diff(starts) > 0).take(turns)]
        n_drawn = max(_SEED_ROWS, _SEED_ROWS_PER_CLUSTER * n_clusters)
        drawn = X if len(X) <= n_drawn else X.take(order[:n_drawn], axis=0)
        centres, error = seed_centres(drawn, n_clusters, rng), math.inf
        labels = np.full(len(X), ABSENT)
        for _ in range(self.max_iterations):
            homes, errors = nearest_centres(means, centres)
            placed, barred_for = np.full(len(groups), ABSENT), np.full(n_clusters, ABSENT)
            stuck = _place(means, centres, turns, starts, rivals, placed, barred_for, homes, errors)
            if stuck != ABSENT:
                row = int(np.argmax(groups.group_of_row == stuck))
                raise UnmetConstraintsError(f"Every cluster is barred to row {row}.", [row])
            fill_empty(homes, errors, n_clusters)
            before, labels = labels, homes[groups.group_of_row]
            if np.array_equal(before, labels):
                break
            centres = cluster_means(X, labels, n_clusters)
            previous, error = error, float(errors @ sizes)
            if error >= previous * (1 - self.tolerance):
                break
        return labels


@kernel
def _place(
    means: Floats,
    centres: Floats,
    turns: Ints,
    starts: Ints,
    rivals: Ints,
    placed: Labels,
    barred_for: Ints,
    homes: Labels,
    errors: Floats,
) -> int:
    """Move each group in turn to the nearest centre without a rival. Returns one that has none."""
    for group in turns:
        if placed[group] != ABSENT:
            continue
        for arc in range(starts[group], starts[group + 1]):
            if placed[rivals[arc]] != ABSENT:
                barred_for[placed[rivals[arc]]] = group
        if barred_for[homes[group]] == group:
            homes[group], errors[group] = ABSENT, np.inf
            for centre in range(len(centres)):
                error = 0.0
                for column in range(means.shape[1]):
                    error += (means[group, column] - centres[centre, column]) ** 2
                if barred_for[centre] != group and error < errors[group]:
                    homes[group], errors[group] = centre, error
            if homes[group] == ABSENT:
                return int(group)
        placed[group] = homes[group]
    return ABSENT
