"""The ensemble of one view at one number of clusters, and the weight of each member."""

import numpy as np
from scipy.special import softmax

from clustevo.errors import InputError
from clustevo.kit.arrays import Floats, Labels
from clustevo.kit.partitions import adjusted_rand
from clustevo.methods.robust import evidence
from clustevo.methods.robust.geometry import Surveyor
from clustevo.methods.robust.hints import Hints
from clustevo.methods.robust.recipe import Recipe
from clustevo.methods.robust.workshop import UNPERTURBED, Workshop
from clustevo.registry.guards import without_noise
from clustevo.values.ensemble import Ensemble
from clustevo.values.evidence import Evidence
from clustevo.values.ranking import Rank

FIRST_COPIES = 4
"""The copies that decide between views, numbers of clusters, and which algorithms go on."""

_HOPELESS = 6.0  # So far behind in score, an algorithm would get 0.25% of the leader's weight.
_WHOLE_DATA = 3.0  # Copies that lack rows of a thin shape go wrong in the same places.
_WORTH_DROPPING_ROWS = 1_000
_STAGE = "clustering the copies"


class Trial:
    """Runs every algorithm on the first copies and, if asked to `finish`, on the rest.

    Attributes
    ----------
    partitions : Each algorithm's own partition, of the unperturbed sample.
    """

    def __init__(
        self, workshop: Workshop, surveyor: Surveyor, hints: Hints, recipe: Recipe, n_clusters: int
    ) -> None:
        self._workshop, self._recipe, self._counts = workshop, recipe, [n_clusters]
        first = range(min(FIRST_COPIES, len(recipe.perturbers)))
        self._plain = 0 if workshop.copy(0) is workshop.sample else UNPERTURBED
        self._members = workshop.run(
            _STAGE, recipe.clusterers, sorted({self._plain, *first}), self._counts
        )
        self.partitions: dict[str, Labels] = {}
        for (name, _), member in self._members.items():  # If the plain run failed, the next one.
            if name not in self.partitions:
                self.partitions[name] = without_noise(member[0], workshop.sample)
        if not self.partitions:
            raise workshop.all_failed()
        self._impressions = evidence.first_impressions(self.partitions, surveyor, hints)

    @property
    def parts(self) -> dict[str, evidence.Parts]:
        """The evidence for each algorithm, from the copies so far."""
        parts = {}
        for name, labels in self.partitions.items():
            repeats = [
                member[0]
                for (maker, copy), member in self._members.items()
                if maker == name and copy != self._plain
            ]
            found = {"stability": evidence.likeness(labels, repeats)} | self._impressions[name]
            parts[name] = {part: found[part] for part in found if part in evidence.FOR_ALGORITHM}
        return parts

    @property
    def scores(self) -> dict[str, float]:
        return {
            name: evidence.score(parts, evidence.FOR_ALGORITHM)
            for name, parts in self.parts.items()
        }

    def finish(self) -> Ensemble:
        """The weighted ensemble, once the algorithms that can still matter have seen every copy."""
        scores, recipe = self.scores, self._recipe
        may_drop = (
            recipe.weighting == "evidence" and len(self._workshop.sample) > _WORTH_DROPPING_ROWS
        )
        bar = max(scores.values()) - _HOPELESS if may_drop else -np.inf
        going_on = [
            each for each in recipe.clusterers if each.name in scores and scores[each.name] >= bar
        ]
        rest = range(FIRST_COPIES, len(recipe.perturbers))
        self._members |= self._workshop.run("clustering more copies", going_on, rest, self._counts)

        keys = [key for key in self._members if key[1] != UNPERTURBED] or list(self._members)
        names, copies = zip(*keys, strict=True)
        labels = [self._members[key][0] for key in keys]
        ensemble = Ensemble(labels, clusterers=names, copies=copies).in_canonical_order()
        return Ensemble(
            ensemble.labels, self._weights(ensemble), ensemble.clusterers, ensemble.copies
        )

    def ranking(self, ensemble: Ensemble) -> tuple[Rank, ...]:
        """The algorithms by their share of the vote, and at equal shares by their evidence."""
        makers, scores = np.array(ensemble.clusterers), self.scores
        ranks = [
            Rank(name, float(ensemble.shares[makers == name].sum()), parts)
            for name, parts in self.parts.items()
        ]
        return tuple(
            sorted(
                ranks,
                key=lambda rank: (-round(rank.weight, 12), -scores[rank.clusterer], rank.clusterer),
            )
        )

    def _weights(self, ensemble: Ensemble) -> Floats:
        weighting, sample = self._recipe.weighting, self._workshop.sample
        if callable(weighting):
            weights = np.asarray(weighting(Evidence(sample.X, ensemble, sample.constraints)), float)
            if weights.shape != (len(ensemble),):
                raise InputError(f"weighting must return {len(ensemble)} weights, one a member.")
            return weights
        weights = np.ones(len(ensemble))
        if weighting == "evidence":
            scores, makers = self.scores, np.array(ensemble.clusterers)
            for name, share in zip(scores, softmax(list(scores.values())), strict=True):
                own = makers == name
                # The evidence is for the algorithm's own partition, so members far from it lose.
                fidelity = adjusted_rand(self.partitions[name], ensemble.labels[own])[0]
                fidelity = fidelity.clip(0.01) ** 4
                fidelity[ensemble.copies[own] == self._plain] *= _WHOLE_DATA
                weights[own] = max(share, 1e-12) * fidelity / fidelity.sum()
        return weights
