"""Constraints taken literally: groups of rows that move as one, and the groups kept apart."""

from collections.abc import Sequence
from typing import Self

import attrs
import numpy as np
from scipy import sparse
from scipy.sparse import csgraph

from clustevo.errors import InputError
from clustevo.kit.arrays import Floats, Ints, frozen_ints
from clustevo.values.constraints import Constraints

_ROWS_SHOWN = 20


class UnmetConstraintsError(InputError):
    """No partition that keeps every constraint was found, though one may exist.

    Attributes
    ----------
    rows : The rows in conflict.
    failures : What went wrong in each attempt, where there were several.
    """

    def __init__(self, message: str, rows: Sequence[int] = (), failures: Sequence[str] = ()):
        super().__init__(message)
        self.rows = tuple(rows)
        self.failures = tuple(failures)


class ImpossibleConstraintsError(UnmetConstraintsError):
    """It is proven that no partition keeps every constraint."""


def abridged(items: Sequence[object], separator: str = ", ") -> str:
    """`items` for a message, without the middle of a long list."""
    half = _ROWS_SHOWN // 2
    if len(items) > _ROWS_SHOWN + 1:
        items = [*items[:half], f"({len(items) - _ROWS_SHOWN} more)", *items[-half:]]
    return separator.join(map(str, items))


@attrs.frozen(eq=False)
class LinkedGroups:
    """The transitive closure of the must-links. Build it with `LinkedGroups.of`.

    Attributes
    ----------
    group_of_row : Each row's group. A row without a must-link is a group of its own.
    cannot_links : The pairs of rows that must part, with those that partial labels imply.
    rivals : A symmetric sparse matrix that marks the groups with a cannot-link between them.
    """

    group_of_row: Ints = attrs.field(converter=frozen_ints)
    cannot_links: Ints = attrs.field(converter=frozen_ints)
    rivals: sparse.csr_array

    @classmethod
    def of(cls, constraints: Constraints, n_rows: int, n_clusters: int) -> Self:
        """Close the must-links under transitivity.

        Parameters
        ----------
        constraints : Pairs and partial labels. Their weights play no part.
        n_rows, n_clusters : The size of the partition that is to keep them.

        Returns
        -------
        The groups. If a chain of must-links contradicts the rest, it raises
        `ImpossibleConstraintsError`.

        Examples
        --------
        >>> hints = Constraints.of(4, must_link=[(0, 1), (1, 3)], cannot_link=[(0, 2)])
        >>> LinkedGroups.of(hints, 4, 2).group_of_row.tolist()
        [0, 0, 1, 0]
        """
        constraints.check(n_rows)
        pairs = constraints.as_pairs(n_clusters)
        together, apart = (
            _graph(pairs.pairs[pairs.must], n_rows),
            pairs.pairs.compress(~pairs.must, 0),
        )
        # The graph is symmetric already, and this form spares scipy a transpose.
        n_groups, group_of_row = csgraph.connected_components(together, connection="strong")
        rivals = frozen_ints(group_of_row[apart])
        inside = np.flatnonzero(rivals[:, 0] == rivals[:, 1])
        if len(inside):
            first, last = apart[inside[0]].tolist()
            chain = _shortest_chain(together, first, last)
            raise ImpossibleConstraintsError(
                f"The constraints are impossible: rows {first} and {last} must be apart, but a "
                f"chain of must-links{'' if pairs.must.size == len(constraints) else ' or labels'} "
                f"joins them: {abridged(chain, ' - ')}. Correct one of these links.",
                chain,
            )
        if n_groups < n_clusters:
            raise ImpossibleConstraintsError(
                f"The constraints are impossible: the must-links leave {n_groups} "
                f"group{'s' * (n_groups > 1)} of rows, which cannot fill {n_clusters} clusters. "
                "Ask for fewer clusters, or remove some must-links."
            )
        return cls(group_of_row, apart, _graph(rivals, n_groups))

    def __len__(self) -> int:
        return int(self.rivals.shape[0])

    def total(self, values: Floats) -> Floats:
        """Add up each group's rows.

        Parameters
        ----------
        values : (rows, columns) array.

        Returns
        -------
        A (groups, columns) array.
        """
        n_rows = len(self.group_of_row)
        members = sparse.csc_array((np.ones(n_rows), self.group_of_row, np.arange(n_rows + 1)))
        return np.asarray(members @ values)


def _graph(edges: Ints, n_nodes: int) -> sparse.csr_array:
    arcs = (edges.ravel(), edges[:, ::-1].ravel())
    return sparse.csr_array((np.ones(edges.size), arcs), shape=(n_nodes, n_nodes))


def _shortest_chain(graph: sparse.csr_array, first: int, last: int) -> list[int]:
    towards_last = csgraph.breadth_first_order(graph, last)[1].tolist()
    chain = [first]
    while chain[-1] != last:
        chain.append(towards_last[chain[-1]])
    return chain
