"""What hints do beside their part in the criteria and the clusterers.

They pick representatives, propose numbers of clusters, and move the rows that they name.
"""

from collections.abc import Mapping
from typing import NamedTuple

import attrs
import numpy as np
from numpy.random import Generator

from clustevo.kit.agglomeration import Merges
from clustevo.kit.arrays import ABSENT, Floats, Ints, Labels
from clustevo.kit.neighbours import nearest as nearest_points
from clustevo.methods.representations import Represented
from clustevo.methods.robust.assign import Assignment
from clustevo.methods.robust.members import Source
from clustevo.models.beliefs import best_sharpness, infer_beliefs
from clustevo.models.regions import MOST_NAMED_REGIONS, Regions, count_likely
from clustevo.values.constraints import Constraints
from clustevo.values.sample import Sample

WITH_CONSTRAINTS = ("constrained-spectral", "constrained-linkage", "constrained-gmm")
"""The clusterers that join the default ones where there are hints."""

_HINTED_SHARE = 0.75  # Of the representatives, at most.
_HINTS_PER_CLUSTER, _HINTS_PER_SEED = 4, 0.7
# In nats: what these gain merely by being fitted to the hints, and a lead that decides nothing.
_OPTIMISM, _INSIGNIFICANT = {"constrained-spectral": 12.0, "constrained-linkage": 2.0}, 3.0
_DOUBLING_DEFICIT, _GREATEST_FACTOR = 4.0, 5.0
_MIXTURE_ROWS_PER_PAIR, _MIXTURE_COLUMNS = 2, 40  # It is slow, and gains most there.
_KEPT_IN_A_COPY = 0.85
_RESIDUAL_DOUBT = 0.02  # Even a unanimous ensemble is sometimes wrong, so hints can overrule it.
_NEAREST_IN_CLUSTER, _MOST_REMOTE = 4, 15


@attrs.frozen
class FewerHints:
    """A perturber that leaves out some of the hints and no row, so its copy needs no new graph."""

    def perturb(self, sample: Sample, rng: Generator) -> Sample:
        hints = sample.constraints.select(rng.random(len(sample.constraints)) < _KEPT_IN_A_COPY)
        if hints.partial_labels is not None:
            kept = rng.random(len(sample)) < _KEPT_IN_A_COPY
            hints = attrs.evolve(hints, partial_labels=np.where(kept, hints.partial_labels, ABSENT))
        return sample.with_constraints(hints)


class Revised(NamedTuple):
    """Each row's label and confidence, the representatives' memberships, each pair's suspicion."""

    labels: Labels
    confidence: Floats
    support: Floats
    suspicion: Floats


def with_hinted_rows(drawn: Ints, constraints: Constraints, rng: Generator) -> Ints:
    """`drawn`, in which rows that hints name, whole pairs first, replace others at random."""
    if np.isin(constraints.named_rows(), drawn).all():
        return drawn
    labelled, pairs = constraints.labelled_rows()[0], constraints.pairs
    hints = rng.permutation(np.concatenate([np.column_stack([labelled, labelled]), pairs])).ravel()
    firsts = np.sort(np.unique(hints, return_index=True)[1])
    named = hints[firsts[: int(_HINTED_SHARE * len(drawn))]]
    others = rng.permutation(np.setdiff1d(drawn, named))[: len(drawn) - len(named)]
    return np.union1d(named, others)


def has_hints_enough(clusterer: str, sample: Sample, n_clusters: int) -> bool:
    """Whether one of `WITH_CONSTRAINTS` could learn so many clusters from the sample's hints."""
    if clusterer == "constrained-linkage":
        regions = _telling_regions(sample)
        return regions is not None and len(regions[0].seeds) >= n_clusters
    hints = sample.constraints
    if clusterer == "constrained-gmm":
        dense = _MIXTURE_ROWS_PER_PAIR * len(hints) >= len(sample)
        return dense and sample.X.shape[1] <= _MIXTURE_COLUMNS
    return len(hints) + len(hints.labelled_rows()[0]) >= _HINTS_PER_CLUSTER * n_clusters


