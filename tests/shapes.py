"""Data that several test modules use."""

import numpy as np
from sklearn.datasets import make_blobs
from sklearn.metrics import adjusted_rand_score

from clustevo.studies import RandomPairs


def blobs(n_rows=150, n_columns=2, k=3, spread=1.0, seed=0):
    """Round clusters on a circle, twelve apart."""
    angles = 2 * np.pi * np.arange(k) / k
    centres = np.zeros((k, n_columns))
    centres[:, :2] = 6 / np.sin(np.pi / k) * np.column_stack([np.cos(angles), np.sin(angles)])
    return make_blobs(n_rows, centers=centres, cluster_std=spread, random_state=seed)


def column(*values):
    return np.array(values, float)[:, None]


def marked(truth, count, flip=0.0, seed=0):
    """Random pairs as the arguments of `fit`, and which of them are wrong."""
    hints, flipped = RandomPairs(count, flip=flip).draw(np.asarray(truth), seed)
    return {"must_link": hints.pairs[hints.must], "cannot_link": hints.pairs[~hints.must]}, flipped


def same_partition(first, second):
    return adjusted_rand_score(first, second) == 1
