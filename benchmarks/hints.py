"""What hints are worth on real data: pairs, partial labels, questions, and the harm they can do."""

import fnmatch
import functools
import time
import zlib
from pathlib import Path

import click
import numpy as np
from joblib import Parallel, delayed
from sklearn.metrics import adjusted_rand_score

from benchmarks import public
from benchmarks.tables import show
from clustevo import ConstrainedClustering, RobustClustering, ask

MOST_CLASSES, MOST_CLASSES_ASKED = 40, 11
ROWS_PER_PAIR, WRONG = 4, 0.1
LABELS_PER_CLASS = 3
ROUNDS, PAIRS_A_ROUND = 5, 20
HARM_PAIRS, HARM = 100, 0.05
KINDS = ("random", "must-links", "cannot-links", "one class")


@click.group()
def main() -> None:
    """Print a table of mean ARI. FOLDER holds the public data."""


def scoring(most_classes, with_suite=False):
    """Makes a command of a function from a set and a generator to its named scores."""

    def decorate(scores):
        @main.command(scores.__name__, help=scores.__doc__)
        @public.folder_argument
        @click.option("--sets", "pattern", default="*", help="Only these, such as 'cells/*'.")
        @click.option("--every", default=1, help="Only every n-th set.")
        @click.option("--rows", type=int, help="Cut each set to so many rows.")
        @click.option("--seeds", default=1, help="Draws of the hints.")
        @click.option("-j", "--jobs", default=-1, help="Processes.")
        def command(folder: Path, pattern, every, rows, seeds, jobs) -> None:
            sets = public.real(folder) | (_suite(folder) if with_suite else {})
            names = [n for n in fnmatch.filter(sets, pattern) if sets[n].n_classes <= most_classes]
            runs = [(name, seed) for name in names[::every] for seed in range(seeds)]
            results = Parallel(jobs)(
                delayed(scores)(_cut(sets[name], rows), _generator(name, seed))
                for name, seed in runs
            )
            table = np.array([list(each.values()) for each in results], float)
            by_set = table.reshape(-1, seeds, table.shape[1]).mean(axis=1)
            lines = [[name, *row] for name, row in zip(names[::every], by_set, strict=True)]
            show(scores.__doc__, [["set", *results[0]], *lines, ["mean", *by_set.mean(axis=0)]])

        return scores

    return decorate


@scoring(MOST_CLASSES)
def pairs(data, rng):
    """Known k; a pair for every four rows, half of them within a class, a tenth flipped."""
    half = len(data.classes) // ROWS_PER_PAIR // 2
    drawn = np.vstack([_draw(data.classes, half, rng, same) for same in (True, False)])
    return _both_estimators(data, _marked(drawn, _answers(data.classes, drawn, WRONG, rng)))


@scoring(MOST_CLASSES)
def labels(data, rng):
    """Known k; the labels of three random rows of each class."""
    known = np.full(len(data.classes), -1)
    for label in np.unique(data.classes):
        known[rng.permutation(np.flatnonzero(data.classes == label))[:LABELS_PER_CLASS]] = label
    return _both_estimators(data, {"partial_labels": known})


@scoring(MOST_CLASSES_ASKED)
def questions(data, rng):
    """Unknown k; five rounds of `suggest(20)`, or 100 random pairs."""
    drawn = _draw(data.classes, ROUNDS * PAIRS_A_ROUND, rng)
    random = _fit(data, **_marked(drawn, _answers(data.classes, drawn, 0, rng)))
    return {"suggested": _ari(data, _asked(data, 0, rng)), "random": _ari(data, random)}


@scoring(MOST_CLASSES_ASKED)
def mistakes(data, rng):
    """Unknown k; five rounds of `suggest(20)`, with a tenth of the answers wrong."""
    return {"suggested": _ari(data, _asked(data, WRONG, rng))}


