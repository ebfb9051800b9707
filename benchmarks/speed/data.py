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


def embeddings(n_rows, k=20):
    X, topic = blobs(n_rows, 384, k, spread=15)
    return (X / np.linalg.norm(X, axis=1, keepdims=True)).astype(np.float32), topic


def pairs(truth, count, flip=0.0):
    hints = RandomPairs(count, flip=flip).draw(truth, 0)[0]
    return {"must_link": hints.pairs[hints.must], "cannot_link": hints.pairs[~hints.must]}


def ari(truth, *partitions):
    return "ARI " + ", ".join(f"{adjusted_rand_score(truth, labels):.4f}" for labels in partitions)
