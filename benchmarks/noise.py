"""Kinds of table without clusters. Each takes a generator and the numbers of rows and columns."""

from collections.abc import Callable, Iterator

import numpy as np
from numpy.random import Generator
from scipy import stats

Kind = Callable[[Generator, int, int], np.ndarray]


def cloud(rng: Generator, n: int, d: int) -> np.ndarray:
    """Correlated Gaussian columns of unit variance."""
    loadings = rng.normal(size=(rng.integers(1, 4), d))
    X = rng.normal(size=(n, len(loadings))) @ loadings + rng.normal(size=(n, d))
    return X / np.sqrt(1 + (loadings**2).sum(axis=0))


def one_factor(rng: Generator, n: int, d: int) -> np.ndarray:
    return 0.7 * rng.normal(size=(n, 1)) + 0.714 * rng.normal(size=(n, d))


def unit(X: np.ndarray) -> np.ndarray:
    return X / np.linalg.norm(X, axis=1, keepdims=True).clip(1e-12)


def categories(rng: Generator, n: int, d: int) -> np.ndarray:
    """The indicators of `d` independent categories."""
    levels = rng.integers(2, 7, d)
    return np.hstack([np.eye(k)[rng.choice(k, n, p=rng.dirichlet([3] * k))] for k in levels])


def people(rng: Generator, n: int, d: int) -> np.ndarray:
    """Age, income and number of children."""
    return np.c_[rng.integers(18, 80, n), rng.lognormal(10.4, 0.7, n).round(), rng.poisson(1.3, n)]


def curve(bend: Callable[[np.ndarray], np.ndarray], draw: str, blur: float) -> Kind:
    def kind(rng: Generator, n: int, d: int) -> np.ndarray:
        x = rng.normal(size=n) if draw == "normal" else rng.uniform(-1.7, 1.7, n)
        return np.c_[x, bend(x) + rng.normal(0, blur, n), rng.normal(size=(n, d - 2))]

    return kind


def fan(rng: Generator, n: int, d: int) -> np.ndarray:
    x = rng.uniform(0.2, 3, (n, 1))
    return np.c_[x, x * (1 + 0.5 * rng.normal(size=(n, d - 1)))]


def growth(rng: Generator, n: int, d: int) -> np.ndarray:
    """Columns that all rise with one quantity, each along its own curve."""
    return rng.uniform(0.1, 1, (n, 1)) ** rng.uniform(0.3, 3, d) + rng.normal(0, 0.05, (n, d))


def documents(rng: Generator, n: int, d: int) -> np.ndarray:
    """Word counts at unit length, with every word drawn from one Zipf law."""
    shares = 1 / np.arange(5, 305)
    return unit(rng.multinomial(rng.integers(20, 100, n), shares / shares.sum()) / shares**0.2)