def significant(ratios: Mapping[Source, float]) -> dict[Source, float]:
    """The hints' log-likelihood ratios, without the leads that luck or overfitting would give.

    A deficit beyond those counts the more the larger it is. The other criteria say what stands out
    in the data, which may not be what the user wants, so clear hints must overrule them.
    """
    fair = {source: ratio - _OPTIMISM.get(source.clusterer, 0) for source, ratio in ratios.items()}
    enough = max(fair.values(), default=0.0) - _INSIGNIFICANT
    deficits = {source: max(enough - ratio, 0) for source, ratio in fair.items()}
    return {
        source: enough - deficit * min(1 + deficit / _DOUBLING_DEFICIT, _GREATEST_FACTOR)
        for source, deficit in deficits.items()
    }


def hinted_counts(representations: Mapping[str, Represented]) -> set[int]:
    """The number of groups that the regions around the hints form, in each representation."""
    found = (_telling_regions(each.sample) for each in representations.values())
    return {len(regions.seeds) - count_likely(merges) for regions, merges in filter(None, found)}


def revise(
    assignment: Assignment, support: Floats, sample: Sample, constraints: Constraints
) -> Revised:
    """Let belief propagation move the rows that the hints name.

    If many hints contradict the clustering, its say is tempered rather than the hints' doubted.
    """
    representatives = sample.rows
    labels, nearest = assignment.labels, assignment.nearest_representative
    confidence = support[nearest, labels]
    if not len(named := constraints.named_rows()):
        return Revised(labels, confidence, support, np.empty(0))
    priors = support[nearest[named]] + _RESIDUAL_DOUBT / support.shape[1]
    priors[np.arange(len(named)), labels[named]] += 0.5
    log_priors = np.log(priors) - _remoteness(sample.X, labels[representatives], nearest[named])
    hints = constraints.take(named, len(labels))
    beliefs = infer_beliefs(best_sharpness(log_priors, hints) * log_priors, hints)
    revised, support = labels.copy(), support.copy()
    revised[named] = beliefs.probabilities.argmax(axis=1)
    if np.bincount(revised[representatives], minlength=support.shape[1]).all():
        labels = revised
    confidence[named] = beliefs.probabilities[np.arange(len(named)), labels[named]]
    seen = representatives[nearest[named]] == named
    support[nearest[named[seen]]] = beliefs.probabilities[seen]
    return Revised(labels, confidence, support, beliefs.suspicion.copy())


def _telling_regions(sample: Sample) -> tuple[Regions, Merges] | None:
    """The regions around the hints, if those are labels or return to the same few rows.

    Scattered pairs can all be met by moving regions, whatever the truth, so that proves nothing.
    """
    hints = sample.constraints
    n_labelled, n_paired = len(hints.labelled_rows()[0]), len(np.unique(hints.pairs))
    few = n_paired <= min(len(sample) / 2, MOST_NAMED_REGIONS)
    linked = len(hints) + n_labelled >= _HINTS_PER_SEED * n_paired
    return Regions.around_hints_alone(sample) if few and linked else None


def _remoteness(points: Floats, labels: Labels, rows: Ints) -> Floats:
    """For each of `rows` and each cluster, how many times farther it is than the row's own, less 1.

    Votes cannot tell a row beside a border from one across a wide gap. This does, for any shape.
    """
    distinct, places = np.unique(rows, return_inverse=True)
    distances = np.empty((len(distinct), labels.max() + 1))
    for cluster in range(distances.shape[1]):
        members = points[labels == cluster]
        found = nearest_points(points[distinct], members, min(_NEAREST_IN_CLUSTER, len(members)))
        distances[:, cluster] = found.distances[:, -1]
    own = distances[np.arange(len(distinct)), labels[distinct], None]
    return np.asarray(
        (distances / own.clip(np.median(own) or 1e-300) - 1).clip(0, _MOST_REMOTE)[places]
    )
