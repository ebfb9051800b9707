"""What the two estimators share."""

from sklearn.base import BaseEstimator, ClusterMixin


class ComposedEstimator(ClusterMixin, BaseEstimator):  # type: ignore[misc]
    """A scikit-learn clusterer whose parameters may be components."""
