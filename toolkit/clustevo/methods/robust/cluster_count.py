"""Choosing the number of clusters."""

import math
from collections.abc import Iterable, Sequence
from numbers import Integral
from typing import NamedTuple

import numpy as np

from clustevo.errors import InputError
from clustevo.kit.arrays import Labels
from clustevo.methods.inputs import check_positive
from clustevo.methods.robust import evidence
from clustevo.methods.robust.geometry import Surveyor
from clustevo.methods.robust.hints import Hints
from clustevo.methods.robust.recipe import Recipe
from clustevo.methods.robust.trial import FIRST_COPIES
from clustevo.methods.robust.workshop import UNPERTURBED, Workshop
from clustevo.protocols.components import RangeClusterer

MOST_AUTOMATIC = 50
_ROWS_PER_CLUSTER = 5
_SHORTLIST = 6
_LEAST_LEAK = 0.003
_STRUCTURE = 10.0  # From the test for structure to a difference in score.
_LUCKY_HINTS = 3.0  # The log-likelihood that one of many partitions may gain by chance.
_STAGE = "choosing the number of clusters"


class CountRequest(NamedTuple):
    """The numbers of clusters that the user allows, in rising order."""

    counts: list[int]
    automatic: bool = False

    @classmethod
    def of(cls, n_clusters: object) -> "CountRequest":
        if isinstance(n_clusters, str) and n_clusters == "auto":
            return cls(list(range(1, MOST_AUTOMATIC + 1)), automatic=True)
        if isinstance(n_clusters, Integral):
            return cls([check_positive("n_clusters", n_clusters)])
        if isinstance(n_clusters, Iterable) and not isinstance(n_clusters, str):
            counts = sorted({check_positive("Each of n_clusters", count) for count in n_clusters})
            if isinstance(n_clusters, tuple) and len(counts) == 2:  # As users write "from, to".
                counts = list(range(counts[0], counts[1] + 1))
            if counts:
                return cls(counts)
        raise InputError(
            "n_clusters must be 'auto', an integer of at least 1, or a range such as range(2, 9), "
            f"not {n_clusters!r}."
        )

    def feasible(self, n_rows: int, n_distinct: int) -> list[int]:
        most = min(max(n_rows // _ROWS_PER_CLUSTER, min(n_rows // 2, 4)), n_distinct)
        return [k for k in self.counts if k <= (max(most, 1) if self.automatic else n_distinct)]


class Scan:
    """Scores each number of clusters by the best evidence that any algorithm has for it.

    Only the clusterers that give many k at once take part, unless there are fewer than two.
    """

    def __init__(
        self,
        workshop: Workshop,
        surveyor: Surveyor,
        hints: Hints,
        recipe: Recipe,
        counts: list[int],
    ) -> None:
        self._workshop, self._surveyor = workshop, surveyor
        self._recipe, self._hints = recipe, hints
        quick = [each for each in recipe.clusterers if isinstance(each.component, RangeClusterer)]
        self._clusterers = quick if len(quick) > 1 else list(recipe.clusterers)
        self._counts = [count for count in counts if count > 1]
        self._allows_one = 1 in counts
        # Each k is also judged by how badly one more cluster does.
        tried = sorted(
            {k + step for k in self._counts for step in (0, 1) if k + step <= len(workshop.sample)}
        )
        members = workshop.run(_STAGE, self._clusterers, [UNPERTURBED], tried)
        if not members:
            raise workshop.all_failed()
        self.partitions: dict[int, dict[str, Labels]] = {
            count: {
                name: found[i]
                for (name, _), found in members.items()
                if found[i].max() + 1 == count
            }
            for i, count in enumerate(tried)
        }
        self.parts = {
            count: evidence.first_impressions(partitions, surveyor, hints)
            for count, partitions in self.partitions.items()
        }
        for count in self._counts:
            leaks = [parts["worst_leak"] for parts in self.parts.get(count + 1, {}).values()]
            for parts in self.parts[count].values():
                parts["next_leak"] = math.log(min(leaks, default=0.1) + _LEAST_LEAK)

    def scores(self) -> dict[int, float]:
        """The score of each k; higher is better."""
        k_score = self._recipe.k_score
        if callable(k_score):
            X = self._workshop.sample.X
            scores = {
                count: max(
                    (float(k_score(X, labels)) for labels in self.partitions[count].values()),
                    default=-math.inf,
                )
                for count in self._counts
            }
        else:
            scores = self._by_evidence()
        if not self._allows_one:
            return scores
        # No part is defined for one cluster, so it is placed by the test for structure.
        lead, best = -_STRUCTURE * self._structure(), max(scores.values())
        return {1: best + lead if math.isfinite(best) else 0.0} | scores

    def _by_evidence(self) -> dict[int, float]:
        """Only the leading k get copies. For the others, agreement stands in for stability."""
        waiting = list(self._counts)
        while True:
            scores = {count: self._best(count)[0] for count in self._counts}
            if max(scores, key=scores.__getitem__) not in waiting:
                return scores
            waiting.sort(key=scores.__getitem__, reverse=True)
            self.measure_stability(waiting[:_SHORTLIST])
            del waiting[:_SHORTLIST]

    def _best(self, count: int) -> tuple[float, evidence.Parts]:
        candidates = [
            {"stability": parts["agreement"]} | parts for parts in self.parts[count].values()
        ]
        scored = [(evidence.score(parts, evidence.FOR_COUNT), parts) for parts in candidates]
        return max(scored, key=lambda pair: pair[0], default=(-math.inf, {}))

    def measure_stability(self, counts: Sequence[int]) -> None:
        n_copies = len(self._recipe.perturbers)
        copies = range(max(n_copies - FIRST_COPIES + 1, 0), n_copies)
        members = self._workshop.run(_STAGE, self._clusterers, copies, counts)
        for index, count in enumerate(counts):
            for name, labels in self.partitions[count].items():
                repeats = [found[index] for (maker, _), found in members.items() if maker == name]
                self.parts[count][name]["stability"] = evidence.likeness(labels, repeats)

    def _structure(self) -> float:
        """Positive if the data or the constraints speak for any split at all."""
        found = [parts for count in self._counts for parts in self.parts[count].values()]

        def best(part: str) -> float:
            return max((parts.get(part, -math.inf) for parts in found), default=-math.inf)

        structure = self._surveyor.beyond_chance(best("likelihood"), best("isolation"))
        if not self._hints.exist:
            return structure
        unsplit = self._hints.log_likelihood(np.zeros(len(self._workshop.sample), np.int64))
        return max(structure, (best("constraints") - unsplit - _LUCKY_HINTS) / _STRUCTURE)
