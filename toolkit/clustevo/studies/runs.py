"""One run: a method fitted to a trial, and scored."""

import math
import time
from collections.abc import Callable, Mapping
from typing import Any, TypeAlias

import numpy as np
from sklearn import metrics
from sklearn.utils.validation import has_fit_parameter

from clustevo.errors import InputError
from clustevo.kit.arrays import ABSENT, Labels, dense, is_sparse
from clustevo.kit.partitions import canonical
from clustevo.methods.base import ClusteringEstimator
from clustevo.registry.entries import cause_of
from clustevo.registry.guards import without_noise
from clustevo.registry.resolve import resolve_clusterer
from clustevo.registry.scikit import configured, final_step, is_scikit_clusterer
from clustevo.studies.design import Trial
from clustevo.studies.results import CHANCE, SCORES, Row
from clustevo.values.sample import Sample

Measures: TypeAlias = Callable[[Any, Trial], Mapping[str, float | str | None]]
"""From a fitted model and its trial to more columns for the run's row."""


def is_component(method: object) -> bool:
    """Whether `method` is a bare clusterer, not an estimator or a function of the trial."""
    return isinstance(method, type) or not (is_scikit_clusterer(method) or callable(method))


def run(method: object, trial: Trial, measures: Measures | None) -> Row:
    """The scores of `method` on `trial`. If it raises, the row says why."""
    started = time.perf_counter()
    try:
        model, returned = _fit(method, trial)
        seconds = time.perf_counter() - started
        labels = _partition(returned, trial)
    except Exception as error:
        chance = CHANCE if (trial.truth != ABSENT).any() else {}
        return dict.fromkeys(SCORES, math.nan) | chance | {"failed": True, "error": cause_of(error)}
    row = _scores(labels, trial) | {"seconds": seconds, "failed": False, "error": ""}
    for name, value in (measures(model, trial) if measures else {}).items():
        if name in (*row, "dataset", "method", "seed"):
            raise InputError(f"A study has its own column {name!r}. Rename that measure.")
        row[name] = np.asarray(math.nan if value is None else value).item()
    return row


def _fit(method: Any, trial: Trial) -> tuple[Any, Any]:
    """The fitted model, or else the labels; and the labels."""
    if is_scikit_clusterer(method):
        model = configured(method, trial.n_clusters, trial.seed)
        if isinstance(model, ClusteringEstimator):
            data = trial.table
            model.metric = trial.metric if model.metric == "euclidean" else model.metric
        else:
            data = trial.X.copy()  # Some estimators work in place.
        return model, model.fit_predict(data, **_constraint_arguments(model, trial))
    if is_component(method):
        sample, rng = (
            Sample(dense(trial.X), constraints=trial.constraints),
            np.random.default_rng(trial.seed),
        )
        labels = resolve_clusterer(method).cluster(sample, trial.n_clusters or 1, rng)
        return labels, labels
    model = method(trial)
    return model, getattr(model, "labels_", model)


def _constraint_arguments(estimator: Any, trial: Trial) -> dict[str, Any]:
    prefix, clusterer = final_step(estimator)
    if not trial.constraints:
        return {}
    offered = {
        "must_link": trial.must_link,
        "cannot_link": trial.cannot_link,
        "partial_labels": trial.constraints.partial_labels,
        "pair_weights": trial.constraints.weights,
    }
    taken = (name for name in offered if has_fit_parameter(clusterer, name))
    return {prefix + name: offered[name] for name in taken}


def _partition(returned: Any, trial: Trial) -> Labels:
    labels = np.asarray(returned)
    if labels.shape != trial.truth.shape or labels.dtype.kind not in "iub":
        raise InputError(
            f"Expected {len(trial.truth)} integer labels, "
            f"not {labels.dtype} of shape {labels.shape}."
        )
    if labels.max() < 0:
        raise InputError("Every row was labelled as noise.")
    labels = canonical(labels)
    return without_noise(labels, Sample(dense(trial.X))) if labels.min() < 0 else labels


def _scores(labels: Labels, trial: Trial) -> Row:
    scores: Row = dict.fromkeys(SCORES, math.nan)
    scores["n_clusters"] = int(labels.max()) + 1
    scored = trial.truth != ABSENT
    if scored.any():
        compared = trial.truth[scored], labels[scored]
        scores["ari"] = float(metrics.adjusted_rand_score(*compared))
        scores["nmi"] = float(metrics.normalized_mutual_info_score(*compared))
    if 1 < scores["n_clusters"] < len(labels) and not is_sparse(trial.X):
        # The index ignores units, but scikit-learn takes distances near 1e-8 for zero.
        centred = trial.X - trial.X.mean(axis=0)
        unitless = centred / (np.abs(centred).max() or 1)
        scores["davies_bouldin"] = float(metrics.davies_bouldin_score(unitless, labels))
    if len(trial.constraints):
        scores["violations"] = float(trial.constraints.violated(labels).mean())
    return scores
