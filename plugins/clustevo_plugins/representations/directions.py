"""Representations by direction: unit vectors and singular vectors."""

from typing import Any, ClassVar

import attrs
import numpy as np
from numpy.random import Generator

from clustevo.kit.arrays import Floats, is_sparse
from clustevo.kit.fields import integer, real
from clustevo.models.scaling import WIDE_COLUMNS, Scaling
from clustevo.models.transforms import Hemisphere

_COMPONENTS = 128


@attrs.frozen
class Projection:
    """The rows along their leading singular vectors. Dense columns are centred first.

    References
    ----------
    Halko, Martinsson and Tropp (2011), "Finding structure with randomness".
    """

    n_components: int = integer(_COMPONENTS, low=1)
    accepts_sparse: ClassVar[bool] = True

    def fit(self, data: Any, rng: Generator) -> Scaling:
        scaling = Scaling.none(data)
        if not is_sparse(data):
            scaling = attrs.evolve(scaling, offsets=data.mean(axis=0))
            data = scaling.transform(data)
        return attrs.evolve(scaling, axes=_singular_vectors(data, self.n_components))


@attrs.frozen
class Cosine:
    """Rows of length 1, projected first if they have over 1,024 columns."""

    accepts_sparse: ClassVar[bool] = True

    def fit(self, data: Any, rng: Generator) -> Scaling:
        scaling = attrs.evolve(Scaling.none(data), metric="cosine")
        if data.shape[1] <= WIDE_COLUMNS:
            return scaling
        from sklearn.preprocessing import normalize  # Slow to import, and few fits need it.

        return attrs.evolve(scaling, axes=_singular_vectors(normalize(data), _COMPONENTS))


@attrs.frozen
class Gnomonic:
    """Nearly the rows' directions, but no two rows get the same: the inverse gnomonic projection.

    In many columns, lengths mostly make hubs of the rows near the origin, and are better left out.
    In few they are half of the picture, which `cosine` would lose.

    Parameters
    ----------
    height : Of the rows' plane above the sphere's centre, in median lengths. 0 would be `cosine`.
    """

    height: float = real(0.3, low=0, above=True)

    def fit(self, data: Floats, rng: Generator) -> Hemisphere:
        return Hemisphere(self.height * float(np.median(np.linalg.norm(data, axis=1)) or 1.0))


def _singular_vectors(data: Any, count: int) -> Floats:
    from sklearn.utils.extmath import randomized_svd

    axes: Floats = randomized_svd(data, count, n_iter=2, random_state=0)[2].T
    return axes
