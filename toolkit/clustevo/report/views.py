"""The numbers behind the plots: rows in two dimensions, cluster profiles and co-association."""

from collections.abc import Sequence
from typing import Any, NamedTuple, Self

import attrs
import numpy as np
from scipy import sparse
from sklearn.preprocessing import StandardScaler

from clustevo.errors import InputError
from clustevo.kit.arrays import Floats, Ints, Labels, dense, is_sparse
from clustevo.kit.projection import principal_components
from clustevo.values.ensemble import Ensemble

_AXIS_ROWS = 1_000
_BLOCK_CELLS = 1 << 22


def matrix_of(model: Any, X: Any) -> Any:
    """`X` as an array or a CSR matrix, provided that it has the shape `model` was fitted on."""
    data = sparse.csr_array(X) if is_sparse(X) else np.asarray(X, np.float64)
    fitted = (len(model.labels_), model.n_features_in_)
    if data.shape != fitted:
        raise InputError(f"Pass the data that was fitted, of shape {fitted}, not {data.shape}.")
    return data


def column_names(model: Any) -> Sequence[str]:
    numbered = [f"column{position + 1}" for position in range(model.n_features_in_)]
    return list(getattr(model, "feature_names_in_", numbered))


def some_rows(labels: Labels, count: int) -> Ints:
    """About `count` rows at random, or all. Every cluster gets a share, however small it is."""
    if len(labels) <= count:
        return np.arange(len(labels))
    sizes = np.bincount(labels)
    chances = count * (0.8 / len(labels) + 0.2 / (len(sizes) * sizes[labels]))
    chosen = np.random.default_rng(0).random(len(labels)) < chances
    chosen[np.unique(labels, return_index=True)[1]] = True
    return np.flatnonzero(chosen)


@attrs.frozen(eq=False)
class Plane:
    """Puts any of the data's rows in two dimensions: as they are, or along principal components."""

    model: Any
    X: Any
    titles: tuple[str, str]
    origin: Floats | None = None
    axes: Floats | None = None

    @classmethod
    def of(cls, model: Any, X: Any) -> Self:
        data, names = matrix_of(model, X), column_names(model)
        if len(names) <= 2:
            return cls(model, data, (names[0], names[1] if len(names) == 2 else "row"))
        base = _scaled(model, data[some_rows(model.labels_, _AXIS_ROWS)])
        origin = base.mean(axis=0)
        centred = base - origin
        axes = np.zeros((base.shape[1], 2))
        if centred.any():
            directions = centred.T @ principal_components(base, 2)
            axes[:, : directions.shape[1]] = directions / np.linalg.norm(directions, axis=0)
        shares = ((centred @ axes) ** 2).sum(axis=0) / ((centred**2).sum() or 1)
        first, second = (
            f"direction {number} ({share:.0%} of the spread)"
            for number, share in enumerate(shares, 1)
        )
        return cls(model, data, (first, second), origin, axes)

    def points(self, rows: Ints) -> Floats:
        if self.axes is None or self.origin is None:
            return np.column_stack([dense(self.X[rows]), rows])[:, :2]
        blocks = np.array_split(rows, 1 + len(rows) * self.X.shape[1] // _BLOCK_CELLS)
        scaled = (_scaled(self.model, self.X[block]) for block in blocks)
        return np.concatenate([(block - self.origin) @ self.axes for block in scaled])


def _scaled(model: Any, X: Any) -> Floats:
    return dense(model.scaling_.transform(X))


class Profiles(NamedTuple):
    """Each cluster's column means, the overall means, and the gaps in standard deviations."""

    means: Floats
    overall: Floats
    gaps: Floats


def profiles(X: Any, labels: Labels) -> Profiles:
    shares = 1 / np.bincount(labels)[labels]
    means = dense(sparse.csr_array((shares, (labels, np.arange(len(labels))))) @ X)
    moments = StandardScaler(with_mean=False).fit(X)
    return Profiles(means, moments.mean_, (means - moments.mean_) / moments.scale_)


def co_association(ensemble: Ensemble, rows: Ints) -> Floats:
    """The weighted share of members that join each two of `rows`; NaN if none saw both."""
    together, seen = np.zeros((2, len(rows), len(rows)))
    for labels, weight in zip(ensemble.labels[:, rows], ensemble.weights, strict=True):
        both = weight * np.outer(labels >= 0, labels >= 0)
        seen += both
        together += both * (labels[:, None] == labels)
    return np.divide(together, seen, out=np.full_like(seen, np.nan), where=seen > 0)
