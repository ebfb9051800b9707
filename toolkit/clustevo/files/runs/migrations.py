"""Bringing the fitted attributes of older saved runs up to the present format."""

from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np

from clustevo.kit.arrays import Floats
from clustevo.models.columns import Columns
from clustevo.models.donors import Donors
from clustevo.models.mixture import Mixture
from clustevo.models.scaling import Scaling
from clustevo.values.ranking import Level

VERSION = 2
"""The version of the format that is written."""

Fitted: TypeAlias = dict[str, Any]

_SIMULATED_ROWS = 2_000


def migrated(fitted: Fitted, version: int) -> Fitted:
    """The attributes of a run of `version`, as the present version has them."""
    for older in range(version, VERSION):
        fitted = fitted | _ADDED_AFTER[older](fitted)
    return fitted


def _added_after_1(fitted: Fitted) -> Fitted:
    scaling, predictor, width = fitted["scaling_"], fitted["predictor_"], fitted["n_features_in_"]
    names = map(str, fitted.get("feature_names_in_", range(width)))
    added = {
        "cluster_names_": np.arange(fitted["n_clusters_"]),
        "columns_": Columns.numbers(list(names)),
        "representation_": _name_of(scaling),
        "alignment_": None,
        "data_digest_": None,
    }
    if isinstance(predictor, Mixture):
        points = added["reference_points_"] = _simulated(predictor, np.bincount(fitted["labels_"]))
        added["reference_rows_"] = None
    else:
        points, n_clusters = predictor.atlas.points, fitted["n_clusters_"]
        level = Level(n_clusters, fitted["labels_"], fitted["k_scores_"][n_clusters])
        added |= {"levels_": (level,), "rival_": None}
        added |= {"structure_found_": n_clusters > 1, "k_at_limit_": False}
    return added | {"donors_": _donors(scaling, points, width)}


def _name_of(scaling: Scaling) -> str:
    if scaling.metric == "precomputed":
        return "distances"
    names = ["standard"] if scaling.changes_units else []
    if scaling.metric == "cosine" or scaling.axes is not None:
        names.append("cosine" if scaling.metric == "cosine" else "projection")
    return "+".join(names) or "raw"


def _simulated(mixture: Mixture, sizes: Any) -> Floats:
    """Points like the fitted ones, of which version 1 kept at most those that vote."""
    if mixture.neighbours is not None:
        points = mixture.neighbours.points
    else:
        rng = np.random.default_rng(0)
        clusters = rng.choice(len(sizes), min(sizes.sum(), _SIMULATED_ROWS), p=sizes / sizes.sum())
        noise = rng.normal(size=(len(clusters), mixture.means.shape[1]))
        if mixture.whiteners is not None:
            for cluster, whitener in enumerate(mixture.whiteners):
                noise[clusters == cluster] @= np.linalg.pinv(whitener)
        points = mixture.means[clusters] + noise
    return points if mixture.axes is None else np.asarray(points @ np.linalg.pinv(mixture.axes))


def _donors(scaling: Scaling, points: Floats, width: int) -> Donors | None:
    """The points in the user's units, where the scaling can be undone."""
    if scaling.axes is not None or scaling.metric != "euclidean":
        return None
    rows = np.zeros((len(points), width))
    rows[:, scaling.columns] = points * scaling.units + scaling.offsets
    return Donors.of(rows, np.zeros(width, bool))


_ADDED_AFTER: dict[int, Callable[[Fitted], Fitted]] = {1: _added_after_1}
