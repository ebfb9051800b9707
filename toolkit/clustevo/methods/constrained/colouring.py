"""Giving rival groups different clusters. This is graph colouring, so the effort is bounded."""

import heapq
import random
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple, TypeAlias

Graph: TypeAlias = Mapping[int, Sequence[int]]
"""Each node's neighbours."""

Colours: TypeAlias = dict[int, int]
Preferences: TypeAlias = Mapping[int, Sequence[float]]
"""For each node, how good each colour is."""

_SHRINK_NODES, _SHRINK_STEPS = 60, 2_000


class Colouring(NamedTuple):
    """A proper colouring, or else the nodes in conflict and whether they prove that none exists."""

    colours: Colours | None
    conflict: Sequence[int] = ()
    proven: bool = False


def colour(graph: Graph, start: Colours, scores: Preferences, effort: int, seed: int) -> Colouring:
    """Repair `start`, and if that fails search exhaustively, each for `effort` neighbour visits."""
    n_colours = len(next(iter(scores.values())))
    trouble: Counter[int] = Counter()
    if n_colours > 2:  # With two colours every choice is forced, and the search is linear.
        repaired = repair(graph, start, scores, effort, random.Random(seed), trouble)
        if repaired is not None:
            return Colouring(repaired)
    core, fringe = _peel(graph, n_colours)
    found = backtrack(core, scores, trouble, effort)
    if found.colours is None:
        return _shrink(graph, found, scores) if found.proven else found
    for node in reversed(fringe):
        taken = {found.colours.get(other) for other in graph[node]}
        found.colours[node] = max(set(range(n_colours)) - taken, key=scores[node].__getitem__)
    return found


def repair(
    graph: Graph,
    start: Colours,
    scores: Preferences,
    effort: int,
    rng: random.Random,
    trouble: Counter[int],
) -> Colours | None:
    """Min-conflicts search, in which an edge that stays in conflict grows heavier (Morris, 1993).

    Counts in `trouble` how often each node was in conflict.
    """
    colours = dict(start)
    extra: Counter[tuple[int, int]] = Counter()
    clashes = [(a, b) for a in graph for b in graph[a] if a < b and colours[a] == colours[b]]

    def moves(node: int) -> Iterable[tuple[int, float, int, int]]:
        load, own, now = [0] * len(scores[node]), scores[node], colours[node]
        for other in graph[node]:
            load[colours[other]] += 1 + extra[node, other]
        others = (new for new in range(len(own)) if new != now)
        return ((load[new] - load[now], own[now] - own[new], node, new) for new in others)

    while clashes and effort > 0:
        index = rng.randrange(len(clashes))
        a, b = clashes[index]
        if colours[a] != colours[b]:
            clashes[index] = clashes[-1]
            clashes.pop()
            continue
        effort -= len(graph[a]) + len(graph[b]) + len(scores[a])
        trouble.update((a, b))
        change, _, node, new = min(*moves(a), *moves(b))
        if change < 0:
            colours[node] = new
            clashes.extend((node, other) for other in graph[node] if colours[other] == new)
        else:
            extra.update([(a, b), (b, a)])
    return colours if all(colours[a] != colours[b] for a, b in clashes) else None


def backtrack(graph: Graph, scores: Preferences, trouble: Counter[int], effort: int) -> Colouring:
    """Brélaz's order (fewest free colours first) with conflict-directed backjumping."""
    colours: Colours = {}
    depth: dict[int, int] = {}
    in_use: Counter[int] = Counter()
    barred_by: dict[int, Colours] = {node: {} for node in graph}  # Colour -> who took it first.
    stack: list[tuple[int, list[int], set[int]]] = []  # Node, colours left, nodes to blame.
    exhausted: set[int] = set()

    def urgency(node: int) -> tuple[int, int, int, int]:
        return -len(barred_by[node]), -trouble[node], -len(graph[node]), node

    def paint(node: int, new: int) -> None:
        colours[node] = new
        in_use[new] += 1
        for other in graph[node]:
            if other not in colours and barred_by[other].setdefault(new, node) == node:
                heapq.heappush(queue, urgency(other))

    def wipe(node: int) -> None:
        old = colours.pop(node)
        in_use[old] -= 1
        heapq.heappush(queue, urgency(node))
        for other in graph[node]:
            if barred_by[other].get(old) == node:
                del barred_by[other][old]
                heapq.heappush(queue, urgency(other))

    queue = sorted(map(urgency, graph))
    while len(colours) < len(graph):
        entry = heapq.heappop(queue)
        node = entry[-1]
        if node in colours or entry != urgency(node):
            continue
        if effort < 0:
            return Colouring(None, sorted(exhausted or trouble))
        free = sorted(
            set(range(len(scores[node]))) - set(barred_by[node]), key=scores[node].__getitem__
        )
        spare = [new for new in free if not in_use[new]][:-1]  # Unused colours are all alike.
        depth[node] = len(stack)
        stack.append((node, [new for new in free if new not in spare], {*barred_by[node].values()}))
        while not stack[-1][1]:
            stuck, _, blamed = stack.pop()
            exhausted.add(stuck)
            heapq.heappush(queue, urgency(stuck))
            if not blamed:
                return Colouring(None, sorted(exhausted), proven=True)
            culprit = max(blamed, key=depth.__getitem__)
            while stack[-1][0] != culprit:
                wipe(stack.pop()[0])
            wipe(culprit)
            stack[-1][2].update(blamed - {culprit})
        node, untried, _ = stack[-1]
        paint(node, untried.pop())
        effort -= len(graph[node]) + len(scores[node])
    return Colouring(colours)


def _peel(graph: Graph, n_colours: int) -> tuple[Graph, list[int]]:
    """Set aside, in order, the nodes that have too few neighbours ever to lack a colour."""
    degrees = {node: len(neighbours) for node, neighbours in graph.items()}
    fringe = [node for node, degree in degrees.items() if degree < n_colours]
    for node in fringe:  # The list grows meanwhile.
        for other in graph[node]:
            degrees[other] -= 1
            if degrees[other] == n_colours - 1:
                fringe.append(other)
    return _among(graph, graph.keys() - set(fringe)), fringe


def _among(graph: Graph, nodes: set[int]) -> Graph:
    return {node: [other for other in graph[node] if other in nodes] for node in sorted(nodes)}


def _shrink(graph: Graph, proof: Colouring, scores: Preferences) -> Colouring:
    """Drop from a short proof the nodes that it does not need."""
    for node in proof.conflict if len(proof.conflict) <= _SHRINK_NODES else ():
        rest = _among(graph, set(proof.conflict) - {node})
        if (shorter := backtrack(rest, scores, Counter(), _SHRINK_STEPS)).proven:
            proof = shorter
    return proof
