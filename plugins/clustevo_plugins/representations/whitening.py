"""Linear representations that are learned from the rows' spread."""

import attrs
import numpy as np
from numpy.random import Generator

from clustevo.kit import fields
from clustevo.kit.arrays import Floats
from clustevo.kit.neighbours import nearest
from clustevo.kit.projection import leading_eigenpairs, principal_axes
from clustevo.models.scaling import Scaling
from clustevo.models.subspace import Subspace

_ROWS_PER_COMPONENT = 4
_PROBES = 2_000
_FIRST_POWER = 0.7


@attrs.frozen
class PrincipalComponents:
    """The centred rows along their widest directions: at most one for every four rows."""

    n_components: int = fields.integer(64, low=1)

    def fit(self, data: Floats, rng: Generator) -> Subspace:
        count = min(self.n_components, max(len(data) // _ROWS_PER_COMPONENT, 2))
        centred = data - (origin := data.mean(axis=0))
        return Subspace.of(origin, centred, principal_axes(centred, count))


@attrs.frozen
class LocalWhitening:
    """Shrinks the directions in which neighbours differ, and so brings out those between clusters.

    Neighbours mostly share a cluster, so their differences estimate the covariance within the
    clusters. This is relevant component analysis with neighbours in place of known groups. The
    neighbours are found by angle, after a partial whitening by the total covariance.

    Parameters
    ----------
    power : 1 whitens fully, and 0 not at all.
    n_neighbours : How many neighbours of each of up to 2,000 rows count.
    ridge : The share of the mean variance that is added to each, so that noise is not blown up.

    References
    ----------
    Bar-Hillel, Hertz, Shental and Weinshall (2005), "Learning a Mahalanobis metric from equivalence
    constraints".
    """

    power: float = fields.real(0.9, low=0, high=1)
    n_neighbours: int = fields.integer(5, low=1)
    ridge: float = fields.real(0.005, low=0, above=True)

    def fit(self, data: Floats, rng: Generator) -> Scaling:
        origin = data.mean(axis=0)
        if not (unit := np.abs(data - origin).max()):
            return Scaling.none(data)
        rows = (data - origin) / unit
        directions = rows @ _whitener(rows, _FIRST_POWER * self.power, 0.0)
        directions /= np.linalg.norm(directions, axis=1, keepdims=True).clip(1e-300)
        probes = rng.permutation(len(rows))[:_PROBES]
        near = nearest(directions[probes], directions, min(self.n_neighbours + 1, len(rows)))
        differences = (rows[probes, None] - rows[near.indices]).reshape(-1, rows.shape[1])
        axes = _whitener(differences if differences.any() else rows, self.power, self.ridge)
        return attrs.evolve(Scaling.none(data), offsets=origin, axes=axes / unit)


def _whitener(rows: Floats, power: float, ridge: float) -> Floats:
    covariance = rows.T @ rows / len(rows)
    covariance += ridge * covariance.diagonal().mean() * np.eye(len(covariance))
    variances, directions = leading_eigenpairs(covariance, len(covariance))
    return np.asarray(directions / variances ** (power / 2))
