"""Components made of other components."""

from collections.abc import Sequence

import attrs
import numpy as np
from numpy.random import Generator

from clustevo.errors import InputError
from clustevo.kit.arrays import Floats, Ints
from clustevo.protocols.components import FitnessFunction, Objective, Perturber
from clustevo.registry.guards import GuardedFitness, GuardedPerturber
from clustevo.registry.resolve import resolve_fitness, resolve_perturber
from clustevo.values.evidence import Evidence
from clustevo.values.sample import Sample


def chain(*steps: str | Perturber) -> "Chain":
    """Apply perturbers in turn, each to the copy that the last one made.

    Parameters
    ----------
    steps : Names or instances.

    Returns
    -------
    A perturber.

    Examples
    --------
    >>> chain("subsample", "jitter")
    Chain(steps=('subsample', 'jitter'))
    """
    return Chain(steps)


def weighted_sum(*terms: tuple[str | FitnessFunction, float]) -> "WeightedSum":
    """Add up fitness functions. Nothing rescales their costs.

    Parameters
    ----------
    terms : Pairs of a name or an instance, and a weight of at least 0.

    Returns
    -------
    A fitness function.

    Examples
    --------
    >>> weighted_sum(("hamming", 1), ("ari", 20))
    WeightedSum(terms=('hamming', 'ari'), weights=(1, 20))
    """
    if not all(isinstance(term, tuple) and len(term) == 2 for term in terms):
        raise InputError(f"Each term must be a pair (fitness function, weight), not {terms!r}.")
    return WeightedSum(tuple(term[0] for term in terms), tuple(term[1] for term in terms))


@attrs.frozen
class Chain:
    """Perturbers applied in turn, each to the sample that the last one made."""

    steps: Sequence[str | Perturber]
    # Names are looked up at once, as a worker would not know those registered at run time.
    _guarded: list[GuardedPerturber] = attrs.field(init=False, eq=False, repr=False)

    @_guarded.default
    def _resolve_steps(self) -> list[GuardedPerturber]:
        return [resolve_perturber(step) for step in self.steps]

    def perturb(self, sample: Sample, rng: Generator) -> Sample:
        for step in self._guarded:
            sample = step.perturb(sample, rng)
        return sample


@attrs.frozen
class WeightedSum:
    """The costs of several fitness functions, added with weights. Nothing rescales them."""

    terms: Sequence[str | FitnessFunction]
    weights: Sequence[float]
    _guarded: list[GuardedFitness] = attrs.field(init=False, eq=False, repr=False)

    @_guarded.default
    def _resolve_terms(self) -> list[GuardedFitness]:
        return [resolve_fitness(term) for term in self.terms]

    def __attrs_post_init__(self) -> None:
        weights = np.array(self.weights)
        numeric = weights.shape == (len(self.terms),) and weights.dtype.kind in "fiu"
        if not (numeric and np.isfinite(weights).all() and weights.any() and weights.min() >= 0):
            raise InputError(
                "A weighted sum needs one finite weight of at least 0 for each term, "
                f"and not all 0, not {self.weights!r}."
            )

    def bind(self, evidence: Evidence) -> Objective:
        # A term of weight 0 is dropped, since 0 times an infinite cost is NaN.
        terms = zip(self._guarded, self.weights, strict=True)
        return _Total([(term.bind(evidence), weight) for term, weight in terms if weight])


@attrs.frozen
class _Total:
    terms: Sequence[tuple[Objective, float]]

    def __call__(self, candidates: Ints) -> Floats:
        return np.asarray(sum(weight * objective(candidates) for objective, weight in self.terms))
