"""For each law, a component that breaks it before any other."""

import itertools
from types import SimpleNamespace

import attrs
import numpy as np
import pytest

from clustevo import (
    ClusterFit,
    Combination,
    Ensemble,
    Sample,
    SearchResult,
    UnmetConstraintsError,
    create,
    testing,
)

KMEANS, HAMMING = create("clusterer", "kmeans"), create("fitness", "hamming")
SEARCH = create("optimizer", "random-search", batch=4, rounds=3)
MEDIAN = create("consensus", "median")
calls = itertools.count()


def perturber(perturb):
    return SimpleNamespace(perturb=perturb)


def clusterer(cluster=KMEANS.cluster, **more):
    return SimpleNamespace(cluster=cluster, **more)


def fitness(costs):
    return SimpleNamespace(bind=lambda evidence: lambda candidates: costs(evidence, candidates))


def optimizer(minimize):
    return SimpleNamespace(minimize=minimize)


def representation(transform, **more):
    return SimpleNamespace(fit=lambda data, rng: SimpleNamespace(transform=transform), **more)


def consensus(combine=MEDIAN.combine, **more):
    return SimpleNamespace(combine=combine, **more)


def median_after(change):
    return consensus(lambda ensemble, k, rng: MEDIAN.combine(change(ensemble), k, rng))


def misreporting(**changes):
    def minimize(objective, space, rng):
        result = SEARCH.minimize(objective, space, rng)
        return attrs.evolve(result, **{name: change(result) for name, change in changes.items()})

    return optimizer(minimize)


def stripes(sample, n_clusters, rng):
    return np.arange(len(sample)) % n_clusters


def unlocks_and_writes(sample, n_clusters, rng):
    sample.X.flags.writeable = True
    sample.X[:] += 1
    return stripes(sample, n_clusters, rng)


def drifting_stripes(sample, n_clusters, rng):
    return np.minimum(np.roll(np.arange(len(sample)), next(calls)), n_clusters - 1)


def needs_distinct_rows(sample, n_clusters, rng):
    centres = np.unique(sample.X, axis=0)[range(n_clusters)]
    return ((sample.X[:, None] - centres) ** 2).sum(axis=2).argmin(axis=1)


def shuffles_only_values(sample, rng):
    return sample.with_X(rng.permutation(sample.X))


def never_repairs(objective, space, rng):
    best = np.zeros(space.n_genes, int)
    return SearchResult(best, objective(best[None])[0])


def ignores_seeds(objective, space, rng):
    return SEARCH.minimize(objective, attrs.evolve(space, seeds=None), rng)


def forgets_all_but_the_start(objective, space, rng):
    start = space.populate(1, rng)
    SEARCH.minimize(objective, space, rng)
    return SearchResult(start[objective(start).argmin()], objective(start).min())


def label_gaps(evidence, candidates):
    return np.abs(np.diff(candidates)).sum(axis=1)


def first_member_only(evidence, candidates):
    return HAMMING.bind(attrs.evolve(evidence, ensemble=evidence.ensemble.take([0])))(candidates)


