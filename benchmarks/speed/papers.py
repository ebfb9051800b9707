"""The two papers' searches against general libraries, at equal numbers of evaluations."""

import functools
import random

import numpy as np

import clustevo
from benchmarks import plain_cvqe
from benchmarks.speed.timing import Race, warm
from clustevo.kit.centres import kmeans
from clustevo.studies import RandomPairs
from clustevo.studies.sources import bundled
from clustevo.studies.spirals import paper_method, spirals

PARENTS, CHILDREN, GENERATIONS, MUTATION = 30, 70, 300, 0.8
SEEDS = range(3)


def genetic_algorithm():
    members = paper_method().set_params(random_state=0).fit(spirals().X).ensemble_.labels
    n_genes, bits = members.shape[1], members.astype(float)

    def hamming(population):
        candidates = np.asarray(population, float)
        differ = candidates @ (1 - bits.T) + (1 - candidates) @ bits.T
        return np.minimum(differ, n_genes - differ).mean(axis=1)

    def ours(seed):
        objective = clustevo.create("fitness", "hamming").bind(clustevo.Evidence(ensemble=members))
        space, rng = clustevo.SearchSpace(n_genes), np.random.default_rng(seed)
        return clustevo.create("optimizer", "ga").minimize(objective, space, rng).cost

    us = _over_seeds(ours)
    for name, peer in {"DEAP": _deap, "PyGAD": _pygad, "pymoo": _pymoo}.items():
        them = _over_seeds(functools.partial(peer, hamming, n_genes))
        quality = f"cost {us.result:.2f}, {them.result:.2f}"
        yield Race("The paper's GA", name, us.seconds, them.seconds, 30, quality)


def constraint_selection():
    """The paper's setting: z-scores, a clean pair for each row, and the sequential CVQE."""
    for name in ("wine", "breast_cancer"):
        dataset = bundled(name)
        X, classes = (dataset.X - dataset.X.mean(axis=0)) / dataset.X.std(axis=0), dataset.classes()
        problem = X, classes.max() + 1, RandomPairs().draw(classes, 0)[0]
        them = _over_seeds(functools.partial(_mealpy, *problem))
        cost, evaluations = them.result
        us = _over_seeds(functools.partial(_ica, *problem, evaluations))
        quality = f"cost {us.result[0]:.3f}, {cost:.3f}; "
        quality += f"{us.result[1]:,.0f} and {evaluations:,.0f} evaluations"
        work = f"ICA + CVQE, {len(X)} × {X.shape[1]}"
        yield Race(work, "mealpy, NumPy CVQE", us.seconds, them.seconds, 150, quality)


def _over_seeds(search):
    """The mean time and result of one search."""
    timed = warm(lambda: np.mean([search(seed) for seed in SEEDS], axis=0))
    return timed._replace(seconds=timed.seconds / len(SEEDS))


def _deap(cost, n_genes, seed):
    from deap import tools

    random.seed(seed)
    parents = [[random.getrandbits(1) for _ in range(n_genes)] for _ in range(PARENTS)]
    costs = cost(parents)
    for _ in range(GENERATIONS):
        children = [list(parent) for parent in random.choices(parents, 1 / costs, k=CHILDREN)]
        for couple in zip(children[::2], children[1::2], strict=True):
            tools.cxOnePoint(*couple)
        for child in children:
            if random.random() < MUTATION:
                tools.mutFlipBit(child, 1 / n_genes)
        everyone, costs = parents + children, np.append(costs, cost(children))
        best = np.argsort(costs)[:PARENTS]
        parents, costs = [everyone[index] for index in best], costs[best]
    return costs.min()


def _pygad(cost, n_genes, seed):
    import pygad

    search = pygad.GA(
        num_generations=GENERATIONS,
        num_parents_mating=PARENTS,
        fitness_func=lambda _search, population, _indices: 1 / cost(population),
        fitness_batch_size=PARENTS + CHILDREN,
        sol_per_pop=PARENTS + CHILDREN,
        num_genes=n_genes,
        gene_type=int,
        gene_space=[0, 1],
        parent_selection_type="rws",
        keep_elitism=PARENTS,
        mutation_num_genes=1,
        random_seed=seed,
        suppress_warnings=True,
    )
    search.run()
    return cost(search.population).min()


def _pymoo(cost, n_genes, seed):
    from pymoo.algorithms.soo.nonconvex.ga import GA
    from pymoo.core.problem import Problem
    from pymoo.operators.crossover.pntx import SinglePointCrossover
    from pymoo.operators.mutation.bitflip import BitflipMutation
    from pymoo.operators.sampling.rnd import BinaryRandomSampling
    from pymoo.optimize import minimize

    class Median(Problem):
        def _evaluate(self, population, out, *_, **__):
            out["F"] = cost(population)

    search = GA(
        pop_size=PARENTS,
        n_offsprings=CHILDREN,
        sampling=BinaryRandomSampling(),
        crossover=SinglePointCrossover(),
        mutation=BitflipMutation(prob=MUTATION),
        eliminate_duplicates=False,
    )
    problem = Median(n_var=n_genes, n_obj=1, xl=0, xu=1, vtype=bool)
    return minimize(problem, search, ("n_gen", GENERATIONS + 1), seed=seed).F[0]


def _mealpy(X, k, hints, seed):
    from mealpy import ICA, FloatVar

    centres, costs = kmeans(X, k, np.random.default_rng(0), 3)[1], []

    def radius(position):
        kept = position > 0.5
        labels = plain_cvqe.cvqe(X, centres, hints.pairs[kept], hints.must[kept], "sequential")
        clusters = [X[labels == label] for label in np.unique(labels)]
        costs.append(np.mean([np.linalg.norm(c - c.mean(axis=0), axis=1).max() for c in clusters]))
        return costs[-1]

    bounds = FloatVar(lb=[0.0] * len(hints), ub=[1.0] * len(hints))
    problem = {"obj_func": radius, "bounds": bounds, "minmax": "min", "log_to": None}
    search = ICA.OriginalICA(pop_size=50, empire_count=8, assimilation_coeff=2, revolution_prob=0.1)
    search.solve(problem, seed=seed, termination={"max_fe": 4_000})
    return min(costs), len(costs)


def _ica(X, k, hints, evaluations, seed):
    """Through the estimator. A search that ends early starts again, to spend every evaluation."""
    ica, sizes = clustevo.create("optimizer", "ica"), []

    class Spending:
        def minimize(self, objective, space, rng):
            def counted(population):
                sizes.append(len(population))
                return objective(population)

            results = []
            while (left := int(evaluations) - sum(sizes)) > 0:
                search = clustevo.create("optimizer", "ica", rounds=left // ica.countries)
                results.append(search.minimize(counted, space, rng))
            return min(results, key=lambda result: result.cost)

    cvqe = clustevo.create("clusterer", "cvqe", assignment="sequential")
    model = clustevo.ConstrainedClustering(
        k, clusterer=cvqe, fitness="radius", optimizer=Spending(), scale=False, random_state=seed
    )
    model.fit(X, must_link=hints.pairs[hints.must], cannot_link=hints.pairs[~hints.must])
    return model.search_.cost, sum(sizes)
