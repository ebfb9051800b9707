"""The steps of a robust fit, up to the partition of the representatives."""

from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from clustevo.methods.data import Data
from clustevo.methods.progress import Progress
from clustevo.methods.robust.cluster_count import CountRequest, Scan
from clustevo.methods.robust.geometry import Surveyor
from clustevo.methods.robust.hints import Hints
from clustevo.methods.robust.recipe import Recipe
from clustevo.methods.robust.representatives import first_twins
from clustevo.methods.robust.trial import Trial
from clustevo.methods.robust.views import View, views_of
from clustevo.methods.robust.workshop import Workshop


class Choice(NamedTuple):
    """The units and the number of clusters that the evidence supports best."""

    view: View
    n_clusters: int
    k_scores: dict[int, float]
    trial: Trial
    workshop: Workshop


def choose(
    data: Data,
    request: CountRequest,
    recipe: Recipe,
    rng: Generator,
    report: Progress,
) -> Choice:
    """Try each view at its best number of clusters, and keep the one with the best evidence."""
    views = views_of(data, request.counts[0], recipe, rng)
    seed = int(rng.integers(2**63))
    choices = [
        _try(view, Hints(data.X, data.constraints, view), request, recipe, seed, report)
        for view in views
    ]
    return max(choices, key=_merit)


def _merit(choice: Choice) -> tuple[bool, float]:
    """Units that show structure beat those that show none."""
    return choice.n_clusters > 1, max(choice.k_scores.values()) + choice.view.prior


def _try(
    view: View, hints: Hints, request: CountRequest, recipe: Recipe, seed: int, report: Progress
) -> Choice:
    sample = view.sample
    workshop, surveyor = Workshop(sample, recipe, seed, report), Surveyor(sample)
    counts = (
        request.feasible(len(sample), len(np.unique(first_twins(sample.X)))) or request.counts[:1]
    )
    scores = Scan(workshop, surveyor, hints, recipe, counts).scores() if len(counts) > 1 else {}
    n_clusters = max(scores, key=scores.__getitem__, default=counts[0])
    trial = Trial(workshop, surveyor, hints, recipe, n_clusters)
    return Choice(
        view, n_clusters, scores or {n_clusters: max(trial.scores.values())}, trial, workshop
    )
