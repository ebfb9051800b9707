"""Running every method on every data set under every seed."""

import os
from collections.abc import Iterable, Mapping
from itertools import product
from numbers import Integral
from typing import Any, NamedTuple

import numpy as np
from sklearn.preprocessing import normalize

from clustevo.errors import InputError
from clustevo.kit.arrays import Labels, is_sparse
from clustevo.methods.parallel import in_parallel
from clustevo.methods.progress import Progress, silent
from clustevo.methods.table import fit_table
from clustevo.models.scaling import Scaling
from clustevo.registry.active import active_registry, use_registry
from clustevo.registry.catalogue import Registry
from clustevo.registry.resolve import resolve_clusterer
from clustevo.studies.design import Dataset, RandomPairs, Trial
from clustevo.studies.fingerprint import fingerprint
from clustevo.studies.journal import open_journal
from clustevo.studies.results import Row, Study
from clustevo.studies.runs import Measures, is_component, run
from clustevo.values.constraints import Constraints


def compare(
    datasets: Mapping[str, Any],
    methods: Mapping[str, Any] | Iterable[str],
    seeds: int | Iterable[int] = 5,
    *,
    true_k: bool = True,
    zscore: bool = False,
    pairs: RandomPairs | None = None,
    measures: Measures | None = None,
    journal: str | os.PathLike[str] | None = None,
    n_jobs: int | None = None,
    progress: Progress | None = None,
) -> Study:
    """Run each method on each data set under each seed, and score the results in one table.

    Parameters
    ----------
    datasets : By name: a `clustevo.studies.Dataset`, a tuple (X, truth), or X alone.
    methods : By name: an estimator (clustevo's or scikit-learn's), a clusterer or its name, or a
        function from a `Trial` to labels or a fitted model. A list of clusterers' names also does.
    seeds : The seeds, or how many of them from 0. Each becomes a method's `random_state`.
    true_k : Whether methods are told the true number of clusters, or keep their own setting.
    zscore : Whether to z-score the columns first.
    pairs : Constraints to draw for each seed. Methods that take none ignore them.
    measures : A function from the fitted model and its `Trial` to more columns, as a dict.
    journal : A file that records each run as it ends. A run that it holds, with the same data,
        settings and code, is not repeated.
    n_jobs : How many runs go in parallel, through joblib.
    progress : Called with "runs", the runs done and the runs in all.

    Returns
    -------
    A `Study`: one row for each run, with means, intervals and ranks.

    Examples
    --------
    >>> data = {"line": ([[0], [1], [8], [9]], ["a", "a", "b", "b"])}
    >>> compare(data, ["kmeans"], seeds=2).mean("ari", method="kmeans")
    1.0
    """
    named, seed_list = _named(methods), _seed_list(seeds)
    if not isinstance(datasets, Mapping) or not datasets:
        raise InputError("A study needs a dict that gives at least one data set by name.")
    if not isinstance(pairs, RandomPairs | None):
        raise InputError(f"pairs must be a RandomPairs from clustevo.studies, not {pairs!r}.")
    cases = [_case(name, given, true_k, zscore, pairs) for name, given in datasets.items()]
    _check_components(named, cases)

    case_keys = {case.name: fingerprint(*case._replace(table=None)) for case in cases}
    method_keys = {name: fingerprint(name, method, measures) for name, method in named.items()}
    plan = {
        f"{case_keys[case.name]} {method_keys[name]} {seed}": (case, name, seed)
        for case, name, seed in product(cases, named, seed_list)
    }
    report, registry = progress or silent, active_registry()
    with open_journal(journal) as record:
        rows = {key: row for key, row in record.finished().items() if key in plan}
        tasks = {
            key: (registry, named[name], measures, seed, *case)
            for key, (case, name, seed) in plan.items()
            if key not in rows
        }
        report("runs", len(rows), len(plan))
        for key, row in in_parallel(_task, tasks, n_jobs=n_jobs, batch_size=1):
            record.record(key, row)
            rows[key] = row
            report("runs", len(rows), len(plan))
    return Study(
        [
            {"dataset": case.name, "method": name, "seed": seed} | rows[key]
            for key, (case, name, seed) in plan.items()
        ]
    )


class _Case(NamedTuple):
    """A data set, prepared as the study asks."""

    name: str
    X: Any
    table: Any
    metric: str
    classes: Labels
    n_clusters: int | None
    pairs: RandomPairs | Constraints

    def trial(self, seed: int) -> Trial:
        if isinstance(self.pairs, RandomPairs):
            constraints, flipped = self.pairs.draw(self.classes, seed)
        else:
            constraints, flipped = self.pairs, np.zeros(len(self.pairs), bool)
        known = self.classes, self.n_clusters, constraints, flipped
        return Trial(self.name, seed, self.X, *known, self.table, self.metric)


def _case(name: str, given: Any, true_k: bool, zscore: bool, pairs: RandomPairs | None) -> _Case:
    try:
        dataset = Dataset.of(given)
        classes = dataset.classes()
        if pairs is not None:
            pairs.size(classes)
        X, table = fit_table(dataset.X, dataset.metric)[0].X, dataset.X
        if zscore and is_sparse(X):
            raise InputError("Sparse rows cannot be z-scored. Leave zscore off.")
    except InputError as error:
        raise InputError(f"Data set {name!r}: {error}") from error
    if zscore:
        X = table = Scaling.standard(X).transform(X)
    if dataset.metric == "cosine":
        X = normalize(X)
    n_clusters = dataset.n_clusters or int(classes.max()) + 1 or None
    known = classes, n_clusters if true_k else None, pairs or dataset.constraints
    return _Case(name, X, table, dataset.metric, *known)


def _task(
    registry: Registry, method: object, measures: Measures | None, seed: int, *case: Any
) -> Row:
    with use_registry(registry):  # It brings along what was registered at run time.
        return run(method, _Case(*case).trial(seed), measures)


def _named(methods: Mapping[str, Any] | Iterable[str]) -> dict[str, Any]:
    if isinstance(methods, list | tuple) and all(isinstance(name, str) for name in methods):
        methods = {name: name for name in methods}
    if not isinstance(methods, Mapping) or not methods:
        raise InputError("A study needs a dict of methods by name, or a list of clusterers' names.")
    return dict(methods)


def _seed_list(seeds: int | Iterable[int]) -> list[int]:
    if isinstance(seeds, Integral):
        seeds = range(int(seeds))
    given = list(seeds) if isinstance(seeds, Iterable) else []
    if not given or not all(isinstance(seed, Integral) and 0 <= seed < 2**32 for seed in given):
        raise InputError("seeds must be a count of at least 1, or integers from 0 to 2**32 - 1.")
    return [int(seed) for seed in given]


def _check_components(methods: Mapping[str, Any], cases: list[_Case]) -> None:
    """Report a mistake in the study before any run, rather than as a failure of each."""
    for name, method in methods.items():
        if is_component(method) and not resolve_clusterer(method).traits.chooses_k:
            for case in cases:
                if case.n_clusters is None:
                    raise InputError(
                        f"The method {name!r} needs a number of clusters for {case.name!r}: "
                        "use true_k, with a data set that has its truth or n_clusters."
                    )