BROKEN = {
    ("perturber", "inputs-unchanged"): perturber(lambda sample, rng: rng.shuffle(sample.X)),
    ("perturber", "valid-sample"): perturber(lambda sample, rng: Sample(sample.X)),
    ("perturber", "same-seed"): perturber(lambda sample, _: sample.with_X(sample.X + next(calls))),
    ("perturber", "rows-tracked"): perturber(shuffles_only_values),
    ("perturber", "constraints-follow-rows"): perturber(lambda s, _: s.with_constraints(None)),
    ("clusterer", "inputs-unchanged"): clusterer(unlocks_and_writes),
    ("clusterer", "valid-partition"): clusterer(lambda sample, k, rng: stripes(sample, 2, rng)),
    ("clusterer", "same-seed"): clusterer(drifting_stripes),
    ("clusterer", "valid-range"): clusterer(
        cluster_range=lambda sample, counts, rng: [stripes(sample, k, rng) for k in sorted(counts)]
    ),
    ("clusterer", "few-distinct-rows"): clusterer(needs_distinct_rows),
    ("clusterer", "model-agrees"): clusterer(fit_model=lambda *given: ClusterFit(stripes(*given))),
    ("clusterer", "batch-equals-single"): clusterer(
        bind_masks=lambda *given: lambda masks: [stripes(*given)] * len(masks)
    ),
    ("fitness", "inputs-unchanged"): fitness(lambda _, candidates: candidates.sort()),
    ("fitness", "valid-costs"): fitness(lambda _, candidates: candidates[:, 0] * np.nan),
    ("fitness", "repeatable"): fitness(lambda _, candidates: [next(calls)] * len(candidates)),
    ("fitness", "label-inversion"): fitness(lambda _, candidates: candidates[:, 0]),
    ("fitness", "label-renaming"): fitness(label_gaps),
    ("fitness", "member-order"): fitness(first_member_only),
    ("fitness", "batch-equals-single"): fitness(lambda _, c: np.full(len(c), len(c))),
    ("fitness", "planted-beats-shuffled"): fitness(lambda e, c: -HAMMING.bind(e)(c)),
    ("optimizer", "inputs-unchanged"): optimizer(lambda _, space, rng: space.seeds.fill(0)),
    ("optimizer", "feasible-best"): optimizer(never_repairs),
    ("optimizer", "same-seed"): misreporting(history=lambda _: [next(calls)]),
    ("optimizer", "reported-cost"): misreporting(cost=lambda result: result.cost - 1),
    ("optimizer", "no-worse-than-seeds"): optimizer(ignores_seeds),
    ("optimizer", "keeps-best"): optimizer(forgets_all_but_the_start),
    ("optimizer", "history-never-rises"): misreporting(history=lambda result: result.history[::-1]),
    ("representation", "inputs-unchanged"): SimpleNamespace(fit=lambda data, rng: data.sort()),
    ("representation", "valid-coordinates"): representation(lambda rows: rows @ rows.T),
    ("representation", "same-seed"): representation(lambda rows: rows + next(calls)),
    ("representation", "batch-equals-single"): representation(lambda rows: rows - rows.mean(0)),
    ("representation", "keeps-clusters"): representation(lambda rows: rows % 1),
    ("representation", "takes-sparse"): representation(lambda rows: rows + 1, accepts_sparse=True),
    ("consensus", "inputs-unchanged"): consensus(lambda ensemble, *_: ensemble.labels.sort()),
    ("consensus", "valid-partition"): consensus(lambda ensemble, *_: ensemble.labels[-1]),
    ("consensus", "same-seed"): consensus(lambda e, k, rng: drifting_stripes(e.labels.T, k, rng)),
    ("consensus", "unanimity"): consensus(lambda e, k, rng: stripes(e.labels.T, k, rng)),
    ("consensus", "absent-is-no-cluster"): median_after(
        lambda ensemble: attrs.evolve(ensemble, labels=ensemble.labels.clip(0))
    ),
    ("consensus", "weights-count"): median_after(lambda ensemble: Ensemble(ensemble.labels)),
    ("consensus", "valid-search"): consensus(
        search=lambda evidence, *_: Combination(evidence.ensemble.labels[0], members=(99,))
    ),
}


@pytest.mark.parametrize(
    "law", sum(testing.LAWS.values(), ()), ids=lambda law: f"{law.kind}-{law.name}"
)
def test_a_broken_component_is_caught_under_the_name_of_the_law(law):
    check = getattr(testing, f"check_{law.kind}")
    with pytest.raises(AssertionError, match=rf"(?s)the law '{law.name}'.*Smallest example: "):
        check(BROKEN[law.kind, law.name])


def test_the_example_is_shrunk():
    def fails_on_five_rows(sample, n_clusters, rng):
        return stripes(sample, n_clusters, rng)[:4]

    with pytest.raises(AssertionError) as raised:
        testing.check_clusterer(clusterer(fails_on_five_rows))
    rows = str(raised.value).partition("rows=")[2]
    assert rows.startswith("[0, 1, 2, 3, 4])")


def test_giving_up_on_everything_is_no_pass():
    def gives_up(*_):
        raise UnmetConstraintsError("Not found.")

    with pytest.raises(AssertionError, match="gave up on every example"):
        testing.LAWS["clusterer"][1].check(clusterer(gives_up), max_examples=1)
