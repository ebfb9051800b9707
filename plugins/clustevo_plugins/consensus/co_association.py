"""Evidence accumulation."""

import attrs
import numpy as np
from numpy.random import Generator

from clustevo import Ensemble, Sample, create
from clustevo.kit import fields
from clustevo.kit.arrays import Floats, Ints, Labels
from clustevo_plugins.consensus.hypergraph import Hypergraph


@attrs.frozen
class CoAssociation:
    """Evidence accumulation: agglomerates the rows by how often the members put them together.

    The co-association of two rows is a share of the weight of the members that saw both, or 0 if
    none did. The paper holds it for all pairs. Here at most `max_rows` rows are agglomerated, from
    as many of the members' clusters as possible, and each other row joins the cluster with which
    its co-association is highest on average.

    References
    ----------
    Fred and Jain (2005), "Combining multiple clusterings using evidence accumulation".
    """

    linkage: str = fields.choice("average", "single", "complete")
    max_rows: int = fields.integer(2_000, low=2)

    def combine(self, ensemble: Ensemble, n_clusters: int, rng: Generator) -> Labels:
        graph = Hypergraph.of(ensemble)
        drawn = _draw(ensemble, max(self.max_rows, n_clusters), rng)
        incidence, seen = graph.incidence[drawn], graph.seen[drawn]
        together = ((incidence * graph.weights) @ incidence.T).toarray()
        shares = _ratio(together, (seen * graph.member_weights) @ seen.T)
        sample = Sample(drawn[:, None], given_distances=(1 - shares).clip(0))
        found = create("clusterer", self.linkage).cluster(sample, n_clusters, rng)

        clusters = np.eye(n_clusters)[found]
        labels: Labels = _ratio(
            graph.incidence @ (graph.weights[:, None] * (incidence.T @ clusters)),
            graph.seen @ (graph.member_weights[:, None] * (seen.T @ clusters)),
        ).argmax(axis=1)
        labels[drawn] = found
        return labels


def _ratio(together: Floats, both_seen: Floats) -> Floats:
    return np.asarray(together / both_seen.clip(1e-300))


def _draw(ensemble: Ensemble, size: int, rng: Generator) -> Ints:
    """Random rows, one from each cluster of each member first, so that no small one is missed."""
    order = rng.permutation(ensemble.n_rows)
    later = np.ones(len(order), bool)
    for member in ensemble.labels:
        later[np.unique(member[order], return_index=True)[1]] = False
    return np.sort(order[np.argsort(later, kind="stable")[:size]])
