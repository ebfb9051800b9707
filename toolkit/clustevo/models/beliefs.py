"""What to believe about each row and each pair, when some of the constraints may be wrong.

Each constraint is a noisy observation of whether two rows share a cluster. Belief propagation
combines these observations with what the data says of each row, and learns how often they err.
"""

import attrs
import numpy as np
from scipy.optimize import linear_sum_assignment
from scipy.special import expit, logit, rel_entr

from clustevo.errors import InputError
from clustevo.kit.arrays import Floats, Ints, frozen_floats
from clustevo.kit.compiled import kernel
from clustevo.values.constraints import Constraints

_FIRST_ERROR_RATE = 0.1
_LEAST_ERROR_RATE, _GREATEST_ERROR_RATE = 1e-3, 0.49
_PRIOR_RATE, _PRIOR_COUNT = 0.02, 5.0  # A handful of constraints is taken to be mostly right.
_GREATEST_LOG_ODDS = 25.0  # Beyond this, a message is lost in rounding.
_GREATEST_SHARED_LOG_ODDS = 7.0  # Those of an ordinary mark at the least error rate.
_SHARPNESSES = (1.0, 0.7, 0.5, 0.35, 0.2, 0.1, 0.03)
_LEAST_STRENGTH, _GREATEST_CHANCE = 0.05, 0.8
_PICKED_BY_KIND = 3.0  # Minus the prior log-odds that the user chose how many of each mark to give.
_MISFIT = 0.12  # The surprise for each pair that wrong cluster sizes may cause.
_USUAL_ERROR_RATE = 0.15  # A higher one could explain any mix of marks.
_TINY = 1e-200
_MAX_SWEEPS, _HEAVY_SWEEPS = 50, 8


@attrs.frozen(eq=False)
class Beliefs:
    """The posterior of a clustering under noisy constraints.

    Attributes
    ----------
    probabilities : (rows, clusters) array: the chance that each row is in each cluster.
    suspicion : The chance that each pair, as given, is marked wrongly.
    error_rate : The estimated share of wrong constraints.
    """

    probabilities: Floats = attrs.field(converter=frozen_floats)
    suspicion: Floats = attrs.field(converter=frozen_floats)
    error_rate: float = attrs.field(converter=float)


def infer_beliefs(log_likelihoods: Floats, constraints: Constraints) -> Beliefs:
    """Combine a (rows, clusters) array of log-likelihoods with constraints, in linear time.

    Parameters
    ----------
    log_likelihoods : (rows, clusters) array of what the data says of each row.
    constraints : The hints, of which some may be wrong.

    Returns
    -------
    Each row's probabilities, each pair's suspicion, and the error rate.

    Examples
    --------
    >>> sure = np.log([[0.99, 0.01], [0.5, 0.5], [0.01, 0.99], [0.01, 0.99]])
    >>> beliefs = infer_beliefs(sure, Constraints.of(4, must_link=[(0, 1), (2, 3)]))
    >>> beliefs.probabilities.argmax(axis=1).tolist()
    [0, 0, 1, 1]
    """
    network = BeliefNetwork(constraints, *log_likelihoods.shape)
    return network.settle(log_likelihoods)


def best_sharpness(log_likelihoods: Floats, constraints: Constraints) -> float:
    """The factor of at most 1 by which to temper log-likelihoods that are too sure.

    A broken pair means a wrong mark or a misplaced row. Wrong marks strike sure and doubtful rows
    alike, so the leave-one-out likelihood of the constraints can tell which; where it cannot, a
    prior on low error rates doubts the clustering rather than the hints.
    """
    if not len(named := constraints.named_rows()):
        return 1.0
    among_named = constraints.take(named, len(log_likelihoods))

    def score(sharpness: float) -> float:
        network = BeliefNetwork(among_named, len(named), log_likelihoods.shape[1])
        network.settle(sharpness * log_likelihoods[named])
        prior = 3 * np.log(sharpness) - 2 * np.log(network.error_rate + 3 * _LEAST_ERROR_RATE)
        return float(network.loo_log_likelihoods.sum() + prior)

    return max(_SHARPNESSES, key=score)


