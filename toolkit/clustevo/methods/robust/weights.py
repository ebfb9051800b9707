"""The ensemble at the chosen number of clusters, and the weight of each member."""

from collections.abc import Mapping
from typing import NamedTuple, TypeVar

import attrs
import numpy as np
from scipy.special import softmax

from clustevo.errors import InputError
from clustevo.kit.arrays import Labels
from clustevo.kit.partitions import adjusted_rand
from clustevo.methods.representations import Represented
from clustevo.methods.robust.ensemble import (
    FIRST_COPIES,
    UNPERTURBED,
    EnsemblePlan,
    add_copies,
    build_ensemble,
)
from clustevo.methods.robust.members import Source
from clustevo.methods.robust.scoring import ScoredEnsemble, score_members
from clustevo.methods.robust.select_k import CountChoice
from clustevo.values.ensemble import Ensemble
from clustevo.values.evidence import Evidence
from clustevo.values.ranking import Rank

Key = TypeVar("Key")

_HOPELESS, _OUTVOTED = 7.0, 2.0  # So far behind in score, a source gets no copies, or few.
_WHOLE_DATA = 3.0  # Copies that lack rows of a thin shape go wrong in the same places.
_WORTH_DROPPING_ROWS = 1_000
_LONE_SPREAD = 3.0  # The standard deviation that the scores of a lone index are given.
_STAGE = "clustering the copies"


class Vote(NamedTuple):
    """The weighted members, the scores behind them, and the representation with most weight."""

    ensemble: Ensemble
    scored: ScoredEnsemble
    winner: Represented

    def best_sources(self) -> dict[str, Source]:
        """Each clusterer's best source."""
        voting = set(zip(self.ensemble.representations, self.ensemble.clusterers, strict=True))
        return {each.clusterer: each for each in self.scored.ranked[::-1] if each[:2] in voting}

    def partitions(self) -> dict[str, Labels]:
        """Each clusterer's best partition of the unperturbed rows."""
        return {name: self.scored.members[s].labels for name, s in self.best_sources().items()}

    def ranking(self) -> tuple[Rank, ...]:
        """The clusterers by their share of the vote, and at equal shares by their scores."""
        makers, sources = np.array(self.ensemble.clusterers), self.best_sources()
        weights = {name: float(self.ensemble.shares[makers == name].sum()) for name in sources}
        ranked = [source for source in self.scored.ranked if source in sources.values()]
        return tuple(
            Rank(s.clusterer, weights[s.clusterer], self.scored.parts[s], s.representation)
            for s in sorted(ranked, key=lambda source: -round(weights[source.clusterer], 12))
        )


def score_ensemble(
    plan: EnsemblePlan, choice: CountChoice, known: ScoredEnsemble
) -> ScoredEnsemble:
    """Every source at the chosen k. On many rows, those that fall far behind get fewer copies."""
    config = plan.config
    sources = plan.sources([choice.n_clusters])
    members = {source: known.members[source] for source in sources if source in known.members}
    parts = {source: known.parts[source] for source in members}
    hinted = [source for source in sources if source.clusterer in config.added_for_hints]
    members |= {s: choice.scan.members[s] for s in hinted if s in choice.scan.members}
    missing = [source for source in sources if source not in members]
    members |= build_ensemble(plan, missing, _STAGE, required=not members)
    scored = score_members(members, plan.representations, config.weighting, parts)
    if choice.n_clusters == 1:  # No copy could differ.
        return scored
    many_rows = len(next(iter(members.values())).labels) > _WORTH_DROPPING_ROWS
    may_drop = many_rows and config.weighting.calibrated and config.own_weights is None
    for n_copies, margin in ((FIRST_COPIES, _HOPELESS), (len(config.perturbers), _OUTVOTED)):
        bar = max(scored.scores.values()) - margin if may_drop else -np.inf
        going_on = [source for source, score in scored.scores.items() if score >= bar]
        members = add_copies(plan, scored.members, going_on, n_copies, _STAGE)
        scored = score_members(
            members, plan.representations, config.weighting, scored.parts, going_on
        )
    return scored


def weigh_members(plan: EnsemblePlan, scored: ScoredEnsemble) -> Vote:
    """A source's share grows as exp(score). Its members split it by their likeness to its own.

    Under the user's own weights, only the best representation votes.
    """
    shares = score_shares(scored.scores, calibrated=plan.config.weighting.calibrated)
    names = [source.representation for source in scored.ranked]
    totals = {name: sum(x for s, x in shares.items() if s.representation == name) for name in names}
    winner, own_weights = max(totals, key=totals.__getitem__), plan.config.own_weights
    rows = []
    for source, runs in scored.members.items():
        if own_weights is None or source.representation == winner:
            copies = runs.copies or {UNPERTURBED: runs.labels}
            fidelity = adjusted_rand(runs.labels, list(copies.values()))[0].clip(0.01) ** 4
            fidelity *= [_WHOLE_DATA if each is runs.labels else 1 for each in copies.values()]
            weights = max(shares[source], 1e-12) * fidelity / fidelity.sum()
            rows += [
                (labels, weight, source.clusterer, copy, source.representation)
                for (copy, labels), weight in zip(copies.items(), weights, strict=True)
            ]
    ensemble = Ensemble(*zip(*rows, strict=True))
    represented = plan.representations[winner].settled()
    if own_weights is not None:
        ensemble = attrs.evolve(ensemble, weights=np.ones(len(ensemble))).in_canonical_order()
        evidence = attrs.evolve(Evidence.of(represented.sample), ensemble=ensemble)
        weights = np.asarray(own_weights(evidence), float)
        if weights.shape != (len(ensemble),):
            raise InputError(f"weighting must return {len(ensemble)} weights, one a member.")
        return Vote(attrs.evolve(ensemble, weights=weights), scored, represented)
    return Vote(ensemble.in_canonical_order(), scored, represented)


def score_shares(
    scores: Mapping[Key, float], temperature: float = 1.0, *, calibrated: bool = True
) -> dict[Key, float]:
    """The softmax of the scores. Those of a lone index are first brought to a usual spread."""
    values = np.array(list(scores.values()))
    if not calibrated:
        values = values.clip(2 * np.median(values) - values.max())
        temperature *= values.std() / _LONE_SPREAD or 1.0
    return dict(zip(scores, softmax(values / temperature).tolist(), strict=True))
