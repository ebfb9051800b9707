"""Communities of a weighted graph, by the Leiden algorithm (Traag, Waltman and van Eck, 2019).

The refinement is greedy, where the paper's draws a merge at random by its gain.
"""

from typing import NamedTuple, Self

import numpy as np
from numpy.random import Generator
from scipy import sparse

from clustevo.kit.arrays import Bools, Floats, Ints, Labels, Nodes, Singles, frozen_ints
from clustevo.kit.compiled import kernel
from clustevo.kit.partitions import canonical


class Network(NamedTuple):
    """A symmetric graph in compressed rows, with each node's total weight."""

    starts: Ints
    heads: Nodes
    weights: Singles
    volumes: Floats

    @classmethod
    def of(cls, graph: sparse.csr_array) -> Self:
        """The network of a symmetric matrix of positive weights. Loops count only as volume."""
        volumes = graph.sum(axis=1, dtype=np.float64)
        if (loops := graph.diagonal()).any():
            graph = sparse.csr_array(graph - sparse.diags_array(loops))
        heads = graph.indices.astype(np.int32, copy=False)
        weights = graph.data.astype(np.float32, copy=False)
        return cls(graph.indptr.astype(np.int64), heads, weights, volumes)

    def links(self) -> sparse.csr_array:
        """The weights between different nodes, as a matrix."""
        shape = (len(self.volumes),) * 2
        return sparse.csr_array((self.weights, self.heads, self.starts), shape=shape)

    def contracted(self, groups: Labels) -> Self:
        """One node for each of `groups`, which number from 0. Edges within one become volume."""
        volumes = np.asarray(np.bincount(groups, self.volumes), np.float64)
        starts, most = np.zeros(len(volumes) + 1, np.int64), min(len(self.heads), len(volumes) ** 2)
        heads, weights = np.empty(most + 1, np.int32), np.empty(most, np.float32)
        order = np.argsort(groups.astype(np.min_scalar_type(len(volumes))), kind="stable")
        _contract(*self[:3], groups, order, np.zeros(len(volumes)), starts, heads, weights)
        return type(self)(starts, heads[: starts[-1]], weights[: starts[-1]], volumes)

    def leaks(self, labels: Labels) -> Floats:
        """For each cluster, the weight of the edges that leave it."""
        leaks = np.zeros(labels.max() + 1)
        _leak(*self[:3], frozen_ints(labels), leaks)
        return leaks


def leiden(network: Network, resolution: float, rng: Generator, n_passes: int = 1) -> Labels:
    """Connected communities of high modularity, in canonical labelling.

    Parameters
    ----------
    network : The graph.
    resolution : The weight of the null model. The higher, the more communities.
    rng : The source of the order in which nodes are visited.
    n_passes : How often to run the algorithm, each time from the last result.
    """
    price = resolution / (network.volumes.sum() or 1.0)
    labels = np.arange(len(network.volumes))
    for _ in range(n_passes):
        coarse, nodes, communities = network, np.arange(len(labels)), labels
        while True:
            order = rng.permutation(len(communities))
            communities = moved(coarse, communities, price, order)
            parts = np.arange(len(order))
            _refine(*coarse, communities, price, order, np.zeros((4, len(order))), parts)
            parts = canonical(parts)
            if parts.max() + 1 == len(parts):
                break
            lifted = np.empty(parts.max() + 1, np.int64)
            lifted[parts] = communities
            coarse, nodes, communities = coarse.contracted(parts), parts[nodes], canonical(lifted)
        labels = canonical(nodes)
    return labels


def moved(network: Network, labels: Labels, price: float, order: Ints, fewest: int = 1) -> Labels:
    """`labels` once no node gains in modularity by joining a neighbour's community.

    Parameters
    ----------
    network : The graph.
    labels : Each node's community to start with, below the number of nodes.
    price : The resolution over the network's total weight.
    order : The nodes that may move, in the order of their first visits.
    fewest : So many communities must remain.
    """
    labels, size = labels.copy(), len(labels)
    totals = np.asarray(np.bincount(labels, network.volumes, size), np.float64)
    sizes = np.bincount(labels, minlength=size)
    spare = int(np.count_nonzero(sizes)) - fewest
    _move(*network, labels, price, order.copy(), totals, sizes, spare, np.zeros(size))
    return labels