def softmax(log_likelihoods: Floats) -> Floats:
    """Each row of log-likelihoods as probabilities, none of them exactly 0."""
    # NumPy is slow along short rows, but its exp is the faster one.
    chances = np.array(log_likelihoods, np.float64, order="C")
    _subtract_peaks(chances)
    np.exp(chances, out=chances)
    chances /= (chances @ np.ones(chances.shape[1]))[:, None]
    return chances


class BeliefNetwork:
    """Belief propagation that keeps its messages, so that a model can change between sweeps.

    Attributes
    ----------
    votes : The vote on each distinct link: positive for together, negative for apart.
    error_rate : The current estimate of the share of wrong constraints.
    loo_log_likelihoods : Of each constraint given all the others, as of the last sweep. A pair's
        is relative to chance.
    """

    def __init__(self, constraints: Constraints, n_rows: int, n_clusters: int) -> None:
        constraints.check(n_rows)
        self._constraints = constraints
        self._shape = (n_rows, n_clusters)
        links, self.votes, self._link_of_pair = constraints.distinct_links()
        # Each link is two arcs. Sorted by their tails, the arcs of one row lie side by side.
        order = np.argsort(links.ravel() * links.size + np.arange(links.size))
        arc_of_end = np.empty_like(order)
        arc_of_end[order] = np.arange(len(order))
        tails = links.ravel()[order]
        starts = np.flatnonzero(np.diff(tails, prepend=-1))
        self._rows = tails[starts]
        self._arcs = self._rows, np.append(starts, len(order)), arc_of_end[order ^ 1], order // 2
        self._cavities = np.full((len(order), n_clusters), 1 / n_clusters)
        self._together = np.empty(len(links))
        self._labelled, self._classes = constraints.labelled_rows()
        self._label_evidence = np.ones((len(self._labelled), n_clusters))
        self._kinds = (self.votes > 0).astype(np.intp)
        self._strengths = np.full(2, -logit(_FIRST_ERROR_RATE))  # Of cannot-links and must-links.
        self._counts, self._picked = np.bincount(self._kinds, minlength=2), 0.0
        self.error_rate = _FIRST_ERROR_RATE
        self.loo_log_likelihoods = np.empty(0)

    def settle(self, log_likelihoods: Floats) -> Beliefs:
        """Sweep until the constraints' probabilities stand still.

        Parameters
        ----------
        log_likelihoods : (rows, clusters) array of what the data says of each row.

        Returns
        -------
        The posterior.
        """
        chances = self._chances(log_likelihoods)
        probabilities = chances.copy()
        for sweep in range(_MAX_SWEEPS):
            before = self.loo_log_likelihoods
            self._sweep(chances, probabilities)
            if sweep and np.abs(self.loo_log_likelihoods - before).max(initial=0) < 1e-2:
                break
        self._apply_heavy_links(probabilities)
        return Beliefs(probabilities, self._suspicion(probabilities), self.error_rate)

    def sweep(self, log_likelihoods: Floats) -> Floats:
        """Pass each message once, update the error rate, and return each row's probabilities.

        Parameters
        ----------
        log_likelihoods : (rows, clusters) array of what the data says of each row.

        Returns
        -------
        A (rows, clusters) array.
        """
        chances = self._chances(log_likelihoods)
        probabilities = chances.copy()
        self._sweep(chances, probabilities)
        return probabilities

    def _chances(self, log_likelihoods: Floats) -> Floats:
        if log_likelihoods.shape != self._shape:
            raise InputError(f"Expected shape {self._shape}, not {log_likelihoods.shape}.")
        return softmax(log_likelihoods)

    def _sweep(self, chances: Floats, probabilities: Floats) -> None:
        labelled = self._labelled
        probabilities[self._rows] = chances.take(self._rows, axis=0)
        probabilities[labelled] = chances[labelled] * self._label_evidence
        log_odds = self._log_odds(_GREATEST_SHARED_LOG_ODDS)
        gains = np.expm1(log_odds)
        _pass_messages(*self._arcs, gains, self._cavities, probabilities, self._together)

        shares = np.ones(len(chances)) @ chances / len(chances)
        chance = float(np.clip(shares @ shares, _LEAST_ERROR_RATE, _GREATEST_CHANCE))
        together = self._together.clip(0, 1)
        if_together, if_apart = together * (1 + gains), 1 - together
        total = if_together + if_apart
        wrong = np.where(self.votes > 0, if_apart, if_together) / total
        counts, n_wrong_must = self._counts, wrong @ self._kinds
        errors = np.array([wrong.sum() - n_wrong_must, n_wrong_must])
        # As in `ConstraintLikelihood`, sizes give the chance only where one kind of mark is rare.
        seen = (if_together / total).sum() / max(len(total), 1)
        null = seen + (chance - seen) / (1 + counts.min())
        shift = np.exp(self._picked * (logit(null) - logit(chance)))
        predicted = total / (together * shift + if_apart)
        self.loo_log_likelihoods = np.log(predicted / (1 - null + null * (1 + gains) / shift))
        self._strengths, self._picked, surprise = _strengths(counts, errors, chance)
        self.loo_log_likelihoods -= min(surprise, _PICKED_BY_KIND) / max(len(total), 1)
        if len(labelled):
            labels_right, labels_wrong = self._weigh_labels(probabilities)
            total = labels_right + labels_wrong
            self.loo_log_likelihoods = np.append(self.loo_log_likelihoods, np.log(total))
            wrong = np.append(wrong, labels_wrong / total)
        self.error_rate = _error_rate(wrong.sum(), len(wrong))

    def _apply_heavy_links(self, probabilities: Floats) -> None:
        """A pair's weight beyond an ordinary mark's moves its own rows, and reaches no further."""
        excess = self._log_odds(_GREATEST_LOG_ODDS) - self._log_odds(_GREATEST_SHARED_LOG_ODDS)
        if excess.any():
            settled, gains = probabilities.copy(), np.expm1(excess)
            cavities = np.full_like(self._cavities, 1 / self._shape[1])
            for _ in range(_HEAVY_SWEEPS):
                probabilities[:] = settled
                _pass_messages(*self._arcs, gains, cavities, probabilities, np.empty_like(gains))

    def _weigh_labels(self, probabilities: Floats) -> tuple[Floats, Floats]:
        """Match classes to clusters, and give the chances of each label being right and wrong."""
        unlabelled = probabilities[self._labelled] / self._label_evidence
        unlabelled /= unlabelled.sum(axis=1, keepdims=True)
        n_clusters = self._shape[1]
        overlap = np.zeros((self._classes.max() + 1, n_clusters))
        np.add.at(overlap, self._classes, unlabelled)
        homes = overlap.argmax(axis=1)  # Classes beyond the clusters' number have to share.
        matched, clusters = linear_sum_assignment(overlap, maximize=True)
        homes[matched] = clusters
        at_home = homes[self._classes, None] == np.arange(n_clusters)
        stray = self.error_rate / max(n_clusters - 1, 1)
        self._label_evidence = np.where(at_home, 1 - self.error_rate, stray)
        joint = unlabelled * self._label_evidence
        probabilities[self._labelled] = joint / joint.sum(axis=1, keepdims=True)
        return joint[at_home], joint.sum(axis=1, where=~at_home)

    def _log_odds(self, greatest: float) -> Floats:
        """How much likelier each link's marks are if its rows are together than if apart."""
        log_odds: Floats = self.votes * self._strengths[self._kinds]
        return log_odds.clip(-greatest, greatest)

    def _suspicion(self, probabilities: Floats) -> Floats:
        first, second = self._constraints.pairs.T
        together = np.einsum(
            "ij,ij->i", probabilities.take(first, 0), probabilities.take(second, 0)
        )
        together[first == second] = 1
        linked = self._link_of_pair >= 0
        posterior = expit(logit(self._together.clip(0, 1)) + self._log_odds(_GREATEST_LOG_ODDS))
        together[linked] = posterior[self._link_of_pair[linked]]
        return np.asarray(np.where(self._constraints.must, 1 - together, together).clip(0, 1))


