"""CVQE in plain NumPy, written from its equations. The tests and the benchmarks compare with it."""

import numpy as np


def cvqe(X, centres, pairs, must, assignment, max_iterations=30):
    """The labels at which no row moves, starting from `centres`."""
    links = [(min(pair), max(pair), link) for pair, link in zip(pairs.tolist(), must, strict=True)]
    place = {"pairs": place_pairs, "sequential": place_rows}[assignment]
    labels = None
    for _ in range(max_iterations):
        to_rows = ((X[:, None] - centres) ** 2).sum(axis=2)
        to_centres = ((centres[:, None] - centres) ** 2).sum(axis=2)
        h = (to_centres + np.diag(np.full(len(centres), np.inf))).argmin(axis=1)
        # The penalty of each placement (i, j), for a cannot-link and for a must-link.
        penalties = {False: np.diag(to_centres[np.arange(len(h)), h]), True: to_centres}
        previous, labels = labels, place(to_rows, penalties, links)
        if labels == previous:
            break
        centres = new_centres(X, centres, labels, h, links)
    return np.array(labels)


def place_pairs(to_rows, penalties, links):
    labels = to_rows.argmin(axis=1).tolist()
    for a, b, must in links:
        if (labels[a] == labels[b]) != must:
            costs = to_rows[a][:, None] + to_rows[b] + penalties[must]
            labels[a], labels[b] = divmod(int(costs.argmin()), len(costs))
    return labels


def place_rows(to_rows, penalties, links):
    labels, clusters = to_rows.argmin(axis=1).tolist(), np.arange(to_rows.shape[1])
    earlier = {}
    for a, b, must in links:
        earlier.setdefault(b, []).append((a, must))
    for row, partners in sorted(earlier.items()):
        if all((labels[a] == labels[row]) == must for a, must in partners):
            continue
        violations = sum((clusters == labels[a]) != must for a, must in partners)
        costs = to_rows[row] + sum(penalties[must][labels[a]] for a, must in partners)
        labels[row] = int(np.lexsort((costs, violations > 0))[0])
    return labels


def new_centres(X, centres, labels, h, links):
    members = np.eye(len(centres))[labels]
    pulls = np.zeros((len(centres), len(centres)))
    for a, b, must in links:
        i, j = labels[a], labels[b]
        if must and i != j:
            pulls[i, j] += 1
            pulls[j, i] += 1
        elif not must and i == j:
            pulls[i, h[i]] += 1
    masses = (members.sum(axis=0) + pulls.sum(axis=1))[:, None]
    return np.where(masses > 0, (members.T @ X + pulls @ centres) / masses.clip(1), centres)
