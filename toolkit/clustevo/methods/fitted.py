"""What a verdict, a description or a plot reads from a fitted estimator."""

from collections.abc import Mapping, Sequence
from typing import Any, Protocol, runtime_checkable

from numpy.typing import NDArray

from clustevo.errors import InputError
from clustevo.kit.arrays import Bools, Floats, Ints, Labels
from clustevo.models.columns import Columns
from clustevo.values.alignment import Alignment
from clustevo.values.constraints import Constraints
from clustevo.values.ensemble import Ensemble
from clustevo.values.ranking import Level, Rank
from clustevo.values.search import SearchResult


@runtime_checkable
class Fitted(Protocol):
    """Either estimator, after `fit`. The estimators document these names."""

    metric: Any
    labels_: Labels
    n_clusters_: int
    cluster_names_: NDArray[Any]
    confidence_: Floats
    n_features_in_: int
    columns_: Columns
    representation_: str
    scaling_: Any
    constraints_: Constraints
    violated_: Bools
    suspicion_: Floats
    search_: SearchResult | None
    failures_: tuple[str, ...]
    alignment_: Alignment | None
    data_digest_: str | None

    def predict(self, X: Any) -> Labels: ...

    def outlier_score(self, X: Any) -> Floats: ...

    def coordinates(self, X: Any) -> Floats: ...

    def get_params(self, deep: bool = True) -> dict[str, Any]: ...


@runtime_checkable
class FittedEnsemble(Fitted, Protocol):
    """`RobustClustering`, after `fit`."""

    k_scores_: Mapping[int, float]
    cluster_stability_: Floats
    ranking_: Sequence[Rank]
    best_clusterer_: str
    tied_clusterers_: tuple[str, ...]
    representatives_: Ints
    ensemble_: Ensemble
    partitions_: Mapping[str, Labels]
    levels_: Sequence[Level]
    rival_: Level | None
    k_at_limit_: bool
    structure_found_: bool


def checked_fitted(model: object) -> Fitted:
    """`model`, provided that it is one of the estimators, and fitted."""
    if not isinstance(model, Fitted):
        raise InputError(
            f"Expected a fitted RobustClustering or ConstrainedClustering, not {model!r:.80}. "
            "Call fit first; of a pipeline, pass the last step."
        )
    return model