def _error_rate(n_wrong: float, count: float) -> float:
    rate = (n_wrong + _PRIOR_RATE * _PRIOR_COUNT) / (count + _PRIOR_COUNT)
    return min(max(float(rate), _LEAST_ERROR_RATE), _GREATEST_ERROR_RATE)


def _strengths(counts: Ints, errors: Floats, chance: float) -> tuple[Floats, float, float]:
    """Each kind's log-odds; the chance that pairs were picked by kind; the surprise at their mix.

    Marks on random pairs share one error rate, and their counts follow from the `chance` that two
    rows are together. If the counts are far from that, the user picked pairs by kind. Each kind
    then has its own rate, and adds the log-odds of being right less those of chance.
    """
    rate = _error_rate(errors.sum(), counts.sum())
    must = chance + min(rate, _USUAL_ERROR_RATE) * (1 - 2 * chance)
    surprise = float(rel_entr(counts, counts.sum() * np.array([1 - must, must])).sum())
    by_chance = logit([1 - chance, chance])
    priors = _PRIOR_COUNT * expit(logit(_PRIOR_RATE) - by_chance)
    own = -logit((errors + priors) / (counts + _PRIOR_COUNT)) - by_chance
    picked = expit(surprise - _PICKED_BY_KIND - _MISFIT * counts.sum())
    strengths = picked * own - (1 - picked) * logit(rate)
    return strengths.clip(_LEAST_STRENGTH, _GREATEST_SHARED_LOG_ODDS), picked, surprise


