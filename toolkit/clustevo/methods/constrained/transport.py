"""The cheapest assignment of rows to clusters of limited size: a transportation problem.

A price on each cluster, from the dual problem, settles most rows. The solver gets the rest.
"""

from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.optimize import Bounds, LinearConstraint, milp, minimize

from clustevo.kit.arrays import Bools, Floats, Ints, Labels
from clustevo.kit.compiled import kernel
from clustevo.values.groups import ImpossibleConstraintsError, UnmetConstraintsError

_FEWEST_CHOICES = 100  # Second choices that the solver gets at first.
_MOST_TO_PROVE = 20_000  # Second choices that a proof of the optimum is worth.
_NODE_LIMIT, _SECONDS_LIMIT = 2_000, 120.0
_INFEASIBLE = 2  # A status of `milp`.


class Transport(NamedTuple):
    """Items to assign: rows, or groups of rows that move as one.

    Attributes
    ----------
    costs : (items, clusters) array.
    sizes : The rows in each item.
    low, high : The fewest and the most rows that a cluster may hold.
    """

    costs: Floats
    sizes: Floats
    low: int
    high: int

    def dual(self, prices: Floats) -> tuple[Labels, Floats, float]:
        """Each item's choice if a row pays its cluster's price, the clusters' loads, and a lower
        bound on the cost of any assignment within the limits.
        """
        labels, loads = np.empty(len(self.costs), np.int64), np.zeros(len(prices))
        total = _choose(self.costs, self.sizes, prices, labels, loads)
        return labels, loads, total - float(prices @ np.where(prices > 0, self.high, self.low))

    def prices(self, start: Floats, n_evaluations: int = 300) -> Floats:
        """Prices under which the items' own choices come close to the limits."""
        n_clusters = len(start)
        # With costs in this unit and loads as shares, the dual's curvature is about 1.
        unit = float(np.ptp(self.costs[:: len(self.costs) // 200 + 1], axis=1).mean()) or 1.0
        load = self.sizes.sum() / n_clusters
        signs = np.repeat([1.0, -1.0], n_clusters)
        limits = np.repeat([self.high, self.low], n_clusters)

        def negated_dual(multipliers: Floats) -> tuple[float, Floats]:
            tolls, subsidies = unit * multipliers.reshape(2, -1)
            _, loads, bound = self.dual(tolls - subsidies)
            bound -= np.minimum(tolls, subsidies).sum() * (self.high - self.low)
            return -bound / (unit * load), signs * (limits - np.tile(loads, 2)) / load

        found = minimize(
            negated_dual,
            (signs * np.tile(start, 2)).clip(0) / unit,
            jac=True,
            method="L-BFGS-B",
            bounds=Bounds(0, np.inf),
            options={"maxfun": n_evaluations, "gtol": 0.5 / load, "ftol": 1e-13},
        )
        return np.asarray(unit * (found.x[:n_clusters] - found.x[n_clusters:]))

    def solve(self, prices: Floats, rivals: Ints, offered: Labels | None = None) -> Labels:
        """Labels within the limits, with each pair of `rivals` apart, whatever the `prices`.

        They are the cheapest such labels unless very many items are in doubt. `offered` labels
        are always among the choices: give some that keep the rivals apart.
        """
        labels, _, bound = self.dual(prices)
        items = np.arange(len(labels))
        regrets = self.costs + self.sizes[:, None] * prices
        regrets -= regrets[items, labels, None]
        fixed = np.zeros(regrets.shape, bool)
        fixed[items, labels] = True
        if offered is not None:
            fixed[rivals.ravel(), offered[rivals.ravel()]] = True

        def regret_of_choice(number: int) -> float:
            rank = min(len(items) + number, regrets.size - 1)
            return float(np.partition(regrets.ravel(), rank)[rank])

        n_choices = _FEWEST_CHOICES
        while True:
            allowed = fixed | (regrets <= regret_of_choice(n_choices))
            if (found := self._cheapest(allowed, labels, rivals)) is not None:
                break
            n_choices *= 4
        # A choice whose regret exceeds the duality gap is in no better assignment.
        gap = self.costs[items, found].sum() - bound
        wider = allowed | (regrets < min(gap, regret_of_choice(_MOST_TO_PROVE)))
        if (wider == allowed).all():
            return found
        try:
            better = self._cheapest(wider, labels, rivals)
        except UnmetConstraintsError:
            return found
        cheaper = better is not None and self.costs[items, better].sum() < gap + bound
        return better if better is not None and cheaper else found

    def _cheapest(self, allowed: Bools, labels: Labels, rivals: Ints) -> Labels | None:
        """Solve for the allowed choices, which include `labels`. None if more are needed."""
        n_clusters = allowed.shape[1]
        in_doubt = allowed.sum(axis=1) > 1
        pair, shared = np.nonzero(allowed[rivals[:, 0]] & allowed[rivals[:, 1]])
        in_doubt[rivals[pair]] = in_doubt[0] = True  # The solver wants at least one variable.
        settled = np.bincount(labels, self.sizes * ~in_doubt, n_clusters)

        # A variable counts how many items of one kind go to one cluster.
        doubtful, kind_of_item = np.flatnonzero(in_doubt), np.zeros(len(labels), np.int64)
        unlike = np.where(np.isin(doubtful, rivals), doubtful, -1)
        traits = np.column_stack([self.costs[doubtful], self.sizes[doubtful], unlike])
        _, firsts, kinds = np.unique(traits, return_index=True, return_inverse=True, axis=0)
        kind_of_item[doubtful], counts = kinds.ravel(), np.bincount(kinds.ravel())
        kinds, clusters = np.nonzero(allowed[doubtful[firsts]])
        items, variables = doubtful[firsts[kinds]], np.arange(len(kinds))
        clashes = np.searchsorted(
            kinds * n_clusters + clusters, kind_of_item[rivals[pair]] * n_clusters + shared[:, None]
        ).ravel()

        def sums(values: Floats, rows: Ints, columns: Ints, n_rows: int) -> sparse.csr_array:
            return sparse.csr_array((values, (rows, columns)), shape=(n_rows, len(variables)))

        placed = sums(np.ones(len(kinds)), kinds, variables, len(counts))
        loads = sums(self.sizes[items], clusters, variables, n_clusters)
        together = sums(np.ones(len(clashes)), np.arange(len(clashes)) // 2, clashes, len(pair))
        extra = self.costs[items, clusters] - self.costs[items, labels[items]]
        result = milp(
            extra / (np.abs(extra).mean() or 1.0),
            integrality=np.ones(len(kinds), np.int64),
            bounds=Bounds(0, counts[kinds]),
            constraints=[
                LinearConstraint(placed, counts, counts),
                LinearConstraint(loads, self.low - settled, self.high - settled),
                LinearConstraint(together, 0, 1),
            ],
            options={"node_limit": _NODE_LIMIT, "time_limit": _SECONDS_LIMIT, "presolve": False},
        )
        if result.x is not None:
            found, by_kind = labels.copy(), np.argsort(kind_of_item[doubtful], kind="stable")
            found[doubtful[by_kind]] = clusters.repeat(result.x.round().astype(np.int64))
            return found
        wanted = f"partition into {n_clusters} clusters of {self.low} to {self.high} rows"
        advice = "Widen min_size and max_size, or set hard=False."
        if result.status != _INFEASIBLE:
            raise UnmetConstraintsError(
                f"A {wanted} that keeps every constraint was not found within the search's "
                f"limit, though one may exist. {advice}"
            )
        if allowed.all():
            raise ImpossibleConstraintsError(
                f"The constraints are impossible: no {wanted} keeps them all. {advice}"
            )
        return None


@kernel
def _choose(costs: Floats, sizes: Floats, prices: Floats, labels: Labels, loads: Floats) -> float:
    total = 0.0
    for item in range(len(costs)):
        best, least = 0, np.inf
        for cluster in range(len(prices)):
            cost = costs[item, cluster] + sizes[item] * prices[cluster]
            cheaper = cost < least
            best, least = cluster if cheaper else best, cost if cheaper else least
        labels[item] = best
        loads[best] += sizes[item]
        total += least
    return total
