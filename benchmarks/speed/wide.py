"""Embeddings, images and mixed tables, against the tools that people use for them."""

import gzip
import tracemalloc
import warnings
from pathlib import Path

import numpy as np
from scipy import sparse
from sklearn.metrics import adjusted_rand_score

from benchmarks import peers, public
from benchmarks.speed import data
from benchmarks.speed.timing import Race, once, warm
from clustevo import RobustClustering

FASHION = Path("/usr/share/datasets/fashion-mnist")  # Debian's dataset-fashion-mnist.


def fashion_mnist():
    def read(kind, header):
        files = (FASHION / f"{part}-{kind}-ubyte.gz" for part in ("train", "t10k"))
        parts = [np.frombuffer(gzip.decompress(f.read_bytes())[header:], np.uint8) for f in files]
        return np.concatenate(parts)

    X, truth = read("images-idx3", 16).reshape(-1, 784).astype(np.float32), read("labels-idx1", 8)
    us, them = warm(lambda: _ours(X)), warm(lambda: _evoc(X))
    quality = data.ari(truth, us.result, _labelled(X, them.result))
    yield Race("Fashion-MNIST, 70,000 × 784", "EVoC", us.seconds, them.seconds, 2, quality)


def dense_sets(folder):
    sets = [
        (np.asarray(X, np.float32), truth, metric)
        for name, (X, truth, metric) in public.real(folder).items()
        if name.startswith(("text", "image")) and not sparse.issparse(X)
    ]

    def in_all(cluster):
        cluster(sets[0][0], sets[0][2])
        timed = once(lambda: [cluster(X, metric) for X, _, metric in sets])
        pairs = zip(sets, timed.result, strict=True)
        scores = [adjusted_rand_score(each[1], _labelled(each[0], found)) for each, found in pairs]
        return timed.seconds, np.mean(scores)

    def umap_and_hdbscan(X, metric):
        with warnings.catch_warnings(action="ignore"):
            return peers.hdbscan(peers.umap(X, metric, seed=None))

    ours, our_ari = in_all(_ours)
    for peer, cluster, target in (("EVoC", _evoc, 0.5), ("UMAP + HDBSCAN", umap_and_hdbscan, 2)):
        theirs, their_ari = in_all(cluster)
        work = f"The {len(sets)} dense text and image sets, in all"
        yield Race(work, peer, ours, theirs, target, f"mean ARI {our_ari:.3f}, {their_ari:.3f}")


def million_embeddings():
    X, topic = data.topics(1_000_000)
    _evoc(X[:20_000])
    tenth = warm(lambda: _ours(X[:100_000], "cosine"))
    tracemalloc.start()
    us = once(lambda: _ours(X, "cosine"))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    work = "1,000,000 × 384, 200 overlapping topics"
    quality = f"{data.ari(topic[:100_000], us.result[:100_000], tenth.result)}"
    quality += f"; our peak {peak / 1e9:.2f} GB above the input"
    yield Race(work, "our fit of 100,000", us.seconds, tenth.seconds, 1 / 12, quality)
    them = once(lambda: _evoc(X))
    quality = data.ari(topic, us.result, _labelled(X, them.result))
    yield Race(work, "EVoC", us.seconds, them.seconds, 2, quality)


def mixed_table():
    from kmodes.kprototypes import KPrototypes

    frame, truth = data.mixed_table(100_000)
    cells = frame.assign(**{c: frame[c].cat.codes for c in frame.columns[12:]}).to_numpy(float)
    cells[:, :12] = (cells[:, :12] - cells[:, :12].mean(axis=0)) / cells[:, :12].std(axis=0)
    us = warm(lambda: RobustClustering(5, random_state=0).fit_predict(frame))
    peer = KPrototypes(5, n_init=1, random_state=0)
    them = once(lambda: peer.fit_predict(cells, categorical=list(range(12, 20))))
    work, quality = "A mixed table, 100,000 × 20, known k", data.ari(truth, us[1], them[1])
    yield Race(work, "KPrototypes, one start", us.seconds, them.seconds, 10, quality)


def _ours(X, metric="euclidean"):
    return RobustClustering(metric=metric, random_state=0).fit_predict(X)


def _evoc(X, metric=None):
    return peers.evoc(X, seed=None)  # A seed would keep it from using its threads in full.


def _labelled(X, labels):
    """After the clock has stopped, noise rows join the nearest of up to 20,000 labelled rows."""
    labels, noise = labels.copy(), labels < 0
    voters = np.random.default_rng(0).permutation(np.flatnonzero(~noise))[:20_000]
    if noise.any() and len(voters):
        rows = np.concatenate([voters, np.flatnonzero(noise)])
        labels[rows] = peers.without_noise(X[rows], labels[rows])
    return labels