@scoring(MOST_CLASSES, with_suite=True)
def harm(data, rng):
    """The shares of fits that 100 true pairs lower by over 0.05, and of the pairs called wrong."""
    lowered, suspected = {}, []
    for count in (data.n_classes, "auto"):
        without = _ari(data, _fit(data, count))
        for kind in KINDS:
            model = _fit(data, count, **true_pairs(data.classes, kind, rng))
            lowered.setdefault(kind, []).append(_ari(data, model) < without - HARM)
            suspected.append(np.mean(model.suspicion_ > 0.5))
    shares = {kind: np.mean(found) for kind, found in lowered.items()}
    return shares | {"all": np.mean(list(shares.values())), "suspected": np.mean(suspected)}


@main.command()
@public.folder_argument
@click.option("--set", "name", default="text/clinc150", help="A real set.")
def rounds(folder: Path, name: str) -> None:
    """The seconds of the first fit of `ask`, and of each round of ten answers after it."""
    data, times = public.real(folder)[name], []

    def answer(first, second):
        times.append(time.perf_counter())
        return data.classes[first] == data.classes[second]

    for rows in (300, None):  # The first pass compiles.
        times[:] = [time.perf_counter()]
        ask(RobustClustering(metric=data.metric, random_state=0), data.X[:rows], answer, 101)
    first, *later = np.diff(times)[::10]
    lines = [[name, first, np.median(later), max(later), np.median(later) / first]]
    show("Rounds", [["set", "first fit", "median round", "slowest", "median / first"], *lines])


def true_pairs(classes, kind, rng):
    """`HARM_PAIRS` pairs of one of the `KINDS`, as the arguments of `fit`."""
    same = {"must-links": True, "cannot-links": False}.get(kind)
    about = rng.choice(np.unique(classes[classes >= 0])) if kind == "one class" else None
    drawn = _draw(classes, HARM_PAIRS, rng, same, about)
    return _marked(drawn, _answers(classes, drawn, 0, rng))


def _suite(folder):
    return {
        f"suite/{name}": public.RealSet(data.X, np.asarray(data.classes()), "euclidean")
        for name, data in public.suite(folder).items()
    }


def _generator(name, seed):
    return np.random.default_rng([zlib.crc32(name.encode()), seed])


def _cut(data, n_rows):
    rows = np.sort(np.random.default_rng(0).permutation(len(data.classes))[:n_rows])
    present, classes = np.unique(data.classes[rows], return_inverse=True)
    return data._replace(X=data.X[rows], classes=classes - (present[0] < 0))


def _draw(classes, count, rng, same=None, about=None):
    """Random pairs of rows that are not noise; the first is of the class `about`, if given."""
    rows = np.flatnonzero(classes >= 0)
    firsts = rows if about is None else np.flatnonzero(classes == about)
    found = np.empty((0, 2), int)
    while len(found) < count:
        drawn = np.column_stack([rng.choice(firsts, 10 * count), rng.choice(rows, 10 * count)])
        wanted = True if same is None else (np.diff(classes[drawn])[:, 0] == 0) == same
        found = np.vstack([found, drawn[wanted & (drawn[:, 0] != drawn[:, 1])]])
    return found[:count]


def _answers(classes, drawn, wrong, rng):
    return (classes[drawn[:, 0]] == classes[drawn[:, 1]]) ^ (rng.random(len(drawn)) < wrong)


def _marked(drawn, same):
    return {"must_link": drawn[same], "cannot_link": drawn[~same]}


def _fit(data, n_clusters="auto", estimator=RobustClustering, **hints):
    return estimator(n_clusters, metric=data.metric, random_state=0).fit(data.X, **hints)


def _ari(data, model):
    scored = data.classes >= 0
    return adjusted_rand_score(data.classes[scored], model.labels_[scored])


def _both_estimators(data, hints):
    fit = functools.partial(_fit, data, data.n_classes, **hints)
    kinds = RobustClustering, ConstrainedClustering
    return {kind.__name__: _ari(data, fit(estimator=kind)) for kind in kinds}


def _asked(data, wrong, rng):
    model, drawn, same = _fit(data), np.empty((0, 2), int), np.empty(0, bool)
    for _ in range(ROUNDS):
        new = model.suggest(PAIRS_A_ROUND)
        drawn, same = (
            np.vstack([drawn, new]),
            np.append(same, _answers(data.classes, new, wrong, rng)),
        )
        model = _fit(data, **_marked(drawn, same))
    return model


if __name__ == "__main__":
    main()