def grown(network: Network, seeds: Ints) -> Labels:
    """For each node, the position in `seeds` of the one whose region reaches it first; or −1.

    Regions grow breadth first, and a node joins that of its most strongly linked neighbour.
    """
    labels, queue = np.full(len(network.volumes), -1), np.empty(len(network.volumes), np.int64)
    labels[seeds], queue[: len(seeds)] = np.arange(len(seeds)), seeds
    _grow(*network[:3], labels, labels >= 0, queue, len(seeds))
    return labels


def merges_by_linkage(network: Network, balance: float, regularisation: float) -> Ints:
    """The merges of a small network's nodes, for `trees.cut`.

    Two nodes are as close as their link over the product of their volumes to the power `balance`.
    At 1 this is Paris (Bonald and others, 2018), the order in which a falling resolution joins
    them. The share `regularisation` of the mean volume is added to every link, so that small
    islands are merged before large communities are.
    """
    size, floor = len(network.volumes), regularisation * network.volumes.mean() + 1e-12
    links, merges = network.links().toarray().astype(float), np.empty((size - 1, 2), np.int64)
    _agglomerate(links, floor, network.volumes.clip(1e-12), float(balance), merges)
    return merges


@kernel
def _grow(
    starts: Ints, heads: Nodes, weights: Singles, labels: Labels, met: Bools, queue: Ints, end: int
) -> None:
    front = 0
    while front < end:
        node, front = queue[front], front + 1
        best, strongest = labels[node], np.inf if labels[node] >= 0 else 0.0
        for edge in range(starts[node], starts[node + 1]):
            head = heads[edge]
            if not met[head]:
                queue[end], met[head], end = head, True, end + 1
            elif weights[edge] > strongest and labels[head] >= 0:
                best, strongest = labels[head], weights[edge]
        labels[node] = best


@kernel
def _leak(starts: Ints, heads: Nodes, weights: Singles, labels: Labels, leaks: Floats) -> None:
    for node in range(len(labels)):
        own, leak = labels[node], np.float32(0)
        for edge in range(np.uint64(starts[node]), np.uint64(starts[node + 1])):
            leak += weights[edge] * np.float32(labels[np.uint32(heads[edge])] != own)
        leaks[own] += leak


@kernel
def _move(
    starts: Ints,
    heads: Nodes,
    weights: Singles,
    volumes: Floats,
    labels: Labels,
    price: float,
    queue: Ints,
    totals: Floats,
    sizes: Ints,
    spare: int,
    pulls: Floats,
) -> None:
    n_nodes, waiting = len(queue), np.ones(len(labels), np.bool_)
    front, n_waiting, met = 0, n_nodes, np.empty(len(labels) + 1, np.uint64)
    while n_waiting:
        node = queue[front]
        front, n_waiting = front + 1 if front + 1 < n_nodes else 0, n_waiting - 1
        own, cost, waiting[node] = labels[node], price * volumes[node], False
        first, last = np.uint64(starts[node]), np.uint64(starts[node + 1])
        inward = outward = np.float32(0)
        for edge in range(first, last):
            stays = labels[np.uint32(heads[edge])] == own
            inward += weights[edge] * np.float32(stays)
            outward += weights[edge] * np.float32(not stays)
        best, most = own, inward - cost * (totals[own] - volumes[node]) + 1e-5 * volumes[node]
        if most >= outward or (sizes[own] == 1 and spare <= 0):
            continue
        n_met = 0
        for edge in range(first, last):
            met[n_met] = other = np.uint64(labels[np.uint32(heads[edge])])
            n_met += pulls[other] == 0
            pulls[other] += weights[edge]
        totals[own] -= volumes[node]
        for other in met[:n_met]:
            gain, pulls[other] = pulls[other] - cost * totals[other], 0.0
            if gain > most:
                best, most = np.int64(other), gain
        totals[best] += volumes[node]
        if best != own:
            labels[node], sizes[own], sizes[best] = best, sizes[own] - 1, sizes[best] + 1
            spare -= sizes[own] == 0
            for edge in range(first, last):
                head = np.uint32(heads[edge])
                if labels[head] != best and not waiting[head]:
                    back = front + n_waiting
                    queue[back if back < n_nodes else back - n_nodes] = head
                    n_waiting, waiting[head] = n_waiting + 1, True