KINDS: dict[str, Kind] = {
    "gaussian": lambda rng, n, d: rng.normal(size=(n, d)),
    "correlated": cloud,
    "uniform": lambda rng, n, d: rng.random((n, d)),
    "one column": lambda rng, n, d: rng.random((n, 1)),
    "lognormal": lambda rng, n, d: rng.lognormal(size=(n, d)),
    "exponential": lambda rng, n, d: rng.exponential(size=(n, d)),
    "pareto": lambda rng, n, d: rng.pareto(1.5, (n, d)),
    "student": lambda rng, n, d: rng.standard_t(2, (n, d)),
    "joint student": lambda rng, n, d: cloud(rng, n, d) / np.sqrt(rng.chisquare(3, (n, 1))),
    "u-shaped": lambda rng, n, d: rng.beta(0.5, 0.5, (n, d)),
    "related lognormal": lambda rng, n, d: np.exp(cloud(rng, n, d)),
    "related uniform": lambda rng, n, d: stats.norm.cdf(cloud(rng, n, d)),
    "ratings": lambda rng, n, d: rng.integers(1, 6, (n, d)),
    "related ratings": lambda rng, n, d: (3.4 + 1.2 * one_factor(rng, n, d)).round().clip(1, 5),
    "coin flips": lambda rng, n, d: rng.integers(0, 2, (n, d)),
    "related coin flips": lambda rng, n, d: one_factor(rng, n, d) > rng.normal(0, 0.5, d),
    "counts with zeros": lambda rng, n, d: rng.poisson(4, (n, d)) * (rng.random((n, d)) < 0.4),
    "related counts": lambda rng, n, d: rng.poisson(np.exp(0.5 + 0.7 * cloud(rng, n, d))),
    "amounts with zeros": lambda rng, n, d: (
        rng.lognormal(3, 1, (n, d)) * (rng.random((n, d)) < 0.6)
    ),
    "categories": categories,
    "cloud and categories": lambda rng, n, d: np.c_[cloud(rng, n, d), categories(rng, n, 2)],
    "cloud and rating": lambda rng, n, d: np.c_[cloud(rng, n, d), rng.integers(1, 6, n)],
    "rounded cloud": lambda rng, n, d: (1.5 * cloud(rng, n, d)).round(),
    "clipped cloud": lambda rng, n, d: cloud(rng, n, d).clip(-1, 1.3),
    "repeated rows": lambda rng, n, d: cloud(rng, n // 5, d)[rng.integers(0, n // 5, n)],
    "people": people,
    "banana": curve(np.square, "normal", 0.5),
    "parabola": curve(np.square, "uniform", 0.2),
    "wave": curve(lambda x: np.sin(2 * x), "uniform", 0.3),
    "growth": growth,
    "fan": fan,
    "compositions": lambda rng, n, d: rng.dirichlet(np.full(d + 1, rng.uniform(1, 3)), n),
    "ball": lambda rng, n, d: unit(rng.normal(size=(n, d))) * rng.random((n, 1)) ** (1 / d),
    "unit vectors": lambda rng, n, d: unit(rng.normal(size=(n, 384)) * np.arange(1, 385) ** -0.4),
    "wide": lambda rng, n, d: cloud(rng, n, 50 * d),
    "wide lognormal": lambda rng, n, d: rng.lognormal(size=(n, 20 * d)),
    "documents": documents,
    "gamma": lambda rng, n, d: rng.gamma(rng.uniform(0.2, 3, d), size=(n, d)),
    "cauchy": lambda rng, n, d: rng.standard_cauchy((n, d)),
    "laplace": lambda rng, n, d: rng.laplace(size=(n, d)) @ rng.normal(size=(d, d)),
    "tilted box": lambda rng, n, d: rng.random((n, d)) @ rng.normal(size=(d, d)),
    "tilted skew": lambda rng, n, d: rng.exponential(size=(n, d)) @ rng.normal(size=(d, d)),
    "beta": lambda rng, n, d: rng.beta(*rng.uniform(0.3, 4, (2, d)), (n, d)),
    "log-uniform": lambda rng, n, d: 10 ** rng.uniform(0, 4, (n, d)),
    "zipf": lambda rng, n, d: rng.zipf(2, (n, d)),
    "binomial": lambda rng, n, d: rng.binomial(rng.integers(3, 60, d), 0.3, (n, d)),
    "overdispersed": lambda rng, n, d: rng.negative_binomial(2, 0.1, (n, d)),
    "rare flags": lambda rng, n, d: rng.random((n, 3 * d)) < 0.07,
    "coded levels": lambda rng, n, d: rng.choice(8, (n, d), p=rng.dirichlet([2] * 8)),
    "many levels": lambda rng, n, d: np.c_[cloud(rng, n, d), np.eye(30)[rng.integers(0, 30, n)]],
    "years": lambda rng, n, d: np.c_[cloud(rng, n, d), rng.integers(1995, 2025, n)],
    "prices": lambda rng, n, d: (np.exp(3 + cloud(rng, n, d)) / 5).round() * 5,
    "related zeros": lambda rng, n, d: np.expm1(cloud(rng, n, d)).clip(0),
    "outliers": lambda rng, n, d: cloud(rng, n, d) * np.where(rng.random((n, 1)) < 0.03, 8, 1),
    "mixed units": lambda rng, n, d: cloud(rng, n, d) * 10 ** rng.uniform(-3, 3, d),
    "popular rows": lambda rng, n, d: cloud(rng, n, d)[rng.zipf(1.3, n) % n],
    "sparse shares": lambda rng, n, d: rng.dirichlet([0.5] * (d + 1), n),
    "sphere": lambda rng, n, d: unit(rng.normal(size=(n, d + 1))),
    "sorted": lambda rng, n, d: np.sort(rng.random((n, d)), axis=1),
    "random walks": lambda rng, n, d: rng.normal(size=(n, 5 * d)).cumsum(axis=1),
    "saturation": curve(lambda x: np.tanh(2 * x), "normal", 0.15),
    "product": lambda rng, n, d: np.c_[X := rng.lognormal(0, 0.4, (n, d)), X[:, 0] * X[:, 1]],
    "flagged cloud": lambda rng, n, d: np.c_[X := cloud(rng, n, d), rng.normal(X[:, 0]) > 0],
}
_COLUMNS = (2, 5, 3, 10, 20)


def structureless(n_rows: int, seeds: range) -> Iterator[tuple[str, np.ndarray]]:
    """A table of each kind for each seed, which also decides the number of columns."""
    for seed in seeds:
        for index, (name, kind) in enumerate(KINDS.items()):
            rng = np.random.default_rng([seed, index, n_rows])
            yield name, np.asarray(kind(rng, n_rows, _COLUMNS[seed % len(_COLUMNS)]), float)
