"""What a fit found and how far to trust it, in plain words."""

from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple, TypeAlias

import numpy as np

from clustevo.kit.arrays import Floats, Labels
from clustevo.kit.partitions import adjusted_rand
from clustevo.methods.fitted import Fitted, FittedEnsemble
from clustevo.methods.wording import counted, listed, percent
from clustevo.registry.active import active_registry
from clustevo.values.alignment import Alignment

DOUBTFUL = 0.6
"""A row is doubtful below this confidence."""
SUSPECT = 0.5
"""A pair is suspect above this suspicion."""
STABLE, UNSTABLE = 0.85, 0.6
"""A cluster is stable from the first score on, and unstable below the second (Hennig, 2007)."""

Trust: TypeAlias = Literal["high", "moderate", "low", "not measured"]

_NAMED_CHANGES = 8


class Verdict(NamedTuple):
    """A fit in sentences.

    Attributes
    ----------
    headline : What was found.
    trust, stability : How far to trust it, in a word and in a sentence; None for one cluster.
    cautions : What speaks against the answer as a whole.
    changes : How it differs from the model that it was aligned to.
    reasons : How it came about.
    doubts : The rows, clusters and hints that are in doubt.
    """

    headline: str
    trust: Trust | None
    stability: str | None
    cautions: list[str]
    changes: list[str]
    reasons: list[str]
    doubts: list[str]

    def lines(self) -> list[str]:
        """Every sentence, the most important first."""
        opening = [self.headline, self.stability] if self.stability else [self.headline]
        return [*opening, *self.cautions, *self.changes, *self.reasons, *self.doubts]


def verdict_on(model: Fitted, cautions: Sequence[str] = ()) -> Verdict:
    """The verdict on `model`, given any `cautions` that only a look at the data can raise."""
    cautions = [*_cautions(model), *cautions]
    trust, stability = _trust(model, cautioned=bool(cautions))
    changes = [*about_alignment(model.alignment_)] if model.alignment_ else []
    reasons, doubts = [*_reasons(model), *_about_hints(model)], [*_doubts(model)]
    return Verdict(headline(model.labels_), trust, stability, cautions, changes, reasons, doubts)


def headline(labels: Labels) -> str:
    """The number of clusters, and their sizes."""
    sizes = np.bincount(labels)
    if len(sizes) == 1:
        return f"The {counted(len(labels), 'row')} form 1 cluster."
    if len(sizes) > 6:
        return f"Found {len(sizes)} clusters of {sizes.min():,} to {sizes.max():,} rows."
    return f"Found {len(sizes)} clusters of {listed(f'{size:,}' for size in sizes)} rows."


def stability_word(score: float) -> str:
    """One cluster's stability in words."""
    return "stable" if score >= STABLE else "fairly stable" if score >= UNSTABLE else "unstable"


def about_stability(stability: Floats, word: str | None = None) -> str:
    """The clusters' stabilities in a sentence, which by default goes by the least of them."""
    least = stability.min()
    if word is None:
        word = stability_word(least)
    if least < UNSTABLE <= stability.max():
        n_stable, n_unstable = int((stability >= STABLE).sum()), (stability < UNSTABLE).sum()
        word = f"partly unstable, with {counted(n_stable, 'stable cluster')}"
        word += f" and {n_unstable} unstable"
    return (
        f"The result is {word}. Stability says from 0 to 1 how well a cluster would come back in "
        f"a repeat: it is {stability.mean():.2f} on average and {least:.2f} at worst."
    )


def measured_stability(model: Fitted) -> Floats | None:
    """`cluster_stability_`, unless it would mislead: with one copy of the data, or no structure."""
    if not isinstance(model, FittedEnsemble) or model.n_clusters_ == 1:
        return None
    repeated = len(np.unique(model.ensemble_.copies)) > 1
    return model.cluster_stability_ if repeated and not _unsupported(model) else None


def about_alignment(alignment: Alignment) -> Iterator[str]:
    """What moved, split or merged."""
    n_placed, n_unplaced = int(alignment.counts.sum()), int(alignment.unplaced.sum())
    moved = f"{len(alignment.moved):,} of {counted(n_placed, 'row')} moved"
    unplaced = f", and {n_unplaced:,} more belonged to none" * bool(n_unplaced)
    yield f"Against the earlier clusters, {moved}{unplaced}."
    changes = {
        "Split": [f"{old} into {listed(new)}" for old, new in alignment.split.items()],
        "Merged": [f"{listed(old)} into {new}" for new, old in alignment.merged.items()],
    }
    for title, items in changes.items():
        more = f"; and {len(items) - _NAMED_CHANGES} more" * (len(items) > _NAMED_CHANGES)
        if items:
            yield f"{title}: {'; '.join(items[:_NAMED_CHANGES])}{more}."
    for title, ids in (("New ids", alignment.new), ("Retired ids", alignment.retired)):
        if ids:
            yield f"{title}: {listed(ids, _NAMED_CHANGES)}."


