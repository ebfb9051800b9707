"""What people use instead on real data. Noise rows join the nearest labelled row."""

import numpy as np
from scipy import sparse
from sklearn.cluster import HDBSCAN, KMeans
from sklearn.decomposition import PCA, TruncatedSVD
from sklearn.neighbors import KNeighborsClassifier, kneighbors_graph
from sklearn.preprocessing import normalize, scale


def labels(X, n_classes, metric, in_mixed_units):
    """Each peer's labels, by whether it was told k and by its name."""
    X = prepared(X, metric, in_mixed_units)
    embedded = umap(X, metric)
    kmeans = KMeans(n_classes, n_init=10, random_state=0)
    return {
        (True, "k-means"): kmeans.fit_predict(X),
        (True, "UMAP + k-means"): kmeans.fit_predict(embedded),
        (False, "UMAP + HDBSCAN"): hdbscan(embedded),
        (False, "Leiden"): leiden(X),
        (False, "EVoC"): without_noise(X, evoc(X)),
    }


def prepared(X, metric, in_mixed_units=False):
    """As a careful user would: sparse text by LSA, unit rows for cosine, z-scores for tables."""
    if sparse.issparse(X):
        X = TruncatedSVD(100, random_state=0).fit_transform(X)
    X = np.asarray(X, np.float32)
    return normalize(X) if metric == "cosine" else scale(X) if in_mixed_units else X


def umap(X, metric, seed=0):
    """BERTopic's settings."""
    from umap import UMAP

    return UMAP(n_components=5, min_dist=0.0, metric=metric, random_state=seed).fit_transform(X)


def hdbscan(embedded):
    return without_noise(embedded, HDBSCAN(min_cluster_size=15, copy=True).fit_predict(embedded))


def evoc(X, seed=0):
    from evoc import EVoC

    X = np.tile(X, 4) if X.shape[1] < 4 else X  # It needs four columns. No angle changes.
    return EVoC(random_state=seed).fit_predict(np.asarray(X, np.float32))


def leiden(X):
    """Resolution 1, on 15 neighbours in 50 principal components."""
    import igraph
    import leidenalg

    X = PCA(50, random_state=0).fit_transform(X) if X.shape[1] > 50 else X
    graph = igraph.Graph(len(X), np.column_stack(kneighbors_graph(X, 15).nonzero())).simplify()
    found = leidenalg.find_partition(graph, leidenalg.RBConfigurationVertexPartition, seed=0)
    return np.array(found.membership)


def without_noise(X, labels):
    noise = labels < 0
    if noise.any() and not noise.all():
        labels = labels.copy()
        labels[noise] = KNeighborsClassifier(1).fit(X[~noise], labels[~noise]).predict(X[noise])
    return labels