@kernel
def _refine(
    starts: Ints,
    heads: Nodes,
    weights: Singles,
    volumes: Floats,
    communities: Labels,
    price: float,
    order: Ints,
    scratch: Floats,
    parts: Labels,
) -> None:
    """Within each community, lone nodes join well-connected parts."""
    pulls, whole, totals, outward = scratch[0], scratch[1], scratch[2], scratch[3]
    for node in range(len(parts)):
        whole[communities[node]] += volumes[node]
        totals[node] = volumes[node]
        for edge in range(starts[node], starts[node + 1]):
            outward[node] += weights[edge] * (communities[heads[edge]] == communities[node])
    for node in order:
        own, volume = communities[node], volumes[node]
        if totals[node] != volume or outward[node] < price * volume * (whole[own] - volume):
            continue
        for edge in range(starts[node], starts[node + 1]):
            pulls[parts[heads[edge]]] += weights[edge] * (communities[heads[edge]] == own)
        best, most, link = node, 0.0, 0.0
        for edge in range(starts[node], starts[node + 1]):
            part = parts[heads[edge]]
            gain = pulls[part] - price * volume * totals[part]
            if gain > most and outward[part] >= price * totals[part] * (whole[own] - totals[part]):
                best, most, link = part, gain, pulls[part]
            pulls[part] = 0.0
        if best != node:
            parts[node], totals[node] = best, 0.0
            totals[best] += volume
            outward[best] += outward[node] - 2 * link


@kernel
def _contract(
    starts: Ints,
    heads: Nodes,
    weights: Singles,
    groups: Labels,
    order: Ints,
    pulls: Floats,
    new_starts: Ints,
    new_heads: Nodes,
    new_weights: Singles,
) -> None:
    n_edges = 0
    for position in range(len(order)):
        node = order[position]
        group = groups[node]
        for edge in range(np.uint64(starts[node]), np.uint64(starts[node + 1])):
            other = np.uint64(groups[np.uint32(heads[edge])])
            if other != np.uint64(group):
                new_heads[np.uint64(n_edges)] = other
                n_edges += pulls[other] == 0
                pulls[other] += weights[edge]
        if position + 1 == len(order) or groups[order[position + 1]] != group:
            new_starts[group + 1] = n_edges
            for edge in range(new_starts[group], n_edges):
                new_weights[edge], pulls[new_heads[edge]] = pulls[new_heads[edge]], 0.0


@kernel
def _agglomerate(links: Floats, floor: float, volumes: Floats, power: float, merges: Ints) -> None:
    # A node that has been merged away has the factor 0.
    size = len(volumes)
    factors, closeness = np.empty(size), np.empty(size)
    partners, stale = np.zeros(size, np.int64), np.ones(size, np.bool_)
    for node in range(size):
        factors[node] = volumes[node] ** -power
    for step in range(size - 1):
        first, most = 0, 0.0
        for node in range(size):
            if stale[node] and factors[node] > 0:
                closeness[node], stale[node] = 0.0, False
                for other in range(size):
                    value = (links[node, other] + floor) * factors[node] * factors[other]
                    if value > closeness[node] and other != node:
                        closeness[node], partners[node] = value, other
            if factors[node] > 0 and closeness[node] > most:
                first, most = node, closeness[node]
        second = partners[first]
        merges[step, 0], merges[step, 1] = first, second
        volumes[first] += volumes[second]
        factors[first], factors[second] = volumes[first] ** -power, 0.0
        for node in range(size):
            links[first, node] += links[second, node]
            links[node, first] = links[first, node]
            stale[node] = partners[node] == first or partners[node] == second
