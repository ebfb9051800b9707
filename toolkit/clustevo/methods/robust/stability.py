"""What would come back if the whole fit were repeated, estimated from the members at hand."""

import numpy as np
from scipy import sparse

from clustevo.kit.arrays import Floats, Labels
from clustevo.methods.consensus import support
from clustevo.methods.robust.select_k import CountChoice
from clustevo.methods.robust.weights import Vote, source_shares
from clustevo.models.beliefs import softmax
from clustevo.models.landmarks import Landmarks
from clustevo.values.ensemble import Ensemble
from clustevo.values.sample import Sample

_TEMPERATURE = 1.5  # Scores move by about so much from one fit to the next.
_LEAST_CHANCE = 1e-3
_NEIGHBOURS, _CLOSEST, _RINGS = 10, 3, 6


def likely_refits(choice: CountChoice, vote: Vote) -> Ensemble:
    """The copies' partitions, each weighted by the chance that its source would win a new fit.

    The chance of a k follows from `k_scores`, and that of a source at it from its own score.
    """
    by_count: dict[int, dict] = {}
    for scored in (choice.scan, vote.scored):
        counts = {source.n_clusters for source in scored.scores}
        by_count |= dict.fromkeys(counts, scored)
    k_scores = {k: s for k, s in choice.k_scores.items() if k in by_count and k > 1}
    if choice.n_clusters not in k_scores:
        k_scores = {choice.n_clusters: 0.0}
    partitions, weights = [], []
    for count, chance in source_shares(k_scores, _TEMPERATURE).items():
        scored = by_count[count]
        scores = {s: score for s, score in scored.scores.items() if s.n_clusters == count}
        for source, share in source_shares(scores, _TEMPERATURE).items():
            if chance * share >= _LEAST_CHANCE or source == vote.scored.ranked[0]:
                runs = scored.members[source]
                found = runs.labels[None] if runs.replicates is None else runs.replicates.labels
                partitions += list(found)
                weights += [max(chance * share, 1e-12) / len(found)] * len(found)
    return Ensemble(np.array(partitions), np.array(weights))


def soft_memberships(sample: Sample, ensemble: Ensemble, landmarks: Landmarks) -> Floats:
    """A (representatives, clusters) array: how much speaks for each row being in each cluster.

    It blends the weighted vote with a flatter one, in which the outvoted can still raise doubt,
    and with the same for the row's neighbours, their neighbours, and so on. Where the boundaries
    are straight, the distance from them counts too.
    """
    labels: Labels = landmarks.labels
    flatter = Ensemble(ensemble.labels, ensemble.weights**0.15)
    votes = (support(ensemble, labels) + support(flatter, labels)) / 2
    unseen = np.flatnonzero(~votes.any(axis=1))
    votes[unseen] = 1 / votes.shape[1]
    near = sample.neighbours(_NEIGHBOURS)
    if not near.indices.size:
        return votes
    # Along a thin shape, the farther neighbours already lie on the next one.
    say = softmax(-((near.distances / sample.spacing(_CLOSEST)[:, None]) ** 2))
    starts = np.arange(0, say.size + 1, say.shape[1])
    step = sparse.csr_array((say.ravel(), near.indices.ravel(), starts), shape=(len(votes),) * 2)
    rings = [votes]
    for _ in range(_RINGS):
        rings.append(np.asarray(step @ rings[-1]))
    views = [votes, np.mean(rings[1:], axis=0)]
    if landmarks.discriminant is not None:
        views.append(softmax(landmarks.discriminant.log_likelihoods(sample.X)))
    return np.asarray(np.mean(views, axis=0))
