"""The inputs that are timed."""

import numpy as np
from sklearn.datasets import make_blobs
from sklearn.metrics import adjusted_rand_score

from clustevo.studies import RandomPairs


def blobs(n_rows, n_columns, k, spread=1.0):
    return make_blobs(n_rows, n_columns, centers=k, cluster_std=spread, random_state=1)


def spirals(n_rows):
    rng = np.random.default_rng(0)
    turns, arm = rng.uniform(0, 1.5, n_rows), rng.integers(2, size=n_rows)
    angles = 2 * np.pi * turns + np.pi * arm
    X = ((2 * turns + 1) / 3)[:, None] * np.column_stack([np.cos(angles), np.sin(angles)])
    return X + rng.normal(0, 0.02, X.shape), arm


def topics(n_rows, k=200):
    """Unit vectors like sentence embeddings: some directions spread far more than others."""
    rng, spectrum = np.random.default_rng(0), np.arange(1, 385, dtype=np.float32) ** -0.4
    centres = rng.normal(size=(k, 384)) * spectrum
    topic = rng.choice(k, n_rows, p=rng.dirichlet(np.full(k, 8)))
    X = rng.standard_normal((n_rows, 384), np.float32)
    for rows in np.array_split(np.arange(n_rows), 50):
        block = 1.5 * X[rows] * spectrum + centres[topic[rows]]
        X[rows] = block / np.linalg.norm(block, axis=1, keepdims=True)
    return X, topic


def mixed_table(n_rows, k=5):
    """Twelve measurements and eight categories, all of which depend on the cluster."""
    import pandas as pd

    (X, truth), rng = blobs(n_rows, 12, k, spread=7), np.random.default_rng(0)
    frame = pd.DataFrame(X).add_prefix("x")
    for column in range(8):
        bounds = rng.dirichlet(np.ones(4), k).cumsum(axis=1)[truth]
        levels = (rng.random((n_rows, 1)) > bounds).sum(axis=1).clip(max=3)
        frame[f"c{column}"] = pd.Categorical.from_codes(levels, list("abcd"))
    return frame, truth


def pairs(truth, count, flip=0.0):
    hints = RandomPairs(count, flip=flip).draw(truth, 0)[0]
    return {"must_link": hints.pairs[hints.must], "cannot_link": hints.pairs[~hints.must]}


def ari(truth, *partitions):
    return "ARI " + ", ".join(f"{adjusted_rand_score(truth, labels):.4f}" for labels in partitions)
