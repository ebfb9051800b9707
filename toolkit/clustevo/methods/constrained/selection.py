"""Constraint selection (Gholamigazafrudy, 2020): a search for the pairs worth keeping."""

from itertools import chain
from typing import Any, cast

import numpy as np
from joblib import Parallel, delayed
from numpy.random import Generator
from numpy.typing import NDArray

from clustevo.errors import InputError
from clustevo.kit.arrays import Bools, Floats, Ints
from clustevo.methods.constrained.fits import checked_decoder
from clustevo.methods.progress import Progress
from clustevo.protocols.components import Objective
from clustevo.protocols.constrained import MaskDecoder
from clustevo.registry.guards import GuardedClusterer, GuardedFitness
from clustevo.values.evidence import Evidence
from clustevo.values.sample import Sample

STAGE = "selecting constraints"
_CELLS_PER_BATCH = 2_000_000  # Enough work to be worth a thread.


def mask_objective(
    sample: Sample,
    n_clusters: int,
    clusterer: GuardedClusterer,
    fitness: GuardedFitness,
    rng: Generator,
    n_jobs: int | None,
    progress: Progress,
) -> Objective:
    """The cost of a mask: cluster with the pairs that it keeps, and score that partition."""
    decode = checked_decoder(clusterer, sample, n_clusters, rng)
    if not clusterer.traits.uses_constraints:
        _refuse_if_indifferent(clusterer.name, decode, len(sample.constraints))
    score = fitness.bind(Evidence(sample.X, constraints=sample.constraints))
    batch_size = max(_CELLS_PER_BATCH // sample.X.size, 1)
    known: dict[bytes, float] = {}
    cost_of_partition: dict[int, float] = {}
    label_type = np.min_scalar_type(n_clusters)

    def costs_of(masks: Bools) -> list[float]:
        """Many masks lead to the same partition, which is scored once. Only its hash is kept."""
        partitions = decode(masks)
        keys = list(map(hash, _as_bytes(partitions.astype(label_type))))
        new = {key: index for index, key in enumerate(keys) if key not in cost_of_partition}
        if new:
            costs = score(partitions.take(list(new.values()), axis=0))
            cost_of_partition.update(zip(new, costs.tolist(), strict=True))
        return [cost_of_partition[key] for key in keys]

    def objective(population: Ints) -> Floats:
        progress(STAGE, 0, 1)
        masks = np.ascontiguousarray(population, bool)
        keys = _as_bytes(np.packbits(masks, axis=1))
        new = {key: index for index, key in enumerate(keys) if key not in known}
        fresh = masks.take(list(new.values()), axis=0)
        batches = [fresh[start : start + batch_size] for start in range(0, len(new), batch_size)]
        if len(batches) > 1:
            costs = Parallel(n_jobs, require="sharedmem")(map(delayed(costs_of), batches))
        else:
            costs = map(costs_of, batches)
        known.update(zip(new, chain.from_iterable(costs), strict=True))
        return np.array([known[key] for key in keys])

    return objective


def _as_bytes(rows: NDArray[Any]) -> list[bytes]:
    whole_rows = np.ascontiguousarray(rows).view(f"V{rows.shape[1] * rows.itemsize}")
    return cast(list[bytes], whole_rows.ravel().tolist())


def _refuse_if_indifferent(name: str, decode: MaskDecoder, n_pairs: int) -> None:
    """A clusterer that declares nothing may still show that it heeds the constraints."""
    with_none, with_all = decode(np.array([[False], [True]]).repeat(n_pairs, axis=1))
    if np.array_equal(with_none, with_all):
        raise InputError(
            f"The clusterer {name!r} ignores constraints, so there is nothing to select. Choose "
            "one that uses them, such as 'cvqe', or set optimizer=None. A clusterer of your own "
            "says that it uses them with the attribute `uses_constraints = True`."
        )
