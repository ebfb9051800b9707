"""Letting every row shape the answer: the neighbour graph of all rows, contracted to groups.

A draw of wide rows loses the neighbourhoods that separate their clusters. So each representative
gathers a group of rows along the full graph, and the ensemble gets the links between the groups.
"""

from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

import attrs
import numpy as np
from numpy.random import Generator
from scipy import sparse

from clustevo.kit.approximate import approximate_neighbours
from clustevo.kit.arrays import Floats, Ints, Labels, Singles
from clustevo.kit.communities import Network, grown, moved
from clustevo.kit.embedding import fuzzy_graph
from clustevo.methods.data import Data
from clustevo.methods.parallel import in_parallel
from clustevo.methods.progress import Progress
from clustevo.methods.representations import Represented, in_blocks, is_wide
from clustevo.models.landmarks import Located, NeighbourIndex

_NEIGHBOURS = 14
_GROUPS_PER_RESOLUTION, _CLUSTERS_PER_RESOLUTION = 4, 12
_STAGE = "finding every row's neighbours"


class RowGraph(NamedTuple):
    """The graph of the distinct rows, as one representation has it.

    Attributes
    ----------
    representation : Its name.
    located : Each row's nearest representative.
    node_of_row : Each row's node. Identical rows share one.
    groups : The representative whose group each node is in.
    free : The nodes that are no representatives, and so may change group.
    """

    representation: str
    located: Located
    network: Network
    node_of_row: Ints
    groups: Labels
    free: Ints

    def spread(self, labels: Labels) -> Labels:
        """From the representatives' labels to every row's: by groups, and then row by row."""
        price = (labels.max() + 1) / _CLUSTERS_PER_RESOLUTION / self.network.volumes.sum()
        return moved(self.network, labels[self.groups], price, self.free)[self.node_of_row]


def use_every_row(
    data: Data,
    representations: dict[str, Represented],
    max_rows: int,
    n_jobs: int | None,
    rng: Generator,
    report: Progress,
) -> tuple[dict[str, Represented], RowGraph | None]:
    """For many wide rows, the first representation gets the contracted graph."""
    if len(data) <= max_rows or not is_wide(data):
        return representations, None
    X, represented = data.X, next(iter(representations.values()))
    sample = represented.sample

    def apply(function: Callable[[Any], Any], tasks: Iterable[Any]) -> Iterable[Any]:
        calls = {index: (task,) for index, task in enumerate(tasks)}
        return list(in_parallel(function, calls, n_jobs=n_jobs, require="sharedmem"))

    report(_STAGE, 0, 3)
    points, located = _place(X, represented, apply)
    report(_STAGE, 1, 3)
    kept, node_of_row = _distinct(points, sample.rows)
    points = points if len(kept) == len(points) else points[kept]
    near = approximate_neighbours(points, min(_NEIGHBOURS, len(kept) - 1), rng, apply=apply)
    del points
    report(_STAGE, 2, 3)
    network = Network.of(fuzzy_graph(near))
    groups = grown(network, pinned := node_of_row[sample.rows])
    groups = np.where(groups < 0, located.homes[kept], groups)
    free = np.flatnonzero(~np.isin(np.arange(len(kept)), pinned, kind="table"))
    price = len(sample) / _GROUPS_PER_RESOLUTION / network.volumes.sum()
    groups = moved(network, groups, price, free)
    coarse = network.contracted(groups)
    links = coarse.links().astype(np.float64)
    graph = links + sparse.diags_array((coarse.volumes - links.sum(axis=1)).clip(0))
    report(_STAGE, 3, 3)
    sample = attrs.evolve(sample, given_graph=sparse.csr_array(graph))
    representations = representations | {represented.name: represented._replace(sample=sample)}
    return representations, RowGraph(represented.name, located, network, node_of_row, groups, free)


def _place(X: Any, represented: Represented, apply: Callable[..., Any]) -> tuple[Singles, Located]:
    """Every row's coordinates, centred and in single precision, and its nearest representative."""
    drawn, n_rows = represented.sample.X, X.shape[0]
    index, origin, unit = NeighbourIndex.of(drawn), drawn.mean(axis=0), drawn.std() or 1.0
    points = np.empty((n_rows, drawn.shape[1]), np.float32)
    located = Located(np.empty(n_rows, np.int64), np.empty(n_rows))

    def place(rows: Ints) -> None:
        found: Floats = np.concatenate([p for _, p in in_blocks(X, represented.transform, rows)])
        located.homes[rows], located.distances[rows] = index.locate(found)
        points[rows] = ((found - origin) / unit).clip(-1e6, 1e6)

    apply(place, np.array_split(np.arange(n_rows), n_rows // 20_000 + 1))
    return points, located


def _distinct(points: Singles, representatives: Ints) -> tuple[Ints, Ints]:
    """The first of each set of identical rows, with all representatives; and each row's place."""
    factors = np.random.default_rng(0).integers(2**63, size=points.shape[1]) | 1
    hashes = np.einsum("ij,j->i", points.view(np.int32), factors)
    _, firsts, copy_of = np.unique(hashes, return_index=True, return_inverse=True)
    firsts[copy_of[representatives]] = representatives
    stands_for = firsts[copy_of]
    stands_for[representatives] = representatives
    is_kept = stands_for == np.arange(len(points))
    return np.flatnonzero(is_kept), (is_kept.cumsum() - 1)[stands_for]
