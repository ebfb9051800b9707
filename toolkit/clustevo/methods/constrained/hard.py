"""From a partition that breaks some constraints to a nearby one that breaks none."""

import numpy as np
from numpy.random import Generator
from scipy.optimize import linear_sum_assignment
from scipy.sparse import csgraph

from clustevo.kit.arrays import Floats, Ints, Labels
from clustevo.kit.centres import fill_empty
from clustevo.methods.constrained.colouring import Colouring, Graph, colour
from clustevo.values.groups import (
    ImpossibleConstraintsError,
    LinkedGroups,
    UnmetConstraintsError,
    abridged,
)

_EFFORT, _EFFORT_PER_LINK = 2_000_000, 40
_POLISH_ROUNDS = 5


def enforce(groups: LinkedGroups, labels: Labels, probabilities: Floats, rng: Generator) -> Labels:
    """Labels that keep every constraint and use every cluster, as near to `labels` as found."""
    n_clusters = probabilities.shape[1]
    scores = groups.total(np.log(probabilities))
    homes = scores.argmax(axis=1)
    agreed = np.empty_like(homes)
    agreed[groups.group_of_row] = labels
    split = groups.group_of_row[agreed[groups.group_of_row] != labels]
    agreed[split] = homes[split]
    for graph in _parts_in_conflict(groups, agreed):
        nodes = list(graph)
        effort = _EFFORT + (_EFFORT_PER_LINK + n_clusters) * sum(map(len, graph.values()))
        start = dict(zip(nodes, agreed[nodes].tolist(), strict=True))
        preferences = dict(zip(nodes, scores[nodes].tolist(), strict=True))
        found = colour(graph, start, preferences, effort, int(rng.integers(2**32)))
        if found.colours is None:
            raise _refusal(groups, found, n_clusters)
        agreed[nodes] = _best_renaming(np.array([found.colours[n] for n in nodes]), scores[nodes])
        _polish(graph, agreed, scores)
    fill_empty(agreed, -scores[np.arange(len(scores)), agreed], n_clusters)
    return np.asarray(agreed[groups.group_of_row])


def _parts_in_conflict(groups: LinkedGroups, homes: Labels) -> list[Graph]:
    """The connected parts of the rivals' graph in which two rivals share a cluster."""
    first, second = groups.group_of_row[groups.cannot_links].T
    part_of_group = csgraph.connected_components(groups.rivals, directed=False)[1]
    troubled = np.isin(part_of_group, part_of_group[first[homes[first] == homes[second]]])
    starts, rivals = groups.rivals.indptr, groups.rivals.indices
    parts: dict[int, dict[int, list[int]]] = {}
    for group in np.flatnonzero(troubled).tolist():
        neighbours = rivals[starts[group] : starts[group + 1]].tolist()
        parts.setdefault(part_of_group[group], {})[group] = neighbours
    return sorted(parts.values(), key=len)


def _best_renaming(colours: Ints, scores: Floats) -> Labels:
    totals = np.zeros((scores.shape[1],) * 2)
    np.add.at(totals, colours, scores)
    return np.asarray(linear_sum_assignment(totals, maximize=True)[1][colours], np.int64)


def _polish(graph: Graph, homes: Labels, scores: Floats) -> None:
    """Move each group to its best cluster among those that hold no rival."""
    for _ in range(_POLISH_ROUNDS):
        moved = False
        for group, rivals in graph.items():
            allowed = scores[group].copy()
            allowed[homes[rivals]] = -np.inf
            if allowed.max() > allowed[homes[group]]:
                homes[group], moved = allowed.argmax(), True
        if not moved:
            return


def _refusal(groups: LinkedGroups, found: Colouring, n_clusters: int) -> UnmetConstraintsError:
    involved = np.isin(groups.group_of_row[groups.cannot_links], found.conflict).all(axis=1)
    links = groups.cannot_links[involved]
    rows = np.unique(links).tolist()
    advice = "Correct a constraint, ask for more clusters, or set hard=False."
    if found.proven:
        joined = ", with the must-links among them," if len(rows) > len(found.conflict) else ""
        return ImpossibleConstraintsError(
            f"The constraints are impossible: rows {abridged(rows)}{joined} do not fit into "
            f"{n_clusters} clusters under the cannot-links "
            f"{abridged([tuple(link) for link in links.tolist()])}. {advice}",
            rows,
        )
    return UnmetConstraintsError(
        "A partition that keeps every constraint was not found within the search's limit, though "
        f"one may exist. The search stuck at rows {abridged(rows)}. {advice}",
        rows,
    )
