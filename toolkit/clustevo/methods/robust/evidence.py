"""The parts of the evidence for each algorithm, and what each part counts for.

The coefficients are round numbers near those that `benchmarks.coefficients` fits, and checks by
leaving out one family of data sets at a time. No part knows which algorithm it is judging.
"""

from collections.abc import Mapping, Sequence
from typing import TypeAlias

import numpy as np

from clustevo.kit.arrays import Ints, Labels
from clustevo.kit.partitions import cluster_overlaps
from clustevo.methods.robust.geometry import Surveyor
from clustevo.methods.robust.hints import Hints

Parts: TypeAlias = dict[str, float]

FOR_ALGORITHM = {
    "stability": 14.0,
    "agreement": 6.0,
    "valley": 12.0,
    "isolation": 13.0,
    "likelihood": 5.0,
    "shape": 8.0,
    "balance": 5.0,
    "constraints": 1.0,
}
"""An algorithm's score is the sum of its parts times these. Its weight grows as exp(score)."""

FOR_COUNT = {
    "stability": 25.0,
    "agreement": 13.0,
    "valley": 16.0,
    "isolation": 11.0,
    "likelihood": 7.0,
    "shape": 21.0,
    "balance": 10.0,
    "next_leak": 3.0,
    "constraints": 1.0,
}
"""The same, for comparing partitions with different numbers of clusters."""


def score(parts: Parts, coefficients: Mapping[str, float]) -> float:
    return sum(coefficient * parts.get(part, 0) for part, coefficient in coefficients.items())


def first_impressions(
    partitions: dict[str, Labels], surveyor: Surveyor, hints: Hints
) -> dict[str, Parts]:
    """For each algorithm's own partition, all the parts that need no perturbed copy."""
    impressions = {}
    for name, labels in partitions.items():
        others = [other for other_name, other in partitions.items() if other_name != name]
        parts = {"agreement": likeness(labels, others)} | surveyor.measure(labels)._asdict()
        if hints.exist:
            parts["constraints"] = hints.log_likelihood(labels)
        impressions[name] = parts
    return impressions


def likeness(labels: Labels, others: Sequence[Labels] | Ints) -> float:
    """The mean Jaccard index of each cluster with its likeness in each of `others`.

    A cluster counts for less the fewer rows it has, since cutting off one outlier always repeats.
    """
    sizes = np.bincount(labels)
    if not len(others) or len(sizes) == 1:
        return 0.0
    substance = 1 - 1 / np.minimum(sizes, len(labels) - sizes) ** 2
    return float(np.nanmean(cluster_overlaps(labels, np.asarray(others)) * substance))
