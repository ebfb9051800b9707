"""How much better a partition meets the constraints than chance would."""

from typing import Self

import attrs
import numpy as np
from scipy.optimize import linear_sum_assignment
from scipy.special import entr

from clustevo.kit.arrays import Floats, Ints, Labels
from clustevo.kit.compiled import kernel
from clustevo.values.constraints import Constraints

# The share of hints that say nothing about the partition. Each value is as likely beforehand.
_NOISE_LEVELS = np.array([0.005, 0.03, 0.1, 0.2, 0.35, 0.55, 0.75, 0.9, 1.0])
_PRIOR_SLOPE, _FEW_PAIRS = 25.0, 10.0


@attrs.frozen(eq=False)
class ConstraintLikelihood:
    """The log-likelihood ratio of constraints under a partition, against chance.

    Many clusters meet any cannot-link and one cluster meets any must-link, so the number of
    broken constraints cannot compare partitions. Chance is modelled in two ways.

    - The marks are shuffled among the given pairs. The ratio is then that of a G-test of marks
      against togetherness. It holds however the pairs were picked, but needs both kinds of mark.
    - One row of each pair is drawn anew, so that the clusters' sizes give the chance. This counts
      for 1 / (1 + r) of the whole, where r is the number of the rarer mark.

    A prior adds that most pairs are right: it takes up to 25 nats, by the share that is broken.
    Partial labels are judged by the sizes, after matching classes to clusters. A weight above 1
    counts as 1: a sure pair says no more about the *other* rows than any pair does.

    Examples
    --------
    >>> hints = ConstraintLikelihood.of(Constraints.of(6, [(0, 1), (3, 4)], [(0, 5), (2, 3)]))
    >>> partitions = np.array([[0, 0, 0, 1, 1, 1], [0, 0, 0, 0, 0, 0], [0, 1, 2, 3, 4, 5]])
    >>> (hints.log_ratios(partitions) > 0).tolist()
    [True, False, False]
    """

    links: Ints
    votes: Floats
    labelled: Ints
    classes: Labels

    @classmethod
    def of(cls, constraints: Constraints, position_of_row: Ints | None = None) -> Self:
        """Prepare to judge partitions.

        Parameters
        ----------
        constraints : The hints.
        position_of_row : For each row that a hint names, the entry of a partition that labels it,
            such as its nearest representative. By default, the row's own number.
        """
        links, votes, _ = constraints.distinct_links()
        labelled, classes = constraints.labelled_rows()
        if position_of_row is not None:
            links, labelled = position_of_row[links], position_of_row[labelled]
        return cls(links, votes.clip(-1, 1), labelled, classes)

    def log_ratios(self, partitions: Ints) -> Floats:
        """Judge each partition.

        Parameters
        ----------
        partitions : (partitions, rows) array of labels from 0.

        Returns
        -------
        One log-likelihood ratio each, in nats. At chance it is 0 or less; 0 without hints.
        """
        partitions = np.ascontiguousarray(partitions, np.int64)
        if (
            partitions.min(initial=0) < 0
            or max(self.links.max(initial=-1), self.labelled.max(initial=-1)) >= partitions.shape[1]
        ):
            raise ValueError("Every row that a constraint names needs a label of at least 0.")
        tallies = np.zeros((3, len(partitions), partitions.max(initial=0) + 1))
        _tally(partitions, self.links, self.votes, tallies)
        shares, must_met, cannot_met = tallies
        ratios = self._of_pairs(shares, must_met, cannot_met)
        if len(self.labelled):
            ratios += list(map(self._of_labels, partitions, shares))
        return ratios

    def _of_pairs(self, shares: Floats, must_met: Floats, cannot_met: Floats) -> Floats:
        n_must, n_cannot = self.votes.clip(0).sum(), (-self.votes).clip(0).sum()
        n_must_met, n_cannot_met = must_met.sum(axis=1), cannot_met.sum(axis=1)
        must_broken, cannot_broken = (
            (n_must - n_must_met).clip(0),
            (n_cannot - n_cannot_met).clip(0),
        )
        by_shuffling = (
            _entropy(n_must, n_cannot)
            - _entropy(n_must_met, cannot_broken)
            - _entropy(must_broken, n_cannot_met)
        ) * (n_must_met * n_cannot_met > must_broken * cannot_broken)
        met = must_met * _log_gain(shares) + cannot_met * _log_gain(1 - shares)
        broken = np.log(_NOISE_LEVELS)[:, None] * (must_broken + cannot_broken)
        by_size = _log_mean(met.sum(axis=2) + broken)
        weight = 1 / (1 + min(n_must, n_cannot))
        prior = -_PRIOR_SLOPE * (must_broken + cannot_broken) / (n_must + n_cannot + _FEW_PAIRS)
        return np.asarray((1 - weight) * by_shuffling + weight * by_size + prior)

    def _of_labels(self, labels: Labels, shares: Floats) -> float:
        counts = np.zeros((self.classes.max() + 1, len(shares)))
        np.add.at(counts, (self.classes, labels[self.labelled]), 1)
        lifts = _log_gain(shares) - np.log(_NOISE_LEVELS)[:, None]

        def gains(count: Floats, share: Floats, lift: Floats) -> Floats:
            # Beforehand, a class is as likely to be a cluster as a row is to be in it.
            with np.errstate(divide="ignore"):
                return np.asarray(np.logaddexp(np.log(share) + count * lift, np.log1p(-share)))

        # Only the cells that hold a labelled row gain. One matching serves every noise level.
        table, (classes, clusters) = np.zeros_like(counts), counts.nonzero()
        table[classes, clusters] = gains(
            counts[classes, clusters], shares[clusters], lifts[2, clusters]
        )
        classes, clusters = linear_sum_assignment(table, maximize=True)
        totals = gains(counts[classes, clusters], shares[clusters], lifts[:, clusters]).sum(axis=1)
        return float(_log_mean(totals + len(self.labelled) * np.log(_NOISE_LEVELS)))


def _entropy(first: Floats, second: Floats) -> Floats:
    """Minus the log-likelihood of two counts, at the rate that suits them best."""
    return np.asarray(entr(first) + entr(second) - entr(first + second))


def _log_gain(chances: Floats) -> Floats:
    """At each noise level, the log-likelihood ratio of a met hint that had this chance of it."""
    noise = _NOISE_LEVELS.reshape(-1, *[1] * chances.ndim)
    return np.asarray(np.log(noise + (1 - noise) / chances.clip(1e-12)))


def _log_mean(log_values: Floats) -> Floats:
    return np.asarray(np.logaddexp.reduce(log_values) - np.log(len(log_values)))


@kernel
def _tally(partitions: Ints, links: Ints, votes: Floats, tallies: Floats) -> None:
    """For each cluster: its share of the rows, and the must-links and cannot-links that it meets.

    A cannot-link goes to the smaller of its two clusters, which gives the lower ratio.
    """
    for index in range(len(partitions)):
        labels, shares = partitions[index], tallies[0, index]
        for label in labels:
            shares[label] += 1
        for cluster in range(len(shares)):
            shares[cluster] /= len(labels)
        for link in range(len(links)):
            first, second = labels[links[link, 0]], labels[links[link, 1]]
            if votes[link] > 0 and first == second:
                tallies[1, index, first] += votes[link]
            elif votes[link] < 0 and first != second:
                tallies[2, index, first if shares[first] < shares[second] else second] -= votes[
                    link
                ]
