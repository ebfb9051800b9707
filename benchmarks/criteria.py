"""Fits the weights of the criteria, and checks them on each family that was left out.

A candidate is one clusterer's partition, in one representation, at one number of clusters. The fit
maximises the expected ARI of a candidate drawn with probability exp(score).
"""

from pathlib import Path
from typing import NamedTuple

import click
import numpy as np
from joblib import Parallel, delayed
from scipy.optimize import minimize
from scipy.special import softmax

from benchmarks import generated, public
from benchmarks.tables import show
from clustevo import Criteria, RobustClustering
from clustevo.kit.partitions import adjusted_rand
from clustevo.methods.progress import silent
from clustevo.methods.representations import is_wide
from clustevo.methods.robust.ensemble import FIRST_COPIES, EnsemblePlan, add_copies, build_ensemble
from clustevo.methods.robust.preparation import prepare
from clustevo.methods.robust.scoring import finer_parts, score_members
from clustevo.methods.robust.select_k import quick_sources

FITTED_SEEDS = range(4)
_RIDGE = 2e-5
_SET_WEIGHTS = {"real": 2.0, "suite": 1.0, "generated": 0.8}


class Candidates(NamedTuple):
    """Those of one data set."""

    family: str
    wide: bool
    parts: np.ndarray
    prior: np.ndarray
    ari: np.ndarray


@click.command()
@public.folder_argument
def main(folder: Path) -> None:
    """Print the fitted weights beside those in use. FOLDER holds the public data."""
    labelled = {"suite": public.suite(folder), "generated": generated.generated(FITTED_SEEDS)}
    sets = {f"real {name}": each for name, each in public.real(folder).items()}
    for group, datasets in labelled.items():
        sets |= {f"{group} {name}": public.RealSet.of(each) for name, each in datasets.items()}
    for for_k in (False, True):
        found = Parallel(-1)(delayed(candidates)(*each, for_k) for each in sets.items())
        for wide in (False, True):
            title = f"{'Wide' if wide else 'Narrow'} data, {'unknown' if for_k else 'known'} k"
            own = [each for each in found if each is not None and each.wide == wide]
            check(title, own, Criteria.default(wide=wide, for_k=for_k))


def check(title, sets, criteria):
    used = {name: weight for name, weight in criteria.weights.items() if name != "constraints"}
    used |= {f"{name} at the next k": weight for name, weight in criteria.finer.items()}
    in_use = np.array(list(used.values()), float)
    switches = 1 - np.eye(len(in_use))
    gains = [
        np.mean([picked(s, in_use) - picked(s, in_use * off) for s in sets]) for off in switches
    ]
    header = ["criterion", "in use", "fitted", "ARI lost without it"]
    show(title, [header, *zip(used, in_use, fit(sets), gains, strict=True)])
    scores = {}
    for family in dict.fromkeys(each.family for each in sets):
        without = fit([each for each in sets if each.family != family])
        scores.setdefault(family.split()[0], []).extend(
            (picked(each, in_use), picked(each, without), each.ari.max())
            for each in sets
            if each.family == family
        )
    lines = [["sets", "in use", "fitted without the set's family", "best candidate"]]
    lines += [[f"{len(rows)} {group}", *np.mean(rows, axis=0)] for group, rows in scores.items()]
    show(f"{title}: mean ARI of the candidate that scores best", lines)


def candidates(name, dataset, for_k) -> Candidates | None:
    """None for a table with categories, which has criteria of its own."""
    model = RobustClustering(metric=dataset.metric)
    data = model._read(dataset.X, None, None, None, None, "auto", None, None)
    if data.profile.mixed:
        return None
    config = model._config(data)
    work = prepare(data, config, np.random.default_rng(0), silent)
    plan = EnsemblePlan(work.representations, config, work.seed, silent)
    rows = next(iter(work.representations.values())).sample.rows
    scorer, sources = config.weighting, plan.sources([dataset.n_classes])
    if for_k:
        counts = config.counts.first_tried(config.counts.feasible(len(rows), len(rows))[1:])
        scorer, sources = config.k_score, quick_sources(plan, counts)
    members = build_ensemble(plan, sources, "")
    members = add_copies(plan, members, members, FIRST_COPIES, "")
    parts = score_members(members, work.representations, scorer).parts
    names = [part for part in scorer.weights if part != "constraints"]
    finer = [finer_parts(parts, part) for part in scorer.finer]
    table = [[parts[s][part] for part in names] + [each[s] for each in finer] for s in members]
    priors = [work.representations[source.representation].prior for source in members]
    truth = dataset.classes[data.origins[rows]]
    ari = adjusted_rand(truth, [runs.labels for runs in members.values()])[0]
    return Candidates(name.split("/")[0], is_wide(data), np.array(table), np.array(priors), ari)


def fit(sets: list[Candidates]) -> np.ndarray:
    shares = np.array([_SET_WEIGHTS[each.family.split()[0]] for each in sets])

    def loss(weights):
        value, slope = 0.0, np.zeros_like(weights)
        for (*_, parts, prior, ari), share in zip(sets, shares / shares.sum(), strict=True):
            chances = softmax(parts @ weights + prior)
            value -= share * chances @ ari
            slope -= share * (chances * (ari - chances @ ari)) @ parts
        return value + _RIDGE * weights @ weights, slope + 2 * _RIDGE * weights

    return minimize(loss, np.ones(sets[0].parts.shape[1]), jac=True).x


def picked(candidates: Candidates, weights: np.ndarray) -> float:
    return candidates.ari[np.argmax(candidates.parts @ weights + candidates.prior)]


if __name__ == "__main__":
    main()
