"""Families of generated data sets. Each seed gives a set of another size, shape and difficulty."""

from collections.abc import Iterable

import numpy as np
from numpy.random import Generator
from scipy.stats import special_ortho_group

from clustevo.studies import Dataset

NOISE = -1


def mixture(rng: Generator) -> Dataset:
    """Gaussians of unequal size, spread and tilt, from well apart to overlapping."""
    return _dataset(*_clouds(rng, rng.choice([2, 2, 3, 5, 10, 20])))


def heavy_tails(rng: Generator) -> Dataset:
    """The same with Student's tails, which scatter outliers."""
    return _dataset(*_clouds(rng, rng.choice([2, 3, 8]), tail=rng.uniform(3, 6)))


def mixed_units(rng: Generator) -> Dataset:
    """A mixture whose columns are in units up to 10,000 times apart."""
    X, classes = _clouds(rng, rng.choice([2, 4, 8, 16]))
    return _dataset(X * 10 ** rng.uniform(-2, 2, X.shape[1]), classes)


def skewed(rng: Generator) -> Dataset:
    """Overlapping clusters in correlated columns that lean to one side, as measurements do."""
    X, classes = _clouds(rng, rng.choice([3, 5, 8]), most=5)
    X = X @ rng.normal(size=(X.shape[1], rng.integers(6, 25)))
    X = X / X.std(axis=0) + rng.normal(0, 0.3, X.shape)
    return _dataset(np.exp(X * rng.uniform(0.05, 0.5, X.shape[1])), classes)


def irrelevant_columns(rng: Generator) -> Dataset:
    """Round blobs, and as many columns of noise with the same spread."""
    X, classes = _clouds(rng, rng.choice([3, 5, 10]), tilt=0, gap=rng.uniform(6, 9))
    return _dataset(np.hstack([X, rng.normal(0, X.std(axis=0).mean(), X.shape)]), classes)


def unit_vectors(rng: Generator) -> Dataset:
    """Topics on a sphere in 384 dimensions, as text embeddings are."""
    k = rng.integers(3, 16)
    classes = _classes(rng, k, 1_200)
    within = rng.normal(size=(len(classes), 384)) * np.arange(1, 385) ** -0.3
    X = rng.normal(size=(k, 384))[classes] + within * rng.uniform(10, 18)
    return _dataset(X / np.linalg.norm(X, axis=1, keepdims=True), classes)


def many_wide(rng: Generator) -> Dataset:
    """Dozens of round clusters that overlap, in more dimensions than a few components hold."""
    k, n_columns = rng.integers(20, 45), rng.integers(40, 120)
    classes = _classes(rng, k, 1_500)
    centres = rng.normal(size=(k, n_columns)) * rng.uniform(4.5, 6) / np.sqrt(n_columns)
    return _dataset(centres[classes] + rng.normal(size=(len(classes), n_columns)), classes)


def shapes(rng: Generator) -> Dataset:
    """Arcs, rings, bars and blobs side by side, which no straight cut need part."""
    k, width = rng.integers(2, 8), rng.uniform(0.02, 0.07)
    parts: list[np.ndarray] = []
    while len(parts) < k:
        part = _shape(rng, rng.integers(100, 400), width) + rng.uniform(-1, 1, 2) * np.sqrt(k) * 0.8
        gaps = (np.linalg.norm(part[::3, None] - other[::3], axis=2).min() for other in parts)
        if min(gaps, default=np.inf) > 2.5 * width:
            parts.append(part)
    return _dataset(np.vstack(parts), np.repeat(np.arange(k), [len(part) for part in parts]))


def noisy_shapes(rng: Generator) -> Dataset:
    """The same over a uniform background, which is not scored."""
    clean = shapes(rng)
    size = (int(len(clean.X) * rng.uniform(0.03, 0.2)), 2)
    background = rng.uniform(clean.X.min(axis=0), clean.X.max(axis=0), size)
    return _dataset(np.vstack([clean.X, background]), np.append(clean.truth, [NOISE] * size[0]))


def windings(rng: Generator) -> Dataset:
    """Two to four interleaved spiral arms, from sparse and exact to dense and blurred."""
    k, cycles = rng.integers(2, 5), rng.uniform(0.6, 2)
    n_rows = int(k * cycles * rng.choice([20, 40, 100]))
    turns = np.tile(np.linspace(0, cycles, n_rows), k)
    classes = np.repeat(np.arange(k), n_rows)
    angles = 2 * np.pi * (turns + classes / k)
    X = (turns + 0.5)[:, None] * np.column_stack([np.cos(angles), np.sin(angles)])
    return _dataset(X + rng.normal(0, rng.uniform(0, 0.08) / k, X.shape), classes)


FITTED_FAMILIES = (
    mixture,
    heavy_tails,
    mixed_units,
    skewed,
    irrelevant_columns,
    unit_vectors,
    shapes,
    noisy_shapes,
    windings,
)
FAMILIES = (*FITTED_FAMILIES, many_wide)


def generated(seeds: Iterable[int], families=FAMILIES) -> dict[str, Dataset]:
    """A set from each family for each seed, by "family/seed"."""
    return {
        f"{family.__name__}/{seed}": family(np.random.default_rng([seed, FAMILIES.index(family)]))
        for seed in seeds
        for family in families
    }


def _dataset(X: np.ndarray, classes: np.ndarray) -> Dataset:
    return Dataset(X, classes, noise=NOISE)


def _classes(rng: Generator, k: int, n_rows: int) -> np.ndarray:
    shares = rng.dirichlet(np.full(k, rng.choice([2, 20])))
    return np.repeat(np.arange(k), 15 + (shares * n_rows).astype(int))


def _clouds(rng, n_columns, *, most=12, tail=None, tilt=None, gap=None):
    k = rng.integers(2, most + 1)
    classes = _classes(rng, k, rng.choice([200, 500, 1_200]))
    tilt = rng.uniform(0, 0.6) if tilt is None else tilt
    gap = gap or rng.uniform(3.5, 7)
    centres = [np.zeros(n_columns)]
    while len(centres) < k:  # Each new centre lies a little more than `gap` from the nearest.
        step = rng.normal(size=n_columns)
        step *= gap * rng.uniform(1, 1.6) / np.linalg.norm(step)
        centre = centres[rng.integers(len(centres))] + step
        if np.linalg.norm(centres - centre, axis=1).min() >= gap:
            centres.append(centre)
    X = rng.normal(size=(len(classes), n_columns))
    if tail:
        X /= np.sqrt(rng.chisquare(tail, (len(X), 1)) / (tail - 2))
    for cluster in range(k):
        spreads = np.exp(tilt * (rng.normal(size=n_columns) + rng.normal() / 2))
        turn = special_ortho_group.rvs(n_columns, random_state=rng)
        X[classes == cluster] = X[classes == cluster] * spreads @ turn + centres[cluster]
    return X, classes


def _shape(rng: Generator, n_rows: int, width: float) -> np.ndarray:
    along, size, turn = rng.random(n_rows), rng.uniform(0.4, 1.3), rng.uniform(0, 2 * np.pi)
    match rng.choice(["arc", "ring", "bar", "blob"]):
        case "blob":
            return rng.normal(0, size / 6, (n_rows, 2))
        case "bar":
            radii, angles = size * (2 * along - 1), np.full(n_rows, turn)
        case kind:
            radii, angles = size, turn + along * np.pi * (2 if kind == "ring" else 1)
    points = np.column_stack([radii * np.cos(angles), radii * np.sin(angles)])
    return points + rng.normal(0, width, points.shape)