def _unsupported(model: Fitted) -> bool:
    return isinstance(model, FittedEnsemble) and not model.structure_found_


def _trust(model: Fitted, *, cautioned: bool) -> tuple[Trust | None, str | None]:
    if model.n_clusters_ == 1:
        return None, None
    stability = measured_stability(model)
    if _unsupported(model):
        return "low", None
    if stability is None:
        return "not measured", "Whether the clusters would come back in a repeat was not measured."
    if stability.min() >= STABLE and not cautioned:
        return "high", about_stability(stability)
    sound = (stability >= UNSTABLE)[model.labels_].mean()  # The share of the rows.
    word = "in doubt" if stability.min() >= UNSTABLE and cautioned else None
    return "moderate" if sound >= 0.75 else "low", about_stability(stability, word)


def _cautions(model: Fitted) -> Iterator[str]:
    if not isinstance(model, FittedEnsemble) or model.n_clusters_ == 1:
        return
    if not model.structure_found_:
        yield (
            f"The data gives no support for {model.n_clusters_} clusters: it looks like one group, "
            "which was cut up because that number was asked for."
        )
    elif model.rival_ is not None:
        agreement = adjusted_rand(model.labels_, model.rival_.labels)[0, 0]
        yield (
            f"A different answer, with {counted(model.rival_.n_clusters, 'cluster')}, scores "
            f"almost as well. The two agree to {agreement:z.2f} (ARI: 1 is wholly, 0 is by chance)."
        )
    if model.k_at_limit_:
        yield (
            f"{model.n_clusters_} lies at the edge of the numbers of clusters that were tried, so "
            "the best number may lie beyond. Try a wider range."
        )


def _reasons(model: Fitted) -> Iterator[str]:
    several = model.n_clusters_ > 1
    if not isinstance(model, FittedEnsemble):
        name = model.get_params(deep=False)["clusterer"]
        name = name if isinstance(name, str) else active_registry().name_of("clusterer", name)
        yield f"The algorithm was {name}."
    elif not several:
        if _unsupported(model) or len(model.k_scores_) > 1:
            yield "No split was convincing: the rows vary, but do not fall into separate groups."
    else:
        if len(model.k_scores_) > 1:
            tried = f"from {min(model.k_scores_)} to {max(model.k_scores_)}"
            yield f"The number of clusters was chosen among those {tried}."
        tied = [name for name in model.tied_clusterers_ if name != model.best_clusterer_]
        yield (
            f"Of {counted(len(model.ranking_), 'algorithm')}, {model.best_clusterer_} suits this "
            f"data best{f', tied with {listed(tied)}' if tied else ''}."
        )
        if len(counts := [level.n_clusters for level in model.levels_]) > 1:
            yield f"From coarse to fine, the rows form {listed(counts, conjunction='or')} clusters."
    if several:
        yield f"The rows were compared in the representation {model.representation_!r}."
        yield f"The average confidence in a row's cluster is {percent(model.confidence_.mean())}."


def _about_hints(model: Fitted) -> Iterator[str]:
    hints = model.constraints_
    if len(hints):
        yield (
            f"The clusters keep {(~model.violated_).sum():,} of {counted(len(hints), 'pair')} "
            f"({hints.must.sum():,} must-link and {(~hints.must).sum():,} cannot-link were given)."
        )
    if hints.partial_labels is not None:
        yield f"The labels of {counted((hints.partial_labels >= 0).sum(), 'row')} served as hints."


def _doubts(model: Fitted) -> Iterator[str]:
    if n_doubtful := int((model.confidence_ < DOUBTFUL).sum()):
        rows = f"{counted(n_doubtful, 'row')} ({n_doubtful / len(model.labels_):.1%})"
        yield f"Doubtful: {rows} with a confidence below {DOUBTFUL:.0%}."
    stability = measured_stability(model)
    if stability is not None and len(shaky := model.cluster_names_[stability < UNSTABLE]):
        yield f"Unstable: cluster{'s' * (len(shaky) > 1)} {listed(shaky)}."
    if model.failures_:
        yield f"Failed: {counted(len(model.failures_), 'attempt')}. The first: {model.failures_[0]}"
