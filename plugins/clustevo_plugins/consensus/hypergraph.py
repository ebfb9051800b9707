"""An ensemble as a hypergraph: each cluster of each member is a hyperedge over its rows."""

import warnings
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.random import Generator
from scipy import sparse
from scipy.sparse.linalg import lobpcg

from clustevo import Ensemble
from clustevo.kit.arrays import ABSENT, Floats, Ints, frozen_floats
from clustevo.kit.projection import top_eigenpairs

_LEAST_SHARE = 1e-9  # A member without weight still places the rows that no other saw.
_DENSE_SIZE = 2_000  # Up to here, eigenvectors come from the dense matrix.


class Hypergraph(NamedTuple):
    """The members' clusters.

    Attributes
    ----------
    incidence : Sparse (rows, hyperedges) array of ones.
    seen : (rows, members) array: 1 where the member saw the row.
    owners : The member that each hyperedge comes from.
    member_weights : Above zero, and about 1 in all.
    """

    incidence: Any
    seen: Floats
    owners: Ints
    member_weights: Floats

    @classmethod
    def of(cls, ensemble: Ensemble) -> Self:
        labels, counts = ensemble.labels.T, ensemble.cluster_counts
        seen = labels != ABSENT
        edges = (labels + (counts.cumsum() - counts))[seen]
        starts = np.append(0, seen.sum(axis=1).cumsum())
        shape = ensemble.n_rows, int(counts.sum())
        return cls(
            sparse.csr_array((np.ones(len(edges)), edges, starts), shape=shape),
            seen.astype(np.float64),
            np.repeat(np.arange(len(ensemble)), counts),
            ensemble.shares.clip(_LEAST_SHARE),
        )

    @property
    def weights(self) -> Floats:
        """Each hyperedge's weight, which is its member's."""
        return self.member_weights[self.owners]


def scaled(matrix: Any, rows: Floats, columns: Floats) -> Any:
    """A sparse matrix with its rows and its columns multiplied by these factors."""
    return sparse.diags_array(rows) @ matrix @ sparse.diags_array(columns)


def leading_eigenvectors(symmetric: Any, count: int, rng: Generator) -> tuple[Floats, Floats]:
    """Up to `count` of a sparse matrix's largest positive eigenvalues, and their vectors.

    Members that agree give repeated eigenvalues, which Lanczos's method would miss.
    """
    size = symmetric.shape[0]
    if size <= max(_DENSE_SIZE, 5 * count):
        values, vectors = top_eigenpairs(symmetric.toarray(), count)
    else:
        with warnings.catch_warnings(action="ignore"):  # Rough vectors are good enough to cut by.
            start = rng.normal(size=(size, count))
            values, vectors = map(frozen_floats, lobpcg(symmetric, start, maxiter=100))
    positive = values > 1e-12 * values.max()
    return values[positive], vectors[:, positive]
