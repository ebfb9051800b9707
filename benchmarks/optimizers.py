"""The optimizers at equal numbers of evaluations, in both methods."""

from pathlib import Path

import attrs
import click
import numpy as np

from benchmarks import public
from benchmarks.tables import show, whole
from clustevo import ConstrainedClustering, RobustClustering, SearchResult, compare, create
from clustevo.studies import RandomPairs
from clustevo_plugins.optimizers import ica

EVALUATIONS = 2_000


@attrs.frozen
class Budgeted:
    """Stops an optimizer at the budget, and restarts one that ends before it."""

    optimizer: object

    def minimize(self, objective, space, rng):
        best, spent = SearchResult(np.zeros(space.n_genes), np.inf), 0

        def counted(population):
            nonlocal best, spent
            if spent >= EVALUATIONS:
                raise TimeoutError
            costs, spent = objective(population), spent + len(population)
            if costs.min() < best.cost:
                best = SearchResult(population[costs.argmin()].copy(), costs.min())
            return costs

        try:
            while True:
                self.optimizer.minimize(counted, space, rng)
        except TimeoutError:
            return best


class ContinuousICA:
    """The other way to give ICA discrete genes: positions in [0, 1], thresholded at a half."""

    def minimize(self, objective, space, rng):
        positions = rng.random((50, space.n_genes))
        costs = objective((positions > 0.5).astype(int))
        positions, costs = positions[costs.argsort()], np.sort(costs)
        rulers = np.append(np.arange(8), rng.permutation(42) % 8)
        while len(set(rulers)) > 1:
            colonies = np.flatnonzero(rulers != np.arange(50))
            moved = positions[colonies]
            moved += 2 * rng.random(moved.shape) * (positions[rulers[colonies]] - moved)
            redrawn = (rng.random((len(moved), 1)) < 0.1) & (rng.random(moved.shape) < 0.05)
            positions[colonies] = np.where(redrawn, rng.random(moved.shape), moved.clip(0, 1))
            costs[colonies] = objective((positions[colonies] > 0.5).astype(int))
            ica._exchange(rulers, costs)
            ica._compete(rulers, costs, 0.1, rng.random())


@click.command()
@public.folder_argument
def main(folder: Path) -> None:
    """Print the mean cost and ARI that each optimizer reaches. FOLDER holds the public data."""
    names = ("local-search", "ga", "ica", "random-search")
    budgeted = {name: Budgeted(create("optimizer", name)) for name in names}

    optimizers = budgeted | {"the best member": None}
    methods = {
        name: RobustClustering(max_rows=1_000, optimizer=o) for name, o in optimizers.items()
    }
    study = compare(public.suite(folder), methods, 1, measures=_cost, n_jobs=-1)
    _show("The median partition: the suite at known k, 1,000 representatives", study, methods)

    optimizers = budgeted | {"ica, continuous": Budgeted(ContinuousICA())}
    methods = {
        n: ConstrainedClustering(clusterer="cvqe", optimizer=o) for n, o in optimizers.items()
    }
    design = {"zscore": True, "pairs": RandomPairs(flip=0.2), "measures": _cost, "n_jobs": -1}
    study = compare(public.uci(folder), methods, 5, **design)
    _show("Constraint selection: the UCI sets, a fifth of the pairs flipped", study, methods)


def _cost(model, _trial):
    return {"cost": model.search_.cost}


def _show(title, study, methods):
    measures = ("cost", "ari")
    lines = [[name, *(whole(study).mean(m, method=name) for m in measures)] for name in methods]
    show(title, [["optimizer", *measures], *lines])


if __name__ == "__main__":
    main()