@kernel
def _subtract_peaks(values: Floats) -> None:
    floor = np.log(_TINY)
    for row in range(len(values)):
        peak = -np.inf
        for column in range(values.shape[1]):
            peak = max(peak, values[row, column])
        for column in range(values.shape[1]):
            values[row, column] = max(values[row, column] - peak, floor)


@kernel
def _pass_messages(
    rows: Ints,
    starts: Ints,
    reverse: Ints,
    link_of_arc: Ints,
    gains: Floats,
    cavities: Floats,
    probabilities: Floats,
    together: Floats,
) -> None:
    # An arc's cavity is what its tail would believe without that link.
    n_clusters = probabilities.shape[1]
    for index in range(len(rows)):
        row = rows[index]
        for arc in range(starts[index], starts[index + 1]):
            gain, back, total = gains[link_of_arc[arc]], reverse[arc], 0.0
            for cluster in range(n_clusters):
                probabilities[row, cluster] *= 1 + gain * cavities[back, cluster]
                total += probabilities[row, cluster]
            for cluster in range(n_clusters):
                probabilities[row, cluster] = probabilities[row, cluster] / total + _TINY
        for arc in range(starts[index], starts[index + 1]):
            gain, back, total = gains[link_of_arc[arc]], reverse[arc], 0.0
            for cluster in range(n_clusters):
                message = 1 + gain * cavities[back, cluster]
                cavities[arc, cluster] = probabilities[row, cluster] / message
                total += cavities[arc, cluster]
            same = 0.0
            for cluster in range(n_clusters):
                cavities[arc, cluster] /= total
                same += cavities[arc, cluster] * cavities[back, cluster]
            together[link_of_arc[arc]] = same
