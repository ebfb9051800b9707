"""What would come back if the whole fit were repeated, estimated from the members at hand."""

import numpy as np
from scipy import sparse

from clustevo.kit.arrays import Floats, Labels
from clustevo.methods.consensus import support
from clustevo.methods.robust.select_k import CountChoice
from clustevo.methods.robust.weights import Vote, score_shares
from clustevo.models.beliefs import softmax
from clustevo.models.landmarks import Landmarks
from clustevo.values.ensemble import Ensemble
from clustevo.values.sample import Sample

# Both are fitted to new fits of real data, which `benchmarks.stability` makes.
_TEMPERATURE = 1.8  # Scores move by about so much from one fit to the next.
_SHARE_OF_REFITS = 0.6
_LEAST_CHANCE = 1e-3
_NEIGHBOURS, _CLOSEST, _RINGS = 10, 3, 6


def likely_refits(choice: CountChoice, vote: Vote) -> Ensemble:
    """The copies' partitions, each weighted by the chance that its source would win a new fit.

    The chance of a k follows from `k_scores`, and that of a source at it from its own score.
    """
    by_count = {
        s.n_clusters: scored for scored in (choice.scan, vote.scored) for s in scored.scores
    }
    k_scores = {k: s for k, s in choice.k_scores.items() if k in by_count and k > 1}
    if choice.n_clusters not in k_scores:
        k_scores = {choice.n_clusters: 0.0}
    partitions, weights = [], []
    for count, chance in score_shares(k_scores, _TEMPERATURE).items():
        scored = by_count[count]
        scores = {s: score for s, score in scored.scores.items() if s.n_clusters == count}
        for source, share in score_shares(scores, _TEMPERATURE).items():
            if chance * share >= _LEAST_CHANCE or source == vote.scored.ranked[0]:
                runs = scored.members[source]
                found = runs.labels[None] if runs.replicates is None else runs.replicates.labels
                partitions += list(found)
                weights += [max(chance * share, 1e-12) / len(found)] * len(found)
    return Ensemble(np.array(partitions), np.array(weights))


def soft_memberships(
    sample: Sample, ensemble: Ensemble, refits: Ensemble, landmarks: Landmarks
) -> Floats:
    """A (representatives, clusters) array whose rows sum to 1.

    A row's own cluster gets the chance that the row stays with it in a new fit: a blend of what
    the `refits` do, and of the smoothed vote. The other clusters share the rest by that vote.
    """
    votes, own = (
        _smoothed_votes(sample, ensemble, landmarks),
        (np.arange(len(sample)), landmarks.labels),
    )
    if votes.shape[1] == 1:
        return votes
    stays = _chance_to_stay(landmarks.labels, refits)
    confidence = _SHARE_OF_REFITS * stays + (1 - _SHARE_OF_REFITS) * votes[own]
    votes += _LEAST_CHANCE / votes.shape[1]
    votes[own] = 0
    votes *= ((1 - confidence) / votes.sum(axis=1))[:, None].clip(0)
    votes[own] = confidence.clip(max=1)
    return votes


def _chance_to_stay(labels: Labels, refits: Ensemble) -> Floats:
    """The share of refits that put each row in its own cluster's best match, by Jaccard index."""
    n_clusters, stayed, seen = labels.max() + 1, np.zeros(len(labels)), np.zeros(len(labels))
    for new, share in zip(refits.labels, refits.shares, strict=True):
        present, n_new = new >= 0, new.max() + 1
        cells = labels[present] * n_new + new[present]
        both = np.bincount(cells, minlength=n_clusters * n_new).reshape(n_clusters, n_new)
        jaccard = both / (both.sum(axis=0) + both.sum(axis=1, keepdims=True) - both).clip(1)
        stayed += share * (jaccard.argmax(axis=1)[labels] == new)
        seen += share * present
    return (stayed + _LEAST_CHANCE) / (seen + _LEAST_CHANCE)


def _smoothed_votes(sample: Sample, ensemble: Ensemble, landmarks: Landmarks) -> Floats:
    """The weighted vote blended with a flatter one, in which the outvoted can still raise doubt.

    The same for the row's neighbours, their neighbours and so on counts as much. So does the
    distance from the boundaries, where those are straight.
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
    estimates = [votes, np.mean(rings[1:], axis=0)]
    if landmarks.discriminant is not None:
        estimates.append(softmax(landmarks.discriminant.log_likelihoods(sample.X)))
    return np.asarray(np.mean(estimates, axis=0))
