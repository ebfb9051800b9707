"""The clusters' final numbers and names."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import linear_sum_assignment

from clustevo.kit.arrays import Ints, Labels
from clustevo.kit.partitions import canonical_with_order
from clustevo.methods.alignment import Reference, align, order_by_id
from clustevo.values.alignment import Alignment
from clustevo.values.constraints import Constraints


def number_clusters(
    labels: Labels, constraints: Constraints, reference: Reference | None
) -> tuple[Ints, NDArray[Any], Alignment | None]:
    """Each new number's cluster in `labels`, its name, and what changed since `reference`.

    An earlier model's ids come before the partial labels' numbers.
    """
    if reference is None:
        return *_by_classes(labels, constraints), None
    labels, first_seen = canonical_with_order(labels)
    ids, alignment = align(labels, reference)
    order = order_by_id(ids)
    return first_seen[order], ids[order], alignment


def _by_classes(labels: Labels, constraints: Constraints) -> tuple[Ints, NDArray[Any]]:
    """Each new number's cluster in `labels`, and its name.

    Clusters come in order of first appearance. Each class of the partial labels names the cluster
    that it shares most rows with, and gives it its number too, if there are that many clusters.

    >>> known = Constraints.of(3, partial_labels=[2, -1, 0])
    >>> [part.tolist() for part in _by_classes(np.array([0, 1, 2]), known)]
    [[2, 1, 0], [0, 1, 2]]
    >>> _by_classes(np.array([1, 0]), Constraints.of(2, partial_labels=["", "cat"]))[1].tolist()
    ['cluster 0', 'cat']
    """
    labels, order = canonical_with_order(labels)
    n_clusters, given = len(order), constraints.class_names
    if not given or constraints.partial_labels is None:
        return order, np.arange(n_clusters)
    rows = np.flatnonzero(constraints.partial_labels >= 0)
    shared = np.zeros((n_clusters, len(given)))
    np.add.at(shared, (labels[rows], constraints.partial_labels[rows]), 1)
    matches = zip(*linear_sum_assignment(shared, maximize=True), strict=True)
    named = {int(cluster): given[known] for cluster, known in matches if shared[cluster, known]}
    if isinstance(given[0], str):
        texts = [named.get(cluster, f"cluster {cluster}") for cluster in range(n_clusters)]
        return order, np.array(texts, object)
    # A class that names no cluster lends its number only if the others run out.
    free = iter(sorted(set(range(n_clusters)) - set(named.values()), key=lambda n: (n in given, n)))
    names = np.array([named[c] if c in named else next(free) for c in range(n_clusters)])
    return order[order_by_id(names)], names[order_by_id(names)]
